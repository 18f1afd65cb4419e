"""Bias in a slice, slices of one class, and slices that only look weak."""

import numpy as np
import pytest

import reportgen
from reportgen import document
from tests.simulations import groups


def drawn(situation, *arguments, **options):
    return situation(np.random.default_rng(0), *arguments, **options)


def found(result, code):
    return [finding.typed for finding in result.findings if finding.code == code]


@pytest.mark.parametrize(
    ("situation", "factor"), [(groups.probabilities, 2), (groups.probabilities, 0.4), (groups.claims, 2)]
)
def test_a_slice_that_runs_high_or_low_is_named(situation, factor):
    result = drawn(situation, factor)
    (biased,) = found(result, "biased_slice")
    assert biased.slice == "3"
    assert (biased.actual > biased.predicted) == (factor > 1)
    for language in ("en", "ja"):
        assert any("3" in note and "s0" in note for note in document.summary(result, language).findings)


def test_a_fault_that_all_slices_share_is_told_once():
    result = drawn(groups.probabilities, slope=1.5)
    assert found(result, "miscalibrated")
    assert not found(result, "biased_slice")


def test_a_slice_of_one_class_is_judged_on_its_rate_and_is_not_biased():
    result = drawn(groups.attacks, 1)
    assert [(weak.slice, weak.metric) for weak in found(result, "weak_slice")] == [("3", "recall")]
    assert not any(part.too_small for part in result.models[0].slices)
    assert not found(result, "biased_slice")


def test_a_challenger_cannot_lose_a_slice_of_one_class_unseen():
    losses = found(drawn(groups.attacks, 0, 1), "slice_regression")
    assert [(loss.slice, loss.metric) for loss in losses] == [("3", "recall")]


def test_a_narrow_band_of_a_strong_input_is_weak_only_if_its_scores_are():
    assert not found(drawn(groups.bands), "weak_slice")
    assert "2" in {weak.slice for weak in found(drawn(groups.bands, noise=True), "weak_slice")}


def test_large_values_are_weak_only_if_their_errors_outgrow_them():
    assert not found(drawn(groups.houses), "weak_slice")
    assert [weak.slice for weak in found(drawn(groups.houses, 2), "weak_slice")] == ["3"]


def test_the_largest_houses_of_the_sample_only_vary_more(pytestconfig):
    data = pytestconfig.rootpath / "sample_data" / "house_prices.csv"
    result = reportgen.evaluate(data, truth="sale_price", prediction="estimate", slice="living_area")
    assert result.models[0].slices[-1].explained
    assert not found(result, "weak_slice")
