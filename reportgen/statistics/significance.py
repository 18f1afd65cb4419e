"""Whether a difference is more than chance."""

import math
from dataclasses import dataclass
from typing import Self

from reportgen.records.measures import Difference, Direction, GapVerdict, PairedMethod
from reportgen.statistics.distributions import Z95, critical_z, normal_p, normal_point, student_p
from reportgen.statistics.estimate import Estimate, Interval
from reportgen.statistics.intervals import margins_of_error


@dataclass(frozen=True)
class Test:
    gap: Estimate
    independent_p: float
    """The p-value, if the rows are independent."""
    method: PairedMethod = "paired_normal"

    @classmethod
    def from_range(cls, gap: Estimate, least_p: float = 0.0) -> Self:
        """The p-value is read off the side of the range that faces 0."""
        toward_zero = margins_of_error(gap, Z95)[gap.value < 0]
        return cls(
            gap,
            max(normal_p(gap.value / toward_zero * Z95) if toward_zero else float(not gap.value), least_p),
        )

    @property
    def p_value(self) -> float:
        jackknife = self.gap.jackknife
        if jackknife is None:
            return self.independent_p
        if math.isnan(jackknife.error):
            return 1.0
        if not jackknife.error:
            return normal_p(normal_point(self.independent_p) / self.gap.widening)
        return max(self.independent_p, student_p(self.gap.value / jackknife.error, jackknife.freedom))

    def strict_range(self, tests: int) -> Interval | None:
        """Corrected for the number of tests (Bonferroni), and holding 0 unless the test agrees."""
        z, value = critical_z(tests), self.gap.value
        interval = self.gap.interval(z)
        if interval is None or self.p_value < 0.05 / tests or interval[0] <= 0 <= interval[1]:
            return interval
        across = value - value * z / max(normal_point(self.p_value), z / 10)
        return min(interval[0], across), max(interval[1], across)

    def judged(self, better: Direction, tests: int) -> Difference:
        low, high = self.gap.interval() or (None, None)
        strict = self.strict_range(tests) if self.p_value < 0.05 / tests else None
        verdict: GapVerdict = "no_clear_difference"
        if strict and not strict[0] <= 0 <= strict[1]:
            verdict = "better" if (self.gap.value > 0) == (better == "higher") else "worse"
        return Difference(
            difference=self.gap.value, low=low, high=high, p_value=self.p_value, verdict=verdict
        )
