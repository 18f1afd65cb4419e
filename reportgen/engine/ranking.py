"""The table of scores under every curve and threshold."""

from dataclasses import dataclass
from functools import cached_property
from typing import Self

import numpy as np

from reportgen.engine.matrix import Matrix
from reportgen.tallies.grid import Grid
from reportgen.tallies.rows import Floats, Indexes
from reportgen.tallies.scales import Scale
from reportgen.tallies.sums import Amounts, Counts


@dataclass(frozen=True)
class Side(Amounts):
    """The positives or the negatives, per score."""

    @cached_property
    def total(self) -> float:
        return float(self.weight.sum())

    @cached_property
    def effective_rows(self) -> float:
        return self.total**2 / float(self.squared_weight.sum()) if self.total else 0.0

    @cached_property
    def flagged(self) -> Floats:
        """The weight at or above each score."""
        return self.weight[::-1].cumsum()[::-1]


@dataclass(frozen=True)
class Ranking:
    """The bins that hold any row, by ascending score. Tied scores share a bin, so they move together.

    Every slice has one, of up to a million bins. So it is a view of the tally, which is spread into a table
    when that is needed, and can `release` it again.
    """

    grid: Grid
    keys: Indexes
    sums: Floats
    first_key: int

    @classmethod
    def columns(cls, counts: Counts, scale: Scale) -> list[Self]:
        keys, sums = counts.used()
        keys = keys.astype(np.int32, copy=False)
        cuts = keys.searchsorted(2 * scale.offsets)
        return [
            cls(grid, keys[start:end], sums[:, start:end], 2 * int(offset))
            for grid, offset, start, end in zip(scale.grids, scale.offsets, cuts, cuts[1:], strict=False)
        ]

    @cached_property
    def _table(self) -> tuple[Indexes, Side, Side]:
        bins = (self.keys - self.first_key) >> 1
        first = np.append(True, bins[1:] != bins[:-1])
        count = np.count_nonzero(first)
        table = np.zeros((len(self.sums), 2 * count))
        table[:, (self.keys & 1) * count + first.cumsum() - 1] = self.sums
        return bins[first], Side.of(table[:, :count]), Side.of(table[:, count:])

    def release(self) -> None:
        vars(self).pop("_table", None)

    @property
    def bins(self) -> Indexes:
        return self._table[0]

    @property
    def negative(self) -> Side:
        return self._table[1]

    @property
    def positive(self) -> Side:
        return self._table[2]

    @property
    def scores(self) -> Floats:
        return self.grid.edges[self.bins]

    @property
    def weight(self) -> Floats:
        return self.positive.weight + self.negative.weight

    @property
    def total(self) -> float:
        return sum(self._totals)

    @cached_property
    def effective_rows(self) -> tuple[float, float]:
        """Of the positives, and of the negatives."""
        return self.positive.effective_rows, self.negative.effective_rows

    @cached_property
    def _totals(self) -> tuple[float, float]:
        return self.positive.total, self.negative.total

    @property
    def has_both_classes(self) -> bool:
        return all(self._totals)

    @property
    def pairs_per_row(self) -> float:
        """Of a positive and a negative."""
        return self._totals[0] * self._totals[1] / self.total

    @property
    def outscored(self) -> Floats:
        """The share of negatives that a positive at each score beats, ties counting half."""
        return 1 - (self.negative.flagged - self.negative.weight / 2) / self.negative.total

    @cached_property
    def auc(self) -> float:
        return min(max(dot(self.positive.weight, self.outscored) / self.positive.total, 0.0), 1.0)

    def influences(self) -> tuple[Floats, Floats]:
        """DeLong's components: how a unit of negative, or positive, weight at each score moves the AUC."""
        beaten_by = (self.positive.flagged - self.positive.weight / 2) / self.positive.total

        def scaled(placements: Floats, side: Side) -> Floats:
            rows = side.effective_rows
            unbiased = (rows / (rows - 1)) ** 0.5 if rows >= 1.5 else 1.0
            return (placements - self.auc) * (unbiased / side.total)

        return scaled(beaten_by, self.negative), scaled(self.outscored, self.positive)

    @property
    def precision(self) -> Floats:
        """Of the rows at or above each score."""
        return self.positive.flagged / (self.positive.flagged + self.negative.flagged)

    @cached_property
    def average_precision(self) -> float:
        return min(dot(self.positive.weight, self.precision) / self.positive.total, 1.0)

    def precision_influences(self) -> tuple[Floats, Floats]:
        """The same for average precision. A row changes the precision at every score up to its own."""
        positive, precision = self.positive, self.precision
        reach = positive.weight / (positive.flagged + self.negative.flagged)
        lowered = (reach * precision).cumsum()
        raised = precision - self.average_precision + reach.cumsum() - lowered
        return -lowered / positive.total, raised / positive.total

    def spread(self, negative: Floats, positive: Floats) -> tuple[float, float]:
        """The variance that such influences give, and about how many rows it rests on."""
        sides = ((self.negative, negative * negative), (self.positive, positive * positive))
        variance = sum(dot(side.squared_weight, squares) for side, squares in sides)
        fourth = sum(
            dot(side.squared_weight * squares, squares) * (side.total / side.effective_rows) ** 2
            for side, squares in sides
        )
        return variance, variance**2 / fourth if variance > 1e-24 else 0.0

    @cached_property
    def auc_spread(self) -> tuple[float, float]:
        return self.spread(*self.influences())


def dot(first: Floats, second: Floats) -> float:
    """Not `@`, whose threads cost more than they save here and make the last digit depend on the machine."""
    return float(np.einsum("i,i", first, second))


def matrix_at(ranking: Ranking, threshold: float) -> Matrix:
    cut, sides = int(ranking.scores.searchsorted(threshold)), (ranking.negative, ranking.positive)
    lines = ([getattr(side, name) for side in sides] for name in ("rows", "weight", "squared_weight"))
    return Matrix.binary(
        np.array(
            [[part.sum() for amounts in line for part in (amounts[:cut], amounts[cut:])] for line in lines]
        )
    )
