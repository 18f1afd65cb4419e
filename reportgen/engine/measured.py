"""One model's tally for one group of rows, in the forms that the metrics take."""

import itertools
import math
from collections.abc import Callable, Collection, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property, partial, reduce
from typing import Any, TypeVar, cast

import numpy as np

from reportgen.engine.formulas.costs import Spending
from reportgen.engine.formulas.probabilities import Losses
from reportgen.engine.formulas.scores import ClassRankings
from reportgen.engine.matrix import Matrix
from reportgen.engine.metric import Imbalance, MetricDeclaration
from reportgen.engine.ranking import Ranking
from reportgen.engine.replicates import ReplicatedGaps, Replicates, Values, values_of
from reportgen.progress import Progress, silent
from reportgen.records.measures import Metric
from reportgen.records.source import FEWEST_ROWS
from reportgen.statistics.estimate import Estimate, Undefined
from reportgen.statistics.gaps import Gaps
from reportgen.statistics.intervals import normal_limits
from reportgen.statistics.jackknife import Jackknife
from reportgen.tallies.buckets import separated
from reportgen.tallies.clusters import FEWEST_BLOCKS
from reportgen.tallies.influence import InfluenceTable, tally_influence
from reportgen.tallies.parts import (
    Tally,
    confusion_cells,
    loss_moments,
    priced_bins,
    ranked_bins,
)
from reportgen.tallies.rows import (
    SMALLEST_SLICE,
    Floats,
    ModelPlan,
    Plan,
    Rows,
    SliceValue,
)
from reportgen.tallies.scales import Scale, Scales
from reportgen.tallies.sums import add, leave_one_out
from reportgen.tallies.tally import Tallies

SMALLEST_CLASS = 5
"""A slice needs this many rows outside its most frequent class, and this many clusters."""

Key = TypeVar("Key")

Maybe = TypeVar("Maybe", bound=Estimate | Undefined | None)


