"""The choice between models follows the user's criterion."""

import numpy as np
import pytest
from scipy.special import expit, logit
from scipy.stats import beta

from reportgen.document import summary
from reportgen.document.first_page import first_page
from reportgen.document.text.subject import subject_of
from reportgen.errors import InputError
from tests.arrays import codes
from tests.document.examples import evaluate, scored

BOTH = {"score": ["old", "new"]}


def rivals(old_gap, new_gap, rows=8000, prevalence=0.1):
    """Calibrated scores with independent errors."""
    random = np.random.default_rng(0)
    truth = (random.random(rows) < prevalence).astype(int)

    def scores(gap):
        return expit(logit(prevalence) + gap * (random.normal(size=rows) + gap * truth) - gap**2 / 2)

    return {"y_true": truth, "old": scores(old_gap), "new": scores(new_gap)}


def sharp_and_broad():
    """`old` is sure of 300 of the 1,000 positives and blind to the rest. `new` ranks better overall."""
    data = rivals(0.01, 1.2, rows=10_000)
    data["old"][np.flatnonzero(data["y_true"])[:300]] = 0.99
    return data


def recommended(model):
    return next(choice for choice in model.thresholds if choice.recommended)


def test_without_a_goal_the_ranking_decides():
    result = evaluate(sharp_and_broad(), **BOTH)
    assert [(d.criterion, d.outcome) for d in result.decisions] == [("roc_auc", "better")]
    assert result.verdict.startswith("Switch to “new”") and "No costs or goals were given" in result.verdict


def test_a_capacity_reverses_that_choice():
    result = evaluate(sharp_and_broad(), **BOTH, capacity=300, gate=["better", "no worse_than_reference"])
    (decision,) = result.decisions
    assert (decision.criterion, decision.outcome, decision.theirs.confusion.fp) == ("recall", "worse", 0)
    assert 260 < decision.theirs.confusion.tp <= 300
    assert [gate.passed for gate in result.gates] == [False, False]
    assert result.verdict.startswith("Keep “old”")


@pytest.mark.parametrize(
    ("options", "criterion"),
    [
        ({"min_recall": 0.8}, "false_positive_rate"),
        ({"max_fpr": 0.1}, "recall"),
        ({"min_precision": 0.5}, "recall"),
        ({"cost_fp": 1, "cost_fn": 9, "max_fpr": 0.1}, "cost"),
        ({"cost_fp": 1, "cost_fn": 9, "decide_on": "f1"}, "f1"),
        ({"decide_on": "average_precision"}, "average_precision"),
        ({"decide_on": "brier"}, "brier"),
    ],
)
def test_a_far_better_model_wins_on_each_criterion(options, criterion):
    result = evaluate(rivals(1.2, 2), **BOTH, gate="new.better", **options)
    assert [(d.criterion, d.outcome) for d in result.decisions] == [(criterion, "better")]
    assert result.passed
    assert result.verdict.startswith("Switch to “new”")


def test_costs_in_a_column_with_the_challenger_at_its_own_threshold_and_the_reference_at_its_best():
    data = rivals(1.5, 3)
    data["amount"] = amount = np.random.default_rng(1).lognormal(3, 1, 8000).round(2)
    result = evaluate(data, **BOTH, threshold=["old=0.2", "new=0.3"], cost_fp=5, cost_fn="amount")
    old, new = (
        np.where(data["y_true"], amount * (data[name] < cut), 5 * (data[name] >= cut))
        for name, cut in (("old", 0.2), ("new", 0.3))
    )
    (decision,) = result.decisions
    assert [model.metrics["cost"].value for model in result.models] == pytest.approx([old.sum(), new.sum()])
    assert result.models[0].metrics["cost"].baseline == pytest.approx(
        min(amount @ data["y_true"], 5 * (1 - data["y_true"]).sum())
    )
    best = float(decision.theirs.printed)
    old = np.where(data["y_true"], amount * (data["old"] < best), 5 * (data["old"] >= best))
    assert decision.difference == pytest.approx((new - old).sum())
    assert (result.advice.model, result.advice.threshold) == ("new", 0.3)
    paired_width = 2 * 1.96 * (new - old).std() * np.sqrt(8000)
    assert 1 <= (decision.high - decision.low) / paired_width < 1.4


