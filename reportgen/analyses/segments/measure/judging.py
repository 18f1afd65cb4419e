"""Whether a candidate is clearly and materially weak, on rows that had no part in choosing it."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property

from reportgen.analyses.segments.record import Confirmation
from reportgen.engine.groups import Contrasts, contrast, least_gap, slice_gap
from reportgen.engine.measured import Measured, MeasuredGroup
from reportgen.engine.pairs import decisive_metric, paired_test
from reportgen.statistics.distributions import critical_z
from reportgen.statistics.estimate import Estimate
from reportgen.statistics.significance import Test

FEWEST_ROWS = 15
"""Of a segment, on either side."""


_MATERIAL = 4
"""Times the least gap that matters in a slice. Half of it will do against the reference on the same rows."""

_MORE_MISTAKES, _MORE_POINTS = 1.5, 0.02


@dataclass(frozen=True)
class Confirmed:
    metric: str
    confirmation: Confirmation
    strength: float
    """About how many standard errors wide the gap is."""


@dataclass(frozen=True)
class Holdout:
    """The unsearched rows in and beside a candidate. The last model is judged; the first is the reference."""

    inside: MeasuredGroup
    outside: MeasuredGroup
    tests: int

    @property
    def _ours(self) -> Measured:
        return self.inside.models[-1]

    @cached_property
    def _contrasts(self) -> Contrasts:
        return self._ours.plan.task.contrasts([self._ours, self.outside.models[-1]])[0]

    def weak_skill(self, explained: Callable[[Measured], Estimate | None]) -> Confirmed | None:
        """It must hold on the task's second opinion too, as for a slice."""
        name, second = self._ours.skill_metric, self._ours.plan.task.second_opinion or ""
        gap, relative = self._contrasts.get(name), self._contrasts.get(second)
        if self._ours.too_small or gap is None or not self._worse(name, gap.test, gap.others):
            return None
        if relative and not self._worse(second, relative.test, relative.others, part=0.5):
            return None
        if (fair := explained(self._ours)) and (ours := self._ours.estimate(name)):
            beyond = contrast(ours, fair)
            if beyond is None or not self._worse(name, beyond.test, beyond.others):
                return None
        return self._confirmed(name, gap.test, self.outside.models[-1])

    def is_narrow(self, explained: Callable[[Measured], Estimate | None]) -> bool:
        """Whether a sound model would have materially less skill here than on the other rows."""
        name = self._ours.skill_metric
        fair, rest = explained(self._ours), self.outside.models[-1].estimate(name)
        if fair is None or rest is None:
            return False
        metric = self._ours.plan.task.declared[name].describe(rest)
        return rest.value - fair.value >= least_gap(metric, rest.value, _MATERIAL)

    def many_mistakes(self, explained: Callable[[], float | None]) -> Confirmed | None:
        """More than rows with such scores have elsewhere, and not through the base rate alone."""
        accuracy, rest = self._ours.estimate("accuracy"), self.outside.models[-1].estimate("accuracy")
        if self._ours.rows < FEWEST_ROWS or accuracy is None or rest is None:
            return None
        at_best = (accuracy.interval(critical_z(self.tests)) or (0, 1))[1]
        tests = {
            name: rate.test
            for name, rate in self._contrasts.items()
            if slice_gap(rate, self._ours.plan.task.declared[name].better, self.tests).beyond_base_rate
        }
        mostly_wrong = accuracy.baseline is not None and at_best < min(0.5, accuracy.baseline)
        gap = contrast(accuracy, rest) if mostly_wrong else None
        if gap and self._worse("accuracy", gap.test, rest.value):
            tests = {"accuracy": gap.test}
        if not tests or (usual := explained()) is None:
            return None
        if 1 - at_best <= usual or 1 - accuracy.value < max(_MORE_MISTAKES * usual, usual + _MORE_POINTS):
            return None
        return self._confirmed(*next(iter(tests.items())), self.outside.models[-1])

    def loss(self) -> Confirmed | None:
        """To the reference, and by more than on the other rows: losing everywhere points to no segment."""
        name, reference = decisive_metric(self.inside, 1), self.inside.models[0]
        test, theirs = paired_test(self.inside, 1, name), reference.estimate(name)
        if self._ours.too_small or not (test and theirs) or not self._worse(name, test, theirs.value, 0.5):
            return None
        elsewhere = paired_test(self.outside, 1, name)
        if elsewhere and (elsewhere.gap.value > 0) == (test.gap.value > 0):
            beyond = contrast(test.gap, elsewhere.gap)
            twice = abs(test.gap.value) >= 2 * abs(elsewhere.gap.value)
            if not (twice and beyond and self._worse(name, beyond.test, theirs.value, 0.5)):
                return None
        return self._confirmed(name, test, reference)

    def _worse(self, name: str, test: Test, other: float, part: float = 1.0) -> bool:
        metric = self._ours.plan.task.declared[name].describe(self._ours.estimates[name])
        material = abs(test.gap.value) >= least_gap(metric, other, part * _MATERIAL)
        return material and test.judged(metric.better, self.tests).verdict == "worse"

    def _confirmed(self, name: str, test: Test, other: Measured) -> Confirmed:
        declared = self._ours.plan.task.declared[name]
        gap = test.judged(declared.better, self.tests)
        value, theirs = (declared.describe(model.estimates[name]) for model in (self._ours, other))
        confirmation = Confirmation(rows=self._ours.rows, value=value, other=theirs, **gap.model_dump())
        return Confirmed(name, confirmation, 4 * abs(test.gap.value) / gap.width if gap.width else 0.0)
