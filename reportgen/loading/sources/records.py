"""JSON Lines and JSON. Every value is read as its text, so that a column may mix 1, 1.0 and "1"."""

import io
import itertools
import json
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import Any

import numpy as np
import polars as pl

from reportgen.errors import InputError, listed
from reportgen.loading import limits
from reportgen.loading.names import loose, positions, tidy
from reportgen.loading.sources.headers import Recognise
from reportgen.loading.sources.nesting import too_deep
from reportgen.loading.sources.paths import paths_within, value_at
from reportgen.loading.sources.streams import Text, block_size, count_lines
from reportgen.loading.sources.table import (
    Chunk,
    InputTable,
    Origin,
    check_width,
    chosen,
    chunks_of,
    empty_rows,
    texts,
    without,
)

JsonObject = dict[str, Any]
_PLACES = {
    "eval.task": "samples",  # Inspect
    "results.prompts": "results.results",  # promptfoo
    "results.stats.successes": "results.results",
    "stats.successes": "results",
}
"""Where a tool's document has its rows, by a field that tells the tool."""


@dataclass(frozen=True)
class JsonLines:
    text: Text
    keys: tuple[str, ...]
    height: None = None

    @property
    def name(self) -> str:
        return self.text.name

    @property
    def header(self) -> tuple[str, ...]:
        return tuple(map(tidy, self.keys))

    def chunks(self, names: Sequence[str], rows: int) -> Iterator[Chunk]:
        wanted, line = positions(names, self.header, self.name), 1
        for block in self.text.blocks(block_size(rows, 2 * len(self.keys))):
            lines = range(line, line + count_lines(block))
            frame, origin = self._read(block, lines)
            frame, origin = without(empty_rows(frame), frame, origin)
            yield from chunks_of(chosen(frame, wanted), origin, rows)
            line = lines.stop

    def records(self) -> Iterator[JsonObject]:
        line = 1
        for block in self.text.blocks(1_000_000):
            yield from (record for _, record in _records(block, line, self.name))
            line += count_lines(block)

    def _read(self, block: bytes, lines: range) -> tuple[pl.DataFrame, Origin]:
        _check_depth(block, lines.start, self.name)
        try:
            frame = pl.read_ndjson(block, schema=dict.fromkeys(self.keys, pl.String))
            if frame.height == len(lines):
                return frame, Origin(self.name, lines, "line")
        except pl.exceptions.PolarsError:
            pass  # Python's reader accepts the NaN that Python writes, and can name a broken line
        numbered = dict(_records(block, lines.start, self.name))
        places = np.fromiter(numbered, np.int64)
        return _frame(list(numbered.values()), self.keys), Origin(self.name, places, "line")


@dataclass(frozen=True)
class Records:
    """Objects in memory, of which only the columns that are asked for become text."""

    name: str
    header: tuple[str, ...]
    rows: Sequence[JsonObject]
    paths: Mapping[str, str]
    """Where each column's value is in a row."""
    about: JsonObject = field(default_factory=dict)
    """The document around the rows."""
    place: str = ""
    """The path to the rows in it."""

    @property
    def height(self) -> int:
        return len(self.rows)

    def records(self) -> Iterator[JsonObject]:
        return iter(self.rows)

    def chunks(self, names: Sequence[str], rows: int) -> Iterator[Chunk]:
        paths = {
            name: self.paths[self.header[at]] for name, at in positions(names, self.header, self.name).items()
        }
        for start in range(0, len(self.rows), rows):
            part = self.rows[start : start + rows]
            frame = pl.DataFrame(
                {name: texts(value_at(row, own) for row in part) for name, own in paths.items()}
            )
            origin = Origin(self.name, range(start + 1, start + 1 + len(part)), "record")
            empty = np.array([all(value in (None, "") for value in row.values()) for row in part])
            yield from chunks_of(*without(empty if empty.any() else None, frame, origin), rows)

    def from_the_top(self, names: Iterable[str]) -> "Records":
        """With a column for each name that starts with the path to the rows."""
        start = f"{self.place}."
        inner = {name: name.removeprefix(start) for name in names if self.place and name.startswith(start)}
        first = self.rows[: limits.PREVIEW_ROWS]
        paths = {
            name: path
            for name, path in inner.items()
            if name not in self.header and any(value_at(row, path) is not None for row in first)
        }
        return replace(self, header=(*self.header, *paths), paths={**self.paths, **paths})


def records_table(name: str, rows: Sequence[JsonObject], about: JsonObject, place: str) -> Records:
    keys = _keys(rows)
    if not keys:
        raise InputError(f"{name} has no rows.")
    check_width(len(keys), name)
    return Records(name, tuple(map(tidy, keys)), rows, {tidy(key): key for key in keys}, about, place)


def open_json(text: Text, recognise: Recognise) -> InputTable:
    opening = text.beginning().lstrip()
    if opening.startswith(b"[") or not _has_a_record_per_line(text, recognise):
        return _document(text, recognise)
    block = next(text.blocks(1_000_000))
    keys = _keys(
        [record for _, record in itertools.islice(_records(block, 1, text.name), limits.PREVIEW_ROWS)]
    )
    check_width(len(keys), text.name)
    return JsonLines(text, keys)


