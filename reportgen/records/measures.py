"""The smallest parts of a Result."""

from typing import Literal

from pydantic import BaseModel, ConfigDict

Amount = int | float
"""A number of rows: an int, or a float where rows are weighted."""

Unit = Literal["percent", "index", "quantity", "money"]
"""A share; a unitless score near 1, such as AUC; a number in the target's own units; a cost."""

PairedMethod = Literal["delong", "mcnemar", "paired_t", "paired_normal", "jackknife"]

Direction = Literal["higher", "lower", "zero", "one"]

Severity = Literal["critical", "warning", "info"]

GapVerdict = Literal["better", "worse", "no_clear_difference"]

UndefinedReason = Literal[
    "no_positives",  # no truly positive row; for a class, no row of it
    "no_negatives",
    "no_predicted_positives",  # nothing was flagged; for a class, it was never predicted
    "no_predicted_negatives",
    "none_answered",
    "one_class_only",
    "one_class_predicted",
    "no_false_positives",
    "no_true_negatives",
    "none_expected",  # every probability is 0
    "no_fit",  # a calibration line: the scores are all equal, or the classes do not overlap
    "constant_truth",
    "perfect_baseline",
    "zero_truth",  # MAPE: some truth is 0; WAPE: all are
    "overflow",
]

NoIntervalReason = Literal[
    "extreme_value",  # a maximum says little about the next sample's
    "too_few_rows",
    "one_large_error",  # it holds most of the squared error
    "no_spread",  # every mark is the same
    "overflow",
]


class Record(BaseModel):
    """Frozen, and strict JSON: no NaN and no infinity."""

    model_config = ConfigDict(frozen=True, allow_inf_nan=False, defer_build=True)


class Metric(Record):
    """A number with its 95% range and what one gets without a model, or the reason it has none."""

    value: float | None
    low: float | None = None
    high: float | None = None
    baseline: float | None = None
    better: Direction = "higher"
    caveat: Literal["imbalance"] | None = None
    undefined: UndefinedReason | None = None
    no_interval: NoIntervalReason | None = None
    rough: bool = False
    """The range rests on a few extreme rows, and may hold the truth less often than 95% of the time."""

    @property
    def by_suffix(self) -> dict[str, float | None]:
        """Its numbers as columns of a flat table."""
        return {"": self.value, "_low": self.low, "_high": self.high}

    @property
    def defined(self) -> float:
        """Its value, for a caller that knows it has one: it was tested, say, or it is a class's recall."""
        assert self.value is not None, self.undefined
        return self.value

    @property
    def clearly_above_baseline(self) -> bool:
        return self.low is not None and self.baseline is not None and self.low > self.baseline

    @property
    def saves_nothing(self) -> bool:
        """Of a cost: whether it is within a hundredth of that of having no model, or more."""
        return self.value is not None and self.baseline is not None and self.value >= 0.99 * self.baseline > 0

    def holds(self, value: float) -> bool:
        """Whether its range does."""
        return self.low is not None and self.high is not None and self.low <= value <= self.high


class Confusion(Record):
    tp: Amount
    fp: Amount
    tn: Amount
    fn: Amount


class Curve(Record):
    """A line thinned to a few hundred points."""

    x: list[float]
    y: list[float]


class Difference(Record):
    """One value minus another, with a 95% range. The verdict allows for the number of tests."""

    difference: float | None
    low: float | None = None
    high: float | None = None
    p_value: float | None = None
    """Unadjusted."""
    verdict: GapVerdict = "no_clear_difference"

    @property
    def width(self) -> float | None:
        """Of its range."""
        return None if self.low is None or self.high is None else self.high - self.low


def implied_unit(metric: str) -> Unit:
    """The unit of a metric that a result's `units` leaves out. Stored results rely on this: never edit it."""
    percent = (
        *("accuracy", "balanced_accuracy", "top_3_accuracy", "precision", "recall", "specificity"),
        *("false_positive_rate", "false_negative_rate", "negative_predictive_value"),
        *("macro_precision", "macro_recall", "mape", "wape"),
    )
    quantity = ("rmse", "mae", "median_absolute_error", "max_error", "bias", "alerts_per_1000")
    return "percent" if metric in percent else "quantity" if metric in quantity else "index"


BurdenKind = Literal["mistakes", "cost", "error"]


class Histogram(Record):
    """Equal bins over the bulk of the values; far outliers are counted in `below` and `above`."""

    edges: list[float]
    amounts: list[Amount]
    below: Amount
    above: Amount


class Density(Record):
    x_edges: list[float]
    y_edges: list[float]
    cells: list[tuple[int, int, Amount]]
    """(x bin, y bin, amount), for the cells that are not empty."""
    outside: Amount
