"""What a Result holds about graded answers beyond each model's mean."""

from typing import Literal

from reportgen.records.findings import Evidence, Share
from reportgen.records.measures import Amount, Difference, Record, Severity

MarkKind = Literal["right", "flagged", "number"]


class Distribution(Record):
    """One model's marks."""

    amounts: list[Amount]
    """For each of the bands."""
    lowest: float
    median: float
    highest: float
    worst_tenth: float
    """Nine in ten marks are at least this good."""


class Matchup(Difference):
    """A model's mean minus an earlier model's. The range is widened for the number of pairs."""

    model: str
    rival: str
    wins: Amount
    """The rows on which the model has the better mark."""
    ties: Amount
    losses: Amount


class Grades(Record):
    """With weights, its amounts are scaled to add up to the rows."""

    kind: MarkKind
    """Where every mark is 0 or 1: right if 1 is the better, and flagged if 0 is."""
    bands: list[tuple[float, float]]
    """From, and up to but without; the last has its upper end too. Few marks have a band each, as (3, 3)."""
    distributions: dict[str, Distribution]
    """By model."""
    matchups: list[Matchup] = []
    """Every pair of models."""
    name: str | None = None
    """What the marks are, such as seconds."""
    currency: str | None = None
    """If they are money."""


class FailedAnswers(Evidence):
    topic = "data"
    told_per_model = True
    rows: int
    share: Share

    def graded(self) -> Severity:
        return "info" if self.share < 0.01 else self.severity
