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
from reportgen.records.measures import Metric
from reportgen.records.source import FEWEST_ROWS
from reportgen.statistics.estimate import Estimate, Undefined
from reportgen.statistics.gaps import Gaps
from reportgen.statistics.intervals import normal_limits
from reportgen.statistics.jackknife import Jackknife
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

    @property
    def rows(self) -> int:
        moments = self.tally[loss_moments]
        return round(float(self.matrix.cells.rows.sum()) if self.matrix else moments.rows if moments else 0)

    @property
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
        return self.estimated(lambda own: own._formulas(metrics))

    def _formulas(self, metrics: Collection[MetricDeclaration[Any]]) -> dict[str, Estimate | Undefined]:
        return {
            declared.name: declared.estimate(given)
            for declared in metrics
            if (given := declared.given(self)) is not None
        }

    def estimated(self, statistics: Callable[["Measured"], Mapping[Key, Maybe]]) -> dict[Key, Maybe]:
        """Any estimates of these rows, made to allow for clusters. Every range is had through this."""
        found = dict(statistics(self))
        if self.is_slice:
            self.release()
        if self.buckets is None:
            return found
        replicates = [None if each is None else statistics(each) for each in self.buckets.replicates]
        for key, estimate in found.items():
            if isinstance(estimate, Estimate):
                again = [None if each is None else each.get(key) for each in replicates]
                found[key] = cast(Maybe, self.buckets.clustered(estimate, again))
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
        declared = self.plan.task.declared | {metric.name: metric for metric in further}
        estimates = self.estimates | (self.estimates_of(further) if further else {})
        return {name: declared[name].describe(estimate, imbalance) for name, estimate in estimates.items()}

    def influence_table(self) -> InfluenceTable | None:
        ranked = self.tally[ranked_bins]
        if not self.by_class or ranked is None:
            return None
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

    tallies: list[Tally | None]
    measure: Callable[[Tally], Measured]
    rows_per_cluster: float

    @cached_property
    def occupied(self) -> list[int]:
        return [index for index, tally in enumerate(self.tallies) if tally]

    @cached_property
    def replicates(self) -> list[Measured | None]:
        """All the buckets together, then all but each occupied one in turn."""
        own = [self.tallies[index] for index in self.occupied]
        others = leave_one_out(own)
        sums = [add(own[0], others[0]), *others]
        return [None if tally is None else self.measure(tally) for tally in sums]

    @cached_property
    def sizes(self) -> Floats:
        whole, *others = (each.rows if each else 0 for each in self.replicates)
        sizes = np.zeros(len(self.tallies))
        sizes[self.occupied] = np.subtract(whole, others)
        return sizes

    def jackknife(self, shifts: Floats) -> Jackknife:
        return Jackknife(shifts, self.rows_per_cluster, self.sizes)

    def clustered(self, estimate: Estimate, again: Sequence[Estimate | Undefined | None]) -> Estimate:
        """`again` is the same estimate on each of the replicates."""
        known = [each if isinstance(each, Estimate) else None for each in again]
        shifts = self._shifts([each.value if each else math.nan for each in known], estimate.value)
        estimate = replace(estimate, jackknife=self.jackknife(shifts))
        if estimate.gaps is None:
            return estimate
        gaps = self._widened(estimate.gaps, [each.gaps for each in known if each and each.gaps])
        return (
            replace(estimate, clustered=gaps.limits) if gaps else replace(estimate, withheld="too_few_rows")
        )

    def _widened(self, gaps: Gaps, again: list[Gaps]) -> Gaps | None:
        """None if an outcome occurs in too few clusters to show how it varies between them."""
        whole, *others = again
        if np.min(np.sum([other.outcomes < whole.outcomes for other in others], axis=0)) < SMALLEST_CLASS:
            return None
        by_gap = np.array([each.signed for each in again]).T
        shifts = np.array([self._shifts(values, gaps.total) for values in by_gap.tolist()])
        widenings = [
            Estimate(0.0, normal_limits(0.0, error), jackknife=self.jackknife(own)).widening
            for error, own in zip(gaps.errors.tolist(), shifts, strict=True)
        ]
        return gaps.in_clusters(shifts.T[self.occupied], np.array(widenings))

    def _shifts(self, values: list[float], size: float) -> Floats:
        whole, *others = values
        shifts = np.zeros(len(self.tallies))
        shifts[self.occupied] = [other - whole for other in others]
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
    rows: Rows, scales: Scales, tallies: Tallies, ranked_alike: Sequence[MeasuredGroup | None] | None = None
) -> list[MeasuredGroup | None]:
    """For all the rows, then for each slice. It passes over the rows again if AUCs have to be combined."""
    plan = rows.plan
    found = [_group(plan, scales, tallies, index) for index in range(len(tallies.groups))]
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
            coarse = scales.for_buckets(is_slice * (len(tallies.groups) - 1))[1][place]
            by_bucket = [bucket[place] if bucket else None for bucket in buckets]
            size = scales.clusters.rows / scales.clusters.count
            measured = replace(measured, buckets=Buckets(by_bucket, partial(measure, coarse), size))
        models.append(measured)
    return MeasuredGroup(models)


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
