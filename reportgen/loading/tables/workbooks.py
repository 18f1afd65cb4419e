"""One sheet of a workbook, as the text that its cells show."""

import polars as pl

from reportgen.errors import InputError, suggestion
from reportgen.loading.names import matches
from reportgen.loading.tables.frames import Frame
from reportgen.loading.tables.headers import SEARCHED_ROWS, Recognise, find_heading, refuse_totals
from reportgen.loading.tables.table import Origin, empty_rows, first_line, without


def open_workbook(location: str, name: str, sheet: str | None, recognise: Recognise) -> Frame:
    import fastexcel

    try:
        book = fastexcel.read_excel(location)
        found = [0] if sheet is None else matches(sheet, book.sheet_names)
        if not found:
            raise InputError(f"{name} has no sheet {sheet!r}. {suggestion(str(sheet), book.sheet_names)}")
        texts, numbers = (
            book.load_sheet(found[0], header_row=None, skip_rows=0, dtypes=kind).to_polars()
            for kind in ("string", "float")
        )
    except fastexcel.FastExcelError as error:
        raise InputError(f"{name} cannot be read as a workbook: {first_line(error)}") from None
    if len(book.sheet_names) > 1:
        name = f"{name} (sheet {book.sheet_names[found[0]]!r}; --sheet chooses another)"
    cells = pl.DataFrame([_unrounded(*pair) for pair in zip(texts, numbers, strict=True)])
    heading = find_heading(cells.head(SEARCHED_ROWS).fill_null("").rows(), recognise, name)
    if heading is None:
        raise InputError(f"{name} is empty.")
    rows, first = cells.slice(heading.row + 1), heading.row + 2
    refuse_totals(*without(empty_rows(rows), rows, Origin(name, range(first, first + rows.height))))
    return Frame(name, heading.names, rows, first_place=first)


def _unrounded(texts: pl.Series, numbers: pl.Series) -> pl.Series:
    """fastexcel's text keeps only nine decimals, which would turn a score of 1e-12 into 0."""
    rounded = (texts.cast(pl.Float64, strict=False) != numbers).fill_null(False)
    return numbers.cast(pl.String).zip_with(rounded, texts)
