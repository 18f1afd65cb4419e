"""A binary model's outcomes at every threshold worth trying."""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property
from typing import Any, Self

import numpy as np

from reportgen.engine.curves import amount
from reportgen.engine.matrix import Margins
from reportgen.engine.measured import Measured
from reportgen.engine.ranking import Ranking
from reportgen.records.measures import Confusion
from reportgen.tallies.rows import Floats, Mask

_PARTS = 128
"""A power of two, so that the parts of a row add up to exactly one."""
_LARGE_TIE_ROWS, _LARGE_TIE_SHARE = 10, 0.002


@dataclass(frozen=True)
class Alerts:
    """At one threshold or, as arrays, at many from the highest down."""

    tp: Any
    fp: Any
    positives: float
    negatives: float
    cost: Any = None

    @property
    def fn(self) -> Any:
        return self.positives - self.tp

    @property
    def tn(self) -> Any:
        return self.negatives - self.fp

    @property
    def recall(self) -> Any:
        return self.tp / (self.positives or 1)

    @property
    def fpr(self) -> Any:
        return self.fp / (self.negatives or 1)

    @property
    def margins(self) -> Margins:
        pairs = ((self.tn, self.tp), (self.fp, self.fn), (self.fn, self.fp))
        return Margins(*(np.stack(pair, axis=-1) for pair in pairs))

    def f_score(self, beta: float) -> Any:
        return (1 + beta**2) * self.tp / np.maximum(beta**2 * self.positives + self.tp + self.fp, 1e-300)

    def at(self, step: int) -> "Alerts":
        cost = None if self.cost is None else float(f"{self.cost[step]:.12g}")
        return Alerts(float(self.tp[step]), float(self.fp[step]), self.positives, self.negatives, cost)

    def confusion(self, weighted: bool) -> Confusion:
        tp, fp = amount(self.tp, weighted), amount(self.fp, weighted)
        return Confusion(
            tp=tp, fp=fp, fn=amount(self.positives - tp, weighted), tn=amount(self.negatives - fp, weighted)
        )


@dataclass(frozen=True)
class Ladder:
    """Lines of the positives and negatives that each step down flags first. The last are never flagged."""

    thresholds: Floats
    """From infinity, which flags nothing, down: the positives' scores, and both sides of large ties."""
    rows: Floats
    weight: Floats
    price: Floats | None
    """Weight times the cost of a mistake."""
    filled: Floats | None = None
    """The share of each step's tied rows that is flagged, if some steps take only a part of them."""

    @classmethod
    def of(cls, ranking: Ranking, priced: Ranking | None, thresholds: Floats | None = None) -> Self:
        if thresholds is None:
            tied = _large_ties(ranking)
            worth_trying = (ranking.positive.rows > 0) | tied | np.r_[False, tied[:-1]]
            thresholds = np.r_[np.inf, ranking.scores[worth_trying][::-1]]
        places = np.append(ranking.scores.searchsorted(thresholds), 0)

        def steps(own: Ranking, line: str) -> Floats:
            flagged = (
                np.append(getattr(s, line)[::-1].cumsum()[::-1], 0) for s in (own.positive, own.negative)
            )
            return np.stack([np.diff(side.take(places), prepend=0) for side in flagged])

        price = steps(priced, "weight") if priced else None
        return cls(thresholds, steps(ranking, "rows"), steps(ranking, "weight"), price)

    @cached_property
    def alerts(self) -> Alerts:
        tp, fp = self.weight.cumsum(axis=1)
        cost = None
        if self.price is not None:
            saved, spent = self.price.cumsum(axis=1)
            cost = (np.maximum(saved[-1] - saved, 0) + spent)[:-1]
        return Alerts(tp[:-1], fp[:-1], float(tp[-1]), float(fp[-1]), cost)

    def in_parts(self, ties: Floats) -> "Ladder":
        """With the steps at these scores taken a part at a time, so that a goal can be filled."""
        parts = np.where(np.isin(np.append(self.thresholds, np.nan), ties), _PARTS, 1)

        def divided(lines: Floats) -> Floats:
            return np.repeat(lines / parts, parts, axis=1)

        steps = parts[:-1]
        taken = np.arange(1, steps.sum() + 1) - np.repeat(steps.cumsum() - steps, steps)
        price = None if self.price is None else divided(self.price)
        filled = taken / np.repeat(steps, steps)
        return Ladder(
            np.repeat(self.thresholds, steps), divided(self.rows), divided(self.weight), price, filled
        )

    def without(self, other: "Ladder") -> "Ladder":
        price = None if self.price is None or other.price is None else np.maximum(self.price - other.price, 0)
        return Ladder(
            self.thresholds, self.rows - other.rows, np.maximum(self.weight - other.weight, 0), price
        )

    def random_folds(self, count: int, seed: int) -> Iterator["Ladder"]:
        """Drawn from the counts, so that the order of the rows cannot matter."""
        random, left = np.random.default_rng(seed), self.rows.round().astype(np.int64)
        rows = np.maximum(left, 1)
        for remaining in range(count, 0, -1):
            held = random.binomial(left, 1 / remaining)
            left -= held
            price = None if self.price is None else held * (self.price / rows)
            yield Ladder(self.thresholds, held.astype(float), held * (self.weight / rows), price)


def _large_ties(ranking: Ranking) -> Mask:
    rows = ranking.positive.rows + ranking.negative.rows
    return np.asarray(
        ranking.grid.pure[ranking.bins] & (rows >= max(_LARGE_TIE_ROWS, _LARGE_TIE_SHARE * rows.sum()))
    )


def tied_scores(ranking: Ranking) -> Floats:
    """Those that so many rows share that taking all or none of them matters."""
    return ranking.scores[_large_ties(ranking)]


def ladder_of(measured: Measured, thresholds: Floats | None = None) -> Ladder:
    return Ladder.of(measured.columns[0], measured.priced_ranking, thresholds)


def alerts_today(measured: Measured) -> Alerts:
    assert measured.matrix is not None
    cells, cost = measured.matrix.weight, measured.estimate("cost")
    return Alerts(cells.tp, cells.fp, cells.tp + cells.fn, cells.fp + cells.tn, cost.value if cost else None)
