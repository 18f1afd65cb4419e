"""What the history remembers of a Result."""

import datetime
from collections.abc import Collection
from typing import Literal, Self

from reportgen.nightly.record.profile import Profiles
from reportgen.records.advice import Advice, Traffic
from reportgen.records.decisions import Costs
from reportgen.records.findings import EVIDENCE, Finding
from reportgen.records.measures import Metric, Record, Severity, Unit
from reportgen.records.presentation import Presentation
from reportgen.records.slices import Slice
from reportgen.records.source import FEWEST_ROWS, Period, Source
from reportgen.records.truth import Truth
from reportgen.registry import TaskName
from reportgen.result import ModelResult, Production, Result
from reportgen.tasks.graded.record import Grades, MarkKind

CHANGES = frozenset(code for code, kind in EVIDENCE.items() if kind.topic == "change")
"""The findings that say that tonight differs from earlier nights."""

_SLICES_PER_COLUMN = 60
_GOALS = {
    "min_recall": "recall",
    "min_precision": "precision",
    "max_fpr": "false_positive_rate",
    "min_accuracy": "accuracy",
}


class RunSlice(Record):
    column: str
    value: str
    rows: int
    positives: int | None = None
    metrics: dict[str, tuple[float, float]]
    """Each one's value and standard error."""

    @classmethod
    def of(cls, part: Slice, names: Collection[str]) -> Self:
        metrics = {
            name: (m.value, float(f"{(m.high - m.low) / 3.92:.3g}"))
            for name, m in part.metrics.items()
            if name in names and m.value is not None and m.low is not None and m.high is not None
        }
        return cls(
            column=part.column, value=part.value, rows=part.rows, positives=part.positives, metrics=metrics
        )


class RunModel(Record):
    name: str
    threshold: float | None
    headline: list[str]
    metrics: dict[str, Metric]
    degraded_since: datetime.date | None = None
    """The date of the decline's first run."""
    score_kind: Literal["probability", "margin"] | None = None
    slices: list[RunSlice] = []
    recalls: dict[str, tuple[float, float, float]] = {}
    """By class: its recall, and the ends of that range."""
    in_production: dict[str, Metric] = {}
    """Its headline and gated metrics, where they differ at the production rate."""

    def recall_of(self, label: str) -> Metric | None:
        ends = self.recalls.get(label)
        return Metric(value=ends[0], low=ends[1], high=ends[2]) if ends else None


class Judged(Record):
    """The number that a run stands or falls by, at the production rate if one was given."""

    model: str
    name: str
    metric: Metric


class Vocabulary(Record):
    """What it takes to word a run's numbers as its report did."""

    units: dict[str, Unit] = {}
    costs: Costs | None = None
    marks: MarkKind | None = None
    volume: Traffic | None = None


class Run(Record):
    date: datetime.date
    task: TaskName
    positive: str | None
    rows: int
    """0 for a run that had only early signs to give."""
    fingerprint: str
    truth: Truth
    models: list[RunModel]
    findings: dict[str, Severity]
    """By code, worst first."""
    failed_gates: list[str]
    period: Period | None = None
    dropped: dict[str, int] | None = None
    """Rows by reason. None in a run stored before these were kept."""
    profiles: Profiles = Profiles()
    clusters: int | None = None
    inferred_cluster: str | None = None
    """None in a run that had no truth, or was stored before this was kept."""
    changes: list[Finding] = []
    """The findings against earlier runs, with their evidence."""
    judged: Judged | None = None
    advice: Advice | None = None
    compared: bool = True
    """False if it could not be checked for a decline."""
    early_date: datetime.date | None = None
    """Of the rows that were watched without their truth."""
    baseline_since: datetime.date | None = None
    vocabulary: Vocabulary = Vocabulary()

    @classmethod
    def of(
        cls,
        result: Result,
        watched: Collection[str] = (),
        profiles: Profiles | None = None,
        criterion: str | None = None,
    ) -> Self:
        """`watched` names the metrics to keep for each slice, and `criterion` is the user's own."""
        findings: dict[str, Severity] = {}
        for finding in result.findings:
            findings.setdefault(finding.code, finding.severity)
        return cls(
            date=result.date,
            task=result.task,
            positive=result.positive,
            rows=result.rows,
            fingerprint=result.source.fingerprint,
            truth=result.truth,
            models=[_remembered(model, result, watched) for model in result.models],
            findings=findings,
            failed_gates=[gate.rule for gate in result.gates if not gate.passed],
            period=result.period,
            dropped=dict(result.source.dropped.items()),
            profiles=profiles or Profiles(),
            clusters=result.clusters,
            inferred_cluster=result.inferred_cluster if result.rows else None,
            changes=_changes(result),
            advice=result.advice,
            judged=_judged(result.in_production, criterion) if result.rows else None,
            compared=not any(
                (check.code, check.status) == ("degraded", "skipped") for check in result.checks
            ),
            early_date=result.trend.early.date if result.trend and result.trend.early else None,
            baseline_since=result.trend.baseline_since if result.trend else None,
            vocabulary=Vocabulary(
                units=result.units,
                costs=result.costs,
                volume=result.volume,
                marks=result.grades.kind if result.grades else None,
            ),
        )

    def outline(self, name: str, look: Presentation) -> Result:
        """As much of its Result as the words for its events need."""
        models = [
            ModelResult(
                name=model.name,
                skill_metric="",
                beats_baseline=False,
                headline=model.headline,
                metrics=metrics,
                cost=metrics["cost"].value if "cost" in metrics else None,
            )
            for model in self.models
            for metrics in [model.metrics | model.in_production]
        ]
        marks, volume = self.vocabulary.marks, self.vocabulary.volume
        return Result(
            **{key: getattr(self, key) for key in ("date", "period", "task", "positive", "rows", "truth")},
            name=name,
            rows_dropped=0,
            exact=True,
            weighted=False,
            models=models,
            advice=self.advice,
            production=Production(volume=volume, truth=self.truth) if volume else None,
            costs=self.vocabulary.costs,
            units=self.vocabulary.units,
            grades=Grades(kind=marks, bands=[], distributions={}) if marks else None,
            source=Source(files=[], file_count=0, fingerprint=self.fingerprint),
            presentation=look,
        )

    @property
    def covered(self) -> Period:
        """The dates of its rows or, where those are not known, its own."""
        return self.period or Period.of(self.date)

    @property
    def unscored(self) -> int:
        """How many rows had no prediction."""
        return sum((self.dropped or {}).get(key, 0) for key in ("missing_prediction", "no_prediction_for_id"))

    def asks_the_same(self, result: Result) -> bool:
        return (self.task, self.positive, self.truth.top) == (result.task, result.positive, result.truth.top)


