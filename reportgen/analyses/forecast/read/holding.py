"""A dataset's rows held in memory, with their times, series and cutoffs as they are written."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace
from functools import partial
from typing import Any

import numpy as np
import polars as pl
from numpy.typing import NDArray

from reportgen.errors import InputError, named
from reportgen.loading import limits
from reportgen.loading.cells.coding import encode
from reportgen.loading.cells.decimal_marks import Where
from reportgen.loading.cells.faults import ValueFault
from reportgen.loading.cells.numbers import read_numbers
from reportgen.loading.cells.times import Times, joined_times, read_times
from reportgen.loading.columns.roles import Roles
from reportgen.loading.dataset import Dataset, located
from reportgen.loading.sources.joining import shown
from reportgen.loading.sources.table import Chunk, Column, Origin, as_text
from reportgen.loading.survey.parsing import Parsed, Reading, parse
from reportgen.options import Options
from reportgen.tallies.rows import Floats, Indexes, Mask
from reportgen.tallies.sketch import Hashes

Derived = dict[str, NDArray[Any]]
"""By role, a value for every row."""


@dataclass(frozen=True)
class _Piece:
    """A chunk's usable rows, and what the timeline needs of all its rows."""

    parsed: Parsed
    usable: Mask
    judged: Mask
    unscored: Mask
    truth: Floats
    cells: pl.DataFrame
    """The time and, as far as they were named, the series and the cutoff."""


@dataclass(frozen=True)
class HeldRows:
    dataset: Dataset
    pieces: list[_Piece]
    cells: pl.DataFrame

    @classmethod
    def of(cls, dataset: Dataset) -> "HeldRows":
        if dataset.lines > limits.TIMED_ROWS:
            raise InputError(
                f"{dataset.input.name} has {dataset.lines:,} rows, and --time holds at most "
                f"{limits.TIMED_ROWS:,} in memory. Pick some with --where, or leave out --time and give the "
                "last value as --baseline.",
                "time",
                "where",
                "baseline",
            )
        pieces = dataset.over_chunks(partial(_piece, dataset.recipe.reading)) or []
        return cls(dataset, pieces, pl.concat([piece.cells for piece in pieces]))

    @property
    def roles(self) -> Roles:
        return self.dataset.recipe.reading.roles

    def joined(self, name: str) -> NDArray[Any]:
        return np.concatenate([getattr(piece, name) for piece in self.pieces])

    def numbers(self, column: str) -> Floats:
        """NaN for the rows that are not usable."""
        usable = self.joined("usable")
        values = np.full(len(usable), np.nan)
        values[usable] = np.concatenate([piece.parsed.numbers[column] for piece in self.pieces])
        return values

    def column(self, role: str) -> str:
        return ",".join(getattr(self.roles, role))

    def times(self, role: str, options: Options) -> Times:
        """Of the time or the cutoff."""
        dataset, cells = self.dataset, self.cells[role].alias(self.column(role))
        try:
            times = read_times(cells, options.date_order, dataset.recipe.reading.missing)
            if (untimed := self.joined("usable") & np.isnan(times.values)).any():
                complaint = "is no time. Fill it in, or remove the row."
                raise ValueFault(cells.name, cells[int(untimed.argmax())], complaint, role)
        except ValueFault as fault:
            if cells.name not in self.roles.names:  # no one cell holds what several columns spell
                raise InputError(f"{dataset.input.name}: {fault.marked}", *fault.options) from None
            raise located(fault, dataset.input, dataset.recipe.reading, dataset.chunk_rows) from None
        return times

    def series(self, identify: Callable[[str], str]) -> tuple[Indexes, tuple[str, ...]]:
        """Each row's place among the sorted names. Without a column there is one series, with no name."""
        if not self.roles.series:
            return np.zeros(self.cells.height, np.int32), ("",)
        coded = encode(Column(self.cells["series"], Origin(self.dataset.input.name, range(0))))
        # 7 and 7.0 are one series, whose name is its shortest spelling.
        spellings = {identify(text): text for text in sorted(coded.values, key=lambda t: (-len(t), t))}
        places = {name: place for place, name in enumerate(sorted(spellings))}
        codes = coded.through([places[identify(text)] for text in coded.values])
        return codes.astype(np.int32), tuple(spellings[name] for name in places)

    def as_dataset(self, derived: Derived, kept: Mask, skipped: Mask) -> Dataset:
        """The kept rows, with the skipped ones set aside. Their batches carry the derived columns."""
        dataset = self.dataset
        plan = replace(dataset.plan, columns=dataset.plan.columns | {*derived})
        timed = replace(
            dataset,
            recipe=replace(dataset.recipe, plan=plan),
            kept=[*self._parsed(derived, kept, skipped)],
            kinds_left_out=frozenset(["unscored"] if skipped.any() else []),
        )
        if not dataset.features.kinds:  # only those make a pass read the rows again
            return timed
        keys = _row_keys(self.cells)
        order = np.flatnonzero(kept)[keys[kept].argsort()]
        by_key = {role: values[order] for role, values in derived.items()}
        return replace(timed, completed=partial(_completed, self.roles, keys[order], by_key))

    def _parsed(self, derived: Derived, kept: Mask, skipped: Mask) -> Iterator[Parsed]:
        start = 0
        for piece in self.pieces:
            rows = slice(start, start := start + len(piece.usable))
            parsed = piece.parsed.deriving({role: values[rows] for role, values in derived.items()})
            used, aside = parsed.take(kept[rows][parsed.positions]), parsed.left_out.get("unscored")
            yield (
                replace(used, left_out={"unscored": aside.take(skipped[rows][aside.positions])})
                if aside
                else used
            )


