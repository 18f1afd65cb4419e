"""A model's course over the rows' dates."""

import datetime

from reportgen.records.decisions import DecisionOutcome
from reportgen.records.findings import Evidence
from reportgen.records.measures import Metric, Record, Severity


class Fading(Evidence):
    topic = "skill"
    told_per_model = True
    column: str
    since: datetime.date
    metric: str
    value: float
    earlier: float
    has_skill: bool
    """Whether it still beats having no model."""
    trails_reference: bool

    def graded(self) -> Severity:
        return self.severity if self.has_skill else "critical"

    def overturned(self, outcome: DecisionOutcome) -> DecisionOutcome:
        return "trade_off" if self.trails_reference and outcome in ("better", "equivalent") else outcome


class Course(Record):
    """Up to ten periods of about as many rows each. They are kept only if some model may have faded."""

    column: str
    metric: str
    middles: list[datetime.date] = []
    values: list[Metric | None] = []
    fading: Fading | None = None
