"""What makes a slice weak, and what does not."""

import numpy as np
from scipy.special import expit, logit

from tests.arrays import codes
from tests.document.examples import evaluate


def signals(shares, rates, rows=12_000):
    """Each row's site, its truth, and noise."""
    random = np.random.default_rng(0)
    site = random.choice(len(shares), rows, p=shares)
    return site, (random.random(rows) < np.take(rates, site)).astype(int), random.normal(size=rows)


def sliced(site, truth, signal, rate, **options):
    score = expit(logit(rate) + 2 * signal - 2)
    return evaluate(
        {"y_true": truth, "y_score": score, "site": [f"s{s}" for s in site]}, slice="site", **options
    )


def weak(result):
    return [(f.evidence["slice"], f.evidence["metric"]) for f in result.findings if f.code == "weak_slice"]


def check(result, code):
    return next((check.status, check.reason) for check in result.checks if check.code == code)


def test_scores_that_run_low_make_a_slice_weak_though_it_ranks_as_well():
    site, truth, noise = signals([0.9, 0.1], [0.3, 0.3])
    assert weak(sliced(site, truth, noise + 2 * truth - 1.5 * site, 0.3)) == [("s1", "recall")]


def test_base_rates_alone_give_a_note_and_no_weak_slice():
    site, truth, noise = signals([0.5, 0.5], [0.05, 0.4])
    result = sliced(site, truth, noise + 2 * truth, np.take([0.05, 0.4], site))
    assert weak(result) == []
    assert [f.severity for f in result.findings if f.code == "uneven_errors"] == ["info"]


def test_a_rare_value_among_many_is_tested():
    site, truth, noise = signals([0.99 / 59] * 59 + [0.01], [0.3] * 60)
    result = sliced(site, truth, noise + np.where(site == 59, -2, 2) * truth, 0.3)
    assert weak(result) == [("s59", "roc_auc")]
    assert "clearly weaker for site “s59”" in result.verdict


def test_skill_that_only_tells_the_slices_apart_is_said_to():
    site, truth, noise = signals([0.5, 0.5], [0.05, 0.7])
    result = sliced(site, truth, noise / 20, np.take([0.05, 0.7], site))
    assert "Most of that comes from telling one site from another." in result.verdict


def test_small_slices_do_not_pass_but_their_gate_does():
    site, truth, noise = signals([0.5, 0.5], [0.2, 0.2], rows=90)
    result = sliced(site, truth, noise + truth, 0.2, gate="no weak_slice")
    assert (check(result, "weak_slice"), result.passed) == (("skipped", "too_little_data"), True)
    site, truth, noise = signals([0.5, 0.5], [0.2, 0.2])
    assert check(sliced(site, truth, noise + truth, 0.2), "weak_slice") == ("passed", None)


def shops(errors):
    """A small kind and one a hundred times larger, with these relative errors."""
    site, _, noise = signals([0.5, 0.5], [0, 0], rows=2000)
    truth = np.take([10, 1000], site) * np.random.default_rng(1).uniform(0.5, 1.5, 2000)
    data = {"y_true": truth, "y_pred": truth * (1 + noise * np.take(errors, site)), "site": site}
    return evaluate(data, slice="site")


def test_size_alone_is_no_weakness_in_a_regression():
    assert weak(shops([0.05, 0.05])) == []
    assert weak(shops([0.05, 0.1])) == [("1", "rmse")]


def test_a_slice_in_which_its_own_mean_does_better_is_weak():
    assert weak(shops([0.6, 0.05])) == [("0", "rmse")]


def test_rare_claims_have_skill_and_a_low_total_is_a_bias():
    random = np.random.default_rng(0)
    chance = expit(random.normal(-3.5, 1.3, 60_000))
    claims = (random.random(60_000) < chance) * random.gamma(1, 1000, 60_000)
    best, low = (evaluate({"y_true": claims, "y_pred": chance * mean}) for mean in (1000, 600))
    assert not codes(best) & {"no_skill", "biased_predictions"}
    assert "biased_predictions" in codes(low)
