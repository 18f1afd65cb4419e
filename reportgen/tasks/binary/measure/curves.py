"""Curves and histograms as data, thinned so that a report's size does not grow with its rows."""

import numpy as np

from reportgen.engine.curves import CURVE_POINTS, amount, amounts, thinned
from reportgen.engine.formulas.labels import recall
from reportgen.engine.measured import Measured
from reportgen.engine.printing import threshold_at
from reportgen.engine.ranking import Ranking
from reportgen.records.classification import ScoreHistogram
from reportgen.statistics.estimate import Estimate
from reportgen.statistics.intervals import share_limits
from reportgen.tallies.rows import Floats
from reportgen.tasks.binary.record import Gain, Sweep

_LOGARITHMIC_STEPS = 40

GAIN_SHARES = (0.001, 0.01, 0.05, 0.1)


def sweep(ranking: Ranking, priced: Ranking | None, edges: Floats, weighted: bool) -> Sweep:
    """At the histogram's edges, and between them wherever the counts change fast."""
    sides = (ranking.positive, ranking.negative)
    kept = thinned(*(side.flagged / side.total for side in sides), points=CURVE_POINTS // 2)
    thresholds = np.union1d(edges, [float(threshold_at(ranking, int(place))[1]) for place in kept if place])
    places = ranking.scores.searchsorted(thresholds)

    def flagged(own: Ranking) -> list[Floats]:
        return [np.append(side.flagged, 0)[places] for side in (own.positive, own.negative)]

    (tp, fp), cost = flagged(ranking), []
    if priced:
        saved, spent = flagged(priced)
        cost = (priced.positive.total - saved + spent).clip(min=0).tolist()
    return Sweep(threshold=thresholds.tolist(), tp=amounts(tp, weighted), fp=amounts(fp, weighted), cost=cost)


def score_histogram(ranking: Ranking, edges: Floats, weighted: bool) -> ScoreHistogram:
    starts = ranking.scores.searchsorted(edges[1:])
    steps = np.repeat(np.arange(len(edges)), np.diff(starts, prepend=0, append=len(ranking.bins)))
    positives, negatives = (
        amounts(np.bincount(steps, side.weight, len(edges)), weighted)
        for side in (ranking.positive, ranking.negative)
    )
    return ScoreHistogram(edges=edges.tolist(), positives=positives, negatives=negatives)


def logarithmic_histogram(ranking: Ranking, threshold: float | None, weighted: bool) -> ScoreHistogram | None:
    """For probabilities of which most would be crushed against the low end of an even scale."""

    def score_below(share: float, weight: Floats) -> float:
        return float(ranking.scores[weight.cumsum().searchsorted(share * weight.sum())])

    top = min(max(ranking.grid.extremes.highest, threshold or 0), 1)
    if score_below(0.8, ranking.weight) >= top / 10 or score_below(0.5, ranking.positive.weight) >= top / 2:
        return None
    anchor = threshold if threshold and 0 < threshold <= 1 else top
    lowest = min(max(score_below(0.01, ranking.weight * (ranking.scores > 0)), top / 1e6), top / 100, anchor)
    step = (top / lowest) ** (1 / _LOGARITHMIC_STEPS)
    first, last = (np.log(end / anchor) / np.log(step) for end in (lowest, top))
    return score_histogram(ranking, anchor * step ** np.arange(np.floor(first), np.ceil(last) + 1), weighted)


def gains(measured: Measured, ranking: Ranking) -> list[Gain]:
    """A share that comes to less than one row is left out."""
    weighted, positives, found = measured.plan.weighted, ranking.positive.total, []
    reviews = {
        share: amount(share * ranking.total, weighted) for share in GAIN_SHARES if share * measured.rows >= 1
    }
    estimates = measured.estimated(
        lambda own: _caught(own.columns[0], {s: n / ranking.total for s, n in reviews.items()})
    )
    for share, reviewed in reviews.items():
        caught = estimates[share].value * positives
        found.append(
            Gain(
                share=share,
                reviewed=reviewed,
                caught=amount(round(caught, 9) if caught > 1 else caught, weighted),
                recall=recall.describe(estimates[share]),
                precision=min(caught / reviewed, 1),
                lift=caught / reviewed / (positives / ranking.total),
            )
        )
    return found


def _caught(ranking: Ranking, shares: dict[float, float]) -> dict[float, Estimate]:
    """The recall within each top share of the rows."""
    positive = ranking.positive
    if not positive.total:
        return {}
    reviewed_to = np.r_[0, (positive.flagged + ranking.negative.flagged)[::-1]] / ranking.total
    caught_to = np.r_[0, positive.flagged[::-1]] / positive.total
    recalls = {key: min(float(np.interp(share, reviewed_to, caught_to)), 1) for key, share in shares.items()}
    rows = positive.effective_rows
    return {
        key: Estimate(r, share_limits(r * rows, (1 - r) * rows), shares[key]) for key, r in recalls.items()
    }
