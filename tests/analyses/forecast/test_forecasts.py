"""Forecasts and prediction intervals, against pandas, scikit-learn, statsmodels and hand-worked values."""

import datetime

import numpy as np
import pandas as pd
import pytest
from scipy import stats
from sklearn import metrics as sk
from statsmodels.regression.linear_model import OLS
from statsmodels.stats.proportion import proportion_confint

import reportgen
from reportgen.analyses.forecast.read.blocks import blocks_of
from reportgen.errors import InputError
from reportgen.loading import limits
from reportgen.loading.cells.times import DAY, Times
from reportgen.options.validation import parse_options
from reportgen.runner.starter import starter_config
from tests.arrays import codes
from tests.simulations.forecasts import week_long

TIMED = {"time": "date", "series": "shop"}


def shops(days=120, error=(0.5, 0.5, 0.5), seed=0):
    """Random walks whose steps have a size of 1, in no order."""
    random = np.random.default_rng(seed)
    truth = 100 + random.normal(size=(len(error), days)).cumsum(axis=1)
    predicted = truth + np.array(error)[:, None] * random.normal(size=truth.shape)
    columns = {
        "shop": np.repeat([f"s{index}" for index in range(len(error))], days),
        "date": np.tile(pd.date_range("2025-01-01", periods=days), len(error)),
    }
    frame = pd.DataFrame(columns | {"y_true": truth.ravel(), "y_pred": predicted.ravel()})
    return frame.sample(frac=1, random_state=seed).reset_index(drop=True)


def with_last(frame, lag=1):
    """By pandas: the newest truth of the same shop that is at least `lag` days old."""
    frame = frame.sort_values("date")
    known = frame[["shop"]].assign(date=frame["date"] + pd.Timedelta(days=lag), last=frame["y_true"])
    return pd.merge_asof(frame, known, on="date", by="shop").dropna()


def check_of(result, code):
    return next(((check.status, check.reason) for check in result.checks if check.code == code), None)


@pytest.mark.parametrize("lag", [1, 7])
def test_the_baseline_is_the_last_known_value_also_across_gaps(lag):
    frame = shops().iloc[30:].assign(w=np.random.default_rng(1).uniform(1, 3, 330))
    result, rows = reportgen.evaluate(frame, **TIMED, lag=lag, weight="w"), with_last(frame, lag)
    found = result.models[0].metrics
    oracles = {"rmse": sk.root_mean_squared_error, "mae": sk.mean_absolute_error, "r2": sk.r2_score}
    for name, oracle in (oracles | {"mape": sk.mean_absolute_percentage_error}).items():
        expected = [oracle(rows.y_true, rows[own], sample_weight=rows.w) for own in ("y_pred", "last")]
        assert [found[name].value, found[name].baseline] == pytest.approx(expected)
    assert found["error_reduction"].value == pytest.approx(1 - found["rmse"].value / found["rmse"].baseline)
    assert (result.rows, result.source.dropped) == (len(rows), {"no_last_value": len(frame) - len(rows)})
    assert result.baseline.older_rows > 0
    assert (result.period.first, result.period.last) == (
        datetime.date(2025, 1, 1),
        datetime.date(2025, 4, 30),
    )
    assert result.clusters is None


def test_the_order_of_the_rows_and_their_batches_change_nothing(monkeypatch):
    first = reportgen.evaluate(shops(), **TIMED)
    monkeypatch.setattr(limits, "BATCH_ROWS", 50)
    monkeypatch.setattr(limits, "KEPT_BYTES", 0)
    second = reportgen.evaluate(shops().sort_values(["shop", "date"]), **TIMED)
    assert second.flat_metrics() == pytest.approx(first.flat_metrics())
    assert second.forecast.actual == pytest.approx(first.forecast.actual)


def counting(times, **options):
    """The truth counts the rows, so the baseline's bias is how many rows back it looked."""
    truth = np.arange(len(times)) + 0.5
    return reportgen.evaluate({"t": times, "y_true": truth, "y_pred": truth + 0.25}, time="t", **options)


