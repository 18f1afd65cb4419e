"""Curves as data, thinned so that a report's size does not grow with its rows."""

import numpy as np

from reportgen.engine.ranking import Ranking
from reportgen.records.measures import Amount, Curve
from reportgen.tallies.rows import Floats, Indexes


def amount(value: float, weighted: bool) -> Amount:
    return max(float(value), 0.0) if weighted else round(value)


CURVE_POINTS = 300


def amounts(values: Floats | Indexes, weighted: bool) -> list[Amount]:
    return [amount(value, weighted) for value in values.tolist()]


def thinned(*lines: Floats, points: int = CURVE_POINTS) -> Indexes:
    """Indexes evenly spaced along a path. Both ends of a long jump are kept, so corners stay sharp."""
    length = np.r_[0, sum(np.abs(np.diff(line)) for line in lines)].cumsum()
    if len(length) <= points:
        return np.arange(len(length))
    step = (length * (points / 2 / (length[-1] or 1)) + 0.318).astype(np.int64)  # 0.318 avoids exact ties
    crossings = np.flatnonzero(np.diff(step))
    return np.unique(np.r_[0, crossings, crossings + 1, len(length) - 1])


def _curve(x: Floats, y: Floats, points: int = CURVE_POINTS) -> Curve:
    kept = thinned(x, y, points=points)
    return Curve(x=x[kept].clip(0, 1).tolist(), y=y[kept].clip(0, 1).tolist())


def roc_curve(ranking: Ranking, points: int = CURVE_POINTS) -> Curve:
    x, y = (np.r_[0, side.flagged[::-1] / side.total] for side in (ranking.negative, ranking.positive))
    return _curve(x, y, points)


def precision_recall_curve(ranking: Ranking) -> Curve:
    tp, fp = ranking.positive.flagged[::-1], ranking.negative.flagged[::-1]
    precision = tp / (tp + fp)
    return _curve(np.r_[0, tp / ranking.positive.total], np.r_[precision[0], precision])
