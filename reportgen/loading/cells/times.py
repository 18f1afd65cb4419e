"""A column of dates, timestamps or plain numbers as points in time."""

import datetime
import re
from collections.abc import Collection, Sequence
from contextlib import suppress
from dataclasses import dataclass

import numpy as np
import polars as pl

from reportgen.loading.cells.dates import is_date, read_dates
from reportgen.loading.cells.faults import ValueFault
from reportgen.loading.cells.numbers import NOT_AVAILABLE
from reportgen.tallies.rows import Floats

DAY = 86_400

EPOCH = datetime.date(1970, 1, 1)

_CLOCK = (
    r"^(?<day>.*?[\d日]),?(?:T|\s+)(?<hour>[01]?\d|2[0-4]):(?<minute>[0-5]\d)(?::(?<second>\d\d(?:\.\d+)?))?"
    r"\s*(?<half>[AaPp][Mm])?\s*(?:Z|[A-Z]{3,4})?\s*(?:(?<sign>[+-])(?<hours>\d\d):?(?<minutes>\d\d)?)?$"
)

_QUARTER = re.compile(r"(\d{4})[ -]?Q([1-4])", re.IGNORECASE)

_WEEK = re.compile(r"(\d{4})[ -]?W(\d\d?)", re.IGNORECASE)

_PARTS = {
    "year": r"year|yr|年",
    "quarter": r"quarter|qtr|^q$",
    "month": r"month|^mon?$|月",
    "week": r"week|wk|週",
    "day": r"day|date|日",
    "hour": r"hour|hr|time|時",
    "minute": r"min|分",
}
"""What the name of a column says that it holds, where several make up the time."""


@dataclass(frozen=True)
class Times:
    values: Floats
    """NaN for an empty cell."""
    dated: bool
    """Whether they are seconds since 1970."""


def read_times(cells: pl.Series, order: str | None, missing: Collection[str]) -> Times:
    """`cells` are the whole column, as text: only that can settle the order of day and month."""
    cells = cells.fill_null("")
    distinct = cells.unique()
    codes = cells.cast(pl.Enum(distinct)).to_physical().to_numpy()
    texts = distinct.str.strip_chars()
    blank = texts.is_in([*missing]) | texts.str.to_lowercase().is_in(["", "nat", *NOT_AVAILABLE])
    texts = texts.filter(~blank).str.replace(r"^(\d+)\.0$", "$1")
    numbers, values = texts.cast(pl.Float64, strict=False), np.full(len(distinct), np.nan)
    dated = not numbers.is_finite().fill_null(False).all() or all(map(is_date, texts))
    values[~blank.to_numpy()] = _seconds(texts, order, cells.name) if dated else numbers.to_numpy()
    return Times(values[codes], dated)


def joined_times(columns: Sequence[pl.Series]) -> pl.Series:
    """One text from the columns of a year and a month, a date and an hour, and the like."""
    if len(columns) == 1:
        return columns[0]
    texts = [cells.str.strip_chars().str.strip_suffix(".0") for cells in columns]
    parts = {_part(cells.name): pl.lit(cells) for cells in texts}
    is_known = None not in parts and len(parts) == len(texts)
    joined = _spelled(parts) if is_known else None
    return pl.select(pl.concat_str(texts, separator=" ") if joined is None else joined).to_series()


def _part(name: str) -> str | None:
    return next((part for part, word in _PARTS.items() if re.search(word, name, re.IGNORECASE)), None)


def _spelled(parts: dict[str | None, pl.Expr]) -> pl.Expr | None:
    calendar = parts.keys() - {"hour", "minute"}
    if calendar == {"day"}:
        date = parts["day"]
    elif calendar in ({"year", "month"}, {"year", "month", "day"}):
        year, month, day = parts["year"], parts["month"], parts.get("day", pl.lit("1"))
        date = pl.when(month.str.contains(r"^\d+$")).then(pl.format("{}-{}-{}", year, month, day))
        date = date.otherwise(pl.format("{} {} {}", day, month, year))
    elif calendar == {"year", "quarter"}:
        date = pl.format("{}-Q{}", parts["year"], parts["quarter"].str.strip_chars_start("Qq"))
    elif calendar == {"year", "week"}:
        date = pl.format("{}-W{}", parts["year"], parts["week"].str.strip_chars_start("Ww"))
    else:
        return None
    if (hour := parts.get("hour")) is None:
        return date
    clock = pl.format("{}:{}", hour, parts.get("minute", pl.lit("0")).str.zfill(2))
    return pl.format("{} {}", date, pl.when(hour.str.contains(":")).then(hour).otherwise(clock))


def is_time(day: str) -> bool:
    """For a text without its time of day."""
    return is_date(_first_day(day))


def date_of(seconds: float) -> datetime.date:
    return EPOCH + datetime.timedelta(days=seconds // DAY)


def _seconds(texts: pl.Series, order: str | None, column: str) -> Floats:
    parts = texts.str.extract_groups(_CLOCK).struct.unnest()

    def number(name: str) -> Floats:
        return parts[name].cast(pl.Float64).fill_null(0).to_numpy()

    half = parts["half"].str.to_lowercase().fill_null("").to_numpy()
    hour = np.where(half == "", number("hour"), number("hour") % 12 + 12 * (half == "pm"))
    clock = hour * 3600 + number("minute") * 60 + number("second")
    offset = number("hours") * 3600 + number("minutes") * 60
    offset = np.where((parts["sign"] == "-").fill_null(False).to_numpy(), -offset, offset)
    # Hours go on evenly when the clocks change, but a value for each local midnight is one for each day.
    if len(clock) and clock.min() < clock.max():
        clock = clock - offset + offset.max()
    seconds: Floats = _days(parts["day"].fill_null(texts), order, column) * DAY + clock
    return seconds


def _days(texts: pl.Series, order: str | None, column: str) -> Floats:
    spellings = {text: _first_day(text) for text in texts.unique()}
    for text in sorted(text for text, day in spellings.items() if not is_date(day)):
        raise ValueFault(
            column, text, "is no date or time. --time takes those, or else only numbers.", "time"
        )
    dates = read_dates(set(spellings.values()), order, column)
    days = {text: float((dates[day] - EPOCH).days) for text, day in spellings.items()}
    return texts.replace_strict(days, return_dtype=pl.Float64).to_numpy()


def _first_day(text: str) -> str:
    """Of a quarter or an ISO week. Any other text is returned as it is."""
    if quarter := _QUARTER.fullmatch(text):
        return f"{quarter[1]}-{3 * int(quarter[2]) - 2}-1"
    if week := _WEEK.fullmatch(text):
        with suppress(ValueError):
            return datetime.date.fromisocalendar(int(week[1]), int(week[2]), 1).isoformat()
    return text
