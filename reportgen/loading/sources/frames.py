"""Tables whose cells already have types: Parquet files, and frames and arrays in memory."""

import itertools
from collections.abc import Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, field, replace
from typing import Any

import numpy as np
import polars as pl

from reportgen.errors import InputError, cited
from reportgen.loading import limits
from reportgen.loading.names import positions, tidy
from reportgen.loading.sources.column_types import is_foreign, understood
from reportgen.loading.sources.footers import first_row_group
from reportgen.loading.sources.streams import is_url
from reportgen.loading.sources.table import (
    Chunk,
    Origin,
    check_width,
    chunks_of,
    empty_rows,
    texts,
    without,
)
from reportgen.tallies.rows import Mask

IN_MEMORY = "the data"
_SLAB = 6
"""Chunks that are decoded at once, so that a row group is seldom decoded more than twice."""


@dataclass(frozen=True)
class Frame:
    name: str
    header: tuple[str, ...]
    rows: pl.DataFrame | pl.LazyFrame
    unit: str = "row"
    first_place: int = 1
    stored_height: int | None = None
    bulky: Mapping[str, bool] = field(default_factory=dict)
    """The columns known to hold long cells, and whether those are text."""
    uncopied: Mapping[int, Any] = field(default_factory=dict)
    """The caller's own arrays of long text. Until one is asked for, `rows` only says where it is empty."""

    @property
    def height(self) -> int | None:
        return self.rows.height if isinstance(self.rows, pl.DataFrame) else self.stored_height

    def chunks(self, names: Sequence[str], rows: int) -> Iterator[Chunk]:
        wanted = positions(names, self.header, self.name)
        columns = [
            (_series(name, self.uncopied[at]) if at in self.uncopied else pl.nth(at)).alias(name)
            for name, at in wanted.items()
        ]
        start, selected = 0, self.rows.select(columns)
        try:
            foreign = [name for name, kind in selected.collect_schema().items() if is_foreign(kind)]
            for frame in _parts(selected, self.height, rows):
                place = self.first_place + start
                origin = Origin(self.name, range(place, place + frame.height), self.unit)
                empty = empty_rows(frame)
                empty = None if empty is None else self._wholly_empty(empty, start)
                start += frame.height
                frame = frame.with_columns(understood(frame[name]) for name in foreign) if foreign else frame
                yield from chunks_of(*without(empty, frame, origin), rows)
        except (OSError, pl.exceptions.PolarsError) as error:
            raise InputError(f"{self.name} cannot be read: {cited(error)}") from None

    def _wholly_empty(self, empty: Mask, start: int) -> Mask | None:
        """The other columns are read only while a row is in doubt: numbers first, long cells last."""
        kinds = self.rows.collect_schema().dtypes()
        costs = [
            2 if name in self.bulky else int(not kind.is_numeric())
            for name, kind in zip(self.header, kinds, strict=False)
        ]
        for cost in sorted(set(costs)):
            places = [at for at, own in enumerate(costs) if own == cost]
            also = empty_rows(self.rows.lazy().select(pl.nth(places)).slice(start, len(empty)).collect())
            if also is None or not (empty := empty & also).any():
                return None
        return empty


def _parts(rows: pl.DataFrame | pl.LazyFrame, height: int | None, size: int) -> Iterator[pl.DataFrame]:
    """Slabs, where the rows can be addressed: Polars' own streaming reads far ahead in a wide file."""
    if height is None:
        yield from rows.lazy().collect_batches(chunk_size=size)
        return
    for start in range(0, height, _SLAB * size):
        slab = rows.slice(start, _SLAB * size)
        yield from (slab if isinstance(slab, pl.DataFrame) else slab.collect()).iter_slices(size)


def open_parquet(location: str, name: str) -> Frame:
    try:
        rows = pl.scan_parquet(location, glob=False, hive_partitioning=False)
        frame = from_polars(rows, name, rows.select(pl.len()).collect().item())
        height, sizes = (0, {}) if is_url(location) else first_row_group(location)
    except (OSError, pl.exceptions.PolarsError) as error:
        raise InputError(f"{name} cannot be read as Parquet: {cited(error)}") from None
    most, kinds = height * limits.longest_cell(height), rows.collect_schema()
    return replace(
        frame, bulky={tidy(own): kinds.get(own) == pl.String for own, size in sizes.items() if size > most}
    )


def open_frame(data: object) -> Frame:
    """A Polars, pandas or Arrow table, or a dict of arrays."""
    if isinstance(data, pl.DataFrame | pl.LazyFrame):
        return from_polars(data, IN_MEMORY)
    if isinstance(data, Mapping):
        _check_indexes(data)
        return from_columns(list(data.items()))
    if hasattr(data, "iloc") and hasattr(data, "columns"):
        return from_columns(pandas_columns(data))
    if hasattr(data, "__arrow_c_stream__") and hasattr(data, "schema"):
        return from_polars(pl.DataFrame(data), IN_MEMORY)
    raise InputError(
        f"A {type(data).__name__} cannot be evaluated. Give a path, a list of paths, "
        "a pandas, Polars or Spark frame, or a dict of arrays."
    )


def pandas_columns(table: Any) -> list[tuple[Any, Any]]:
    """A named index is a column too."""
    levels = [name for name in table.index.names if name is not None and name not in table.columns]
    return [*table.items(), *((name, table.index.get_level_values(name)) for name in levels)]


