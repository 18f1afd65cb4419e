"""Cross-validation tables in the layouts of Prophet and Nixtla, and times and series as files spell them."""

import numpy as np
import pandas as pd
import pytest
from sklearn.metrics import root_mean_squared_error as rmse

import reportgen
from reportgen.errors import InputError
from tests.analyses.forecast.test_forecasts import TIMED, shops, with_intervals
from tests.arrays import codes

START = pd.Timestamp("2025-01-01")


def windows(series=1, count=20, step=10, horizon=10):
    """Random walks. `known` is the value at the cutoff, and the errors of `good` grow with the horizon."""
    random = np.random.default_rng(0)
    walks = 100 + random.normal(size=(series, count * step + horizon + 1)).cumsum(axis=1)
    name, cutoff, ahead = np.mgrid[:series, : count * step : step, 1 : horizon + 1].reshape(3, -1)
    truth = walks[name, cutoff + ahead]
    return pd.DataFrame(
        {
            "unique_id": name,
            "ds": START + pd.to_timedelta(cutoff + ahead, "D"),
            "cutoff": START + pd.to_timedelta(cutoff, "D"),
            "y": truth,
            "known": walks[name, cutoff],
            "good": truth + 0.2 * ahead * random.normal(size=len(truth)),
        }
    )


def prophet(**shape):
    rows = windows(**shape)
    ends = {"yhat": rows.good, "yhat_lower": rows.good - 2, "yhat_upper": rows.good + 2}
    return rows[["ds", "y", "cutoff"]].assign(**ends)


def nixtla(**shape):
    rows = windows(series=3, **shape)
    for model, level in ((model, level) for model in ("known", "good") for level in (80, 95)):
        rows[f"{model}-lo-{level}"], rows[f"{model}-hi-{level}"] = (
            rows[model] - level / 40,
            rows[model] + level / 40,
        )
    return rows


@pytest.mark.parametrize("step", [10, 5])
def test_the_baseline_knows_only_what_was_known_at_the_cutoff(step, tmp_path):
    prophet(step=step).sample(frac=1, random_state=0).to_csv(path := tmp_path / "cv.csv")
    result, rows = reportgen.evaluate(path), windows(step=step).query("cutoff > @START")
    found = result.models[0].metrics["rmse"]
    assert [found.value, found.baseline] == pytest.approx([rmse(rows.y, rows.good), rmse(rows.y, rows.known)])
    assert (result.source.layout, result.interval_level, result.models[0].beats_baseline) == (
        "Prophet",
        0.8,
        True,
    )
    assert result.forecast.backtest.overlapping == (step == 5)
    assert "Prophet’s default promises 80%" in result.verdict
    by_horizon = ((rows.y - rows.good) ** 2).groupby(rows.ds - rows.cutoff).mean() ** 0.5
    assert [each.rmse for each in result.forecast.models["model"].by_horizon] == pytest.approx([*by_horizon])


def test_a_seasonal_value_is_also_one_from_before_the_cutoff():
    rows = prophet(horizon=14, step=14)
    rows["y"] = 100 * rows.ds.dt.day_of_week + (rows.ds - START).dt.days
    result = reportgen.evaluate(rows)
    assert result.models[0].metrics["mae"].baseline == pytest.approx((7 + 14) / 2)
    assert "repeating the last known 7 days" in result.verdict


def test_a_nixtla_table_gives_its_series_models_and_intervals():
    result = reportgen.evaluate(nixtla().reset_index().assign(region="north"))
    assert [model.name for model in result.models] == ["known", "good"]
    assert (result.forecast.series, result.interval_level, result.decisions[0].outcome) == (3, 0.95, "better")
    assert result.models[1].metrics["interval_width"].value == pytest.approx(95 / 20)
    assert all(setting.inferred for setting in result.source.settings)


def test_headers_may_have_another_case_and_models_any_name():
    assert reportgen.evaluate(prophet().rename(columns=str.upper)).interval_level == 0.8
    result = reportgen.evaluate(nixtla().rename(columns=lambda name: name.replace("good", "ARIMA(1,d=1)")))
    assert result.models[1].metrics["interval_width"].value == pytest.approx(95 / 20)


def test_options_overrule_a_layout():
    result = reportgen.evaluate(nixtla(), prediction="new=good", level=0.8)
    assert [(m.name, m.metrics["interval_width"].value) for m in result.models] == [("new", pytest.approx(4))]
    assert len(reportgen.evaluate(nixtla().assign(price=2.5), weight="price").models) == 2
    assert "Its 95% prediction intervals" in reportgen.evaluate(prophet(), level=0.95).verdict
    with pytest.raises(InputError, match=r"no intervals at --level 0\.5, only at .*0\.95"):
        reportgen.evaluate(nixtla(), level=0.5)


