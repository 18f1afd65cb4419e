"""The choice between models follows the user's criterion."""

import numpy as np
import pytest
from scipy.special import expit, logit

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


def test_without_a_goal_a_model_only_ranks_better():
    result = evaluate(sharp_and_broad(), **BOTH)
    assert [(d.criterion, d.outcome) for d in result.decisions] == [("roc_auc", "better")]
    page = first_page(subject_of(result))
    assert page.verdict.headline == "“new” ranks better than “old”."
    assert not any("advised" in cell.style for row in page.models.rows for cell in row)


def test_a_capacity_reverses_that_choice():
    result = evaluate(sharp_and_broad(), **BOTH, capacity=300, gate=["better", "no worse_than_reference"])
    (decision,) = result.decisions
    assert (decision.criterion, decision.outcome, decision.theirs.confusion.tp) == ("recall", "worse", 300)
    assert [gate.passed for gate in result.gates] == [False, False]
    assert result.verdict.startswith("Keep “old”.")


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


def test_costs_in_a_column_at_each_model_s_own_threshold():
    data = rivals(1.5, 2)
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
    assert decision.difference == pytest.approx((new - old).sum())
    paired_width = 2 * 1.96 * (new - old).std() * np.sqrt(8000)
    assert 1 <= (decision.high - decision.low) / paired_width < 1.15


def test_the_model_s_worth_is_kept_apart_from_the_threshold_s():
    data = rivals(1.5, 2)
    result = evaluate(data | {"new": data["new"] / 3}, **BOTH, cost_fp=100, cost_fn=900, currency="usd")
    assert result.verdict.startswith("Switch to “new”, with its threshold at 0.0")
    assert "At today’s threshold “new” would cost $" in result.verdict
    assert "With no new model, moving the threshold of “old” to" in result.verdict


def test_the_cheapest_threshold_that_meets_every_goal_is_recommended():
    data = scored(prevalence=0.1)
    model = evaluate(data, cost_fp=1, cost_fn=2, min_recall=0.8, capacity=1500).models[0]
    flagged = data["y_score"] >= data["y_score"][:, None]
    tp, fp = flagged @ data["y_true"], flagged @ (1 - data["y_true"])
    positives = data["y_true"].sum()
    allowed = (tp >= 0.8 * positives) & (tp + fp <= 1500)
    choice = recommended(model)
    assert (choice.rule, choice.held_by) == ("within_goals", "min_recall")
    assert choice.cost == (fp + 2 * (positives - tp))[allowed].min()


def test_a_model_that_beats_the_other_but_not_having_none_is_not_advised():
    result = evaluate(rivals(0.5, 1), **BOTH, cost_fp=1, cost_fn=1, min_recall=0.9)
    assert result.decisions[0].outcome == "better"
    assert result.verdict.startswith("Set for the goals, no model here saves anything over flagging none.")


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


def test_a_goal_comes_with_a_threshold_that_meets_it_with_confidence():
    result = evaluate(scored(prevalence=0.3), min_precision=0.9)
    choice = recommended(result.models[0])
    sure = choice.assured.confusion
    assert choice.expected.low < 0.9
    assert sure.tp / (sure.tp + sure.fp) - 1.96 * np.sqrt(0.09 / (sure.tp + sure.fp)) >= 0.9
    assert any("meets it with confidence" in finding for finding in summary(result).findings)


@pytest.mark.parametrize("weights", [(1e-200, 1e-200), (1e140, 1e140), (1, 1e-12)])
def test_extreme_weights_keep_the_recall(weights):
    data = scored(rows=500, prevalence=0.3)
    result = evaluate(data | {"w": np.take(weights, data["y_true"])}, weight="w")
    plain = evaluate(data).models[0].metrics["recall"]
    recall = result.models[0].metrics["recall"]
    assert (recall.value, recall.low) == (pytest.approx(plain.value), pytest.approx(plain.low, abs=0.01))
    assert result.verdict
