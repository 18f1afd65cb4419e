"""What the mistakes cost."""

import math
from dataclasses import dataclass, replace

from reportgen.engine.metric import Paired, metric
from reportgen.engine.replicates import total_of
from reportgen.statistics.estimate import Estimate
from reportgen.statistics.means import Mean
from reportgen.tallies.moments import Moments


@dataclass(frozen=True)
class Spending:
    moments: Moments
    """Of each row's `cost`, and of what it would be if nothing were flagged, or everything."""

    def total(self, name: str) -> float:
        return float(f"{self.moments.mean(name) * self.moments.weight:.12g}")  # without rounding noise

    @property
    def dearest_kind(self) -> float:
        """The typical price of the dearer kind of mistake."""
        means = {name: self.moments.mean(name) for name in ("cost_of_none", "cost_of_all")}
        return max(
            (mean + self.moments.variance(name) / mean for name, mean in means.items() if mean), default=0
        )


@metric(
    "spending",
    "money",
    better="lower",
    bounds=(0, math.inf),
    compared=Paired("paired_t", "cost", total=True),
    replicated=total_of("cost"),
)
def cost(spending: Spending) -> Estimate:
    """The total cost of the misses and false alarms. Baseline: the cheaper of flagging none and all."""
    total = Mean.of(spending.moments, "cost").positive(spending.dearest_kind).linear(spending.moments.weight)
    baseline = min(spending.total("cost_of_none"), spending.total("cost_of_all"))
    return replace(total, value=max(spending.total("cost"), 0), baseline=baseline)
