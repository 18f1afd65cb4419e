"""A column of few distinct values as small codes, so that everything else is done once per value."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
import polars as pl
from numpy.typing import NDArray

from reportgen.errors import InputError, named
from reportgen.loading.cells.missing import spellings_in
from reportgen.loading.cells.printed import one_hot_codes, single_items, unwrapped
from reportgen.loading.names import tidy
from reportgen.loading.sources.table import Column, Selection, as_text
from reportgen.tallies.rows import Floats, Indexes
from reportgen.tallies.sketch import Hashes

_TIME_OF_DAY = (
    r"([\d日]),?(?:T|\s+)\d{1,2}:\d\d(?::\d\d(?:[.,]\d+)?)?"
    r"\s*(?:[AaPp][Mm])?\s*(?:Z|[A-Z]{3,4})?\s*(?:[+-]\d\d(?::?\d\d)?)?$"
)
_ISO_TIME = r"^[0-9]{4}-[0-9]{2}-[0-9]{2}[T ][0-9]{2}:"
"""The commonest case, which is cut short before the costly search for distinct values."""
_FEW = 4


@dataclass(frozen=True)
class Coded:
    codes: NDArray[np.unsignedinteger]
    values: tuple[str, ...]
    """Trimmed and normalised, so one may occur twice. An empty cell is ''."""

    def take(self, rows: Selection) -> "Coded":
        return Coded(self.codes[rows], self.values)

    def totals(self, count: Floats | None) -> dict[str, float]:
        """Rows per value."""
        if count is None and len(self.values) <= _FEW:
            amounts = [np.count_nonzero(self.codes == code) for code in range(len(self.values))]
        else:
            amounts = np.bincount(self.codes, count, len(self.values)).tolist()
        totals = dict.fromkeys(self.values, 0.0)
        for value, rows in zip(self.values, amounts, strict=True):
            totals[value] += float(rows)
        return totals

    def through(self, table: Sequence[int]) -> Indexes:
        """Each row's entry in a table that has one per value."""
        if list(table) == list(range(len(table))):
            return self.codes.astype(np.intp)
        entries: Indexes = np.array(table, dtype=np.intp)[self.codes]
        return entries


def encode(column: Column, missing: Sequence[str] = (), dates: bool = False) -> Coded:
    """With `dates`, the time of day is left off, or every timestamp would be a value of its own."""
    cells = one_hot_codes(single_items(column.cells))
    if cells.dtype.is_nested():
        raise InputError(
            f"{column.origin.file}: the column {named(cells.name)} holds lists, not single values. "
            "A list of class probabilities is named with --probabilities.",
            "probabilities",
        )
    if dates and cells.dtype == pl.Datetime:
        cells = cells.dt.date()
    elif dates and cells.dtype == pl.String and cells.head(1).str.contains(_ISO_TIME).any():
        cells = cells.str.head(10).zip_with(cells.str.contains(_ISO_TIME).fill_null(False), cells)
    codes, values = _small_integers(cells) or _dictionary(as_text(cells))
    if dates and values.str.contains(":", literal=True).any():
        days, values = _dictionary(values.str.strip_chars().str.replace(_TIME_OF_DAY, "$1"))
        codes = days[codes]
    missing = spellings_in(column.cells.name, missing)
    absent = {*missing, *(f"{text}.0" for text in missing)}
    texts = tuple("" if text in absent else text for text in map(unwrapped, map(tidy, values.to_list())))
    return Coded(codes.astype(np.min_scalar_type(len(texts)), copy=False), texts)


def _small_integers(cells: pl.Series) -> tuple[np.ndarray, pl.Series] | None:
    """Class codes such as 0 and 1 need no hashing: they are their own index."""
    kind = cells.dtype
    if cells.null_count() or not (kind.is_integer() or kind.is_float() or kind in (pl.Boolean, pl.Date)):
        return None
    numbers = cells.to_physical().to_numpy()
    low, high = numbers.min().item(), numbers.max().item()
    if not -32_768 < low <= high < 32_768:
        return None
    low, span = int(low), int(high) - int(low)
    codes = (numbers.astype(np.float64) - low if low else numbers).astype(np.min_scalar_type(span))
    if kind.is_float() and (numbers != np.floor(numbers)).any():
        return None
    present = np.arange(span + 1) if span <= 1 else np.flatnonzero(np.bincount(codes))
    if len(present) <= span:
        codes = np.searchsorted(present, np.arange(span + 1)).astype(codes.dtype)[codes]
    return codes, pl.Series(present + low).cast(kind).cast(pl.String)


def _dictionary(text: pl.Series) -> tuple[np.ndarray, pl.Series]:
    text = text.fill_null("")
    values = text.head(256).unique(maintain_order=True)
    if len(values) <= _FEW:  # comparing is several times quicker than hashing
        codes, found = np.zeros(len(text), np.uint8), 0
        for code, value in enumerate(values):
            same = text == value
            found += int(same.sum())
            if code:
                codes += same.to_numpy().view(np.uint8) * np.uint8(code)
        if found == len(text):
            return codes, values
    values = text.unique(maintain_order=True)
    return text.cast(pl.Enum(values)).to_physical().to_numpy(), values


def hashed(column: Column) -> Hashes:
    """A number for each id, the same in any letter case and for 7, 7.0 and "7". It is 0 for an empty cell."""
    cells = column.cells
    if cells.dtype.is_nested():
        raise InputError(f"{column.origin.file}: the column {named(cells.name)} holds lists, not ids.")
    text = as_text(cells)
    if not cells.dtype.is_integer() and text.str.contains(r"[^0-9]").any():
        text = text.str.strip_chars().str.strip_suffix(".0").str.to_lowercase()
    return np.asarray((text.hash() * (text != "").fill_null(False)).to_numpy(), np.uint64)
