"""Protected groups: their numbers, the finding, and how it is told."""

import numpy as np
import pytest
from scipy.special import expit, logit
from scipy.stats import beta
from statsmodels.stats.proportion import confint_proportions_2indep

import reportgen
from reportgen import document
from reportgen.errors import InputError
from reportgen.statistics.distributions import beta_cdf
from tests.simulations.groups import challenger


def people(rows=6000, lower=lambda data: 0):
    """Right probabilities, but for those whom `lower` scores down."""
    random = np.random.default_rng(2)
    data = {
        "sex": random.choice(["f", "m"], rows, p=[0.4, 0.6]),
        "race": random.choice(["a", "b", "c"], rows, p=[0.5, 0.3, 0.2]),
    }
    odds = random.normal(-0.5, 1.5, rows)
    return data | {"y_true": (random.random(rows) < expit(odds)) * 1, "y_score": expit(odds - lower(data))}


def from_counts(**groups):
    """Each group's TP, FN, FP and TN."""
    return {
        "group": np.repeat(list(groups), 4),
        "y_true": [1, 1, 0, 0] * len(groups),
        "y_pred": [1, 0, 1, 0] * len(groups),
        "n": np.concatenate(list(groups.values())),
    }


def counted(**groups):
    return reportgen.evaluate(from_counts(**groups), count="n", protected="group")


def found(result):
    return {(f.typed.slice, f.typed.metric) for f in result.findings if f.code == "disparity"}


def status(result):
    return next((check.status, check.reason) for check in result.checks if check.code == "disparity")


def test_gaps_and_impact_ratios_match_statsmodels():
    (grouping,) = counted(a=[300, 100, 150, 850], b=[80, 70, 20, 430]).fairness
    (group,) = grouping.others
    assert grouping.reference.values == ["a"]
    tables = {
        "selection_rate": (100, 600, 450, 1400),
        "recall": (80, 150, 300, 400),
        "precision": (80, 100, 300, 450),
    }
    for name, counts in tables.items():
        limits = confint_proportions_2indep(*counts, method="newcomb")
        assert (group.gaps[name].low, group.gaps[name].high) == pytest.approx(limits)
    for ratio, counts in (
        (group.impact_ratio, (100, 600, 450, 1400)),
        (grouping.reference.unflagged_impact_ratio, (950, 1400, 500, 600)),
    ):
        limits = confint_proportions_2indep(*counts, compare="ratio", method="score")
        assert ratio.value == pytest.approx(counts[0] / counts[1] / (counts[2] / counts[3]))
        assert (ratio.low, ratio.high) == pytest.approx(limits, rel=3e-3)


def test_a_clear_but_slight_gap_passes():
    assert status(counted(a=np.array([70, 30, 20, 80]) * 10**5, b=np.array([69, 31, 21, 79]) * 10**4)) == (
        "passed",
        None,
    )


def test_a_small_group_cannot_pass_and_shows_no_numbers():
    result = counted(a=[7000, 3000, 2000, 8000], b=[700, 300, 200, 800], c=[0, 5, 5, 1])
    small = result.fairness[0].others[-1]
    assert status(result) == ("skipped", "too_little_data")
    assert (small.too_small, small.metrics) == (True, {})


def test_a_group_without_positives_is_still_judged_on_its_flags():
    result = counted(a=[300, 100, 50, 950], b=[0, 0, 120, 80])
    assert {("b", "selection_rate"), ("b", "false_positive_rate")} <= found(result)
    assert result.fairness[0].others[0].metrics["recall"].undefined == "no_positives"


def test_a_rate_that_cannot_be_measured_is_no_pass():
    result = counted(a=[50, 50, 10**5, 10**6], b=[0, 0, 10**4, 10**5])
    assert status(result) == ("skipped", "too_little_data")


def test_one_missed_case_proves_nothing():
    assert not found(counted(a=[9700, 300, 1000, 990_000], b=[0, 1, 0, 99]))


def test_the_exact_test_ends_where_its_two_tails_meet():
    """Trials that are read off a range are whole only to a rounding error."""
    point = 0.08571428571428572, 2.000000000000002, 31.000000000000032
    assert beta_cdf(*point) == pytest.approx(beta.cdf(*point))


def test_the_impact_ratio_divides_by_the_highest_rate():
    """Against the largest group, c would have 0.85."""
    result = counted(a=[7000, 3000, 3000, 37_000], b=[3300, 1400, 1400, 13_900], c=[2400, 1000, 1000, 15_600])
    ratios = [group.impact_ratio.value for group in result.fairness[0].groups]
    assert ratios == pytest.approx([0.2 / 0.235, 1, 0.17 / 0.235])
    (disparity,) = (finding.typed for finding in result.findings if finding.code == "disparity")
    assert (disparity.slice, disparity.reference) == ("c", "b")
    assert any("under four fifths" in note for note in document.summary(result).findings)


def test_a_tiny_group_that_is_highest_by_chance_is_no_yardstick():
    result = counted(a=[700, 300, 300, 3700], b=[700, 300, 300, 3700], c=[8, 2, 4, 26])
    assert result.fairness[0].reference.impact_ratio.value == 1
    assert not found(result)


