"""A confusion matrix becomes a table of counts. Nothing in it says which side is true, so --truth must."""

import re
from contextlib import suppress
from dataclasses import replace

import numpy as np
import polars as pl

from reportgen.errors import InputError
from reportgen.loading import limits
from reportgen.loading.cells.coding import encode
from reportgen.loading.cells.labels import key, whole_number
from reportgen.loading.cells.numbers import numbers_in, read_numbers
from reportgen.loading.columns.roles import LONE_MODEL, Model, Roles
from reportgen.loading.names import loose, matches
from reportgen.loading.sources.delimited import Delimited
from reportgen.loading.sources.frames import Frame
from reportgen.loading.sources.headers import MATRIX_SIDES, TOTALS
from reportgen.loading.sources.joining import whole_columns
from reportgen.loading.sources.table import Column, InputTable
from reportgen.options import Options
from reportgen.options.declaration import flag
from reportgen.tallies.rows import Floats

_CELLS, _CORNER = "cells", "(class)"
_SIDE = re.compile(r"(?i)^(?:actual|true|truth|observed|predicted|prediction|pred)[\s_:.]+(?=.)")
_WITH_NAMES = (
    "A confusion matrix needs its classes in the header and, unless it is square, in the first column."
)


def is_matrix(table: InputTable, options: Options) -> bool:
    return options.truth in MATRIX_SIDES and not matches(options.truth, table.header)


def looks_like_matrix(table: InputTable) -> bool:
    """Its first column repeats its header."""
    with suppress(InputError):
        rows, _ = _read(table)
        columns = {key(_label(name)) for name in table.header[1:]}
        return len(rows) > 1 and len({key(_label(row)) for row in rows} & columns) > len(rows) / 2
    return False


def matrix_roles(options: Options) -> Roles:
    for name in (
        "score",
        "prediction",
        "probabilities",
        "count",
        "weight",
        "slice",
        "protected",
        "where",
        "models_by",
        "id",
    ):
        if getattr(options, name):
            raise InputError(f"{flag(name)} does not go with a confusion matrix.", name, "truth")
    truth, predicted = MATRIX_SIDES if options.truth == "rows" else MATRIX_SIDES[::-1]
    return Roles(truth, (Model(LONE_MODEL, prediction=predicted),), count=_CELLS)


def as_counts(table: InputTable) -> Frame:
    """Each cell becomes a row: the class of its row, that of its column, and its number."""
    first, cells = _read(table)
    header = [_label(name) for name in table.header]
    is_code = [whole_number(name) is not None for name in header]
    has_corner = not header[0] or (not is_code[0] and all(is_code[1:]))
    if not has_corner and len(header) == len(first) and np.isfinite(numbers_in(first)).all():
        rows, columns = header, header
    elif not is_code[0] and {key(_label(row)) for row in first} & set(map(key, header[1:])):
        rows, columns, cells = [_label(row) for row in first], header[1:], cells[1:]
    else:
        raise _without_names(table)
    if any(len(set(map(key, side))) < len(side) or "" in side for side in (rows, columns)):
        raise InputError(f"{table.name}: a class of the confusion matrix is unnamed or named twice.")
    counts = np.column_stack([_counts(column) for column in cells])
    if _is_total(rows[-1], counts):
        rows, counts = rows[:-1], counts[:-1]
    if _is_total(columns[-1], counts.T):
        columns, counts = columns[:-1], counts[:, :-1]
    row, column = np.nonzero(counts)
    frame = pl.DataFrame(
        [
            pl.Series("0", rows).gather(row),
            pl.Series("1", columns).gather(column),
            pl.Series("2", counts[row, column]),
        ]
    )
    return Frame(table.name, (*MATRIX_SIDES, _CELLS), frame, "cell")


def _without_names(table: InputTable) -> InputError:
    return InputError(f"{table.name}: {_WITH_NAMES} Without a header, name them with --columns.", "columns")


def _read(table: InputTable) -> tuple[list[str], list[Column]]:
    """The first column's texts, and all the columns."""
    if len(table.header) < 2:
        raise InputError(f"{table.name}: {_WITH_NAMES}", "truth")
    if any(table.header.count(name) > 1 for name in table.header if name.isdigit()):
        raise _without_names(table)
    if not table.header[0] and isinstance(
        table, Delimited | Frame
    ):  # a column without a name cannot be asked for
        table = replace(table, header=(_CORNER, *table.header[1:]))
    most, height = 2 * len(table.header), 0
    for chunk in table.chunks(table.header[:1], most + 1):
        if (height := height + chunk.height) > most:
            break
    if not 0 < height <= most or len(table.header) > limits.CLASSES + 2:
        raise InputError(
            f"{table.name} is no confusion matrix, which has about as many rows as columns. Check --truth.",
            "truth",
        )
    columns = list(whole_columns([table], table.header, "truth").values())
    coded = encode(columns[0])
    return [coded.values[code] for code in coded.codes], columns


def _label(name: str) -> str:
    """Without the word that says its side, as in "Predicted cat"."""
    return _SIDE.sub("", name)


def _counts(column: Column) -> Floats:
    numbers = read_numbers(column, comma=column.origin.separator == ";")  # among counts, 1,234 is whole
    counts = np.nan_to_num(numbers.values, posinf=-1)  # a pivot table leaves 0 blank
    odd = (counts < 0) | (counts != np.floor(counts))
    column.refuse(
        odd if numbers.unreadable is None else odd | numbers.unreadable,
        "is not a whole number of cases. A matrix of shares cannot say how sure its results are.",
    )
    return counts


def _is_total(label: str, lines: Floats) -> bool:
    return loose(label) in {*TOTALS, "all"} and bool((lines[:-1].sum(axis=0) == lines[-1]).all())
