"""Class probabilities kept in one column: lists, Spark's vectors, BigQuery's pairs, or objects by class."""

from dataclasses import dataclass

import numpy as np
import polars as pl

from reportgen.errors import InputError, named
from reportgen.loading import limits
from reportgen.loading.cells import printed
from reportgen.loading.cells.coding import encode
from reportgen.loading.cells.numbers import NOT_AVAILABLE, read_numbers, widened
from reportgen.loading.sources.nesting import too_deep
from reportgen.loading.sources.table import Column, Selection
from reportgen.tallies.rows import Floats

_VECTOR = {"type", "size", "indices", "values"}
_OPENING = r"^(?:[\w.]+\()?[\[{]"
_UNREADABLE = "is not a list of class probabilities like the column's other cells."


@dataclass(frozen=True)
class Shares:
    classes: tuple[str, ...]
    matrix: Floats
    """Rows by classes; NaN where missing."""

    def take(self, rows: Selection) -> "Shares":
        return Shares(self.classes, self.matrix[rows])

    def softmax(self) -> "Shares":
        """From logits. One logit is the log odds of its class."""
        if len(self.classes) == 1:
            return Shares(self.classes, (1 + np.tanh(self.matrix / 2)) / 2)
        powers = np.exp(self.matrix - self.matrix.max(axis=1, keepdims=True))
        return Shares(self.classes, powers / powers.sum(axis=1, keepdims=True))


def is_packed(cells: pl.Series) -> bool:
    """A list of one number is that number."""
    if cells.dtype == pl.String:
        text = cells.str.strip_chars()
        return bool((text.str.contains(_OPENING) & ~text.str.contains(printed.NUMBER)).any())
    return printed.single_items(cells).dtype.is_nested()


def unpack(column: Column) -> Shares:
    cells = column.cells
    if cells.dtype == pl.String:
        cells = _decoded(column)
    if cells.null_count() == len(cells) or cells.dtype == pl.Struct({}):
        return Shares((), np.empty((len(cells), 0)))
    if isinstance(cells.dtype, pl.Array):
        cells = cells.arr.to_list()
    if isinstance(cells.dtype, pl.Struct):
        shares = _from_vectors(cells, column) if _is_vector(cells) else _from_objects(cells, column)
    elif not isinstance(cells.dtype, pl.List):
        raise InputError(column.cell(int(cells.is_not_null().arg_true()[0])).fault(_UNREADABLE))
    elif isinstance(cells.dtype.inner, pl.Struct):
        shares = _from_pairs(cells, column)
    else:
        shares = _from_lists(cells, column)
    shares.matrix[cells.is_null().to_numpy()] = np.nan
    return shares


def _decoded(column: Column) -> pl.Series:
    """JSON, or what Python and NumPy print: {'cat': 0.2} and [0.2 0.8]."""
    text = column.cells.str.strip_chars()
    text = text.set(text.str.to_lowercase().is_in(["", *NOT_AVAILABLE]), None)
    column.refuse((~text.str.contains(_OPENING)).fill_null(False).to_numpy(), _UNREADABLE)
    if not text.str.contains("{", literal=True).any():
        if text.str.contains("(", literal=True).any():
            text = text.str.replace_all(printed.AROUND_ITEMS, "")
        items = text.str.extract_all(r'[^\s,;\[\]"]+')
        return items.set(text.is_null(), None) if items.null_count() < text.null_count() else items
    text = text.zip_with(text.str.contains('"', literal=True).fill_null(True), text.str.replace_all("'", '"'))
    lines = text.fill_null("").str.replace_all("\n", " ", literal=True).str.join("\n").item()
    if (row := too_deep(lines.encode())) is not None:
        raise InputError(column.cell(row).fault(f"is nested too deeply; the limit is {limits.JSON_DEPTH}."))
    try:
        return text.str.json_decode(infer_schema_length=None)
    except pl.exceptions.PolarsError:
        broken = (text.str.json_path_match("$").is_null() & text.is_not_null()).to_numpy()
        unlike = (text.str.head(1) != text.drop_nulls()[0][0]).fill_null(False).to_numpy()
        raise InputError(column.cell(int((broken | unlike).argmax())).fault(_UNREADABLE)) from None


