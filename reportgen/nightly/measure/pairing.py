"""Nights on the same rows share their sampling noise, so a far smaller fall between them is clear."""

import datetime
import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import pairwise
from statistics import mean, median

import numpy as np

from reportgen.nightly.record.profile import SignedMeans
from reportgen.statistics.control_chart import Night, Spread, margin, pooled_margin, spread_of

_SAME_ROWS = 0.5
"""Nights are paired only if that takes away at least this much of the variance."""

_LEAST_FRESH = 0.01

Dates = Sequence[datetime.date]


@dataclass(frozen=True)
class Pairing:
    """Of one metric."""

    means: Mapping[datetime.date, SignedMeans]
    unpaired: Mapping[datetime.date, Night]
    good: Dates
    assumed: float
    """The spread between nights that would be assumed on fresh rows."""

    @cached_property
    def fresh(self) -> float:
        """The share of a usual night's sampling variance that is its own."""
        shares = [self._left([later], [earlier]) for earlier, later in pairwise(self.good)]
        known = [share for share in shares if share is not None]
        return min(max(median(known) if known else _SAME_ROWS, _LEAST_FRESH), 1.0)

    @cached_property
    def spread(self) -> Spread:
        return replace(spread_of(self.on(self.good), self.assumed * math.sqrt(self.fresh)), fresh=1.0)

    def on(self, dates: Dates) -> list[Night]:
        nights = (self.unpaired[date] for date in dates)
        return [Night(night.value, night.variance * self.fresh) for night in nights]

    def margin(self, stretch: Dates, baseline: Dates, chance: float) -> float:
        """How far the stretch strays from the baseline with only this chance. Infinite on other rows."""
        left = self._left(stretch, baseline)
        if left is None or left > _SAME_ROWS:
            return math.inf
        apart = sum(mean(self.unpaired[d].variance for d in own) / len(own) for own in (stretch, baseline))
        between = self.spread.variance
        now = Night(0, left * apart + (between / len(stretch) if len(stretch) > 1 else 0))
        reach = pooled_margin if len(stretch) > 1 else margin
        return reach(now, Night(0, between / len(baseline)), self.spread, chance)

    def _left(self, first: Dates, second: Dates) -> float | None:
        """The variance of the difference between their means, as a share of what it is on fresh rows.

        A metric may follow any of the rows' numbers, so the one that repeats least counts.
        """
        records = [self.means.get(date, {}) for date in (*first, *second)]
        shares = []
        for name in set(records[0]).intersection(*records):
            ours, theirs = np.split(np.array([record[name] for record in records]), [len(first)])
            if apart := sum(float(np.mean(own**2)) / len(own) for own in (ours, theirs)):
                shares.append(float(np.mean((ours.mean(axis=0) - theirs.mean(axis=0)) ** 2)) / apart)
        return max(shares, default=None)