@pytest.mark.parametrize(("shift", "outcome"), [(0, "better"), (1, "trade_off")])
def test_a_challenger_that_opens_a_gap_is_a_trade_off(shift, outcome):
    result = challenger(np.random.default_rng(0), shift)
    assert result.decisions[0].outcome == outcome
    assert (result.advice.action == "switch") == (outcome == "better")
    assert ("opens a gap" in result.verdict) == (outcome == "trade_off")


def test_a_gap_that_both_models_have_does_not_stop_a_switch():
    data = people(lower=lambda d: 1.5 * (d["race"] == "c"))
    noise = np.random.default_rng(0).normal(size=len(data["race"]))
    data["old"] = expit(logit(data["y_score"]) + noise)
    result = reportgen.evaluate(data, score=["old", "y_score"], protected="race")
    assert {finding.model for finding in result.findings if finding.code == "disparity"} == {"old", "y_score"}
    assert result.decisions[0].outcome == "better"


def test_a_reference_that_is_never_flagged_has_a_ratio_of_0():
    result = counted(a=[0, 100, 0, 900], b=[40, 10, 40, 400])
    assert [group.impact_ratio.value for group in result.fairness[0].groups] == [0, 1]
    assert ("a", "selection_rate") in found(result)


def test_one_cause_is_told_once_and_in_the_verdict():
    result = reportgen.evaluate(people(lower=lambda d: 1.5 * (d["race"] == "c")), protected=["race", "sex"])
    assert {"disparity", "uneven_errors", "weak_slice"} <= {finding.code for finding in result.findings}
    assert {("c", "recall"), ("c", "observed_to_expected"), ("c × f", "recall")} <= found(result)
    told = document.summary(result)
    assert len([note for note in told.findings if "“c" in note]) == 1
    assert "But its results clearly depend on race." in told.verdict


def test_a_fault_that_cancels_in_each_column_is_found_in_their_crossing():
    def lower(data):
        return np.select([data["race"] == "b", data["race"] == "c"], [1, -1.5]) * np.where(
            data["sex"] == "f", 0.6, -0.4
        )

    data = people(20_000, lower)
    result = reportgen.evaluate(data, protected=["sex", "race"])
    assert {f.typed.column for f in result.findings if f.code == "disparity" and f.typed.leads} == {
        "sex × race"
    }
    crossing = result.fairness[-1]
    assert crossing.reference.values == ["m", "a"]
    for group in crossing.others:
        rows = (data["sex"] == group.values[0]) & (data["race"] == group.values[1])
        ratio = data["y_true"][rows].sum() / data["y_score"][rows].sum()
        assert group.rows == rows.sum()
        assert group.metrics["observed_to_expected"].value == pytest.approx(ratio)


def test_a_crossing_of_long_columns_says_what_it_leaves_out():
    data = people(1200) | {"town": [f"t{row % 12:02}" for row in range(1200)]}
    assert reportgen.evaluate(data, protected=["sex", "town"]).fairness[-1].rows_left_out == 400


def test_copies_of_a_person_are_no_more_evidence_once_named():
    data = {name: values.repeat(30) for name, values in people(200).items()} | {
        "who": np.arange(200).repeat(30)
    }
    assert found(reportgen.evaluate(data, protected="race", cluster="none"))
    assert not found(reportgen.evaluate(data, protected="race", cluster="who"))


def test_with_a_prevalence_groups_are_measured_at_that_rate():
    reference = reportgen.evaluate(people(), protected="sex", prevalence=0.05).fairness[0].reference
    assert reference.metrics["base_rate"].value == pytest.approx(0.05, abs=0.005)


def test_a_regression_is_judged_on_bias_and_error():
    random, group = np.random.default_rng(0), np.repeat(["a", "b", "c"], [900, 500, 500])
    predicted = random.normal(50, 10, 1900)
    truth = predicted + random.normal(2 * (group == "b"), np.where(group == "c", 8, 5))
    result = reportgen.evaluate(truth=truth, prediction=predicted, protected=group)
    assert found(result) == {("b", "bias"), ("c", "mae")}


def test_many_classes_are_judged_on_accuracy():
    truth, group = np.arange(1200) % 3, np.repeat(["a", "b"], [700, 500])
    wrong = np.arange(1200) % np.where(group == "a", 10, 4) == 0
    assert found(reportgen.evaluate(truth=truth, prediction=(truth + wrong) % 3, protected=group)) == {
        ("b", "accuracy")
    }


def test_the_reference_group_can_be_named_as_it_is_typed():
    data = people(1000) | {"Age Years": 20 + np.arange(1000) % 50}
    result = reportgen.evaluate(
        data, protected=["age_years", "SEX"], reference_group=["age years=>=60", "sex=F"]
    )
    assert [grouping.reference.values for grouping in result.fairness] == [["≥ 60"], ["f"], ["≥ 60", "f"]]


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"protected": "sax"}, "Did you mean 'sex'"),
        ({"protected": "sex", "reference_group": "sex=x"}, "has no group 'x'. Choose from 'f', 'm'"),
        ({"protected": "sex", "reference_group": "race=a"}, "no --protected column"),
        ({"reference_group": "sex=f"}, "needs --protected"),
    ],
)
def test_wrong_names_are_refused(options, message):
    with pytest.raises(InputError, match=message):
        reportgen.evaluate(people(100), **options)


def test_a_plain_slice_gets_none_of_this():
    result = reportgen.evaluate(people(500), slice="sex")
    assert not result.fairness and "disparity" not in {check.code for check in result.checks}
