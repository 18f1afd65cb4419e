"""What the history remembers of a Result."""

import datetime
from collections.abc import Collection
from typing import Literal, Self

from reportgen.nightly.record.profile import Profiles
from reportgen.records.measures import Metric, Record, Severity
from reportgen.records.slices import Slice
from reportgen.records.source import FEWEST_ROWS, Period
from reportgen.records.truth import Truth
from reportgen.registry import TaskName
from reportgen.result import ModelResult, Result

_SLICES_PER_COLUMN = 60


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

    def recall_of(self, label: str) -> Metric | None:
        ends = self.recalls.get(label)
        return Metric(value=ends[0], low=ends[1], high=ends[2]) if ends else None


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

    @classmethod
    def of(cls, result: Result, watched: Collection[str] = (), profiles: Profiles | None = None) -> Self:
        """`watched` names the metrics to keep for each slice."""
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
        return (self.task, self.positive) == (result.task, result.positive)


def _remembered(model: ModelResult, result: Result, watched: Collection[str]) -> RunModel:
    declines = (f.evidence["since"] for f in result.findings if (f.code, f.model) == ("degraded", model.name))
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
