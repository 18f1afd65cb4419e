"""How a text file is laid out: its separator and its header, found together from its first lines."""

import csv
import io
import itertools
import re
from collections.abc import Iterable, Iterator, Sequence
from typing import NamedTuple

from reportgen.errors import InputError
from reportgen.loading import limits
from reportgen.loading.sources.delimited import SPACES, Delimited, single_spaced
from reportgen.loading.sources.headers import SEARCHED_ROWS, Expected, Heading, TextRows, find_heading
from reportgen.loading.sources.streams import Text

_SEPARATORS = (",", ";", "\t", "|")
_FRACTION = re.compile(r"-?(0\.0*[1-9]\d*|\d+\.(?=0*[1-9])(\d{1,2}|\d{4,}))([eE][+-]?\d+)?")


class Splitting(NamedTuple):
    heading: Heading
    separator: str
    rows: list[list[str]]
    last_lines: list[int]
    """Of each row."""


def open_delimited(text: Text, expected: Expected) -> Delimited:
    """The right separator shows the known names. Spaces are tried last, since titles and labels hold them."""
    csv.field_size_limit(max(csv.field_size_limit(), limits.LINE_BYTES))
    lines = _opening_lines(text)
    separators = [mark for mark in _SEPARATORS if mark == "," or any(mark in line for line in lines)]
    best = _best(each for mark in separators for each in _splittings(lines, mark, expected, text.name))
    if best is None or not "".join(lines).strip("".join(_SEPARATORS) + " \n"):
        raise InputError(f"{text.name} is empty.")
    _, regular, _ = best.heading.fitness
    if not regular:
        spaced = _best(_splittings(_spaced_lines(lines, expected), SPACES, expected, text.name))
        if spaced and spaced.heading.fitness[:2] > best.heading.fitness[:2] and _is_a_table(spaced):
            best = spaced
    heading, separator, rows, last_lines = best
    if heading.fault:
        raise heading.fault
    last_line = last_lines[heading.start - 1] if heading.start else 0
    data = [row for row in rows[heading.start :] if row]
    own_header = [] if expected.columns else rows[heading.start - 1]
    index = ("",) if _has_row_names(own_header, data, separator, lines[last_line:]) else ()
    fields = len(index) + max(len(own_header), len(heading.names))
    return Delimited(
        text,
        index + heading.names,
        separator,
        fields,
        last_line + 1,
        not heading.could_be_data,
        _pointed(data),
    )


def _best(splittings: Iterable[Splitting]) -> Splitting | None:
    return max(splittings, key=lambda splitting: splitting.heading.fitness, default=None)


def _splittings(lines: Sequence[str], separator: str, expected: Expected, file: str) -> Iterator[Splitting]:
    """Also line by line, in case a title opens a quotation and never ends it."""
    reader = csv.reader(lines, delimiter=separator, skipinitialspace=True)
    ways = [[(row, reader.line_num) for row in reader]]
    if len(ways[0]) < len(lines):
        split = (csv.reader([line], delimiter=separator, skipinitialspace=True) for line in lines)
        ways.append([(next(row), number) for number, row in enumerate(split, 1)])
    for way in ways:
        rows = [row for row, _ in way]
        if (
            separator == SPACES
            and rows
            and _has_row_names(rows[0], [*filter(None, rows[1:])], SPACES, lines[1:])
        ):
            rows[0] = ["", *rows[0]]  # or the header would be too narrow to be found
        if heading := find_heading(rows, expected, file):
            yield Splitting(heading, separator, rows, [line for _, line in way])


def _spaced_lines(lines: Sequence[str], expected: Expected) -> list[str]:
    """NumPy's savetxt writes the header as a comment."""
    spaced = [single_spaced(line.encode()).decode() for line in lines]
    if expected.columns:
        return [f'"# "{line[1:]}' if line.startswith("# ") else line for line in spaced]
    comments = len(list(itertools.takewhile(lambda line: line.startswith("# "), spaced)))
    return [
        line[2:] if at == comments - 1 else "\n" if at < comments else line for at, line in enumerate(spaced)
    ]


def _is_a_table(spaced: Splitting) -> bool:
    """As opposed to one column of sentences."""
    widths = [len(row) for row in spaced.rows[spaced.heading.start :] if row]
    names = len(spaced.heading.names)
    return names > 1 and 2 * (widths.count(names) + widths.count(names + 1)) > len(widths)


def _has_row_names(header: Sequence[str], data: TextRows, separator: str, lines: Sequence[str]) -> bool:
    """R's write.table and printed frames start each row with its name, and give that column no header."""
    quoted = all(line.startswith('"') for line in lines if line.strip())
    numbered = separator == SPACES and all(row[0].isdigit() for row in data)
    return (
        bool(header)
        and len(data) > 1
        and all(len(row) == len(header) + 1 and row[-1] for row in data)
        and (quoted or numbered)
        and len({row[0] for row in data}) == len(data)
    )


def _pointed(rows: Iterable[Sequence[str]]) -> frozenset[int]:
    sample = itertools.islice(rows, 20)
    return frozenset(index for row in sample for index, cell in enumerate(row) if _FRACTION.fullmatch(cell))


def _opening_lines(text: Text) -> list[str]:
    """Enough to hold the header, even one of many lines; fewer lines where they are very long."""
    lines: list[str] = []
    for count, block in enumerate(text.blocks(16_384)):
        lines += io.StringIO(block.decode())
        if len(lines) >= _header_lines(lines) + SEARCHED_ROWS or count >= 8:
            break
    return lines[: _header_lines(lines) + SEARCHED_ROWS]


def _header_lines(lines: Sequence[str]) -> int:
    """The further lines that quoted cells add to the first row."""
    quotes = itertools.accumulate(line.count('"') for line in lines)
    return next((at for at, seen in enumerate(quotes) if seen % 2 == 0), len(lines))
