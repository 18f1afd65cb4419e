"""The sizes of a Parquet file's columns. Polars does not tell them, and loads a column to show one cell.

The footer is in Thrift's compact protocol, and its fields go by their numbers in parquet.thrift.
"""

import io
import os
from collections import Counter
from pathlib import Path
from typing import Any

_TRUE, _FALSE, _BYTE, _DOUBLE, _BINARY, _LIST, _STRUCT = 1, 2, 3, 7, 8, 9, 12
_ROW_GROUPS = 4


def first_row_group(location: str) -> tuple[int, Counter[str]]:
    """Its rows, and each column's bytes once unpacked. For a file that Polars has opened."""
    with Path(location).open("rb") as file:
        file.seek(-8, os.SEEK_END)
        length = int.from_bytes(file.read(4), "little")
        file.seek(-8 - length, os.SEEK_END)
        groups = _struct(io.BytesIO(file.read(length)), until=_ROW_GROUPS)[_ROW_GROUPS]
    sizes = Counter[str]()
    for details in (column[3] for group in groups for column in group[1] if 3 in column):
        sizes[details[3][0].decode(errors="replace")] += details[6]
    return sum(group[3] for group in groups), sizes


def _struct(stream: io.BytesIO, until: int | None = None) -> dict[int, Any]:
    """Of the list in the field `until`, only the first item is read, and nothing after it."""
    fields, number = dict[int, Any](), 0
    while number != until and (head := stream.read(1)[0]):
        number, kind = number + (head >> 4) if head >> 4 else _varint(stream) >> 1, head & 15
        fields[number] = kind == _TRUE if kind in (_TRUE, _FALSE) else _value(stream, kind, number == until)
    return fields


def _value(stream: io.BytesIO, kind: int, only_first: bool = False) -> Any:
    if kind == _STRUCT:
        return _struct(stream)
    if kind == _LIST:
        head = stream.read(1)[0]
        items = _varint(stream) if head >> 4 == 15 else head >> 4
        return [_value(stream, head & 15) for _ in range(min(items, 1) if only_first else items)]
    if kind in (_TRUE, _FALSE, _BYTE, _DOUBLE, _BINARY):
        return stream.read(_varint(stream) if kind == _BINARY else 8 if kind == _DOUBLE else 1)
    return _varint(stream) >> 1  # no number that is used here is negative


def _varint(stream: io.BytesIO) -> int:
    number = shift = 0
    while (byte := stream.read(1)[0]) >= 128:
        number, shift = number | (byte - 128) << shift, shift + 7
    return number | byte << shift
