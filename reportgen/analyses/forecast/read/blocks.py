"""Consecutive blocks of time, long enough that their errors are nearly independent.

More blocks give a surer range, and longer ones a truer one. So the errors themselves set the length.
"""

import math
from collections.abc import Iterable
from dataclasses import dataclass

import numpy as np

from reportgen.loading.cells.times import DAY, Times
from reportgen.tallies.clusters import BUCKETS, FEWEST_BLOCKS
from reportgen.tallies.rows import Floats, Indexes

_FADED = 0.2
"""Errors have faded at the first distance at which their autocorrelation is below this."""

_FADINGS_PER_BLOCK = 4

_FOUR_WEEKS = 28


@dataclass(frozen=True)
class Blocks:
    numbers: Indexes
    """Each row's block."""
    count: int
    """0 where there are too few times."""
    short: bool
    """Whether the period is under four weeks, or has no room for two blocks of full length."""
    room: float = 0.0
    """For how many blocks of full length."""
    are_series: bool = False


def blocks_of(times: Times, errors: Iterable[Floats]) -> Blocks:
    """`errors` are each model's and the baseline's, row by row."""
    days = times.values // DAY
    by_day = times.dated and len(np.unique(days)) >= _FOUR_WEEKS  # a daily rhythm would pass for fading
    distinct, places = np.unique(days if by_day else times.values, return_inverse=True)
    rows, longest = np.bincount(places), 1
    for own in errors:
        scaled = own / (np.abs(own).max() or 1)
        longest = max(longest, *(_fading(np.bincount(places, each) / rows) for each in (scaled, scaled**2)))
    room = len(distinct) / (_FADINGS_PER_BLOCK * longest)
    count = max(int(min(room, math.sqrt(len(distinct)), BUCKETS)), FEWEST_BLOCKS)
    count = count if len(distinct) >= FEWEST_BLOCKS else 0
    is_short = room < 2 or (times.dated and days.max() - days.min() + 1 < _FOUR_WEEKS)
    return Blocks(places * count // len(distinct), count, bool(is_short), room)


def blocks_of_windows(blocks: Blocks, times: Times, cutoffs: Floats, series: Indexes) -> Blocks:
    """For a back-test: the forecasts of one cutoff err together, so a block holds whole windows.

    With too few of those, only the series can show how errors vary. Failing that, nothing can.
    """
    distinct, places = np.unique(cutoffs, return_inverse=True)
    window = np.unique(series.astype(np.int64) * len(distinct) + places, return_counts=True)[1].max()
    period = len(np.unique(times.values))
    # Errors that last no longer than a window need only two windows to a block.
    length = max(2 * window, period / blocks.room - 2 * window)
    wanted = max(min(period / length, math.sqrt(period), BUCKETS), blocks.count)
    count = int(min(wanted, len(distinct), period / window))
    if count >= FEWEST_BLOCKS:
        return Blocks(places * count // len(distinct), count, blocks.short)
    names, numbers = np.unique(series, return_inverse=True)
    if len(names) >= FEWEST_BLOCKS:
        return Blocks(numbers, len(names), short=True, are_series=True)
    return Blocks(np.zeros_like(places), 1, short=True)


def _fading(means: Floats) -> int:
    """After how many steps. The autocovariances are the inverse transform of the power spectrum."""
    if np.ptp(means) < 1e-9:
        return 1
    spectrum = np.abs(np.fft.rfft(means - means.mean(), 2 * len(means))) ** 2
    covariances = np.fft.irfft(spectrum)[: len(means)]
    return int(np.argmax(covariances < _FADED * covariances[0]))
