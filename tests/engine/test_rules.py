import numpy as np
import pytest
from scipy.special import expit

from tests.arrays import codes, result_of, rows_of
from tests.simulations.scenarios import Scenario


def rare_event(separation, rows=20_000, prevalence=0.03, seed=0):
    """The truth, and its calibrated log odds."""
    random = np.random.default_rng(seed)
    truth = (random.random(rows) < prevalence).astype(int)
    signal = random.normal(size=rows) + separation * truth
    return truth, np.log(prevalence / (1 - prevalence)) + separation * signal - separation**2 / 2


def evidence(result, code):
    return [finding.evidence for finding in result.findings if finding.code == code]


def test_a_good_model_on_imbalanced_data_is_only_told_of_the_imbalance():
    truth, odds = rare_event(3.8)
    assert codes(result_of(rows_of("binary", truth, expit(odds)))) == {"class_imbalance"}


def test_a_useless_model_has_no_skill_and_gets_no_threshold():
    truth, _ = rare_event(2)
    result = result_of(rows_of("binary", truth, expit(rare_event(1, seed=1)[1])))
    assert {"no_skill", "accuracy_paradox"} <= codes(result)
    assert "poor_threshold" not in codes(result)
    assert not any(choice.recommended for choice in result.models[0].thresholds)


def test_a_good_ranking_with_a_bad_threshold():
    truth, odds = rare_event(2.1)
    result = result_of(rows_of("binary", truth, expit(odds)))
    assert codes(result) == {"class_imbalance", "accuracy_paradox", "poor_threshold"}
    (advice,) = evidence(result, "poor_threshold")
    assert advice["then"]["tp"] > advice["now"]["tp"]


@pytest.mark.parametrize(("goal", "fires"), [(0.5, False), (0.95, True)])
def test_a_threshold_is_poor_when_it_misses_a_reachable_goal(goal, fires):
    truth, odds = rare_event(3.8)
    assert (
        "poor_threshold" in codes(result_of(rows_of("binary", truth, expit(odds)), min_recall=goal))
    ) == fires


def test_reversed_scores():
    truth, odds = rare_event(2)
    assert result_of(rows_of("binary", truth, expit(-odds))).findings[0].code == "worse_than_chance"


def test_scores_from_0_to_100():
    rows = rows_of("binary", [0, 1, 0, 1], [10.0, 40, 50, 90], kind="margin", threshold=0)
    assert evidence(result_of(rows), "threshold_outside_scores")[0]["option"] == "--threshold"


@pytest.mark.parametrize(("rows", "fires"), [(20, False), (400, True)])
def test_perfection_is_suspicious_only_on_enough_rows(rows, fires):
    truth = np.arange(rows) % 2
    assert ("suspiciously_perfect" in codes(result_of(rows_of("binary", truth, truth)))) == fires


def test_imbalance_is_relative_to_an_even_share():
    fifty = np.arange(5000) % 50
    assert "class_imbalance" not in codes(result_of(rows_of("multiclass", fifty, fifty)))
    fifth = (np.arange(100) < 20).astype(int)
    assert "class_imbalance" not in codes(result_of(rows_of("binary", fifth, fifth)))
    assert "class_imbalance" in codes(result_of(rows_of("binary", fifth, fifth), rare_share=0.5))


def test_labels_never_predicted_and_never_true():
    result = result_of(rows_of("multiclass", [0, 0, 1, 2], [0, 3, 1, 1]))
    assert evidence(result, "class_never_predicted")[0]["labels"] == ["2"]
    assert evidence(result, "unknown_predicted_class")[0]["labels"] == ["3"]
    assert evidence(result, "few_examples")[0]["classes"] == 3


def test_checks_that_cannot_run_are_skipped_and_not_passed():
    result = result_of(rows_of("binary", [0, 0, 0], [0.1, 0.2, 0.7]))
    status = {check.code: check.status for check in result.checks}
    assert (status["one_class_only"], status["no_skill"], status["rows_dropped"]) == (
        "flagged",
        "skipped",
        "passed",
    )


@pytest.mark.parametrize(("shift", "fires"), [(0, False), (0.03, False), (0.5, True)])
def test_bias_must_be_clear_and_large(shift, fires):
    random = np.random.default_rng(0)
    truth = random.normal(0, 5, 50_000)
    result = result_of(rows_of("regression", truth, truth + random.normal(shift, 1, 50_000)))
    assert codes(result) == ({"biased_predictions"} if fires else set())


def test_predicting_the_mean_is_no_skill():
    truth = np.random.default_rng(0).normal(size=200)
    assert "no_skill" in codes(result_of(rows_of("regression", truth, np.full(200, truth.mean()))))


def test_doubled_probabilities_of_a_rare_event_are_miscalibrated():
    truth, odds = rare_event(1.5)
    result = result_of(rows_of("binary", truth, expit(odds + 0.7)))
    (found,) = evidence(result, "miscalibrated")
    assert found["predicted"] > found["observed"]
    assert all(bin.observed * bin.rows >= 5 for bin in result.models[0].calibration.bins)


def test_an_overconfident_multiclass_model_is_miscalibrated():
    (batch,) = Scenario("multiclass", "even").draw(np.random.default_rng(0), 3000).batches
    sharp = batch.outputs[0].score ** 3
    rows = rows_of(
        "multiclass", batch.truth, batch.outputs[0].score, sharp / sharp.sum(axis=1, keepdims=True)
    )
    assert [f.model for f in result_of(rows).findings if f.code == "miscalibrated"] == ["m1"]


@pytest.mark.parametrize("scenario", [("binary", "normal"), ("multiclass", "even"), ("regression", "normal")])
def test_a_challenger_that_fails_in_one_slice(scenario):
    random = np.random.default_rng(0)
    (batch,) = Scenario(*scenario).draw(random, 4000).batches
    region, (champion, challenger) = random.integers(0, 5, 4000), (output.score for output in batch.outputs)
    spoiled = np.flatnonzero((region == 3) & (random.random(4000) < 0.4))
    challenger[spoiled] = challenger[random.permutation(spoiled)]
    result = result_of(rows_of(scenario[0], batch.truth, champion, challenger, slices=[region]))
    found = [(f.code, f.model, f.evidence["slice"]) for f in result.findings if "slice" in f.code]
    overconfident = [("biased_slice", "m1", "3")] if scenario[0] == "multiclass" else []
    assert found == [("slice_regression", "m1", "3"), ("weak_slice", "m1", "3"), *overconfident]


def test_a_slice_is_not_weak_because_its_prevalence_differs():
    # The model knows each region's base rate, so regions pooled have a higher AUC than any one of them.
    regions = [rare_event(1.2, prevalence=p, seed=seed) for seed, p in enumerate((0.02, 0.1, 0.5))]
    truth, odds = map(np.concatenate, zip(*regions, strict=True))
    result = result_of(rows_of("binary", truth, expit(odds), slices=[np.repeat([0, 1, 2], 20_000)]))
    assert "weak_slice" not in codes(result)


def test_a_small_slice_is_not_judged():
    truth, odds = rare_event(3, rows=2000, prevalence=0.5)
    odds[:20] *= -1
    result = result_of(rows_of("binary", truth, expit(odds), slices=[(np.arange(2000) >= 20).astype(int)]))
    assert [part.too_small for part in result.models[0].slices] == [True, False]
    assert "weak_slice" not in codes(result)
