"""The range of the share of error saved, where rows come in a few blocks of about equal size.

A holiday gives one block a far larger gain than the rest. The usual jackknife then trusts only that block,
and calls a gain in nearly every block chance.
"""

import math
from collections.abc import Sequence

import numpy as np

from reportgen.statistics.distributions import normal_p, normal_point, student_point
from reportgen.statistics.estimate import Interval, Limits
from reportgen.tallies.clusters import FEWEST_BLOCKS
from reportgen.tallies.moments import Moments
from reportgen.tallies.rows import Floats

_MISSES_EACH = 0.4
"""Of those allowed. With a half each, errors that fade slowly gave a false win 6 times in 100."""


def reduction_limits(blocks: Sequence[Moments]) -> Limits | None:
    """What two ranges share, each stricter than asked. None where the blocks do not suit it.

    That of the ratio sees a large gain in few blocks, and that of the difference an uneven gain in many.
    """
    weight = np.array([block.weight for block in blocks])
    if len(blocks) < FEWEST_BLOCKS or weight.max() > 2 * weight.min():
        return None
    ours, theirs = (
        weight * [block.mean(name) for block in blocks] for name in ("squared", "baseline_squared")
    )
    if not all(math.isfinite(sums.sum()) and sums.max() < sums.sum() for sums in (ours, theirs)):
        return None

    def limits(z: float) -> Interval:
        point = student_point(normal_point(normal_p(z) * _MISSES_EACH), len(blocks) - 1)
        lows, highs = zip(_ratio(ours, theirs, point), _difference(ours, theirs, weight, point), strict=True)
        return 1 - math.sqrt(min(highs)), 1 - math.sqrt(max(lows))

    return limits


def _ratio(ours: Floats, theirs: Floats, point: float) -> Interval:
    """Of the two squared errors, by the jackknife on its logarithm."""
    without = np.log((ours.sum() - ours) / (theirs.sum() - theirs))
    reach = min(point * float(without.std()) * math.sqrt(len(ours) - 1), 700)
    ratio = float(ours.sum() / theirs.sum())
    return ratio * math.exp(-reach), ratio * math.exp(reach)


def _difference(ours: Floats, theirs: Floats, weight: Floats, point: float) -> Interval:
    """The same ratio, by Student's t on the blocks' differences with its skew taken out (Hall, 1992)."""
    excess = (ours - theirs) / theirs.sum()
    deviations = excess - excess.sum() * weight / weight.sum()
    spread = float(np.linalg.norm(deviations))
    skew = float(np.sum((deviations / spread) ** 3)) if spread else 0.0

    def end(t: float) -> float:
        straight = t if abs(skew) < 1e-6 else 3 * (math.cbrt(1 + skew * (t - skew / 6)) - 1) / skew
        return 1 + float(excess.sum()) - straight * spread * math.sqrt(len(ours) / (len(ours) - 1))

    return end(point), end(-point)
