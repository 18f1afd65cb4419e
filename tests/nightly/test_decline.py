"""Which nights are bad, on rows that are put through the real metrics."""

import re
from dataclasses import replace

import numpy as np
import pytest

from reportgen import document
from reportgen.nightly.measure.watched import perfect_value
from reportgen.nightly.nights import predecessor
from reportgen.records.measures import Metric
from tests.arrays import result_of, rows_of
from tests.nightly.test_history import fired, night, noisy
from tests.simulations.nightly import SALES, Setting, binary_scores, judged, pool, replay, sliced

USUAL = Setting("binary", 0.92, rows=6000, prevalence=0.1)


def after_a_week(usual, **change):
    *_, last = judged([*pool(usual, 7), *pool(replace(usual, **change), 1)])
    return last


def decline(result):
    return next((finding.typed for finding in result.findings if finding.code == "degraded"), None)


@pytest.mark.parametrize(
    ("change", "metric"),
    [
        ({"threshold": 0.21, "quality": 0.7}, "roc_auc"),
        ({"name": "v2", "quality": 0.7}, "roc_auc"),
        ({"drift": -2}, "recall"),
        ({"drift": -2, "threshold": 0.21}, "recall"),
        ({"drift": 2}, "false_positive_rate"),
        ({"threshold": 0.95}, "recall"),
        ({"threshold": 0.001}, "false_positive_rate"),
        ({"unscored": 0.1}, "unscored_share"),
        ({"name": "v2", "threshold": 0.5}, None),
        ({"threshold": 0.05}, None),
    ],
)
def test_a_release_hides_no_fall_and_is_none_itself(change, metric):
    found = decline(after_a_week(USUAL, **change))
    assert (found and found.metric) == metric


def test_scores_that_arrive_as_logits_are_still_compared():
    def as_logits(auc):
        truth, scores = binary_scores(np.random.default_rng(0), 6000, auc, 0.1)
        return result_of(
            rows_of("binary", truth, np.log(scores / (1 - scores)), threshold=np.log(0.25), kind="margin")
        )

    same, worse = (list(judged([*pool(USUAL, 7), as_logits(auc)]))[-1] for auc in (0.92, 0.7))
    assert (decline(same), decline(worse).metric) == (None, "roc_auc")
    assert [release.change for release in same.trend.releases] == ["score_kind", "threshold"]


def test_a_release_is_marked_and_named_when_the_fall_begins_with_it():
    result = after_a_week(USUAL, name="v2", quality=0.7)
    (release,) = result.trend.releases
    assert (release.date, release.before, release.after, len(result.trend.points)) == (
        result.date,
        "m0",
        "v2",
        7,
    )
    assert "began with a release: “v2” replaced “m0”" in document.summary(result).findings[0]
    assert ">release</text>" in document.documents(result, ["html"]).files["report.html"].decode()


@pytest.mark.parametrize(
    ("name", "tonight", "earlier", "expected"),
    [
        ("b", "b", "ab", "b"),
        ("c", "ac", "ab", "b"),
        ("c", "ac", "a", None),
        ("c", "ca", "a", "a"),
        ("c", "bc", "ab", None),
    ],
)
def test_a_model_follows_its_namesake_or_the_one_whose_place_it_took(name, tonight, earlier, expected):
    assert predecessor(name, list(tonight), list(earlier)) == expected


def test_a_retrain_that_raises_more_false_alarms_but_is_more_precise_is_no_decline():
    usual = replace(USUAL, quality=0.8, rows=30_000, prevalence=0.03, threshold=0.3, fitted=True)
    result = after_a_week(usual, quality=0.93)
    before, now = pool(usual, 7)[0].models[0].metrics, result.models[0].metrics
    assert now["false_positive_rate"].low > before["false_positive_rate"].high
    assert decline(result) is None


def test_errors_count_only_if_they_also_grow_against_the_size_of_the_truth():
    usual = replace(SALES, rows=3000)
    assert decline(after_a_week(usual, level=1.4)) is None
    assert decline(after_a_week(usual, level=1.4, quality=14)).metric == "rmse"


@pytest.mark.parametrize("change", [{"drift": -1000}, {"quality": 0.5, "spread": 0}])
def test_a_dead_model_is_degraded_however_rough_its_past(change):
    rough = Setting("binary", 0.72, 0.08, 0.3, 1500, 0.03)
    *_, result = judged([*pool(rough, 16), *pool(replace(rough, **change), 1)])
    assert decline(result).dead


