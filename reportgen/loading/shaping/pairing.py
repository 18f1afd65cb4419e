"""--models-by: models that have rows of their own are set side by side, one row per id."""

import shlex
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace

import numpy as np
import polars as pl
from numpy.typing import NDArray

from reportgen.errors import InputError, named
from reportgen.loading.cells.coding import encode
from reportgen.loading.cells.labels import identifier
from reportgen.loading.cells.numbers import NOT_AVAILABLE, read_numbers
from reportgen.loading.columns.roles import Further, Model, Roles
from reportgen.loading.names import matches
from reportgen.loading.sources.joining import ids_of, shown, whole_columns
from reportgen.loading.sources.table import Chunk, Column, InputTable, Origin, as_text

Indices = NDArray[np.int64]
_SAME_NUMBER = 1e-6
"""Relative; one file may have passed through float32."""


class UnpairedError(InputError):
    """No id has a row for every model."""


@dataclass(frozen=True)
class Held:
    """Tables whose columns are held in memory once they have been asked for."""

    tables: Sequence[InputTable]
    columns: dict[str, Column] = field(default_factory=dict)

    def has(self, name: str) -> bool:
        return name in self.tables[0].header or bool(matches(name, self.tables[0].header))

    def get(self, names: Sequence[str]) -> list[Column]:
        if new := [name for name in dict.fromkeys(names) if name not in self.columns]:
            self.columns.update(whole_columns(self.tables, new, "models_by"))
        return [self.columns[name] for name in names]


@dataclass(frozen=True)
class ModelSide:
    """One model, and where its rows are."""

    model: Model
    held: Held
    rows: Indices | None = None
    """None for all of them."""

    def column(self, name: str) -> Column:
        (column,) = self.held.get([name])
        return column if self.rows is None else column.take(self.rows)

    def paired_name(self, column: str) -> str:
        return f"{column} [{self.model.name}]"


@dataclass(frozen=True)
class PairedTable:
    """Each model's own columns under its name, and every other column from the first model that has it."""

    name: str
    header: tuple[str, ...]
    sides: Sequence[ModelSide]
    places: Indices
    """Sides by ids: the row, or -1."""

    @property
    def height(self) -> int:
        return int(self.places.shape[1])

    def chunks(self, names: Sequence[str], rows: int) -> Iterator[Chunk]:
        complete = (self.places >= 0).all(axis=0)
        owners = {s.paired_name(c): (at, c) for at, s in enumerate(self.sides) for c in s.model.names}
        sources = {name: owners.get(name) or (self._first_with(name), name) for name in names}
        yield from self._chunks(np.flatnonzero(complete), sources, names, rows)
        first_side = (self.places >= 0).argmax(axis=0)
        for at, side in enumerate(self.sides):
            own = {name: (at, name) for name in names if name not in owners and side.held.has(name)}
            lacking = self._chunks(np.flatnonzero(~complete & (first_side == at)), own, names, rows)
            yield from (replace(chunk, unpredicted=True) for chunk in lacking)

    def _first_with(self, name: str) -> int:
        return next((at for at, side in enumerate(self.sides) if side.held.has(name)), 0)

    def _chunks(
        self, ids: Indices, sources: Mapping[str, tuple[int, str]], names: Sequence[str], rows: int
    ) -> Iterator[Chunk]:
        for at, side in enumerate(self.sides if len(ids) else ()):
            side.held.get([column for owner, column in sources.values() if owner == at])
        for part in (ids[start : start + rows] for start in range(0, len(ids), rows)):
            blank = Column(pl.repeat(None, len(part), dtype=pl.String, eager=True), Origin(self.name, part))
            known = {
                name: self.sides[at].held.columns[column].take(self.places[at, part])
                for name, (at, column) in sources.items()
            }
            yield Chunk({name: known.get(name, blank) for name in names}, len(part))


def pair(
    sides: Sequence[ModelSide],
    roles: Roles,
    id_columns: Sequence[str],
    name: str,
    missing: Sequence[str],
    alike: Sequence[str] = (),
) -> tuple[PairedTable, Roles]:
    """`roles` describe the first model's own table; whichever columns a model names are set side by side.

    Without `id_columns` rows pair by position. `alike` are more columns on which the models must agree.
    """
    further = [each.column for each in roles.further]
    shared = [roles.truth, roles.count, roles.weight, roles.split, *further, *alike]
    agreed = [column for column in shared if column and column == shown(column)]
    for side in sides:  # one pass over each table
        wanted = [*id_columns, *side.model.names, *filter(side.held.has, roles.names), *alike]
        side.held.get([column for column in wanted if column == shown(column)])
    places = places_of([_ids(side, id_columns, roles) for side in sides])
    for at, side in enumerate(sides):
        if side.rows is not None:
            places[at] = np.where(places[at] < 0, -1, side.rows[places[at]])
    if not (places >= 0).all(axis=0).any():
        raise UnpairedError(
            f"{name}: no {named(*id_columns)} has a row for every model, so none is paired. Check --id.",
            "id",
            "models_by",
        )
    for column in agreed:
        _check_agreement(sides, places, column, missing)
    outputs = {column for side in sides for column in _sure_outputs(side.model)}
    originals = {side.paired_name(column): column for side in sides for column in side.model.names}
    others = [column for column in sides[0].held.tables[0].header if column not in outputs]
    models = tuple(side.model.renamed(side.paired_name) for side in sides)
    paired = PairedTable(name, (*others, *originals), sides, places)
    return paired, replace(roles, models=models, originals=tuple(originals.items()))


