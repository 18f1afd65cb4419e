"""A model that answers only where its highest probability reaches a threshold."""

import math
from dataclasses import dataclass
from functools import cached_property
from typing import Self

import numpy as np

from reportgen.engine.measured import Measured
from reportgen.engine.metric import metric
from reportgen.engine.ranking import Ranking
from reportgen.records.advice import GoalStatus
from reportgen.statistics.estimate import Estimate, Interval, Undefined
from reportgen.statistics.intervals import share_limits
from reportgen.tallies.moments import Moments
from reportgen.tallies.parts import loss_moments
from reportgen.tallies.rows import Floats

_NINE_IN_TEN = 1.2816
"""The normal point of a one-sided 90% bound."""


def _answers(measured: Measured) -> Moments | None:
    moments = measured.tally[loss_moments]
    return moments if moments and "answered" in moments.names else None


def _share(part: float, whole: float, rows: float) -> Estimate:
    part = min(max(part, 0), whole)
    return Estimate(part / whole, share_limits(part * rows, (whole - part) * rows))


@metric(_answers, "percent")
def answered(moments: Moments) -> Estimate:
    """With `--min-accuracy`: the share of predictions that are confident enough to be given."""
    return _share(moments.mean("answered"), 1, moments.effective_rows)


@metric(_answers, "percent")
def answered_accuracy(moments: Moments) -> Estimate | Undefined:
    """With `--min-accuracy`: the share of those that are right."""
    if (share := moments.mean("answered")) < 1e-12:
        return Undefined("none_answered")
    return _share(moments.mean("answered_right"), share, moments.effective_rows)


@dataclass(frozen=True)
class Steps:
    """Each threshold that a model could answer at, against a goal. A place is one of the ranking's bins."""

    ranking: Ranking
    goal: float
    widening: float = 1.0
    """Of the accuracy's range, by clusters."""

    @classmethod
    def of(cls, measured: Measured, goal: float) -> Self:
        assert measured.confidence is not None
        plain = cls(measured.confidence, goal)
        if (place := plain.lowest(0)) is None:
            return plain
        threshold = plain.ranking.scores[place]

        def accuracy(own: Measured) -> Estimate | None:
            ranking = own.columns[-1]
            start = max(int(ranking.scores.searchsorted(threshold, "right")) - 1, 0)
            rows = sum(ranking.effective_rows) / ranking.total
            return _share(ranking.positive.flagged[start], float(ranking.weight[start:].sum()), rows)

        there = measured.estimated_one(accuracy)
        return cls(plain.ranking, goal, there.widening if there else 1.0)

    @cached_property
    def _weight(self) -> Floats:
        return self.ranking.positive.flagged + self.ranking.negative.flagged

    @cached_property
    def _squared_weight(self) -> Floats:
        sides = self.ranking.positive.squared_weight + self.ranking.negative.squared_weight
        return sides[::-1].cumsum()[::-1]

    @cached_property
    def _errors(self) -> Floats:
        """Of the weight that is right, if the accuracy is just the goal."""
        return np.sqrt(self.goal * (1 - self.goal) * self._squared_weight)

    def _meets(self, z: float) -> np.ndarray:
        """By so many standard errors. Half a row more makes the normal bound close to the exact one."""
        room = self.ranking.positive.flagged - self.goal * self._weight
        half_a_row = self._squared_weight / self._weight / 2 if z > 0 else 0
        return np.asarray(room >= z * self._errors + half_a_row - 1e-12 * self._weight)

    def lowest(self, z: float) -> int | None:
        meets = self._meets(z)
        return int(meets.argmax()) if meets.any() else None

    @property
    def assurance(self) -> float:
        return _NINE_IN_TEN * self.widening

    @cached_property
    def advised(self) -> int | None:
        """The place that answers most, of those that meet the goal on new rows nine times in ten."""
        return self.lowest(self.assurance)

    def place_of(self, threshold: float) -> int | None:
        place = int(self.ranking.scores.searchsorted(threshold))
        return place if place < len(self._weight) else None

    def is_assured(self, place: int | None) -> bool:
        return place is not None and bool(self._meets(self.assurance)[place])

    @property
    def status(self) -> GoalStatus:
        if self.advised is not None:
            return "assured"
        # A handful of the surest rows may all be right whatever the model.
        return "marginal" if self.share(self.lowest(0)) >= 0.05 else "missed"

    def share(self, place: int | None) -> float:
        return 0.0 if place is None else float(self._weight[place] / self._weight[0])

    def most_answered(self) -> Estimate:
        """Its range allows for the threshold moving with the sample, as well as for the share's own noise."""
        value = self.share(self.advised)
        plain = _share(value, 1, self._weight[0] ** 2 / self._squared_weight[0])

        def limits(z: float) -> Interval:
            low, high = plain.independent_interval(z) or (0, 1)
            fewer, more = (self.share(self.lowest(self.assurance + side)) for side in (z, -z))
            return value - math.hypot(value - fewer, value - low), value + math.hypot(
                more - value, high - value
            )

        return Estimate(value, limits)

    def trading_rate(self) -> float:
        """The share that may be answered besides, for each share of right answers beyond the goal."""
        fewer, more = (self.share(self.lowest(self.assurance + side)) for side in (1, -1))
        error = 0.0 if self.advised is None else float(self._errors[self.advised] / self._weight[0])
        return (more - fewer) / (2 * error) if error else 0.0
