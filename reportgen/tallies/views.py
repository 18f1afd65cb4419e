"""The same rows seen otherwise: with their costs, at another rate, or with a further column."""

from collections.abc import Callable, Collection, Sequence
from dataclasses import dataclass, replace
from functools import partial
from typing import Any

import numpy as np
from numpy.typing import NDArray

from reportgen.config.declaration import flag
from reportgen.errors import InputError, named
from reportgen.tallies.rows import Batch, Floats, Indexes, Plan, Rows, SliceValue, T, special_slice


@dataclass(frozen=True)
class View:
    rows: Rows
    plan: Plan
    change: Callable[[Batch], Batch]
    """It goes to Spark's executors, so it must be a module's function or a partial of one."""

    def fold(self, tally: Callable[[Batch], T]) -> T:
        return self.rows.fold(partial(_changed, self.change, tally))


def _changed(change: Callable[[Batch], Batch], tally: Callable[[Batch], T], batch: Batch) -> T:
    return tally(change(batch))


def with_column(rows: Rows, role: str, values: Callable[[Batch], NDArray[Any]]) -> View:
    return View(
        rows, replace(rows.plan, columns=rows.plan.columns | {role}), partial(_add_column, role, values)
    )


def _add_column(role: str, values: Callable[[Batch], NDArray[Any]], batch: Batch) -> Batch:
    return replace(batch, columns={**batch.columns, role: values(batch)})


def unsliced(rows: Rows) -> View:
    return View(rows, replace(rows.plan, slices=()), partial(replace, slices=()))


def with_pooled_slices(rows: Rows, rare: Sequence[Collection[SliceValue]]) -> View:
    """In each column, these values join the slice of the others."""
    columns, tables = [], []
    for column, own in zip(rows.plan.slices, rare, strict=True):
        kept = [value for value in column.values if value.role != "others" and value not in own]
        others = special_slice("others", [value.value for value in kept])
        folded = column.folded + sum(value.role != "others" for value in own)
        columns.append(replace(column, values=(*kept, others), folded=folded))
        tables.append(
            np.array([kept.index(value) if value in kept else len(kept) for value in column.values])
        )
    return View(rows, replace(rows.plan, slices=tuple(columns)), partial(_pool, tables))


def _pool(tables: Sequence[Indexes], batch: Batch) -> Batch:
    return replace(batch, slices=tuple(table[own] for table, own in zip(tables, batch.slices, strict=True)))


def reweighted(rows: Rows, factors: Floats) -> View:
    """Each class's weight times its factor."""
    return View(rows, replace(rows.plan, weighted=True), partial(_reweigh, factors))


def _reweigh(factors: Floats, batch: Batch) -> Batch:
    own = factors[batch.truth.astype(np.int64, copy=False)]
    return replace(batch, weight=own if batch.weight is None else own * batch.weight)


def with_tame_weights(rows: Rows, factor: float) -> View:
    """Ranges need the fourth power of a weight, which must stay within a float's range."""
    return View(rows, rows.plan, partial(_tame, factor))


def _tame(factor: float, batch: Batch) -> Batch:
    return batch if batch.weight is None else replace(batch, weight=np.maximum(batch.weight * factor, 1e-35))


def priced(rows: Rows, alarm: float | str, miss: float | str) -> View:
    """With the column `price`: what a mistake on each row costs. A text is the name of a column."""
    return with_column(rows, "price", partial(_prices, alarm, miss))


def _prices(alarm: float | str, miss: float | str, batch: Batch) -> Floats:
    positive = batch.truth == 1
    prices = np.where(positive, batch.columns.get("cost_fn", miss), batch.columns.get("cost_fp", alarm))
    for row in np.flatnonzero(np.isnan(prices))[:1]:
        option, column, kind = (
            ("cost_fn", miss, "positive") if positive[row] else ("cost_fp", alarm, "negative")
        )
        raise InputError(
            f"{flag(option)} {named(str(column))} is empty for a {kind} row. Fill it in, with 0 if free.",
            option,
        )
    return prices.astype(np.float64)
