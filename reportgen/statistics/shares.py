"""Shares from different rows, set against each other."""

import math

import numpy as np

from reportgen.statistics.distributions import Z95, binomial_p
from reportgen.statistics.estimate import Estimate, Interval
from reportgen.statistics.jackknife import Jackknife
from reportgen.tallies.rows import Floats


def share_ratio(top: Estimate, bottom: Estimate) -> Estimate:
    """For a bottom above 0. Donner and Zou's interval (2012), which also serves a top of 0."""
    a, b = top.value, bottom.value

    def limits(z: float) -> Interval:
        (a_low, a_high), (b_low, b_high) = (e.independent_interval(z) or (0, 1) for e in (top, bottom))

        def root(a_end: float, b_end: float) -> float:
            return a * b + math.sqrt(max((a * b) ** 2 - a_end * (2 * a - a_end) * b_end * (2 * b - b_end), 0))

        low = a_low * (2 * a - a_low) / root(a_low, b_high) if a_low else 0.0
        return low, root(a_high, b_low) / (b_low * (2 * b - b_low)) if b_low else math.inf

    jackknife = Jackknife.combined([(1 / b, top.jackknife), (-a / b**2, bottom.jackknife)])
    return Estimate(a / b, limits, jackknife=jackknife)


def exact_p(first: Estimate, second: Estimate) -> float:
    """The binomial test of the less certain share, with the other taken as known.

    Far out in a tail, Wilson's interval takes two events for proof where a tenth of one was expected.
    """
    tested, known = sorted((first, second), key=_trials)
    trials = _trials(tested)
    return binomial_p(tested.value * trials, trials, known.value)


def _trials(share: Estimate) -> float:
    """The number of equal rows that would give its Wilson interval."""
    low, high = share.independent_interval() or (0, 1)
    end = high if share.value < 0.5 else low
    return Z95**2 * end * (1 - end) / max((end - share.value) ** 2, 1e-300)


def stability_index(ours: Floats, our_rows: float, theirs: Floats, their_rows: float) -> Estimate:
    """The population stability index of two sets of shares. An empty band counts as half a row.

    Noise alone gives a chi-squared variable times 1/n + 1/m (Yurdakul and Naranjo, 2020). So the range is set
    on the scale of the root, where the error is nearly constant, and that excess is taken off.
    """
    p, q = np.where(ours > 0, ours, 0.5 / our_rows), np.where(theirs > 0, theirs, 0.5 / their_rows)
    value, noise = float((p - q) @ np.log(p / q)), 1 / our_rows + 1 / their_rows
    excess = noise * max(len(p) - 2, 0)

    def variance(shares: Floats, other: Floats, rows: float) -> float:
        slopes = np.log(shares / other) - other / shares
        return float(shares @ (slopes - shares @ slopes) ** 2) / rows

    measured = (variance(p, q, our_rows) + variance(q, p, their_rows)) / (4 * value) if value else 0.0
    error = math.sqrt(max(measured, noise))

    def limits(z: float) -> Interval:
        low, high = max(math.sqrt(value) - z * error, 0), math.sqrt(value) + z * error
        return max(low**2 - excess, 0), max(high**2 - excess, (z * error) ** 2)

    return Estimate(value, limits)
