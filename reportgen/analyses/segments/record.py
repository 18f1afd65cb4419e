"""Segments: parts of the data, found among the features, in which a model is weak."""

from typing import Literal

from reportgen.records.decisions import DecisionOutcome
from reportgen.records.findings import Evidence
from reportgen.records.measures import BurdenKind, Difference, Metric, Record
from reportgen.records.source import SkipReason


class Among(Record):
    """The column has one of these values."""

    column: str
    values: list[str]


class Between(Record):
    """The column is at least `low` and under `high`. None is no limit."""

    column: str
    low: float | None
    high: float | None


class Missing(Record):
    """The column is empty, or its number cannot be read."""

    column: str
    missing: Literal[True]


Condition = Among | Between | Missing


class Burden(Record):
    """A segment's share of a model's mistakes, of their cost, or of its absolute errors."""

    kind: BurdenKind
    share: float


class Confirmation(Difference):
    """A segment minus the rest, or minus the reference there, on rows that had no part in choosing it."""

    rows: int
    value: Metric
    other: Metric


class Segment(Record):
    """The rows that meet every condition. Only `confirmation` leaves out those that were searched."""

    conditions: list[Condition]
    rows: int
    share: float
    """Of the total weight."""
    metric: str
    """The one on which it was confirmed."""
    metrics: dict[str, Metric]
    reference: str | None = None
    """The model that is clearly better here. None if the segment is weak beside the other rows."""
    others: dict[str, Metric]
    """The reference's metrics here or, without one, the model's own on the rows in none of its segments."""
    other_rows: int
    burden: Burden | None = None
    confirmation: Confirmation


class SegmentSearch(Record):
    features: list[str]
    skipped: dict[str, SkipReason] = {}
    assumed_clusters: bool = False
    """Only in stored results: whether the search alone took repeating rows for clusters."""
    searched_rows: int = 0
    confirming_rows: int = 0
    findable: dict[str, float] = {}
    """By model: about the least share of the rows at which a segment would be found, if the model were
    guessing there or, without classes, worse by half. Absent where no segment would."""


class WeakSegment(Evidence):
    topic = "groups"
    section = "segments"
    conditions: list[Condition]
    rows: int
    metric: str
    value: float
    others: float | None
    """The model's value on the other rows, or the reference's on these."""
    reference: str | None = None

    def overturned(self, outcome: DecisionOutcome) -> DecisionOutcome:
        return "trade_off" if self.reference is not None and outcome == "better" else outcome

    def case(self) -> object:
        return self.reference, repr(self.conditions)
