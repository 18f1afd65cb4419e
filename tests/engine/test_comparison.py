import numpy as np
import pytest
from hypothesis import given
from scipy import stats
from sklearn.metrics import f1_score
from statsmodels.stats.contingency_tables import mcnemar

from tests.arrays import result_of, rows_of
from tests.simulations.scenarios import Scenario
from tests.strategies import sample, seeds


def comparisons(rows):
    return {c.metric: c for c in result_of(rows).comparisons if c.slice_column is None}


def delong(truth, first, second):
    """Straight from the definition, over every pair of a positive and a negative."""
    wins = [(np.sign(s[truth == 1, None] - s[truth == 0]) + 1) / 2 for s in (first, second)]
    gap = wins[1] - wins[0]
    variance = sum(gap.mean(axis=axis).var(ddof=1) / gap.shape[1 - axis] for axis in (0, 1))
    return gap.mean(), 2 * stats.norm.sf(abs(gap.mean()) / np.sqrt(variance))


@given(seeds)
def test_binary_tests_agree_with_their_definitions(seed):
    _, truth, (first, second) = sample("binary", seed, rows=150, models=2)
    found = comparisons(rows_of("binary", truth, first, second))
    assert (found["roc_auc"].difference, found["roc_auc"].p_value) == pytest.approx(
        delong(truth, first, second)
    )
    right = [(score >= 0.5) == truth for score in (first, second)]
    table = np.bincount(right[0] * 2 + right[1], minlength=4).reshape(2, 2)
    assert found["accuracy"].p_value == pytest.approx(mcnemar(table, exact=True).pvalue)
    losses = [(score - truth) ** 2 for score in (first, second)]
    assert found["brier"].p_value == pytest.approx(stats.ttest_rel(*losses).pvalue)


@given(seeds)
def test_regression_errors_get_a_paired_t_test(seed):
    _, truth, (first, second) = sample("regression", seed, models=2)
    found = comparisons(rows_of("regression", truth, first, second))
    errors = [np.abs(truth - predicted) for predicted in (first, second)]
    assert found["mae"].p_value == pytest.approx(stats.ttest_rel(*errors).pvalue)
    assert found["rmse"].difference == pytest.approx(np.diff([np.sqrt(np.mean(e**2)) for e in errors])[0])


def test_the_interval_of_a_macro_f1_difference_matches_a_paired_bootstrap():
    random, truth, outputs = sample("multiclass", 3, rows=2000, models=2)
    first = outputs[0].argmax(axis=1)
    second = np.where(random.random(2000) < 0.7, first, outputs[1].argmax(axis=1))
    found = comparisons(rows_of("multiclass", truth, first, second))["macro_f1"]
    gaps = [
        f1_score(truth[rows], second[rows], average="macro")
        - f1_score(truth[rows], first[rows], average="macro")
        for rows in random.integers(0, 2000, (300, 2000))
    ]
    assert (found.high - found.low) / 3.92 == pytest.approx(np.std(gaps), rel=0.15)


@pytest.mark.parametrize("scenario", [("binary", "normal"), ("multiclass", "even"), ("regression", "normal")])
def test_a_weaker_model_is_called_worse(scenario):
    rows = Scenario(*scenario).draw(np.random.default_rng(0), 3000, handicap=0.2)
    assert [c.verdict for c in comparisons(rows).values() if c.decisive] == ["worse"]


@pytest.mark.parametrize("task", ["binary", "multiclass", "regression"])
def test_a_model_does_not_differ_from_itself(task):
    _, truth, (output,) = sample(task, 1)
    found = comparisons(rows_of(task, truth, output, output)).values()
    assert {(c.difference, c.p_value, c.verdict) for c in found} == {(0, 1, "no_clear_difference")}


def test_more_models_need_more_evidence():
    truth = np.arange(400) % 2
    reference = np.where(np.arange(400) < 40, 1 - truth, truth)
    challenger = np.where((np.arange(400) >= 22) & (np.arange(400) < 49), 1 - truth, truth)

    def verdict(*others):
        result = result_of(rows_of("binary", truth, reference, challenger, *others))
        return next(c.verdict for c in result.comparisons if c.decisive)

    assert (verdict(), verdict(*[reference] * 4)) == ("better", "no_clear_difference")


def test_a_model_without_scores_is_compared_on_balanced_accuracy():
    _, truth, (score,) = sample("binary", 0)
    found = comparisons(rows_of("binary", truth, score, (score > 0.3).astype(int)))
    assert found["balanced_accuracy"].decisive
    assert "roc_auc" not in found
