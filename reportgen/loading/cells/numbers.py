"""Cells as numbers, however they are written: 80%, 1.234,5, (12), $1,200, −3, 1.9E-5."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Literal

import numpy as np
import polars as pl

from reportgen.loading.cells import printed
from reportgen.loading.cells.missing import spellings_in
from reportgen.loading.sources.table import Column, Origin, SourceCell, as_text
from reportgen.tallies.rows import Floats, Mask

NOT_AVAILABLE = ("na", "nan", "null", "none", "#n/a")
"""Missing among numbers and booleans, in any letter case."""

MarkClue = Literal["point", "comma", "doubtful", "whole"]
"""What a cell tells about the decimal mark: 0.5, 0,5, 1,234 or 1.234, and 950."""

_NUMBER = (
    r"^[+-]?(?:[1-9]\d{{0,2}}(?:[{group} ']\d{{2,3}})*[{group} ']\d{{3}}|\d*)"
    r"(?:[{mark}]\d*)?(?:[eE][+-]?\d+)?$"
)
_WITH_POINT, _WITH_COMMA = _NUMBER.format(group=",", mark="."), _NUMBER.format(group=".", mark=",")
_REWRITES = (
    (printed.NUMBER, "${1}${2}"),
    (r"^([-+(−]?)\s*\p{Sc}\s*|\s*\p{Sc}(\)?)$", "$1$2"),
    (r"[−–]", "-"),
    (r"’", "'"),
    (r"^\((.+)\)$|^(.+)-$", "-$1$2"),
)
_SURE_MARK = re.compile(r"-?(?:0([.,])\d+|\d+([.,])(?:\d{1,2}|\d{4,}))")
_SAMPLE = 64


@dataclass(frozen=True)
class Numbers:
    values: Floats
    """NaN where the cell is missing or unreadable."""
    unreadable: Mask | None = None
    clues: dict[MarkClue, SourceCell] = field(default_factory=dict)


def read_numbers(column: Column, missing: Sequence[str] = (), comma: bool = False) -> Numbers:
    """Only a cell that could be read either way is read by `comma`; `clues` lets the survey check that."""
    cells, missing = printed.single_items(column.cells), spellings_in(column.cells.name, missing)
    if cells.dtype.is_nested():
        return Numbers(np.full(len(cells), np.nan), cells.is_not_null().to_numpy())
    if cells.dtype.is_numeric() or cells.dtype in (pl.Boolean, pl.Null):
        values = widened((cells if cells.dtype.is_float() else cells.cast(pl.Float64)).to_numpy())
        numbers = Numbers(values, None, _point_of_floats(column, values))
    else:
        numbers = _from_text(Column(as_text(cells), column.origin), missing, comma)
    if missing:
        codes = pl.Series(missing, dtype=pl.String).cast(pl.Float64, strict=False).drop_nulls().to_numpy()
        values = np.where(np.isin(numbers.values, codes), np.nan, numbers.values)
        return Numbers(values, numbers.unreadable, numbers.clues)
    return numbers


def plain_fractions(columns: Sequence[pl.Series]) -> Floats | None:
    """Many columns in one step, columns by rows, if every cell is a plain number within 0 and 1."""
    kinds = {cells.dtype for cells in columns}
    if len(kinds) > 1 or not kinds <= {pl.String, pl.Float32, pl.Float64}:
        return None
    stacked = pl.concat(columns)
    values = widened((stacked.cast(pl.Float64, strict=False) if pl.String in kinds else stacked).to_numpy())
    return values.reshape(len(columns), -1) if 0 <= values.min() <= values.max() <= 1 else None


def numbers_in(texts: Sequence[str]) -> Floats:
    """What each of a few texts is as a number, or NaN."""
    if all(text.isascii() and text.isdigit() for text in texts):  # class codes, in nearly every run
        return np.array(list(map(float, texts)))
    column = Column(pl.Series(texts, dtype=pl.String), Origin("", range(len(texts))))
    return read_numbers(column).values


def widened(values: np.ndarray) -> Floats:
    """A float32 0.7 becomes 0.7, not 0.699999988, or it would miss a threshold of 0.7."""
    wide = values.astype(np.float64, copy=False)
    if values.dtype != np.float32:
        return wide
    short = wide.round(6)
    return np.where(short.astype(np.float32) == values, short, wide)


def _point_of_floats(column: Column, values: Floats) -> dict[MarkClue, SourceCell]:
    """A text file hands over floats only where it has seen their decimal point."""
    fractional = values[:_SAMPLE] > np.floor(values[:_SAMPLE])
    return (
        {"point": column.cell(int(fractional.argmax()))}
        if column.origin.separator and fractional.any()
        else {}
    )


def _from_text(column: Column, missing: Sequence[str], comma: bool) -> Numbers:
    """Polars reads the plain cells. Only the others, and those that may be doubtful, get a second look."""
    cells = column.cells
    opening = enumerate(cells.head(_SAMPLE).to_list())
    row, mark = next(
        ((row, m[1] or m[2]) for row, text in opening if (m := _SURE_MARK.fullmatch(text or ""))), (0, "")
    )
    plain = (cells.str.replace(",", ".", literal=True) if mark == "," else cells).cast(
        pl.Float64, strict=False
    )
    clues: dict[MarkClue, SourceCell] = (
        {"point" if mark == "." else "comma": column.cell(row)} if mark else {}
    )
    if mark == "." and plain.null_count() == cells.null_count():
        return Numbers(plain.to_numpy(), None, clues)
    odd = plain.is_null() & cells.is_not_null()
    if mark != ".":
        odd |= cells.str.contains(".", literal=True)
    if not mark:
        for row in (~odd & (plain.abs() >= 10)).arg_true().head(1):
            clues["whole"] = column.cell(row)
    rows = odd.arg_true().to_numpy()
    if not len(rows):
        return Numbers(plain.to_numpy(), None, clues)
    return _mended(column, plain.to_numpy(writable=True), rows, clues, missing, comma)


def _mended(
    column: Column,
    values: Floats,
    rows: np.ndarray,
    clues: dict[MarkClue, SourceCell],
    missing: Sequence[str],
    comma: bool,
) -> Numbers:
    text = column.cells.gather(rows).str.strip_chars()
    absent = text.is_in(["", *missing]) | text.str.to_lowercase().is_in(NOT_AVAILABLE)
    spelled = _spelled(text.set(absent, None), comma)
    values[rows] = spelled["value"].to_numpy()
    unreadable = np.zeros(len(values), dtype=bool)
    unreadable[rows] = (spelled["value"].is_null() & ~absent.fill_null(True)).to_numpy()
    for row, clue in (
        spelled.with_row_index()
        .drop_nulls("clue")
        .unique("clue", keep="first")
        .select("index", "clue")
        .rows()
    ):
        clues.setdefault(clue, column.cell(int(rows[row])))
    return Numbers(values, unreadable if unreadable.any() else None, clues)


def _spelled(text: pl.Series, comma: bool) -> pl.DataFrame:
    """Each text's value and the clue that it gives."""
    percent = pl.lit(False)
    if text.str.contains(r"[^0-9.,eE+-]|-$").any():
        text = text.str.normalize("NFKC")
        for pattern, replacement in _REWRITES:
            text = text.str.replace_all(pattern, replacement)
        percent, text = pl.lit(text.str.ends_with("%")), text.str.strip_suffix("%").str.strip_chars()
    cell, fits_point, fits_comma = pl.col("text"), pl.col("point"), pl.col("comma")
    frame = text.to_frame("text").with_columns(
        point=cell.str.contains(_WITH_POINT), comma=cell.str.contains(_WITH_COMMA)
    )
    digits = (
        pl.when(fits_comma & (~fits_point | comma))
        .then(cell.str.replace_many([".", " ", "'", ","], ["", "", "", "."]))
        .when(fits_point)
        .then(cell.str.replace_many([",", " ", "'"], [""]))
        .otherwise(cell)
    )
    clue = (
        pl.when(fits_point != fits_comma)
        .then(pl.when(fits_point).then(pl.lit("point")).otherwise(pl.lit("comma")))
        .when(fits_point & cell.str.contains("[.,]"))
        .then(pl.lit("doubtful"))
        .when(fits_point & cell.str.contains(r"[1-9]\d"))
        .then(pl.lit("whole"))
    )
    # Moving the exponent gives exactly 0.07 for 7%, which dividing by 100 does not always do.
    return frame.select(
        value=pl.when(percent).then(digits + "e-2").otherwise(digits).cast(pl.Float64, strict=False),
        clue=clue,
    )
