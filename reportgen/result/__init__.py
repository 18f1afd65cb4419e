"""The Result: all that crosses from computing to showing, put together from the features' records."""

import datetime
from typing import TYPE_CHECKING, Any, Literal, TypeVar, get_args

import pydantic

from reportgen import registry
from reportgen.analyses.calibration.record import Calibration
from reportgen.analyses.clinical.record import DecisionCurve
from reportgen.analyses.credit.record import ScoreBand
from reportgen.analyses.declined.record import Answers
from reportgen.analyses.fairness.record import Grouping
from reportgen.analyses.forecast.record import Forecast
from reportgen.analyses.sampling.record import Labelling, Repeats, Split, TrainingColumn, Unscored
from reportgen.analyses.segments.record import Segment, SegmentSearch
from reportgen.nightly.record import Trend
from reportgen.options.judging import Priority
from reportgen.options.review import Appendix
from reportgen.records.advice import Advice, GoalStatus, Saving, Tie, Traffic
from reportgen.records.classification import ClassResult, ConfusionMatrix, ScoreHistogram
from reportgen.records.decisions import Comparison, Costs, Decision
from reportgen.records.findings import EVIDENCE, Check, Evidence, Finding, Undermined
from reportgen.records.gates import Challenge, Gate
from reportgen.records.measures import (
    Confusion,
    Curve,
    Metric,
    Record,
    Unit,
)
from reportgen.records.presentation import Presentation
from reportgen.records.slices import Slice, SliceColumn
from reportgen.records.source import COPIES, Period, Source
from reportgen.records.thresholds import ThresholdChoice
from reportgen.records.truth import Baseline, Truth
from reportgen.registry import TaskName
from reportgen.tasks.binary.record import Gain, Sweep
from reportgen.tasks.graded.record import Grades
from reportgen.tasks.multilabel.record import Tagging
from reportgen.tasks.ranking.record import Lists
from reportgen.tasks.regression.record import Residuals

if TYPE_CHECKING:
    import polars as pl

from reportgen.analyses.fading.record import Course
from reportgen.analyses.sampling.record import CutOff, Selection

FORMAT = 1

list(registry.modules("record"))  # so that every feature's findings can be typed, also if it adds no field


Overlaid = TypeVar("Overlaid", bound=Record)


class ModelNumbers(Record):
    """All that is measured of a model. It depends on the threshold, the production rate and the volume."""

    threshold: float | None = None
    """None where predicted labels, not a threshold, fill the confusion matrix."""
    tie: Tie | None = None
    """Only at the advised setting."""
    headline: list[str] = []
    """At most four metrics for page 1, by the task, the priority and the imbalance."""
    confusion: Confusion | ConfusionMatrix | None = None
    metrics: dict[str, Metric] = {}
    clipped_rows: int = 0
    """Rows whose true class had a probability so near 0 that log loss clipped it."""
    error_bounds: dict[str, float] = {}
    """By metric, the most that binning can have moved it. Empty when the Result is exact."""
    per_class: list[ClassResult] = []
    """With many classes or labels; the most frequent first."""
    tagging: Tagging | None = None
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
    residuals: Residuals | None = None
    skill_within: dict[str, Metric] = {}
    """By slice column: ROC AUC, balanced accuracy or R² when each slice is measured by itself."""
    labelling: Labelling | None = None
    selection: Selection | None = None
    course: Course | None = None
    cut_off: CutOff | None = None
    challenged: dict[Challenge, dict[str, Metric]] = {}
    """Its metrics when it is tried in another way. A gate on a number must hold for these too."""
    answers: Answers | None = None
    """None where a classifier answers every case."""
    answer_curve: Curve | None = None
    """For multiclass probabilities: accuracy, as y, against the share answered, the surest first."""
    segments: list[Segment] = []
    """Those that were confirmed: where it loses to the reference first, then the clearest first."""


class Overlay(Record):
    """It holds only the fields that it replaces."""

    @pydantic.model_serializer(mode="wrap")
    def _without_the_others(self, write: pydantic.SerializerFunctionWrapHandler) -> Any:
        return {name: value for name, value in write(self).items() if name in self.model_fields_set}

    def over(self, base: Overlaid) -> Overlaid:
        replaced = self.model_fields_set & type(base).model_fields.keys()
        return base.model_copy(update={name: getattr(self, name) for name in replaced})


class Projection(ModelNumbers, Overlay):
    """A model's numbers at the production rate and volume. Its metrics include `alerts_per_1000`."""

    prevalence: float | None = None


class AdvisedModel(ModelNumbers, Overlay):
    """A model's numbers at the threshold that suits the criterion."""


