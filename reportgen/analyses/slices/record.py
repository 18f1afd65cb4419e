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
    sole_class: str | None = None
    """The one class that the slice holds. Then `others` is that class's rate in the other slices."""

    def case(self) -> object:
        return self.metric, self.loses_to_its_mean

    def explains(self, other: Evidence, model: "ModelResult") -> bool:
        if isinstance(other, BiasedSlice):  # probabilities that rank badly are not mended by shifting them
            return other.of_slice() == self.of_slice() and self.metric.endswith("roc_auc")
        return isinstance(other, UnevenErrors) and other.column == self.column


class SliceRegression(SliceEvidence):
    overturns = {"better": "trade_off"}
    told_per_model = True
    reference: str
    reference_value: float

    def explains(self, other: Evidence, model: "ModelResult") -> bool:
        return isinstance(other, WeakSlice | BiasedSlice) and other.of_slice() == self.of_slice()


class BiasedSlice(Evidence):
    topic = "groups"
    section = "slices"
    column: str
    slice: str
    rows: int
    label: str | None
    """Among many classes, the one whose probability it is. None for that of the most probable."""
    predicted: float
    actual: float
    low: float
    high: float
    p_value: float
    makes_overall: bool
    """Whether the column's slices that are biased this way make up most of the bias on all the rows."""

    @property
    def runs_low(self) -> bool:
        return self.predicted < self.actual

    def of_slice(self) -> tuple[str, str]:
        return self.column, self.slice

    def case(self) -> object:
        return self.runs_low, self.label

    def explains(self, other: Evidence, model: "ModelResult") -> bool:
        if isinstance(other, WeakSlice):
            return other.of_slice() == self.of_slice() and self._makes_weak(other)
        if isinstance(other, UnevenErrors):
            return other.column == self.column and self.slice in (other.slice, other.best_slice)
        return self.makes_overall and other.code in ("miscalibrated", "biased_predictions")

    def _makes_weak(self, weak: WeakSlice) -> bool:
        if weak.metric == "rmse":  # a bias adds its square to the squared error
            return (self.actual - self.predicted) ** 2 >= (weak.value**2 - weak.others**2) / 2
        return weak.metric == ("recall" if self.runs_low else "false_positive_rate")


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
