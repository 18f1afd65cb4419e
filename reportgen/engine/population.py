"""Which rows, how they are weighted, which are independent, and at which thresholds."""

import math
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property, partial
from statistics import median
from typing import Any, Self, TypeVar

import numpy as np
from numpy.typing import NDArray

from reportgen.engine.cuts import Cut, cut_scores, recounted
from reportgen.engine.measured import MeasuredGroup, MeasuredSlice, gather
from reportgen.errors import InputError, named
from reportgen.options import Options
from reportgen.options.declaration import flag
from reportgen.options.judging import JudgingOptions
from reportgen.progress import Progress, silent
from reportgen.records.truth import Truth
from reportgen.tallies.batches import dealt
from reportgen.tallies.clusters import BUCKETS, Clusters, clusters_by_class, numbered_keys
from reportgen.tallies.rows import Batch, Floats, Indexes, Plan, RowKind, Rows, T, special_slice
from reportgen.tallies.scales import Scales
from reportgen.tallies.sums import Extremes
from reportgen.tallies.tally import Tallies, tally_batch, tally_rows, with_rankings_of

Change = Callable[[Batch], Batch]
"""It goes to Spark's executors, so it must be a module's function or a partial of one."""


Noticed = TypeVar("Noticed")


_SAFE_WEIGHTS = (1e-20, 1e20)
"""Ranges need the fourth power of a weight, which must stay within a float's range."""


