"""A fault in a value that the survey saw, without knowing where."""

from functools import partial

from reportgen.errors import InputError, named
from reportgen.loading.cells.coding import encode
from reportgen.loading.sources.joining import shown
from reportgen.loading.sources.table import Chunk, SourceCell


class ValueFault(InputError):
    """Noting the first line of every value would slow every run, so it is looked up only for this error."""

    def __init__(self, column: str, value: str, complaint: str, *options: str) -> None:
        super().__init__(f"Column {named(shown(column))}: {value!r} {complaint}", *options)
        self.complaint = complaint
        self.search = partial(_first_cell, column, value)


def _first_cell(name: str, value: str, chunk: Chunk) -> SourceCell | None:
    column = chunk.columns[name]
    coded = encode(column, dates=":" not in value)
    codes = [code for code, text in enumerate(coded.values) if text == value]
    return column.cell(min(int((coded.codes == code).argmax()) for code in codes)) if codes else None