DAYS = pd.date_range("2024-12-20", periods=40)
HOURS = pd.date_range("2025-10-25", periods=60, freq="h", tz="Europe/Berlin")


@pytest.mark.parametrize(
    ("times", "lag", "age"),
    [
        (DAYS.strftime("%d/%m/%Y"), 7, (7, "day")),
        (DAYS.strftime("%b %d, %Y"), 7, (7, "day")),
        (DAYS.strftime("%Y%m%d").astype(int), 7, (7, "day")),
        (pd.date_range("2025-03-10", periods=40, tz="Europe/Berlin").astype(str), 7, (7, "day")),
        (HOURS, 24, (24, "hour")),
        (HOURS.astype(str), 24, (24, "hour")),
        (HOURS.tz_convert(None).strftime("%m/%d/%Y %I:%M %p"), 24, (24, "hour")),
        (pd.bdate_range("2025-01-01", periods=40), 5, (5, "step")),
        (pd.date_range("2020-01-01", periods=40, freq="7D").strftime("%G-W%V"), 4, (4, "week")),
        (pd.date_range("2020-01-01", periods=40, freq="MS") - pd.Timedelta(days=1), 12, (12, "month")),
        (pd.period_range("2015Q1", periods=40, freq="Q").astype(str), 4, (12, "month")),
        (np.arange(1985, 2025), 2, (2, "step")),
        (DAYS + pd.to_timedelta(np.arange(40) ** 2, unit="s"), 3, (3, "step")),
    ],
)
def test_a_lag_counts_steps_however_time_is_written(times, lag, age):
    result = counting(list(times), lag=lag)
    assert result.models[0].metrics["bias"].baseline == pytest.approx(lag)
    assert (result.rows, result.baseline.age, result.baseline.unit) == (len(times) - lag, *age)


def test_a_missing_day_does_not_shift_the_weekday():
    frame = pd.DataFrame({"t": DAYS, "y_true": DAYS.day_of_week + 0.5, "y_pred": 3.5}).drop(index=15)
    result = reportgen.evaluate(frame, time="t", lag=7)
    # The day a week after the gap has no last value of its own weekday, so the seasonal rule wins.
    assert (result.baseline.older_rows, result.baseline.rule) == (1, "seasonal")
    assert result.models[0].metrics["mae"].baseline == 0


@pytest.mark.parametrize("split", [False, True])
def test_earlier_rows_without_a_forecast_give_last_values_and_are_no_loss(split):
    frame = shops()
    early = frame.date < "2025-02-01"
    rows = with_last(frame).query("date >= '2025-02-01'")
    frame = frame.assign(y_pred=frame.y_pred.mask(early), part=np.where(early, "train", "test"))
    result = reportgen.evaluate(frame, **TIMED, split="part" if split else None)
    assert (result.rows, result.rows_dropped, result.period.first) == (
        len(rows),
        0,
        datetime.date(2025, 2, 1),
    )
    baseline = result.models[0].metrics["rmse"].baseline
    assert baseline == pytest.approx(sk.root_mean_squared_error(rows.y_true, rows["last"]))


def test_training_rows_leave_the_held_out_ranges_alone():
    frame = shops().assign(part=lambda rows: np.where(rows.date < "2025-03-01", "train", "test"))
    result = reportgen.evaluate(frame, **TIMED, split="part")
    alone = reportgen.evaluate(frame.assign(y_pred=frame.y_pred.mask(frame.part == "train")), **TIMED)
    assert result.flat_metrics() == pytest.approx(alone.flat_metrics())
    assert [part.rows for part in result.split.parts] == [58 * 3, 61 * 3]


