"""The credit and clinical appendices against statsmodels, scikit-learn and SciPy."""

import numpy as np
import pytest
import statsmodels.api as sm
from scipy.special import expit, logit
from scipy.stats import binom
from sklearn.metrics import roc_auc_score
from statsmodels.stats.proportion import confint_proportions_2indep, proportion_confint

import reportgen
from reportgen.errors import InputError
from tests.arrays import codes, result_of, rows_of

BOTH = ["credit", "clinical"]


def drawn(rows=2000, slope=1.6, offset=0.4):
    """Probabilities that are too extreme, and too high."""
    random = np.random.default_rng(5)
    odds = random.normal(-1.2, 1.3, rows)
    return (random.random(rows) < expit(odds)).astype(int), expit(slope * odds + offset)


def model_of(truth, score, threshold=0.2, appendix=BOTH, **rows):
    return result_of(rows_of("binary", truth, score, threshold=threshold, **rows), appendix=appendix).models[
        0
    ]


def numbers(metric):
    return metric.value, metric.low, metric.high


@pytest.fixture(scope="module")
def model():
    return model_of(*drawn())


def test_slope_and_intercept_and_their_ranges_match_statsmodels(model):
    truth, score = drawn()
    family, ones = sm.families.Binomial(), np.ones(len(truth))
    fits = {
        "calibration_slope": sm.GLM(truth, np.column_stack([ones, logit(score)]), family),
        "calibration_intercept": sm.GLM(truth, ones, family, offset=logit(score)),
    }
    for name, glm in fits.items():
        widest = max((glm.fit(tol=1e-12, cov_type=k) for k in ("nonrobust", "HC0")), key=lambda f: f.bse[-1])
        assert numbers(model.metrics[name]) == pytest.approx(
            (widest.params[-1], *widest.conf_int()[-1]), abs=1e-6
        )


def test_weights_and_counts_enter_the_fit():
    truth, score = drawn(300)
    amount = np.random.default_rng(0).integers(1, 5, 300)
    fit = sm.GLM(truth, sm.add_constant(logit(score)), sm.families.Binomial(), freq_weights=amount).fit()
    counted, weighted = (model_of(truth, score, **{kind: amount}) for kind in ("count", "weight"))
    repeated = model_of(truth.repeat(amount), score.repeat(amount))
    assert weighted.metrics["calibration_slope"].value == pytest.approx(fit.params[1])
    assert weighted.metrics["calibration_slope"].low < counted.metrics["calibration_slope"].low
    for name, metric in repeated.metrics.items():
        assert numbers(counted.metrics[name]) == pytest.approx(numbers(metric)), name


def test_observed_to_expected_matches_a_poisson_fit_with_an_offset(model):
    truth, score = drawn()
    fit = sm.GLM(truth, np.ones(len(truth)), sm.families.Poisson(), exposure=score).fit(cov_type="HC0")
    expected = np.exp([fit.params[0], *fit.conf_int()[0]])
    assert numbers(model.metrics["observed_to_expected"]) == pytest.approx(expected, rel=2e-3)


def test_gini_and_likelihood_ratios(model):
    truth, score = drawn()
    assert model.metrics["gini"].value == pytest.approx(2 * roc_auc_score(truth, score) - 1)
    assert model.metrics["gini"].low == pytest.approx(2 * model.metrics["roc_auc"].low - 1)
    for name, said in (
        ("positive_likelihood_ratio", score >= 0.2),
        ("negative_likelihood_ratio", score < 0.2),
    ):
        counts = said[truth == 1].sum(), truth.sum(), said[truth == 0].sum(), (1 - truth).sum()
        ratio = counts[0] / counts[1] / (counts[2] / counts[3])
        limits = confint_proportions_2indep(*counts, compare="ratio", method="score")
        assert numbers(model.metrics[name]) == pytest.approx((ratio, *limits), rel=3e-3)


def test_the_decision_curve_is_the_mean_of_each_rows_benefit(model):
    truth, score = drawn()
    for point in (model.decision_curve.today, *model.decision_curve.points[:15]):
        each = np.where(truth == 1, 1, -point.threshold / (1 - point.threshold))
        treated = sm.stats.DescrStatsW(each * (score >= point.threshold))
        assert point.treat_all == pytest.approx(each.mean())
        assert point.net_benefit.value == pytest.approx(treated.mean)
        assert numbers(point.net_benefit)[1:] == pytest.approx(treated.tconfint_mean(), abs=2e-3)
    assert model.decision_curve.today.net_benefit == model.metrics["net_benefit"]


def test_a_useless_model_never_beats_treating_all_or_none():
    truth, score = drawn()
    verdicts = {point.verdict for point in model_of(truth, score[::-1]).decision_curve.points}
    assert "better" not in verdicts and "worse" in verdicts


def test_deciles_match_sorting_the_rows(model):
    truth, score = drawn()
    tenths = np.split(np.argsort(-score), 10)
    for at, (band, rows) in enumerate(zip(model.bands, tenths, strict=True)):
        positives, chance = truth[rows].sum(), score[rows].mean()
        tails = binom.cdf(positives, 200, chance), binom.sf(positives - 1, 200, chance)
        wilson = proportion_confint(positives, 200, method="wilson")
        assert (band.rows, band.lowest) == (200, score[rows].min())
        assert numbers(band.observed) == pytest.approx((positives / 200, *wilson))
        assert band.lift.value == pytest.approx(positives / 200 / truth.mean())
        assert band.caught.value == pytest.approx(truth[np.concatenate(tenths[: at + 1])].sum() / truth.sum())
        assert (band.expected, band.p_value) == pytest.approx((chance, min(2 * min(tails), 1)))
    assert (model.bands[0].verdict, model.bands[-1].verdict) == ("below", "above")


