"""A group's rows without each bucket of clusters in turn, all at once.

Every array has a line for all the buckets together, and then one for all but each occupied bucket. A metric
that can be had from these says so with `replicated`. Any other is worked out again for each line, which gives
the same numbers many times more slowly.
"""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np

from reportgen.engine.matrix import Margins, Matrix
from reportgen.statistics.estimate import Estimate, Undefined
from reportgen.tallies.buckets import ROWS, BucketCounts, BucketMoments
from reportgen.tallies.parts import Part, Tally, confusion_cells, loss_moments, ranked_bins
from reportgen.tallies.rows import Floats, Indexes
from reportgen.tallies.scales import Scale
from reportgen.tallies.sums import Amounts


@dataclass(frozen=True)
class Rankings:
    """The weights at each score that occurs, ascending along the last axis."""

    scores: Floats
    negative: Floats
    positive: Floats
    fewest_buckets: int
    """That hold a negative, or that hold a positive."""

    @property
    def surplus(self) -> Floats:
        """The positives beyond those that the scores promise, as shares of all the weight."""
        weight = self.weight
        return np.asarray((self.positive - weight * self.scores) / weight.sum(axis=1, keepdims=True))

    @property
    def weight(self) -> Floats:
        return self.negative + self.positive

    def shares_flagged(self) -> tuple[Floats, Floats]:
        """Of the negatives and of the positives, at or above each score. NaN without any."""
        negative, positive = flagged(self.negative), flagged(self.positive)
        return negative / negative[:, :1], positive / positive[:, :1]


@dataclass(frozen=True)
class ReplicatedGaps:
    """Of an estimate that has `gaps`."""

    signed: Floats
    fewest_buckets: int
    """That hold one outcome."""


Values = Floats | ReplicatedGaps
"""One for each line, which is not finite where it is undefined."""


def values_of(estimate: Estimate, again: Sequence[Estimate | Undefined | None]) -> Values:
    """From the same estimate, worked out again for each line."""
    known = [each if isinstance(each, Estimate) else None for each in again]
    if estimate.gaps is None:
        return np.array([each.value if each else np.nan for each in known])
    gaps = [each.gaps if each else None for each in known]
    signed = np.array([each.signed if each else np.full_like(estimate.gaps.signed, np.nan) for each in gaps])
    outcomes = np.array([each.outcomes for each in gaps if each])
    return ReplicatedGaps(signed, int((outcomes[1:] < outcomes[0]).sum(axis=0).min()))


def flagged(weight: Floats) -> Floats:
    return weight[:, ::-1].cumsum(axis=1)[:, ::-1]


