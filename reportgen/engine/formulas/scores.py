"""Metrics of how well scores rank."""

import math
from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from reportgen.engine.metric import Paired, metric
from reportgen.engine.ranking import Ranking, Side, dot
from reportgen.engine.replicates import Replicates, flagged
from reportgen.statistics.distributions import Z95
from reportgen.statistics.estimate import Estimate, Interval, Undefined
from reportgen.statistics.intervals import Parametric, average, difference, share_limits, wilson
from reportgen.tallies.rows import Floats

_TRUST = 6
"""A measured variance and an assumed one weigh the same when the first rests on this many rows."""


@metric("ranking", "index", compared=Paired("delong", place=0), replicated=lambda each: each.aucs[0])
def roc_auc(ranking: Ranking) -> Estimate | Undefined:
    """The chance that a positive outscores a negative, ties counting half. Baseline: 0.5."""
    if not ranking.has_both_classes:
        return Undefined("one_class_only")
    positives, negatives = ranking.effective_rows
    auc, others, pairs = ranking.auc, (positives + negatives) / 2 - 1, positives * negatives
    expected = auc * (1 - auc) * _newcombe(auc, others) / pairs
    scale = _blended(auc, expected, ranking.auc_spread, min(positives, negatives))
    return Estimate(auc, Parametric(_auc_limits, (auc, others, scale / pairs)), 0.5)


def _newcombe(auc: float, others: float) -> float:
    """An AUC's variance over that of a share of as many independent pairs."""
    return 1 + others * ((1 - auc) / (2 - auc) + auc / (1 + auc))


def _auc_limits(z: float, auc: float, others: float, unit: float) -> Interval:
    """Wilson's, with the variance that holds at each end. That changes so slowly that a few rounds do."""
    low = high = auc
    for _ in range(12):
        low = wilson(z, auc, 1 - auc, unit * _newcombe(low, others))[0]
        high = wilson(z, auc, 1 - auc, unit * _newcombe(high, others))[1]
    return low, high


def _average_precisions(replicates: Replicates) -> Floats:
    rankings = replicates.ranking
    precision = np.nan_to_num(flagged(rankings.positive) / flagged(rankings.weight))
    values = (rankings.positive * precision).sum(axis=1) / rankings.positive.sum(axis=1)
    return np.where(rankings.negative.any(axis=1), values, np.nan)


@metric("ranking", "index", flattered="by_rare_negatives", replicated=_average_precisions)
def average_precision(ranking: Ranking) -> Estimate | Undefined:
    """The mean, over the positives, of the precision at each one's score. Baseline: the prevalence."""
    if not ranking.has_both_classes:
        return Undefined("one_class_only")
    positive, value = ranking.positive, ranking.average_precision
    spread = ranking.spread(*ranking.precision_influences())
    rows = positive.effective_rows
    unit = _blended(value, value * (1 - value) / rows, spread, rows) / rows
    return Estimate(value, share_limits(value, 1 - value, unit, unit), positive.total / ranking.total)


def _widest_gaps(replicates: Replicates) -> Floats:
    return np.asarray(np.abs(np.subtract(*replicates.ranking.shares_flagged())).max(axis=1))


@metric("ranking", "index", replicated=_widest_gaps)
def ks(ranking: Ranking) -> Estimate | Undefined:
    """The widest gap between the shares of positives and of negatives flagged. Baseline: 0."""
    if not ranking.has_both_classes:
        return Undefined("one_class_only")
    positive, negative = ranking.positive, ranking.negative
    gaps = positive.flagged / positive.total - negative.flagged / negative.total
    widest = int(np.abs(gaps).round(12).argmax())
    ahead, behind = (positive, negative) if gaps[widest] >= 0 else (negative, positive)
    gap = difference(_share_flagged(ahead, widest), _share_flagged(behind, widest))
    scale = 1 / positive.effective_rows + 1 / negative.effective_rows

    def limits(z: float) -> Interval:
        low, high = gap.independent_interval(z) or (0.0, 1.0)
        # The widest of many gaps runs high, by an amount that falls with the rows to the power 2/3.
        sparser = scale * max(z / Z95, 1) ** 2  # a larger z stands for fewer rows, as with clusters
        optimism = 0.5 * sparser ** (2 / 3) * (1 - gap.value)
        is_noise = gap.value < 1.358 * math.sqrt(sparser)  # Kolmogorov's 5% point
        # The true widest gap may lie at another score, where the shares are less extreme and so less sure.
        elsewhere = gap.value + z * math.sqrt(max(1 - gap.value**2, 0) / (4 / scale + 4 * z * z))
        return 0.0 if is_noise else low - optimism, max(high, elsewhere)

    return Estimate(gap.value, limits, 0.0)


