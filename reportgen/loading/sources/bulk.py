"""Columns of long cells, such as a model's answers. A look at the unused columns passes them by."""

from collections.abc import Mapping, Sequence
from contextlib import suppress

import polars as pl

from reportgen.errors import InputError
from reportgen.loading import limits
from reportgen.loading.sources.frames import Frame
from reportgen.loading.sources.table import InputTable, Wrapped

Bulky = Mapping[str, bool]
"""By name, whether it holds text and not lists."""


def known_bulky(table: InputTable) -> Bulky:
    """Without reading a row."""
    if isinstance(table, Wrapped):
        return known_bulky(table.table)
    return table.bulky if isinstance(table, Frame) else {}


def bulky(table: InputTable, names: Sequence[str]) -> Bulky:
    found, longest = dict(known_bulky(table)), limits.longest_cell(table.height)
    unknown = [name for name in names if name not in found and table.header.count(name) == 1]
    with suppress(InputError):  # whoever needs the column will meet this again
        chunk = next(table.chunks(unknown, limits.TELLING_ROWS), None) if unknown else None
        for name, column in chunk.columns.items() if chunk else ():
            cells = column.cells
            if cells.dtype == pl.String and cells.str.len_bytes().sum() > longest * len(cells):
                found[name] = True
    return found


def any_column(table: InputTable) -> list[str]:
    """To read where only the rows are wanted. None if no name is unique."""
    heavy, header = known_bulky(table), table.header
    unique = (name for name in sorted(header, key=heavy.__contains__) if name and header.count(name) == 1)
    return next(([name] for name in unique), [])
