"""What a Result holds about slices."""

from typing import Literal

from reportgen.records.measures import Difference, Metric, Record

SliceKind = Literal["category", "band", "day", "week", "month"]

SliceRole = Literal["value", "missing", "others"]


BiasOutcome = Literal["biased", "shared", "close", "unclear"]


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


class SliceBias(Record):
    """The mean prediction or probability in a slice, and the actual mean with its 95% range."""

    label: str | None = None
    """Among many classes, the one whose probability it is. None for that of the most probable."""
    share: float
    """The slice's, of its column's weight."""
    predicted: float
    actual: float
    low: float
    high: float
    p_value: float
    """Unadjusted."""
    outcome: BiasOutcome
    """`biased` is clear and material, and so is `shared`, but there the other slices are as far off.
    `unclear` leaves room for a large bias."""


class Slice(Record):
    column: str
    value: str
    """A category, a band such as "10 – 20", or the ISO date on which a period starts."""
    role: SliceRole = "value"
    rows: int
    positives: int | None = None
    too_small: bool
    """For its skill to be judged. The rate of its most frequent class may still be."""
    sole_class: str | None = None
    """The class that it holds by its nature. It is then judged on that class's rate, and is not too small."""
    metrics: dict[str, Metric]
    others: float | None = None
    """The model's skill metric in the column's other slices."""
    versus_others: Difference | None = None
    """Of the skill metric; None where it could not be tested."""
    explained: bool = False
    """Whether it is worse only as far as the narrow range of an input, or its spread of values, explains."""
    gaps: dict[str, SliceGap] = {}
    bias: SliceBias | None = None
    """None where it is not judged."""
