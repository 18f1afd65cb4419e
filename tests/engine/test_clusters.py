"""Clusters change no value, and widen every range and test."""

import re
from functools import cache

import numpy as np
import polars as pl
import pytest
import statsmodels.api as sm
from scipy.special import expit, logit, softmax
from sklearn.metrics import roc_auc_score

import reportgen
from reportgen.document import documents
from reportgen.errors import InputError
from reportgen.loading import limits
from reportgen.statistics.jackknife import Jackknife
from tests.arrays import codes
from tests.loading.test_spark import leaves
from tests.simulations.gathered import evaluated, patients, scored

ROWS, COPIES = 240, 9
OPTIONS = {
    "binary": {"truth": "ill", "score": ["old", "new"], "cost_fp": 1, "cost_fn": 4},
    "multiclass": {"truth": "pet", "probabilities": ["old=p_old{class}", "new=p_new{class}"]},
    "regression": {"truth": "price", "prediction": ["old_price", "new_price"]},
}


@pytest.fixture
def few_buckets(monkeypatch):
    """The work grows with them. So few give errors that are right to within about a third."""
    monkeypatch.setattr("reportgen.tallies.clusters.BUCKETS", 12)


@cache
def copied():
    """Every case nine times, so that honest ranges are about three times as wide."""
    random = np.random.default_rng(0)
    data, pet = scored(random, ROWS, rate=0.4), random.integers(0, 4, ROWS)
    columns = {
        "case": np.arange(ROWS),
        "ill": data["y_true"],
        "pet": pet,
        "price": 5 + data["y_score"] + random.normal(0, 0.2, ROWS),
        "old": data["y_score"],
        "new": expit(logit(data["y_score"]) + random.normal(size=ROWS)),
        "ward": random.choice(["east", "west"], ROWS),
    }
    for model in ("old", "new"):
        columns[f"{model}_price"] = 5 + columns[model]
        shares = softmax(random.normal(size=(ROWS, 4)) + np.eye(4)[pet], axis=1)
        columns |= {f"p_{model}{label}": shares[:, label] for label in range(4)}
    return pl.DataFrame({name: np.repeat(column, COPIES) for name, column in columns.items()})


@pytest.mark.parametrize("task", OPTIONS)
def test_values_stay_and_every_range_and_test_widens(task, few_buckets):
    plain, named = (
        leaves(evaluated(copied(), slice="ward", **OPTIONS[task], **more).to_dict())
        for more in ({"cluster": "none"}, {"cluster": "case"})
    )
    numbers = {
        path: leaf
        for path, leaf in plain.items()
        if not re.match("/(findings|source)|.*(_losses|advi[cs]e|saving|/thresholds/)", path)
    }
    values = [path for path in numbers if path.endswith(("/value", "/difference", "/baseline"))]
    assert len(values) > 50 and all(named[path] == plain[path] for path in values)

    def width(found, path):
        return found[path.removesuffix("low") + "high"] - found[path]

    ratios = {
        path: width(named, path) / width(plain, path)
        for path, low in numbers.items()
        if path.endswith("/low") and low is not None and width(plain, path)
    }
    kinds = {"binary": ["calibration"], "multiclass": ["per_class"], "regression": []}[task]
    for kind in ("metrics", "slices", "comparisons", "decisions", *kinds):
        assert 2 < np.median([ratio for path, ratio in ratios.items() if f"/{kind}/" in path]) < 5, kind
    # The recall within the very top scores hardly varies, and its plain range is wide enough already.
    assert min(ratio for path, ratio in ratios.items() if "/gains/" not in path) > 1.2
    tests = [path for path, p in numbers.items() if path.endswith("/p_value") and p and p < 0.5]
    assert tests and all(named[path] > plain[path] for path in tests)


def half_width(metric):
    return (metric.high - metric.low) / 2


def robust_half_width(values, members):
    fit = sm.OLS(values, np.ones(len(values))).fit(
        cov_type="cluster", cov_kwds={"groups": members}, use_t=True
    )
    return np.diff(fit.conf_int()[0])[0] / 2


def test_ranges_of_means_agree_with_cluster_robust_errors():
    data = patients(np.random.default_rng(0), 50)
    members, truth, score = data.values()
    binary = evaluated(data, cluster="patient_id").models[0].metrics
    errors = evaluated(data, cluster="patient_id", task="regression", truth="y_true", prediction="y_score")
    labels = {"c": members, "y_true": truth + members % 2, "y_pred": (score >= 0.5) + members % 2}
    right = ((score >= 0.5) == truth).astype(float)
    for metric, values in (
        (binary["accuracy"], right),
        (binary["brier"], (score - truth) ** 2),
        (errors.models[0].metrics["bias"], score - truth),
        (evaluated(labels, cluster="c").models[0].metrics["accuracy"], right),
    ):
        assert 0.98 < half_width(metric) / robust_half_width(values, members) < 1.25


