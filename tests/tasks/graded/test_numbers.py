"""Graded answers against SciPy, statsmodels and arithmetic."""

import numpy as np
import pytest
import statsmodels.api as sm
from scipy import stats
from statsmodels.stats.contingency_tables import mcnemar
from statsmodels.stats.proportion import proportion_confint

import reportgen
from reportgen.loading import limits
from tests.simulations.graded import HALF, LATENCY, STARS, draw, rates

TWO = {"grade": ["old", "new"]}


def marks(shape, questions=400, gain=0.3, tries=1):
    return dict(
        zip(TWO["grade"], draw(np.random.default_rng(0), shape, questions, [0, gain], tries), strict=True)
    )


def mean_of(result, index=0):
    return result.models[index].metrics["mean_grade"]


def test_right_or_wrong_has_wilsons_range_and_mcnemars_test():
    old, new = np.repeat([[1, 1], [0, 1], [1, 0], [0, 0]], [50, 20, 8, 22], axis=0).T
    result = reportgen.evaluate({"old": old, "new": new}, **TWO)
    mean, (pair,), (decision,) = mean_of(result), result.grades.matchups, result.decisions
    assert (mean.value, mean.baseline) == (pytest.approx(0.58), None)
    assert (mean.low, mean.high) == pytest.approx(proportion_confint(58, 100, method="wilson"))
    assert (pair.wins, pair.ties, pair.losses) == (20, 72, 8)
    assert pair.p_value == pytest.approx(mcnemar([[50, 20], [8, 22]], exact=True).pvalue)
    # Bonett and Price: 12/102 ± 1.96 √((30/102 − (12/102)²) / 102)
    assert (decision.low, decision.high) == pytest.approx((0.014901, 0.220393), abs=1e-5)
    assert (decision.outcome, decision.low, decision.high) == ("better", pair.low, pair.high)


def test_numbers_have_students_range_and_the_paired_test():
    random = np.random.default_rng(0)
    old = random.normal(70, 10, 500)
    new = old + random.normal(0.5, 3, 500)
    result = reportgen.evaluate({"old": old, "new": new}, **TWO)
    mean, (pair,), test = mean_of(result), result.grades.matchups, stats.ttest_rel(new, old)
    assert (mean.low, mean.high) == pytest.approx(stats.ttest_1samp(old, 0).confidence_interval(), abs=0.03)
    assert (pair.low, pair.high) == pytest.approx(test.confidence_interval(), abs=0.01)
    assert pair.p_value == pytest.approx(test.pvalue, rel=1e-6)
    assert result.decisions[0].min_difference == pytest.approx(0.01 * max(old.mean(), new.mean()))


@pytest.mark.parametrize("shape", [STARS, LATENCY])
def test_the_distribution_is_numpys(shape):
    data = marks(shape)
    grades = reportgen.evaluate(data, better="lower", **TWO).grades
    edges = [*(low for low, _ in grades.bands), np.inf]
    for name, own in grades.distributions.items():
        assert own.amounts == np.histogram(data[name], edges)[0].tolist()
        expected = np.quantile(data[name], [0, 0.5, 0.9, 1], method="inverted_cdf")
        assert [own.lowest, own.median, own.worst_tenth, own.highest] == expected.tolist()


@pytest.mark.parametrize("shape", [HALF, LATENCY])
def test_lower_is_better_turns_everything_round(shape):
    higher, lower = (reportgen.evaluate(marks(shape), better=way, **TWO) for way in ("higher", "lower"))
    assert [result.decisions[0].outcome for result in (higher, lower)] == ["better", "worse"]
    assert higher.grades.matchups[0].wins == lower.grades.matchups[0].losses
    assert [finding.code for finding in lower.findings] == ["worse_than_reference"]


def test_tries_widen_the_range_as_cluster_robust_errors_do():
    data = marks(HALF, 50, tries=10) | {"question": np.arange(500) // 10}
    result = reportgen.evaluate(data, cluster="question", **TWO)
    for found, values in ((mean_of(result), data["old"]), (result.decisions[0], data["new"] - data["old"])):
        fit = sm.OLS(values, np.ones(500)).fit(
            cov_type="cluster", cov_kwds={"groups": data["question"]}, use_t=True
        )
        assert found.high - found.low == pytest.approx(np.ptp(fit.conf_int()), rel=0.06)
    assert "repeated_rows" in {finding.code for finding in reportgen.evaluate(data, **TWO).findings}


def test_a_count_is_so_many_rows_and_a_weight_moves_the_mean():
    data = marks(STARS, 60) | {"times": np.arange(60) % 3 + 1}
    counted = reportgen.evaluate(data, count="times", **TWO)
    repeated = reportgen.evaluate(
        {name: np.repeat(data[name], data["times"]) for name in TWO["grade"]}, **TWO
    )
    assert counted.grades.distributions == repeated.grades.distributions
    assert counted.grades.matchups[0].model_dump() == pytest.approx(repeated.grades.matchups[0].model_dump())
    weighted = reportgen.evaluate(data, weight="times", **TWO)
    assert mean_of(weighted).value == pytest.approx(np.average(data["old"], weights=data["times"]))
    assert mean_of(weighted).low < mean_of(counted).low
    assert sum(weighted.grades.distributions["old"].amounts) == pytest.approx(60)


def test_batches_add_up(monkeypatch):
    data = dict(zip("abc", draw(np.random.default_rng(0), LATENCY, 300, [0, 0.2, 0.4]), strict=True))
    whole = reportgen.evaluate(data, grade=[*data])
    monkeypatch.setattr(limits, "BATCH_ROWS", 70)
    parts = reportgen.evaluate(data, grade=[*data])
    assert (parts.grades.distributions, parts.source) == (whole.grades.distributions, whole.source)
    for ours, theirs in zip(parts.grades.matchups, whole.grades.matchups, strict=True):
        assert ours.model_dump() == pytest.approx(theirs.model_dump())
        assert ours.p_value == pytest.approx(stats.ttest_rel(data[ours.model], data[ours.rival]).pvalue)


@pytest.mark.parametrize("scale", [(0, 1), (1, 5)])
@pytest.mark.parametrize(("questions", "outcome"), [(40, "undecided"), (4000, "equivalent")])
def test_ties_alone_take_many_questions_to_show_that_models_are_alike(scale, questions, outcome):
    same = np.resize(scale, questions)
    assert reportgen.evaluate({"old": same, "new": same}, **TWO).decisions[0].outcome == outcome


def test_ranges_at_the_top_of_a_scale():
    assert mean_of(reportgen.evaluate(grade=[5] * 20)).no_interval == "no_spread"
    assert mean_of(reportgen.evaluate(grade=[5] * 19 + [1])).high == 5
    assert mean_of(reportgen.evaluate(grade=[1] * 20)).low == pytest.approx(20 / (20 + 1.96**2), abs=1e-4)


def test_a_quick_simulation():
    mean_held, difference_held, false_verdicts, found = rates(STARS, 200, 1, 60)
    assert min(mean_held, difference_held) >= 0.85 and false_verdicts <= 0.12 and found >= 0.8