def test_the_model_s_worth_is_kept_apart_from_the_threshold_s():
    data = rivals(1.5, 2)
    result = evaluate(data | {"new": data["new"] / 3}, **BOTH, cost_fp=100, cost_fn=900, currency="usd")
    assert result.verdict.startswith(
        "Switch to “new”, and flag the highest-scoring 23% of rows. That saves about $"
    )
    assert "of it comes from the new threshold, and needs no new model." in result.verdict
    assert 0 < result.models[0].saving.value < result.advice.saving.value


def test_the_cheapest_threshold_that_just_meets_every_goal_is_listed():
    data = scored(prevalence=0.1)
    model = evaluate(data, cost_fp=1, cost_fn=2, min_recall=0.8, capacity=1500).models[0]
    flagged = data["y_score"] >= data["y_score"][:, None]
    tp, fp = flagged @ data["y_true"], flagged @ (1 - data["y_true"])
    positives = data["y_true"].sum()
    allowed = (tp >= 0.8 * positives) & (tp + fp <= 1500)
    (choice,) = (choice for choice in model.thresholds if choice.rule == "within_goals")
    assert choice.held_by == recommended(model).held_by == "min_recall"
    assert choice.cost == (fp + 2 * (positives - tp))[allowed].min()


def test_a_goal_that_costs_more_than_having_no_model_is_said_to():
    result = evaluate(rivals(0.5, 1), **BOTH, cost_fp=1, cost_fn=1, min_recall=0.9)
    assert result.advice.action == "switch" and result.advice.saving.high < 0
    assert "Set for the goals, it saves nothing over flagging none." in result.verdict


def test_a_model_that_saves_nothing_is_not_kept():
    result = evaluate(rivals(0.3, 0.3), score="old", cost_fp=1, cost_fn=1)
    assert (result.advice.action, result.advice.obstacle) == ("withheld", "no_saving")
    assert (
        "The model saves nothing over flagging none." in result.verdict and "would help" not in result.verdict
    )


def test_a_gain_too_small_to_matter_is_equivalent_unless_the_user_says_that_it_matters():
    data = rivals(1.5, 1.5, rows=200_000)
    data["old"] = expit(logit(data["new"]) + np.random.default_rng(1).normal(0, 0.15, 200_000))
    assert evaluate(data, **BOTH).decisions[0].outcome == "equivalent"
    assert evaluate(data, **BOTH, min_difference=1e-5).decisions[0].outcome == "better"


def test_undecided_says_what_could_be_lost_and_what_would_settle_it():
    result = evaluate(rivals(1.5, 1.5, rows=400), **BOTH, gate="better")
    assert (result.decisions[0].outcome, result.passed) == ("undecided", False)
    assert result.decisions[0].rows_to_settle > 400
    assert "could truly be as much as" in result.verdict
    assert "rows would settle it" in result.verdict


def test_two_rows_decide_nothing():
    data = {"y_true": [1.0, 2.0], "old": [11.0, 12.0], "new": [1.1, 2.1]}
    assert evaluate(data, prediction=["old", "new"], task="regression").decisions[0].outcome == "undecided"


def test_a_lost_class_makes_a_trade_off():
    truth = np.repeat(["a", "b", "c"], [1000, 1000, 400])
    place = np.arange(2400) % 10
    old = np.where((place < 5) | (truth == "c"), truth, "c")
    new = np.where((truth != "c") | (place < 7), truth, "a")
    result = evaluate({"y_true": truth, "old": old, "new": new}, prediction=["old", "new"])
    assert (result.decisions[0].outcome, "class_regression" in codes(result)) == ("trade_off", True)
    assert result.verdict.startswith("“new” is better than “old” overall, but worse for “c” cases.")


def test_a_criterion_that_cannot_apply_is_refused():
    with pytest.raises(InputError, match="needs --cost-fp and --cost-fn"):
        evaluate(rivals(1, 2), **BOTH, decide_on="cost")


