"""The Result: all that crosses from computing to showing, put together from the features' records."""

import datetime
from typing import TYPE_CHECKING, Any, Literal

import pydantic

from reportgen import registry
from reportgen.analyses.calibration.record import Calibration
from reportgen.analyses.clinical.record import DecisionCurve
from reportgen.analyses.credit.record import ScoreBand
from reportgen.analyses.fairness.record import Grouping
from reportgen.analyses.forecast.record import Forecast
from reportgen.analyses.sampling.record import Labelling, Repeats, Split, TrainingColumn, Unscored
from reportgen.analyses.segments.record import Segment, SegmentSearch
from reportgen.nightly.record import Trend
from reportgen.options.judging import Priority
from reportgen.options.review import Appendix
from reportgen.records.classification import ClassResult, ConfusionMatrix, ScoreHistogram
from reportgen.records.decisions import Comparison, Costs, Decision
from reportgen.records.findings import Check, Finding
from reportgen.records.gates import Gate
from reportgen.records.measures import (
    Confusion,
    Curve,
    Metric,
    Record,
    Unit,
)
from reportgen.records.presentation import Presentation
from reportgen.records.slices import Slice, SliceColumn
from reportgen.records.source import Period, Source
from reportgen.records.thresholds import ThresholdChoice
from reportgen.records.truth import Baseline, Truth
from reportgen.registry import TaskName
from reportgen.tasks.binary.record import Gain, Sweep
from reportgen.tasks.graded.record import Grades
from reportgen.tasks.regression.record import Residuals

if TYPE_CHECKING:
    import polars as pl


FORMAT = 1

list(registry.modules("record"))  # so that every feature's findings can be typed, also if it adds no field


class Projection(Record):
    """The model on as many rows at another prevalence. Its fields replace the model's own on page 1."""

    prevalence: float
    metrics: dict[str, Metric]
    """With `alerts_per_1000`."""
    headline: list[str] = []
    confusion: Confusion | None = None
    cost: float | None = None
    precision_recall: Curve | None = None
    sweep: Sweep | None = None
    thresholds: list[ThresholdChoice] = []
    calibration: Calibration | None = None
    bands: list[ScoreBand] = []
    decision_curve: DecisionCurve | None = None


class ModelResult(Record):
    name: str
    threshold: float | None = None
    """None where predicted labels, not a threshold, fill the confusion matrix."""
    score_kind: Literal["probability", "margin"] | None = None
    score_range: tuple[float, float] | None = None
    skill_metric: str
    """The metric that says whether the model beats its baseline, and on which slices are judged."""
    beats_baseline: bool
    """Whether the skill metric's whole range is on the good side of its baseline."""
    headline: list[str]
    """At most four metrics for page 1, by the task, the priority and the imbalance."""
    confusion: Confusion | ConfusionMatrix | None = None
    metrics: dict[str, Metric]
    clipped_rows: int = 0
    """Rows whose true class had a probability so near 0 that log loss clipped it."""
    error_bounds: dict[str, float] = {}
    """By metric, the most that binning can have moved it. Empty when the Result is exact."""
    per_class: list[ClassResult] = []
    """Multiclass only; the most frequent class first."""
    slices: list[Slice] = []
    roc: Curve | None = None
    precision_recall: Curve | None = None
    """x is recall. Both curves are None without scores or with one class only."""
    histogram: ScoreHistogram | None = None
    log_histogram: ScoreHistogram | None = None
    """Where probabilities crowd near 0: in 40 equal steps of their logarithm, the first with all below it."""
    sweep: Sweep | None = None
    thresholds: list[ThresholdChoice] = []
    """None is recommended when the ranking shows no skill and the user set no goal."""
    cost: float | None = None
    """Of today's mistakes, when costs were given."""
    gains: list[Gain] = []
    calibration: Calibration | None = None
    bands: list[ScoreBand] = []
    """With the credit appendix; the highest scores first."""
    decision_curve: DecisionCurve | None = None
    """With the clinical appendix."""
    projected: Projection | None = None
    residuals: Residuals | None = None
    skill_within: dict[str, Metric] = {}
    """By slice column: ROC AUC, balanced accuracy or R² when each slice is measured by itself."""
    labelling: Labelling | None = None
    segments: list[Segment] = []
    """Those that were confirmed: where it loses to the reference first, then the clearest first."""

    @property
    def in_production(self) -> "ModelResult":
        """The model at the production rate, if one was given."""
        if self.projected is None or self.projected.confusion is None:
            return self
        return self.model_copy(update={name: own for name, own in self.projected if name != "prevalence"})


