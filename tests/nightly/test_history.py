"""The history rules, on series of nights whose numbers are set by hand."""

import datetime
import subprocess
import sys
from functools import cache

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from reportgen.nightly.history import History
from reportgen.nightly.measure import Tonight, apply_history
from reportgen.nightly.run import Past, Run
from reportgen.records.measures import Metric
from tests.arrays import result_of, rows_of
from tests.simulations.nightly import START, Setting, evaluated, replay


@cache
def plain(task):
    return evaluated(np.random.default_rng(0), Setting(task, 10 if task == "regression" else 0.92))


def night(value, name="roc_auc", *, error=0.005, task="binary"):
    """A night on which one metric has this value and standard error."""
    result = plain(task)
    (model,) = result.models
    metric = Metric(
        value=value, low=value - 1.96 * error, high=value + 1.96 * error, better=model.metrics[name].better
    )
    changed = {name: metric}
    if name == "false_positive_rate":  # precision follows it
        precision = 0.1 / (0.1 + value)
        changed["precision"] = Metric(value=precision, low=precision - 0.01, high=precision + 0.01)
    return result.model_copy(
        update={"models": [model.model_copy(update={"metrics": model.metrics | changed})]}
    )


def fired(nights, code="degraded"):
    return [day for day, found in enumerate(replay(nights)) if code in found]


def noisy(values, deviation=0.005, seed=0):
    return np.array(values) + np.random.default_rng(seed).normal(0, deviation, len(values))


@pytest.mark.parametrize(
    ("task", "name", "usual", "worse", "better"),
    [
        ("binary", "roc_auc", 0.93, 0.87, 0.99),
        ("binary", "recall", 0.7, 0.5, 0.9),
        ("binary", "false_positive_rate", 0.1, 0.2, 0.02),
        ("multiclass", "macro_roc_auc", 0.9, 0.8, 0.97),
        ("regression", "rmse", 10, 14, 5),
    ],
)
def test_only_a_move_in_the_bad_direction_counts(task, name, usual, worse, better):
    earlier = [night(usual, name, task=task)] * 5
    assert fired([*earlier, night(worse, name, task=task)]) == [5]
    assert fired([*earlier, night(better, name, task=task)]) == []


def test_the_same_fall_on_few_rows_is_noise():
    assert fired([night(0.92)] * 10 + [night(0.87, error=0.04)]) == []


def test_a_trifling_fall_on_very_many_rows_is_no_decline():
    assert fired([night(0.92, error=1e-5)] * 60 + [night(0.918, error=1e-5)]) == []


def test_a_model_that_always_varies_is_given_room():
    swinging = [0.90, 0.92, 0.89, 0.93, 0.88, 0.92, 0.90, 0.93, 0.88, 0.91]
    assert fired(map(night, [*swinging, 0.87, 0.91, 0.75])) == [12]


def test_a_weekly_rhythm_is_learnt_and_a_real_fall_still_shows():
    weeks = noisy(([0.92] * 5 + [0.89] * 2) * 12, 0.002)
    days = fired(night(value, error=0.002) for value in [*weeks, 0.82])
    assert [day for day in days if day >= 35] == [84]


def test_an_outage_does_not_deafen_the_nights_after_it():
    for calm in (5, 40):
        assert fired(map(night, [0.92] * calm + [0.5, 0.92, 0.87])) == [calm, calm + 2]


def test_a_slow_slide_is_noticed_and_then_every_night():
    days = fired(map(night, noisy([0.92] * 20 + list(0.92 - 0.0005 * np.arange(140)))))
    assert 20 < days[0] < 100  # before it has lost 0.04
    assert days[-50:] == list(range(110, 160))


def test_losing_a_recent_improvement_is_a_decline():
    assert fired(map(night, [0.85] * 60 + [0.92] * 10 + [0.87])) == [70]


