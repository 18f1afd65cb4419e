"""The model's inputs: which columns they are, and how they are read.

A feature is never fatal. A column that cannot serve is skipped and listed, and a cell that cannot be read is
missing.
"""

import fnmatch
import re
import tempfile
from collections.abc import Callable, Collection, Sequence
from contextlib import ExitStack
from dataclasses import dataclass, replace
from itertools import chain
from pathlib import Path

import numpy as np
import polars as pl

from reportgen.errors import InputError, named
from reportgen.loading import limits
from reportgen.loading.cells.coding import encode
from reportgen.loading.cells.dates import is_date
from reportgen.loading.cells.numbers import read_numbers
from reportgen.loading.identifiers import identifies_people, is_identifier
from reportgen.loading.names import folded, matches, nearest_column, positions
from reportgen.loading.opening import Input
from reportgen.loading.sources.delimited import Delimited
from reportgen.loading.sources.engines import Engine, Local
from reportgen.loading.sources.joining import Joined, shown
from reportgen.loading.sources.spool import Spool
from reportgen.loading.sources.streams import is_url
from reportgen.loading.sources.table import Chunk, Column, InputTable, as_text
from reportgen.options import Options
from reportgen.records.source import FeatureKind, SkipReason
from reportgen.tallies.rows import Categories, Feature, Floats

_NAMED_LIKE_AN_ID = re.compile(r"(^|[_.:-])(id|uuid|guid)$|^(index|row|rownum|row_number|unnamed:_\d+)$")
_ENOUGH_TO_TELL = 50
"""With fewer values, many distinct ones do not mean an id."""
_LARGEST = 1e150
_AN_ID = "(id)"


@dataclass(frozen=True)
class FeatureColumns:
    kinds: dict[str, FeatureKind]
    skipped: dict[str, SkipReason]
    missing: tuple[str, ...] = ()
    comma: bool = False
    plain: tuple[str, ...] = ()
    """The numeric ones that start with nothing but plain numbers."""
    unnamed: frozenset[str] = frozenset()
    """Those that only a pattern took."""

    def read(self, chunk: Chunk) -> dict[str, Feature]:
        return {name: self._column(name, chunk.columns[name]) for name in self.kinds}

    def _column(self, name: str, column: Column) -> Feature:
        if self.kinds[name] == "numbers":
            values = read_numbers(column, self.missing, self.comma or column.origin.separator == ";").values
            return np.where(huge, np.nan, values) if (huge := abs(values) > _LARGEST).any() else values
        if column.cells.dtype.is_nested():  # in a later file than the one that was looked at
            return Categories(np.zeros(len(column.cells), np.uint8), ("",))
        coded = encode(column, self.missing)
        texts = pl.Series(coded.values, dtype=pl.String)
        if name in self.unnamed:  # the first cells need not have shown any
            texts = texts.set(is_identifier(texts), _AN_ID)
        return Categories(coded.codes, tuple(texts.to_list()))

    def without(self, name: str) -> "FeatureColumns":
        """An id that is the rows' cluster is no feature."""
        if name not in self.kinds:
            return self
        kinds = {other: kind for other, kind in self.kinds.items() if other != name}
        plain = tuple(other for other in self.plain if other != name)
        return replace(self, kinds=kinds, plain=plain, skipped=self.skipped | {name: "id"})

    def engine_for(self, engine: Engine) -> Engine:
        """One that reads a text file's numeric features straight into numbers."""
        return _with_texts(engine, lambda table: replace(table, floats=self._floats(table, self.plain)))

    def _floats(self, table: Delimited, names: Sequence[str]) -> frozenset[int]:
        if table.separator == ";" or self.comma:
            return table.floats
        return table.floats | set(positions(names, table.header, table.name).values())


def _with_texts(engine: Engine, change: Callable[[Delimited], Delimited]) -> Engine:
    def changed(table: InputTable) -> InputTable:
        if isinstance(table, Joined):
            return replace(table, table=changed(table.table))
        return change(table) if isinstance(table, Delimited) else table

    return Local(list(map(changed, engine.tables))) if isinstance(engine, Local) else engine


def parsing_once(given: Input, options: Options, cleanup: ExitStack) -> Input:
    """With a spool for large text, which the survey fills and the passes over the features then read."""
    texts = [table.text.location for _, table in given.opened if isinstance(table, Delimited)]
    size = sum(Path(location).stat().st_size for location in texts if not is_url(location))
    if not options.features or size < limits.SPOOLED_FROM_BYTES:
        return given
    try:
        features = feature_columns(given, options)
        file = cleanup.enter_context(tempfile.TemporaryFile(buffering=0))  # noqa: SIM115
    except (InputError, OSError):  # a wrong option is refused after the survey, whose own faults come first
        return given
    names = [name for name in features.plain if name not in given.roles.names]

    def spooled(table: Delimited) -> Delimited:
        return replace(table, spool=Spool(file, features._floats(table, names)))

    return replace(given, engine=_with_texts(given.engine, spooled))


