"""What a Result holds about earlier runs."""

import datetime

from reportgen.nightly.record.evidence import Change
from reportgen.records.measures import Metric, Record
from reportgen.records.source import Period, SkipReason

UNSCORED = "unscored_share"
"""The share of rows without a prediction. Nights are judged on it as on a metric."""

RUNS_TO_TELL = 7
"""With fewer usual nights only a gross move shows, so finding none is no pass."""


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
