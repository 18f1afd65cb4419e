"""The same work on Spark's executors. Rows stay there; only pickled surveys and tallies come back."""

import functools
import operator
import os
import pickle
import sys
from collections.abc import Callable, Generator, Iterable, Iterator, Sequence
from dataclasses import dataclass
from itertools import chain, islice
from typing import Any

import polars as pl

from reportgen.errors import InputError, cited
from reportgen.loading.names import positions, tidy
from reportgen.loading.sources.column_types import understood
from reportgen.loading.sources.engines import A, R
from reportgen.loading.sources.frames import IN_MEMORY
from reportgen.loading.sources.table import Chunk, InputTable, Origin, check_width, chunks_of

_RESULTS = "result binary"
_MOST_TASKS = 256
"""Each sends one tally, so this bounds the driver's memory."""


@dataclass(frozen=True)
class SparkFiles:
    """Each executor reads whole files with our own readers: Spark's would read some of them differently."""

    tables: Sequence[InputTable]

    def map(
        self, work: Callable[[Chunk], R], add: Callable[[R, R], R], names: Sequence[str], rows: int
    ) -> Generator[R, None, None]:
        session, tables = _session(), self.tables

        def on_executor(batches: Iterable[Any]) -> Iterator[Any]:
            own = (tables[index] for batch in batches for index in batch.column(0).to_pylist())
            return _sent((chunk for table in own for chunk in table.chunks(names, rows)), work, add)

        tasks = min(len(tables), _MOST_TASKS)
        return _received(session.range(len(tables), numPartitions=tasks).mapInArrow(on_executor, _RESULTS))


@dataclass(frozen=True)
class SparkFrame:
    """Both an engine and, for the first look at its rows, a table."""

    frame: Any
    name: str = IN_MEMORY
    height: None = None

    @property
    def tables(self) -> Sequence[InputTable]:
        return [self]

    @property
    def header(self) -> tuple[str, ...]:
        check_width(len(self.frame.columns), self.name)
        return tuple(map(tidy, self.frame.columns))

    def chunks(self, names: Sequence[str], rows: int) -> Iterator[Chunk]:
        """Only the first chunk: the driver never needs more."""

        def on_executor(batches: Iterable[Any]) -> Iterator[Any]:
            return _sent(_chunks(batches, names, rows, "sampled row"), lambda c: [c], operator.add)

        sampled = _received(self._selected(names).limit(rows).mapInArrow(on_executor, _RESULTS))
        return (chunk for chunks in sampled for chunk in chunks)

    def map(
        self, work: Callable[[Chunk], R], add: Callable[[R, R], R], names: Sequence[str], rows: int
    ) -> Generator[R, None, None]:
        def on_executor(batches: Iterable[Any]) -> Iterator[Any]:
            from pyspark import TaskContext

            context = TaskContext.get()
            unit = f"partition {context.partitionId() if context else 0}, row"
            return _sent(_chunks(batches, names, rows, unit), work, add)

        return _received(self._selected(names).coalesce(_MOST_TASKS).mapInArrow(on_executor, _RESULTS))

    def by_key(
        self, keys: Sequence[str], work: Callable[[Iterator[Chunk]], R], names: Sequence[str], rows: int
    ) -> list[R]:
        """The results for some parts of the rows. Rows that agree in the `keys` are in one part."""
        from pyspark.sql import functions

        def on_executor(batches: Iterable[Any]) -> Iterator[Any]:
            chunks = _chunks(batches, names, rows, "shuffled row")
            return _sent((chain([first], chunks) for first in islice(chunks, 1)), work, operator.add)

        places = (functions.trim(functions.col(f"c{names.index(key)}").cast("string")) for key in keys)
        return list(_received(self._selected(names).repartition(*places).mapInArrow(on_executor, _RESULTS)))

    def _selected(self, names: Sequence[str]) -> Any:
        """By position, because Spark gives dots and backticks in names a meaning, as in .pred_class."""
        from pyspark.sql import functions, types

        wanted = positions(names, self.header, self.name)
        frame = self.frame.toDF(*(f"c{index}" for index in range(len(self.header)))).dropna(how="all")
        fields = [frame.schema.fields[index] for index in wanted.values()]
        return frame.select(
            [
                functions.unwrap_udt(field.name)
                if isinstance(field.dataType, types.UserDefinedType)
                else functions.col(field.name)
                for field in fields
            ]
        ).toDF(*(f"c{index}" for index in range(len(fields))))


def _session() -> Any:
    try:
        from pyspark.errors import PySparkRuntimeError
        from pyspark.sql import SparkSession
    except ImportError:
        raise InputError(
            "--engine spark needs PySpark. Install reportgen with its spark extra.", "engine"
        ) from None
    # Otherwise the workers start whichever python3 is on the PATH, which may lack reportgen.
    os.environ.setdefault("PYSPARK_PYTHON", sys.executable)
    try:
        return SparkSession.builder.getOrCreate()
    except PySparkRuntimeError as error:
        raise InputError(f"Spark did not start. It needs Java 17 or later. {cited(error)}") from None


def _chunks(batches: Iterable[Any], names: Sequence[str], rows: int, unit: str) -> Iterator[Chunk]:
    """Spark's Arrow batches are small, so they are gathered into chunks of a useful size."""
    held: list[pl.DataFrame] = []
    done = 0

    def gathered() -> Iterator[Chunk]:
        frame = pl.DataFrame([understood(cells) for cells in pl.concat(held)])
        frame.columns = list(names)
        return chunks_of(frame, Origin(IN_MEMORY, range(done + 1, done + 1 + frame.height), unit), rows)

    for batch in batches:
        held.append(pl.DataFrame(batch))
        if (height := sum(frame.height for frame in held)) >= rows:
            yield from gathered()
            held, done = [], done + height
    if held:
        yield from gathered()


def _sent(chunks: Iterator[A], work: Callable[[A], R], add: Callable[[R, R], R]) -> Iterator[Any]:
    """One result per partition. Bad input travels as a value, or Spark would retry and bury the message."""
    import pyarrow

    outcome: R | InputError
    try:
        first = next(chunks, None)
        if first is None:
            return
        outcome = functools.reduce(add, map(work, chunks), work(first))
    except InputError as error:
        outcome = error
    yield pyarrow.record_batch({"result": pyarrow.array([pickle.dumps(outcome)], pyarrow.binary())})


def _received(results: Any) -> Generator[Any, None, None]:
    for row in results.collect():
        outcome = pickle.loads(row.result)
        if isinstance(outcome, InputError):
            raise outcome
        yield outcome
