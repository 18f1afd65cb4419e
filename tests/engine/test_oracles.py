"""Values against scikit-learn, SciPy and statsmodels."""

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import stats
from sklearn import metrics as sk
from statsmodels.stats.proportion import proportion_confint

from reportgen.statistics import distributions
from tests.arrays import result_of, rows_of
from tests.strategies import sample, seeds


def assert_values(metrics, expected):
    ours = {name: metrics[name].value for name in expected if metrics[name].value is not None}
    assert len(ours) >= len(expected) - 3
    assert ours == pytest.approx({name: expected[name] for name in ours}, rel=1e-9, abs=1e-12)


def weights(random, truth, weighted):
    return random.lognormal(size=len(truth)) if weighted else None


@given(seeds, st.booleans())
def test_binary(seed, weighted):
    random, truth, (score,) = sample("binary", seed)
    w, label = weights(random, truth, weighted), score >= 0.5
    fpr, tpr, _ = sk.roc_curve(truth, score, sample_weight=w)
    model = result_of(rows_of("binary", truth, score, weight=w)).models[0]
    with_zero = {"sample_weight": w, "zero_division": 0}
    expected = {
        "accuracy": sk.accuracy_score(truth, label, sample_weight=w),
        "balanced_accuracy": sk.balanced_accuracy_score(truth, label, sample_weight=w),
        "precision": sk.precision_score(truth, label, **with_zero),
        "recall": sk.recall_score(truth, label, **with_zero),
        "specificity": sk.recall_score(1 - truth, ~label, **with_zero),
        "false_positive_rate": 1 - sk.recall_score(1 - truth, ~label, **with_zero),
        "false_negative_rate": 1 - sk.recall_score(truth, label, **with_zero),
        "negative_predictive_value": sk.precision_score(1 - truth, ~label, **with_zero),
        "f1": sk.f1_score(truth, label, **with_zero),
        "mcc": sk.matthews_corrcoef(truth, label, sample_weight=w),
        "kappa": sk.cohen_kappa_score(truth, label, sample_weight=w),
        "roc_auc": sk.roc_auc_score(truth, score, sample_weight=w),
        "average_precision": sk.average_precision_score(truth, score, sample_weight=w),
        "ks": np.abs(tpr - fpr).max(),
        "log_loss": sk.log_loss(truth, score, sample_weight=w),
        "brier": sk.brier_score_loss(truth, score, sample_weight=w),
    }
    assert_values(model.metrics, expected)
    cells = sk.confusion_matrix(truth, label, sample_weight=w).ravel()
    assert [getattr(model.confusion, cell) for cell in ("tn", "fp", "fn", "tp")] == pytest.approx(cells)


@given(seeds, st.booleans())
def test_multiclass(seed, weighted):
    random, truth, (probabilities,) = sample("multiclass", seed)
    w, label = weights(random, truth, weighted), probabilities.argmax(axis=1)
    model = result_of(rows_of("multiclass", truth, probabilities, weight=w)).models[0]
    with_zero = {"sample_weight": w, "zero_division": 0}
    expected = {
        "accuracy": sk.accuracy_score(truth, label, sample_weight=w),
        "balanced_accuracy": sk.balanced_accuracy_score(truth, label, sample_weight=w),
        "macro_precision": sk.precision_score(truth, label, average="macro", **with_zero),
        "macro_recall": sk.recall_score(truth, label, average="macro", **with_zero),
        "macro_f1": sk.f1_score(truth, label, average="macro", **with_zero),
        "weighted_f1": sk.f1_score(truth, label, average="weighted", **with_zero),
        "mcc": sk.matthews_corrcoef(truth, label, sample_weight=w),
        "kappa": sk.cohen_kappa_score(truth, label, sample_weight=w),
        "macro_roc_auc": sk.roc_auc_score(truth, probabilities, multi_class="ovr", sample_weight=w),
        "log_loss": sk.log_loss(truth, probabilities, sample_weight=w),
        "top_3_accuracy": sk.top_k_accuracy_score(truth, probabilities, k=3, sample_weight=w),
    }
    assert_values(model.metrics, expected)
    precision, recall, f1, _ = sk.precision_recall_fscore_support(truth, label, **with_zero)
    for row in model.per_class:
        k = int(row.label)
        auc = sk.roc_auc_score(truth == k, probabilities[:, k], sample_weight=w)
        assert_values(
            row.metrics, {"precision": precision[k], "recall": recall[k], "f1": f1[k], "roc_auc": auc}
        )


@given(seeds, st.booleans())
def test_regression(seed, weighted):
    random, truth, (predicted,) = sample("regression", seed)
    w = weights(random, truth, weighted)
    model = result_of(rows_of("regression", truth, predicted, weight=w)).models[0]
    mae = sk.mean_absolute_error(truth, predicted, sample_weight=w)
    expected = {
        "rmse": sk.root_mean_squared_error(truth, predicted, sample_weight=w),
        "mae": mae,
        "median_absolute_error": sk.median_absolute_error(truth, predicted, sample_weight=w),
        "max_error": sk.max_error(truth, predicted),
        "bias": np.average(truth - predicted, weights=w),
        "r2": sk.r2_score(truth, predicted, sample_weight=w),
        "mape": sk.mean_absolute_percentage_error(truth, predicted, sample_weight=w),
        "wape": mae / np.average(np.abs(truth), weights=w),
    }
    assert_values(model.metrics, expected)
    constant = np.full(len(truth), np.average(truth, weights=w))
    naive = result_of(rows_of("regression", truth, constant, weight=w)).models[0].metrics
    for name in ("rmse", "mae", "bias", "r2", "mape", "wape"):
        assert model.metrics[name].baseline == pytest.approx(naive[name].value, abs=1e-9), name
    histogram = model.residuals.histogram
    total = len(truth) if w is None else w.sum()
    assert sum(histogram.amounts) + histogram.below + histogram.above == pytest.approx(total)


@given(st.integers(0, 500), st.integers(1, 500))
def test_a_share_has_wilsons_interval(found, missed):
    rows = rows_of("binary", [1] * (found + missed), [1] * found + [0] * missed)
    recall = result_of(rows).models[0].metrics["recall"]
    expected = proportion_confint(found, found + missed, method="wilson")
    assert (recall.low, recall.high) == pytest.approx(expected, abs=1e-9)


@given(st.floats(0.01, 30), st.floats(1, 1e6))
def test_students_distribution(t, freedom):
    assert distributions.student_p(t, freedom) == pytest.approx(2 * stats.t.sf(t, freedom), rel=1e-7)
    point = distributions.student_point(distributions.Z95, freedom + 4)
    assert point == pytest.approx(stats.t.ppf(0.975, freedom + 4), rel=0.01)


@given(st.integers(1, 100_000), st.floats(0, 1))
def test_the_binomial_test(trials, share):
    successes = round(trials * share)
    expected = stats.binomtest(successes, trials).pvalue
    assert distributions.binomial_p(successes, trials, 0.5) == pytest.approx(expected, rel=1e-7, abs=1e-200)