class Production(Record):
    """The truth and the comparisons at the production rate."""

    prevalence: float
    truth: Truth
    comparisons: list[Comparison] = []


class Result(Record):
    """One evaluation: enough to render its report, and free of raw rows."""

    format: int = FORMAT
    name: str
    date: datetime.date
    period: Period | None = None
    """None where it is not known."""
    task: TaskName
    rows: int
    rows_dropped: int
    clusters: int | None = None
    """Exact up to 65,536, and within about 1% above that."""
    exact: bool
    weighted: bool
    classes: list[str] = []
    """Binary: the negative class, then the positive. Multiclass: the classes in the truth."""
    positive: str | None = None
    priority: Priority = "balanced"
    costs: Costs | None = None
    truth: Truth
    slice_columns: list[SliceColumn] = []
    models: list[ModelResult]
    comparisons: list[Comparison] = []
    decisions: list[Decision] = []
    """One for each model after the first."""
    grades: Grades | None = None
    production: Production | None = None
    fairness: list[Grouping] = []
    """At the production rate, if one was given."""
    appendices: list[Appendix] = []
    split: Split | None = None
    unscored: Unscored | None = None
    repeats: Repeats | None = None
    training_column: TrainingColumn | None = None
    segment_search: SegmentSearch | None = None
    mistakes: int | None = None
    """The most rows of each kind that were written to `mistakes.csv`."""
    baseline: Baseline | None = None
    forecast: Forecast | None = None
    date_column: str | None = None
    """A regression's column of dates, where no time was named."""
    interval_level: float | None = None
    """The share of the truths that the prediction intervals promise to hold."""
    findings: list[Finding] = []
    """Worst first."""
    checks: list[Check] = []
    gates: list[Gate] = []
    trend: Trend | None = None
    """None when no history is kept."""
    source: Source
    presentation: Presentation = Presentation()
    units: dict[str, Unit] = {}
    """How metrics are written, for those that the first release did not have."""

    def to_dict(self) -> dict[str, Any]:
        """The content of `report.json`."""
        return self.model_dump(mode="json")

    @property
    def verdict(self) -> str:
        """Page 1's opening sentences."""
        from reportgen.notebook import verdict_of

        return verdict_of(self)

    @property
    def passed(self) -> bool:
        """Whether every gate passed. True without gates."""
        return all(gate.passed for gate in self.gates)

    @property
    def circumstance(self) -> str | None:
        """A table of the task's catalog whose words suit this result."""
        return self.grades.kind if self.grades else None

    def to_frame(self) -> "pl.DataFrame":
        """A Polars frame with a row for each model and metric: its value, range and baseline."""
        from reportgen.notebook import metrics_frame

        return metrics_frame(self)

    def flat_metrics(self) -> dict[str, float]:
        """For an experiment tracker: `recall`, `recall_low` and `recall_high`, without what is undefined.

        With several models the keys start with each one's name, as in `new/recall`.
        """
        return {
            f"{model.name}/" * (len(self.models) > 1) + name + suffix: number
            for model in self.models
            for name, metric in model.metrics.items()
            for suffix, number in metric.by_suffix.items()
            if number is not None
        }

    def __repr__(self) -> str:
        gates = "" if not self.gates else ", gates passed" if self.passed else ", a gate failed"
        return f"<Result {self.name!r}: {self.task}, {self.rows:,} rows{gates}. {self.verdict}>"

    def __str__(self) -> str:
        return self.verdict

    def _repr_html_(self) -> str:
        from reportgen.notebook import first_page_html

        return first_page_html(self)

    @pydantic.model_serializer(mode="wrap")
    def _without_empty_units(self, write: pydantic.SerializerFunctionWrapHandler) -> Any:
        return {name: value for name, value in write(self).items() if value or name != "units"}

    @property
    def in_production(self) -> "Result":
        """As it is judged and as page 1 shows it: at the production rate, if one was given."""
        if self.production is None:
            return self
        sliced = [gap for gap in self.comparisons if gap.slice_column is not None]
        return self.model_copy(
            update={
                "models": [model.in_production for model in self.models],
                "truth": self.production.truth,
                "comparisons": [*self.production.comparisons, *sliced],
            }
        )