def test_the_headline_names_what_moved_with_the_digits_of_its_tile():
    result = after_a_week(USUAL, drift=-1.5)
    page = document.documents(result, ["md"]).files["report.md"].decode()
    recall = f"{result.models[0].metrics['recall'].value:.0%}"
    assert f"its recall went from {decline(result).usual:.0%} to {recall}.**" in page
    assert f"| Recall | {recall} |" in page
    assert "baseline" not in page
    assert "gave no prediction for 10% of the rows" in after_a_week(USUAL, unscored=0.1).verdict


def test_small_falls_add_up_are_dated_back_and_end_with_the_recovery():
    values = noisy([0.92] * 28 + [0.875] * 14 + [0.92] * 14, 0.02)
    nights = list(judged(night(value, error=0.025) for value in values))
    days = [day for day, result in enumerate(nights) if decline(result)]
    assert 28 < days[0] < 38 and 41 in days and days[-1] < 48
    found = decline(nights[days[0]])
    assert found.pooled > 1 and found.since < nights[days[0]].date
    assert f"over the last {found.pooled} runs" in nights[days[0]].verdict


def test_a_lucky_first_night_does_not_condemn_all_the_others():
    """It takes some nights to learn the spread, and now and then a series hides it for weeks."""
    alarms = [fired(map(night, [0.97, *noisy([0.9] * 24, 0.04, seed)])) for seed in range(10)]
    assert np.median(list(map(len, alarms))) < 8 and sum(24 in days for days in alarms) <= 2


def test_overlapping_windows_are_not_taken_for_separate_evidence():
    """One unlucky day stays in seven windows."""
    nights = [night(value, error=0.01) for value in [*noisy([0.92] * 28, 0.01), *[0.898] * 7]]
    assert "degraded" in replay(nights)[-1]
    assert not any("degraded" in found for found in replay(nights, window=7))
    assert "degraded" in replay([*nights[:3], night(0.8, error=0.01)], window=7)[-1]


def test_a_night_is_judged_by_its_range_and_not_by_its_rows_alone():
    """As when a few clusters make up a night."""
    usual = [night(value) for value in noisy([0.92] * 14)]
    assert fired([*usual, *[night(0.85, error=0.06)] * 3]) == []


def test_a_metric_without_a_bound_has_no_perfect_value():
    assert perfect_value("rmse", Metric(value=1, better="lower"), "regression") == 0
    assert perfect_value("rmse", Metric(value=1, better="higher"), "regression") is None


@pytest.fixture(scope="module")
def sliced_week():
    return [sliced(np.random.default_rng(seed)) for seed in range(3)]


@pytest.mark.parametrize(
    ("change", "cause", "slices", "words"),
    [
        ({"shares": (0.3, 0.2, 0.1, 0.4)}, "mix", ["3"], "a change in the mix: s0 “3”"),
        ({"qualities": (0.93, 0.75, 0.93, 0.75)}, "some", ["1"], "lies mostly in s0 “1”"),
        ({"qualities": (0.88, 0.88, 0.88, 0.7)}, "all", [], "not in one group"),
    ],
)
def test_a_change_in_the_mix_is_told_from_a_fall_within_slices(sliced_week, change, cause, slices, words):
    *_, result = judged([*sliced_week, sliced(np.random.default_rng(9), **change)])
    account = decline(result).account
    assert (account.cause, [part.slice for part in account.slices]) == (cause, slices)
    assert all(part.part > 0.75 for part in account.slices)
    assert words in document.summary(result).findings[0]


def test_slices_that_each_rank_as_well_as_ever_are_not_blamed():
    def nights(seed, lift):
        random = np.random.default_rng(seed)
        truth, scores = binary_scores(random, 20_000, 0.92, 0.2)
        groups = random.integers(0, 2, 20_000)
        return result_of(rows_of("binary", truth, scores ** np.where(groups, lift, 1), slices=[groups]))

    *_, result = judged([nights(0, 1), nights(1, 1), nights(2, 0.1)])
    assert decline(result).account.cause == "between"


@pytest.mark.parametrize("language", ["en", "ja"])
def test_how_to_accept_a_change_is_told_with_the_trend_and_not_on_page_1(language):
    *_, other_task = judged([*pool(USUAL, 7), *pool(replace(SALES, rows=3000), 1)])
    for result in (after_a_week(USUAL, quality=0.7), other_task):
        page = document.documents(result, ["html"], language=language).files["report.html"].decode()
        first, _, rest = page.partition("<main>")[2].partition('id="trend"')
        assert [
            word for word in ("baseline_since", "features", "slice") if word in re.sub("<.*?>", "", first)
        ] == []
        assert "baseline_since = 2026-01-08" in re.sub("<.*?>", "", rest)
