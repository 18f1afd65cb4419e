"""A protected group against its reference group."""

import math
from dataclasses import dataclass
from functools import cached_property
from typing import Any

from reportgen.analyses.fairness.record import GapOutcome, GroupGap, ProtectedGroup
from reportgen.engine.formulas.labels import base_rate, selection_rate
from reportgen.engine.groups import contrast, least_gap, least_rate_gap
from reportgen.engine.measured import SMALLEST_CLASS, Measured
from reportgen.engine.metric import MetricDeclaration, plain_metric
from reportgen.records.measures import Metric
from reportgen.statistics.estimate import Estimate, Undefined
from reportgen.statistics.intervals import difference
from reportgen.statistics.shares import exact_p, share_ratio
from reportgen.statistics.significance import Test
from reportgen.tallies.rows import SMALLEST_SLICE

FOUR_FIFTHS = 0.8

_TIMES_A_SLICE = 5
"""Of the least gap that matters. For an error, that is the rule of four fifths."""
_LARGE = 3
"""A gap of this many times the least that matters is large. A range that reaches it settles nothing."""


@dataclass(frozen=True)
class MeasuredProtected:
    """One model on one protected group."""

    values: tuple[str, ...]
    measured: Measured

    @property
    def too_small(self) -> bool:
        """Unlike a slice, it needs no positives: how often it is flagged can be told without them."""
        buckets = self.measured.buckets
        return self.measured.rows < SMALLEST_SLICE or bool(buckets and len(buckets.occupied) < SMALLEST_CLASS)

    @cached_property
    def declared(self) -> dict[str, MetricDeclaration[Any]]:
        task = self.measured.plan.task
        metrics = task.by_group or [task.declared[self.measured.skill_metric]]
        return {declared.name: declared for declared in metrics}

    @cached_property
    def estimates(self) -> dict[str, Estimate | Undefined]:
        return {} if self.too_small else self.measured.estimates_of(self.declared.values())

    def estimate(self, name: str) -> Estimate | None:
        estimate = self.estimates.get(name)
        return estimate if isinstance(estimate, Estimate) and math.isfinite(estimate.value) else None

    def described(self) -> ProtectedGroup:
        return ProtectedGroup(
            values=list(self.values),
            rows=self.measured.rows,
            too_small=self.too_small,
            metrics={name: self.declared[name].describe(value) for name, value in self.estimates.items()},
        )


def gap_tests(group: MeasuredProtected, reference: MeasuredProtected) -> dict[str, Test]:
    """By metric. The base rate is the data's doing and not the model's, so it is only shown."""
    tests = {}
    for name, declared in group.declared.items():
        ours, theirs = group.estimate(name), reference.estimate(name)
        if ours is None or theirs is None or declared is base_rate:
            continue
        if gap := contrast(ours, theirs, exact_p(ours, theirs) if _is_share(declared) else 0.0):
            tests[name] = gap.test
    return tests


def against(
    group: MeasuredProtected, reference: MeasuredProtected, tests: dict[str, Test], count: int
) -> ProtectedGroup:
    """`tests` are the group's, and `count` is the number in the whole report."""
    gaps = {name: _gap(name, test, reference, count) for name, test in tests.items()}
    update: dict[str, Any] = {"gaps": gaps}
    ours, theirs = group.estimate(selection_rate.name), reference.estimate(selection_rate.name)
    if ours and theirs:
        update["impact_ratio"] = _ratio(ours, theirs, Undefined("no_predicted_positives"))
        update["unflagged_impact_ratio"] = _ratio(
            _rest(ours), _rest(theirs), Undefined("no_predicted_negatives")
        )
    return group.described().model_copy(update=update)


def _rest(share: Estimate) -> Estimate:
    return difference(Estimate(1.0, lambda z: (1.0, 1.0)), share)


def _ratio(ours: Estimate, theirs: Estimate, if_zero: Undefined) -> Metric:
    return plain_metric(share_ratio(ours, theirs) if theirs.value > 0 else if_zero, "one", (0, math.inf))


def _is_share(declared: MetricDeclaration[Any]) -> bool:
    return declared.unit == "percent" and declared.bounds == (0, 1)


def _gap(name: str, test: Test, reference: MeasuredProtected, tests: int) -> GroupGap:
    judged = test.judged("higher", tests)
    assert judged.low is not None and judged.high is not None
    outcome: GapOutcome = "close"
    if _size(name, test.gap.value, reference) >= 1:
        outcome = "unclear" if judged.verdict == "no_clear_difference" else "differs"
    elif any(_size(name, end, reference) >= _LARGE for end in (judged.low, judged.high)):
        outcome = "unclear"
    return GroupGap(outcome=outcome, **judged.model_dump(exclude={"verdict"}))


def _size(name: str, gap: float, reference: MeasuredProtected) -> float:
    """A gap in multiples of the least that matters. With millions of rows, any gap at all is clear."""
    declared, usual = reference.declared[name], reference.estimate(name)
    assert usual is not None
    level = usual.value
    if declared is selection_rate:  # either outcome may be the welcome one
        return max(_fifths(level, level + gap), _fifths(1 - level, 1 - level - gap))
    if _is_share(declared):
        rarer = min(level, 1 - level, level + gap, 1 - level - gap)
        return abs(gap) / least_rate_gap(rarer, 0.05)
    if declared.better == "zero":
        error = reference.estimate("mae")
        if error and error.value:
            return abs(gap) / (0.2 * error.value)
        return math.inf if gap else 0.0
    smaller, larger = sorted((abs(level), abs(level + gap)))
    least = least_gap(declared.describe(usual), smaller, _TIMES_A_SLICE)
    if not smaller or level * (level + gap) < 0:
        return math.inf if gap else 0.0
    return math.log(larger / smaller) / math.log1p(least / smaller)


def _fifths(first: float, second: float) -> float:
    """1 where the smaller is four fifths of the larger."""
    smaller, larger = sorted((first, second))
    if smaller <= 0:
        return math.inf if larger > 0 else 0.0
    return math.log(smaller / larger) / math.log(FOUR_FIFTHS)
