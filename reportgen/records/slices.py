"""What a Result holds about slices."""

from typing import Literal

from reportgen.records.measures import Difference, Metric, Record

SliceKind = Literal["category", "band", "day", "week", "month"]

SliceRole = Literal["value", "missing", "others"]


class SliceColumn(Record):
    column: str
    kind: SliceKind
    folded: int = 0
    """How many rare values were folded into the slice whose role is "others"."""


class SliceGap(Difference):
    """A slice minus the other slices of its column, on a metric other than the skill metric."""

    others: float
    explained: float | None = None
    """For a rate at the threshold: the worst that the slice's share of positives would account for."""
    beyond_base_rate: bool = False
    """Whether it is clearly worse even than that."""


class Slice(Record):
    column: str
    value: str
    """A category, a band such as "10 – 20", or the ISO date on which a period starts."""
    role: SliceRole = "value"
    rows: int
    positives: int | None = None
    too_small: bool
    metrics: dict[str, Metric]
    others: float | None = None
    """The model's skill metric in the column's other slices."""
    versus_others: Difference | None = None
    """Of the skill metric; None where it could not be tested."""
    gaps: dict[str, SliceGap] = {}
