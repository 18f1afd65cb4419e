"""How each kind of block is set in Word. The styles that it names are in templates/word."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from typing import assert_never

from docx import table as word
from docx.document import Document
from docx.enum.table import WD_CELL_VERTICAL_ALIGNMENT
from docx.enum.text import WD_PARAGRAPH_ALIGNMENT
from docx.shared import Pt, RGBColor
from docx.text.paragraph import Paragraph
from docx.text.run import Run

from reportgen.characters import printable
from reportgen.document.blocks import Block, Cell, Facts, Figure, Note, Notes, Pair, Prose, Table
from reportgen.document.outline import Part
from reportgen.document.text.wording import Words
from reportgen.formats.docx.markup import add_link, add_picture, element
from reportgen.formats.docx.pictures import Painter
from reportgen.formats.docx.widths import PADDING, widths
from reportgen.plots.style import ADVICE, ALARM, MUTED

_WARNING, _ADVISED = "#9a4a00", "#e8f4f0"

_COLOURS = {
    **dict.fromkeys(("critical", "worse"), ALARM),
    **dict.fromkeys(("warning", "flagged"), _WARNING),
    **dict.fromkeys(("advice", "passed", "better"), ADVICE),
    **dict.fromkeys(("info", "skipped", "unclear", "quiet", "no_clear_difference"), MUTED),
}

_SIGNS = {"critical": "■", "warning": "▲", "flagged": "▲", "passed": "✓", "unclear": "?", "skipped": "–"}

_GUTTER = 16

_ROWS_KEPT_TOGETHER = 12


@dataclass(frozen=True)
class Flow:
    """Where blocks go one below another: the page, or half of it."""

    into: Document | word._Cell
    width: float
    """In points."""
    say: Words
    painter: Painter
    parts: Mapping[str, Part]

    def paragraph(self, text: str, style: str) -> Paragraph:
        return self.into.add_paragraph(printable(text.replace("\r\n", "\n")), style)

    def block(self, block: Block) -> None:
        match block:
            case Table():
                self._table(block)
            case Figure():
                self._title(block.title)
                chart, alt = self.painter.chart(block.svg), f"{block.title} – {block.note}"
                add_picture(self.paragraph("", "Chart"), chart, alt, self.width)
                self.paragraph(block.note, "Note")
            case Prose():
                self._title(block.title)
                for text in block.paragraphs:
                    self.paragraph(text, "Body Text")
            case Facts():
                for place, (term, text) in enumerate(block.items, 1):
                    paragraph = self.paragraph("", "Fact")
                    paragraph.paragraph_format.keep_with_next = place < len(block.items)
                    _add(paragraph, f"{term}\t", bold=True)
                    _add(paragraph, text)
            case Notes():
                for note in block.notes:
                    self._note(note)
            case Pair():
                self._pair(block.halves)
            case _:
                assert_never(block)

    def labelled(self, level: str, label: str, style: str) -> Paragraph:
        paragraph = self.paragraph("", style)
        _add(paragraph, f"{_SIGNS.get(level, '●')} {label}\t", bold=True, colour=_COLOURS.get(level))
        return paragraph

    def link(self, paragraph: Paragraph, section: str | None) -> None:
        if section and section in self.parts:
            paragraph.add_run(" ")
            add_link(paragraph, f"→\u00a0{self.parts[section].title}", section)

    def _title(self, text: str) -> None:
        if text:
            self.paragraph(text, "Heading 2")

    def _note(self, note: Note) -> None:
        paragraph = self.labelled(note.level, self.say(f"level.{note.level}"), "Finding")
        _add(paragraph, note.title, bold=True)
        _add(paragraph, self.say("format.between_sentences") + note.body)
        self.link(paragraph, note.section)

    def _pair(self, halves: Sequence[Block]) -> None:
        if len(halves) < 2:
            for half in halves:
                self.block(half)
            return
        width = self.width / len(halves)
        (row,) = self._grid(1, [width] * len(halves), "Side by Side").rows
        row._tr.get_or_add_trPr().append(element("cantSplit"))
        for cell, half in zip(row.cells, halves, strict=True):
            opening = cell.paragraphs[0]._p
            replace(self, into=cell, width=width - _GUTTER).block(half)
            if len(cell.paragraphs) > 1:
                cell._tc.remove(opening)
            # Word would keep the whole row with the next, and so a run of pairs on one page.
            for paragraph in cell.paragraphs:
                paragraph.paragraph_format.keep_with_next = False
        self.paragraph("", "Gap")

    def _grid(self, rows: int, columns: Sequence[float], style: str) -> word.Table:
        grid = self.into.add_table(rows, len(columns))
        if isinstance(self.into, word._Cell):  # python-docx follows it with an empty paragraph
            self.into._tc.remove(self.into.paragraphs[-1]._p)
        grid.style, grid.autofit = style, False
        for column, width in zip(grid.columns, columns, strict=True):
            column.width = Pt(width)
        for row in grid.rows:
            for cell, width in zip(row.cells, columns, strict=True):
                cell.width = Pt(width)
        return grid

    def _table(self, table: Table) -> None:
        self._title(table.title)
        columns, lines = widths(table, self.width), [table.head, *table.rows]
        grid = self._grid(len(lines), columns, "Report Table")
        for index, (row, line) in enumerate(zip(grid.rows, lines, strict=True)):
            row._tr.get_or_add_trPr().append(element("cantSplit"))
            if index == 0:
                row._tr.get_or_add_trPr().append(element("tblHeader"))
            kept = _stays_with_next(table, index)
            for place, (target, cell) in enumerate(zip(row.cells, line, strict=True)):
                self._cell(target, cell, table, index, place, columns[place])
                target.paragraphs[0].paragraph_format.keep_with_next = kept or None
        # Word joins two tables that no paragraph parts, and a cell must end in one.
        self.paragraph(table.note, "Note" if table.note else "Gap")

    def _cell(
        self, target: word._Cell, cell: Cell, table: Table, row: int, column: int, width: float
    ) -> None:
        classes, kinds = set(cell.style.split()), set(table.style.split())
        paragraph = target.paragraphs[0]
        paragraph.style = _cell_style(classes, kinds, row, column)
        if fill := cell.fill or (_ADVISED if "advised" in classes else ""):
            target._tc.get_or_add_tcPr().append(element("shd", val="clear", color="auto", fill=fill[1:]))
        target.vertical_alignment = (
            WD_CELL_VERTICAL_ALIGNMENT.CENTER if row else WD_CELL_VERTICAL_ALIGNMENT.BOTTOM
        )
        if column and kinds & {"matrix", "outcomes"}:
            paragraph.alignment = WD_PARAGRAPH_ALIGNMENT.CENTER
        elif "number" in classes:
            paragraph.alignment = WD_PARAGRAPH_ALIGNMENT.RIGHT
        elif classes & {"under", "meaning"}:
            paragraph.paragraph_format.left_indent = Pt(10)
        if cell.svg:
            add_picture(paragraph, self.painter.chart(cell.svg), cell.text, width - 2 * PADDING)
        else:
            colour = cell.ink or next((_COLOURS[name] for name in _COLOURS if name in classes), None)
            _add(
                paragraph,
                cell.text,
                bold=bool(classes & {"strong", "better", "worse", "advised"}),
                colour=colour,
            )
        if cell.note:
            text = f"\n{cell.note}" if cell.text else cell.note
            note = _add(paragraph, text, colour=_WARNING if "caveat" in classes else None)
            note.style, note.bold = "Small", False


def _cell_style(classes: set[str], kinds: set[str], row: int, column: int) -> str:
    if row == 0:
        return "Table Head"
    if classes & {"range", "meaning"}:
        return "Table Aside"
    large = "headline" in kinds or (column and "outcomes" in kinds)
    return "Table Headline" if large and "quiet" not in classes else "Table Text"


def _stays_with_next(table: Table, row: int) -> bool:
    """A short table is never split, and a long one leaves no row alone. Row 0 is the head."""
    rows = len(table.rows)
    if row == rows:
        return bool(table.note)
    return rows <= _ROWS_KEPT_TOGETHER or row < 3 or row >= rows - 2


def _add(paragraph: Paragraph, text: str, *, bold: bool = False, colour: str | None = None) -> Run:
    run = paragraph.add_run(printable(text))
    if bold:
        run.bold = True
    if colour:
        run.font.color.rgb = RGBColor.from_string(colour[1:])
    return run
