"""The conditions, on one feature or two, under which a signal stands out. They are only candidates."""

import math
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property, reduce
from itertools import combinations
from operator import and_

import numpy as np

from reportgen.analyses.segments.measure.conditions import Binned, Choices
from reportgen.analyses.segments.measure.signals import Signal
from reportgen.analyses.segments.record import Condition
from reportgen.tallies.rows import Floats, Indexes, Mask

MOST_SEGMENTS = 3

SMALLEST_SHARE = 0.005
"""Of the searched rows."""

_PAIRED_WITH_EACH_OTHER, _PAIRED_WITH_ALL, _MOST_PARTNERS = 10, 3, 100
"""Features, in the order of how far they stand out alone."""

_MOST_INTRICATE = 24
"""A feature's plainest conditions are all paired; of its bands and sets, only the best so many."""

_WORTH_CONFIRMING, _WORTH_GOING_ON = 3.0, 4.5

_CLEARLY_APART = 3.5
"""All three in standard errors."""

Term = tuple[Binned, Mask]
"""A feature, and the bins of it that are taken."""


@dataclass(frozen=True)
class Candidate:
    terms: tuple[Term, ...]

    @cached_property
    def rows(self) -> Mask:
        """Of the searched rows."""
        return reduce(and_, (bins[feature.codes] for feature, bins in self.terms))

    @cached_property
    def conditions(self) -> list[Condition]:
        return [feature.condition(bins) for feature, bins in self.terms]

    def wider(self) -> Iterator["Candidate"]:
        """Without one condition, or one end of a range."""
        for at, (feature, bins) in enumerate(self.terms):
            before, after = self.terms[:at], self.terms[at + 1 :]
            if before or after:
                yield Candidate((*before, *after))
            yield from (Candidate((*before, (feature, more), *after)) for more in feature.wider(bins))


def candidates(features: Sequence[Binned], signal: Signal, fewest: int) -> Iterator[Candidate]:
    """The best, then the best among the rows that it leaves, and so on. Each has `fewest` of those."""
    left = np.ones(len(signal.excess), bool)
    for _ in range(MOST_SEGMENTS):
        variance = signal.variance * left
        if not variance.sum() > 0:
            return
        excess = signal.excess * left - variance * (signal.excess[left].sum() / variance.sum())
        search = _Search(excess, variance, signal.units, left, fewest)
        best = search.best(features)
        if best is None or (height := search.height(best.rows)) < _WORTH_CONFIRMING:
            return
        best = search.simplified(best)
        yield best
        if height < _WORTH_GOING_ON:
            return
        left = left & ~best.rows


@dataclass(frozen=True)
class _Search:
    excess: Floats
    variance: Floats
    units: Indexes
    left: Mask
    fewest: int

    @cached_property
    def _lines(self) -> tuple[Floats, Floats, Floats]:
        return self.excess, self.variance, self.left.astype(float)

    def _heights(self, excess: Floats, variance: Floats, rows: Floats) -> Floats:
        """By how many standard errors rows with these sums stand out from the others."""
        total, everyone = self._totals
        spread = variance * (1 - variance / total)
        allowed = (rows >= self.fewest) & (rows <= everyone - self.fewest) & (spread > 1e-9 * total)
        return np.where(allowed, np.maximum(excess, 0), 0) / np.sqrt(np.where(allowed, spread, 1))

    @cached_property
    def _totals(self) -> tuple[float, int]:
        return float(self.variance.sum()), int(self.left.sum())

    def height(self, rows: Mask) -> float:
        return float(self._heights(*(line[rows].sum() for line in self._lines)))

    def best(self, features: Sequence[Binned]) -> Candidate | None:
        """By the gain in log likelihood, less what choosing among so many conditions gains by chance."""
        choices, scored = [], []
        for feature in features:
            sums = [np.bincount(feature.codes, line, feature.size) for line in self._lines]
            every = feature.choices(sums[0] / np.sqrt(np.where(sums[1] > 0, sums[1], 1)))
            occupied = every.bins @ sums[2] >= self.fewest
            gains = self._heights(*(every.bins @ line for line in sums)) ** 2 / 2 - every.cost
            kept = every.cost <= every.cost[:1].max(initial=0)
            kept[np.argsort(-gains, kind="stable")[:_MOST_INTRICATE]] = True
            kept &= occupied
            choices.append(Choices(every.bins[kept], every.cost[kept]))
            if kept.any():
                scored.append((gains[kept].max(), {len(choices) - 1: gains[kept].argmax()}))
        order = [next(iter(chosen)) for _, chosen in sorted(scored, key=lambda entry: -entry[0])]
        pairs = {*combinations(order[:_PAIRED_WITH_EACH_OTHER], 2)}
        pairs |= {
            pair for pair in combinations(order[:_MOST_PARTNERS], 2) if pair[0] in order[:_PAIRED_WITH_ALL]
        }
        for first, second in sorted(pairs):
            gains = self._crossed(features[first], choices[first], features[second], choices[second])
            one, other = np.unravel_index(gains.argmax(), gains.shape)
            scored.append((gains.max() - math.log(len(features)), {first: one, second: other}))
        if not scored:
            return None
        chosen = max(scored, key=lambda entry: entry[0])[1]
        return Candidate(tuple((features[at], choices[at].bins[chosen[at]] > 0) for at in sorted(chosen)))

    def _crossed(self, first: Binned, ours: Choices, second: Binned, theirs: Choices) -> Floats:
        cells, shape = first.codes * second.size + second.codes, (first.size, second.size)
        tables = (np.bincount(cells, line, math.prod(shape)).reshape(shape) for line in self._lines)
        heights = self._heights(*(ours.bins @ table @ theirs.bins.T for table in tables))
        return heights**2 / 2 - ours.cost[:, np.newaxis] - theirs.cost

    def simplified(self, candidate: Candidate) -> Candidate:
        """Without what only trims a few rows that are not clearly better than those it keeps."""
        height = self.height(candidate.rows)
        for wider in sorted(candidate.wider(), key=lambda other: -self.height(other.rows)):
            nearly_as_high = self.height(wider.rows) ** 2 > 0.6 * height**2
            if nearly_as_high and not self._stands_apart(candidate.rows, wider.rows):
                return self.simplified(wider)
        return candidate

    def _stands_apart(self, kept: Mask, wider: Mask) -> bool:
        """By the spread within the wider segment, which is larger than elsewhere if that is weak."""
        excess, variance, kept = self.excess[wider], self.variance[wider], kept[wider]
        about_its_mean = excess - variance * (excess.sum() / variance.sum())
        shares = kept - variance[kept].sum() / variance.sum()
        by_unit = np.bincount(self.units[wider], shares * about_its_mean)
        return bool(by_unit.sum() > _CLEARLY_APART * np.linalg.norm(by_unit))
