"""The mean of a loss that each row has."""

import math
from dataclasses import replace

from reportgen.statistics.estimate import Estimate
from reportgen.statistics.means import Mean
from reportgen.tallies.moments import Moments

_ONE_ROW = 0.8
"""A standard error of this share of the mean says that one row holds about as much of the sum."""

_ROWS_TO_TELL = 8


def mean_loss(moments: Moments, name: str) -> Estimate:
    mean = Mean.of(moments, name)
    # The larger the sample, the larger the error that it may just have missed.
    estimate = mean.positive(mean.value * math.log(mean.rows + 1))
    # Squared normal errors have a variance of twice their squared mean; heavy tails give far more.
    heavy_tailed = mean.error * math.sqrt(mean.rows) > 1.8 * mean.value
    return replace(estimate, rough=heavy_tailed and mean.freedom < 50)


def mean_square(moments: Moments, name: str, signed: str, shared: float = 0.0) -> Estimate:
    """Of the squares of `signed`, which are tallied as `name`.

    For a ratio, `shared` is their correlation with its other side: a row large in both moves it little.
    """
    mean = Mean.of(moments, name)
    estimate = mean.positive(unseen_square(mean, moments, signed, shared))
    rests_on_one_row = mean.rows >= _ROWS_TO_TELL and mean.error > _ONE_ROW * mean.value
    return replace(estimate, withheld="one_large_error" if rests_on_one_row else None)


def unseen_square(mean: Mean, moments: Moments, signed: str, shared: float) -> float:
    """The largest square that the sample may just have missed.

    A sample that lacks a long tail's end still shows its start, by a spread or a skew beyond a normal one's.
    The factors were set by simulation, on lognormal errors.
    """
    if not 0 < mean.value < math.inf:
        return 0.0
    values, variance = Mean.of(moments, signed), moments.variance(signed)
    spread = mean.rows * (mean.error / mean.value) ** 2
    # Where a constant bias makes up the squares, the shape of the rest does not matter.
    varying = variance / (variance + values.value**2) if variance else 0.0
    skew = abs(values.skew) * math.sqrt(values.rows) * varying
    tail = 4 * math.sqrt(max(spread - 2, 0)) + 7 * max(skew - 0.5, 0)
    return mean.value * math.log(mean.rows + 1) * (1 + tail * (1 - max(shared, 0)))
