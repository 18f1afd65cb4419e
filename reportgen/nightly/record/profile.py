"""What the history remembers of a night's scores and features: summaries, never rows."""

import datetime
from typing import Literal

from reportgen.records.measures import Record
from reportgen.records.source import FeatureKind, SkipReason

MOST_CATEGORIES = 100

_CORNERS_TO_TELL = 6

ScorePart = Literal["score", "prediction", "confidence"]
"""A binary model's score; a predicted class or number; the probability of the most probable class."""


class ColumnSummary(Record):
    """Shares are of the rows that have a value. Both `curve` and `shares` are empty if none has."""

    missing: float = 0.0
    curve: list[tuple[float, float]] = []
    """Numbers: corners of the cumulative distribution, as (value, share). A common value is a step."""
    shares: dict[str, float] = {}
    """Categories: the commonest, without those of only a few rows."""
    moved: bool = False
    """Whether it was found to have moved on that night."""

    @property
    def kind(self) -> FeatureKind | None:
        return "numbers" if self.curve else "categories" if self.shares else None


class Profile(Record):
    date: datetime.date
    """The last date that the rows cover."""
    rows: int
    effective_rows: float
    scores: dict[str, dict[ScorePart, ColumnSummary]] = {}
    """By model, the reference first."""
    features: dict[str, ColumnSummary] = {}
    skipped: dict[str, SkipReason] = {}

    def repeats(self, other: "Profile") -> bool:
        """Whether it has the very same scores. Labels and coarse scores could agree by chance."""
        ours, theirs = (
            [summary.curve for parts in each.scores.values() for summary in parts.values()]
            for each in (self, other)
        )
        detailed = any(len({value for value, _ in curve}) >= _CORNERS_TO_TELL for curve in ours)
        return detailed and (self.rows, ours) == (other.rows, theirs)


SignedMeans = dict[str, list[float]]
"""By the kind of number that a model has for each row. See `tallies/pairing.py`."""


class Profiles(Record):
    """Of one run."""

    judged: Profile | None = None
    """Of the rows whose truth is known."""
    early: Profile | None = None
    """With `truth_after`: of tonight's rows, whose truth is not."""
    pairing: dict[str, SignedMeans] = {}
    """By model, where the rows have ids."""
