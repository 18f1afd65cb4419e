"""A value with its range at any level, or the reason that it has none."""

import math
from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import cache, cached_property
from typing import Any, Self

from reportgen.records.measures import NoIntervalReason, UndefinedReason
from reportgen.statistics.distributions import Z95
from reportgen.statistics.gaps import Gaps
from reportgen.statistics.jackknife import Jackknife

Interval = tuple[float, float]
Limits = Callable[[float], Interval]
"""The interval at a given normal point, so that tests can be corrected for their number."""


@dataclass(frozen=True)
class Undefined:
    reason: UndefinedReason


@dataclass(frozen=True)
class Estimate:
    value: float
    limits: Limits | NoIntervalReason
    """If the rows are independent."""
    baseline: float | None = None
    rough: bool = False
    formula: Callable[[Any], Any] | None = None
    """For a metric of the confusion matrix, its function of the margins. Comparisons take its slopes."""
    jackknife: Jackknife | None = None
    """Where rows come in clusters."""
    clustered: Limits | None = None
    """A range that the formula had from the clusters themselves. It takes the jackknife's place."""
    withheld: NoIntervalReason | None = None
    """Why its range, which still serves tests, cannot be trusted enough to be shown."""
    gaps: Gaps | None = None
    """Those whose sizes add up to the value. Clusters widen each of them."""

    def independent_interval(self, z: float = Z95) -> Interval | None:
        """It always holds the value."""
        return self._usual if z == Z95 else self._holding_value(z)

    @cached_property
    def _usual(self) -> Interval | None:
        return self._holding_value(Z95)

    def _holding_value(self, z: float) -> Interval | None:
        if isinstance(self.limits, str):
            return None
        low, high = self.limits(z)
        return (min(low, self.value), max(high, self.value)) if math.isfinite(low + high) else None

    def interval(self, z: float = Z95) -> Interval | None:
        """The one place where clusters widen a range.

        Asking the formula for a larger z is like giving it fewer rows, so the range keeps its shape. But a
        formula's range need not grow in step with z. So each side reaches at least as far as the jackknife's,
        and no further than the usual side stretched.
        """
        usual = self.independent_interval(z)
        if self.jackknife is None or usual is None:
            return usual
        if self.clustered:
            low, high = self.clustered(z)
            return min(low, self.value), max(high, self.value)
        reach = self.jackknife.reach(z, self._independent_error)
        if math.isnan(reach) or not (widened := self.independent_interval(z * self.widening)):
            return None
        low, high = widened
        if self._varies:
            stretched = [self.value + (end - self.value) * self.widening for end in usual]
            low, high = max(low, stretched[0]), min(high, stretched[1])
        return min(low, self.value - reach), max(high, self.value + reach)

    @property
    def _varies(self) -> bool:
        """Whether the clusters differ at all."""
        return self.jackknife is not None and self.jackknife.error > 4e-9 * self._independent_error

    @cached_property
    def _independent_error(self) -> float:
        low, high = self.independent_interval() or (0, 0)
        return (high - low) / (2 * Z95)

    @cached_property
    def widening(self) -> float:
        """The root of the design effect, never below 1."""
        if not (self.jackknife and (plain := self._independent_error) > 0):
            return 1.0
        if not self._varies:
            # No mistake was seen, so nothing shows that a cluster's rows are more than one piece of evidence.
            return math.sqrt(self.jackknife.rows_per_cluster)
        return max(self.jackknife.reach(Z95, plain) / (Z95 * plain), 1.0)

    def remembered(self) -> Self:
        """The same estimate, working out each interval only once."""
        return self if isinstance(self.limits, str) else replace(self, limits=cache(self.limits))

    def linear(self, factor: float = 1.0, offset: float = 0.0) -> "Estimate":
        """Of factor * this + offset, for a factor above 0."""
        limits = (
            self.limits
            if isinstance(self.limits, str)
            else mapped(self.limits, lambda x: factor * x + offset)
        )
        jackknife = Jackknife.combined([(factor, self.jackknife)])
        return Estimate(factor * self.value + offset, limits, rough=self.rough, jackknife=jackknife)


def mapped(limits: Limits, function: Callable[[float], float]) -> Limits:
    """The limits of an increasing function of an estimate."""

    def result(z: float) -> Interval:
        low, high = limits(z)
        return function(low), function(high)

    return result