@dataclass(frozen=True)
class Replicates:
    tally: Tally
    """Of buckets."""
    classes: int
    scale: Scale | None

    @property
    def rows(self) -> Floats:
        """In each bucket."""
        return np.asarray(self.tally.sums[ROWS])

    @cached_property
    def places(self) -> Indexes:
        """Of the occupied buckets."""
        return np.flatnonzero(self.rows)

    def _sums(self, part: Part[Any]) -> Any:
        return self.tally[part]

    def summed(self, by_bucket: Floats) -> Floats:
        """Nothing is subtracted, so a sum of no rows is exactly 0."""
        own = by_bucket[self.places]
        sums, before = np.zeros((len(own) + 1, *own.shape[1:])), own.cumsum(axis=0)
        sums[0], sums[2:] = before[-1], before[:-1]
        sums[1:-1] += own[:0:-1].cumsum(axis=0)[::-1]
        return sums

    @cached_property
    def _cells(self) -> tuple[Indexes, Indexes, Indexes, Floats]:
        """The bucket, the true class, the predicted class and the sums of each cell that is not empty."""
        cells: BucketCounts = self._sums(confusion_cells)
        keys, sums = cells.counts.used()
        return keys % cells.buckets, *np.divmod(keys // cells.buckets, self.classes), sums

    @property
    def margins(self) -> Margins:
        """In weight."""
        bucket, true, predicted, sums = self._cells
        weight, size = Amounts.of(sums).weight, (self.places[-1] + 1) * self.classes
        wrong = np.where(true == predicted, 0, weight)
        parts = ((true, weight - wrong), (true, wrong), (predicted, wrong))
        tables = (np.bincount(bucket * self.classes + label, amount, size) for label, amount in parts)
        return Margins(
            *(self.summed(np.asarray(table, np.float64).reshape(-1, self.classes)) for table in tables)
        )

    def of_matrix(
        self, metrics: dict[str, tuple[Callable[[Margins], Any], Callable[[Matrix], Estimate | Undefined]]]
    ) -> dict[str, Floats]:
        """By their formulas. Where one class is left, true or predicted, their own functions are asked."""
        margins = self.margins
        values = {name: formula(margins) for name, (formula, _) in metrics.items()}
        kinds = np.minimum(
            [np.count_nonzero(side, axis=1) for side in (margins.actual, margins.predicted)], 2
        )
        bucket, true, predicted, sums = self._cells
        for line in np.flatnonzero((kinds != kinds[:, :1]).any(axis=0)).tolist():
            kept = bucket != self.places[line - 1]
            matrix = Matrix(self.classes, true[kept], predicted[kept], Amounts.of(sums[:, kept]))
            for name, (_, function) in metrics.items():
                estimate = function(matrix)
                values[name][line] = estimate.value if isinstance(estimate, Estimate) else np.nan
        return values

    @cached_property
    def _ranked(self) -> tuple[Indexes, Floats]:
        return self._sums(ranked_bins).counts.used()  # type: ignore[no-any-return]

    def rankings(self, column: int) -> Rankings:
        assert self.scale is not None
        (keys, sums), buckets = self._ranked, self._sums(ranked_bins).buckets
        offsets = self.scale.offsets[column : column + 2]
        start, end = keys.searchsorted((2 * buckets * offsets).astype(keys.dtype))
        sides, bucket = np.divmod(keys[start:end], buckets)
        bins = sides >> 1
        first = np.append(True, bins[1:] != bins[:-1])
        table = np.zeros((buckets, 2, np.count_nonzero(first)))
        table[bucket, sides & 1, first.cumsum() - 1] = Amounts.of(sums[:, start:end]).weight
        fewest, table = int(table.any(axis=2).sum(axis=0).min()), self.summed(table)
        scores = self.scale.grids[column].edges[bins[first] - offsets[0]]
        return Rankings(scores, table[:, 0], table[:, 1], fewest)

    @cached_property
    def ranking(self) -> Rankings:
        return self.rankings(0)

    @cached_property
    def aucs(self) -> dict[int, Floats]:
        """For each class in the truth, or the positive one. NaN where a side has no row."""
        assert self.scale is not None
        aucs, labels = {}, np.unique(self._cells[1]).tolist()
        for column in labels if len(self.scale.grids) > 1 else [0]:
            rankings = self.rankings(column)
            beaten = rankings.negative.cumsum(axis=1) - rankings.negative / 2
            pairs = rankings.negative.sum(axis=1) * rankings.positive.sum(axis=1)
            aucs[column] = np.einsum("rs,rs->r", rankings.positive, beaten) / pairs
        return aucs

    @cached_property
    def _weights(self) -> Floats:
        """That each bucket has in each line."""
        weight = self._sums(loss_moments).weight[self.places]
        return np.where(np.eye(len(weight) + 1, len(weight), -1), 0, weight)

    @cached_property
    def weight(self) -> Floats:
        return np.asarray(self._weights.sum(axis=1))

    def _deviations(self, name: str) -> tuple[Floats, Floats]:
        """The mean, and how far each bucket's lies from it. A constant's lie exactly on it."""
        moments: BucketMoments = self._sums(loss_moments)
        means = moments.means[moments.names.index(name), self.places]
        origins = np.full(len(means) + 1, means[0])
        origins[1] = means[-1]
        deviations = means - origins[:, np.newaxis]
        offsets = np.einsum("rb,rb->r", self._weights, deviations) / self.weight
        return origins + offsets, deviations - offsets[:, np.newaxis]

    def mean(self, name: str) -> Floats:
        return self._deviations(name)[0]

    def total(self, name: str) -> Floats:
        moments: BucketMoments = self._sums(loss_moments)
        return self.summed(moments.means[moments.names.index(name)] * moments.weight)

    def variance(self, name: str) -> Floats:
        moments: BucketMoments = self._sums(loss_moments)
        between = np.einsum("rb,rb->r", self._weights, self._deviations(name)[1] ** 2)
        return np.asarray((self.summed(moments.spread[moments.names.index(name)]) + between) / self.weight)


Replicated = Callable[[Replicates], Values]


def mean_of(loss: str) -> Replicated:
    return lambda replicates: replicates.total(loss) / replicates.weight


def root_mean_of(loss: str) -> Replicated:
    return lambda replicates: np.sqrt(replicates.total(loss) / replicates.weight)


def total_of(loss: str) -> Replicated:
    return lambda replicates: replicates.total(loss)
