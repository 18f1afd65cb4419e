"""CSV and its kin. Polars reads regular blocks; the csv module takes over at the first irregular one."""

import csv
import io
import itertools
import re
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, replace

import numpy as np
import polars as pl

from reportgen.errors import InputError, named
from reportgen.loading.names import positions
from reportgen.loading.sources.headers import refuse_totals
from reportgen.loading.sources.spool import Block, Spool
from reportgen.loading.sources.streams import Text, block_size, count_lines
from reportgen.loading.sources.table import Chunk, Origin, Places, chosen, chunks_of, empty_rows, without

SPACES = " "
"""As a separator, any run of spaces and tabs."""
_QUOTED_OR_GAP = re.compile(rb'("[^"\n]*")|[ \t]+')
_SLOW_BYTES = 30_000_000
_BYTES_PER_CELL = 60
"""What Python spends on a text, apart from its characters."""

Piece = tuple[pl.DataFrame, Places]


@dataclass(frozen=True)
class Delimited:
    text: Text
    header: tuple[str, ...]
    separator: str
    fields: int
    """The header's, with the empty ones that a trailing separator adds."""
    first_line: int
    """The first line of data, counted from 1."""
    repeatable: bool = False
    """Whether a later line that equals the header can only be the header again."""
    pointed: frozenset[int] = frozenset()
    """The columns whose first rows show fractions with a decimal point."""
    floats: frozenset[int] = frozenset()
    """Those of them that Polars may read straight into numbers, which is twice as quick as through text."""
    spool: Spool | None = None
    height: None = None

    def expecting_numbers(self, names: Sequence[str]) -> "Delimited":
        return replace(self, floats=self.pointed & set(positions(names, self.header, self.name).values()))

    @property
    def name(self) -> str:
        return self.text.name

    def chunks(self, names: Sequence[str], rows: int) -> Iterator[Chunk]:
        wanted = positions(names, self.header, self.name)
        size, spool = block_size(rows, self.fields), self.spool
        if spool and spool.floats.intersection(wanted.values()) <= self.floats:
            blocks = spool.blocks(size, replace(self, floats=spool.floats)._blocks(size))
        else:
            blocks = self._blocks(size)
        for frame, origin in blocks:
            yield from chunks_of(chosen(frame, wanted), origin, rows)

    def _blocks(self, size: int) -> Iterator[Block]:
        parts = (self._data(*part) for part in self._parts(size))
        filled = (part for part in parts if part[0].height)
        for (frame, origin), following in itertools.pairwise(itertools.chain(filled, [None])):  # type: ignore[misc]
            if following is None:
                refuse_totals(frame, origin)
            yield frame, origin

    def _data(self, frame: pl.DataFrame, lines: Places) -> tuple[pl.DataFrame, Origin]:
        """Without empty rows, and without the header again, as in files joined end to end."""
        frame, origin = without(empty_rows(frame), frame, Origin(self.name, lines, "line", self.separator))
        if frame.height and frame.item(-1, 0) == "```":  # as when it was copied from a chat or a README
            frame, origin = frame.head(-1), origin.take(slice(-1))
        if self.separator == SPACES:
            self._refuse_short_rows(frame, origin)
        if (
            self.repeatable
            and set(frame.dtypes) == {pl.String}
            and (frame.to_series(len(self.header) - 1) == self.header[-1]).any()
        ):
            same = [
                pl.nth(i).str.strip_chars("\ufeff ") == name for i, name in enumerate(self.header) if name
            ]
            repeated = frame.select(pl.all_horizontal(same).fill_null(False)).to_series()
            return without(repeated.to_numpy(), frame, origin)
        return frame, origin

    def _refuse_short_rows(self, frame: pl.DataFrame, origin: Origin) -> None:
        last = frame.to_series(len(self.header) - 1)
        for row in (last.fill_null("") == "" if last.dtype == pl.String else last.is_null()).arg_true()[:1]:
            raise InputError(
                f"{self.name}, line {origin.places[row]}: too few fields, and between spaces nothing shows "
                "which is missing. Write NA in its place."
            )

    def _parts(self, size: int) -> Iterator[Piece]:
        blocks = _skip_lines(self.text.blocks(size), self.first_line - 1)
        if self.separator == SPACES:
            blocks = map(single_spaced, blocks)
        line, pending = self.first_line, b""
        for block in blocks:
            block = pending + block
            if b'"' in block and block.count(b'"') % 2 and len(pending) < size:
                pending = block  # the block ends inside a quoted cell
                continue
            frame, pending = self._regular(block), b""
            if frame is None:
                pending = block
                break
            lines = count_lines(block)
            yield frame, range(line, line + lines) if lines == frame.height else _first_lines(frame, line)
            line += lines
        if pending:
            yield from self._irregular(itertools.chain([pending], blocks), line)

    def _regular(self, block: bytes) -> pl.DataFrame | None:
        """Every column is parsed: Polars overlooks a row with too many fields when only some are."""
        if (
            self.separator != SPACES
            and b'"' in block  # one byte is found many times faster than two
            and b' "' in block
            and re.search(b'(?m)(?:^|[%b]) +"' % self.separator.encode(), block)
        ):
            return None
        first = block[: block.index(b"\n")]
        # Polars takes the width from the first line, so an unusual one needs a header above it.
        usual = b'"' not in first and first.count(self.separator.encode()) == self.fields - 1 > 0
        source = (
            block if usual else self.separator.join(map(str, range(self.fields))).encode() + b"\n" + block
        )
        for floats in dict.fromkeys([self.floats, frozenset()]):
            schema = {
                str(index): pl.Float64 if index in floats else pl.String for index in range(self.fields)
            }
            try:
                frame = pl.read_csv(source, has_header=not usual, separator=self.separator, schema=schema)
            except pl.exceptions.PolarsError:
                continue
            surplus = map(frame.to_series, range(len(self.header), frame.width))
            return None if any((cells.str.strip_chars() != "").any() for cells in surplus) else frame
        return None

    def _irregular(self, blocks: Iterable[bytes], line: int) -> Iterator[Piece]:
        records = self._records(blocks, line)
        schema = dict.fromkeys(map(str, range(len(self.header))), pl.String)
        while part := list(_at_most(records, _SLOW_BYTES)):
            lines, rows = zip(*part, strict=True)
            yield pl.DataFrame(rows, schema=schema, orient="row"), np.array(lines)

    def _records(self, blocks: Iterable[bytes], first: int) -> Iterator[tuple[int, list[str]]]:
        width, line = len(self.header), first
        padding = re.compile(rf'" +(?=[{self.separator}\n])')
        texts = (block.decode() for block in blocks)
        unpadded = texts if self.separator == SPACES else (padding.sub('"', text) for text in texts)
        lines = (line for text in unpadded for line in io.StringIO(text))
        reader = csv.reader(lines, delimiter=self.separator, skipinitialspace=True, strict=True)
        try:
            for row in reader:
                if len(row) > width and (extra := next(filter(str.strip, row[width:]), None)):
                    raise InputError(
                        f"{self.name}, line {line}: too many fields, {len(row)} where the header has {width} "
                        f"({extra[:60]!r} has no column). Quote any cell that holds {named(self.separator)}."
                    )
                yield line, row[:width] + [""] * (width - len(row))
                line = first + reader.line_num
        except csv.Error:
            raise InputError(f"{self.name}, line {line}: a quotation mark is not closed.") from None


