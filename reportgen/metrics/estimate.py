"""What a metric's function returns, and how a metric is declared."""

import inspect
import math
from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import cache
from typing import Any, Generic, Literal, Self, TypeVar

from reportgen.metrics.distributions import Z95
from reportgen.result.measures import Direction, Metric, NoIntervalReason, UndefinedReason

Interval = tuple[float, float]
Limits = Callable[[float], Interval]
"""The interval at a given normal point, so that tests can be corrected for their number."""

Input = TypeVar("Input")


@dataclass(frozen=True)
class Undefined:
    reason: UndefinedReason


@dataclass(frozen=True)
class Estimate:
    value: float
    limits: Limits | NoIntervalReason
    baseline: float | None = None
    rough: bool = False
    formula: Callable[[Any], Any] | None = None
    """For a metric of the confusion matrix, its function of the margins. Comparisons take its slopes."""

    def interval(self, z: float = Z95) -> Interval | None:
        """It always holds the value."""
        if isinstance(self.limits, str):
            return None
        low, high = self.limits(z)
        return (min(low, self.value), max(high, self.value)) if math.isfinite(low + high) else None

    def remembered(self) -> Self:
        """The same estimate, working out each interval only once."""
        return self if isinstance(self.limits, str) else replace(self, limits=cache(self.limits))


@dataclass(frozen=True)
class Declaration(Generic[Input]):
    name: str
    description: str
    estimate: Callable[[Input], Estimate | Undefined]
    better: Direction
    bounds: Interval
    flattered: Literal["always", "by_rare_positives", "by_rare_negatives"] | None
    """When imbalance makes it look good whatever the model does."""

    def describe(self, estimate: Estimate | Undefined, imbalance: str | None = None) -> Metric:
        """`imbalance` is None, or the kind of it that the data has."""
        if isinstance(estimate, Undefined):
            return Metric(value=None, undefined=estimate.reason, better=self.better)
        if not math.isfinite(estimate.value):
            return Metric(value=None, undefined="overflow", better=self.better)
        interval = estimate.interval()
        low, high = map(self._bounded, interval) if interval else (None, None)
        reason = estimate.limits if isinstance(estimate.limits, str) else "overflow"
        return Metric(
            value=self._bounded(estimate.value),
            low=low,
            high=high,
            baseline=estimate.baseline,
            better=self.better,
            caveat="imbalance" if imbalance and self.flattered in ("always", imbalance) else None,
            no_interval=None if interval else reason,
            rough=bool(interval and estimate.rough),
        )

    def _bounded(self, value: float) -> float:
        return min(max(float(value), self.bounds[0]), self.bounds[1])


def metric(
    better: Direction = "higher",
    bounds: Interval = (0, 1),
    flattered: Literal["always", "by_rare_positives", "by_rare_negatives"] | None = None,
) -> Callable[[Callable[[Input], Estimate | Undefined]], Declaration[Input]]:
    """Declare a metric. Its function's name is its name, and the docstring goes into the docs."""

    def declare(function: Callable[[Input], Estimate | Undefined]) -> Declaration[Input]:
        return Declaration(
            function.__name__, inspect.getdoc(function) or "", function, better, bounds, flattered
        )

    return declare
