"""The workbook: page 1's words, then a sheet for each table."""

import datetime
import io
import math
import re
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from typing import Any

import xlsxwriter
from xlsxwriter.utility import quote_sheetname

from reportgen.characters import printable
from reportgen.document.blocks import Block, Cell, Facts, Pair, Table, cells
from reportgen.document.outline import Outline, outline
from reportgen.document.output.pages import ACCENT, Pages
from reportgen.document.text.subject import Subject
from reportgen.formats.xlsx.columns import Column, Content, Value, columns
from reportgen.formats.xlsx.ledger import Ledger, with_ledger
from reportgen.plots.style import ALARM, GUIDE, MUTED, ems, legible

_LONGEST_NAME = 31
"""Excel's limit for a sheet."""

_USUAL_WIDTH, _NARROWEST, _WIDEST, _LINE, _SUMMARY_WIDTHS = 8, 13, 60, 90, (32, 100)
"""In Excel's unit, the width of a digit."""

_DIGITS_PER_EM, _POINTS_PER_LINE, _TALLEST_ROW = 1.9, 15, 409

_PAPERS = {"letter": 1, "a4": 9}

_TEXT = {"text_wrap": True, "valign": "top"}


@dataclass(frozen=True)
class _Sheet:
    name: str
    section: str
    table: Table


def workbook(pages: Pages) -> bytes:
    subject, report, content = pages.subject, outline(pages), io.BytesIO()
    in_tokens, ledger = with_ledger(subject)
    sheets = _sheets(report, outline(Pages(in_tokens, None, {})))
    with xlsxwriter.Workbook(content, {"in_memory": True}) as book:
        book.set_properties(
            {
                "title": subject.title,
                "author": printable(subject.result.presentation.organisation or ""),
                "created": datetime.datetime.combine(subject.result.date, datetime.time()),
            }
        )
        writer = _Writer(book, subject, ledger)
        writer.summary(report, sheets)
        for sheet in sheets:
            writer.table(sheet)
    return content.getvalue()


def _sheets(report: Outline, in_tokens: Outline) -> list[_Sheet]:
    """Only cells are taken in tokens, since a sentence may edit a number's text, as by dropping its sign."""
    sheets: list[_Sheet] = []
    for (section, table), (_, valued) in zip(tables_of(report), tables_of(in_tokens), strict=True):
        # Numbered, since several may come from one section.
        name = re.sub(r"[\[\]:*?/\\' ]+", " ", f"{len(sheets) + 1} {section}")[:_LONGEST_NAME].strip()
        sheets.append(_Sheet(name, section, replace(table, rows=valued.rows)))
    return sheets


def tables_of(report: Outline) -> list[tuple[str, Table]]:
    """Each with its section's title."""
    opening: list[Block] = [report.headline, report.first.pictures] if report.headline else []
    parts = [(report.subject.say("workbook.headline"), opening)]
    parts += [(part.title, part.blocks) for part in report.parts.values()]
    return [(title, table) for title, blocks in parts for table in _tables(blocks) if table.rows]


def _tables(blocks: Iterable[Block]) -> Iterator[Table]:
    for block in blocks:
        if isinstance(block, Pair):
            yield from _tables(block.halves)
        elif isinstance(block, Table):
            yield block
        elif isinstance(block, Facts):
            yield Table("", cells("", ""), [cells(*item) for item in block.items])


