"""Rows in any order become parts that hold whole lists. Locally they are held; Spark brings them together."""

import operator
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import closing
from dataclasses import dataclass
from functools import partial
from typing import Protocol

import numpy as np
import polars as pl

from reportgen.errors import InputError
from reportgen.loading import limits
from reportgen.loading.cells.marks import as_marks
from reportgen.loading.cells.missing import spellings_in
from reportgen.loading.cells.numbers import read_numbers
from reportgen.loading.sources.engines import Engine, R, in_threads
from reportgen.loading.sources.joining import ids_of
from reportgen.loading.sources.spark import SparkFrame
from reportgen.loading.sources.table import AS_MISSING, Chunk, Column
from reportgen.options import Options
from reportgen.tallies.rows import Floats
from reportgen.tasks.ranking.read.columns import Columns

_ROWS_OF_A_PART = 400_000
_ROWS_OF_A_LIST = 1.5
"""With fewer on average, a query's id only names a case."""

Compact = Callable[[Chunk], pl.DataFrame]
"""It keeps what is needed of a chunk, with the column `list`. A part also has `row`, their order if known."""


@dataclass(frozen=True)
class Source:
    engine: Engine
    columns: Columns


class Parts(Protocol):
    def map(self, work: Callable[[pl.DataFrame], R]) -> list[R]: ...


@dataclass(frozen=True)
class _Held:
    rows: pl.DataFrame

    def map(self, work: Callable[[pl.DataFrame], R]) -> list[R]:
        count = -(-self.rows.height // _ROWS_OF_A_PART)
        places = (self.rows["list"] % count).cast(pl.UInt16)
        parts = (self.rows.filter(places == place) for place in range(count))
        return list(in_threads(work, (part for part in parts if part.height)))


@dataclass(frozen=True)
class _Shuffled:
    frame: SparkFrame
    keys: Sequence[str]
    names: Sequence[str]
    compact: Compact

    def map(self, work: Callable[[pl.DataFrame], R]) -> list[R]:
        on_part = partial(_on_part, self.compact, work)
        return self.frame.by_key(self.keys, on_part, self.names, limits.rows_per_batch(len(self.names)))


def _on_part(compact: Compact, work: Callable[[pl.DataFrame], R], chunks: Iterator[Chunk]) -> R:
    return work(pl.concat(map(compact, chunks), how="diagonal_relaxed").with_columns(row=0))


def in_parts(readings: Sequence[tuple[Source, Sequence[str], Compact]]) -> Parts:
    """Of these columns of each source, made compact."""
    frames: list[pl.DataFrame] = []
    for source, names, compact in readings:
        if isinstance(source.engine, SparkFrame):
            return _Shuffled(source.engine, source.columns.lists, names, compact)
        for some in _each(source.engine, names, compact):
            frames += some
            if sum(frame.height for frame in frames) > limits.JOINED_ROWS:
                raise InputError(
                    f"The limit for a ranking is {limits.JOINED_ROWS:,} rows. Keep only each list's top "
                    "results, or pass a Spark frame."
                )
    if not frames:
        raise InputError(f"{readings[0][0].engine.tables[0].name} has no usable rows.")
    return _Held(pl.concat(frames, how="diagonal_relaxed", rechunk=False).with_row_index("row"))


def _each(engine: Engine, names: Sequence[str], compact: Compact) -> Iterator[list[pl.DataFrame]]:
    rows = limits.rows_per_batch(len(names))
    with closing(engine.map(partial(_in_a_list, compact), operator.add, names, rows)) as results:
        yield from results


def _in_a_list(compact: Compact, chunk: Chunk) -> list[pl.DataFrame]:
    return [compact(chunk)]


def key_of(names: Sequence[str], chunk: Chunk) -> pl.Series:
    first, *others = (ids_of(chunk.columns[name]) for name in names)
    return pl.select(pl.concat_str(first, *others, separator="\x1f")).to_series() if others else first


def pair_key() -> pl.Expr:
    """One number for an item in a list. The seeds differ, since lists and items may have the same ids."""
    return pl.col("list").hash(1) ^ pl.col("item").hash(2)


def _keys(names: Sequence[str], files: Mapping[str, str], chunk: Chunk) -> pl.DataFrame:
    model = files.get(chunk.columns[names[0]].origin.file, "")
    return (key_of(names, chunk).drop_nulls() + model).hash().alias("key").to_frame()


def lists_have_rows(source: Source, files: Mapping[str, str]) -> bool:
    """Whether the ids recur for one model. Shuffled rows may show that only near their end."""
    names = [*source.columns.lists, *filter(None, [source.columns.models_by])]
    keys, looked_at = pl.Series(dtype=pl.UInt64), 0
    for frames in _each(source.engine, names, partial(_keys, names, files)):
        keys = pl.concat([keys, *(frame["key"] for frame in frames)], rechunk=False)
        if len(keys) > limits.JOINED_ROWS:
            break
        if len(keys) > 2 * looked_at:
            looked_at = len(keys)
            if len(keys) >= _ROWS_OF_A_LIST * keys.n_unique():
                return True
    return len(keys) >= _ROWS_OF_A_LIST * keys.n_unique() > 0


def compact_rows(columns: Columns, files: Mapping[str, str], options: Options, chunk: Chunk) -> pl.DataFrame:
    """A row may be a result, a judgment or both. `files` gives each file's model, where they differ."""
    name, first = key_of(columns.lists, chunk), chunk.columns[columns.lists[0]]
    for column in (chunk.columns[own] for own in columns.lists if name.has_nulls()):
        column.refuse(ids_of(column).is_null().to_numpy(), "is empty, so its row belongs to no list.")
    numbers = {f"score{at}": _numbers(chunk.columns[own], options) for at, own in enumerate(columns.scores)}
    if columns.relevance:
        numbers["relevance"] = _numbers(as_marks(chunk.columns[columns.relevance]), options)
    elif not columns.scores:
        numbers["relevance"] = np.ones(chunk.height)
    cells = {"list": name.hash(), "name": name.cast(pl.Categorical)}
    if columns.items:
        item = key_of(columns.items, chunk)
        said = [own > 0 if role == "relevance" else ~np.isnan(own) for role, own in numbers.items()]
        nameless = item.is_null().to_numpy() & np.logical_or.reduce(said)
        chunk.columns[columns.items[0]].refuse(nameless, "is empty, so its row names no item.")
        cells["item"] = item.hash()
    if columns.models_by:
        cells["side"] = ids_of(chunk.columns[columns.models_by]).fill_null("").cast(pl.Categorical)
    elif files:
        cells["side"] = pl.repeat(files[first.origin.file], chunk.height, dtype=pl.Categorical, eager=True)
    return pl.DataFrame({**cells, **numbers}, nan_to_null=True)


def _numbers(column: Column, options: Options) -> Floats:
    comma = options.decimal == "comma" if options.decimal else column.origin.separator == ";"
    numbers = read_numbers(column, spellings_in(column.cells.name, options.missing), comma)
    if numbers.unreadable is not None:
        cell = column.cell(int(numbers.unreadable.argmax()))
        raise InputError(cell.fault(f"is not a number. If it stands for none, add {AS_MISSING}."), "missing")
    column.refuse(abs(numbers.values) > 1e150, "is too large; only finite numbers can be evaluated.")
    return numbers.values