class ModelResult(ModelNumbers):
    """Its own numbers describe the rows as they are, at today's threshold."""

    name: str
    score_kind: Literal["probability", "margin"] | None = None
    score_range: tuple[float, float] | None = None
    threshold_assumed: bool = False
    """Whether today's threshold is only the usual one, since none was given."""
    skill_metric: str
    """The metric that says whether the model beats its baseline, and on which slices are judged."""
    beats_baseline: bool
    """Whether the skill metric's whole range is on the good side of its baseline."""
    projected: Projection | None = None
    advised: AdvisedModel | None = None
    """None where its threshold stays. At the production rate and volume."""
    goals: GoalStatus | None = None
    """At the advised setting. None without goals."""
    saving: Saving | None = None
    """Of running it at its best threshold, or where the user says that it runs. None without costs."""

    @property
    def is_worthless(self) -> bool:
        """Whether it costs as much as having no model, though no goal asks for alerts."""
        needs_alerts = any(choice.rule in ("min_recall", "min_precision") for choice in self.thresholds)
        return "cost" in self.metrics and self.metrics["cost"].saves_nothing and not needs_alerts


class JointNumbers(Record):
    """All that is measured of the models together. It too depends on the setting."""

    comparisons: list[Comparison] = []
    grades: Grades | None = None
    lists: Lists | None = None
    fairness: list[Grouping] = []
    """At the production rate, if one was given."""
    split: Split | None = None
    unscored: Unscored | None = None
    segment_search: SegmentSearch | None = None
    forecast: Forecast | None = None


class Production(JointNumbers, Overlay):
    """The numbers at the production rate and volume."""

    prevalence: float | None = None
    volume: Traffic | None = None
    truth: Truth


class Advised(JointNumbers, Overlay):
    """The numbers at the advised thresholds."""


class Result(JointNumbers):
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
    decisions: list[Decision] = []
    """One for each model after the first."""
    advice: Advice | None = None
    """None in the results of earlier releases, and before any truth has come."""
    production: Production | None = None
    advised: Advised | None = None
    appendices: list[Appendix] = []
    repeats: Repeats | None = None
    training_column: TrainingColumn | None = None
    mistakes: int | None = None
    """The most rows of each kind that were written to `mistakes.csv`."""
    baseline: Baseline | None = None
    date_column: str | None = None
    """A regression's column of dates, where no time was named."""
    date_blocks: int | None = None
    """Where errors last along that column: the blocks of time that ranges treat as independent."""
    interval_level: float | None = None
    """The share of the truths that the prediction intervals promise to hold."""
    findings: list[Finding] = []
    """Worst first."""
    checks: list[Check] = []
    gates: list[Gate] = []
    trend: Trend | None = None
    """None when no history is kept."""
    source: Source
    idle_options: dict[str, str] = {}
    """Those that were given and could have no effect, each with the reason."""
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
        if self.models[0].threshold_assumed:
            return "assumed"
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

    def undermined(self, what: Undermined, model: str | None = None) -> Evidence | None:
        """The first finding, about the model or the data, that undermines this much or more.

        One about the reading counts whichever model it is about, and only if it is critical.
        """
        levels = get_args(Undermined)
        for level in levels[: levels.index(what) + 1]:
            for finding in self.findings:
                counts = (
                    finding.severity == "critical" if level == "reading" else finding.model in (None, model)
                )
                is_corrected = finding.severity == "info"
                known = EVIDENCE.get(finding.code)
                if counts and known and known.undermines == level and not is_corrected:
                    return finding.typed
        return None

    def withheld(self, decision: Decision) -> bool:
        """Whether a finding, and not a lack of rows, leaves it undecided."""
        found = (finding.typed for finding in self.findings if finding.model == decision.model)
        return decision.outcome == "undecided" and any(
            each and each.overturned("better") == "undecided" for each in found
        )

    @property
    def inferred_cluster(self) -> str:
        """The column that was taken for the rows' cluster unasked, if any."""
        if self.repeats and self.repeats.allowed_for:
            return self.repeats.column or COPIES
        return (self.date_blocks and self.date_column) or ""

    @property
    def prevalence(self) -> float | None:
        return self.production.prevalence if self.production else None

    @property
    def volume(self) -> Traffic | None:
        return self.production.volume if self.production else None

    @property
    def in_production(self) -> "Result":
        """At today's thresholds, and at the production rate and volume if they were given."""
        if self.production is None:
            return self
        models = [model.projected.over(model) if model.projected else model for model in self.models]
        return self.production.over(self).model_copy(update={"models": models})

    @property
    def as_advised(self) -> "Result":
        """The same at the advised thresholds. This is what the pages show."""
        today = self.in_production
        if self.advised is None:
            return today
        models = [model.advised.over(model) if model.advised else model for model in today.models]
        return self.advised.over(today).model_copy(update={"models": models})