def _items(lists: pl.Series) -> tuple[np.ndarray, pl.Series]:
    """Every item of every list, with the row that it is in."""
    lengths = lists.list.len().fill_null(0).to_numpy()
    return np.repeat(np.arange(len(lists)), lengths), lists.filter(lengths > 0).explode()


def _numbers(items: pl.Series, rows: np.ndarray, column: Column) -> Floats:
    numbers = read_numbers(
        Column(items, column.origin.take(rows)) if items.dtype == pl.String else Column(items, column.origin)
    )
    if numbers.unreadable is not None:
        raise InputError(column.cell(int(rows[numbers.unreadable.argmax()])).fault(_UNREADABLE))
    return numbers.values


def _by_index(rows: int, classes: int, name: str) -> Shares:
    _check_classes(classes, name)
    return Shares(tuple(map(str, range(classes))), np.zeros((rows, classes)))


def _check_classes(classes: int, name: str) -> None:
    if classes > limits.CLASSES:
        raise InputError(
            f"The column {named(name)} has {classes:,} classes; the limit is {limits.CLASSES:,}."
        )


def _from_lists(cells: pl.Series, column: Column) -> Shares:
    lengths = cells.list.len().fill_null(0).to_numpy()
    width = int(lengths[(lengths > 0).argmax()])
    column.refuse(
        (lengths != width) & (lengths > 0), f"does not have {width} probabilities, as the rows above do."
    )
    shares = _by_index(len(cells), width, cells.name)
    rows, items = _items(cells)
    shares.matrix[lengths == 0] = np.nan
    if width:
        shares.matrix[lengths > 0] = _numbers(items, rows, column).reshape(-1, width)
    return shares


def _is_vector(cells: pl.Series) -> bool:
    """JSON leaves out the size and indices of dense vectors."""
    return set(cells.struct.fields) in (_VECTOR, {"type", "values"})


def _from_vectors(cells: pl.Series, column: Column) -> Shares:
    """Spark ML's VectorUDT: type 0 is sparse, with its own indices; type 1 is dense."""
    vectors = cells.struct.unnest()
    values = pl.col("values")
    dense, size = pl.int_ranges(values.list.len()), values.list.len()
    sparse = "indices" in vectors.columns and (vectors["type"] == 0).any()
    vectors = vectors.select(
        values,
        indices=pl.when(pl.col("type") == 0).then("indices").otherwise(dense) if sparse else dense,
        size=pl.when(pl.col("type") == 0).then("size").otherwise(size) if sparse else size,
    )
    indices = pl.col("indices").list
    broken = (indices.len() != values.list.len()) | (indices.max() >= pl.col("size")) | (indices.min() < 0)
    column.refuse(vectors.select(broken.fill_null(False)).to_series().to_numpy(), "is a malformed vector.")
    shares = _by_index(len(cells), int(vectors["size"].fill_null(0).to_numpy().max()), cells.name)
    rows, items = _items(vectors["values"])
    shares.matrix[rows, _items(vectors["indices"])[1].to_numpy()] = widened(items.to_numpy())
    return shares


def _from_pairs(cells: pl.Series, column: Column) -> Shares:
    """A list of {label, prob} in any order. A class that a row leaves out has probability 0."""
    rows, items = _items(cells)
    pairs = items.struct.unnest()
    share = [name for name in pairs.columns if name.lower() in ("prob", "probability", "score")]
    if pairs.width != 2 or len(share) != 1:
        raise InputError(column.cell(int(rows[0])).fault("must list objects with a label and a prob."))
    labels = encode(Column(pairs.drop(share).to_series(), column.origin))
    _check_classes(len(labels.values), cells.name)
    matrix = np.zeros((len(cells), len(labels.values)))
    np.add.at(matrix, (rows, labels.codes), _numbers(pairs[share[0]], rows, column))
    matrix[np.bincount(rows, minlength=len(cells)) == 0] = np.nan
    return Shares(labels.values, matrix)


def _from_objects(cells: pl.Series, column: Column) -> Shares:
    fields, rows = cells.struct.unnest(), np.arange(len(cells))
    _check_classes(fields.width, cells.name)
    matrix = np.column_stack([_numbers(field, rows, column) for field in fields])
    absent = np.isnan(matrix)
    matrix[absent & ~absent.all(axis=1, keepdims=True)] = 0
    return Shares(tuple(name.strip() for name in fields.columns), matrix)