@dataclass(frozen=True)
class Population:
    """All that an analysis may know of the rows. Each method that changes it gives a new one.

    It is tallied when its `whole` or its `slices` are first asked for, and only once.
    """

    rows: Rows
    plan: Plan
    changes: tuple[Change, ...] = ()
    fitted: Scales | None = None
    """Bins that are known to suit these scores, which spares the passes that fit them."""
    notes: tuple[object, ...] = ()
    """What the analyses' reading sides noticed."""
    options: Options = field(default_factory=Options)
    uncut: "Population | None" = None
    """The same rows at other thresholds. It has their rankings, which take most of a pass to tally."""
    cuts: Sequence[Cut | None] = ()
    """What sets it apart from those."""
    progress: Progress = silent

    @classmethod
    def of(cls, rows: Rows, options: Options, notes: tuple[object, ...] = ()) -> Self:
        """With the cost of each row's mistake in the column `price`."""
        population = cls(rows, rows.plan, notes=notes, options=options)
        if rows.plan.weighted:
            heaviest = rows.fold(_weight_extremes).highest
            is_safe = _SAFE_WEIGHTS[0] < heaviest < _SAFE_WEIGHTS[1]
            factor = 1.0 if is_safe else 10.0 ** min(-math.floor(math.log10(heaviest)), 308)
            population = population.changed(partial(_tame, factor))
        if options.cost_fp is not None and options.cost_fn is not None:
            population = population.with_column("price", partial(_prices, options.cost_fp, options.cost_fn))
        return population

    def fold(self, tally: Callable[[Batch], T]) -> T:
        return self.rows.fold(partial(_changed, self.changes, tally))

    def noticed(self, kind: type[Noticed]) -> Noticed | None:
        return next((note for note in self.notes if isinstance(note, kind)), None)

    def changed(self, change: Change, **plan: Any) -> Self:
        """`plan` holds the fields of the plan that the change makes otherwise."""
        return replace(self, plan=replace(self.plan, **plan), changes=(*self.changes, change), uncut=None)

    def with_scales(self, scales: Scales | None) -> Self:
        return replace(self, fitted=scales, uncut=None)

    def with_column(self, role: str, values: Callable[[Batch], NDArray[Any]]) -> Self:
        return self.changed(partial(_add_column, role, values), columns=self.plan.columns | {role})

    def with_features(self) -> Self:
        return replace(self, rows=self.rows.with_features())

    def unsliced(self) -> Self:
        return self.changed(partial(replace, slices=()), slices=())

    def reweighted(self, factors: Floats) -> Self:
        """Each class's weight times its factor. One factor is for all the rows."""
        return self.changed(partial(_reweigh, factors), weighted=True).with_scales(self.scales)

    def at_volume(self, rows: int) -> Self:
        """Standing for this many rows."""
        return self.reweighted(np.array([rows / self.whole.models[0].weight]))

    def of_models(self, places: Sequence[int]) -> Self:
        """With these models alone, in this order. One may be taken twice."""
        models, fitted = tuple(self.plan.models[at] for at in places), self.scales
        scales = replace(fitted, whole=tuple(fitted.whole[at] for at in places))
        return self.changed(partial(_of_models, places), models=models).with_scales(scales)

    def at(self, cuts: Sequence[Cut | None]) -> Self:
        """Each model at this threshold, and not by its own labels. None leaves a model as it is."""
        pairs = zip(self.plan.models, cuts, strict=True)
        models = tuple(replace(model, threshold=cut.threshold) if cut else model for model, cut in pairs)
        has_parts = self.plan.weighted or any(cut and cut.tie for cut in cuts)
        there = self.changed(partial(cut_scores, cuts), models=models, weighted=has_parts)
        return replace(there, fitted=self.scales, uncut=self, cuts=cuts)

    def at_rate(self, prevalence: float) -> Self:
        """With this share of positives."""
        matrix = self.whole.models[0].matrix
        assert matrix is not None
        return self.reweighted(np.array([1 - prevalence, prevalence]) / matrix.shares)

    def where(self, kind: RowKind) -> "Population | None":
        if kind == "every_part":
            return self._every_part
        rows = self.rows.where(kind)
        if rows is None:
            return None
        # Without a truth or a prediction, no row has a price. Without a truth, it has no class to weigh by.
        lacking = (_pool, _add_column, cut_scores if kind == "unscored" else _reweigh)
        plan = replace(rows.plan, models=self.plan.models, weighted=self.plan.weighted)
        return Population(rows, plan, self._changes_but(*lacking))

    def with_unscored(self, stand_in: Change) -> "Population | None":
        """Unsliced, with the rows that some model skipped, to which `stand_in` gives outputs."""
        rows = self.rows.where("with_unscored")
        if rows is None:
            return None
        changes = (stand_in, *self._changes_but(_pool))
        return Population(rows, self.plan, changes, options=self.options).unsliced()

    def _changes_but(self, *functions: object) -> tuple[Change, ...]:
        return tuple(change for change in self.changes if getattr(change, "func", None) not in functions)

    @cached_property
    def _every_part(self) -> "Population | None":
        rows = self.rows.where("every_part")
        if rows is None:
            return None
        return Population(rows, replace(self.plan, slices=rows.plan.slices), self._changes_but(_pool))

    @cached_property
    def _tallied(self) -> tuple[Scales, Tallies]:
        if self.fitted is None:
            return tally_rows(self)
        if self.uncut:
            if tallies := recounted(self.cuts, self.plan, self.fitted, self.uncut._tallied[1]):
                return self.fitted, tallies
            unranked = replace(self.fitted, whole=(None,) * len(self.plan.models))
            tallies = self.fold(partial(tally_batch, self.plan, unranked))
            return self.fitted, with_rankings_of(self.uncut._tallied[1], tallies)
        return self.fitted, self.fold(partial(tally_batch, self.plan, self.fitted))

    @property
    def scales(self) -> Scales:
        return self.fitted or self._tallied[0]

    @cached_property
    def _groups(self) -> list[MeasuredGroup | None]:
        groups = gather(self, *self._tallied, self.uncut._groups if self.uncut else None, self.progress)
        if self.scales.clusters:
            return groups
        twins = _RandomBuckets(
            replace(self, fitted=self.scales), groups[0].models[0].rows if groups[0] else 0
        )
        return [
            group and replace(group, in_buckets=partial(twins.group, at)) for at, group in enumerate(groups)
        ]

    @property
    def whole(self) -> MeasuredGroup:
        assert self._groups[0] is not None
        return self._groups[0]

    @cached_property
    def every_slice(self) -> list[MeasuredSlice]:
        """All that have rows."""
        names = [(column.column, value) for column in self.plan.slices for value in column.values]
        return [
            MeasuredSlice(*name, group) for name, group in zip(names, self._groups[1:], strict=True) if group
        ]

    @property
    def slices(self) -> list[MeasuredSlice]:
        """Those with rows enough to be named in an output."""
        return [part for part in self.every_slice if part.may_be_shown]

    def pooled(self) -> Self:
        """Slices of too few rows join their column's rarer values, which takes one more pass."""
        small = {(part.column, part.value) for part in self.every_slice if not part.may_be_shown}
        if all(value.role == "others" for _, value in small):
            return self
        columns, tables = [], []
        for column in self.plan.slices:
            kept = [v for v in column.values if v.role != "others" and (column.column, v) not in small]
            others = special_slice("others", [value.value for value in kept])
            joining = sum(value.role != "others" for value in column.values) - len(kept)
            columns.append(replace(column, values=(*kept, others), folded=column.folded + joining))
            tables.append(
                np.array([kept.index(value) if value in kept else len(kept) for value in column.values])
            )
        return self.changed(partial(_pool, tables), slices=tuple(columns)).with_scales(self.scales)

    def truth(self, options: JudgingOptions) -> Truth:
        plan, first = self.plan, self.whole.models[0]
        truth = plan.task.truth(first, self.scales, options)
        if self.scales.clusters is None:
            return truth
        cells = self._tallied[1].class_cells
        counts = (
            dict(zip(plan.labels, clusters_by_class(cells, len(plan.labels)), strict=True)) if cells else {}
        )
        widening = median(level.widening for level in first.estimated(plan.task.truth_levels).values())
        classes = [share.model_copy(update={"clusters": counts[share.label]}) for share in truth.classes]
        return truth.model_copy(
            update={"classes": classes, "effective_rows": truth.effective_rows / widening**2}
        )