@dataclass(frozen=True)
class Measured:
    plan: Plan
    model: ModelPlan
    tally: Tally
    scale: Scale | None
    columns: list[Ranking]
    is_slice: bool
    auc_variance: float = 0.0
    buckets: "Buckets | None" = None
    tell: Callable[[], None] = lambda: None
    """That the work has come to this slice. With many classes, slices take longer than any pass."""

    @cached_property
    def matrix(self) -> Matrix | None:
        cells = self.tally[confusion_cells]
        return Matrix.of(cells, len(self.plan.labels)) if cells else None

    @property
    def ranking(self) -> Ranking | None:
        return self.columns[0] if self.columns else None

    @property
    def confidence(self) -> Ranking | None:
        """The probabilities whose calibration is judged."""
        is_judged = self.model.score_kind == "probability" and self.plan.task.has_classes
        return self.columns[-1] if is_judged else None

    @cached_property
    def by_class(self) -> dict[int, Ranking]:
        """The columns whose mean AUC is the model's, if it has one."""
        scores = self.columns[: self.plan.task.score_columns(self.plan, self.model)]
        return {i: column for i, column in enumerate(scores) if self.plan.labels and column.has_both_classes}

    @property
    def class_rankings(self) -> ClassRankings | None:
        return ClassRankings(list(self.by_class.values()), self.auc_variance) if self.columns else None

    @property
    def losses(self) -> Losses | None:
        moments = self.tally[loss_moments]
        return (
            Losses(moments, self.matrix.shares)
            if moments and self.matrix and "log_loss" in moments.names
            else None
        )

    @property
    def spending(self) -> Spending | None:
        moments = self.tally[loss_moments]
        return Spending(moments) if moments and "cost" in moments.names else None

    @cached_property
    def priced_ranking(self) -> Ranking | None:
        """The ranking, with costs in place of weights."""
        priced = self.tally[priced_bins]
        return Ranking.columns(priced, self.scale)[0] if priced and self.scale else None

    @cached_property
    def rows(self) -> int:
        moments = self.tally[loss_moments]
        return round(float(self.matrix.cells.rows.sum()) if self.matrix else moments.rows if moments else 0)

    @cached_property
    def weight(self) -> float:
        moments = self.tally[loss_moments]
        return float(self.matrix.weight.actual.sum()) if self.matrix else moments.weight if moments else 0.0

    @property
    def skill_metric(self) -> str:
        return next(name for name in self.plan.task.skill_metrics if name in self.estimates)

    @cached_property
    def estimates(self) -> dict[str, Estimate | Undefined]:
        return self.estimates_of(self.plan.task.metrics)

    def estimates_of(self, metrics: Collection[MetricDeclaration[Any]]) -> dict[str, Estimate | Undefined]:
        found = self._formulas(metrics)

        def replicated(replicates: Replicates) -> dict[str, Values]:
            defined = [(m, estimate) for m in metrics if isinstance(estimate := found.get(m.name), Estimate)]
            values = {m.name: m.replicated(replicates) for m, _ in defined if m.replicated}
            formulas = {
                m.name: (e.formula, m.estimate) for m, e in defined if e.formula and m.takes == "matrix"
            }
            return {**values, **replicates.of_matrix(formulas)} if formulas else values

        return self._clustered(
            found, lambda own, names: own._formulas([m for m in metrics if m.name in names]), replicated
        )

    def _formulas(self, metrics: Collection[MetricDeclaration[Any]]) -> dict[str, Estimate | Undefined]:
        return {
            declared.name: declared.estimate(given)
            for declared in metrics
            if (given := declared.given(self)) is not None
        }

    def estimated(
        self,
        statistics: Callable[["Measured"], Mapping[Key, Maybe]],
        replicated: Callable[[Replicates], Mapping[Key, Values]] | None = None,
    ) -> dict[Key, Maybe]:
        """Any estimates of these rows, made to allow for clusters. Every range is had through this.

        `replicated` is a quicker way to the same values, or to some of them.
        """
        return self._clustered(dict(statistics(self)), lambda own, _: statistics(own), replicated)

    def _clustered(
        self,
        found: dict[Key, Maybe],
        statistics: Callable[["Measured", list[Key]], Mapping[Key, Maybe]],
        replicated: Callable[[Replicates], Mapping[Key, Values]] | None,
    ) -> dict[Key, Maybe]:
        if self.is_slice:
            self.tell()
            self.release()
        if (buckets := self.buckets) is None:
            return found
        # An extreme value has no range, and is compared with nothing.
        ranged = {k: e for k, e in found.items() if isinstance(e, Estimate) and e.limits != "extreme_value"}
        again: dict[Key, Values] = {}
        if replicated and ranged and len(buckets.occupied) > 1:
            with np.errstate(all="ignore"):
                again |= replicated(buckets.at_once)
        if others := [key for key in ranged if key not in again]:
            in_turn = [statistics(each, others) if each else {} for each in buckets.replicates]
            again |= {key: values_of(ranged[key], [each.get(key) for each in in_turn]) for key in others}
        for key, estimate in ranged.items():
            found[key] = cast(Maybe, buckets.clustered(estimate, again[key]))
        return found

    def release(self) -> None:
        """Let go of the rankings' tables. Every model's and slice's would take far more than the rows."""
        for column in self.columns:
            column.release()

    def estimated_one(self, statistic: Callable[["Measured"], Maybe]) -> Maybe:
        return self.estimated(lambda measured: {0: statistic(measured)})[0]

    @property
    def has_few_rows(self) -> bool:
        """Or few clusters, so that no number of it is judged."""
        clusters = len(self.buckets.occupied) if self.buckets else math.inf
        fewest = FEWEST_BLOCKS if "time" in self.plan.columns else SMALLEST_CLASS
        return self.rows < SMALLEST_SLICE or clusters < fewest

    @property
    def too_small(self) -> bool:
        """For its skill to be judged as a slice's."""
        outside_majority = self.rows - self.matrix.rows.actual.max() if self.matrix else math.inf
        return bool(self.has_few_rows or outside_majority < SMALLEST_CLASS)

    def estimate(self, name: str) -> Estimate | None:
        """None if it is absent, undefined or not finite."""
        found = self.estimates.get(name)
        return found if isinstance(found, Estimate) and np.isfinite(found.value) else None

    def metrics(
        self, imbalance: Imbalance | None, further: Collection[MetricDeclaration[Any]] = ()
    ) -> dict[str, Metric]:
        """The task's, and then the further ones."""
        self.tell()
        declared = self.plan.task.declared | {metric.name: metric for metric in further}
        estimates = self.estimates | (self.estimates_of(further) if further else {})
        return {name: declared[name].describe(estimate, imbalance) for name, estimate in estimates.items()}

    def influence_table(self) -> InfluenceTable | None:
        ranked = self.tally[ranked_bins]
        if not self.by_class or ranked is None:
            return None
        self.tell()
        values = []
        for index, column in enumerate(self.columns):
            # In the order of the keys: by score, and the negatives first.
            occurs = np.column_stack([column.negative.rows > 0, column.positive.rows > 0])
            is_used = index in self.by_class
            influences = np.column_stack(self.plan.task.influences(column)) if is_used else 0.0 * occurs
            values.append(influences[occurs] / len(self.by_class))
        self.release()
        return ranked.used()[0], np.concatenate(values)