def test_the_range_of_the_bias_agrees_with_errors_clustered_by_block():
    random, days = np.random.default_rng(2), 400
    truth, errors = random.normal(size=days), week_long(random, days)[0]
    data = {"t": np.arange(days), "y_true": truth, "y_pred": truth - errors, "own": np.zeros(days)}
    result = reportgen.evaluate(data, time="t", baseline="own")
    blocks, bias = result.forecast.blocks, result.models[0].metrics["bias"]
    groups = np.arange(days) * blocks // days
    error = OLS(errors, np.ones(days)).fit(cov_type="cluster", cov_kwds={"groups": groups}).bse[0]
    assert error > 2 * stats.sem(errors)
    assert 0.98 < (bias.high - bias.low) / 2 / (stats.t.ppf(0.975, blocks - 1) * error) < 1.15


def test_blocks_outlast_the_errors():
    random, days = np.random.default_rng(3), np.arange(730.0) * DAY
    month_long = np.convolve(random.normal(size=759), np.ones(30), "valid")
    independent, weekly, monthly = (
        blocks_of(Times(days, True), [errors]).count
        for errors in (random.normal(size=730), week_long(random, 730)[0], month_long)
    )
    assert independent == 27 >= weekly > 10 > monthly >= 3
    hours = Times(np.arange(730 * 24) * 3600.0, True)
    daily_rhythm = 30 * np.sin(np.arange(730 * 24) * np.pi / 12)
    assert blocks_of(hours, [month_long.repeat(24) + daily_rhythm]).count == monthly


def test_the_verdict_names_the_baseline_that_wins():
    frame = shops(error=(2, 2, 2))
    assert "or less. If these are forecasts" in reportgen.evaluate(frame).verdict
    result = reportgen.evaluate(frame, **TIMED)
    assert {"no_skill", "loses_to_baseline"} <= codes(result)
    assert result.verdict.startswith("The model does worse than repeating the last known value.")
    assert "made 1 day ahead" in result.verdict


def test_a_wandering_level_is_no_sign_of_a_leak():
    frame = shops()
    level = frame.shop.str[1].astype(int) * 1000
    result = reportgen.evaluate(
        frame.assign(y_true=frame.y_true + level, y_pred=frame.y_pred + level), **TIMED
    )
    assert result.models[0].metrics["r2"].value > 0.999
    assert "suspiciously_perfect" not in codes(result)


def test_a_baseline_of_ones_own_needs_no_time_and_its_name_stays_text():
    rows = with_last(shops()).drop(columns="date").rename(columns={"last": "{plan}"})
    rows.iloc[0, -1] = np.nan
    result = reportgen.evaluate(rows, baseline="{plan}", slice="shop")
    own = rows.dropna().query("shop == 's1'")
    in_slice = next(part for part in result.models[0].slices if part.value == "s1").metrics["mae"]
    assert in_slice.baseline == pytest.approx(sk.mean_absolute_error(own.y_true, own["{plan}"]))
    assert result.source.dropped == {"missing_baseline": 1}
    assert "less error than the baseline “{plan}”." in result.verdict


def test_nothing_beats_a_baseline_without_error():
    result = reportgen.evaluate(shops().assign(y_true=1.5), **TIMED)
    assert result.models[0].metrics["error_reduction"].undefined == "perfect_baseline"
    assert "no_skill" in codes(result)


def test_series_are_counted_and_the_worst_is_named():
    frame = shops(error=(0.3, 0.3, 1.5, 0.3))
    result, rows = reportgen.evaluate(frame, **TIMED, slice="shop"), with_last(frame).query("shop == 's2'")
    series = result.forecast.models["model"].series
    assert (series.better, series.worse, series.worst[0].name) == (3, 1, "s2")
    expected = [sk.root_mean_squared_error(rows.y_true, rows[own]) for own in ("y_pred", "last")]
    assert [series.worst[0].rmse, series.worst[0].baseline] == pytest.approx(expected)
    assert "3 of 4 series (75%). The worst is “s2”" in result.verdict


def test_letter_case_parts_two_series_only_if_they_share_a_time():
    frame = shops()
    retyped = frame.assign(shop=frame["shop"].mask(frame.index < 20, frame["shop"].str.upper()))
    assert reportgen.evaluate(retyped, **TIMED).forecast == reportgen.evaluate(frame, **TIMED).forecast
    assert reportgen.evaluate(frame.replace({"shop": {"s1": "S0"}}), **TIMED).forecast.series == 3


