"""Intervals for the mean of a skewed quantity, such as a loss."""

import math
from dataclasses import dataclass, replace
from typing import Self

import numpy as np

from reportgen.statistics.distributions import student_p, student_point
from reportgen.statistics.estimate import Estimate, Interval, mapped
from reportgen.statistics.intervals import difference
from reportgen.tallies.moments import Moments

FEWEST_PAIRS = 8
"""With fewer rows, even a model that wins on every one may have been lucky."""


@dataclass(frozen=True)
class Mean:
    value: float
    rows: float
    """Effective rows."""
    error: float
    """The standard error."""
    skew: float
    """Of the mean's own sampling distribution."""
    freedom: float
    """Satterthwaite's degrees of freedom of the variance: about twice the number of rows that dominate it."""

    @classmethod
    def of(cls, moments: Moments, name: str) -> Self:
        index, rows = moments.names.index(name), moments.effective_rows
        with np.errstate(all="ignore"):
            _, _, second, third, fourth = moments.powers[:, index] / moments.powers[0, index]
            error = np.sqrt(second / (rows - 1)) if rows > 1 else 0.0
            skew, kurtosis = (third / second**1.5, fourth / second**2) if second > 0 else (0.0, 3.0)
        if not math.isfinite(skew + kurtosis):  # fourth powers of a huge or tiny unit leave float64's range
            skew, kurtosis = 0.0, 3.0
        freedom = max(min(2 * rows / max(kurtosis - 1, 1e-9), rows - 1), 1.0)
        return cls(moments.mean(name), rows, float(error), float(skew) / math.sqrt(rows), float(freedom))

    def signed(self, unseen: float = 0.0) -> Estimate:
        """Student's interval, lengthened on the side of the long tail (Johnson, 1978).

        Where most rows are 0, it allows for one more row at `unseen` and one at its negative.
        """

        def limits(z: float) -> Interval:
            reach = math.hypot(
                student_point(z, self.freedom) * self.error, z * math.sqrt(2) * unseen / self.rows
            )
            shift = self.skew * (2 * z * z + 1) / 6 * self.error
            return self.value - reach + min(shift, 0), self.value + reach + max(shift, 0)

        return Estimate(self.value, limits if self.rows >= 2 else "too_few_rows")

    def positive(self, surprise: float = 0.0) -> Estimate:
        """For a loss, which cannot be negative and whose large values a sample tends to lack.

        The upper limit allows for one more row whose loss is `surprise`, as Fay and Feuer's (1997) does.
        """

        def limits(z: float) -> Interval:
            low = self.value * math.exp(-z * self.error / self.value) if self.value > 0 else 0.0
            extra = surprise / self.rows
            centre, error = self.value + extra / 2, math.hypot(self.error, extra)
            point = student_point(z, max(self.freedom, 2)) + max(self.skew, 0) * (2 * z * z + 1) / 6
            # A larger mean has a larger error, so step out on the scale of the square root.
            return low, centre * (1 + point * error / (2 * centre)) ** 2 if centre else 0.0

        return Estimate(self.value, limits if self.rows >= 2 else "too_few_rows")

    def p_value(self) -> float:
        """Of "the mean is 0", by the t-test."""
        return student_p(self.value / self.error, self.rows - 1) if self.error else float(not self.value)


def root(estimate: Estimate) -> Estimate:
    limits = estimate.limits
    return replace(
        estimate,
        value=math.sqrt(estimate.value),
        limits=limits if isinstance(limits, str) else mapped(limits, math.sqrt),
    )


def ratio(top: Estimate, bottom: Estimate, correlation: float) -> Estimate:
    """Of two positive means, as a difference of their logarithms."""
    value = top.value / bottom.value
    if isinstance(top.limits, str) or isinstance(bottom.limits, str):
        return Estimate(value, "too_few_rows")
    if not value:
        return Estimate(0.0, lambda z: (0.0, 0.0))
    logs = [
        Estimate(_log(part.value), mapped(limits, _log))
        for part, limits in ((top, top.limits), (bottom, bottom.limits))
    ]
    gap = difference(logs[0], logs[1], correlation)
    assert not isinstance(gap.limits, str)
    return Estimate(
        value, mapped(gap.limits, lambda x: math.exp(min(x, 700))), rough=top.rough, withheld=top.withheld
    )


def _log(value: float) -> float:
    return math.log(max(value, 1e-300))
