"""Metrics of whether probabilities mean what they say."""

import math
from dataclasses import dataclass, replace

import numpy as np

from reportgen.engine.metric import Paired, metric
from reportgen.engine.ranking import Ranking, dot
from reportgen.engine.replicates import ReplicatedGaps, Replicates, mean_of
from reportgen.statistics.estimate import Estimate, Interval, Undefined
from reportgen.statistics.gaps import Gaps
from reportgen.statistics.intervals import share_limits, typical_weight
from reportgen.statistics.means import Mean
from reportgen.tallies.moments import Moments
from reportgen.tallies.rows import Floats, Indexes
from reportgen.tallies.scales import ECE_EDGES


@dataclass(frozen=True)
class Losses:
    moments: Moments
    shares: Floats
    """Of the true classes."""


@metric(
    "losses",
    "index",
    better="lower",
    bounds=(0, math.inf),
    flattered="always",
    compared=Paired("paired_t", "log_loss"),
    replicated=mean_of("log_loss"),
)
def log_loss(losses: Losses) -> Estimate:
    """The mean of -ln(the probability given to the true class). Baseline: always the class shares."""
    mean, shares = Mean.of(losses.moments, "log_loss"), losses.shares[losses.shares > 0]
    # Among n rows, the least likely outcome to expect had a probability of about 1 / n.
    return replace(mean.positive(math.log(mean.rows + 1)), baseline=abs(float(shares @ np.log(shares))))


@metric(
    "losses",
    "index",
    better="lower",
    flattered="always",
    compared=Paired("paired_t", "brier"),
    replicated=mean_of("brier"),
)
def brier(losses: Losses) -> Estimate:
    """The mean squared gap between probability and outcome. Baseline: always the prevalence."""
    return replace(Mean.of(losses.moments, "brier").positive(1.0), baseline=float(losses.shares.prod()))


@metric("losses", "percent", flattered="always", replicated=mean_of("top_3"))
def top_3_accuracy(losses: Losses) -> Estimate:
    """The share of rows whose true class is among the three most probable; a tie is shared out.

    Baseline: always the three most frequent classes.
    """
    value, rows = min(max(losses.moments.mean("top_3"), 0), 1), losses.moments.effective_rows
    baseline = min(float(np.sort(losses.shares)[-3:].sum()), 1.0)
    return Estimate(value, share_limits(value * rows, (1 - value) * rows), baseline)


@dataclass(frozen=True)
class ProbabilityBins:
    """Sums per bin of probability, for the bins that hold rows."""

    rows: Floats
    weight: Floats
    predicted: Floats
    observed: Floats
    positive_unit: Floats
    negative_unit: Floats

    @property
    def effective_rows(self) -> Floats:
        """If the probabilities are right."""
        return self.weight / ((1 - self.predicted) * self.positive_unit + self.predicted * self.negative_unit)


def binned(ranking: Ranking, cuts: Indexes) -> ProbabilityBins:
    starts = np.unique(np.r_[0, cuts[cuts < len(ranking.scores)]])

    def total(values: Floats) -> Floats:
        return np.add.reduceat(values, starts)

    weight, units = total(ranking.weight), []
    overall = (
        float(ranking.positive.squared_weight.sum() + ranking.negative.squared_weight.sum()) / ranking.total
    )
    for side in (ranking.positive, ranking.negative):
        typical = typical_weight(side.rows.sum(), side.total, side.squared_weight.sum(), overall)
        units.append((total(side.squared_weight) + typical**2) / (total(side.weight) + typical))
    return ProbabilityBins(
        total(ranking.positive.rows) + total(ranking.negative.rows),
        weight,
        np.clip(total(ranking.weight * ranking.scores) / weight, 0, 1),
        np.clip(total(ranking.positive.weight) / weight, 0, 1),
        *units,
    )


def _replicated_gaps(replicates: Replicates) -> ReplicatedGaps:
    rankings = replicates.ranking
    cuts = rankings.scores.searchsorted(ECE_EDGES)
    filled = np.diff(cuts, append=len(rankings.scores)) > 0
    signed = np.zeros((len(rankings.positive), len(cuts)))
    signed[:, filled] = np.add.reduceat(rankings.surplus, cuts[filled], axis=1)
    return ReplicatedGaps(signed, rankings.fewest_buckets)


@metric("confidence", "index", better="lower", flattered="always", replicated=_replicated_gaps)
def ece(ranking: Ranking) -> Estimate:
    """The mean gap between predicted and observed frequency, over ten equal bins with the last closed."""
    cuts = ranking.scores.searchsorted(ECE_EDGES)
    bins, filled = binned(ranking, cuts), np.diff(cuts, append=len(ranking.scores)) > 0
    shares, rows = bins.weight / ranking.total, bins.effective_rows
    rate = (bins.observed * rows + bins.predicted * 2 + 1) / (rows + 4)
    signed, errors = np.zeros((2, len(cuts)))
    signed[filled] = shares * (bins.observed - bins.predicted)
    errors[filled] = shares * np.sqrt(rate * (1 - rate) / rows)
    gaps = Gaps(signed, errors, np.array([ranking.negative.rows.sum(), ranking.positive.rows.sum()]))
    return Estimate(gaps.total, gaps.limits, gaps=gaps)


@metric("confidence", "index", better="one", bounds=(0, math.inf))
def observed_to_expected(ranking: Ranking) -> Estimate | Undefined:
    """With `--appendix clinical`: the positives over the sum of the probabilities."""
    negative, positive, scores = ranking.negative, ranking.positive, ranking.scores
    expected = dot(ranking.weight, scores)
    if not expected:
        return Undefined("none_expected")
    if not ranking.has_both_classes:
        share = share_limits(positive.effective_rows, negative.effective_rows)
        return Estimate(positive.total / ranking.total, share).linear(ranking.total / expected)
    value = positive.total / expected
    squares = dot(positive.squared_weight, (1 - value * scores) ** 2)
    relative = math.sqrt(squares + dot(negative.squared_weight, (value * scores) ** 2)) / positive.total

    def limits(z: float) -> Interval:
        # For a small count, the cube root is close to Poisson's lower limit and the logarithm to its upper.
        return value * max(1 - z * relative / 3, 0) ** 3, value * math.exp(min(z * relative, 700))

    return Estimate(value, limits)
