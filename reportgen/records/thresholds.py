"""What a Result holds about the choice of a threshold."""

from typing import Literal

from reportgen.records.advice import Tie
from reportgen.records.measures import Confusion, Metric, Record

ThresholdRule = Literal[
    "closest_to_corner",
    "youden",
    "max_f1",
    "favour_recall",  # only with priority recall: the highest 2 * recall - false positive rate
    "favour_precision",  # only with priority precision: the highest F0.5
    "min_recall",
    "min_precision",
    "max_fpr",
    "min_accuracy",
    "capacity",
    "min_cost",
    "best_metric",  # the highest value of the metric that `decide_on` names
    "within_goals",  # the best for either of those two that meets every goal, where the very best does not
    "same_alerts",  # as many as the reference raises, if that gives only labels
    "assured",  # the best that meets every goal on new rows nine times in ten
]


class AssuredThreshold(Record):
    """The threshold that meets one goal on new rows nine times in ten."""

    threshold: float
    printed: str
    confusion: Confusion
    cost: float | None = None


class ThresholdChoice(Record):
    rule: ThresholdRule
    goal: float | None = None
    threshold: float | None
    """The lowest flagged score; None if the goal cannot be met."""
    printed: str | None = None
    """The shortest number that flags the same rows. Show this as it is, never a rounded `threshold`."""
    tie: Tie | None = None
    """For the recommended choice, whose counts then include it."""
    confusion: Confusion | None = None
    cost: float | None = None
    recommended: bool = False
    meets_goals: bool = True
    """Whether it meets every goal that the user set, not just its own."""
    cross_validated: Confusion | None = None
    """For the recommended choice: the counts when each fifth is judged by the others' threshold."""
    gain: float | None = None
    """For the recommended choice: the cross-validated rise over today in what the rule maximises, on a
    scale of 0 to 1. For min_cost, the share of today's cost saved."""
    worthwhile: bool = True
    """False for a recommended choice that gains too little over today's threshold to be advised."""
    met_today: bool | None = None
    """For a goal: whether today's predictions already meet it."""
    cross_validated_cost: float | None = None
    expected: Metric | None = None
    """For a goal: its share at this threshold, whose range says what to expect on new data."""
    assured: AssuredThreshold | None = None
    held_by: ThresholdRule | None = None
    """For within_goals and assured: the goal that holds it back, to which `expected` refers."""
