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
    top: int | None = None
    """How far down each list of a ranking counts."""
    imbalanced: bool = False
    mean: float | None = None
    standard_deviation: float | None = None
    effective_rows: float
    """The number of equally weighted rows that would carry as much evidence, allowing for clusters."""


TimeUnit = Literal["minute", "hour", "day", "week", "month", "step"]


SimpleRule = Literal["last", "seasonal", "mean"]
"""A series' last known value, its value whole seasons earlier, or the mean of all its known values."""


class Baseline(Record):
    """What a regression is set against, in place of the mean."""

    column: str | None = None
    """None for a simple rule."""
    rule: SimpleRule = "last"
    """That of most series."""
    series_by_rule: dict[SimpleRule, int] = {}
    """Empty where all have the same."""
    at_cutoff: bool = False
    """Whether it knows only what was known at each row's cutoff."""
    lag: int = 1
    age: int = 1
    """In `unit`s: the lag or, for the seasonal rule, the whole seasons that cover it."""
    unit: TimeUnit = "step"
    older_rows: int = 0
    """Rows whose last known value is older than the lag or the cutoff, because of a gap."""