def test_at_a_production_rate_advice_is_that_for_rows_repeated_up_to_that_rate():
    data = scored(prevalence=0.5, rows=2000)
    count, aims = np.where(data["y_true"], 1, 50), {"cost_fp": 5, "cost_fn": 100}
    result = evaluate(data, prevalence=data["y_true"].sum() / count.sum(), **aims)
    repeated = evaluate(data | {"n": count}, count="n", **aims).models[0]
    assert recommended(result.models[0]).threshold == recommended(repeated).threshold
    assert result.models[0].projected.cost == pytest.approx(repeated.cost * 2000 / count.sum())
    assert result.models[0].metrics["precision"].value > 0.8
    assert "at the production rate of" in result.verdict
    assert "miscalibrated" in codes(result)


def test_the_advised_threshold_meets_a_goal_by_its_exact_bound():
    result = evaluate(scored(prevalence=0.3), min_precision=0.9)
    at = result.as_advised.models[0].confusion
    assert 0.898 < beta.ppf(0.1, at.tp, at.fp + 1) < 0.905
    (marginal,) = (choice for choice in result.models[0].thresholds if choice.rule == "min_precision")
    assert marginal.threshold < result.advice.threshold and not marginal.recommended


def test_a_goal_is_not_promised_on_too_few_cases():
    result = evaluate(scored(rows=200, prevalence=0.1), min_recall=0.95)
    assert (result.advice.action, result.advice.obstacle) == ("withheld", "unassured")


def test_ties_fill_a_capacity():
    grades = np.repeat([0.9, 0.5, 0.1], [100, 1000, 8900])
    truth = np.r_[np.arange(100) < 90, np.arange(1000) < 500, np.arange(8900) < 890]
    result = evaluate({"y_true": truth, "y_score": grades}, capacity=600)
    advice, at = result.advice, result.as_advised.models[0].confusion
    assert (advice.threshold, advice.tie.score) == (0.9, 0.5) and 0.44 < advice.tie.share <= 0.5
    assert (at.tp, at.fp) == pytest.approx((90 + 500 * advice.tie.share, 10 + 500 * advice.tie.share))
    assert any("picked at random" in finding for finding in summary(result).findings)


def test_a_volume_scales_counts_costs_and_capacity():
    data, costs = rivals(1.5, 2), {"cost_fp": 1, "cost_fn": 9}
    file, year = (evaluate(data, **BOTH, **costs, volume=volume) for volume in (None, "80,000 per Year"))
    assert year.advice.saving.value == pytest.approx(10 * file.advice.saving.value)
    assert year.models[0].metrics == file.models[0].metrics
    assert "a year against" in year.verdict and "per 8,000 rows against" in file.verdict
    at = evaluate(data, score="old", capacity=4000, volume="80000/year").as_advised.models[0].confusion
    assert 3500 < at.tp + at.fp <= 4000
    with pytest.raises(InputError, match="as in 200000/year"):
        evaluate(data, score="old", volume="many")


def test_a_fault_is_found_at_either_threshold_and_says_at_which():
    data = scored(prevalence=0.02, rows=40_000, gap=1.5)
    app = np.arange(40_000) % 5 == 0
    data |= {
        "y_score": expit(logit(data["y_score"]) - 1.5 - 2.5 * app),
        "channel": np.where(app, "app", "web"),
    }
    result = evaluate(
        data, slice="channel", threshold=0.5, min_recall=0.6, gate=["no weak_slice", "recall>=0.5"]
    )
    settings = {(f.code, f.setting, f.evidence.get("threshold")) for f in result.findings}
    assert settings >= {
        ("weak_slice", "advised", result.advice.threshold),
        ("accuracy_paradox", "today", 0.5),
    }
    assert (
        "But it is clearly weaker for channel “app” than elsewhere."
        in first_page(subject_of(result)).verdict.headline
    )
    assert any("As it is set today: An accuracy" in finding for finding in summary(result).findings)
    assert [gate.passed for gate in result.gates] == [False, False]


@pytest.mark.parametrize("weights", [(1e-200, 1e-200), (1e140, 1e140), (1, 1e-12)])
def test_extreme_weights_keep_the_recall(weights):
    data = scored(rows=500, prevalence=0.3)
    result = evaluate(data | {"w": np.take(weights, data["y_true"])}, weight="w")
    plain = evaluate(data).models[0].metrics["recall"]
    recall = result.models[0].metrics["recall"]
    assert (recall.value, recall.low) == (pytest.approx(plain.value), pytest.approx(plain.low, abs=0.01))
    assert result.verdict
