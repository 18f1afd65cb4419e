"""Marks that are written as words."""

import numpy as np
import polars as pl

from reportgen.errors import InputError
from reportgen.loading.cells import printed
from reportgen.loading.cells.numbers import read_numbers
from reportgen.loading.sources.table import Column

_WORDS = {
    **dict.fromkeys(("true", "yes", "pass", "passed", "right", "correct", "t", "y", "c"), "1"),
    **dict.fromkeys(("false", "no", "fail", "failed", "wrong", "incorrect", "f", "n", "i"), "0"),
}
_NO_MARK = "holds several values, and a mark is one number. Name another column with --grade."


def as_marks(column: Column) -> Column:
    """With such words as 1 and 0, so that the cells can be read as numbers."""
    cells = printed.single_items(column.cells)
    if cells.dtype.is_nested():
        column.refuse(cells.is_not_null().to_numpy(), _NO_MARK)
    if cells.dtype in (pl.Categorical, pl.Enum):
        cells = cells.cast(pl.String)
    if cells.dtype != pl.String or cells.cast(pl.Float64, strict=False).null_count() == cells.null_count():
        return column
    column.refuse(cells.str.contains(r"^\[.*,|^\{").fill_null(False).to_numpy(), _NO_MARK)
    words = cells.str.strip_chars().str.to_lowercase()
    # Beside Inspect's C and I, a P is partly correct. Beside F it would be a pass, so there it is refused.
    meanings = _WORDS | {"p": "0.5"} if words.is_in(["c", "i"]).any() else _WORDS
    return Column(words.replace_strict(meanings, default=None).fill_null(cells), column.origin)


def holds_marks(column: Column) -> bool:
    try:
        numbers = read_numbers(as_marks(column))
    except InputError:
        return False
    return numbers.unreadable is None and not np.isnan(numbers.values).all()
