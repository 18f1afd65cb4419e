"""What a Result holds about calibration."""

from reportgen.records.classification import CalibrationBin
from reportgen.records.findings import Evidence
from reportgen.records.measures import Metric, Record


class Calibration(Record):
    """Predicted against observed frequency; for multiclass, of the most probable class being right.

    Bins are cut to hold similar amounts of evidence, so with rare positives they want logarithmic axes.
    """

    bins: list[CalibrationBin]
    ece: Metric
    mean_predicted: float
    mean_observed: float
    p_value: float
    """Of "the probabilities are right", corrected for the number of bins."""

    @property
    def mean_gap(self) -> float:
        return sum(b.share * abs(b.observed - b.predicted) for b in self.bins)


class Miscalibrated(Evidence):
    section = "calibration"
    ece: float | None
    p_value: float
    predicted: float
    observed: float
    rows: int

    def case(self) -> object:
        return self.predicted > self.observed