@pytest.mark.parametrize("language", ["en", "ja"])
def test_one_window_keeps_its_rows_and_rests_on_its_series_or_has_no_range(language, tmp_path):
    several, one = reportgen.evaluate(nixtla(count=1)), reportgen.evaluate(prophet(count=1))
    assert (several.rows, several.baseline, several.forecast.blocks_are_series) == (30, None, True)
    assert (one.rows, one.models[0].metrics["rmse"].low) == (10, None)
    for result in (several, one, reportgen.evaluate(nixtla(step=5))):
        page = reportgen.render(result.to_dict(), tmp_path, format="html", language=language)[0]
        assert {"en": "Days ahead", "ja": "何日先か"}[language] in page.read_text("utf-8")


def test_windows_with_gaps_between_them_weaken_the_rule_and_page_one_says_so():
    assert "easier to beat" in reportgen.evaluate(prophet(step=20)).verdict
    assert "easier to beat" not in reportgen.evaluate(prophet()).verdict


def test_a_cutoff_by_another_name_is_asked_for_and_then_used():
    rows = prophet(step=5).rename(columns={"cutoff": "made"})
    with pytest.raises(InputError, match="--cutoff"):
        reportgen.evaluate(rows, time="ds")
    assert reportgen.evaluate(rows, time="ds", cutoff="made").baseline.at_cutoff
    with pytest.raises(InputError, match="must both hold dates"):
        reportgen.evaluate(rows.assign(made=0.5), time="ds", cutoff="made")


def test_a_total_is_left_out_but_a_merely_large_series_is_not():
    frame = shops()
    total = frame.groupby("date", as_index=False)[["y_true", "y_pred"]].sum().assign(shop="all")
    result = reportgen.evaluate(pd.concat([frame, total.round({"y_true": 1})]), **TIMED)
    assert result.flat_metrics() == pytest.approx(reportgen.evaluate(frame, **TIMED).flat_metrics())
    assert "“all” is the sum of the other series" in result.verdict
    large = total.assign(y_true=total.y_true + np.random.default_rng(0).normal(0, 3, 120))
    assert reportgen.evaluate(pd.concat([frame, large]), **TIMED).forecast.total is None


def test_the_repeated_hour_of_a_clock_change_is_read_and_no_other():
    hours = pd.date_range("2025-10-24", periods=100, freq="h", tz="Europe/Berlin").tz_localize(None)
    frame = pd.DataFrame({"at": hours, "y_true": np.sin(np.arange(100)), "y_pred": np.cos(np.arange(100))})
    assert reportgen.evaluate(frame, time="at").rows == 99
    with pytest.raises(InputError, match="more than once"):
        reportgen.evaluate(frame.assign(at=hours + pd.Timedelta(hours=9)), time="at")


@pytest.mark.parametrize(
    ("step", "parts"),
    [
        ("MS", {"Year": "%Y", "Month": "%m"}),
        ("MS", {"month": "%b", "year": "%Y"}),
        ("D", {"yr": "%Y", "mon": "%m", "day": "%d"}),
        ("W-MON", {"year": "%G", "week": "%V"}),
        ("h", {"date": "%Y-%m-%d", "hour": "%H"}),
        ("30min", {"Date": "%Y-%m-%d", "Time": "%H:%M"}),
    ],
)
def test_a_time_may_span_several_columns(step, parts):
    times, truth = pd.date_range("2020-01-01", periods=60, freq=step), np.arange(60.0) ** 1.5
    frame = pd.DataFrame({"y_true": truth, "y_pred": truth + 1})
    apart = frame.assign(**{name: times.strftime(form) for name, form in parts.items()})
    whole = reportgen.evaluate(frame.assign(at=times), time="at")
    assert reportgen.evaluate(apart, time=",".join(parts)).forecast == whole.forecast


def test_a_series_may_span_several_columns_and_a_wrong_part_of_a_time_is_named():
    frame = pd.concat([shops().assign(item="a"), shops(seed=1).assign(item="b")])
    assert reportgen.evaluate(frame, time="date", series="shop,item").forecast.series == 6
    with pytest.raises(InputError, match="'2025-13-1' is no date"):
        reportgen.evaluate(shops().assign(year=2025, month=13), time="year,month")


def test_crossed_intervals_are_counted_as_misses():
    frame = with_intervals(shops(), np.resize([9, 9, 9, -9], 360))
    result = reportgen.evaluate(frame, interval="lo,hi", level=0.9)
    assert result.models[0].metrics["interval_coverage"].value == pytest.approx(0.75)
    assert "narrow_intervals" in codes(result)
    assert "In 90 rows (25%) the low end lies above the high end" in result.verdict
