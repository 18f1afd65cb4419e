"""JSON Lines and JSON. Every value is read as its text, so that a column may mix 1, 1.0 and "1"."""

import io
import itertools
import json
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
import polars as pl

from reportgen.errors import InputError
from reportgen.loading import limits
from reportgen.loading.names import loose, positions, tidy
from reportgen.loading.sources.frames import Frame
from reportgen.loading.sources.headers import Recognise
from reportgen.loading.sources.nesting import too_deep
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


def open_json(text: Text, recognise: Recognise) -> InputTable:
    opening = text.beginning().lstrip()
    if opening.startswith(b"[") or not _has_a_record_per_line(text, recognise):
        return _document(text)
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
    record = _parsed(first, 1, text.name)
    return isinstance(record, dict) and any(
        recognise(loose(key)) and not isinstance(value, list | dict) for key, value in record.items()
    )


def _document(text: Text) -> Frame:
    content = _parsed(_whole(text), 1, text.name)
    if isinstance(content, dict):
        content = _records_within(content, text.name)
    if not isinstance(content, list) or not all(isinstance(record, dict) for record in content):
        raise InputError(
            f'{text.name} must hold an array of objects, such as [{{"y_true": 1, "y_score": 0.9}}].'
        )
    keys = _keys(content)
    if not keys:
        raise InputError(f"{text.name} has no rows.")
    check_width(len(keys), text.name)
    _check_size(text.name, values=len(content) * len(keys))
    return Frame(text.name, tuple(map(tidy, keys)), _frame(content, keys), "record")


def _whole(text: Text) -> bytes:
    """Measured as it is unpacked, since a few megabytes of gzip can hold gigabytes."""
    pieces, size, values = [], 0, 0
    for piece in text.pieces():
        pieces.append(piece)
        size, values = size + len(piece), values + sum(map(piece.count, (b",", b"[", b"{")))
        _check_size(text.name, size, values)
    return b"".join(pieces)


def _check_size(file: str, size: int = 0, values: int = 0) -> None:
    if size > limits.JSON_BYTES or values > limits.JSON_VALUES:
        raise InputError(
            f"{file} is over the limit for one JSON document, {limits.JSON_BYTES / 1e6:g} MB or "
            f"{limits.JSON_VALUES:,} values. Save it as JSON Lines, CSV or Parquet, which have none."
        )


def _records_within(content: JsonObject, file: str) -> list[Any] | None:
    """From {"rows": [records]}, {"column": [values]} or {"column": {"index": value}}."""
    values = list(content.values())
    tables = [value for value in values if isinstance(value, list) and value and isinstance(value[0], dict)]
    if len(tables) == 1:
        return tables[0]
    if all(isinstance(value, dict) for value in values):
        indexes = _keys(values)
        _check_size(file, values=len(indexes) * len(values))
        return [{key: cells.get(index) for key, cells in content.items()} for index in indexes]
    if all(isinstance(value, list) and len(value) == len(values[0]) for value in values):
        return [dict(zip(content, row, strict=True)) for row in zip(*values, strict=True)]
    return None


def _records(block: bytes, first: int, file: str) -> Iterator[tuple[int, JsonObject]]:
    for line, text in enumerate(io.BytesIO(block), first):
        if text.strip():
            record = _parsed(text.rstrip(), line, file)
            if not isinstance(record, dict):
                raise InputError(f"{file}, line {line}: each line must be a JSON object.")
            yield line, record


def _parsed(text: bytes, line: int, file: str) -> Any:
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
