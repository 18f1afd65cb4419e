"""Findings against earlier runs."""

import datetime
from typing import TYPE_CHECKING, Literal

from reportgen.nightly.record.profile import ScorePart
from reportgen.records.findings import Evidence
from reportgen.records.measures import Record, Severity

if TYPE_CHECKING:
    from reportgen.result import ModelResult

Change = Literal["name", "threshold", "score_kind", "task", "positive", "top", "metrics"]

Move = Literal["above", "below", "category", "new_categories", "missing", "absent", "kind"]
"""What has another share of the rows than usual; or that the column is gone, or has another type."""


class SliceChange(Record):
    """One slice, now and on the usual nights."""

    slice: str
    share: float
    usual_share: float
    value: float
    usual: float | None
    """None for a slice that the usual nights lack."""
    part: float
    """Of the whole fall."""


class Account(Record):
    """Where among one column's slices a fall lies."""

    column: str
    cause: Literal["mix", "some", "all", "between"]
    """More rows from slices that were always harder; a fall within some slices, or within all; or slices that
    are each as good as ever, while their scores no longer line up."""
    slices: list[SliceChange] = []
    """For "mix" and "some": those that account for it, the largest part first."""


class Degraded(Evidence):
    topic = "change"
    undermines = "advice"
    severity, section, told_per_model = "critical", "trend", True
    metric: str
    value: float
    usual: float
    runs: int
    since: datetime.date
    rows_since: datetime.date | None = None
    """The first date that the rows of the run of `since` cover."""
    pooled: int = 1
    """How many runs, up to tonight's, `value` is the mean of."""
    dead: bool = False
    """It does no better than having no model."""
    account: Account | None = None
    label: str | None = None
    """The class whose metric it is, if the fall lies in one."""
    paired: bool = False
    """The fall is clear only because the runs have the same rows."""

    def explains(self, other: Evidence, model: "ModelResult") -> bool:
        """What moved in the same rows is told as its likely cause."""
        return isinstance(other, ShiftEvidence) and not other.early


class NotComparable(Evidence):
    topic = "change"
    severity, section = "critical", "trend"
    change: Change
    before: str
    after: str
    since: datetime.date
    """The first date that the changed rows cover."""


class ShiftEvidence(Evidence):
    topic = "change"
    section = "trend"
    move: Move
    value: float
    usual: float
    """Both are shares of the rows."""
    cut: float | None = None
    """The number that the rows are above or below."""
    categories: list[str] = []
    runs: int
    date: datetime.date
    """The last date that the rows cover."""
    early: bool = False
    """These rows have no truth yet."""


class ScoreShift(ShiftEvidence):
    part: ScorePart


class MovedGroup(Record):
    """The group that holds an input's move, while the other rows look as usual."""

    column: str
    slice: str
    value: float
    elsewhere: float
    """The share that moved, in the group and in the other rows."""


class InputShift(ShiftEvidence):
    column: str
    place: int = 0
    """Among the inputs of these rows that moved, by the size of the move."""
    group: MovedGroup | None = None

    def explains(self, other: Evidence, model: "ModelResult") -> bool:
        """The first names the others."""
        return isinstance(other, InputShift) and other.early == self.early and other.place > self.place


class Growth(Record):
    """Errors that grew only because the true values did."""

    error: float
    usual_error: float
    """Both are the MAE."""
    share: float
    usual_share: float
    """Both are the WAPE."""


class TargetShift(Evidence):
    topic = "change"
    label: str | None
    value: float
    usual: float
    runs: int
    growth: Growth | None = None

    def explains(self, other: Evidence, model: "ModelResult") -> bool:
        """Predictions that follow larger values are no news of their own."""
        return self.growth is not None and isinstance(other, ScoreShift) and not other.early


class StaleData(Evidence):
    topic = "change"
    same_as: datetime.date
    early: bool = False
    """It is tonight's predictions that repeat, and not the rows that were judged."""


class MissingData(Evidence):
    topic = "change"
    lacking: Literal["truth", "predictions", "tonight", "first_truth", "some_dates", "rows"]
    """The truth or the predictions of the dates to judge; tonight's predictions; the truth of an evaluation
    that has never had any; some earlier dates of a window; most of the usual rows."""
    dates: list[datetime.date]
    rows: int | None = None
    usual_rows: int | None = None

    def graded(self) -> Severity:
        return self.severity if self.lacking in ("first_truth", "some_dates") else "critical"