@dataclass(frozen=True)
class ClassRankings:
    """Each class in the truth against the rest."""

    rankings: Sequence[Ranking]
    variance: float
    """Of their mean AUC. The AUCs share rows, so it does not follow from their own."""


def _mean_aucs(replicates: Replicates) -> Floats:
    aucs = np.array(list(replicates.aucs.values()))
    return np.asarray(np.nansum(aucs, axis=0) / np.isfinite(aucs).sum(axis=0))


@metric("class_rankings", "index", compared=Paired("delong", place=0), replicated=_mean_aucs)
def macro_roc_auc(classes: ClassRankings) -> Estimate | Undefined:
    """The mean ROC AUC of each class in the truth against the rest. Baseline: 0.5."""
    estimates = [e for e in map(roc_auc.estimate, classes.rankings) if isinstance(e, Estimate)]
    if not estimates:
        return Undefined("one_class_only")
    independent = sum(ranking.auc_spread[0] for ranking in classes.rankings) / len(estimates) ** 2
    stretch = math.sqrt(classes.variance / independent) if independent > 1e-24 else 1.0
    return replace(average(estimates, stretch=max(stretch, 1.0)), baseline=0.5)


def binning_bounds(ranking: Ranking) -> dict[str, float]:
    """The most that each metric can differ from its exact value, whatever the order within the bins."""
    mixed = ~ranking.grid.pure[ranking.bins]
    widths = np.diff(ranking.grid.edges, append=ranking.grid.extremes.highest)[ranking.bins]
    bounds = {"ece": dot(ranking.weight * mixed, widths) / ranking.total}
    if ranking.has_both_classes:
        positive, negative = ranking.positive, ranking.negative
        positives, negatives = positive.weight * mixed / positive.total, negative.weight / negative.total
        before = np.maximum(positive.flagged - positive.weight, 0)
        best = positive.flagged / np.maximum(positive.flagged + negative.flagged - negative.weight, 1e-300)
        worst = before / np.maximum(before + negative.flagged, 1e-300)
        bounds["roc_auc"] = dot(positives, negatives) / 2
        bounds["average_precision"] = dot(positives, np.clip(best - worst, 0, 1))
        bounds["ks"] = float(np.minimum(positives, negatives).max())
    return bounds


def _blended(value: float, expected: float, spread: tuple[float, float], rarer: float) -> float:
    """The factor that scales an assumed variance, which is `expected` at the value, to the measured one.

    With few rows in the rarer class a measured variance is far too often small, so it is believed only if it
    is the larger. With many, it takes over, since the assumed one is right for one shape of scores alone.
    """
    variance, support = spread
    measured = variance / expected if support and expected > 1e-24 else 1.0
    support = min(max(support, rarer * min(1 - value, 0.3)), rarer - 1)
    belief = support**2 / (support**2 + _TRUST**2)
    return max(measured, belief * measured + 1 - belief) * (1 + 1 / rarer)


def _share_flagged(side: Side, start: int) -> Estimate:
    unit = side.total / side.effective_rows
    above, below = float(side.weight[start:].sum()), float(side.weight[:start].sum())
    return Estimate(above / (above + below), share_limits(above, below, unit, unit))
