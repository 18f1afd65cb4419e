"""One sheet of a workbook, as the text that its cells show."""

import zipfile
import zlib
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING
from xml.etree import ElementTree

import polars as pl

from reportgen.errors import InputError, cited, named, suggestion
from reportgen.loading.names import matches, positions
from reportgen.loading.sources.frames import Frame
from reportgen.loading.sources.headers import SEARCHED_ROWS, Expected, find_heading, refuse_totals
from reportgen.loading.sources.sheet_xml import Sheet, check_archive, examine, hidden_sheets
from reportgen.loading.sources.table import Chunk, Origin, empty_rows, without

if TYPE_CHECKING:
    import fastexcel

_DAMAGED = (zipfile.BadZipFile, zlib.error, ElementTree.ParseError, LookupError, ValueError)


@dataclass(frozen=True)
class Worksheet(Frame):
    uncalculated: frozenset[int] = frozenset()

    def chunks(self, names: Sequence[str], rows: int) -> Iterator[Chunk]:
        for name, index in positions(names, self.header, self.name).items():
            if index in self.uncalculated:
                raise InputError(
                    f"{self.name}: the formulas in the column {named(name)} have never been calculated, and "
                    "would all read as 0 or empty. Open the workbook in Excel and save it, or write the "
                    "values."
                )
        return super().chunks(names, rows)


def open_workbook(location: str, name: str, sheet: str | None, expected: Expected) -> Worksheet:
    import fastexcel

    try:
        check_archive(location, name)
        book = fastexcel.read_excel(location)
        index, texts, details = _chosen(book, location, name, sheet)
        numbers = book.load_sheet(index, header_row=None, skip_rows=0, dtypes="float")
    except (fastexcel.FastExcelError, *_DAMAGED) as error:
        raise InputError(f"{name} cannot be read as a workbook: {cited(error)}") from None
    if len(book.sheet_names) > 1:
        name = f"{name} (sheet {texts.name!r}{'' if sheet else '; --sheet chooses another'})"
    cells = pl.DataFrame(
        [_unrounded(*pair) for pair in zip(texts.to_polars(), numbers.to_polars(), strict=True)]
    )
    first_column = texts.selected_columns[0].absolute_index if cells.width else 0
    cells = _with_errors(cells, first_column, details.errors)
    heading = find_heading(cells.head(SEARCHED_ROWS).fill_null("").rows(), expected, name)
    if heading is None:
        raise InputError(f"{name} is empty.")
    if heading.fault:
        raise heading.fault
    rows, first = cells.slice(heading.start), heading.start + 1
    refuse_totals(*without(empty_rows(rows), rows, Origin(name, range(first, first + rows.height))))
    uncalculated = frozenset(column - first_column for column in details.uncalculated)
    return Worksheet(name, heading.names, rows, first_place=first, uncalculated=uncalculated)


def _chosen(
    book: "fastexcel.ExcelReader", location: str, name: str, sheet: str | None
) -> tuple[int, "fastexcel.ExcelSheet", Sheet]:
    """The named sheet, or the first that someone who opens the workbook sees."""
    hidden = hidden_sheets(location)
    shown = [index for index in range(len(book.sheet_names)) if index not in hidden]
    for index in shown if sheet is None else matches(sheet, book.sheet_names):
        details = examine(location, index, name)
        texts = book.load_sheet(index, header_row=None, skip_rows=0, dtypes="string")
        if sheet is not None or texts.visible == "visible":
            return index, texts, details
    lack = "has no visible sheet. Name one with --sheet" if sheet is None else f"has no sheet {named(sheet)}"
    raise InputError(f"{name} {lack}. {suggestion(sheet or '', book.sheet_names)}", "sheet")


def _unrounded(texts: pl.Series, numbers: pl.Series) -> pl.Series:
    """fastexcel's text keeps only nine decimals, which would turn a score of 1e-12 into 0."""
    rounded = (texts.cast(pl.Float64, strict=False) != numbers).fill_null(False)
    return numbers.cast(pl.String).zip_with(rounded, texts).alias(texts.name)


def _with_errors(
    cells: pl.DataFrame, first_column: int, errors: Iterable[tuple[int, int, str]]
) -> pl.DataFrame:
    by_column: dict[int, dict[int, str]] = {}
    for row, column, text in errors:
        by_column.setdefault(column - first_column, {})[row] = text
    return cells.with_columns(
        cells.to_series(index).scatter(list(texts), list(texts.values()))
        for index, texts in by_column.items()
    )
