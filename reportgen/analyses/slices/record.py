"""Findings about slices."""

from typing import TYPE_CHECKING

from reportgen.records.findings import Evidence
from reportgen.records.measures import Severity

if TYPE_CHECKING:
    from reportgen.result import ModelResult


class SliceEvidence(Evidence):
    topic = "groups"
    section = "slices"
    column: str
    slice: str
    rows: int
    metric: str
    value: float
    difference: float | None
    low: float | None
    high: float | None
    p_value: float | None

    def of_slice(self) -> tuple[str, str]:
        return self.column, self.slice

    def case(self) -> object:
        return self.metric


class WeakSlice(SliceEvidence):
    others: float
    loses_to_its_mean: bool = False
    """Then `others` is the error of always predicting the slice's own mean."""

    def case(self) -> object:
        return self.metric, self.loses_to_its_mean

    def explains(self, other: Evidence, model: "ModelResult") -> bool:
        return isinstance(other, UnevenErrors) and other.column == self.column


class SliceRegression(SliceEvidence):
    overturns = {"better": "trade_off"}
    told_per_model = True
    reference: str
    reference_value: float

    def explains(self, other: Evidence, model: "ModelResult") -> bool:
        return isinstance(other, WeakSlice) and (other.column, other.slice) == (self.column, self.slice)


class UnevenErrors(Evidence):
    topic = "groups"
    section = "slices"
    column: str
    metric: str
    slice: str
    value: float
    best_slice: str
    best_value: float
    explained: bool
    """Whether the slices' shares of positives account for it."""

    def graded(self) -> Severity:
        return "info" if self.explained else self.severity

    def case(self) -> object:
        return self.column, self.metric, self.slice


class SkillBetweenSlices(Evidence):
    topic = "groups"
    section = "slices"
    column: str
    metric: str
    pooled: float
    within: float
    baseline: float

    def case(self) -> object:
        return self.column
