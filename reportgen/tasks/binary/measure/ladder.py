"""A binary model's outcomes at every threshold worth trying."""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property
from typing import Any, Self

import numpy as np

from reportgen.engine.curves import amount
from reportgen.engine.matrix import Margins
from reportgen.engine.ranking import Ranking
from reportgen.records.measures import Confusion
from reportgen.tallies.rows import Floats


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
        return Confusion(**{cell: amount(getattr(self, cell), weighted) for cell in Confusion.model_fields})


@dataclass(frozen=True)
class Ladder:
    """Lines of the positives and negatives that each step down flags first. The last are never flagged."""

    thresholds: Floats
    """From infinity, which flags nothing, down. Only a score that a positive has can be the best."""
    rows: Floats
    weight: Floats
    price: Floats | None
    """Weight times the cost of a mistake."""

    @classmethod
    def of(cls, ranking: Ranking, priced: Ranking | None, thresholds: Floats | None = None) -> Self:
        if thresholds is None:
            thresholds = np.r_[np.inf, ranking.scores[ranking.positive.rows > 0][::-1]]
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

    def without(self, other: "Ladder") -> "Ladder":
        price = None if self.price is None or other.price is None else np.maximum(self.price - other.price, 0)
        return Ladder(
            self.thresholds, self.rows - other.rows, np.maximum(self.weight - other.weight, 0), price
        )

    def random_folds(self, count: int) -> Iterator["Ladder"]:
        """Drawn from the counts with a fixed seed, so that the order of the rows cannot matter."""
        random, left = np.random.default_rng(0), self.rows.round().astype(np.int64)
        rows = np.maximum(left, 1)
        for remaining in range(count, 0, -1):
            held = random.binomial(left, 1 / remaining)
            left -= held
            price = None if self.price is None else held * (self.price / rows)
            yield Ladder(self.thresholds, held.astype(float), held * (self.weight / rows), price)
