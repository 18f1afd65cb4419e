"""What a Result holds about a regression model beyond its metrics."""

from reportgen.records.findings import Evidence
from reportgen.records.measures import Density, Histogram, Record


class Residuals(Record):
    """A residual is truth minus prediction."""

    histogram: Histogram
    predicted_by_actual: Density
    """x is the truth and y the prediction, on the same edges."""
    residual_by_predicted: Density
    too_high: float
    """The share of predictions above the truth."""
    too_low: float
    within_90: float
    """Nine in ten absolute errors are at most this."""
    crossed_intervals: int = 0
    """Rows whose prediction interval has its low end above its high end."""


class BiasedPredictions(Evidence):
    """A residual is truth minus prediction, so a positive bias means that predictions run low."""

    section = "residuals"
    bias: float
    low: float
    high: float
    rmse: float
    total: float | None = None
    """The predictions' total as a share of the truth's, where no truth is negative."""

    def case(self) -> object:
        return self.bias > 0
