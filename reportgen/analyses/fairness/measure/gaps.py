"""A protected group against its reference group."""

import math
from dataclasses import dataclass
from functools import cached_property
from typing import Any

from reportgen.analyses.fairness.record import GapOutcome, GroupGap, ProtectedGroup
from reportgen.engine.bias import Level
from reportgen.engine.formulas.labels import base_rate, selection_rate
from reportgen.engine.groups import contrast, least_gap, least_rate_gap
from reportgen.engine.measured import SMALLEST_CLASS, Measured
from reportgen.engine.metric import MetricDeclaration
from reportgen.statistics.estimate import Estimate, Undefined
from reportgen.statistics.shares import exact_p
from reportgen.statistics.significance import Test
from reportgen.tallies.rows import SMALLEST_SLICE

FOUR_FIFTHS = 0.8

_TIMES_A_SLICE = 5
"""Of the least gap that matters. For an error, that is the rule of four fifths."""
LARGE = 3
"""A gap of this many times the least that matters is large. A range that reaches it settles nothing."""


def is_too_small(group: Measured) -> bool:
    """Unlike a slice, it needs no positives: how often it is flagged can be told without them."""
    return group.rows < SMALLEST_SLICE or bool(group.buckets and len(group.buckets.occupied) < SMALLEST_CLASS)


@dataclass(frozen=True)
class MeasuredProtected:
    """One model on one protected group."""

    values: tuple[str, ...]
    measured: Measured
    is_named: bool
    """Rows without a value, or with one of the rarer ones, are no group to be measured against."""
    level: Level | None
    """Of its predictions or probabilities."""

    @property
    def too_small(self) -> bool:
        return is_too_small(self.measured)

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
        least_p = exact_p(ours, theirs) if _is_share(declared) else 0.0
        if declared.better in ("zero", "one") and group.level and reference.level:
            least_p = _own_bias_p(group.level, reference.level)
        if gap := contrast(ours, theirs, least_p):
            tests[name] = gap.test
    return tests


def _own_bias_p(ours: Level, theirs: Level) -> float:
    """One of the two must be off at all, and not only as rows with like predictions are in the other."""
    is_off = min(level.test(level.predicted).p_value for level in (ours, theirs))
    smaller, larger = sorted((ours, theirs), key=lambda level: level.measured.weight)
    return max(is_off, smaller.test_beside([larger])[1].p_value)


def against(
    group: MeasuredProtected, reference: MeasuredProtected, tests: dict[str, Test], count: int
) -> ProtectedGroup:
    """`tests` are the group's, and `count` is the number in the whole report."""
    gaps = {name: _gap(name, test, reference, count) for name, test in tests.items()}
    return group.described().model_copy(update={"gaps": gaps})


def _is_share(declared: MetricDeclaration[Any]) -> bool:
    return declared.unit == "percent" and declared.bounds == (0, 1)


def _gap(name: str, test: Test, reference: MeasuredProtected, tests: int) -> GroupGap:
    judged = test.judged("higher", tests)
    assert judged.low is not None and judged.high is not None
    outcome: GapOutcome = "close"
    if _size(name, test.gap.value, reference) >= 1:
        outcome = "unclear" if judged.verdict == "no_clear_difference" else "differs"
    elif any(_size(name, end, reference) >= LARGE for end in (judged.low, judged.high)):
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
