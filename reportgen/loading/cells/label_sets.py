"""Cells that hold any number of labels: lists, printed lists, a|b, or a 0 or 1 for each label."""

from collections.abc import Sequence

import numpy as np
import polars as pl

from reportgen.errors import InputError, named
from reportgen.loading import limits
from reportgen.loading.cells.coding import Coded, encode
from reportgen.loading.cells.labels import canonical
from reportgen.loading.cells.missing import spellings_in
from reportgen.loading.cells.probabilities import Shares
from reportgen.loading.sources.table import Column, as_text
from reportgen.tallies.rows import Indexes

NO_LABEL = ""
"""Every set's first class, which is no label. It marks a missing cell even in a chunk without labels."""

_BRACKETED = r"(?s)^(?:\[.*\]|\{.*\}|\(.*\)|set\(\))$"
_QUOTED = r""""(?:[^"\\]|\\.)*"|'(?:[^'\\]|\\.)*'"""
_NUMBERS = r"^[-+\d.\s]*$"


def holds_sets(column: Column) -> bool:
    """Not intervals such as [0,1], classes that all have two parts, or one-hot lists."""
    cells = column.cells
    is_list = isinstance(cells.dtype, pl.List | pl.Array) and not cells.dtype.inner.is_nested()
    if not is_list:
        if cells.dtype not in (pl.String, pl.Categorical, pl.Enum):
            return False
        text = as_text(cells).str.strip_chars().replace("", None).drop_nulls()
        if not (text.str.contains("|", literal=True).any() or text.str.contains(r"(?s)^\[.*\]$").all()):
            return False
    lists = _lists(cells).drop_nulls()
    rows, items = _items(Column(lists, column.origin))
    if (ones := _ones(lists, items)) is not None:
        return bool(np.bincount(rows[ones], minlength=1).max() > 1)
    sizes = set(lists.list.len()) - {0}
    is_text = cells.dtype == pl.List(pl.String)
    return max(sizes, default=0) > 1 and (len(sizes) > 1 or is_text)


def label_sets(column: Column, missing: Sequence[str]) -> Shares:
    """An empty cell is no label. Only a cell that --missing names is missing."""
    cells = column.cells
    if isinstance(cells.dtype, pl.Struct):
        raise InputError(f"{column.origin.file}: the column {named(cells.name)} holds objects, not labels.")
    lists = _lists(cells)
    rows, items = _items(Column(lists, column.origin))
    if (ones := _ones(lists, items)) is not None:
        places = np.arange(len(rows)) - rows.searchsorted(rows)
        rows, items = (
            rows[ones],
            Coded(places[ones].astype(np.uint32), tuple(map(str, range(places.max() + 1)))),
        )
    classes = tuple(dict.fromkeys([NO_LABEL, *items.values]))
    if len(classes) - 1 > limits.CLASSES:
        raise InputError(f"The column {named(cells.name)} has over {limits.CLASSES:,} labels, the limit.")
    matrix, place_of = np.zeros((len(cells), len(classes))), {label: at for at, label in enumerate(classes)}
    matrix[rows, items.through([place_of[label] for label in items.values])] = 1
    matrix[:, 0] = 0
    markers = [text for text in spellings_in(cells.name, missing) if text]
    if markers and not cells.dtype.is_nested():
        matrix[as_text(cells).str.strip_chars().is_in(markers).fill_null(False).to_numpy()] = np.nan
    kept = [at for at, label in enumerate(classes) if label not in markers]
    return Shares(tuple(classes[at] for at in kept), matrix[:, kept] if markers else matrix)


def _lists(cells: pl.Series) -> pl.Series:
    if isinstance(cells.dtype, pl.Array):
        return cells.arr.to_list()
    if isinstance(cells.dtype, pl.List):
        return cells
    text = pl.first().str.strip_chars()
    inner = text.str.replace(r"^set", "").str.slice(1).str.head(-1)
    bare = inner.str.extract_all(r"[^,\s][^,]*")
    quoted = inner.str.extract_all(_QUOTED).list.eval(_unquoted(pl.element()))
    lists = (
        pl.when(~text.str.contains(_BRACKETED))
        .then(text.str.extract_all(r"[^|\s][^|]*"))
        .when(inner.str.contains(r"""^\s*(?:np\.str_\()?["']"""))
        .then(quoted)
        .when(inner.str.contains(_NUMBERS))
        .then(inner.str.extract_all(r"\S+"))
        .otherwise(bare)
    )
    return as_text(cells).to_frame().select(lists.alias(cells.name)).to_series()


def _unquoted(item: pl.Expr) -> pl.Expr:
    """JSON writes other scripts as escapes."""
    plain = item.str.slice(1).str.head(-1)
    return pl.coalesce(item.str.json_path_match("$"), plain.str.replace_all(r"\\(.)", "$1"))


def _items(column: Column) -> tuple[Indexes, Coded]:
    """Every item of every list, with the row that it is in."""
    lengths = column.cells.list.len().fill_null(0).to_numpy()
    rows = np.repeat(np.arange(len(lengths)), lengths)
    if not len(rows):
        return rows, Coded(np.zeros(0, np.uint8), ())
    return rows, encode(Column(column.cells.filter(lengths > 0).explode(), column.origin))


def _ones(lists: pl.Series, items: Coded) -> np.ndarray | None:
    """Which items are 1, if the lists have a 0 or 1 for each label. A list of codes repeats none."""
    bits = [canonical(value.removesuffix(".")) for value in items.values]
    if not bits or not set(bits) <= {"0", "1"} or not (lists.list.n_unique() < lists.list.len()).any():
        return None
    return np.asarray(items.through([int(bit) for bit in bits]) == 1)
