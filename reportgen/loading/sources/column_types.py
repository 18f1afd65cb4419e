"""Types that pandas and Arrow write and Polars does not understand, turned into ones that it does."""

import json
import os
import re

import polars as pl

_OFFSET = re.compile(r"(?:GMT|UTC)?([+-])(\d\d?):?(\d\d)?")
_WEEKDAYS = ("SUN", "MON", "TUE", "WED", "THU", "FRI", "SAT")
_SECONDS = {"h": 3_600, "H": 3_600, "min": 60, "T": 60, "s": 1, "S": 1}

# Without this, Polars panics on a file that has a zone such as +05:30, even in a column that is not read.
os.environ.setdefault("POLARS_IGNORE_TIMEZONE_PARSE_ERROR", "1")


def is_foreign(kind: pl.DataType) -> bool:
    return isinstance(kind, pl.Datetime | pl.Extension)


def understood(cells: pl.Series) -> pl.Series:
    kind = cells.dtype
    if isinstance(kind, pl.Datetime) and (offset := _OFFSET.fullmatch(kind.time_zone or "")):
        minutes = int(offset[1] + "1") * (60 * int(offset[2]) + int(offset[3] or 0))
        in_utc = cells.to_physical().cast(pl.Datetime(kind.time_unit))
        return in_utc.dt.offset_by(f"{minutes}m")  # the time on the clock where it happened
    if not isinstance(kind, pl.Extension):
        return cells
    stored = cells.ext.storage()
    if kind.ext_name() == "pandas.period":
        return _period_starts(stored, json.loads(kind.ext_metadata() or "{}").get("freq", "")).alias(
            cells.name
        )
    if kind.ext_name() == "pandas.interval":
        return (
            stored.struct.unnest().select(pl.format("{} – {}", "left", "right").alias(cells.name)).to_series()
        )
    return stored


def _period_starts(ordinals: pl.Series, frequency: str) -> pl.Series:
    """pandas stores a period as its number since 1970. Quarters and years are named as pandas prints them."""
    unit, _, anchor = frequency.partition("-")
    if unit == "D":
        return ordinals.cast(pl.Int32).cast(pl.Date)
    if unit in _SECONDS:
        return (ordinals * _SECONDS[unit] * 1_000).cast(pl.Datetime("ms"))
    if unit == "W":  # week 1 of those that end on Sunday starts on 29 December 1969
        return (7 * ordinals - 10 + _WEEKDAYS.index(anchor or "SUN")).cast(pl.Int32).cast(pl.Date)
    if unit == "M":
        return pl.select(pl.date(pl.lit(1970 + ordinals // 12), pl.lit(ordinals % 12 + 1), 1)).to_series()
    if unit == "Q":
        return (1970 + ordinals // 4).cast(pl.String) + "Q" + (ordinals % 4 + 1).cast(pl.String)
    return 1970 + ordinals if unit in ("Y", "A") else ordinals
