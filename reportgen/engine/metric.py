"""How a metric is declared. All that the program knows about it stands above its formula."""

import math
from collections.abc import Callable, Iterable
from dataclasses import dataclass
from typing import Any, Generic, Literal, TypeVar

from reportgen.engine.replicates import Replicated
from reportgen.records.measures import Direction, Metric, NoIntervalReason, PairedMethod, Unit, implied_unit
from reportgen.statistics.estimate import Estimate, Interval, Undefined
from reportgen.statistics.significance import Test

Given = TypeVar("Given")

Takes = str | Callable[[Any], Any]
"""What a formula is given: a property of `Measured`, or a function of it. With None, the metric is absent."""
Imbalance = Literal["always", "by_rare_positives", "by_rare_negatives"]


@dataclass(frozen=True)
class Paired:
    """How two models are compared on a metric."""

    method: PairedMethod = "paired_normal"
    loss: str | None = None
    """For the t-test: the loss of which the metric is the mean or, with `root`, the root of the mean."""
    root: bool = False
    total: bool = False
    """Whether the metric is the sum of the loss."""
    by_influence: bool = False
    """Whether it is the mean over classes of which the task gives the `influences`, as DeLong's test is."""
    same_as: str | None = None
    """Another name for the same number, which must get the same verdict."""
    test: Callable[[Any, Any, int], Test] | None = None
    """The metric's own: of what it takes from the model and from a rival, and of the rival's place."""
    place: int = 9
    """In the table of differences."""


@dataclass(frozen=True)
class MetricDeclaration(Generic[Given]):
    """The function's name is the metric's. Its docstring, which states the baseline, goes into the docs."""

    estimate: Callable[[Given], Estimate | Undefined]
    takes: Takes

    unit: Unit
    better: Direction = "higher"
    bounds: Interval = (0, 1)
    flattered: Imbalance | None = None
    """When imbalance makes it look good whatever the model does."""
    compared: Paired | None = None
    has_best_threshold: bool = False
    """Whether it weighs both kinds of mistake, so that a threshold can be chosen by it."""
    replicated: Replicated | None = None
    """A quicker way to its values for the jackknife. A formula of the margins is one already."""

    @property
    def name(self) -> str:
        return self.estimate.__name__

    def given(self, measured: object) -> Given | None:
        given: Given | None = (
            getattr(measured, self.takes) if isinstance(self.takes, str) else self.takes(measured)
        )
        return given

    def describe(self, estimate: Estimate | Undefined, imbalance: Imbalance | None = None) -> Metric:
        """`imbalance` is None, or the kind of it that the data has."""
        if isinstance(estimate, Undefined):
            return Metric(value=None, undefined=estimate.reason, better=self.better)
        if not math.isfinite(estimate.value):
            return Metric(value=None, undefined="overflow", better=self.better)
        interval = None if estimate.withheld else estimate.interval()
        low, high = map(self._bounded, interval) if interval else (None, None)
        return Metric(
            value=self._bounded(estimate.value),
            low=low,
            high=high,
            baseline=estimate.baseline,
            better=self.better,
            caveat="imbalance" if imbalance and self.flattered in ("always", imbalance) else None,
            no_interval=None if interval else _why_no_interval(estimate),
            rough=bool(interval and estimate.rough),
        )

    def _bounded(self, value: float) -> float:
        return min(max(float(value), self.bounds[0]), self.bounds[1])


def _why_no_interval(estimate: Estimate) -> NoIntervalReason:
    if isinstance(estimate.limits, str):
        return estimate.limits
    return estimate.withheld or ("too_few_rows" if estimate.jackknife else "overflow")


def metric(
    takes: Takes, unit: Unit, **facts: Any
) -> Callable[[Callable[[Given], Estimate | Undefined]], MetricDeclaration[Given]]:
    return lambda function: MetricDeclaration(function, takes, unit, **facts)


def units_of(metrics: Iterable[MetricDeclaration[Any]]) -> dict[str, Unit]:
    """For the Result, which leaves out the usual ones."""
    return {metric.name: metric.unit for metric in metrics if metric.unit != implied_unit(metric.name)}


def plain_metric(
    estimate: Estimate | Undefined, better: Direction, bounds: Interval = (-math.inf, math.inf)
) -> Metric:
    """Of a number that is no declared metric, such as a ratio of two."""
    return MetricDeclaration(lambda _: estimate, "", "index", better, bounds).describe(estimate)
