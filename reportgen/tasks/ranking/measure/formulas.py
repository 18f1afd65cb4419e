"""Each list's numbers, from where its relevant items stand. Tied items take the mean over their orders.

The closed forms are those of McSherry and Najork (2008).
"""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Self

import numpy as np

from reportgen.tallies.rows import Floats, Indexes


def runs(*keys: Indexes | Floats) -> tuple[Indexes, Indexes]:
    """For each row, where its run of rows with equal keys starts, and how long that is."""
    is_start = np.ones(len(keys[0]), bool)
    is_start[1:] = np.logical_or.reduce([key[1:] != key[:-1] for key in keys])
    starts = np.flatnonzero(is_start)
    lengths = np.diff(starts, append=len(is_start))
    return starts.repeat(lengths), lengths.repeat(lengths)


@dataclass(frozen=True)
class Placed:
    """Relevant items, by list and from the top."""

    size: int
    """The number of lists, some of which may have no item here."""
    lists: Indexes
    above: Indexes
    """How many results stand above the item and those that it ties with."""
    tied: Indexes
    """With itself."""
    gain: Floats

    @classmethod
    def of(cls, size: int, lists: Indexes, above: Indexes, tied: Indexes, gain: Floats) -> Self:
        """From any order, which must not even show in the rounding."""
        order = np.lexsort((gain, above, lists))
        return cls(size, lists[order], above[order], tied[order], gain[order])

    @classmethod
    def ideal(cls, size: int, lists: Indexes, gain: Floats) -> Self:
        order = np.lexsort((-gain, lists))
        above = np.arange(len(lists)) - runs(lists[order])[0]
        return cls(size, lists[order], above, np.ones_like(above), gain[order])

    def by_list(self, values: Floats) -> Floats:
        return np.bincount(self.lists, values, self.size).astype(np.float64)

    def _within(self, by_place: Floats) -> Floats:
        """For each item, the mean over its possible places of a number that is 0 below the last given."""
        sums, top = np.r_[0, by_place.cumsum()], len(by_place)
        total: Floats = sums[np.minimum(self.above + self.tied, top)] - sums[np.minimum(self.above, top)]
        return total / self.tied

    def discounted_gain(self, top: int) -> Floats:
        return self.by_list(self.gain * self._within(1 / np.log2(np.arange(top) + 2)))

    def hits(self, top: int) -> Floats:
        return self.by_list(self._within(np.ones(top)))

    @cached_property
    def _neighbours(self) -> tuple[Indexes, Indexes]:
        """The relevant items above each one, and those in its tie."""
        start, in_tie = runs(self.lists, self.above)
        return start - runs(self.lists)[0], in_tie

    def precisions(self, top: int) -> Floats:
        """The sum of the precision at each relevant item."""
        before, in_tie = self._neighbours
        reciprocal = self._within(1 / np.arange(1, top + 1))
        passed = self._within(np.ones(top)) - (self.above + 1) * reciprocal
        return self.by_list((before + 1) * reciprocal + (in_tie - 1) / np.maximum(self.tied - 1, 1) * passed)

    def of_first(self, by_place: Floats) -> Floats:
        """For each list, the expected line of `by_place` at its first relevant item, or 0 below the last."""
        first = np.flatnonzero(
            (runs(self.lists)[0] == np.arange(len(self.lists))) & (self.above < len(by_place))
        )
        shapes = (self.above[first], self.tied[first], self._neighbours[1][first])
        limits = [int(each.max(initial=0)) + 1 for each in shapes]
        distinct, shape_of = np.unique(np.ravel_multi_index(shapes, limits), return_inverse=True)
        above, tied, relevant = np.unravel_index(distinct, limits)
        expected, none_yet = np.zeros((len(above), by_place.shape[1])), np.ones(len(above))
        for step in range(len(by_place)):
            open_ = np.flatnonzero((step <= tied - relevant) & (above + step < len(by_place)))
            if not len(open_):
                break
            chance = none_yet[open_] * relevant[open_] / (tied[open_] - step)
            expected[open_] += chance[:, np.newaxis] * by_place[above[open_] + step]
            none_yet[open_] -= chance
        values = np.zeros((self.size, by_place.shape[1]))
        values[self.lists[first]] = expected[shape_of]
        return values


def _share(part: Floats, whole: Floats) -> Floats:
    """A list with nothing relevant gets 0, and is left out later."""
    return np.divide(part, whole, out=np.zeros_like(part), where=whole > 0).clip(0, 1)


def ndcg_at(placed: Placed, ideal: Placed, depths: Sequence[int]) -> Floats:
    return np.column_stack([_share(placed.discounted_gain(k), ideal.discounted_gain(k)) for k in depths])


def hit_rate_at(placed: Placed, depths: Sequence[int]) -> Floats:
    return placed.of_first(np.less.outer(np.arange(max(depths)), depths).astype(np.float64))


def first_places(placed: Placed, top: int) -> Floats:
    """0 for a list with nothing relevant in its top."""
    return placed.of_first(np.arange(1.0, top + 1)[:, np.newaxis])[:, 0]


def list_metrics(placed: Placed, ideal: Placed, top: int) -> dict[str, Floats]:
    """As trec_eval's ndcg_cut, P, recall, recip_rank, success and map_cut."""
    hits, relevant = placed.hits(top), ideal.by_list(np.ones(len(ideal.lists)))
    reciprocal, found = placed.of_first(np.column_stack([1 / np.arange(1, top + 1), np.ones(top)])).T
    return {
        "ndcg": ndcg_at(placed, ideal, [top])[:, 0],
        "hit_rate": found,
        "mrr": reciprocal,
        "precision_at_k": hits / top,
        "recall_at_k": _share(hits, relevant),
        "map": _share(placed.precisions(top), relevant),
    }
