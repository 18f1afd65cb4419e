"""What a Result holds for the credit appendix, beyond its metrics."""

from typing import Literal

from reportgen.records.measures import Metric, Record


class ScoreBand(Record):
    """About a tenth of the rows. Tied scores stay together, so bands may be fewer and uneven."""

    lowest: float
    """Its lowest score."""
    rows: int
    share: float
    observed: Metric
    """Its share of positives."""
    lift: Metric
    caught: Metric
    """The share of all positives that lie in this band or a higher one."""
    expected: float | None = None
    """Its mean probability. None, as are the next two, if the scores are not probabilities."""
    p_value: float | None = None
    """Of "its probabilities are right"; unadjusted."""
    verdict: Literal["above", "below", "no_clear_difference"] | None = None
    """Observed against expected, allowing for the number of bands."""


class Stability(Record):
    """One model on one part of a split."""

    model: str
    part: str
    gini: Metric
    psi: Metric | None
    """Against the training part, in that part's deciles. None for the training part itself."""