def _has_a_record_per_line(text: Text, recognise: Recognise) -> bool:
    """As opposed to one object that holds all the rows, as pandas writes by default."""
    lines = (line.strip() for block in text.blocks(65_536) for line in io.BytesIO(block))
    first, *others = itertools.islice(filter(None, lines), 2)
    if others:
        return others[0].startswith(b"{") or first.endswith(b"}")
    record = parsed(first, 1, text.name)
    return (
        isinstance(record, dict)
        and not _known_place(record)
        and any(recognise(loose(key)) and not isinstance(value, list | dict) for key, value in record.items())
    )


def _document(text: Text, recognise: Recognise) -> Records:
    content = parsed(_whole(text), 1, text.name)
    place, rows = _rows_within(content, recognise, text.name) if isinstance(content, dict) else ("", content)
    if not isinstance(rows, list) or not all(isinstance(record, dict) for record in rows):
        raise InputError(
            f'{text.name} must hold an array of objects, such as [{{"y_true": 1, "y_score": 0.9}}].'
        )
    table = records_table(text.name, rows, content if place else {}, place)
    check_size(text.name, values=len(rows) * len(table.header))
    return table


def _whole(text: Text) -> bytes:
    """Measured as it is unpacked, since a few megabytes of gzip can hold gigabytes."""
    pieces, size, values = [], 0, 0
    for piece in text.pieces():
        pieces.append(piece)
        size, values = size + len(piece), values + sum(map(piece.count, (b",", b"[", b"{")))
        check_size(text.name, size, values)
    return b"".join(pieces)


def check_size(file: str, size: int = 0, values: int = 0) -> None:
    if size > limits.JSON_BYTES or values > limits.JSON_VALUES:
        raise InputError(
            f"{file} is over the limit for one JSON document, {limits.JSON_BYTES / 1e6:g} MB or "
            f"{limits.JSON_VALUES:,} values. Save it as JSON Lines, CSV or Parquet, which have none."
        )


def _rows_within(content: JsonObject, recognise: Recognise, file: str) -> tuple[str, Any]:
    """An array of objects, with its path; or rows from {"column": [values]} or {"column": {index: value}}."""
    if place := _known_place(content):
        return place, value_at(content, place) or []
    values = list(content.values())
    found = ((path, value_at(content, path)) for path in paths_within([content]))
    arrays = {path: own for path, own in found if isinstance(own, list) and own and isinstance(own[0], dict)}
    if all(isinstance(value, dict) for value in values) and (
        not arrays or (len(values) > 1 and all(value.keys() == values[0].keys() for value in values))
    ):
        indexes = _keys(values)
        check_size(file, values=len(indexes) * len(values))
        return "", [{key: cells.get(index) for key, cells in content.items()} for index in indexes]
    if arrays:
        place = _likeliest(arrays, recognise, file)
        return place, arrays[place]
    if all(isinstance(value, list) and len(value) == len(values[0]) for value in values):
        return "", [dict(zip(content, row, strict=True)) for row in zip(*values, strict=True)]
    return "", None


def _known_place(content: JsonObject) -> str | None:
    return next((place for sign, place in _PLACES.items() if value_at(content, sign) is not None), None)


def _likeliest(arrays: Mapping[str, list[JsonObject]], recognise: Recognise, file: str) -> str:
    """Never by its length: the longer may be the training rows."""
    paths = list(arrays)
    paths = [path for path in paths if any(recognise(loose(key)) for key in arrays[path][0])] or paths
    paths = [path for path in paths if recognise(loose(path))] or paths
    paths = [path for path in paths if "." not in path] or paths
    if len(paths) > 1:
        raise InputError(
            f"{file} holds several arrays of objects: {listed(paths)}. Start a column's name with the one "
            f"that is meant, as in {f'{paths[-1]}.{list(arrays[paths[-1]][0] or [None])[-1]}'!r}."
        )
    return paths[0]


def _records(block: bytes, first: int, file: str) -> Iterator[tuple[int, JsonObject]]:
    for line, text in enumerate(io.BytesIO(block), first):
        if text.strip():
            record = parsed(text.rstrip(), line, file)
            if not isinstance(record, dict):
                raise InputError(f"{file}, line {line}: each line must be a JSON object.")
            yield line, record


def parsed(text: bytes, line: int, file: str) -> Any:
    _check_depth(text, line, file)
    try:
        return json.loads(text)
    except json.JSONDecodeError as error:
        raise InputError(f"{file}, line {line + error.lineno - 1}: this is not JSON ({error.msg}).") from None
    except ValueError:
        raise InputError(f"{file}, line {line}: this JSON holds too long a number.") from None


def _check_depth(text: bytes, line: int, file: str) -> None:
    if text.count(b"[") + text.count(b"{") > limits.JSON_DEPTH and (later := too_deep(text)) is not None:
        raise InputError(
            f"{file}, line {line + later}: this JSON is nested too deeply; the limit is {limits.JSON_DEPTH}."
        )


def _keys(records: Sequence[JsonObject]) -> tuple[str, ...]:
    return tuple(dict.fromkeys(itertools.chain.from_iterable(records)))


def _frame(records: Sequence[JsonObject], keys: Sequence[str]) -> pl.DataFrame:
    return pl.DataFrame({str(i): texts(record.get(key) for record in records) for i, key in enumerate(keys)})
