"""What a Result holds about a classifier beyond its metrics."""

from reportgen.records.measures import Amount, Curve, Metric, Record


class ConfusionMatrix(Record):
    """A multiclass matrix. Indexes are into `labels`: the Result's classes, then labels only predicted."""

    labels: list[str]
    cells: list[tuple[int, int, Amount]]
    """(true, predicted, amount), for the cells that are not empty."""


class ClassResult(Record):
    label: str
    rows: int
    share: float
    predicted_share: float
    metrics: dict[str, Metric]
    roc: Curve | None = None
    """One against the rest, for the ten most frequent classes."""


class CalibrationBin(Record):
    rows: int
    share: float
    predicted: float
    observed: float
    low: float
    high: float


class ScoreHistogram(Record):
    """Scores in 80 to 200 steps between round edges. The threshold is an edge, unless far from every score.

    Entry i counts edges[i] <= score < edges[i + 1]. Every score is at least edges[0]; the last entry counts
    score >= edges[-1]. So sum(positives[i:]) is exactly the TP of `--threshold edges[i]`.
    """

    edges: list[float]
    positives: list[Amount]
    negatives: list[Amount]
