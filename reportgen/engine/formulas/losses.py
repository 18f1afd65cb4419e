"""The mean of a loss that each row has."""

import math
from dataclasses import replace

from reportgen.statistics.estimate import Estimate
from reportgen.statistics.means import Mean
from reportgen.tallies.moments import Moments


def mean_loss(moments: Moments, name: str) -> Estimate:
    mean = Mean.of(moments, name)
    # The larger the sample, the larger the error that it may just have missed.
    estimate = mean.positive(mean.value * math.log(mean.rows + 1))
    # Squared normal errors have a variance of twice their squared mean; heavy tails give far more.
    heavy_tailed = mean.error * math.sqrt(mean.rows) > 1.8 * mean.value
    return replace(estimate, rough=heavy_tailed and mean.freedom < 50)