def _at_most(records: Iterator[tuple[int, list[str]]], size: int) -> Iterator[tuple[int, list[str]]]:
    for line, row in records:
        yield line, row
        if (size := size - len("".join(row)) - _BYTES_PER_CELL * len(row)) < 0:
            return


def single_spaced(block: bytes) -> bytes:
    """Aligned columns, with one space between them and none at either end of a line."""
    if b"  " in block or b"\t" in block:
        block = _QUOTED_OR_GAP.sub(lambda found: found[1] or b" ", block)
    return block.replace(b" \n", b"\n").replace(b"\n ", b"\n").lstrip(b" ")


def _skip_lines(blocks: Iterator[bytes], lines: int) -> Iterator[bytes]:
    for block in blocks:
        start = 0
        while lines and start < len(block):
            start, lines = block.index(b"\n", start) + 1, lines - 1
        if start < len(block):
            yield block[start:]


def _first_lines(frame: pl.DataFrame, line: int) -> Places:
    """The line on which each row starts, when quoted cells hold line ends."""
    spans = frame.select(pl.sum_horizontal(pl.col(pl.String).str.count_matches("\n", literal=True)) + 1)
    heights = spans.to_series().to_numpy().astype(np.int64)
    lines: Places = line + heights.cumsum() - heights
    return lines
