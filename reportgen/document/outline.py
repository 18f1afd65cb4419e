"""The report as plain blocks, for the formats that have no HTML templates."""

from dataclasses import dataclass
from itertools import compress

from reportgen.document.blocks import Block, Cell, Note, OwnBlock, Table, cells
from reportgen.document.first_page import FirstPage
from reportgen.document.output.pages import Pages
from reportgen.document.text.subject import Subject
from reportgen.document.verdict import banners


@dataclass(frozen=True)
class Part:
    """A section, without what only a screen can show."""

    title: str
    blocks: list[Block]


@dataclass(frozen=True)
class Outline:
    """These formats have no fixed first page, so it keeps every failed gate and every finding."""

    subject: Subject
    first: FirstPage
    gates: list[Note]
    headline: Table | None
    notes: list[Note]
    parts: dict[str, Part]


def outline(pages: Pages) -> Outline:
    subject, first = pages.subject, pages.first
    parts = {
        name: Part(section.title, blocks)
        for name, section in pages.sections.items()
        if (blocks := [block for block in section.blocks if not isinstance(block, OwnBlock)])
    }
    headline, notes = first.models or _tiles_table(subject, first), [*first.notes, *first.later_notes]
    return Outline(subject, first, banners(subject.advised), headline, notes, parts)


def _tiles_table(subject: Subject, first: FirstPage) -> Table | None:
    if not first.tiles:
        return None
    rows = [
        [
            Cell(tile.name, f"▲\u00a0{tile.caveat}", "caveat")
            if tile.caveat
            else Cell(tile.name, tile.gloss),
            Cell(tile.shown.value, style="number"),
            Cell(tile.shown.range or tile.shown.remark, style="number quiet"),
            Cell(tile.shown.baseline, tile.without if tile.shown.baseline else "", "number quiet"),
        ]
        for tile in first.tiles
    ]
    titles = cells(*(subject.say(f"column.{key}") for key in ("value", "range", "baseline")), style="number")
    head = [Cell(subject.say("column.metric")), *titles]
    kept = [any(cell.text for cell in column) for column in zip(*rows, strict=True)]
    return Table("", [*compress(head, kept)], [[*compress(row, kept)] for row in rows], style="headline")