def test_one_large_series_does_not_hide_a_loss_in_the_rest():
    frame = shops(error=(0.2, *[1.5] * 9))
    frame.loc[frame.shop == "s0", ["y_true", "y_pred"]] *= 100
    result = reportgen.evaluate(frame, **TIMED)
    found = next(finding for finding in result.findings if finding.code == "loses_to_baseline")
    assert result.models[0].beats_baseline
    assert (found.severity, found.evidence["worse_series"]) == ("warning", 9)


def test_whole_numbers_are_forecasts_but_classes_are_refused():
    frame = shops().assign(y_true=lambda f: (9 * f.y_true).round(), y_pred=lambda f: (9 * f.y_pred).round())
    assert reportgen.evaluate(frame, **TIMED).task == "regression"
    with pytest.raises(InputError, match="--time is for regression"):
        reportgen.evaluate(frame.assign(y_true=frame.y_true % 3, y_pred=frame.y_pred % 3), **TIMED)


@pytest.mark.parametrize(
    ("change", "options", "message"),
    [
        ({}, {"time": "date"}, "more than once.*--series"),
        ({"shop": "one"}, TIMED, "more than once in the series 'one'. --series"),
        ({}, TIMED | {"lag": 500}, "No row .* 500 or more steps.*--baseline"),
        ({"date": "soon"}, TIMED, "'soon' is no date"),
        ({"date": "01/02/2025"}, TIMED, "ambiguous.*--date-order"),
        ({"date": ""}, TIMED, "row 1, column 'date'.* has no time"),
        ({"shop": ""}, TIMED, "has no series"),
        ({"b": 1}, TIMED | {"baseline": "b", "lag": 2}, "--lag does not go with --baseline"),
        ({}, {"series": "shop"}, "--series needs --time"),
        ({}, {"level": 0.9}, "--level needs --interval"),
        ({"lo": 0, "hi": 1}, {"interval": "hi,lo"}, "low end .* above"),
        ({"lo": 0}, {"interval": "lo"}, "Give two columns"),
        ({"lo": 0, "hi": 1}, {"interval": "new=lo,hi"}, "'new' is no model"),
        ({"lo": 0, "hi": 1}, {"interval": "lo,hi", "prediction": ["y_pred", "lo"]}, "Write NAME=lo,hi"),
    ],
)
def test_what_cannot_be_meant_is_refused_with_its_cause(change, options, message):
    with pytest.raises(InputError, match=message):
        reportgen.evaluate(shops(10).assign(**change), **options)


def test_the_row_limit_is_stated(monkeypatch):
    monkeypatch.setattr(limits, "TIMED_ROWS", 20)
    with pytest.raises(InputError, match="30 rows, and --time holds at most 20"):
        reportgen.evaluate(shops(10), **TIMED)


def with_intervals(frame, reach):
    return frame.assign(lo=frame.y_pred - reach, hi=frame.y_pred + reach)


def test_coverage_and_width_agree_with_statsmodels():
    frame = with_intervals(shops(300), 0.6)
    result = reportgen.evaluate(frame, interval=("lo", "hi"), level=0.9)
    held, found = frame.y_true.between(frame.lo, frame.hi), result.models[0].metrics
    expected = [held.mean(), *proportion_confint(held.sum(), len(held), method="wilson")]
    assert [*found["interval_coverage"].by_suffix.values()] == pytest.approx(expected)
    assert found["interval_width"].value == pytest.approx(1.2)
    assert "narrow_intervals" in codes(result)
    assert check_of(reportgen.evaluate(frame, interval="lo,hi"), "narrow_intervals") == (
        "skipped",
        "no_level",
    )


