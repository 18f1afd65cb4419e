"""Truth kept in another file. The ids are matched once; each pass then only gathers rows."""

import math
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

import numpy as np
import polars as pl
from numpy.typing import NDArray

from reportgen.errors import InputError, NoTruthError, listed, named
from reportgen.loading import limits
from reportgen.loading.sources.bulk import any_column
from reportgen.loading.sources.table import Chunk, Column, InputTable, Origin, Wrapped, as_text
from reportgen.options.declaration import flag
from reportgen.tallies.rows import Mask

_MARK = "\x1f"


def in_truth_file(column: str) -> str:
    """The name by which a joined table offers a column of the truth file: both may have a 'target'."""
    return _MARK + column


def shown(column: str) -> str:
    return column.removeprefix(_MARK)


@dataclass(frozen=True)
class Joined(Wrapped):
    truth: dict[str, Column]
    rows: NDArray[np.int64]
    """For each of the table's rows, its row in the truth file, or -1."""

    def chunks(self, names: Sequence[str], rows: int) -> Iterator[Chunk]:
        start = 0
        own = [name for name in names if name not in self.truth]
        for chunk in self.table.chunks(own or any_column(self.table), rows):
            found = self.rows[start : start + chunk.height]
            index = pl.Series(found).replace(-1, None)
            gathered = {
                name: Column(column.cells.gather(index), column.origin.take(found))
                for name, column in self.truth.items()
            }
            yield Chunk({**chunk.columns, **gathered}, chunk.height, found < 0, chunk.unpredicted)
            start += chunk.height


@dataclass(frozen=True)
class Unpredicted:
    """The true rows that no prediction matched. Every other column is empty."""

    name: str
    header: tuple[str, ...]
    truth: dict[str, Column]
    rows: NDArray[np.int64]

    @property
    def height(self) -> int:
        return len(self.rows)

    def chunks(self, names: Sequence[str], rows: int) -> Iterator[Chunk]:
        for start in range(0, self.height, rows):
            own = self.rows[start : start + rows]
            known = {name: c.take(own) for name, c in self.truth.items()}
            blank, origin = pl.repeat(None, len(own), dtype=pl.String, eager=True), Origin(self.name, own)
            columns = {name: known.get(name) or Column(blank.alias(name), origin) for name in names}
            yield Chunk(columns, len(own), unpredicted=True)


@dataclass(frozen=True)
class Matching:
    other_days: int
    """True rows without a prediction that were taken to belong to other days."""
    corrected: int
    """Matched rows whose truth a later file changed."""


def join(
    tables: Sequence[InputTable],
    truth: Sequence[InputTable],
    key: Sequence[str],
    names: Sequence[str],
    *,
    for_many_days: bool,
    daily: bool,
    unpicked: Sequence[InputTable] = (),
) -> tuple[list[InputTable], Matching]:
    """The tables with the named columns of the truth. Of two files' rows for one id, the later counts.

    `unpicked` are the tables before --where: a true row whose prediction it passed over does not lack one.
    """
    predicted = [_keys([table], key) for table in tables]
    by_file = [_unique_ids([_keys([table], key)]) for table in truth]
    predicted_ids, true_ids = _unique_ids(predicted), pl.concat(by_file)
    _check_size(len(true_ids), truth[-1].name)
    numbered = true_ids.to_frame("id").with_row_index("row")
    current = (true_ids.is_last_distinct() | true_ids.is_null()).to_numpy()
    found = predicted_ids.to_frame("id").join(
        numbered.filter(current), on="id", how="left", maintain_order="left"
    )["row"]
    if len(found) and not found.count():
        examples = (
            ids.drop_nulls().head(4).str.replace_all(_MARK, ", ") for ids in (predicted_ids, true_ids)
        )
        ours, theirs = (listed(ids.to_list(), 3) for ids in examples)
        raise NoTruthError(
            f"No {named(*key)} in {tables[0].name} ({ours}) is also in {truth[0].name} ({theirs}). "
            "Check --id.",
            "id",
        )
    columns = {name: _whole(truth, shown(name)) for name in names if name != shown(name)}
    ends = np.cumsum([len(ids) for _, ids in predicted])
    rows = np.split(found.cast(pl.Int64).fill_null(-1).to_numpy(), ends[:-1])
    joined: list[InputTable] = [Joined(table, columns, own) for table, own in zip(tables, rows, strict=True)]
    matched = true_ids.is_in(predicted_ids.drop_nulls().implode()).fill_null(False).to_numpy()
    answered = matched
    if unpicked:
        every_id = _keys(unpicked, key)[1].drop_nulls()
        answered = true_ids.is_in(every_id.implode()).fill_null(False).to_numpy()
    due = _due(answered, [len(ids) for ids in by_file], for_many_days, daily)
    if len(unpredicted := np.flatnonzero(current & due & ~answered)):
        joined.append(Unpredicted(truth[0].name, tables[0].header, columns, unpredicted))
    labels = numbered.with_columns(label=as_text(columns[names[0]].cells)).filter(matched)
    corrected = (
        0
        if current.all()
        else labels.unique(["id", "label"]).filter(pl.col("id").is_duplicated())["id"].n_unique()
    )
    return joined, Matching(int((current & ~due & ~answered).sum()), corrected)