def _check_indexes(columns: Mapping[Any, Any]) -> None:
    """pandas would pair such rows by index and NumPy by position, so either would surprise someone."""
    indexed = [(name, values.index) for name, values in columns.items() if hasattr(values, "iloc")]
    distinct: list[tuple[Any, Any]] = []
    for second, theirs in indexed:
        if any(ours.equals(theirs) for _, ours in distinct):
            continue
        for first, ours in distinct:
            if _disagree(ours, theirs):
                raise InputError(
                    f"{first!r} and {second!r} have index labels in another order. Put them in one DataFrame "
                    "to pair rows by index, or pass .to_numpy() to pair them by position."
                )
        distinct.append((second, theirs))


def _disagree(ours: Any, theirs: Any) -> bool:
    """An index of 0, 1, 2 ... is no more than positions, unless the other has just those labels."""
    if len(ours) != len(theirs) or ours.nlevels != theirs.nlevels:
        return False
    shared = ours.isin(theirs)
    if any(np.array_equal(own, np.arange(len(own))) for own in (ours, theirs)):
        return bool(shared.all() and theirs.isin(ours).all())
    return not ours[shared].equals(theirs[shared])


def from_polars(rows: pl.DataFrame | pl.LazyFrame, name: str, height: int | None = None) -> Frame:
    header = tuple(map(tidy, rows.collect_schema().names()))
    check_width(len(header), name)
    return Frame(name, header, rows, stored_height=height)


def from_columns(columns: Sequence[tuple[object, Any]], source: str = IN_MEMORY) -> Frame:
    check_width(len(columns), source)
    header = tuple(tidy(str(name)) for name, _ in columns)
    long = {at: values for at, (_, values) in enumerate(columns) if _is_long_text(values)}
    series = [
        pl.Series(
            [True if isinstance(cell, str) and cell.strip() else None for cell in values], dtype=pl.Boolean
        )
        if at in long
        else _series(header[at], values)
        for at, (_, values) in enumerate(columns)
    ]
    if len({len(cells) for cells in series}) > 1:
        lengths = ", ".join(
            f"{name!r} has {len(cells):,}" for name, cells in zip(header, series, strict=True)
        )
        raise InputError(f"The columns differ in length: {lengths}.")
    rows = pl.DataFrame({str(i): cells for i, cells in enumerate(series)})
    return Frame(source, header, rows, bulky={header[at]: True for at in long}, uncopied=long)


def _is_long_text(values: Any) -> bool:
    is_column = isinstance(values, list) or len(getattr(values, "shape", ())) == 1
    if not is_column or isinstance(values, pl.Series):  # which Polars need not copy
        return False
    first = [len(cell) for cell in itertools.islice(values, limits.TELLING_ROWS) if isinstance(cell, str)]
    return bool(first) and sum(first) / len(first) > limits.longest_cell(len(values))


def _series(name: str, values: Any) -> pl.Series:
    if isinstance(values, pl.Series):
        return values
    if isinstance(values, str | bytes | Mapping | set) or not np.iterable(values):
        raise InputError(f"{name!r} must be an array of values, not a {type(values).__name__}.")
    if isinstance(values, np.ma.MaskedArray):
        return _unmasked(name, values)
    if not hasattr(values, "__array__"):
        return from_list(list(values))
    if getattr(getattr(values, "dtype", None), "tz", None):
        return _zoned(getattr(values, "dt", values))
    array = np.asarray(values)
    if array.ndim == 2 and array.shape[1] == 1:
        array = array[:, 0]
    if array.ndim > 2 or (array.ndim == 2 and array.shape[1] > limits.CLASSES):
        raise InputError(
            f"{name!r} has the shape {array.shape}; give one value, or one per class, for each row."
        )
    if array.dtype.kind == "M":
        days = array.astype("datetime64[D]")
        return pl.Series(
            days if ((days == array) | np.isnat(array)).all() else array.astype("datetime64[us]")
        )
    return pl.Series(array) if array.dtype.kind in "biuf" else texts(array.tolist())


def _unmasked(name: str, values: "np.ma.MaskedArray[Any, Any]") -> pl.Series:
    """A row with any masked value is missing."""
    cells, masked = _series(name, values.data), np.ma.getmaskarray(values)
    hidden = masked if masked.ndim == 1 else masked.any(axis=1)
    return cells.clear(len(cells)).zip_with(pl.Series(np.asarray(hidden)), cells)


def _zoned(times: Any) -> pl.Series:
    """pandas' times keep their zone, or an hour would occur twice when the clocks go back."""
    if zone := getattr(times.tz, "key", None) or getattr(times.tz, "zone", None):
        in_utc = pl.Series(np.asarray(times.tz_convert(None), "datetime64[us]"))
        return in_utc.dt.replace_time_zone("UTC").dt.convert_time_zone(zone)
    return _series("", times.tz_localize(None))


def from_list(values: Sequence[Any]) -> pl.Series:
    kinds = set(map(type, values)) - {type(None)}
    if kinds <= {float}:
        return pl.Series(values, dtype=pl.Float64)
    if kinds == {int}:
        with suppress(OverflowError, TypeError):  # an id of twenty digits
            return pl.Series(values, dtype=pl.Int64)
    return texts(values)