def test_tied_points_stay_together_and_have_no_expected_rate():
    truth, score = drawn()
    points = 600 + 50 * np.round(3 * score)
    bands = model_of(truth, points, 650, kind="margin").bands
    assert [(b.lowest, b.rows) for b in bands] == [(v, (points == v).sum()) for v in (750, 700, 650, 600)]
    assert [b.observed.value for b in bands] == pytest.approx(
        [truth[points == b.lowest].mean() for b in bands]
    )
    assert {band.expected for band in bands} == {None}


def test_psi_is_taken_in_the_training_parts_deciles():
    truth, score = drawn()
    score[1000:] = expit(logit(score[1000:]) + 1.5)
    data = {"y_true": truth, "y_score": score, "part": np.repeat(["train", "test"], 1000)}
    train, test = reportgen.evaluate(data, split="part", appendix="credit").split.stability
    shares = np.histogram(score[1000:], [0, *np.sort(score[:1000])[100::100], 1])[0] / 1000
    assert test.psi.value == pytest.approx((shares - 0.1) @ np.log(shares / 0.1))
    assert 0.25 < test.psi.low < test.psi.value < test.psi.high
    assert (train.part, train.psi) == ("train", None)
    assert train.gini.value == pytest.approx(2 * roc_auc_score(truth[:1000], score[:1000]) - 1)


@pytest.mark.parametrize(
    ("truth", "score", "name", "reason"),
    [
        ([0, 0, 1, 1], [0.1, 0.15, 0.7, 0.9], "calibration_slope", "no_fit"),
        ([0, 0, 1, 1], [0.3, 0.3, 0.3, 0.3], "calibration_slope", "no_fit"),
        ([0, 0, 1, 1], [0.1, 0.15, 0.7, 0.9], "positive_likelihood_ratio", "no_false_positives"),
        ([0, 0, 1, 1], [0.3, 0.3, 0.3, 0.3], "negative_likelihood_ratio", "no_true_negatives"),
        ([0, 0, 1, 1], [0.0, 0.0, 0.0, 0.0], "observed_to_expected", "none_expected"),
        ([0, 0, 0, 0], [0.1, 0.15, 0.7, 0.9], "calibration_intercept", "one_class_only"),
    ],
)
def test_what_cannot_be_worked_out_is_undefined(truth, score, name, reason):
    assert model_of(truth, score).metrics[name].undefined == reason


@pytest.mark.parametrize(("slope", "offset"), [(1, -12), (9, 3), (0.05, 0)])
def test_the_fit_converges_far_from_the_truth(slope, offset):
    truth, score = drawn(slope=slope, offset=offset)
    metrics = model_of(truth, score).metrics
    assert metrics["calibration_slope"].holds(1 / slope)
    assert expit(logit(score) + metrics["calibration_intercept"].value).mean() == pytest.approx(truth.mean())


def test_probabilities_of_0_and_1_leave_the_slope_finite():
    truth, score = drawn()
    assert 0.4 < model_of(truth, score.round(1)).metrics["calibration_slope"].value < 0.9


def test_in_the_clinic_only_the_users_aims_recommend_a_threshold():
    truth, score = drawn(slope=1, offset=-2)
    rows = rows_of("binary", truth * (np.arange(2000) % 2), score)

    def recommended(**options):
        result = result_of(rows, **options)
        return [c.rule for c in result.models[0].thresholds if c.recommended], "poor_threshold" in codes(
            result
        )

    assert recommended() == (["max_f1"], True)
    assert recommended(appendix="clinical") == ([], False)
    assert recommended(appendix="clinical", min_recall=0.8) == (["assured"], True)


def test_nothing_is_added_unless_asked_for():
    plain = model_of(*drawn(200), appendix=[])
    assert (plain.bands, plain.decision_curve) == ([], None)
    assert not {"gini", "net_benefit", "calibration_slope"} & set(plain.metrics)


def test_a_gate_can_use_an_appendixs_metric():
    truth, score = drawn(500)
    gates = reportgen.evaluate(
        truth=truth, score=score, appendix="credit", gate=["gini>=0.3", "gini>=0.9"]
    ).gates
    assert [gate.passed for gate in gates] == [True, False]


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"prediction": [1.5, 2.5, 0.1], "task": "regression", "appendix": "clinical"}, "for binary models"),
        ({"prediction": [0, 1, 1], "appendix": "credit"}, "needs scores"),
        ({"score": [0.1, 0.6, 0.3], "appendix": "credt"}, "Did you mean 'credit'"),
        ({"score": [0.1, 0.6, 0.3], "gate": "gini>=0.4"}, "needs --appendix credit"),
        ({"score": [0.1, 0.6, 0.3], "appendix": "clinical", "decide_on": "f1"}, "no threshold by F1"),
    ],
)
def test_what_could_have_no_effect_is_refused(options, message):
    with pytest.raises(InputError, match=message):
        reportgen.evaluate(truth=[0, 1, 0], **options)
