"""Findings about the data, whatever the model."""

from reportgen.records.findings import ClassLabel, Evidence, Share
from reportgen.records.measures import Severity
from reportgen.records.source import DropReason


class OneClassOnly(Evidence):
    topic = "data"
    severity, causes = "critical", ("few_examples", "class_never_predicted", "threshold_outside_scores")
    label: ClassLabel
    rows: int


class ClassImbalance(Evidence):
    topic = "data"
    label: ClassLabel
    rows: int
    share: Share
    majority_label: str
    majority_share: Share


class FewExamples(Evidence):
    topic = "data"
    label: str | None
    rows: int
    classes: int
    limit: int
    clustered: bool = False
    """Whether `rows` counts clusters."""


class RowsDropped(Evidence):
    topic = "data"
    rows: int
    share: Share
    reasons: dict[DropReason, int]

    def graded(self) -> Severity:
        return "info" if self.share < 0.01 else self.severity


class SimilarLabels(Evidence):
    topic = "data"
    labels: list[str]
    merged: bool

    def graded(self) -> Severity:
        return "info" if self.merged else self.severity
