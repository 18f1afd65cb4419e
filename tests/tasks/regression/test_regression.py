"""A regression's ranges under skewed errors, and its bias."""

import numpy as np
import pytest

import reportgen
from tests.arrays import result_of, rows_of
from tests.simulations.intervals import family_coverage
from tests.simulations.nightly import judged
from tests.simulations.scenarios import Scenario


def test_the_ranges_of_rmse_and_r2_hold_under_very_skewed_errors():
    coverage = family_coverage(Scenario("regression", "very skewed"), 100, draws=150, population=300_000)
    assert coverage["RMSE, R²"] >= 0.92


def test_one_large_error_leaves_no_range_but_skill_and_decisions_stand():
    random = np.random.default_rng(0)
    truth = random.normal(0, 10, 2000)
    old, new = truth + 3 * random.normal(size=2000), truth + random.normal(size=2000)
    old[0] = new[0] = truth[0] + 250
    result = reportgen.evaluate({"y_true": truth, "old": old, "new": new}, prediction=["old", "new"])
    metrics = result.models[1].metrics
    assert [(metrics[name].low, metrics[name].no_interval) for name in ("rmse", "r2")] == [
        (None, "one_large_error")
    ] * 2
    assert metrics["mae"].low is not None
    assert result.decisions[0].outcome == "better"
    truth[0], new[0] = 250, 0
    model = reportgen.evaluate({"y_true": truth, "y_pred": new}).models[0]
    assert model.metrics["r2"].low is None and model.beats_baseline


@pytest.mark.parametrize(("sign", "total"), [(1, pytest.approx(1.2)), (-1, None)])
def test_only_a_positive_total_is_given_as_a_share(sign, total):
    truth = sign * np.random.default_rng(1).uniform(50, 150, 200)
    (finding,) = reportgen.evaluate({"y_true": truth, "y_pred": 1.2 * truth}).findings
    assert (finding.code, finding.evidence["total"]) == ("biased_predictions", total)


def test_a_night_with_one_large_error_is_still_judged():
    def night(seed, size=1.0, outlier=0.0):
        truth, errors = np.random.default_rng(seed).normal(size=(2, 2000))
        errors[0] += outlier
        return result_of(rows_of("regression", 100 + 10 * truth, 100 + 10 * truth + size * errors))

    week = [night(seed) for seed in range(7)]
    for size, status in ((1, "passed"), (2, "flagged")):
        *_, tonight = judged([*week, night(7, size, outlier=150)])
        assert tonight.models[0].metrics["rmse"].low is None
        assert next(check.status for check in tonight.checks if check.code == "degraded") == status
