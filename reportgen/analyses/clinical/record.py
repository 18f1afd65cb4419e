"""What a Result holds for the clinical appendix, beyond its metrics."""

from reportgen.records.measures import GapVerdict, Metric, Record


class Benefit(Record):
    """A point of the decision curve."""

    threshold: float
    net_benefit: Metric
    treat_all: float
    verdict: GapVerdict
    """Against the better of treating all and treating none. On the curve it allows for the many points."""


class DecisionCurve(Record):
    points: list[Benefit]
    today: Benefit | None
    """At the model's threshold."""
