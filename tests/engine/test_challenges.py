"""A conclusion stands only if it survives being tried in another way."""

import numpy as np
import pytest
from scipy.special import expit, logit

from reportgen.document import summary
from reportgen.document.first_page import first_page
from reportgen.document.text.subject import subject_of
from tests.arrays import codes
from tests.document.examples import evaluate, scored
from tests.engine.test_decisions import BOTH, rivals


def headline(result):
    return first_page(subject_of(result)).verdict.headline


def blanked(data, name, share, among=True):
    skips = (np.random.default_rng(5).random(len(data[name])) < share) & among
    return data | {name: np.where(skips, np.nan, data[name])}


def unrelated(data, steps):
    """Scores that are spread alike in both classes."""
    truth = data["y_true"]
    return (np.where(truth, truth.cumsum(), (1 - truth).cumsum()) % steps + 0.5) / steps


def marks(old, new, rows=2000):
    random = np.random.default_rng(0)
    return {"old": (random.random(rows) < old) * 1.0, "new": (random.random(rows) < new) * 1.0}


def numbers(old, new, rows=2000):
    random = np.random.default_rng(0)
    truth = random.normal(size=rows)
    return {
        "y_true": truth,
        "old": truth + random.normal(0, old, rows),
        "new": truth + random.normal(0, new, rows),
    }


def classes(old, new, rows=2000):
    truth, right = np.arange(rows) % 3, marks(old, new, rows)
    return {"y_true": truth} | {name: (truth + 1 - right[name]) % 3 for name in right}


PAIRS = {
    "scores": (rivals(1.5, 2), BOTH),
    "costs": (rivals(1.5, 2), BOTH | {"cost_fp": 1, "cost_fn": 9, "prevalence": 0.05}),
    "marks": (marks(0.7, 0.8), {"grade": ["old", "new"]}),
    "numbers": (numbers(0.5, 0.4), {"prediction": ["old", "new"]}),
    "classes": (classes(0.7, 0.8), {"prediction": ["old", "new"], "task": "multiclass"}),
}


@pytest.mark.parametrize("kind", PAIRS)
def test_a_model_that_wins_only_where_it_answers_is_a_trade_off(kind):
    data, options = PAIRS[kind]
    few, many = (evaluate(blanked(data, "new", share), **options, gate="better") for share in (0.003, 0.35))
    assert few.passed and "unanswered_rows" not in codes(few)
    assert (many.decisions[0].outcome, many.passed) == ("trade_off", False)
    assert "“new” is better only where it answers, and it skips 3" in headline(many)


def test_an_equal_model_that_skips_is_worse_and_one_that_answers_more_is_better():
    data, options = marks(0.7, 0.7), {"grade": ["old", "new"]}
    worse, better = (evaluate(blanked(data, name, 0.3), **options) for name in ("new", "old"))
    assert (worse.decisions[0].outcome, better.decisions[0].outcome) == ("worse", "better")
    assert "“old” keeps up with “new” only where it answers" in headline(better)
    assert any("Predictions are missing for 3" in finding for finding in summary(worse).findings)


def test_skipping_its_own_false_alarms_wins_nothing():
    data = rivals(1.5, 1.5)
    result = evaluate(blanked(data, "new", 1, (data["y_true"] == 0) & (data["new"] > 0.2)), **BOTH)
    assert result.decisions[0].by_its_range == "better" != result.decisions[0].outcome


def test_a_gate_counts_the_skipped_rows():
    result = evaluate(blanked(marks(0.9, 0.9), "new", 0.3), grade="new", gate="mean_grade>=0.85")
    (check,) = result.gates[0].checks
    assert (check.passed, check.challenge, check.value) == (
        False,
        "unanswered",
        pytest.approx(0.63, abs=0.02),
    )
    assert "counted against it" in summary(result).findings[0]


def test_no_number_passes_on_rows_in_doubt():
    data = scored(prevalence=0.3)
    labelled = (data["y_score"] > 0.4) | (np.arange(4000) % 10 == 0)
    result = evaluate(
        data | {"y_true": np.where(labelled, data["y_true"], np.nan)}, gate=["roc_auc>=0.5", "rows>=5"]
    )
    assert [(gate.passed, gate.checks[0].reason) for gate in result.gates] == [
        (False, "distrusted"),
        (True, None),
    ]


def test_the_same_is_measured_against_what_there_is_to_gain():
    unsafe = evaluate(marks(0.999, 0.996, 40_000), grade=["old", "new"])
    assert unsafe.decisions[0].outcome == "worse"
    random = np.random.default_rng(0)
    risk = random.normal(0, 0.1, 100_000)
    data = {"y_true": risk + random.normal(size=len(risk)), "old": risk, "new": risk / 100}
    assert evaluate(data, prediction=["old", "new"]).decisions[0].outcome == "worse"


def test_the_same_ranking_is_not_the_same_at_a_threshold_that_was_given():
    data = rivals(1.5, 1.5, rows=20_000)
    data["new"] = expit(logit(data["old"]) + 2 + np.random.default_rng(1).normal(0, 0.05, 20_000))
    assert evaluate(data, **BOTH).decisions[0].outcome == "equivalent"
    result = evaluate(data, **BOTH, threshold=0.2)
    assert result.decisions[0].outcome == "trade_off"
    assert "at the threshold given it wrongly flags" in headline(result)


def test_scores_meet_labels_at_the_same_number_of_alerts():
    data = rivals(1.2, 1.8)
    data["old"] = (data["old"] > 0.15).astype(int)
    (decision,) = evaluate(data, prediction={"old": "old"}, score={"new": "new"}).decisions
    alerts = [side.confusion.tp + side.confusion.fp for side in (decision.ours, decision.theirs)]
    assert (decision.reference, decision.criterion, decision.outcome) == ("old", "recall", "better")
    assert 0.97 * data["old"].sum() < alerts[0] <= alerts[1] == data["old"].sum()


def test_unproven_skill_is_a_warning_and_its_absence_is_critical():
    few, many = (
        evaluate(scored(gap=gap, rows=rows, prevalence=0.5)) for gap, rows in ((0.3, 60), (0.01, 4000))
    )
    severities = [next(f.severity for f in result.findings if f.code == "no_skill") for result in (few, many)]
    assert severities == ["warning", "critical"]


def test_noise_does_not_beat_a_reversed_model():
    data = rivals(1.5, 1.5)
    result = evaluate(data | {"old": 1 - data["old"], "new": unrelated(data, 7)}, **BOTH, gate="better")
    assert (result.decisions[0].by_its_range, result.passed) == ("better", False)


def test_the_headline_says_when_every_model_is_poor():
    assert "even the best gets only" in headline(evaluate(marks(0.25, 0.3), grade=["old", "new"]))
    assert "only weakly" in headline(evaluate(rivals(0.3, 0.35), **BOTH))
    data = rivals(1, 1)
    guessing = evaluate(data | {"old": unrelated(data, 5), "new": unrelated(data, 7)}, **BOTH)
    assert "No model here is clearly better than guessing" in headline(guessing)