def _cells(chunk: Chunk, roles: Roles) -> pl.DataFrame:
    def texts(names: tuple[str, ...]) -> list[pl.Series]:
        return [as_text(chunk.columns[name].cells).fill_null("").alias(name) for name in names]

    columns = {"time": joined_times(texts(roles.time))}
    if roles.series:
        columns["series"] = pl.select(pl.concat_str(texts(roles.series), separator=" / ")).to_series()
    if roles.cutoff:
        columns["cutoff"] = joined_times(texts(roles.cutoff))
    return pl.DataFrame(columns)


def _piece(reading: Reading, chunk: Chunk) -> list[_Piece]:
    roles, parsed = reading.roles, parse(chunk, reading)[0]

    def marked(rows: Parsed | None, among: Mask | None = None) -> Mask:
        marks = np.zeros(chunk.height, bool)
        if rows is not None:
            marks[rows.positions] = True if among is None else among
        return marks

    usable, truths = marked(parsed), chunk.columns[roles.truth]
    for option in ("time", "series", "cutoff"):
        for name in getattr(roles, option):
            _refuse_unusable(chunk.columns[name], name, usable, option)
    comma = Where(truths.origin.file, truths.origin.separator, roles.truth) in reading.commas
    piece = _Piece(
        parsed,
        usable,
        marked(parsed, parsed.held_out(reading)),
        marked(None if chunk.unpredicted else parsed.left_out.get("unscored")),
        read_numbers(truths, reading.missing, comma).values,
        _cells(chunk, roles),
    )
    return [piece]


def _refuse_unusable(column: Column, name: str, usable: Mask, option: str) -> None:
    if column.cells.dtype.is_nested():
        raise InputError(f"{column.origin.file}: the column {named(shown(name))} holds lists.", option)
    blank = (as_text(column.cells).fill_null("").str.strip_chars() == "").to_numpy()
    column.refuse(blank & usable, f"is empty, so its row has no {option}. Fill it in, or remove the row.")


def _row_keys(cells: pl.DataFrame) -> Hashes:
    """Rows with the same cells have the same derived columns, and Spark's may come in any order."""
    return np.asarray(cells.hash_rows().to_numpy())


def _completed(roles: Roles, keys: Hashes, derived: Derived, chunk: Chunk, parsed: Parsed) -> Parsed:
    wanted = _row_keys(_cells(chunk, roles))[parsed.positions]
    rows = keys.searchsorted(wanted).clip(max=len(keys) - 1)
    columns = {role: values[rows] for role, values in derived.items()}
    return replace(parsed, derived={**parsed.derived, **columns}).take(keys[rows] == wanted)
