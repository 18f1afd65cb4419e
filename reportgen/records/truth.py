"""What a Result holds about the true values, and what one gets from them without a model."""

from typing import Literal

from reportgen.records.measures import Amount, Record


class ClassShare(Record):
    label: str
    rows: int
    amount: Amount
    share: float
    """Of the total weight."""
    clusters: int | None = None
    """How many clusters hold it, if they are at most 100."""


class Truth(Record):
    """The true values, whatever any model says."""

    classes: list[ClassShare] = []
    ordered: bool = False
    """Whether the classes run from lowest to highest."""
    imbalanced: bool = False
    mean: float | None = None
    standard_deviation: float | None = None
    effective_rows: float
    """The number of equally weighted rows that would carry as much evidence, allowing for clusters."""


TimeUnit = Literal["minute", "hour", "day", "week", "month", "step"]


class Baseline(Record):
    """What a regression is set against, in place of the mean."""

    column: str | None = None
    """None for the last known value."""
    lag: int = 1
    age: int = 1
    """The lag in `unit`s."""
    unit: TimeUnit = "step"
    older_rows: int = 0
    """Rows whose last known value is older than that, because of a gap."""
