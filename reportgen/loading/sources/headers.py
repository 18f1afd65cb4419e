"""Telling the header and the rows of data from the titles, notes and totals that people put around them."""

import re
import statistics
from collections.abc import Callable, Sequence
from dataclasses import dataclass

import polars as pl

from reportgen.errors import InputError
from reportgen.loading.names import loose, matches, tidy
from reportgen.loading.sources.table import Origin, check_width

SEARCHED_ROWS = 100
TOTALS = frozenset({"total", "totals", "grandtotal", "sum", "合計", "総計", "summe", "gesamt"})
MATRIX_SIDES = ("rows", "columns")
_DATUM = re.compile(r"[-+]?[\d.,]+(e[-+]?\d+)?|true|false|", re.IGNORECASE)
_ABSENT = re.compile(r"na|nan|null|none|#?n/a|\?", re.IGNORECASE)
_RULE = re.compile(r"[-=+:| ]*(---|:-|-:)[-=+:| ]*|[= ]*===[= ]*")

TextRows = Sequence[Sequence[str]]
Recognise = Callable[[str], bool]
"""Whether a cell is the name of a column that the user or a convention would look for."""


class NoHeaderError(InputError):
    def __init__(self, file: str, row: int, columns: int) -> None:
        self.cause = f"{file} seems to have no header: row {row} looks like the rows below it."
        remedy = f"Name its {columns:,} columns with --columns, as in --columns y_true,y_pred."
        super().__init__(f"{self.cause} {remedy}", "columns")


@dataclass(frozen=True)
class Expected:
    """What the options say about a file's header."""

    recognise: Recognise
    columns: tuple[str, ...] = ()
    """If there are any, the file has no header."""
    truth: str | None = None


@dataclass(frozen=True)
class Heading:
    start: int
    """The first row of data."""
    names: tuple[str, ...]
    """Without the empty cells at its end."""
    fitness: tuple[int, bool, int]
    """To choose between ways of splitting the same lines."""
    could_be_data: bool = False
    """Then a later row that equals the header is data."""
    fault: InputError | None = None
    """Held back, because another way of splitting the lines may be chosen."""


def find_heading(rows: TextRows, expected: Expected, file: str) -> Heading | None:
    """None if there is nothing in the rows."""
    widths = [_width(row) for row in rows]
    if not any(widths):
        return None
    check_width(max(widths), file)
    return (_named_by_option if expected.columns else _named_by_row)(rows, widths, expected, file)


def _named_by_row(rows: TextRows, widths: Sequence[int], expected: Expected, file: str) -> Heading:
    """The row with the most known names; among equals, the first that is as wide as the data below it."""
    usual = statistics.median_high(width for width in widths if width)

    def rank(index: int) -> tuple[int, bool, bool, int]:
        filled = [cell for cell in rows[index] if cell.strip()]
        known = {loose(cell) for cell in filled if not _DATUM.fullmatch(cell)}
        followed = index + 1 < len(rows) and widths[index + 1] > 0
        wide = widths[index] >= usual and 2 * len(filled) > usual
        return sum(map(expected.recognise, known)), wide, wide and followed, -index

    best = max((index for index, width in enumerate(widths) if width), key=rank)
    names = tuple(tidy(cell) for cell in rows[best][: widths[best]])
    first = next(i for i in range(best + 1) if tuple(map(tidy, rows[i][: widths[i]])) == names)
    stranded = [index for index in range(first) if widths[index] == len(names) > 1 and _is_data(rows[index])]
    start = first + 1 + any(_RULE.fullmatch(" ".join(row)) for row in rows[first + 1 : first + 2])
    columns = _columns_below(names, rows[start:])
    could_be_data = _could_be_data(names, columns)
    fault: InputError | None = None
    if could_be_data and not _is_meant_as_header(names, columns, expected.truth):
        fault = NoHeaderError(file, first + 1, len(names))
    elif stranded:  # as sorting a whole file leaves; it must not pass for a title
        fault = InputError(
            f"{file}: row {stranded[0] + 1} looks like data, but stands above the header in row "
            f"{first + 1}. Move the header to the top."
        )
    return Heading(start, names, (rank(best)[0], len(names) == usual > 1, len(names)), could_be_data, fault)