@dataclass(frozen=True)
class Buckets:
    """One model's tallies of one group, by bucket of clusters and in coarse bins."""

    at_once: Replicates
    measure: Callable[[Tally], Measured]
    rows_per_cluster: float

    @cached_property
    def tallies(self) -> list[Tally | None]:
        return separated(self.at_once.tally)

    @cached_property
    def occupied(self) -> list[int]:
        return list(self.at_once.places.tolist())

    @cached_property
    def replicates(self) -> list[Measured | None]:
        """All the buckets together, then all but each occupied one in turn."""
        own = [self.tallies[index] for index in self.occupied]
        others = leave_one_out(own)
        sums = [add(own[0], others[0]), *others]
        return [None if tally is None else self.measure(tally) for tally in sums]

    @cached_property
    def sizes(self) -> Floats:
        rows = self.at_once.summed(self.at_once.rows).round()
        sizes = np.zeros(len(self.at_once.rows))
        sizes[self.occupied] = rows[0] - rows[1:]
        return sizes

    def jackknife(self, shifts: Floats) -> Jackknife:
        return Jackknife(shifts, self.rows_per_cluster, self.sizes)

    def clustered(self, estimate: Estimate, again: Values) -> Estimate:
        """`again` is its value on each of the replicates."""
        values = np.abs(again.signed).sum(axis=1) if isinstance(again, ReplicatedGaps) else again
        estimate = replace(estimate, jackknife=self.jackknife(self._shifts(values, estimate.value)))
        if estimate.gaps is None or not isinstance(again, ReplicatedGaps):
            return estimate
        # An outcome must occur in enough clusters to show how it varies between them.
        if again.fewest_buckets < SMALLEST_CLASS:
            return replace(estimate, withheld="too_few_rows")
        return replace(estimate, clustered=self._widened(estimate.gaps, again.signed).limits)

    def _widened(self, gaps: Gaps, signed: Floats) -> Gaps:
        shifts = self._shifts(signed.T, gaps.total)
        widenings = [
            Estimate(0.0, normal_limits(0.0, error), jackknife=self.jackknife(own)).widening
            for error, own in zip(gaps.errors.tolist(), shifts, strict=True)
        ]
        return gaps.in_clusters(shifts.T[self.occupied], np.array(widenings))

    def _shifts(self, values: Floats, size: float) -> Floats:
        """The replicates are along the last axis."""
        values = np.where(np.isinf(values), np.nan, values)
        shifts = np.zeros((*values.shape[:-1], len(self.sizes)))
        shifts[..., self.at_once.places] = values[..., 1:] - values[..., :1]
        shifts[np.abs(shifts) <= 1e-13 * abs(size)] = 0
        return shifts

    def folds(self, count: int) -> list[Measured]:
        """Fewer if there are not as many buckets."""
        dealt = (self.occupied[start::count] for start in range(count))
        return [
            self.measure(reduce(add, (self.tallies[index] for index in fold), cast(Any, None)))
            for fold in dealt
            if fold
        ]


