"""Intervals for shares, and for sums and differences of estimates that already have intervals."""

import math
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any

from reportgen.statistics.estimate import Estimate, Interval, Limits
from reportgen.statistics.jackknife import Jackknife


def normal_limits(value: float, error: float) -> Limits:
    return lambda z: (value - z * error, value + z * error)


@dataclass(frozen=True)
class Parametric:
    """Limits by plain arithmetic on some numbers. Given arrays of them, it works out many at once."""

    function: Callable[..., Interval]
    parameters: tuple[Any, ...]

    def __call__(self, z: float) -> Interval:
        return self.function(z, *self.parameters)


def share_limits(hits: float, misses: float, hit_unit: float = 1.0, miss_unit: float = 1.0) -> Limits:
    """Wilson's interval. A unit is a typical weight: the sum of squared weights over the sum of weights."""
    if math.isclose(hit_unit, miss_unit, rel_tol=1e-13):
        return Parametric(wilson, (hits, misses, hit_unit))
    total = hits + misses
    return Parametric(_weighted_wilson, (hits / total, hit_unit / total, miss_unit / total))


def wilson(z: float, hits: float, misses: float, unit: float) -> Interval:
    total, half = hits + misses, z * z * unit / 2
    reach = (half * (2 * hits * misses / total + half)) ** 0.5
    return (hits + (half - reach)) / (total + 2 * half), (hits + (half + reach)) / (total + 2 * half)


def _weighted_wilson(z: float, share: float, per_hit: float, per_miss: float) -> Interval:
    """The shares within z standard errors of this one, each error taken at the candidate."""

    def edge(outside: float) -> float:
        inside, step = share, outside - share
        for _ in range(40):
            step = step / 2
            middle = inside + step
            variance = middle * (1 - middle) * ((1 - middle) * per_hit + middle * per_miss)
            inside = inside + step * ((middle - share) ** 2 <= z * z * variance)  # arrays allow no `if`
        return inside

    return edge(0.0), edge(1.0)


def typical_weight(rows: float, weight: float, squared: float, overall: float) -> float:
    """A class's unit, drawn towards that of all the rows while the class has too few to show its own."""
    return math.pow(squared / weight / overall, rows / (rows + 3)) * overall if rows else overall


def margins_of_error(estimate: Estimate, z: float) -> Interval:
    """How far the interval reaches below and above the value, if the rows are independent."""
    low, high = estimate.independent_interval(z) or (-math.inf, math.inf)
    return estimate.value - low, high - estimate.value


def average(
    estimates: Sequence[Estimate], weights: Sequence[float] | None = None, stretch: float = 1.0
) -> Estimate:
    """The mean of independent estimates, with margins of error added in quadrature (Zou and Donner, 2008).

    `stretch` is the ratio of the true standard error to the one that independence implies.
    """
    shares = (
        [weight / sum(weights) for weight in weights] if weights else [1 / len(estimates)] * len(estimates)
    )
    value = math.fsum(share * estimate.value for share, estimate in zip(shares, estimates, strict=True))

    def limits(z: float) -> Interval:
        reaches = [
            [share * arm for arm in margins_of_error(estimate, z)]
            for share, estimate in zip(shares, estimates, strict=True)
        ]
        below, above = (math.hypot(*side) for side in zip(*reaches, strict=True))
        below, above = evened(below, above, max(math.hypot(*reach) for reach in reaches))
        return value - stretch * below, value + stretch * above

    return Estimate(
        value,
        limits,
        jackknife=Jackknife.combined(zip(shares, (e.jackknife for e in estimates), strict=True)),
    )


def evened(below: float, above: float, widest: float) -> Interval:
    """A mean of many is less skewed than its parts, so its shorter margin grows towards the longer.

    `widest` is the largest of the parts' two margins, added in quadrature.
    """
    evenness = 1 - (widest / (math.hypot(below, above) or 1)) ** 2
    least = min(below, above) + abs(below - above) * evenness / 2
    return max(below, least), max(above, least)


def difference(first: Estimate, second: Estimate, correlation: float = 0.0) -> Estimate:
    """First minus second, by Newcombe's square-and-add method, which keeps each interval's asymmetry."""
    value = first.value - second.value

    def reach(one: float, other: float) -> float:
        return math.sqrt(max(one * one + other * other - 2 * correlation * one * other, 0))

    def limits(z: float) -> Interval:
        (first_below, first_above), (second_below, second_above) = (
            margins_of_error(first, z),
            margins_of_error(second, z),
        )
        return value - reach(first_below, second_above), value + reach(first_above, second_below)

    return Estimate(
        value, limits, jackknife=Jackknife.combined([(1, first.jackknife), (-1, second.jackknife)])
    )