class _Writer:
    def __init__(self, book: Any, subject: Subject, ledger: Ledger) -> None:
        self._book, self._say, self._ledger = book, subject.say, ledger
        self._look = subject.result.presentation
        self._heading = {"bold": True, "font_color": legible(self._look.accent or ACCENT)}
        self._formats: dict[str, Any] = {}

    def summary(self, report: Outline, sheets: Sequence[_Sheet]) -> None:
        """The doubts travel with the numbers."""
        say, first = self._say, report.first
        page = self._page(say("workbook.summary"), _SUMMARY_WIDTHS)
        lines: list[tuple[str, dict[str, Any]]] = [
            (report.subject.title, self._heading),
            (" · ".join(filter(None, [self._look.organisation, *first.description])), {"font_color": MUTED}),
            *((say.sentences(g.title, g.body), {"bold": True, "font_color": ALARM}) for g in report.gates),
            (first.verdict.headline, {"bold": True}),
            (first.verdict.detail, {}),
            (first.since_last_run, {}),
            (self._look.notes or "", {}),
        ]
        shown = [(text, style) for text, style in lines if text]
        for row, (text, style) in enumerate(shown):
            self._across(page, row, _SUMMARY_WIDTHS, text, style)
        row = len(shown) + 1
        for note in report.notes:
            texts = say(f"level.{note.level}"), say.sentences(note.title, note.body)
            self._row(page, row, _SUMMARY_WIDTHS, texts, [{"bold": True}, {}])
            row += 1
        self._put(page, row + 1, 0, say("workbook.sheets"), self._heading)
        link = self._format(_TEXT | self._heading | {"bold": False, "underline": 1})
        for place, sheet in enumerate(sheets, row + 2):
            self._row(page, place, _SUMMARY_WIDTHS, ["", sheet.table.title], [{}, {}])
            page.write_url(place, 0, f"internal:{quote_sheetname(sheet.name)}!A1", link, sheet.name)

    def table(self, sheet: _Sheet) -> None:
        """The title is row 1 and the heads are row 2, on every sheet."""
        table = sheet.table
        spread = columns(table, self._say, self._ledger)
        widths = [_width(column) for column in spread]
        page = self._page(sheet.name, widths)
        page.freeze_panes(2, 1)
        page.repeat_rows(1)
        self._across(page, 0, widths, table.title or sheet.section, self._heading)
        sides = [{"align": "right" if _has_numbers(column) else "left", "indent": 1} for column in spread]
        sides[0] = {}  # the rows' names
        rule = {"bold": True, "valign": "bottom", "bottom": 1, "bottom_color": GUIDE}
        self._row(page, 1, widths, [column.title for column in spread], [side | rule for side in sides])
        for index, row in enumerate(table.rows):
            styles = [side | _style(row[column.source]) for side, column in zip(sides, spread, strict=True)]
            self._row(page, index + 2, widths, [column.contents[index] for column in spread], styles)
        if table.note:
            self._across(page, len(table.rows) + 3, widths, table.note, {"font_color": MUTED})

    def _page(self, name: str, widths: Sequence[float]) -> Any:
        page = self._book.add_worksheet(name)
        for index, width in enumerate(widths):
            page.set_column(index, index, width)
        page.set_landscape()
        page.set_paper(_PAPERS[self._look.paper])
        page.fit_to_pages(1, 0)
        page.ignore_errors({"number_stored_as_text": "A1:XFD1048576"})
        return page

    def _across(self, page: Any, row: int, widths: Sequence[float], text: str, style: dict[str, Any]) -> None:
        """Over as many columns as a screen shows."""
        widths = [*widths, *[_USUAL_WIDTH] * (_LINE // _USUAL_WIDTH)]
        last = max(index for index in range(len(widths)) if sum(widths[:index]) < _LINE)
        page.merge_range(row, 0, row, last, "", self._format(_TEXT))
        self._row(page, row, [sum(widths[: last + 1])], [text], [style])

    def _row(
        self,
        page: Any,
        row: int,
        widths: Sequence[float],
        contents: Sequence[Content],
        styles: Sequence[dict[str, Any]],
    ) -> None:
        """Excel does not fit a row to merged cells, so each is given its height."""
        lines = max(_lines(content, width) for content, width in zip(contents, widths, strict=True))
        page.set_row(row, min(lines * _POINTS_PER_LINE + 2, _TALLEST_ROW))
        for column, (content, style) in enumerate(zip(contents, styles, strict=True)):
            self._put(page, row, column, content, _TEXT | style)

    def _put(self, page: Any, row: int, column: int, content: Content, style: dict[str, Any]) -> None:
        """Never with `write`, which would make formulas and links of users' text."""
        if isinstance(content, Value):
            page.write_number(
                row, column, content.number, self._format(style | {"num_format": content.format})
            )
            return
        # The prefix keeps it text when someone edits the cell.
        text, as_text = printable(content), self._format(style | {"quote_prefix": True})
        if not text:
            page.write_blank(row, column, None, self._format(style))
        else:
            page.write_string(row, column, text, as_text)

    def _format(self, style: dict[str, Any]) -> Any:
        if (key := repr(sorted(style.items()))) not in self._formats:
            self._formats[key] = self._book.add_format(style)
        return self._formats[key]


def _style(cell: Cell) -> dict[str, Any]:
    classes = cell.style.split()
    style: dict[str, Any] = {"bold": not {"strong", "advised", "better", "worse"}.isdisjoint(classes)}
    if "worse" in classes:
        style["font_color"] = ALARM
    if cell.fill:
        style["bg_color"] = cell.fill
    return style


def _has_numbers(column: Column) -> bool:
    """And no sentence, which would be hard to read if set to the right."""
    return any(isinstance(content, Value) for content in column.contents) and _width(column) < _WIDEST / 2


def _digits(content: Content) -> float:
    if isinstance(content, Value):  # a number that does not fit is shown as ####
        return len(f"{content.number:,.0f}") + len(re.sub(r"#,##0|\\|;.*", "", content.format))
    return ems(content) * _DIGITS_PER_EM


def _width(column: Column) -> float:
    needed = max(_digits(column.title) / 2, *map(_digits, [*column.title.split(), *column.contents]))
    return min(max(math.ceil(needed) + 4, _NARROWEST), _WIDEST)


def _lines(content: Content, width: float) -> int:
    if isinstance(content, Value):
        return 1
    return sum(max(math.ceil(_digits(line) / (width - 3)), 1) for line in content.split("\n"))
