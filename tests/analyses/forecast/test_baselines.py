"""The best simple rule, each series' voice, and errors that last along dates that nobody named."""

import numpy as np
import pandas as pd
import pytest
from sklearn.metrics import root_mean_squared_error as rmse

import reportgen
from reportgen.loading import limits
from tests.analyses.forecast.test_forecasts import TIMED, shops, with_last
from tests.arrays import codes
from tests.simulations.forecasts import evaluated, week_long

WEEK = np.array([0, 5, 5, 5, 10, 60, 50.0])


def baseline_of(result):
    return result.models[0].metrics["rmse"].baseline


@pytest.mark.parametrize("lag", [1, 3])
def test_noise_is_set_against_its_past_mean(lag):
    truth, noise = np.random.default_rng(0).normal(size=(2, 2, 200))
    result = evaluated(truth, {"y_pred": noise / 3}, lag=lag)
    past = pd.DataFrame(truth.T).expanding().mean().shift(lag).dropna()
    assert baseline_of(result) == pytest.approx(rmse(truth.T[lag:].ravel(), past.to_numpy().ravel()))
    assert "no_skill" in codes(result)
    assert "than always predicting the average so far" in result.verdict


@pytest.mark.parametrize(("lag", "age"), [(1, 7), (10, 14)])
def test_a_weekly_rhythm_is_set_against_the_newest_known_week(lag, age):
    truth = 100 + np.resize(WEEK, 210) + np.random.default_rng(1).normal(size=210)
    result = evaluated(truth[None], {"y_pred": truth + 8}, lag=lag)
    values = pd.Series(truth)
    assert baseline_of(result) == pytest.approx(
        rmse(truth[lag:], values.shift(age).fillna(values.shift(lag))[lag:])
    )
    assert f"the value from {age} days earlier" in result.verdict


def test_a_series_takes_its_own_rule_only_where_that_is_clearly_better():
    noise = np.random.default_rng(2).normal(size=(4, 210))
    truth = np.vstack([50 * noise[0].cumsum(), noise[1], noise[2], np.resize(WEEK, 210) + noise[3]])
    result = evaluated(truth, {"y_pred": truth + 0.1 * noise[::-1]})
    assert result.baseline.series_by_rule == {"mean": 2, "last": 1, "seasonal": 1}
    assert "each series’ best simple rule (most often the average so far)" in result.verdict


def test_choosing_among_rules_does_not_flatter_the_baseline_of_short_series():
    """Neighbouring values correlate at a half, where the last value and the mean are equally good."""
    shocks = np.random.default_rng(3).normal(size=(400, 13))
    truth = pd.DataFrame(shocks[:, 1:] + shocks[:, :-1]).T
    losses = np.array(
        [((truth - rule) ** 2).mean() for rule in (truth.shift(), truth.expanding().mean().shift())]
    )
    best_overall, luckiest = losses.mean(axis=1).min() ** 0.5, losses.min(axis=0).mean() ** 0.5
    assert luckiest < 0.96 * best_overall
    assert baseline_of(evaluated(truth.T.to_numpy(), {"y_pred": shocks[:, 1:]})) > 0.99 * best_overall


def test_a_constant_that_beats_short_past_means_has_no_skill():
    truth = np.random.default_rng(4).normal(size=(300, 30))
    result = evaluated(truth, {"y_pred": np.zeros_like(truth)})
    assert result.models[0].metrics["error_reduction"].value > 0.04
    assert "no_skill" in codes(result)


def test_an_uneven_gain_in_nearly_every_stretch_is_no_chance():
    options = {"truth": "riders", "prediction": "forecast", "time": "date", "series": "station", "lag": 7}
    model = reportgen.evaluate("sample_data/ridership.csv", **options).models[0]
    assert model.beats_baseline and model.metrics["error_reduction"].low > 0


def test_rmsse_divides_each_error_by_the_typical_change_of_its_series():
    frame = shops()
    frame.loc[frame.shop == "s0", ["y_true", "y_pred"]] *= 100
    rows = with_last(frame)
    scale = ((rows.y_true - rows["last"]) ** 2).groupby(rows.shop).transform("mean")
    found = reportgen.evaluate(frame, **TIMED).models[0].metrics["rmsse"]
    assert [found.value, found.baseline] == pytest.approx(
        [((rows.y_true - rows.y_pred) ** 2 / scale).mean() ** 0.5, 1]
    )


@pytest.mark.parametrize("order", [["old", "new"], ["new", "old"]])
@pytest.mark.parametrize("elsewhere", [1.3, 1])
def test_a_win_through_the_largest_series_is_a_trade_off_either_way_round(order, elsewhere):
    frame = shops(error=[0.5] * 10).sort_values(["shop", "date"])
    frame["new"] = frame.y_true + np.random.default_rng(5).normal(size=1200) * np.repeat(
        [0.1, *[0.5 * elsewhere] * 9], 120
    )
    frame.loc[frame.shop == "s0", ["y_true", "y_pred", "new"]] *= 100
    result = reportgen.evaluate(frame.rename(columns={"y_pred": "old"}), **TIMED, prediction=order)
    if elsewhere == 1:
        assert result.decisions[0].outcome == ("better" if order[1] == "new" else "worse")
    else:
        assert result.decisions[0].outcome == "trade_off"
        assert result.verdict.startswith(
            "“new” wins only through the largest series: in 9 of 10, “old” has less"
        )


@pytest.mark.parametrize("loser", ["short", "flat"])
def test_the_only_series_that_loses_is_named(loser):
    frame = shops(error=(0.3, 0.3, 9))
    if loser == "short":
        frame = frame[(frame.shop != "s2") | (frame.date < "2025-01-07")]
    else:
        frame.loc[frame.shop == "s2", "y_true"] = 100
    verdict = reportgen.evaluate(frame, **TIMED).verdict
    assert "The worst is “s2”" in verdict and "gained least" not in verdict


def lasting(errors):
    truth = 100 + 10 * np.random.default_rng(6).normal(size=len(errors))
    return pd.DataFrame({"y_true": truth, "y_pred": truth + errors})


def width(result):
    bias = result.models[0].metrics["bias"]
    return bias.high - bias.low


@pytest.mark.parametrize("step", ["D", "20min"])
def test_errors_that_last_along_unnamed_dates_widen_the_ranges(step, monkeypatch):
    frame = lasting(week_long(np.random.default_rng(7), 365)[0])
    dated = frame.assign(at=pd.date_range("2025-01-01", periods=365, freq=step))
    result = reportgen.evaluate(dated)
    assert width(result) > 2 * width(reportgen.evaluate(frame))
    assert (result.rows, result.clusters, result.baseline) == (365, None, None)
    assert "the ranges allow for that" in result.verdict
    monkeypatch.setattr(limits, "BATCH_ROWS", 100)
    monkeypatch.setattr(limits, "KEPT_BYTES", 0)
    shuffled = reportgen.evaluate(dated.sample(frac=1, random_state=0).astype({"at": str}))
    assert width(shuffled) == pytest.approx(width(result))


def test_dates_change_nothing_for_independent_errors_or_named_clusters():
    random, dates = np.random.default_rng(8), pd.date_range("2025-01-01", periods=365)
    frame = lasting(random.normal(size=365))
    dated, plain = (reportgen.evaluate(rows).models[0] for rows in (frame.assign(at=dates), frame))
    assert dated.model_copy(update={"course": None}) == plain
    frame = lasting(week_long(random, 365)[0]).assign(at=dates, own=np.arange(365) // 2)
    assert reportgen.evaluate(frame, cluster="own").date_blocks is None