def places_of(own_ids: Sequence[pl.Series]) -> Indices:
    """Sides by ids: where each side has the id among its own rows, or -1."""
    every_id = pl.concat(own_ids).unique(maintain_order=True).to_frame("id")
    numbered = (ids.to_frame("id").with_row_index("row") for ids in own_ids)
    joined = (every_id.join(own, on="id", how="left", maintain_order="left") for own in numbered)
    return np.array([own["row"].cast(pl.Int64).fill_null(-1).to_numpy() for own in joined], np.int64)


def _sure_outputs(model: Model) -> list[str]:
    """Of the columns that may be named after a class, only the survey will tell which are."""
    unsure = model.probabilities and model.probabilities.known_only
    return (replace(model, probabilities=None) if unsure else model).names


def _ids(side: ModelSide, id_columns: Sequence[str], roles: Roles) -> pl.Series:
    if not id_columns:
        return pl.int_range(len(side.column(side.model.names[0]).cells), eager=True)
    first, *others = map(side.column, id_columns)
    ids = ids_of(first)
    first.refuse(ids.is_null().to_numpy(), "is empty, so its row cannot be paired. Give it an id.")
    for other in others:
        ids = ids + "\x1f" + ids_of(other).fill_null("")
    if not roles.truth and Further("cluster", id_columns[0], "key") in roles.further:
        # Tries at one question: each model's first is set beside the others' first, and so on.
        tries = ids.to_frame("id").select(pl.int_range(pl.len()).over("id")).to_series()
        ids = ids + "\x1f" + tries.cast(pl.String)
    for row in (~ids.is_first_distinct()).arg_true()[:1]:
        complaint = (
            f"occurs twice for the model {side.model.name!r}, so its rows cannot be paired. Add an --id "
            "for each further column that tells its rows apart or, if another column also tells models "
            "apart, pick one of its values with --where."
        )
        if not roles.truth:
            complaint += f" If these are tries at one question, add --cluster {shlex.quote(id_columns[0])}."
        raise InputError(first.cell(row).fault(complaint), "id", "where")
    return ids


def _check_agreement(sides: Sequence[ModelSide], places: Indices, name: str, missing: Sequence[str]) -> None:
    """Models judged on different truths, or whose ids are only row numbers, must not be compared."""
    (first, reference), *others = [(at, s) for at, s in enumerate(sides) if s.held.has(name)]
    for at, side in others:
        both = (places[first] >= 0) & (places[at] >= 0)
        ours = reference.held.columns[name].take(places[first, both])
        theirs = side.held.columns[name].take(places[at, both])
        differing = differing_rows(ours, theirs, missing)
        for row in differing[:1].tolist():
            other = ours.cell(row)
            complaint = (
                f"disagrees with {other.value!r}, which the model {reference.model.name!r} has for the "
                f"same id ({other.file}, {other.place}). {len(differing):,} of {both.sum():,} ids disagree. "
                "Check that --id names the same case for every model."
            )
            raise InputError(theirs.cell(row).fault(complaint), "id")


def differing_rows(ours: Column, theirs: Column, missing: Sequence[str]) -> Indices:
    """The rows where both hold something, and it is neither the same number nor the same label."""
    rows = np.flatnonzero((as_text(ours.cells) != as_text(theirs.cells)).fill_null(False).to_numpy())
    if len(rows):
        numbers = [read_numbers(column.take(rows)).values for column in (ours, theirs)]
        rows = rows[~np.isclose(numbers[0], numbers[1], rtol=_SAME_NUMBER, atol=0)]
    if not len(rows):
        return rows
    coded = [encode(column.take(rows), missing) for column in (ours, theirs)]
    identify = identifier([value for each in coded for value in each.values if value], {})
    left, right = (np.array([identify(value) for value in each.values])[each.codes] for each in coded)
    absent = ["", *NOT_AVAILABLE]
    return np.asarray(rows[(left != right) & ~np.isin(left, absent) & ~np.isin(right, absent)])
