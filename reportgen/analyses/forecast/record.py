"""What a Result holds about a regression's baseline and its course over time."""

from typing import TYPE_CHECKING

from reportgen.records.findings import Evidence, Share
from reportgen.records.measures import Record, Severity
from reportgen.records.truth import TimeUnit

if TYPE_CHECKING:
    from reportgen.result import ModelResult


class SeriesError(Record):
    name: str
    rows: int
    rmse: float
    baseline: float


class SeriesCounts(Record):
    """The series in which the model's RMSE was below and above the baseline's, clearly or not."""

    better: int
    worse: int
    worst: list[SeriesError]
    """At most five, by the ratio of the two errors."""
    ahead_of_reference: int = 0
    behind_reference: int = 0
    """The same counts against the reference model."""


class Stretch(Record):
    """One of up to twelve equal parts of the period. It is too short for ranges of its own."""

    time: float
    """Its middle."""
    rmse: float
    baseline: float
    coverage: float | None = None
    width: float | None = None


class Course(Record):
    """One model over time."""

    predicted: list[float]
    bounds: list[tuple[float, float]] = []
    """Its intervals, where each point is one row."""
    stretches: list[Stretch]
    series: SeriesCounts | None = None
    by_horizon: list[Stretch] = []
    """In a back-test. Each one's `time` is its horizon."""


class Backtest(Record):
    """Forecasts that say when they were made."""

    cutoffs: int
    overlapping: bool
    """Whether some time was forecast from several cutoffs."""
    horizons: list[float]
    """At most 30, in `unit`s."""
    unit: TimeUnit


class Forecast(Record):
    dated: bool
    """Whether times are seconds since 1970. Otherwise they are the data's own numbers."""
    series: int
    blocks: int | None
    """The blocks of time that ranges treat as independent. None with clusters, or under three times."""
    blocks_are_series: bool = False
    """A back-test with too few windows has its series in their place."""
    short: bool
    """Whether the period is under four weeks, or only a few times as long as the errors last."""
    times_per_point: int
    times: list[float]
    actual: list[float]
    """The mean truth at each of the times."""
    models: dict[str, Course]
    total: str | None = None
    """A series that was left out, because it is the sum of the others."""
    backtest: Backtest | None = None
    assumed_level: bool = False
    """Whether the intervals' level is only the default of the tool that wrote them."""


class LosesToBaseline(Evidence):
    topic = "skill"
    section = "forecast"
    rmse: float
    baseline: float
    worse_series: int | None = None
    """Given where it wins on all the rows together, but loses in most series."""
    series: int | None = None

    def graded(self) -> Severity:
        return "warning" if self.series else "critical"

    def explains(self, other: Evidence, model: "ModelResult") -> bool:
        return other.code == "no_skill"

    def case(self) -> object:
        return self.series


class LosesAcrossSeries(Evidence):
    topic, section, told_per_model = "comparison", "forecast", True
    overturns = {"better": "trade_off", "worse": "trade_off"}
    winner: str
    """On all the rows together."""
    loser: str
    worse_series: int
    series: int
    value: float
    """The winner's RMSSE."""
    other: float


class NarrowIntervals(Evidence):
    topic = "skill"
    section = "intervals"
    level: Share
    coverage: float
    low: float
    high: float
    column: str | None = None
    """None for all the rows."""
    slice: str | None = None

    def case(self) -> object:
        return self.column is None