def test_intervals_are_checked_by_slice_and_shown_over_time():
    frame = with_intervals(shops(241, error=(0.3, 0.3, 0.6)), 0.7)
    result = reportgen.evaluate(frame, **TIMED, interval="lo,hi", level=0.9, slice="shop")
    assert [f.evidence["slice"] for f in result.findings if f.code == "narrow_intervals"] == ["s2"]
    rows = with_last(frame)
    stretch = ((rows.date - rows.date.min()).dt.days // 20).to_numpy()
    expected = rows.y_true.between(rows.lo, rows.hi).groupby(stretch).mean()
    assert [each.coverage for each in result.forecast.models["model"].stretches] == pytest.approx([*expected])


def test_each_model_keeps_its_own_intervals_when_rows_hold_several():
    frame = shops().reset_index(names="id")
    stacked = pd.concat([with_intervals(frame, reach).assign(m=m) for m, reach in (("a", 1), ("b", 2))])
    result = reportgen.evaluate(stacked, **TIMED, models_by="m", id="id", interval="lo,hi")
    assert [model.metrics["interval_width"].value for model in result.models] == pytest.approx([2, 4])


def test_unused_dates_are_a_check_not_made_and_init_suggests_them(tmp_path):
    frame = shops(20)
    assert check_of(reportgen.evaluate(frame), "loses_to_baseline") == ("skipped", "no_time")
    assert check_of(reportgen.evaluate(frame.assign(date="2025-01-01")), "loses_to_baseline") is None
    frame.to_csv(tmp_path / "shops.csv", index=False)
    assert '# time = "date"' in starter_config([str(tmp_path / "shops.csv")], parse_options({}), tmp_path)


@pytest.mark.parametrize(
    ("language", "words"),
    [
        (
            "en",
            ["1 Jan 2025 to 30 Apr 2025", "value from 7 days earlier", "90% prediction intervals hold only"],
        ),
        ("ja", ["2025/1/1〜2025/4/30", "7日前の実測値", "90%予測区間に、実測値の"]),
    ],
)
def test_page_one_has_the_period_the_baseline_and_narrow_intervals(language, words, tmp_path):
    options = {"interval": "lo,hi", "level": 0.9, "lag": 7, "language": language}
    result = reportgen.evaluate(with_intervals(shops(), 0.5), **TIMED, **options)
    page = reportgen.render(result.to_dict(), tmp_path, format="html")[0].read_text("utf-8")
    first = page[: page.index('id="metrics"')]
    assert [word for word in words if word not in first] == []
    assert not any(word in first for word in ("--time", "cluster", "クラスター"))


@pytest.mark.parametrize("kind", ["pandas", "zoned", "numpy", "periods"])
def test_hourly_times_stay_hourly(kind, tmp_path):
    """Berlin's clocks go back on the second day."""
    times = pd.date_range(
        "2026-10-24", periods=100, freq="h", tz="Europe/Berlin" if kind == "zoned" else None
    )
    data = {"at": times, "y_true": np.sin(np.arange(100)), "y_pred": np.cos(np.arange(100))}
    if kind == "periods":
        pd.DataFrame(data | {"at": times.to_period("h")}).to_parquet(data := tmp_path / "in.parquet")
    else:
        data = data | {"at": times.to_numpy()} if kind == "numpy" else pd.DataFrame(data)
    result = reportgen.evaluate(data, time="at")
    assert (result.rows, result.baseline.unit) == (99, "hour")


@pytest.mark.parametrize("batch", [100, 10_000])
def test_a_weak_segment_is_set_against_the_last_known_value(batch, monkeypatch):
    monkeypatch.setattr(limits, "BATCH_ROWS", batch)
    random, frame = np.random.default_rng(0), shops(days=300)
    frame["promo"] = random.choice(["yes", "no", "no", "no"], len(frame))
    frame["y_pred"] += np.where(frame["promo"] == "yes", random.normal(0, 3, len(frame)), 0)
    (segment,) = reportgen.evaluate(frame, features="promo", **TIMED).models[0].segments
    (_, promoted) = reportgen.evaluate(frame, slice="promo", **TIMED).models[0].slices
    assert (segment.conditions[0].values, segment.rows) == (["yes"], promoted.rows)
    assert segment.metrics["rmse"].baseline == pytest.approx(promoted.metrics["rmse"].baseline)
