"""The mean of marks, and one model's marks against another's, row by row."""

import math
from dataclasses import dataclass, replace
from functools import partial
from typing import Self

import numpy as np

from reportgen.engine.measured import Measured
from reportgen.engine.metric import Paired, metric
from reportgen.engine.replicates import mean_of
from reportgen.statistics.distributions import binomial_p
from reportgen.statistics.estimate import Estimate, Interval, mapped
from reportgen.statistics.intervals import share_limits
from reportgen.statistics.means import Mean
from reportgen.statistics.significance import Test
from reportgen.tallies.groups import Group
from reportgen.tallies.moments import Moments
from reportgen.tallies.parts import ModelRows, loss_moments
from reportgen.tallies.rows import Floats
from reportgen.tallies.sums import Amounts, Extremes, Sum

_SHOW_A_TAIL = 10
"""Rows."""


@dataclass(frozen=True)
class PairedMarks(Sum):
    """One model's marks minus another's, row by row."""

    gaps: Moments
    below: float
    level: float
    above: float
    """The weight of the rows on which the mark is above the other model's."""

    @classmethod
    def of(cls, gaps: Floats, amounts: Floats | None) -> Self:
        weight = None if amounts is None else Amounts.of(amounts).weight
        sides = np.bincount(np.sign(gaps).astype(np.intp) + 1, weight, minlength=3)
        return cls(Moments.of(("gap",), gaps[np.newaxis], amounts), *map(float, sides))


def paired_marks(model: ModelRows, group: Group) -> tuple[PairedMarks, ...] | None:
    """Against each earlier model. In a slice, against the reference alone."""
    if model.reference is None:
        return None
    ours, rivals = model.losses["mark"], model.batch.outputs[: model.index if group.rows is None else 1]
    return tuple(
        PairedMarks.of(group.of(ours) - group.of(np.asarray(r.score)), group.amounts) for r in rivals
    )


@dataclass(frozen=True)
class Marks:
    moments: Moments
    extremes: Extremes
    """Of all the model's marks, also for a slice."""
    paired: tuple[PairedMarks, ...]
    weighted: bool
    pass_fail: bool
    """Whether every mark of every model is 0 or 1."""


def marks_of(measured: Measured) -> Marks:
    moments, against = measured.tally[loss_moments], measured.tally[paired_marks] or ()
    assert moments and measured.scale
    pass_fail = measured.plan.task.declared["mean_grade"].unit == "percent"
    return Marks(moments, measured.scale.grids[0].extremes, against, measured.plan.weighted, pass_fail)


def _paired_test(marks: Marks, rival: Marks, place: int = 0) -> Test:
    """`place` is the rival's among the models."""
    paired = marks.paired[place]
    if marks.pass_fail:
        return _pass_fail_test(paired, marks.weighted)
    return _mean_test(paired, marks.extremes + rival.extremes)


def _pass_fail_test(paired: PairedMarks, weighted: bool) -> Test:
    """Bonett and Price's (2012) interval and, without weights, McNemar's exact test."""
    rows, total = paired.gaps.effective_rows, paired.gaps.weight
    above, below = ((side / total * rows + 1) / (rows + 2) for side in (paired.above, paired.below))
    centre = above - below
    error = math.sqrt((above + below - centre**2) / (rows + 2))
    gap = Estimate(
        (paired.above - paired.below) / total,
        lambda z: (max(centre - z * error, -1), min(centre + z * error, 1)),
    )
    if weighted:
        return Test.from_range(gap)
    return Test(gap, binomial_p(paired.above, paired.above + paired.below, 0.5), "mcnemar")


def _mean_test(paired: PairedMarks, both: Extremes) -> Test:
    """The paired t-test. Ties show no spread, so they are not taken as proof that there is none."""
    mean = Mean.of(paired.gaps, "gap")
    span = (both.highest - both.lowest) or abs(both.highest)
    unseen = span * paired.level / paired.gaps.weight
    gap = _allowing_for(mean, Extremes(mean.value - unseen, mean.value + unseen))
    return Test(gap, mean.p_value() if mean.rows >= 2 else 1.0, "paired_t")


def _allowing_for(mean: Mean, unseen: Extremes) -> Estimate:
    """Student's interval, or wider: as large a share as the rows could have missed may lie at either end."""
    estimate = mean.signed()
    if isinstance(plain := estimate.limits, str):
        return estimate

    def limits(z: float) -> Interval:
        missed, (low, high) = z * z / (mean.rows + z * z), plain(z)
        ends = (mean.value + missed * (end - mean.value) for end in (unseen.lowest, unseen.highest))
        return min(low, next(ends)), max(high, next(ends))

    return replace(estimate, limits=limits)


@metric(
    marks_of,
    "quantity",
    bounds=(-math.inf, math.inf),
    compared=Paired("paired_t", test=_paired_test),
    replicated=mean_of("mark"),
)
def mean_grade(marks: Marks) -> Estimate:
    """The mean mark, which is a share if every mark is 0 or 1. `better` can turn it round. No baseline."""
    mean = Mean.of(marks.moments, "mark")
    if marks.pass_fail:
        share = min(max(mean.value, 0.0), 1.0)
        return Estimate(share, share_limits(share * mean.rows, (1 - share) * mean.rows))
    if mean.rows >= 2 and marks.extremes.lowest == marks.extremes.highest:
        return Estimate(mean.value, "no_spread")
    estimate = _allowing_for(mean, marks.extremes)
    if mean.rows >= _SHOW_A_TAIL and not isinstance(estimate.limits, str):
        # Marks crowd against an end of their scale, as at 5 stars or 0 seconds. The mean cannot pass it.
        end = partial(min, marks.extremes.highest) if mean.skew < 0 else partial(max, marks.extremes.lowest)
        estimate = replace(estimate, limits=mapped(estimate.limits, end))
    # Where a few extreme marks carry the variance, the next sample's may be far larger.
    return replace(estimate, rough=mean.freedom < min(50, mean.rows / 10))
