"""A regression whose errors cost more on one side, against scikit-learn's pinball loss."""

import numpy as np
import pytest
from sklearn.metrics import mean_pinball_loss

import reportgen
from reportgen.errors import InputError
from reportgen.loading import limits
from tests.arrays import codes
from tests.simulations.forecasts import evaluated

COSTS = {"cost_over": 1, "cost_under": 9}


def stock(rows=2000):
    """`new` is the 90% quantile, and has the larger RMSE."""
    random = np.random.default_rng(0)
    level = random.uniform(50, 150, rows)
    columns = {"y_true": level + random.normal(0, 10, rows), "old": level, "new": level + 12.8}
    return columns | {"w": random.uniform(1, 3, rows), "shop": random.choice(["a", "b"], rows)}


def pinball(truth, predicted, weight=None):
    return mean_pinball_loss(truth, np.broadcast_to(predicted, truth.shape), alpha=0.9, sample_weight=weight)


def test_cost_and_the_cheapest_constant_agree_with_the_pinball_loss(monkeypatch):
    monkeypatch.setattr(limits, "BATCH_ROWS", 70)
    data = stock(200)
    truth, weight = data["y_true"], data["w"]
    cost = reportgen.evaluate(data, prediction="new", weight="w", **COSTS).models[0].metrics["cost"]
    losses = [pinball(truth, data["new"], weight), min(pinball(truth, each, weight) for each in truth)]
    assert [cost.value, cost.baseline] == pytest.approx(10 * weight.sum() * np.array(losses))


@pytest.mark.parametrize("language", ["en", "ja"])
def test_a_model_that_rightly_runs_high_wins_in_every_slice_and_is_not_biased(language, tmp_path):
    result = reportgen.evaluate(stock(), prediction=["old", "new"], slice="shop", currency="usd", **COSTS)
    assert (result.decisions[0].criterion, result.decisions[0].outcome, codes(result)) == (
        "cost",
        "better",
        set(),
    )
    page = reportgen.render(result.to_dict(), tmp_path, format="html", language=language)[0].read_text(
        "utf-8"
    )
    assert f"${round(result.models[1].metrics['cost'].value, -1):,.0f}" in page


def test_the_advice_gives_the_saving_at_the_real_volume():
    data = stock()
    advice = reportgen.evaluate(data, prediction=["old", "new"], volume="200000/year", **COSTS).advice
    saved = pinball(data["y_true"], data["old"]) - pinball(data["y_true"], data["new"])
    assert (advice.action, advice.saving.value) == ("switch", pytest.approx(10 * 200_000 * saved))


def test_a_model_that_leans_the_dear_way_is_biased():
    assert "biased_predictions" in codes(
        reportgen.evaluate(stock(), prediction="new", cost_over=9, cost_under=1)
    )


def test_a_forecast_must_beat_the_last_value_plus_its_cheapest_margin():
    truth = np.random.default_rng(1).normal(size=201).cumsum()
    steps, last = np.diff(truth), np.r_[0, truth[:-1]]
    result = evaluated(truth[None], {"y_pred": last + 1.28}, **COSTS)
    cheapest = min(pinball(steps, margin) for margin in steps)
    assert result.models[0].metrics["mean_cost"].baseline == pytest.approx(10 * cheapest)
    assert "no_skill" in codes(result) and "loses_to_baseline" not in codes(result)
    assert "is not clearly cheaper than the cheapest simple rule" in result.verdict


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"cost_over": 1}, "needs --cost-under"),
        (COSTS | {"cost_over": 0}, "--cost-over cannot be"),
        (COSTS | {"task": "multiclass"}, "--cost-over is for regression"),
        (COSTS | {"cost_fp": 1, "cost_fn": 1}, "--cost-fp"),
    ],
)
def test_costs_that_cannot_be_meant_are_refused(options, message):
    with pytest.raises(InputError, match=message):
        reportgen.evaluate({"y_true": [0, 1, 2], "y_pred": [0, 2, 2]}, **options)
