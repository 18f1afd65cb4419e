"""A text file, wherever it lives and however it is packed, as blocks of whole UTF-8 lines."""

import codecs
import gzip
import os
import re
import zlib
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

import numpy as np
import polars as pl
from polars.io._expand_paths import _expand_paths

from reportgen.errors import InputError, cited
from reportgen.loading import limits

GZIP = b"\x1f\x8b"
_LARGEST_BLOCK = 5_000_000
_ROWS_OF_WIDE_BLOCKS = 1_500
_ENDING_BYTES = 65_536


def is_url(location: str) -> bool:
    return "://" in location


def objects(pattern: str) -> list[str]:
    """Those in object storage that fit. Polars has no public call for it, and a scan would fetch them all."""
    return sorted(_expand_paths(pattern).collect().to_series())


def block_size(rows: int, columns: int) -> int:
    """Bytes that hold about so many rows. Each block has a cost per column, so wide files get larger ones."""
    row = 12 * columns
    return min(max(256, rows * row), max(_LARGEST_BLOCK, min(_ROWS_OF_WIDE_BLOCKS * row, 4 * _LARGEST_BLOCK)))


def count_lines(block: bytes) -> int:
    return int(np.count_nonzero(np.frombuffer(block, np.uint8) == ord("\n")))


@dataclass(frozen=True)
class Text:
    location: str
    name: str
    encoding: str

    def blocks(self, size: int) -> Iterator[bytes]:
        """Each block ends a line. Every kind of line end has become a line feed."""
        for block in self._decoded(size):
            if not block.endswith(b"\n"):
                if len(block) - block.rfind(b"\n") > limits.LINE_BYTES:
                    raise InputError(
                        f"{self.name} has a line of over {limits.LINE_BYTES:,} bytes, the limit."
                    )
                block += b"\n"
            yield block

    def pieces(self) -> Iterator[bytes]:
        """The whole text, cut anywhere."""
        return self._decoded(_LARGEST_BLOCK)

    def unended_lines(self, first: int) -> list[str]:
        """The last lines, none before the `first`, of a file that stops without a line end; else none.

        Gzip has a checksum, and an object appears in its store only when whole, so neither is looked at.
        """
        if is_url(self.location):
            return []
        with Path(self.location).open("rb") as file:
            if file.read(2) == GZIP:
                return []
            start = max(0, file.seek(0, os.SEEK_END) - _ENDING_BYTES) // 4 * 4  # between UTF-16's characters
            file.seek(start)
            ending = file.read(2 * _ENDING_BYTES).decode(self.encoding, "ignore")
        return (
            []
            if ending.endswith(("\n", "\r"))
            else re.split(r"\r\n?|\n", ending)[1 if start else first - 1 :]
        )

    def beginning(self) -> bytes:
        return next(self._decoded(4096), b"")[:4096]

    def _decoded(self, size: int) -> Iterator[bytes]:
        try:
            pieces = self._remote(size) if is_url(self.location) else self._local(size)
            for index, piece in enumerate(pieces):
                if index == 0 and "\0" in piece[:8]:  # UTF-16 without its mark is valid UTF-8
                    raise UnicodeError
                yield (piece if index else piece.removeprefix("\ufeff")).encode()
        except UnicodeError:
            raise InputError(
                f"{self.name} is not {self.encoding} text. Name its encoding with --encoding, "
                "such as cp932, cp1252 or utf-16.",
                "encoding",
            ) from None
        except (OSError, EOFError, zlib.error, pl.exceptions.PolarsError) as error:
            reason = getattr(error, "strerror", None) or cited(error)
            if "invalid utf8" in reason:
                raise self._not_utf8() from None
            raise InputError(f"{self.name} cannot be read: {reason}") from None

    def _local(self, size: int) -> Iterator[str]:
        with Path(self.location).open("rb") as file:
            opener = gzip.open if file.read(2) == GZIP else open
        with opener(self.location, "rt", encoding=self.encoding) as text:
            while piece := text.read(size):
                piece += text.readline(limits.LINE_BYTES)
                yield piece

    def _remote(self, size: int) -> Iterator[str]:
        if codecs.lookup(self.encoding).name not in ("utf-8", "utf-8-sig"):
            raise self._not_utf8()
        for lines in pl.scan_lines(self.location, glob=False).collect_batches(chunk_size=size // 32):
            yield lines.to_series().str.join("\n").item().replace("\r", "\n") + "\n"

    def _not_utf8(self) -> InputError:
        return InputError(
            f"{self.name}: text in object storage must be UTF-8. Copy it here to use --encoding.", "encoding"
        )
