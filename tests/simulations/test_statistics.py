"""A quick version of `make simulate`. The limits allow for the error of so few draws."""

import pytest

from tests.simulations.clustered import Design, false_findings
from tests.simulations.findings import false_alarms
from tests.simulations.groups import ece_coverage
from tests.simulations.intervals import family_coverage
from tests.simulations.scenarios import Scenario

CASES = [
    (Scenario("binary", "normal", 0.03), 100),
    (Scenario("binary", "mixed", 0.5, weighted=True), 1000),
    (Scenario("multiclass", "uneven"), 300),
    (Scenario("regression", "skewed", weighted=True), 300),
]


@pytest.mark.parametrize(("scenario", "rows"), CASES, ids=str)
def test_intervals_hold_the_truth(scenario, rows):
    coverage = family_coverage(scenario, rows, draws=250, population=200_000)
    assert min(coverage.values()) >= 0.9, coverage
    assert rows < 1000 or max(coverage.values()) <= 0.99, coverage


@pytest.mark.parametrize("scenario", [*(s for s, _ in CASES), Scenario("binary", "noise")], ids=str)
def test_findings_are_rare_when_there_is_nothing_to_find(scenario):
    alarms = false_alarms(scenario, 600, draws=60)
    assert max(alarms.values()) <= 0.1, alarms


def test_a_few_uneven_clusters_do_not_make_true_probabilities_look_wrong():
    """With each bin widened on its own, one draw in seven was called miscalibrated."""
    _, miscalibrated = false_findings(Scenario("binary", "normal"), Design(30, uneven=True), draws=20)
    assert miscalibrated <= 0.05


def test_the_range_of_a_small_ece_holds_with_clusters():
    held = ece_coverage(Design(30), 40, 0.5, 0, 1, population=200_000)
    assert len(held) == 40
    assert sum(held) >= 37


def test_ece_has_no_range_where_few_clusters_hold_positives():
    assert ece_coverage(Design(10), 5, 0.1, 0, 1, population=1000) == []
