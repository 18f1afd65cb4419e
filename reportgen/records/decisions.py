"""What a Result holds about the choice between models."""

from collections.abc import Iterable
from typing import Literal

from reportgen.records.measures import Confusion, Difference, Metric, PairedMethod, Record
from reportgen.records.thresholds import ThresholdRule

DecisionOutcome = Literal["better", "worse", "equivalent", "trade_off", "undecided"]


class Standing(Record):
    """One model on the criterion."""

    judged: Metric
    """At the threshold at which it is compared."""
    today: Metric
    printed: str | None = None
    """That threshold, if it was chosen for the criterion and is not today's."""
    confusion: Confusion | None = None
    """At that threshold, where the criterion depends on one."""
    meets_goals: bool = True
    meets_goals_today: bool = True


class RateLoss(Difference):
    """A slice in which, at the thresholds compared, the model falls behind by more than on all rows."""

    column: str
    slice: str
    rows: int
    metric: str
    value: float
    reference_value: float


class Decision(Record):
    """A challenger against the reference. With a prevalence, every number is at that rate."""

    model: str
    reference: str
    criterion: str
    """The name of a metric."""
    outcome: DecisionOutcome = "undecided"
    difference: float | None
    """The model minus the reference. A cost is the total on these rows."""
    low: float | None = None
    high: float | None = None
    """The 95% range, widened for the number of challengers."""
    min_difference: float = 0.0
    stated: bool = False
    """Whether the criterion follows from the user's costs, goals or choice."""
    goals: list[ThresholdRule] = []
    same_alerts: bool = False
    """Whether scores were set against labels, at as many alerts as the labels raise."""
    ours: Standing
    theirs: Standing
    today: Difference | None = None
    """The difference at today's thresholds, if the models were compared at others."""
    rows_to_settle: int | None = None
    """When undecided: about how many rows in all would settle it, if the difference stayed as it is."""
    rate_losses: list[RateLoss] = []
    class_recalls: dict[str, Difference] = {}
    """By class, the change in recall, where the models are compared on their own labels."""

    @property
    def by_its_range(self) -> DecisionOutcome:
        """The outcome before any challenge."""
        if self.difference is None or self.low is None or self.high is None:
            return "undecided"
        if -self.min_difference <= self.low and self.high <= self.min_difference:
            return "equivalent"
        if self.low > 0 or self.high < 0:
            return "better" if self.difference * self.sign > 0 else "worse"
        return "undecided"

    @property
    def is_at_thresholds(self) -> bool:
        """Whether a cost, a goal or the number of alerts sets where two binary models are compared."""
        return self.ours.confusion is not None and (self.stated or self.same_alerts)

    @property
    def sign(self) -> int:
        """What makes a favourable difference positive."""
        return -1 if self.ours.judged.better == "lower" else 1


class Comparison(Difference):
    """A model minus the reference on the same rows; slice_* are None for the whole data."""

    model: str
    reference: str
    metric: str
    method: PairedMethod
    decisive: bool = False
    """The comparison on the skill metric, one per model and slice. See also `decisions`."""
    slice_column: str | None = None
    slice_value: str | None = None


class Costs(Record):
    """Of a false alarm and of a miss. For a column, its mean over the negatives or the positives.

    For a regression, of each unit too high and too low.
    """

    fp: float
    fn: float
    fp_column: str | None = None
    fn_column: str | None = None
    currency: str | None = None


def best_first(decisions: Iterable[Decision]) -> list[Decision]:
    order = ("better", "trade_off", "equivalent", "undecided", "worse")
    return sorted(
        decisions, key=lambda each: (order.index(each.outcome), -(each.difference or 0) * each.sign)
    )