def _due(matched: Mask, heights: Sequence[int], for_many_days: bool, daily: bool) -> Mask:
    """The true rows that should have a prediction here, and not on some other day.

    A file belongs to these predictions if nearly all of it matches, or if it alone of `daily` files matches.
    """
    shares = np.array([own.mean() if len(own) else 0 for own in np.split(matched, np.cumsum(heights)[:-1])])
    alone = daily and np.count_nonzero(shares) == 1
    return np.repeat(shares >= 0.9 if for_many_days and not alone else shares > 0, heights)


def _whole(tables: Sequence[InputTable], name: str) -> Column:
    return whole_columns(tables, [name], "truth_file")[name]


def _keys(tables: Sequence[InputTable], key: Sequence[str]) -> tuple[Column, pl.Series]:
    """The key's first column, to point at, and each row's id. A row that lacks any part has none."""
    first, *others = whole_columns(tables, key, "truth_file").values()
    ids = ids_of(first)
    for other in others:
        ids = ids + _MARK + ids_of(other)
    return first, ids


def whole_columns(
    tables: Sequence[InputTable], names: Sequence[str], option: str, enough: float = math.inf
) -> dict[str, Column]:
    """In memory, for the option that needs them so. Reading stops once there are `enough` rows."""
    chunks, rows = [], 0
    size = limits.rows_per_batch(len(names))
    for table, chunk in ((own, chunk) for own in tables for chunk in own.chunks(names, size)):
        chunks.append(chunk)
        rows += chunk.height
        _check_size(rows, table.name, option)
        if rows >= enough:
            break
    file = tables[0].name if len(tables) == 1 else f"one of {listed([table.name for table in tables])}"
    if not chunks:
        return {name: Column(pl.Series(name, [], pl.String), Origin(file, range(0))) for name in names}
    origins = [chunk.columns[names[0]].origin.take(np.arange(chunk.height)) for chunk in chunks]
    origin = Origin(file, np.concatenate([o.places for o in origins]), origins[0].unit, origins[0].separator)
    parts = {name: [chunk.columns[name].cells.to_frame() for chunk in chunks] for name in names}
    return {
        name: Column(pl.concat(own, how="vertical_relaxed").to_series(), origin)
        for name, own in parts.items()
    }


def _check_size(rows: int, file: str, option: str = "truth_file") -> None:
    if rows > limits.JOINED_ROWS:
        raise InputError(
            f"{file}: {flag(option)} joins at most {limits.JOINED_ROWS:,} rows. Join them beforehand.", option
        )


def _unique_ids(keys: Sequence[tuple[Column, pl.Series]]) -> pl.Series:
    columns, ids = [column for column, _ in keys], pl.concat(ids for _, ids in keys)
    _check_size(len(ids), columns[-1].origin.file)
    if ids.drop_nulls().n_unique() == ids.count():
        return ids
    row = int((~ids.is_first_distinct() & ids.is_not_null()).arg_true()[0])
    for column in columns:
        if row < len(column.cells):
            break
        row -= len(column.cells)
    complaint = (
        "is a duplicate id. Each id must occur once on either side: add an --id for each further column "
        "that tells rows apart, or pick rows with --where."
    )
    raise InputError(column.cell(row).fault(complaint), "id", "where")


def ids_of(column: Column) -> pl.Series:
    """As text, in which 7.0 is 7 (one blank makes pandas write ids so) but 007 is not."""
    cells = column.cells
    if cells.dtype.is_nested():
        raise InputError(
            f"{column.origin.file}: the column {named(cells.name)} holds lists, not ids. Check --id.", "id"
        )
    if cells.dtype.is_integer():
        return cells.cast(pl.String)
    text = as_text(cells)
    if not text.str.contains(r"[^!-~]|\.0$|^$").any():  # eight times as quick as finding nothing to change
        return text
    text = text.str.strip_chars().str.normalize("NFC")
    return text.str.replace(r"^(-?\d+)\.0$", "$1").replace("", None)
