"""Predicted against observed frequencies, in bins of probability."""

from collections.abc import Iterator
from functools import partial
from statistics import median

import numpy as np

from reportgen.engine.formulas.probabilities import binned
from reportgen.engine.measured import Measured
from reportgen.records.classification import CalibrationBin
from reportgen.statistics.distributions import binomial_p
from reportgen.statistics.estimate import Estimate
from reportgen.statistics.intervals import share_limits
from reportgen.tallies.rows import Floats


def tested_bins(measured: Measured, starts: Floats) -> Iterator[tuple[CalibrationBin, float]]:
    """The bins that begin at these scores, each with the p-value of "its probabilities are right"."""
    ranking = measured.columns[-1]
    bins, gaps = (
        binned(ranking, ranking.scores.searchsorted(starts)),
        measured.estimated(partial(_gaps, starts)),
    )
    # A bin whose few clusters happen to agree looks independent, so none is widened less than a typical one.
    typical = median(gap.widening for gap in gaps.values())
    for index, gap in enumerate(gaps.values()):
        predicted, observed = float(bins.predicted[index]), float(bins.observed[index])
        low, high = (min(max(predicted + end, 0), 1) for end in gap.interval() or (-1, 1))
        rows, share = round(bins.rows[index]), bins.weight[index] / ranking.total
        shown = CalibrationBin(
            rows=rows, share=share, predicted=predicted, observed=observed, low=low, high=high
        )
        trials = float(bins.effective_rows[index]) / max(gap.widening, typical) ** 2
        yield shown, binomial_p(observed * trials, trials, predicted)


def _gaps(starts: Floats, measured: Measured) -> dict[int, Estimate]:
    """Observed minus predicted, for the bins that hold rows."""
    ranking = measured.columns[-1]
    cuts = np.r_[0, ranking.scores.searchsorted(starts[1:])]
    filled, bins = np.flatnonzero(np.diff(cuts, append=len(ranking.scores))), binned(ranking, cuts)
    gaps = {}
    for index, place in enumerate(filled.tolist()):
        observed, weight = float(bins.observed[index]), float(bins.weight[index])
        units = float(bins.positive_unit[index]), float(bins.negative_unit[index])
        share = Estimate(observed, share_limits(observed * weight, (1 - observed) * weight, *units))
        gaps[place] = share.linear(offset=-float(bins.predicted[index]))
    return gaps
