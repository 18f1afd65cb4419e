"""The widths of a table's columns, fixed so that Word and LibreOffice agree and break no number."""

import re
from collections.abc import Sequence

from reportgen.document.blocks import Cell, Table
from reportgen.plots.style import ems

SIZE, SMALL_SIZE, HEADLINE_SIZE = 9.0, 8.0, 11.5
"""Of a table's type, in points."""

PADDING = 3.0
"""On each side of a cell."""

_CHART = 116

_LONGEST_WORD = 7
"""In ems. A longer one may be broken, as a sentence in Japanese must be."""

_NAMES_OF_MATRIX = 0.19
"""The most of its width that the first column takes. The others are equal."""

_SLACK = 1.08
"""The reader's machine may lack our font."""

_BREAKS = re.compile(r"[ \n〜（]")


def widths(table: Table, room: float) -> list[float]:
    """In points. Each column gets what it cannot do without, and the rest goes where text would wrap."""
    heads = [_extent(cell, SIZE, whole=False) for cell in table.head]
    size = HEADLINE_SIZE if {"headline", "outcomes"} & set(table.style.split()) else SIZE
    bodies = [[_extent(cell, size, whole=_is_number(cell)) for cell in row] for row in table.rows]
    by_column = list(zip(heads, *bodies, strict=True))
    least = [max(low for low, _ in column) for column in by_column]
    # A head of two lines is no loss.
    most = [
        max(low, head / 1.8, *(high for _, high in body))
        for low, ((_, head), *body) in zip(least, by_column, strict=True)
    ]
    if {"matrix", "outcomes"} & set(table.style.split()):
        names = min(max(most[0], room / len(most)), room * _NAMES_OF_MATRIX)
        return [names, *_scaled([1] * len(most[1:]), room - names)]
    if sum(least) >= room:
        return _scaled(least, room)
    if sum(most) <= room:
        return [width + (room - sum(most)) / len(most) for width in most]
    wanted = _scaled([high - low for low, high in zip(least, most, strict=True)], room - sum(least))
    return [low + more for low, more in zip(least, wanted, strict=True)]


def _is_number(cell: Cell) -> bool:
    """Its text stays on one line."""
    classes = cell.style.split()
    return ("number" in classes or "range" in classes) and "wide" not in classes and len(cell.text) < 20


def _extent(cell: Cell, size: float, *, whole: bool) -> tuple[float, float]:
    """The least and the most that it can use."""
    if cell.svg:
        return _CHART + 2 * PADDING, _CHART + 2 * PADDING
    size = SMALL_SIZE if {"range", "meaning"} & set(cell.style.split()) else size
    text, note = ems(cell.text) * size, ems(cell.note) * SMALL_SIZE
    least = max(text if whole else _longest_word(cell.text) * size, _longest_word(cell.note) * SMALL_SIZE)
    most = least if "wide" in cell.style.split() else max(text, note)
    return least * _SLACK + 2 * PADDING, most * _SLACK + 2 * PADDING


def _longest_word(text: str) -> float:
    return min(max(map(ems, _BREAKS.split(text))), _LONGEST_WORD)


def _scaled(parts: Sequence[float], total: float) -> list[float]:
    return [part * total / sum(parts) for part in parts]
