"""Axes: a range, round ticks, and where a value falls."""

import math
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from itertools import groupby
from typing import TypeVar

from reportgen.rounding import round_multiples

TickWriter = Callable[[Sequence[float]], list[str]]
Point = TypeVar("Point")


@dataclass(frozen=True)
class Axis:
    title: str
    low: float
    high: float
    ticks: Sequence[tuple[float, str]]
    logarithmic: bool = False

    def fraction(self, value: float) -> float:
        """From 0 at the low end to 1 at the high end; values beyond them stop there."""
        value = min(max(value, self.low), self.high)
        if self.logarithmic:
            return math.log(value / self.low) / math.log(self.high / self.low)
        # Halved, so that a range as wide as float64 does not overflow.
        return (value / 2 - self.low / 2) / (self.high / 2 - self.low / 2)


def linear(title: str, values: Iterable[float], write: TickWriter, *, rounded: bool = True) -> Axis:
    """An axis that holds the values. If `rounded`, it ends on ticks."""
    held = list(values) or [0.0]
    low, high = min(held), max(held)
    if high - low <= 1e-13 * abs(high):
        margin = abs(high) * 0.05 or 1
        low, high = low - margin if low else low, high + margin
    steps = round_multiples(low, high, 0.85 * (high / 5 - low / 5))
    slack = 1e-9 * (steps[2] - steps[1])
    if rounded:
        low, high = max(s for s in steps if s <= low + slack), min(s for s in steps if s >= high - slack)
    ticks = [step for step in steps if low - slack <= step <= high + slack]
    return Axis(title, low, high, list(zip(ticks, write(ticks), strict=True)))


def logarithmic(title: str, lowest: float, write: TickWriter) -> Axis:
    """An axis from the power of ten below `lowest` up to 1."""
    ticks = [10.0**power for power in range(min(math.floor(math.log10(lowest)), -1), 1)]
    return Axis(title, ticks[0], 1, [(tick, write([tick])[0]) for tick in ticks], logarithmic=True)


def unbroken(points: Sequence[Point], places: Sequence[float], gaps: Sequence[float]) -> list[list[Point]]:
    """The stretches of a line that no gap interrupts."""
    placed = groupby(zip(places, points, strict=True), lambda pair: sum(gap < pair[0] for gap in gaps))
    return [[point for _, point in stretch] for _, stretch in placed]