def feature_columns(given: Input, options: Options, expected: Collection[str] = ()) -> FeatureColumns:
    """Resolve the patterns. A column that is `expected`, as from earlier nights, may be absent."""
    if not options.features:
        return FeatureColumns({}, {})
    first, *others = given.engine.tables
    parts = [*given.roles.names, *options.id, *filter(None, (options.truth, options.models_by))]
    taken = {first.header[at] for name in parts if name == shown(name) for at in matches(name, first.header)}
    known = list(dict.fromkeys([*filter(str.strip, first.header), *expected]))
    skipped: dict[str, SkipReason] = {}
    wanted: dict[str, None] = {}
    asked: set[str] = set()
    for pattern in options.features:
        exact = (
            [known[at] for at in matches(pattern, known)] if pattern in known or _is_plain(pattern) else []
        )
        names = exact or [name for name in known if fnmatch.fnmatchcase(folded(name), folded(pattern))]
        if not names:
            remedy = nearest_column(pattern, known)
            raise InputError(
                f"No column of {first.name} fits --features {named(pattern)}. {remedy}", "features"
            )
        asked.update(exact)
        # A slice may be an input too, but only by its own name.
        barred = taken - set(given.roles.slices) if exact else taken
        skipped |= {name: "other_part" for name in exact if name in barred}
        wanted |= dict.fromkeys(name for name in names if name not in barred)
    headers = {table.header for table in (first, *others)}
    for name in wanted:
        if (found := {len(matches(name, header)) for header in headers}) != {1}:
            skipped[name] = "absent" if 0 in found else "unreadable"
    unnamed = [name for name in wanted if name not in asked and name not in skipped]
    long = given.bulky(unnamed)
    skipped |= {name: "free_text" if long[name] else "unreadable" for name in unnamed if name in long}
    missing = tuple(text.strip() for text in options.missing)
    kinds: dict[str, FeatureKind] = {}
    samples = _samples(given.engine.tables, [name for name in wanted if name not in skipped])
    for name, column in samples.items():
        match verdict := kind_of(name, column, missing):
            case "numbers" | "categories" if name not in asked and identifies_people(
                name, _present(column, missing)
            ):
                skipped[name] = "id"
            case "numbers" | "categories":
                kinds[name] = verdict
            case _:
                skipped[name] = verdict
    numeric = {name: samples[name].cells for name, kind in kinds.items() if kind == "numbers"}
    plain = [n for n, c in numeric.items() if c.cast(pl.Float64, strict=False).null_count() == c.null_count()]
    return FeatureColumns(
        kinds, skipped, missing, options.decimal == "comma", tuple(plain), frozenset(unnamed)
    )


def _is_plain(pattern: str) -> bool:
    return not re.search(r"[*?\[]", pattern)


def _samples(tables: Sequence[InputTable], names: Sequence[str]) -> dict[str, Column]:
    """The first cells of each column. Of text that starts blank, the first that are not."""
    first = (
        next((chunk for table in tables for chunk in table.chunks(names, limits.PREVIEW_ROWS)), None)
        if names
        else None
    )
    samples = {name: first.columns[name] for name in names} if first else {}
    blank = [name for name, column in samples.items() if _is_blank(column.cells)]
    later = chain.from_iterable(table.chunks(list(blank), limits.BATCH_ROWS) for table in tables)
    while blank and (chunk := next(later, None)):
        for name in [
            name for name in blank if name in chunk.columns and not _is_blank(chunk.columns[name].cells)
        ]:
            column = chunk.columns[name]
            samples[name] = replace(column, cells=column.cells.drop_nulls().head(limits.PREVIEW_ROWS))
            blank.remove(name)
    return samples


def _is_blank(cells: pl.Series) -> bool:
    return cells.dtype in (pl.String, pl.Null) and not (as_text(cells).str.strip_chars() != "").any()


def kind_of(name: str, column: Column, missing: Sequence[str]) -> FeatureKind | SkipReason:
    """What a sample of a column's cells shows it to be."""
    kind = column.cells.dtype
    if kind.is_nested() or kind in (pl.Binary, pl.Object):
        return "unreadable"
    if kind.is_temporal():
        return "date"
    texts = _present(column, missing)
    distinct = len(texts) >= _ENOUGH_TO_TELL and texts.n_unique() > len(texts) / 2
    if len(texts) and all(map(is_date, texts.head(10))):
        return "date"
    if distinct and named_like_an_id(name):
        return "id"
    numbers = read_numbers(column, missing)
    values = numbers.values[~np.isnan(numbers.values)]
    words = 0 if numbers.unreadable is None else int(numbers.unreadable.sum())
    if words <= len(values) and (kind.is_numeric() or not texts.str.contains(r"^0\d+$").any()):
        return "id" if distinct and _counts_the_rows(values) else "numbers"
    if not distinct:
        return "categories"
    return "free_text" if 2 * texts.str.contains(" ", literal=True).sum() > len(texts) else "id"


def _present(column: Column, missing: Sequence[str]) -> pl.Series:
    texts = as_text(column.cells).str.strip_chars().drop_nulls()
    return texts.filter(~texts.is_in(["", *missing]))


def named_like_an_id(name: str) -> bool:
    return bool(_NAMED_LIKE_AN_ID.search(folded(re.sub(r"(?<=[a-z])I(?=[dD]$)", "_I", name))))


def _counts_the_rows(values: Floats) -> bool:
    return bool((values == np.floor(values)).all() and (np.diff(values) > 0).all())


def rows_per_chunk(columns: int) -> int:
    return max(1, min(limits.BATCH_ROWS, 2 * limits.BATCH_VALUES // columns))
