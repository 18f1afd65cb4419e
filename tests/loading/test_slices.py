import datetime
from collections import Counter

import numpy as np
import pandas as pd
import polars as pl
import pytest

from reportgen.loading import limits
from tests.loading.seen import lacking, load, refusal


def by(cells, **more):
    return {"y_true": np.arange(len(cells)) % 2, "y_score": np.full(len(cells), 0.5), "x": cells, **more}


def sliced(cells, **options):
    return load(by(cells), slice="x", **options)


def shown(seen):
    return [value.value for value in seen.plan.slices[0].values]


def days(count, step=1):
    return [datetime.date(2024, 1, 3) + datetime.timedelta(days=step * index) for index in range(count)]


@pytest.mark.usefixtures("any_split")
@pytest.mark.parametrize(
    ("cells", "slices"),
    [
        (["NA", " EU", "eu", "EU", "", "None"], ["NA", "EU", "EU", "EU", "(missing)", "None"]),
        (["(missing)", None], ["(missing)", "((missing))"]),
        (["1", "1.0", "2", "NA"], ["1", "1", "2", "(missing)"]),
        ([1.0, 2.0, np.nan], ["1", "2", "(missing)"]),
        (["1.1", "1.10", "2.0"], ["1.1", "1.10", "2.0"]),
        (["TRUE", "False", True], ["true", "false", "true"]),
        (["1.2.10", "1.3.11"], ["1.2.10", "1.3.11"]),
        (["09:30", "at 10:15"], ["09:30", "at 10:15"]),
    ],
)
def test_categories(cells, slices):
    seen = sliced(cells)
    assert (seen.plan.slices[0].kind, seen.slices()) == ("category", slices)


@pytest.mark.usefixtures("any_split")
def test_the_long_tail_is_folded():
    seen = sliced([f"shop {index:02}" for index in range(20) for _ in range(index + 1)] + [None])
    assert shown(seen) == [*(f"shop {index:02}" for index in range(9, 20)), "(others)", "(missing)"]
    assert (seen.plan.slices[0].folded, seen.slices().count("(others)")) == (9, 45)


@pytest.mark.usefixtures("any_split")
def test_numbers_fall_into_quantile_bands_that_hold_their_lower_edge():
    seen = sliced([*range(100), None])
    assert Counter(seen.slices()) == dict.fromkeys(["< 20", "20 – 39", "40 – 59", "60 – 79", "≥ 80"], 20) | {
        "(missing)": 1
    }
    assert seen.slices()[19:21] == ["< 20", "20 – 39"]


@pytest.mark.parametrize("shape", ["normal", "lognormal", "narrow", "tiny"])
def test_bands_are_even_and_independent_of_order_and_split(shape, monkeypatch):
    draws = np.random.default_rng(0).normal(size=60_000)
    cells = {"normal": draws, "lognormal": np.exp(3 * draws), "narrow": 1e9 + draws, "tiny": draws * 1e-9}[
        shape
    ]
    seen = sliced(cells)
    assert [rows / len(cells) for rows in Counter(seen.slices()).values()] == pytest.approx(
        [0.2] * 5, abs=0.04
    )
    monkeypatch.setattr(limits, "BATCH_ROWS", 7_001)
    assert sliced(np.sort(cells)).plan == seen.plan


def test_a_value_that_fills_most_rows_leaves_no_empty_band():
    seen = sliced([0] * 900 + list(range(1, 101)))
    assert set(seen.slices()) == set(shown(seen))


def test_a_count_equals_repeated_rows():
    counts = np.arange(1, 41) ** 2
    for cells in (np.arange(40) * 1.5, np.array([f"c{index}" for index in range(40)])):
        assert load(by(cells, n=counts), slice="x", count="n").plan == sliced(cells.repeat(counts)).plan


@pytest.mark.usefixtures("any_split")
def test_codes_and_mixtures_are_categories_wherever_they_begin():
    numbers = [str(number) for number in range(100, 130)]
    for cells in ([*numbers, "0123"], [*numbers, "a", "b", "c", "d"], ["a", "b", "c", "d", *numbers]):
        assert sliced(cells).plan.slices[0].kind == "category"


@pytest.mark.usefixtures("any_split")
@pytest.mark.parametrize("cells", [[str(number / 2) for number in range(30)], [str(day) for day in days(30)]])
def test_a_stray_word_among_numbers_or_dates_is_refused(cells):
    assert not lacking(refusal(by([*cells, "unknown"]), slice="x"), "row 31", "unknown", "--missing")
    assert sliced([*cells, "unknown"], missing="unknown").slices()[-1] == "(missing)"


@pytest.mark.parametrize(
    "spelling",
    [
        "%Y-%m-%d",
        "%Y/%m/%d",
        "%Y%m%d",
        "%d/%m/%Y",
        "%m/%d/%Y",
        "%m/%d/%y",
        "%d.%m.%Y",
        "%d-%b-%y",
        "%d %B %Y",
        "%b %d, %Y",
        "%A, %B %d, %Y",
        "%Y年%m月%d日",
        "%Y-%m-%dT23:59:00.5+09:00",
        "%Y-%m-%d 00:00:00 UTC",
        "%m/%d/%Y 9:30 PM",
    ],
)
def test_dates_in_the_usual_spellings(spelling):
    seen = sliced([day.strftime(spelling) for day in days(20)])
    assert (seen.plan.slices[0].kind, seen.slices()) == ("day", list(map(str, days(20))))


def test_typed_timestamps_fall_on_their_local_day():
    moments = pd.Series(pd.to_datetime(["2024-01-03 00:30", None, "2024-01-04 23:30"])).dt.tz_localize(
        "Asia/Tokyo"
    )
    for cells in (moments, pl.from_pandas(moments)):
        assert sliced(cells).slices() == ["2024-01-03", "(missing)", "2024-01-04"]


def test_the_period_suits_the_span():
    weeks, months, years = sliced(days(100)), sliced(days(100, 7)), sliced(days(200, 7))
    assert (weeks.plan.slices[0].kind, shown(weeks)[:2]) == ("week", ["2024-01-01", "2024-01-08"])
    assert (months.plan.slices[0].kind, shown(months)[:2]) == ("month", ["2024-01-01", "2024-02-01"])
    assert (len(shown(years)), shown(years)[-2:], years.slices()[0]) == (
        46,
        ["2027-09-01", "2027-10-01"],
        "2024-01-01",
    )
    assert sliced(["2024-01", "2024-02"]).plan.slices[0].kind == "month"


def test_an_ambiguous_date_is_refused_until_the_order_is_named():
    cells = ["01/01/2024", "01/02/2024"]
    assert not lacking(refusal(by(cells), slice="x"), "row 2", "01/02/2024", "--date-order")
    assert sliced(cells, date_order="dmy").slices()[1] == "2024-02-01"
    assert sliced(cells, date_order="mdy").slices()[1] == "2024-01-02"
    assert "--date-order" in refusal(by(["13/01/2024", "01/13/2024"]), slice="x")


def test_an_id_as_a_slice_is_refused(monkeypatch):
    monkeypatch.setattr(limits, "SLICE_VALUES", 50)
    assert "over 50 different values" in refusal(by([f"u{index}" for index in range(99)]), slice="x")
    assert sliced(np.arange(99.0)).plan.slices[0].kind == "band"


@pytest.mark.parametrize(
    ("step", "values", "kind"), [(1, 30, "category"), (1, 31, "band"), (0.5, 13, "band")]
)
def test_up_to_thirty_whole_numbers_are_groups(step, values, kind):
    assert sliced(np.arange(1_000) % values * step).plan.slices[0].kind == kind