def test_a_decline_keeps_its_first_date_for_longer_than_the_history_is_read(tmp_path):
    history = History(tmp_path)
    good, bad = Run.of(night(0.92)), Run.of(night(0.8))
    began = START + datetime.timedelta(3)
    flagged = {
        "models": [bad.models[0].model_copy(update={"degraded_since": began})],
        "findings": {"degraded": "critical"},
    }
    for day in range(200):
        run = good if day < 3 else bad.model_copy(update=flagged)
        history.record(
            "a", run.model_copy(update={"date": START + datetime.timedelta(day), "fingerprint": str(day)})
        )
    tonight = night(0.8).model_copy(update={"date": START + datetime.timedelta(200)})
    result = apply_history(Tonight(tonight, history.past("a", tonight.date)))
    (finding,) = (finding for finding in result.findings if finding.code == "degraded")
    assert finding.evidence == {
        "metric": "roc_auc",
        "value": 0.8,
        "usual": pytest.approx(0.92),
        "runs": 3,
        "since": str(began),
        "rows_since": str(began),
        "pooled": 1,
        "dead": False,
        "account": None,
        "label": None,
        "paired": False,
    }
    assert len(result.trend.points) == 60


def test_a_night_with_one_class_is_skipped_not_passed():
    lone = result_of(rows_of("binary", [0] * 50, np.linspace(0, 0.1, 50), threshold=0.2))
    checks = apply_history(Tonight(lone, Past(runs=[Run.of(plain("binary"))]))).checks
    assert [(check.status, check.reason) for check in checks if check.code == "degraded"] == [
        ("skipped", "one_class_only")
    ]


def test_more_positives_are_a_target_shift_but_no_decline():
    random = np.random.default_rng(1)
    nights = [
        evaluated(random, Setting("binary", 0.92, prevalence=share))
        for share in [0.03] * 6 + [0.015, 0.03, 0.06]
    ]
    assert (fired(nights, "target_shift"), fired(nights)) == ([6, 8], [])


def test_a_shifted_mean_is_reported_until_it_is_usual():
    truth = plain("regression").truth
    moved = truth.model_copy(update={"mean": truth.mean + truth.standard_deviation / 2})
    nights = [plain("regression")] * 30 + [plain("regression").model_copy(update={"truth": moved})] * 20
    assert fired(nights, "target_shift") == list(range(30, 45))


def test_a_class_that_vanishes_is_named():
    def classes(count):
        truth = np.arange(1200) % count
        return result_of(rows_of("multiclass", truth, truth))

    findings = apply_history(Tonight(classes(3), Past(runs=[Run.of(classes(4))]))).findings
    (evidence,) = (finding.evidence for finding in findings if finding.code == "target_shift")
    assert evidence == {"label": "3", "value": 0, "usual": 0.25, "runs": 1, "growth": None}


def small_night(task):
    """A few rows, often with one class, no error or no variation."""
    truths = st.sampled_from([0, 1, 1e150] if task == "regression" else range(2 if task == "binary" else 3))
    outputs = st.sampled_from([0.0, 0.5, 1.0]) if task == "binary" else truths
    pairs = st.lists(st.tuples(truths, outputs), min_size=1, max_size=6)
    kind = float if task == "regression" else None
    return pairs.map(
        lambda rows: result_of(rows_of(task, *(np.array(c, kind) for c in zip(*rows, strict=True))))
    )


@pytest.mark.parametrize("task", ["binary", "multiclass", "regression"])
@given(data=st.data())
def test_any_nights_can_be_judged_and_a_repeated_one_is_no_change(task, data):
    nights = data.draw(st.lists(small_night(task), min_size=2, max_size=5))
    assert replay(nights)[0] == set()
    assert replay([nights[0]] * 4) == [set()] * 4


def test_a_new_process_knows_the_changes_whatever_it_imports_first():
    script = "from reportgen.nightly.run import CHANGES; print('stale_data' in CHANGES)"
    assert subprocess.check_output([sys.executable, "-c", script], text=True) == "True\n"
