"""A truth that is spread over a column per class, of which one holds 1 or, for sets of labels, any number."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace

import numpy as np
import polars as pl

from reportgen.engine.features import asked_reads
from reportgen.errors import InputError, listed, named
from reportgen.loading.cells.coding import encode
from reportgen.loading.cells.labels import key
from reportgen.loading.cells.numbers import NOT_AVAILABLE
from reportgen.loading.columns.inference import preview
from reportgen.loading.columns.layouts import class_columns
from reportgen.loading.columns.roles import BARE, recogniser
from reportgen.loading.names import loose, tidy
from reportgen.loading.sources.table import Chunk, Column, InputTable, Wrapped
from reportgen.options import Options
from reportgen.tallies.rows import Mask

_EMPTY, _OTHER = 2, 3
_MEANINGS = {"0": 0, "1": 1, **dict.fromkeys(("", *NOT_AVAILABLE), _EMPTY)}


@dataclass(frozen=True)
class OneHot(Wrapped):
    """In place of those columns it has one, which is called what the pattern is."""

    pattern: str
    classes: dict[str, str]
    """By column."""
    several: bool = False
    """Whether its cells are lists."""

    @property
    def header(self) -> tuple[str, ...]:
        return (*(name for name in self.table.header if name not in self.classes), self.pattern)

    def chunks(self, names: Sequence[str], rows: int) -> Iterator[Chunk]:
        if self.pattern not in names:
            yield from self.table.chunks(names, rows)
            return
        others = [name for name in names if name != self.pattern]
        for chunk in self.table.chunks([*others, *self.classes], rows):
            truth = self._truth([chunk.columns[name] for name in self.classes])
            yield replace(
                chunk, columns={name: chunk.columns[name] for name in others} | {self.pattern: truth}
            )

    def _truth(self, columns: Sequence[Column]) -> Column:
        meanings = np.array([_meanings(column) for column in columns])
        ones, empty = (meanings == 1).sum(axis=0), (meanings == _EMPTY).all(axis=0)
        if self.several:
            return Column(_lists(self.pattern, [*self.classes.values()], meanings.T == 1), columns[0].origin)
        for row in np.flatnonzero((ones != 1) & ~empty)[:1].tolist():
            cell = columns[0].cell(row)
            raise InputError(
                f"{cell.file}, {cell.place}: {ones[row]} of the columns {listed([*self.classes])} hold 1. "
                "A one-hot --truth needs a column for every class, and exactly one 1 in each row. If "
                "a row can have any number of labels, add --task multilabel.",
                "truth",
                "task",
            )
        labels = pl.Series(self.pattern, [*self.classes.values(), None], pl.String)
        return Column(
            labels.gather(np.where(empty, len(columns), (meanings == 1).argmax(axis=0))), columns[0].origin
        )


def is_one_hot(options: Options) -> bool:
    return BARE in (options.truth or "")


def one_hot(table: InputTable, options: Options) -> InputTable:
    """The table as it is, if it lacks the truth: of a file per model, one may hold it for all."""
    pattern, known = tidy(options.truth or ""), recogniser(options)
    # Beside y_{class}, the columns y_pred and y_prob_{class} are the model's.
    others = [text.rpartition("=")[2] for text in options.probabilities]
    taken = {
        name for own in others if len(own) > len(pattern) for _, name in class_columns(own, table.header)
    }
    free = [name for name in table.header if name and name not in taken and not known(loose(name))]
    classes = {name: label for label, name in class_columns(pattern, free)}
    if len(classes) == 1:
        raise InputError(
            f"Only {listed([*classes])} of {table.name} fits --truth {named(pattern)}. Name it as it is.",
            "truth",
        )
    return OneHot(table, pattern, classes, _has_several(table, [*classes], options)) if classes else table


def _has_several(table: InputTable, names: Sequence[str], options: Options) -> bool:
    if reads := asked_reads(options):
        return reads == "label_sets"
    meanings = [_meanings(column) == 1 for column in preview(table, names).values()]
    return bool(np.any(np.sum(meanings, axis=0) > 1))


def _lists(name: str, labels: Sequence[str], marks: Mask) -> pl.Series:
    rows, places = marks.nonzero()
    items = pl.DataFrame({"row": rows, name: pl.Series(labels).gather(places)}).group_by("row").agg(name)
    every = pl.DataFrame({"row": np.arange(len(marks))}).join(items, "row", "left", maintain_order="left")
    return every[name].fill_null([])


def _meanings(column: Column) -> np.ndarray:
    coded = encode(column)
    meanings = np.array([_MEANINGS.get(key(value), _OTHER) for value in coded.values], np.uint8)[coded.codes]
    column.refuse(meanings == _OTHER, "is neither 0 nor 1, as the cells of a one-hot truth must be.")
    return np.asarray(meanings)
