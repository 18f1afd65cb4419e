"""A table of the report as the columns of a sheet, each cell holding one number or one text."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from babel.numbers import get_decimal_symbol

from reportgen.document.blocks import Cell, Table
from reportgen.document.text.wording import Words
from reportgen.formats.xlsx.ledger import Ledger, Number

_BETWEEN_MODELS = " / "

# With words beside it a number is part of a sentence, and with "<" it is a bound and no value.
_NOT_A_VALUE = re.compile(r"[\w<>≤≥]")

# Thresholds and places reach a section as text that is already exact.
_EXACT = re.compile(r"-?\d+(\.\d+)?(e[+-]?\d{1,2})?")


@dataclass(frozen=True)
class Value:
    number: float
    format: str
    """Excel's, which shows the digits that the PDF does."""


Content = Value | str


@dataclass(frozen=True)
class Column:
    title: str
    contents: Sequence[Content]
    source: int
    """Which of the table's columns it comes from."""


def columns(table: Table, say: Words, ledger: Ledger) -> list[Column]:
    """Without the word-sized charts and whatever is empty."""
    spreader = _Spreader(say, ledger)
    return [
        column
        for index, head in enumerate(table.head)
        if not head.svg
        for column in spreader.spread(table, index)
        if any(content != "" for content in column.contents)
    ]


@dataclass(frozen=True)
class _Part:
    """One of the values that share a cell."""

    value: Content = ""
    low: Content = ""
    high: Content = ""


@dataclass(frozen=True)
class _Spreader:
    say: Words
    ledger: Ledger

    def spread(self, table: Table, index: int) -> Iterator[Column]:
        say, head = self.say, table.head[index]
        name, aside = head.text, head.note
        cells = [self._without_ranges(row[index], row) for row in table.rows]
        parts = [self._parts(cell) if index else [_Part(self.ledger.printed(cell.text))] for cell in cells]
        most = max(map(len, parts), default=1)
        for place in range(most):
            own = [each[place] if place < len(each) else _Part() for each in parts]
            title = say("format.aside", text=name, aside=place + 1) if most > 1 else name
            glossed = say("format.aside", text=title, aside=aside) if aside else title
            yield Column(glossed, [part.value for part in own], index)
            yield Column(say("workbook.low", column=title), [part.low for part in own], index)
            yield Column(say("workbook.high", column=title), [part.high for part in own], index)
        if any(notes := [self.ledger.printed(cell.note) for cell in cells]):
            yield Column(say("workbook.remark", column=name), notes, index)

    def _without_ranges(self, cell: Cell, row: Sequence[Cell]) -> Cell:
        """A range goes beside its value instead."""
        values = [number for other in row[1:] for number in self.ledger.numbers(other.text)]
        moved = {self.ledger.token(number.range) for number in values if number.range}
        text, note = ("" if each in moved else each for each in (cell.text, cell.note))
        return Cell(text, note, cell.style)

    def _parts(self, cell: Cell) -> list[_Part]:
        if "number" in cell.style.split() and _EXACT.fullmatch(cell.text):
            return [_Part(Value(float(cell.text), "General"))]
        pieces = cell.text.split(_BETWEEN_MODELS)
        values = [self._values(piece) for piece in pieces]
        if not any(values):
            return [_Part(self.ledger.printed(cell.text))]
        return [
            part
            for piece, found in zip(pieces, values, strict=True)
            for part in found or [_Part(self.ledger.printed(piece))]
        ]

    def _values(self, text: str) -> list[_Part]:
        """Signs beside a lone number, such as the × of 1.2×, become part of its format."""
        numbers = self.ledger.numbers(text)
        around = "".join(letter for letter in text if not self.ledger.numbers(letter))
        if _NOT_A_VALUE.search(self.ledger.printed(around)):
            return []
        if len(numbers) != 1:
            return [self._part(number) for number in numbers]
        before, _, after = text.partition(self.ledger.token(numbers[0]))
        return [self._part(numbers[0], before, after)]

    def _part(self, number: Number, before: str = "", after: str = "") -> _Part:
        value = Value(number.value, _literal(before) + self._format(number, number.text) + _literal(after))
        if (span := number.range) is None:
            return _Part(value)
        ends = self._format(number, span.text)
        if span.rough:
            about = _literal(self.say("format.rough", range=""))
            ends = f"{about}{ends};{about}-{ends}"
        return _Part(value, Value(span.low, ends), Value(span.high, ends))

    def _format(self, number: Number, digits_of: str) -> str:
        if re.search(r"\de", digits_of):
            return "0.00E+00"
        before, *_, after = re.split(r"\d+", number.text)
        if number.unit == "quantity" and after:  # 5.36M
            return "#,##0"
        point = re.escape(get_decimal_symbol(self.say.numbers.locale))
        decimals = max(map(len, re.findall(rf"(?<={point})\d+", digits_of)), default=0)
        digits = "#,##0." + "0" * decimals if decimals else "#,##0"
        percent = "%" if number.unit == "percent" else ""
        return _literal(before.lstrip("+−-")) + digits + percent + _literal(after.removeprefix("%"))


def _literal(text: str) -> str:
    return "".join(f"\\{letter}" for letter in text)
