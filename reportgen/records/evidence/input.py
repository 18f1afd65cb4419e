"""Findings that the data was probably not read as it was meant."""

from typing import TYPE_CHECKING

from reportgen.records.findings import Evidence
from reportgen.records.measures import Severity
from reportgen.records.source import DoubtKind

if TYPE_CHECKING:
    from reportgen.result import ModelResult

_MILD: dict[DoubtKind, tuple[str, ...]] = {
    "only_0_and_1": ("miscalibrated", "poor_threshold"),
    "named_logit": ("miscalibrated", "poor_threshold", "threshold_outside_scores"),
    "resamples": ("repeated_rows",),
}
"""The doubts that leave the verdict standing, and what each explains. Any other may explain anything."""

_TOLD_ANYWAY = ("doubtful_input", "rows_dropped", "degraded", "not_comparable")


class DoubtfulInput(Evidence):
    topic = "rows"
    undermines = "reading"
    severity = "critical"
    kind: DoubtKind
    option: str | None
    column: str | None
    value: str | None

    def graded(self) -> Severity:
        return "warning" if self.kind in _MILD else self.severity

    def case(self) -> object:
        return self.kind

    def explains(self, other: Evidence, model: "ModelResult") -> bool:
        return other.code in _MILD[self.kind] if self.kind in _MILD else other.code not in _TOLD_ANYWAY


class LabelContradictsScore(Evidence):
    topic = "rows"
    undermines = "reading"
    severity = "critical"
    rows: int
    grave: bool

    def graded(self) -> Severity:
        return self.severity if self.grave else "warning"

    def explains(self, other: Evidence, model: "ModelResult") -> bool:
        about_scores = ("worse_than_chance", "no_skill", "miscalibrated", "poor_threshold", "weak_slice")
        return self.grave and other.code in (*about_scores, "biased_slice")
