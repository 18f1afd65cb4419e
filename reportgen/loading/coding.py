"""A column of few distinct values as small codes, so that everything else is done once per value."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
import polars as pl
from numpy.typing import NDArray

from reportgen.errors import InputError
from reportgen.loading.tables.table import Column, Selection
from reportgen.tallies.rows import Floats, Indexes

_TIME_OF_DAY = (
    r"([\d日]),?(?:T|\s+)\d{1,2}:\d\d(?::\d\d(?:[.,]\d+)?)?"
    r"\s*(?:[AaPp][Mm])?\s*(?:Z|[A-Z]{3,4})?\s*(?:[+-]\d\d(?::?\d\d)?)?$"
)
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
        totals = dict.fromkeys(self.values, 0.0)
        for value, rows in zip(
            self.values, np.bincount(self.codes, count, len(self.values)).tolist(), strict=True
        ):
            totals[value] += rows
        return totals

    def through(self, table: Sequence[int], kind: type = np.intp) -> Indexes:
        """Each row's entry in a table that has one per value."""
        return np.array(table, dtype=kind).take(self.codes)


def encode(column: Column, missing: Sequence[str] = (), dates: bool = False) -> Coded:
    """With `dates`, the time of day is left off, or every timestamp would be a value of its own."""
    cells = column.cells
    if cells.dtype.is_nested() or cells.dtype == pl.Object:
        raise InputError(
            f"{column.origin.file}: the column {cells.name!r} holds lists, not single values. "
            "A list of class probabilities is named with --probabilities."
        )
    if dates and cells.dtype == pl.Datetime:
        cells = cells.dt.date()
    codes, values = _small_integers(cells) or _dictionary(_as_text(cells))
    values = values.str.strip_chars().str.normalize("NFC").fill_null("")
    if missing:
        spellings = [*missing, *(f"{text}.0" for text in missing)]
        values = values.set(values.is_in(spellings), "")
    if dates and values.str.contains(":", literal=True).any():
        days, values = _dictionary(values.str.replace(_TIME_OF_DAY, "$1"))
        codes = days[codes]
    return Coded(codes.astype(np.min_scalar_type(len(values)), copy=False), tuple(values))


def _as_text(cells: pl.Series) -> pl.Series:
    if cells.dtype.is_float():
        return cells.fill_nan(None).cast(pl.String)
    return cells.dt.to_string() if cells.dtype == pl.Duration else cells.cast(pl.String)


def _small_integers(cells: pl.Series) -> tuple[np.ndarray, pl.Series] | None:
    """Class codes such as 0 and 1 need no hashing: they are their own index."""
    if cells.null_count() or not (
        cells.dtype.is_integer() or cells.dtype.is_float() or cells.dtype == pl.Boolean
    ):
        return None
    numbers = cells.to_numpy()
    low, high = numbers.min().item(), numbers.max().item()
    if not 0 <= low <= high < 65_536:
        return None
    codes = numbers.astype(np.min_scalar_type(int(high)))
    if cells.dtype.is_float() and (codes != numbers).any():
        return None
    present = np.arange(int(low), int(high) + 1) if high - low <= 1 else np.flatnonzero(np.bincount(codes))
    if len(present) <= high:
        codes = np.searchsorted(present, np.arange(int(high) + 1)).astype(codes.dtype).take(codes)
    return codes, pl.Series(present).cast(cells.dtype).cast(pl.String)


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
