"""Findings about one model."""

from typing import TYPE_CHECKING

from reportgen.records.decisions import DecisionOutcome
from reportgen.records.findings import ClassLabel, Evidence, Share
from reportgen.records.measures import Amount, Confusion, Severity

if TYPE_CHECKING:
    from reportgen.result import ModelResult


class SkillEvidence(Evidence):
    topic = "skill"
    metric: str
    value: float | None


class NoSkill(SkillEvidence):
    severity = "critical"
    causes = ("miscalibrated",)  # recalibrating would only give every row the same probability
    low: float | None
    high: float | None
    baseline: float | None
    unproven: bool = False
    """Whether its range leaves room for a useful model."""

    def graded(self) -> Severity:
        return "warning" if self.unproven else self.severity

    def overturned(self, outcome: DecisionOutcome) -> DecisionOutcome:
        """Noise would otherwise beat a reference that is worse than chance."""
        is_below = self.value is not None and self.baseline is not None and self.value <= self.baseline
        is_guessing = self.metric.endswith(("roc_auc", "accuracy", "kappa")) and (
            is_below or not self.unproven
        )
        return "undecided" if outcome == "better" and is_guessing else outcome


class WorseThanChance(SkillEvidence):
    severity, causes = (
        "critical",
        ("no_skill", "miscalibrated", "accuracy_paradox", "weak_slice", "biased_slice", "uneven_errors"),
    )
    low: float | None
    high: float


class SuspiciouslyPerfect(SkillEvidence):
    undermines = "advice"
    rows: int


class AccuracyParadox(Evidence):
    topic = "skill"
    of_threshold = True
    label: ClassLabel
    share: Share
    accuracy: float | None
    baseline: float | None
    recall: float
    found: Amount
    of: Amount

    def graded(self) -> Severity:
        return self.severity if self.recall else "critical"

    def explains(self, other: Evidence, model: "ModelResult") -> bool:
        two_classes = isinstance(model.confusion, Confusion)
        if isinstance(other, NoSkill):  # without scores, finding nothing is the very lack of skill
            return two_classes and not self.recall and not model.score_kind
        return other.code == "class_imbalance" or (two_classes and other.code == "class_never_predicted")

    def case(self) -> object:
        return self.label


class LabelsEvidence(Evidence):
    labels: list[str]
    classes: int
    rows: Amount

    def case(self) -> object:
        return tuple(self.labels)


class ClassNeverPredicted(LabelsEvidence):
    of_threshold = True


class UnknownPredictedClass(LabelsEvidence): ...
