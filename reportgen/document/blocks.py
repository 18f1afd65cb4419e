"""What a page is made of. Sections fill these with plain text, and the templates arrange and escape them."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import ClassVar

from reportgen.plots.style import widest_word

_WIDEST_WHOLE_WORD, _PHONE_WIDTH, _MATRIX_LABELS, _MATRIX_CELL = 7, 21, 5, 3.2
"""In ems."""


@dataclass(frozen=True)
class Note:
    """Something to know, and what to do about it."""

    level: str
    """critical, warning, advice or info."""
    title: str
    body: str
    section: str | None = None
    """Where to read more."""


@dataclass(frozen=True)
class Cell:
    text: str = ""
    note: str = ""
    """A second, smaller line."""
    style: str = ""
    """CSS classes."""
    svg: str = ""
    """A word-sized chart shown in place of the text, which becomes its alternative text."""
    fill: str = ""
    ink: str = ""

    @property
    def classes(self) -> str:
        """Only a word too long for any column may be broken."""
        is_long = not self.svg and widest_word(f"{self.text} {self.note}") > _WIDEST_WHOLE_WORD
        return f"{self.style} breakable".lstrip() if is_long else self.style


@dataclass(frozen=True)
class Table:
    """The first cell of each row is its header."""

    kind: ClassVar[str] = "table"
    title: str
    head: Sequence[Cell]
    rows: Sequence[Sequence[Cell]]
    note: str = ""
    style: str = ""

    @property
    def stacks(self) -> bool:
        """Whether a phone shows each row as a card, as its columns would not fit side by side."""
        return len(self.head) > 3 and "matrix" not in self.style

    @property
    def scrolls(self) -> bool:
        """Whether a phone shows only some of its columns at a time."""
        if "matrix" not in self.style:
            return False
        widths = (max(widest_word(cell.text), _MATRIX_CELL) for cell in self.head[1:])
        return _MATRIX_LABELS + sum(widths) > _PHONE_WIDTH


@dataclass(frozen=True)
class Figure:
    kind: ClassVar[str] = "figure"
    title: str
    """What the figure shows in this data."""
    note: str
    """What kind of figure it is, and how to read it."""
    svg: str


@dataclass(frozen=True)
class Prose:
    kind: ClassVar[str] = "prose"
    paragraphs: Sequence[str]
    title: str = ""


@dataclass(frozen=True)
class Facts:
    kind: ClassVar[str] = "facts"
    items: Sequence[tuple[str, str]]


@dataclass(frozen=True)
class Notes:
    kind: ClassVar[str] = "notes"
    notes: Sequence[Note]


@dataclass(frozen=True)
class Pair:
    """Side by side, or one above the other on a phone."""

    kind: ClassVar[str] = "pair"
    halves: Sequence["Block"]


Block = Table | Figure | Prose | Facts | Notes | Pair


def paired(blocks: Sequence[Block]) -> list[Block]:
    return [Pair(blocks[start : start + 2]) for start in range(0, len(blocks), 2)]


def cells(*texts: str, style: str = "") -> list[Cell]:
    return [Cell(text, style=style) for text in texts]


def with_range_columns(table: Table, heading: str) -> Table:
    """The numbers' second lines moved into columns of their own, where they line up."""
    noted = {i for row in table.rows for i, cell in enumerate(row) if cell.note and "number" in cell.style}

    def spread(row: Sequence[Cell], text: str = "") -> list[Cell]:
        return [
            part
            for i, cell in enumerate(row)
            for part in ([replace(cell, note=""), _range(text or cell.note)] if i in noted else [cell])
        ]

    return replace(table, head=spread(table.head, heading), rows=[spread(row) for row in table.rows])


def _range(text: str) -> Cell:
    """One of large sums of money takes two lines, or it would squeeze the other columns."""
    return Cell(text, style="range wide" if len(text) > 18 else "range")


class OwnBlock:
    """The base of a block for screens only, with a template of its own: `sections/KIND.html.j2`."""

    kind: ClassVar[str]
