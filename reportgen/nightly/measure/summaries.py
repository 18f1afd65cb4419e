"""A column's distribution as a sum over batches, and the few numbers of it that the history keeps."""

import heapq
import math
from collections import Counter
from dataclasses import dataclass
from typing import Self

import numpy as np

from reportgen.nightly.record.profile import MOST_CATEGORIES, ColumnSummary
from reportgen.records.source import FEWEST_ROWS
from reportgen.tallies.rows import Categories, Feature, Floats
from reportgen.tallies.sums import Sum

_POINTS = 1024
"""A batch's numbers are thinned to this many, which moves any share by at most 1 in 2,048."""

_MOST_POINTS = 64 * _POINTS

_MOST_NAMES = 10_000

_KEPT_CORNERS = 40


@dataclass(frozen=True)
class Quantiles:
    """Some of the numbers, each with the weight of those that it stands for."""

    values: Floats
    weights: Floats

    @classmethod
    def of(cls, ascending: Floats, weights: Floats | None, points: int = _POINTS) -> Self:
        if len(ascending) <= points:
            return cls(ascending, np.ones(len(ascending)) if weights is None else weights)
        middles = (np.arange(points) + 0.5) / points
        if weights is None:
            total, places = float(len(ascending)), (middles * len(ascending)).astype(np.intp)
        else:
            reached = weights.cumsum()
            total, places = float(reached[-1]), reached.searchsorted(middles * reached[-1])
        return cls(ascending[places], np.full(points, total / points))

    def __add__(self, other: Self) -> Self:
        both = type(self)(
            np.concatenate([self.values, other.values]), np.concatenate([self.weights, other.weights])
        )
        return both if len(both.values) <= _MOST_POINTS else both.thinned(8 * _POINTS)

    def thinned(self, points: int) -> Self:
        order = self.values.argsort()
        return self.of(self.values[order], self.weights[order], points)


@dataclass(frozen=True)
class Commonest:
    weights: Counter[str]
    rows: Counter[str]

    def __add__(self, other: Self) -> Self:
        weights, rows = self.weights + other.weights, self.rows + other.rows
        if len(weights) > _MOST_NAMES:
            weights = Counter(dict(weights.most_common(_MOST_NAMES // 2)))
            rows = Counter({name: rows[name] for name in weights})
        return type(self)(weights, rows)


@dataclass(frozen=True)
class ColumnSums(Sum):
    rows: float
    weight: float
    missing: float
    """Their weight."""
    numbers: Quantiles | None = None
    categories: Commonest | None = None

    @classmethod
    def of(cls, column: Feature, rows: float, weights: Floats | None, count: Floats | None = None) -> Self:
        """`rows` and `weights` allow for each row's count."""
        weight = rows if weights is None else float(weights.sum())
        if isinstance(column, Categories):
            totals = column.totals(weights)
            sizes = Counter(totals if weights is count else column.totals(count))
            return cls(rows, weight, totals.pop("", 0), categories=Commonest(Counter(totals), sizes))
        if weights is None:
            values = np.sort(column)
        else:
            order = column.argsort()
            values, weights = column[order], weights[order]
        known = int(values.searchsorted(np.nan))  # NaN sorts last
        missing = len(values) - known if weights is None else float(weights[known:].sum())
        return cls(
            rows, weight, missing, Quantiles.of(values[:known], None if weights is None else weights[:known])
        )

    def summary(self) -> ColumnSummary:
        missing = min(self.missing / self.weight, 1.0)
        rows, weight = self.rows * (1 - missing), self.weight - self.missing
        if rows <= 2 * FEWEST_ROWS:
            return ColumnSummary(missing=round(missing, 5))
        common = self.categories or Commonest(Counter(), Counter())
        names = sorted(common.weights.items(), key=lambda n: (-n[1], n[0]))
        return ColumnSummary(
            missing=round(missing, 5),
            curve=_curve(self.numbers.thinned(2 * _POINTS), rows) if self.numbers else [],
            shares={
                name[:100]: round(own / weight, 5)
                for name, own in names[:MOST_CATEGORIES]
                if common.rows[name] >= FEWEST_ROWS
            },
        )


def _curve(numbers: Quantiles, rows: float) -> list[tuple[float, float]]:
    last = np.r_[numbers.values[1:] != numbers.values[:-1], True]
    values, reached = numbers.values[last], numbers.weights.cumsum()[last] / numbers.weights.sum()
    before, tail = np.r_[0, reached[:-1]], (FEWEST_ROWS - 0.5) / rows
    inner = (reached > tail) & (before < 1 - tail)
    x, y = values[inner].repeat(2), np.column_stack([before, reached])[inner].ravel()
    # Enough digits to tell the middle values apart, also where they lie far from 0.
    low, high = (float(values[reached.searchsorted(share)]) for share in (0.1, 0.9))
    digits = 5 + (max(0, int(math.log10(max(abs(low), abs(high)) / (high - low)))) if high > low else 0)
    corners = _corners(x, y, tolerance=max(0.001, 0.2 / math.sqrt(rows)))
    return [(float(f"{x[at]:.{digits}g}"), round(float(y[at]), 4)) for at in corners]


def _corners(x: Floats, y: Floats, tolerance: float) -> list[int]:
    """The points through which straight lines follow the curve best (Douglas and Peucker, 1973)."""

    def farthest(start: int, end: int) -> tuple[float, int, int, int]:
        if x[start] == x[end]:
            return 0.0, start, start, end
        line = y[start] + (x[start:end] - x[start]) / (x[end] - x[start]) * (y[end] - y[start])
        # Small errors matter more in the tails, where a share's own noise is small.
        errors = abs(np.arcsin(np.sqrt(line.clip(0, 1))) - angles[start:end])
        return -float(errors.max()), start + int(errors.argmax()), start, end

    angles = np.arcsin(np.sqrt(y.clip(0, 1)))
    corners, pieces = [0, len(x) - 1], [farthest(0, len(x) - 1)]
    while len(corners) < _KEPT_CORNERS and -pieces[0][0] > tolerance:
        _, at, start, end = heapq.heappop(pieces)
        corners.append(at)
        heapq.heappush(pieces, farthest(start, at))
        heapq.heappush(pieces, farthest(at, end))
    return sorted(corners)