def test_the_range_of_the_auc_agrees_with_leaving_out_each_patient():
    data = patients(np.random.default_rng(1), 50)
    members, truth, score = data.values()
    without = [roc_auc_score(truth[members != each], score[members != each]) for each in range(50)]
    auc = evaluated(data, cluster="patient_id").models[0].metrics["roc_auc"]
    assert 1 < half_width(auc) / (1.96 * np.std(without) * np.sqrt(49)) < 1.35


def test_the_jackknife_of_a_mean_is_its_standard_error():
    values = np.array([1.0, 2, 4, 9])
    shifts = (values.sum() - values) / 3 - values.mean() + 1
    assert Jackknife(shifts, 1).error == pytest.approx(values.std(ddof=1) / 2)


def test_a_few_large_clusters_lengthen_the_reach_only_if_clusters_matter():
    shifts = np.resize([-1.0, 1.0], 30)
    even, uneven = (Jackknife(shifts, 20, np.r_[[large] * 3, [10.0] * 27]) for large in (10, 110))
    assert uneven.reach(1.96, uneven.error) == even.reach(1.96, even.error / 3)
    assert uneven.reach(1.96, uneven.error / 3) > 1.3 * even.reach(1.96, even.error / 3)


def test_order_and_batch_size_change_nothing(monkeypatch, few_buckets):
    options = {"truth": "ill", "score": "old", "cluster": "case"}
    expected = leaves(evaluated(copied(), **options).to_dict()["models"])
    monkeypatch.setattr(limits, "BATCH_ROWS", 500)
    monkeypatch.setattr(limits, "KEPT_BYTES", 0)
    shuffled = copied().sample(fraction=1, shuffle=True, seed=0)
    assert leaves(evaluated(shuffled, **options).to_dict()["models"]) == pytest.approx(expected)


def test_cross_validation_keeps_a_cluster_in_one_fold(few_buckets):
    """Copies on both sides of a fold would hand each other the best threshold."""
    data = scored(np.random.default_rng(2), 60, rate=0.5, separation=1) | {"case": np.arange(60)}
    data = {name: np.repeat(column, 40) for name, column in data.items()}
    plain, named = (evaluated(data, cluster=name).models[0].thresholds for name in ("none", "case"))

    def mistakes(choices):
        return next(c.cross_validated.fn + c.cross_validated.fp for c in choices if c.cross_validated)

    assert mistakes(named) > mistakes(plain)


def test_a_gate_on_a_range_allows_for_clusters(few_buckets):
    data = patients(np.random.default_rng(0), 40)
    gate = f"recall.low>={evaluated(data, cluster='none').models[0].metrics['recall'].low - 0.01}"
    passed = [
        reportgen.evaluate(data, gate=gate, **more).gates[0].passed
        for more in ({"cluster": "none"}, {"cluster": "patient_id"}, {})
    ]
    assert passed == [True, False, False]


def test_page_1_counts_the_patients_and_few_of_them_are_few_examples(few_buckets):
    data = patients(np.random.default_rng(0), 50)
    result = reportgen.evaluate(data, cluster="patient_id", unit="images")
    ill = len(np.unique(data["patient_id"][data["y_true"] == 1]))
    assert "1,000 images of 50 patients" in documents(result, ["html"]).files["report.html"].decode()
    assert [f.evidence["rows"] for f in result.findings if f.code == "few_examples"] == [ill]
    assert "repeated_rows" not in codes(result)


def test_many_clusters_are_counted_from_a_sketch(monkeypatch, few_buckets):
    monkeypatch.setattr("reportgen.tallies.clusters._COUNTED_EXACTLY", 1000)
    data = scored(np.random.default_rng(0), 10_000) | {"c": np.arange(10_000) // 2}
    assert evaluated(data, cluster="c").clusters == pytest.approx(5000, rel=0.1)


def test_one_cluster_gives_no_range():
    result = evaluated(scored(np.random.default_rng(0), 200) | {"c": ["a"] * 200}, cluster="c")
    assert {metric.no_interval for metric in result.models[0].metrics.values()} == {"too_few_rows"}


def test_a_row_without_a_cluster_is_refused():
    with pytest.raises(InputError, match="row 2, column 'c': '' is empty"):
        evaluated({"y_true": [1, 0], "y_pred": [1, 0], "c": ["a", ""]}, cluster="c")