def _changes(result: Result) -> list[Finding]:
    """Of the inputs that moved, only the first."""
    return [f for f in result.findings if f.code in CHANGES and not f.evidence.get("place")]


def _judged(result: Result, criterion: str | None) -> Judged:
    """What fell or failed a gate; else what the user asked for; else the running model's skill."""
    running = result.models[0]
    falls = [f for f in result.findings if f.code == "degraded"]
    gates = [(check, gate.metric) for gate in result.gates for check in gate.checks]
    rules = [choice.rule for choice in running.thresholds]
    leads = result.priority != "balanced" or "capacity" in rules
    wanted = [
        *((f.model, f.evidence["metric"]) for f in falls if not f.evidence.get("label")),
        *((check.model, metric) for check, metric in gates if not check.passed),
        (running.name, criterion),
        *((running.name, decision.criterion) for decision in result.decisions if decision.stated),
        (running.name, "cost"),
        *((running.name, _GOALS.get(rule)) for rule in rules),
        *((running.name, name) for name in running.headline[:1] if leads),
        *((check.model, metric) for check, metric in gates),
        (running.name, running.skill_metric),
    ]
    metrics = {model.name: model.metrics for model in result.models}
    return next(
        Judged(model=model, name=name, metric=metrics[model][name])
        for model, name in wanted
        if model and isinstance(name, str) and name in metrics[model]
    )


def _remembered(model: ModelResult, result: Result, watched: Collection[str]) -> RunModel:
    declines = (f.evidence["since"] for f in result.findings if (f.code, f.model) == ("degraded", model.name))
    projected = next(own for own in result.in_production.models if own.name == model.name)
    there, shown = (
        projected.metrics,
        [*projected.headline, *filter(None, (gate.metric for gate in result.gates))],
    )
    slices = []
    # Slices by date never come again.
    for column in (each.column for each in result.slice_columns if each.kind in ("category", "band")):
        largest = sorted((part for part in model.slices if part.column == column), key=lambda p: -p.rows)
        slices += [RunSlice.of(part, watched) for part in largest[:_SLICES_PER_COLUMN]]
    return RunModel(
        name=model.name,
        threshold=model.threshold,
        headline=model.headline,
        metrics=model.metrics,
        degraded_since=next((datetime.date.fromisoformat(str(since)) for since in declines), None),
        score_kind=model.score_kind,
        slices=slices,
        in_production={
            name: there[name] for name in shown if name in there and there[name] != model.metrics.get(name)
        },
        recalls={
            each.label: (round(own.value, 4), round(own.low, 4), round(own.high, 4))
            for each in model.per_class
            if each.rows >= FEWEST_ROWS and (own := each.metrics.get("recall"))
            if own.value is not None and own.low is not None and own.high is not None
        },
    )


class Past(Record):
    """What the history holds before a result's date."""

    runs: list[Run]
    """Oldest first."""
    same_content: datetime.date | None = None
    """The first date on which the input had the result's fingerprint."""
    baseline_since: datetime.date | None = None