@dataclass(frozen=True)
class MeasuredGroup:
    models: list[Measured]
    auc_covariance: Floats | None = None
    in_buckets: Callable[[], "MeasuredGroup"] | None = None
    """The same rows dealt into buckets, which takes another pass. None where clusters have filled them."""


def gather(
    rows: Rows,
    scales: Scales,
    tallies: Tallies,
    ranked_alike: Sequence[MeasuredGroup | None] | None = None,
    progress: Progress = silent,
) -> list[MeasuredGroup | None]:
    """For all the rows, then for each slice. It passes over the rows again if AUCs have to be combined."""
    plan = rows.plan
    found = _telling([_group(plan, scales, tallies, index) for index in range(len(tallies.groups))], progress)
    if found[0] is None or sum(len(model.by_class) for model in found[0].models) < 2:
        return found
    if ranked_alike:
        products = tuple(group.auc_covariance if group else None for group in ranked_alike)
    else:
        tables = tuple(tuple(map(Measured.influence_table, group.models)) if group else () for group in found)
        products = rows.fold(partial(tally_influence, plan, scales, tables)).products
    return [
        None if group is None or covariance is None else _with_covariance(group, covariance)
        for group, covariance in zip(found, products, strict=True)
    ]


def _group(plan: Plan, scales: Scales, tallies: Tallies, index: int) -> MeasuredGroup | None:
    if (own := tallies.groups[index]) is None:
        return None
    is_slice, models = index > 0, []
    for place, (model, tally) in enumerate(zip(plan.models, own, strict=True)):
        measure = partial(_measured, plan, model, is_slice)
        measured = measure((scales.sliced if is_slice else scales.whole)[place], tally)
        if scales.clusters and (buckets := tallies.buckets[index]):
            coarse = scales.for_buckets(len(tallies.groups) - 1 if is_slice else 0)[1][place]
            at_once = Replicates(buckets[place], len(plan.labels), coarse)
            size = scales.clusters.rows / scales.clusters.count
            measured = replace(measured, buckets=Buckets(at_once, partial(measure, coarse), size))
        models.append(measured)
    return MeasuredGroup(models)


def _telling(groups: list[MeasuredGroup | None], progress: Progress) -> list[MeasuredGroup | None]:
    """Each slice tells how many rows it and those before it hold. Each column counts for an equal part."""
    whole, *slices = groups
    held = list(itertools.accumulate(group.models[0].rows if group else 0 for group in slices))
    total = whole.models[0].rows if whole else 0
    tellers = (
        partial(progress, "measuring the slices", rows * total // max(held[-1], 1), total) for rows in held
    )
    told = (
        group and MeasuredGroup([replace(model, tell=tell) for model in group.models])
        for group, tell in zip(slices, tellers, strict=True)
    )
    return [whole, *told]


def _measured(plan: Plan, model: ModelPlan, is_slice: bool, scale: Scale | None, tally: Tally) -> Measured:
    columns = Ranking.columns(ranked, scale) if scale and (ranked := tally[ranked_bins]) else []
    return Measured(plan, model, tally, scale, columns, is_slice)


def _with_covariance(group: MeasuredGroup, covariance: Floats) -> MeasuredGroup:
    models = [replace(model, auc_variance=float(covariance[i, i])) for i, model in enumerate(group.models)]
    return MeasuredGroup(models, covariance)


@dataclass(frozen=True)
class MeasuredSlice:
    column: str
    value: SliceValue
    measured: MeasuredGroup

    @property
    def too_small(self) -> bool:
        return self.measured.models[0].too_small

    @property
    def may_be_shown(self) -> bool:
        """The numbers of fewer rows would tell of single people."""
        return self.measured.models[0].rows >= FEWEST_ROWS


def by_column(parts: list[MeasuredSlice]) -> dict[str, list[MeasuredSlice]]:
    return {column: list(own) for column, own in itertools.groupby(parts, lambda part: part.column)}
