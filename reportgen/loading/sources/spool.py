"""A text file's parsed blocks in a temporary file, so that later passes need not parse it again."""

import io
from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from typing import IO

import polars as pl

from reportgen.loading import limits
from reportgen.loading.sources.table import Origin

Block = tuple[pl.DataFrame, Origin]


@dataclass
class Spool:
    file: IO[bytes]
    """Unbuffered, and shared by all the tables of an input."""
    floats: frozenset[int]
    """The columns that are kept as numbers."""
    kept: dict[int, list[tuple[int, int, Origin]]] = field(default_factory=dict)
    """By the size that blocks were read in: where each starts, its length, and its origin."""

    def blocks(self, size: int, parsed: Iterable[Block]) -> Iterator[Block]:
        """`parsed` is only started if no earlier pass went through to its end."""
        if size in self.kept:
            return self._read(self.kept[size])
        return self._keeping(size, parsed)

    def _read(self, places: Sequence[tuple[int, int, Origin]]) -> Iterator[Block]:
        for start, length, origin in places:
            self.file.seek(start)
            yield pl.read_ipc(self.file.read(length)), origin

    def _keeping(self, size: int, parsed: Iterable[Block]) -> Iterator[Block]:
        places, is_whole = [], True
        for frame, origin in parsed:
            yield frame, origin
            if is_whole and (place := self._write(frame)):
                places.append((*place, origin))
            else:
                is_whole = False
        if is_whole:
            self.kept[size] = places

    def _write(self, frame: pl.DataFrame) -> tuple[int, int] | None:
        """None without room for it, which only costs time."""
        start = self.file.seek(0, io.SEEK_END)
        if start + frame.estimated_size() <= limits.SPOOLED_BYTES:
            with suppress(OSError, pl.exceptions.PolarsError):
                frame.write_ipc(self.file)
                return start, self.file.tell() - start
        return None
