"""Past the exact limit. The limit is lowered here, so the errors are larger than users see."""

import numpy as np
import pytest
from scipy.special import expit
from sklearn.metrics import average_precision_score, roc_auc_score

from reportgen.tallies import scales
from tests.arrays import result_of, rows_of
from tests.strategies import assert_same, sample

ROWS = 200_000


@pytest.fixture(autouse=True)
def low_limit(monkeypatch):
    monkeypatch.setattr(scales, "EXACT_SCORES", 20_000)


def saturated(signal):
    """Most rows on a few hundred values just below 1, amid a sixth that are all distinct."""
    return np.where(signal < -1, expit(signal), 1 - np.round(100 * (7 - signal)) * 1e-9)


SHAPES = {
    "spread": expit,
    "near zero": lambda signal: expit(3 * signal - 40),
    "near one": lambda signal: expit(signal + 20),
    "narrow": lambda signal: 0.5 + signal * 1e-9,
    "narrow with outliers": lambda signal: np.where(signal < -2.5, expit(signal), 0.5 + signal * 1e-9),
    "margins": lambda signal: 1e4 * signal,
    "saturated": saturated,
}


def signal_of(seed=0):
    random = np.random.default_rng(seed)
    truth = (random.random(ROWS) < 0.03).astype(int)
    return truth, random.normal(size=ROWS) + 1.5 * truth


@pytest.mark.parametrize("shape", SHAPES)
def test_auc_stays_close_and_counts_stay_exact(shape):
    truth, signal = signal_of()
    score = SHAPES[shape](signal)
    threshold = float(np.quantile(score, 0.9))
    kind = "margin" if shape == "margins" else "probability"
    result = result_of(rows_of("binary", truth, score, threshold=threshold, kind=kind))
    model = result.models[0]
    assert not result.exact
    error = abs(model.metrics["roc_auc"].value - roc_auc_score(truth, score))
    assert error < 1e-5
    assert error <= model.error_bounds["roc_auc"] + 1e-12 < 1e-4
    exact_precision = average_precision_score(truth, score)
    error = abs(model.metrics["average_precision"].value - exact_precision)
    assert error <= model.error_bounds["average_precision"] + 1e-12
    printed = [(float(choice.printed), choice.confusion) for choice in model.thresholds]
    for at, confusion in [(threshold, model.confusion), *printed]:
        assert (confusion.tp, confusion.fp) == (
            (score[truth == 1] >= at).sum(),
            (score[truth == 0] >= at).sum(),
        )
    edges = model.histogram.edges
    assert np.cumsum(model.histogram.positives[::-1])[::-1].tolist() == [
        (score[truth == 1] >= edge).sum() for edge in edges
    ]


def test_rounded_scores_stay_exact_at_any_size():
    truth, signal = signal_of()
    score = expit(signal).round(3)
    result = result_of(rows_of("binary", truth, score))
    assert result.exact
    assert result.models[0].metrics["roc_auc"].value == pytest.approx(roc_auc_score(truth, score), abs=1e-12)


@pytest.mark.parametrize("task", ["binary", "multiclass", "regression"])
def test_the_grid_does_not_depend_on_the_batches(task):
    random, truth, outputs = sample(task, 4, rows=30_000, models=2)
    outputs = [np.clip(output + random.normal(0, 1e-6, output.shape), 0, None) * 0.999 for output in outputs]
    codes, parts = random.integers(0, 3, len(truth)), np.array_split(random.permutation(len(truth)), 7)
    whole, split = (result_of(rows_of(task, truth, *outputs, slices=[codes], parts=p)) for p in (None, parts))
    assert not whole.exact
    assert_same(whole, split)


def test_a_comparison_survives_binning(monkeypatch):
    truth, signal = signal_of()
    rows = rows_of("binary", truth, expit(signal), expit(signal + 0.2 * signal_of(1)[1]))
    binned = result_of(rows).comparisons[0]
    monkeypatch.setattr(scales, "EXACT_SCORES", 2 * ROWS)
    exact = result_of(rows)
    assert exact.exact
    assert (binned.low, binned.high) == pytest.approx(
        (exact.comparisons[0].low, exact.comparisons[0].high), abs=1e-5
    )


def test_the_median_error_is_within_its_stated_bound():
    _, signal = signal_of()
    model = result_of(rows_of("regression", signal, np.zeros(ROWS))).models[0]
    error = abs(model.metrics["median_absolute_error"].value - np.median(np.abs(signal)))
    assert error <= model.error_bounds["median_absolute_error"] < 1e-3
