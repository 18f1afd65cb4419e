"""What a Result holds about where its rows came from and how they were read."""

import datetime
from typing import Literal, Self

from reportgen.records.measures import Record

DropReason = Literal[
    "missing_truth",
    "missing_prediction",
    "missing_weight",  # or count
    "zero_weight",
    "no_truth_for_id",
    "no_prediction_for_id",
    "missing_interval",
    "missing_baseline",
    "no_last_value",  # a series' first rows
]


class LabelVariants(Record):
    """Labels that differ only in letter case, and whether they were taken as one class."""

    labels: list[str]
    merged: bool


class Setting(Record):
    """An option as it was applied, such as truth = y_true."""

    option: str
    value: str
    inferred: bool


DoubtKind = Literal[
    "counts",
    "pooled_models",
    "unpaired_models",
    "unfinished",
    "resamples",
    "unindexed_truth",
    "cut_off",
    "shifted",
    "marker",
    "odd_label",
    "confidence",
    "only_0_and_1",
    "named_logit",
    "unused_label",
    "log_probabilities",
    "logarithms",
    "true_logarithms",
    "other_scale",
    "uplift",
    "survival",
]


UNSUPPORTED = ("uplift", "survival")

COPIES = "(copies)"
"""In place of a cluster's column, where whole rows recur."""


class Doubt(Record):
    """The data was read as written, but probably does not mean that."""

    kind: DoubtKind
    option: str | None = None
    """The option that settles it, such as missing. None where the data itself must be mended."""
    model: str | None = None
    column: str | None = None
    value: str | None = None
    """The marker, the mapping, the other column or the file that is meant."""


class Contradiction(Record):
    """A model's own labels that no rule could have made from its scores."""

    rows: int
    """About how many would have to change."""
    grave: bool
    """Whether they are too many for exceptions to a rule."""


PositiveRule = Literal["given", "conventional", "column_name", "rarer"]


class Source(Record):
    files: list[str]
    """Names without folders, at most ten; empty for a frame or standard input."""
    file_count: int
    fingerprint: str
    """Of the content alone, whatever the files are called."""
    layout: str | None = None
    """The tool whose export was recognised, such as PyCaret."""
    settings: list[Setting] = []
    positive_rule: PositiveRule | None = None
    dropped: dict[DropReason, int] = {}
    similar_labels: list[LabelVariants] = []
    truth_of_other_days: int = 0
    """Rows of the truth files that have no prediction here because they belong to other days."""
    corrected_truths: int = 0
    """Rows whose truth was changed by a truth file whose name sorts later."""
    where: dict[str, list[str]] = {}
    """Only the rows with one of these values in each of these columns were read."""
    query: str | None = None
    """A digest of the query. Its text is not kept, since it may hold a secret."""
    failures: dict[str, int] = {}
    """By model, the answers that ended in an error and were given the worst mark, where a tool's log says."""
    doubts: list[Doubt] = []
    contradictions: dict[str, Contradiction | None] = {}
    """By model, for those that give both labels and scores."""

    def setting(self, option: str) -> str:
        """Its value, given or inferred. Empty if it has none."""
        return next((each.value for each in self.settings if each.option == option), "")


class Period(Record):
    """The dates that the rows cover."""

    first: datetime.date
    last: datetime.date

    @classmethod
    def of(cls, date: datetime.date) -> Self:
        return cls(first=date, last=date)


FeatureKind = Literal["numbers", "categories"]

SkipReason = Literal["id", "free_text", "date", "unreadable", "other_part", "absent"]

FEWEST_ROWS = 5
"""No output names a group of fewer rows, nor the highest and lowest few numbers: they point to a row."""
