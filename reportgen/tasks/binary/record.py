"""What a Result holds about a binary model's scores, and the findings about its threshold."""

from reportgen.records.decisions import DecisionOutcome
from reportgen.records.findings import Evidence
from reportgen.records.measures import Amount, Confusion, Metric, Record


class Sweep(Record):
    """Counts at some hundreds of ascending thresholds, each short enough to type."""

    threshold: list[float]
    tp: list[Amount]
    fp: list[Amount]
    cost: list[float] = []
    """With costs."""


class Gain(Record):
    """What reviewing the top `share` of rows by score catches. Ties at the cut are shared out evenly."""

    share: float
    reviewed: Amount
    caught: Amount
    recall: Metric
    precision: float
    lift: float


class ThresholdOutsideScores(Evidence):
    topic = "threshold"
    of_threshold = True
    causes = ("class_never_predicted", "poor_threshold")
    threshold: float
    lowest: float
    highest: float
    option: str = "--threshold"

    def case(self) -> object:
        return self.threshold <= self.lowest


class PoorThreshold(Evidence):
    topic = "threshold"
    of_threshold = True
    section = "thresholds"
    rule: str
    threshold: float | None
    printed: str | None
    now: Confusion
    then: Confusion

    def case(self) -> object:
        return self.then.tp > self.now.tp


class OtherAlerts(Evidence):
    topic = "comparison"
    section, told_per_model = "comparison", True
    reference: str
    rate: str
    """Recall or the false positive rate."""
    value: float
    reference_value: float
    is_loss: bool
    """Whether it catches less, or raises more false alarms and its alerts are less often right."""

    def overturned(self, outcome: DecisionOutcome) -> DecisionOutcome:
        return "trade_off" if outcome == "equivalent" or (outcome == "better" and self.is_loss) else outcome
