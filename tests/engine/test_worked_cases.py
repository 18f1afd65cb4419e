"""Values worked by hand, and the edges where a number does not exist."""

import math

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from reportgen.engine.features import tasks
from tests.arrays import codes, result_of, rows_of
from tests.strategies import TASK_NAMES, sample, seeds


def counted(tp, fn, fp, tn, **options):
    kept = np.flatnonzero([tp, fn, fp, tn])
    truth, label, count = (np.array(line)[kept] for line in ([1, 1, 0, 0], [1, 0, 1, 0], [tp, fn, fp, tn]))
    return result_of(rows_of("binary", truth, label, count=count), **options)


def metrics_of(*arguments, **keywords):
    return result_of(rows_of(*arguments, **keywords)).models[0].metrics


def test_a_model_that_always_says_no():
    result = counted(tp=0, fn=3, fp=0, tn=97)
    metrics = result.models[0].metrics
    accuracy, recall = metrics["accuracy"], metrics["recall"]
    assert (accuracy.value, accuracy.baseline, accuracy.caveat) == (0.97, 0.97, "imbalance")
    assert (recall.value, recall.low, round(recall.high, 2)) == (0, 0, 0.56)
    assert (metrics["precision"].value, metrics["precision"].undefined) == (None, "no_predicted_positives")
    assert metrics["mcc"].undefined == "one_class_predicted"
    assert "roc_auc" not in metrics
    assert (result.findings[0].code, result.findings[0].severity) == ("accuracy_paradox", "critical")


def test_the_same_accuracy_honestly_earned():
    result = counted(tp=40, fn=1, fp=2, tn=71)
    expected = {"accuracy": 0.97, "recall": 0.98, "false_positive_rate": 0.03, "precision": 0.95, "f1": 0.96}
    assert {name: round(result.models[0].metrics[name].value, 2) for name in expected} == expected
    assert not any(metric.caveat for metric in result.models[0].metrics.values())
    assert not codes(result)


def test_rare_negatives_flatter_recall_instead_of_specificity():
    metrics = counted(tp=960, fn=10, fp=25, tn=5).models[0].metrics
    assert (metrics["recall"].caveat, metrics["specificity"].caveat) == ("imbalance", None)


def test_priority_changes_the_headline():
    headlines = [counted(40, 1, 2, 71, priority=p).models[0].headline for p in ("recall", "precision")]
    assert [headline[0] for headline in headlines] == ["recall", "precision"]


def test_billions_of_counted_rows_do_not_overflow():
    small, large = counted(9, 1, 2, 8), counted(9e9, 1e9, 2e9, 8e9)
    assert large.rows == 20_000_000_000
    assert large.models[0].metrics["mcc"].value == pytest.approx(small.models[0].metrics["mcc"].value)


def test_precision_at_the_production_prevalence():
    projected = counted(tp=90, fn=10, fp=5, tn=95, prevalence=0.01).models[0].projected.metrics
    assert projected["precision"].value == pytest.approx(0.009 / (0.009 + 0.0495))
    assert projected["alerts_per_1000"].value == pytest.approx(58.5)
    assert projected["precision"].low < projected["precision"].value < projected["precision"].high


def test_one_class_has_no_auc():
    metrics = metrics_of("binary", [0, 0, 0], [0.1, 0.2, 0.3])
    assert [metrics[name].undefined for name in ("roc_auc", "recall")] == ["one_class_only", "no_positives"]


def test_a_score_of_one_falls_in_the_last_calibration_bin():
    assert metrics_of("binary", [1, 1, 0], [0.9, 0.9, 1.0])["ece"].value == pytest.approx(0.8 / 3)


def test_log_loss_counts_the_rows_that_it_clips():
    model = result_of(rows_of("binary", [1, 0, 1], [0.0, 0.0, 1.0])).models[0]
    assert model.clipped_rows == 1
    assert model.metrics["log_loss"].value == pytest.approx(52 * math.log(2) / 3)


