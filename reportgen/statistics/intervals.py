"""Intervals for shares, and for sums and differences of estimates that already have intervals."""

import math
from collections.abc import Callable, Sequence

from reportgen.statistics.estimate import Estimate, Interval, Limits
from reportgen.statistics.jackknife import Jackknife


def normal_limits(value: float, error: float) -> Limits:
    return lambda z: (value - z * error, value + z * error)


def score_limits(value: float, variance: Callable[[float], float]) -> Limits:
    """The shares within z standard errors of `value`, each error taken at the candidate, as Wilson's is."""

    def edge(z: float, outside: float) -> float:
        inside = value
        for _ in range(40):
            middle = (inside + outside) / 2
            if (middle - value) ** 2 <= z * z * variance(middle):
                inside = middle
            else:
                outside = middle
        return inside

    return lambda z: (edge(z, 0.0), edge(z, 1.0))


def share_limits(hits: float, misses: float, hit_unit: float = 1.0, miss_unit: float = 1.0) -> Limits:
    """Wilson's interval. A unit is a typical weight: the sum of squared weights over the sum of weights."""
    total = hits + misses

    def closed_form(z: float) -> Interval:
        padding = z * z * hit_unit
        reach = math.sqrt(padding * (hits * misses / total + padding / 4))
        low, high = ((hits + padding / 2 + side) / (total + padding) for side in (-reach, reach))
        return low if hits else 0.0, high if misses else 1.0

    if hit_unit == miss_unit:
        return closed_form
    return score_limits(hits / total, lambda p: p * (1 - p) * ((1 - p) * hit_unit + p * miss_unit) / total)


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
        # A mean of many is less skewed than its parts, so its shorter side grows towards the longer.
        widths = [math.hypot(*reach) for reach in reaches]
        evenness = 1 - (max(widths) / (math.hypot(*widths) or 1)) ** 2
        least = min(below, above) + abs(below - above) * evenness / 2
        return value - stretch * max(below, least), value + stretch * max(above, least)

    return Estimate(
        value,
        limits,
        jackknife=Jackknife.combined(zip(shares, (e.jackknife for e in estimates), strict=True)),
    )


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