def _named_by_option(rows: TextRows, widths: Sequence[int], expected: Expected, file: str) -> Heading:
    """Only comments, and the very same names, may stand above the data."""
    names = tuple(map(tidy, expected.columns))
    filled = [index for index, width in enumerate(widths) if width]
    data = [index for index in filled if not rows[index][0].startswith("# ")] or filled
    start, width, fault = data[0], max(widths[index] for index in data), None
    first = tuple(map(tidy, rows[start]))
    fits = width <= len(names) <= max(len(rows[index]) for index in data)
    if not fits:
        fault = InputError(f"--columns names {len(names):,} columns, but {file} has {width:,}.", "columns")
    elif [*map(loose, first[: len(names)])] == [*map(loose, names)]:
        start += 1
    elif _is_plainly_header(first, _columns_below(first, rows[start + 1 :]), expected.recognise):
        fault = InputError(
            f"{file}: row {start + 1} looks like a header, and --columns is for a file without one. "
            "Name the file's own columns with --truth and --prediction or --score.",
            "columns",
        )
    usual = statistics.median_high(widths[index] for index in data)
    return Heading(start, names, (fits, usual > 1, width), could_be_data=True, fault=fault)


def _columns_below(names: Sequence[str], rows: TextRows) -> list[list[str]]:
    """Each column's cells that hold something, in the rows that do not repeat the header."""
    others = [row for row in ([*map(tidy, row[: len(names)])] for row in rows) if row != list(names)]
    return [
        [row[at] for row in others if at < len(row) and row[at] and not _ABSENT.fullmatch(row[at])]
        for at in range(len(names))
    ]


def _could_be_data(names: Sequence[str], columns: TextRows) -> bool:
    """Each name is a number or occurs below, except above a column in which nothing recurs, such as ids."""
    values = {cell for cells in columns for cell in cells}
    fitting = 0
    for name, cells in zip(names, columns, strict=True):
        if _is_data([name]) or _ABSENT.fullmatch(name):
            fitting += bool(name)
        elif _is_data(cells):
            return False
        elif name in values:
            fitting += 1
        elif 2 * len(set(cells)) <= len(cells):
            return False
    return fitting >= min(2, len(names))


def _is_meant_as_header(names: Sequence[str], columns: TextRows, truth: str | None) -> bool:
    """--truth vouches for pandas' 0,1,2 and for numbers such as years, but not for a row of labels."""
    if truth in MATRIX_SIDES:
        return True
    if not truth or not matches(truth, names):
        return False
    numbered = [name for name in names if name]
    by_pandas = numbered == list(map(str, range(len(numbered))))
    values = {cell for cells in columns for cell in cells}
    return by_pandas or not any(names[at] in values for at in matches(truth, names))


def _is_plainly_header(row: Sequence[str], columns: TextRows, recognise: Recognise) -> bool:
    return any(
        (len(cells) > 1 and _is_data(cells)) or (recognise(loose(cell)) and cell not in cells)
        for cell, cells in zip(row, columns, strict=True)
        if not _is_data([cell]) and not _ABSENT.fullmatch(cell)
    )


def refuse_totals(frame: pl.DataFrame, origin: Origin) -> None:
    """A last row of sums would otherwise be read as one enormous case."""
    if frame.height < 3:
        return
    cells = [text for cell in frame.row(-1) if cell is not None and (text := str(cell).strip())]
    label, *rest = cells or [""]
    if loose(label) not in TOTALS or not rest or not all(any(map(str.isdigit, cell)) for cell in rest):
        return
    if sum((column.str.strip_chars() == label).sum() for column in frame.select(pl.col(pl.String))) == 1:
        raise InputError(
            f"{origin.file}, {origin.unit} {origin.places[-1]}: {label!r} looks like a row of totals, "
            "not a prediction. Remove it."
        )


def _is_data(row: Sequence[str]) -> bool:
    return all(_DATUM.fullmatch(cell.strip()) for cell in row)


def _width(row: Sequence[str]) -> int:
    return next((len(row) - gap for gap, cell in enumerate(reversed(row)) if cell.strip()), 0)
