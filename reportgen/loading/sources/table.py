"""What every kind of table offers: a header, and chunks of rows whose cells can be pointed at."""

import json
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import Any, Protocol

import numpy as np
import polars as pl
from numpy.typing import NDArray

from reportgen.errors import InputError, named
from reportgen.loading import limits
from reportgen.tallies.rows import Mask

Selection = Mask | NDArray[np.int64]
Places = range | NDArray[np.int64]
AS_MISSING = "--missing COL=TEXT"
"""In a complaint about a cell, this becomes the very words that leave such cells out."""


@dataclass(frozen=True)
class SourceCell:
    """One cell, as a message names it."""

    file: str
    place: str
    column: str
    value: str

    def fault(self, complaint: str) -> str:
        shown = self.value if len(self.value) <= 80 else self.value[:77] + "..."
        if shown == self.value:
            complaint = complaint.replace(AS_MISSING, f"--missing {f'{self.column}={shown.strip()}'!r}")
        return f"{self.file}, {self.place}, column {named(self.column)}: {shown!r} {complaint}"


@dataclass(frozen=True)
class Origin:
    """Where a run of rows stands in its file."""

    file: str
    places: Places
    unit: str = "row"
    separator: str | None = None
    """Between the fields of a text file; it hints at the decimal mark."""

    def take(self, rows: slice | Selection) -> "Origin":
        places = self.places
        if isinstance(places, range):
            if isinstance(rows, slice):
                return replace(self, places=places[rows])
            places = np.arange(places.start, places.stop)
        return replace(self, places=places[rows])


@dataclass(frozen=True)
class Column:
    cells: pl.Series
    origin: Origin

    def cell(self, row: int) -> SourceCell:
        value, origin = self.cells.slice(row, 1).to_list()[0], self.origin
        place = f"{origin.unit} {origin.places[row]}"
        return SourceCell(origin.file, place, self.cells.name, "" if value is None else str(value))

    def take(self, rows: Selection) -> "Column":
        cells = self.cells.filter(rows) if rows.dtype == bool else self.cells.gather(rows)
        return Column(cells, self.origin.take(rows))

    def refuse(self, faulty: Mask, complaint: str) -> None:
        """Stop at the first faulty cell, if there is one."""
        if faulty.any():
            raise InputError(self.cell(int(faulty.argmax())).fault(complaint))


@dataclass(frozen=True)
class Chunk:
    """Some rows of the columns that were asked for, by the names they were asked for."""

    columns: Mapping[str, Column]
    height: int
    unmatched: Mask | None = None
    """The rows whose id the truth file lacks."""
    unpredicted: bool = False
    """Whether these are rows whose ids have no prediction: the truth file's, or those that a model lacks."""
    derived: Mapping[str, NDArray[Any]] = field(default_factory=dict)
    """By role, numbers that were worked out in shaping the rows. Batches carry them as they are."""

    def take(self, rows: NDArray[np.int64]) -> "Chunk":
        columns = {name: column.take(rows) for name, column in self.columns.items()}
        unmatched = None if self.unmatched is None else self.unmatched[rows]
        derived = {role: values[rows] for role, values in self.derived.items()}
        return Chunk(columns, len(rows), unmatched, self.unpredicted, derived)


class InputTable(Protocol):
    @property
    def name(self) -> str: ...

    @property
    def header(self) -> tuple[str, ...]: ...

    @property
    def height(self) -> int | None:
        """The number of rows, if it is known without reading them."""

    def chunks(self, names: Sequence[str], rows: int) -> Iterator[Chunk]:
        """The named columns, in chunks of at most so many rows, without the wholly empty rows."""


@dataclass(frozen=True)
class Wrapped:
    """The start of a table that passes another's chunks on, changed."""

    table: InputTable

    @property
    def name(self) -> str:
        return self.table.name

    @property
    def header(self) -> tuple[str, ...]:
        return self.table.header

    @property
    def height(self) -> int | None:
        return self.table.height


def chunks_of(frame: pl.DataFrame, origin: Origin, rows: int) -> Iterator[Chunk]:
    for start in range(0, frame.height, rows):
        part = frame if frame.height <= rows else frame.slice(start, rows)
        there = origin.take(slice(start, start + rows))
        columns = zip(part.columns, part.get_columns(), strict=True)
        yield Chunk({name: Column(cells, there) for name, cells in columns}, part.height)


def chosen(frame: pl.DataFrame, wanted: Mapping[str, int]) -> pl.DataFrame:
    return pl.DataFrame({name: frame.to_series(index) for name, index in wanted.items()})


def empty_rows(frame: pl.DataFrame) -> Mask | None:
    """The rows that hold nothing at all, or None. The first full column ends the search."""
    empty = np.ones(frame.height, dtype=bool)
    for cells in map(frame.to_series, np.argsort(frame.null_count().row(0), kind="stable").tolist()):
        if cells.dtype == pl.String and (cells < "!").any():  # only what starts with a space sorts so low
            blank = (cells.str.strip_chars() == "").fill_null(True)
        elif cells.dtype.is_float():
            blank = cells.is_nan().fill_null(True)
        elif cells.null_count():
            blank = cells.is_null()
        else:
            return None
        if not blank.any():
            return None
        empty &= blank.to_numpy()
    return empty if empty.any() else None


def without(rows: Mask | None, frame: pl.DataFrame, origin: Origin) -> tuple[pl.DataFrame, Origin]:
    return (frame, origin) if rows is None else (frame.filter(~rows), origin.take(~rows))


def texts(values: Iterable[Any]) -> pl.Series:
    """Python values of any mix of types, as a text file would hold them."""
    return pl.Series([value if type(value) is str else _text(value) for value in values], dtype=pl.String)


def _text(value: Any) -> str | None:
    if isinstance(value, list | tuple | dict | np.ndarray):
        return json.dumps(
            value, ensure_ascii=False, default=lambda item: getattr(item, "tolist", item.__str__)()
        )
    if value is None or type(value).__name__ in ("NAType", "NaTType") or value != value:
        return None
    return value.decode(errors="replace") if isinstance(value, bytes) else str(value)


def as_text(cells: pl.Series) -> pl.Series:
    """Single values of any type, as a text file would hold them."""
    if cells.dtype == pl.String:
        return cells
    if cells.dtype in (
        pl.Binary,
        pl.Duration,
        pl.Object,
        pl.List,
        pl.Array,
    ):  # which Polars cannot always cast
        return texts(cells.to_list()).alias(cells.name)
    return (cells.fill_nan(None) if cells.dtype.is_float() else cells).cast(pl.String)


def check_width(columns: int, file: str) -> None:
    if columns > limits.COLUMNS:
        raise InputError(f"{file} has {columns:,} columns; the limit is {limits.COLUMNS:,}.")