@dataclass(frozen=True)
class _RandomBuckets:
    """For a metric without a paired test of its own: independent rows are clusters of one."""

    population: Population
    rows: int

    def group(self, place: int) -> MeasuredGroup:
        group = (self._sliced if place else self._unsliced)._groups[place]
        assert group is not None
        return group

    @cached_property
    def _sliced(self) -> Population:
        return self._dealt(self.population)

    @cached_property
    def _unsliced(self) -> Population:
        return self._dealt(self.population.unsliced())

    def _dealt(self, population: Population) -> Population:
        assert population.fitted is not None
        scales = replace(population.fitted, clusters=Clusters(self.rows, self.rows, None))
        return population.changed(_deal, columns=population.plan.columns | {"cluster"}).with_scales(scales)


def _deal(batch: Batch) -> Batch:
    batch, hands = dealt(batch, BUCKETS)
    return replace(batch, columns={**batch.columns, "cluster": numbered_keys(hands)})


def _changed(changes: tuple[Change, ...], tally: Callable[[Batch], T], batch: Batch) -> T:
    for change in changes:
        batch = change(batch)
    return tally(batch)


def _add_column(role: str, values: Callable[[Batch], NDArray[Any]], batch: Batch) -> Batch:
    return replace(batch, columns={**batch.columns, role: values(batch)})


def _pool(tables: Sequence[Indexes], batch: Batch) -> Batch:
    return replace(batch, slices=tuple(table[own] for table, own in zip(tables, batch.slices, strict=True)))


def _reweigh(factors: Floats, batch: Batch) -> Batch:
    classes = (
        batch.truth.astype(np.int64, copy=False) if len(factors) > 1 else np.zeros(len(batch.truth), int)
    )
    return replace(
        batch, weight=factors[classes] if batch.weight is None else factors[classes] * batch.weight
    )


def _tame(factor: float, batch: Batch) -> Batch:
    return batch if batch.weight is None else replace(batch, weight=np.maximum(batch.weight * factor, 1e-35))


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


def _weight_extremes(batch: Batch) -> Extremes:
    assert batch.weight is not None
    return Extremes.of(batch.weight)


def _of_models(places: Sequence[int], batch: Batch) -> Batch:
    return replace(batch, outputs=tuple(batch.outputs[at] for at in places))