def test_margins_have_no_probability_metrics():
    metrics = metrics_of("binary", [0, 1, 0, 1], [-4.0, 1.0, 2.0, 9.0], kind="margin", threshold=0)
    assert metrics["roc_auc"].value == 0.75
    assert not {"log_loss", "brier", "ece"} & metrics.keys()


def test_macro_averages_run_over_the_true_classes():
    model = result_of(rows_of("multiclass", [0, 0, 1, 1, 2], [0, 3, 1, 1, 1])).models[0]
    assert model.metrics["macro_precision"].value == pytest.approx((1 + 2 / 3 + 0) / 3)
    assert model.metrics["macro_f1"].baseline == pytest.approx(2 * 0.4 / 1.4 / 3)
    assert model.confusion.labels == ["0", "1", "2", "3"]


def test_a_tie_for_third_place_is_shared():
    assert metrics_of("multiclass", [0, 3], np.full((2, 4), 0.25))["top_3_accuracy"].value == 0.75


def test_targets_near_a_billion_keep_their_variance():
    truth = 1e9 + np.arange(1.0, 5)
    rows = rows_of("regression", truth, truth + np.array([0.5, -0.5, 0.5, -0.5]), parts=[[0], [1, 2], [3]])
    assert result_of(rows).models[0].metrics["r2"].value == pytest.approx(0.8, abs=1e-12)


@pytest.mark.parametrize("unit", [1e-60, 1e60])
def test_the_unit_of_a_regression_does_not_change_its_verdict(unit):
    _, truth, (predicted,) = sample("regression", 0, rows=100)
    assert result_of(rows_of("regression", truth * unit, predicted * unit)).models[0].beats_baseline


def test_a_constant_or_zero_truth_leaves_ratios_undefined():
    assert metrics_of("regression", [0.1] * 3, [0.1, 0.2, 0.3])["r2"].undefined == "constant_truth"
    metrics = metrics_of("regression", [0.0, 2.0], [1.0, 2.0])
    assert (metrics["mape"].undefined, metrics["wape"].value) == ("zero_truth", 0.5)


def test_heavy_tailed_errors_make_the_range_of_mae_rough():
    noise = np.random.default_rng(0).normal(size=300)
    truth = np.arange(300.0)
    assert not metrics_of("regression", truth, truth + noise)["mae"].rough
    assert metrics_of("regression", truth, truth + np.exp(1.5 * noise))["mae"].rough


def assert_well_formed(result):
    for model in result.models:
        for name, metric in model.metrics.items():
            lowest, highest = tasks()[result.task].declared[name].bounds
            if metric.value is None:
                assert metric.undefined
            elif metric.low is None:
                assert metric.no_interval
            else:
                assert lowest <= metric.low <= metric.value <= metric.high <= highest, name
    assert type(result).model_validate_json(result.model_dump_json()) == result


@given(st.sampled_from(TASK_NAMES), seeds, st.integers(1, 12), st.booleans())
def test_every_metric_has_a_range_or_a_reason_however_few_the_rows(task, seed, rows, weighted):
    random, truth, outputs = sample(task, seed, models=2)
    kept = random.choice(len(truth), rows)
    weight = random.lognormal(size=rows) if weighted else None
    goals = {"min_recall": 0.9, "capacity": 1, "cost_fp": 1, "cost_fn": 3, "prevalence": 0.1}
    table = rows_of(task, truth[kept], *(o[kept] for o in outputs), weight=weight, slices=[kept % 2])
    assert_well_formed(result_of(table, **goals if task == "binary" else {}))


extreme = st.sampled_from([0.0, 1.0, -1.0, 0.1, 1e-300, 1e-12, 1e9, -1e30, 1e100])


@given(st.lists(st.tuples(extreme, extreme, extreme), min_size=1, max_size=6))
def test_extreme_numbers_give_a_well_formed_regression(rows):
    assert_well_formed(result_of(rows_of("regression", *np.array(rows).T)))


@given(st.lists(st.tuples(st.integers(0, 1), extreme), min_size=1, max_size=6))
def test_extreme_margins_give_a_well_formed_result(rows):
    truth, score = zip(*rows, strict=True)
    assert_well_formed(result_of(rows_of("binary", truth, score, kind="margin", threshold=0)))
