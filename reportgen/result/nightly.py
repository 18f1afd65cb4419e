"""What a Result holds about gates and earlier runs."""

import datetime

from reportgen.result.measures import Metric, Record


class GateCheck(Record):
    """A gate applied to one model, or to the data when `model` is None."""

    model: str | None
    value: float | None
    """None when the value is undefined, and for a 'no CODE' gate."""
    passed: bool


class Gate(Record):
    rule: str
    passed: bool
    checks: list[GateCheck] = []


class TrendPoint(Record):
    date: datetime.date
    rows: int
    metrics: dict[str, dict[str, Metric]]
    """By model, then by metric: the headline metrics and the skill metric. Only models judged alike."""


class Trend(Record):
    points: list[TrendPoint]
    """Recent earlier runs that are comparable, oldest first; this run is not among them."""
    not_comparable: int = 0
    """Recent earlier runs left out for another task, positive class or threshold."""
