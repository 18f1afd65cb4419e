"""What a Result holds about earlier runs."""

import datetime
from typing import Literal

from pydantic import Field

from reportgen.nightly.record.evidence import Change
from reportgen.records.findings import Finding
from reportgen.records.measures import Metric, Record
from reportgen.records.source import Period, SkipReason

UNSCORED = "unscored_share"
"""The share of rows without a prediction. Nights are judged on it as on a metric."""

RUNS_TO_TELL = 7
"""With fewer usual nights only a gross move shows, so finding none is no pass."""

TREND_RUNS = 60
"""How far a trend and its events reach back."""

Failure = Literal["no_input", "bad_input", "crash", "bug", "lost"]


class TrendPoint(Record):
    date: datetime.date
    """Of the run."""
    rows: int
    metrics: dict[str, dict[str, Metric]]
    """By tonight's name for each model, then by metric: the headline metrics, the skill metric and any that
    `degraded` names."""
    period: Period | None = None
    degraded: list[str] = []
    """The models that were, by tonight's names."""


class Release(Record):
    """A change to a model between one run and the next."""

    date: datetime.date
    """The last date that the changed run's rows cover."""
    model: str
    """Tonight's name for it."""
    change: Change
    before: str
    after: str


class Effect(Record):
    """A metric's level on the nights before a release, and on those after it."""

    metric: str
    before: float
    after: float


class ReleaseOutcome(Record):
    verdict: Literal["better", "worse", "no_clear_difference"]
    effects: list[Effect]
    """On the skill metric, and then on each other that clearly moved."""
    nights: int
    """How many after the release it rests on."""


class Event(Record):
    """Something that happened on one date of the data, or on several in a row."""

    kind: Literal["release", "fall", "recovery", "accepted", "finding", "gate", "lost", "no_run"]
    """`accepted` ends a fall by `baseline_since`. `lost` is a run that made no report."""
    first: datetime.date
    last: datetime.date
    ongoing: bool = False
    model: str | None = None
    finding: Finding | None = None
    """Of the latest night or, for a fall that has ended, the worst. Older runs kept no evidence."""
    gate: str | None = None
    failure: Failure | None = None
    changes: list[Release] = []
    outcome: ReleaseOutcome | None = None
    recovered: Effect | None = None
    """The usual level, and the value on the night of a recovery."""


class Outdated(Record):
    """A later run made no report."""

    date: datetime.date
    failure: Failure | None


class InputPicture(Record):
    """An input that moved: the share of the rows in each bin, now and on the usual nights."""

    column: str
    edges: list[float] = []
    """Between the bins of numbers."""
    categories: list[str] = []
    """The bin after these holds all others."""
    shares: list[float]
    usual_shares: list[float]
    """The last bin holds the missing values."""


class Watch(Record):
    """Which scores and features of some rows were set against the usual nights."""

    date: datetime.date
    """The last date that the rows cover."""
    rows: int
    runs: int
    """How many usual nights there are."""
    features: list[str] = []
    skipped: dict[str, SkipReason] = {}
    moved: bool = False
    """Whether a score or a feature did."""
    pictures: list[InputPicture] = []
    """Of the inputs that moved most."""


class Trend(Record):
    points: list[TrendPoint]
    """Recent earlier runs that are comparable, oldest first; this run is not among them."""
    not_comparable: int = 0
    """Recent earlier runs left out for another task or positive class."""
    releases: list[Release] = []
    """Among those runs and this one."""
    watch: Watch | None = None
    """Of the rows that were judged."""
    early: Watch | None = None
    """With `truth_after`: of tonight's rows, whose truth has not come."""
    truth_due: datetime.date | None = None
    """The date of the run that will judge tonight's rows."""
    baseline_since: datetime.date | None = None
    events: list[Event] = []
    """Among those runs and this one, oldest first."""
    outdated: Outdated | None = Field(default=None, exclude=True)
    """Never stored: it is set only to draw the standing documents again."""
