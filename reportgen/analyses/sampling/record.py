"""What a Result holds about how its rows were gathered."""

from typing import TYPE_CHECKING

from reportgen.analyses.credit.record import Stability
from reportgen.records.decisions import DecisionOutcome
from reportgen.records.evidence.data import RowsDropped
from reportgen.records.findings import Evidence, Share
from reportgen.records.measures import Amount, Difference, Metric, Record

if TYPE_CHECKING:
    from reportgen.result import ModelResult


class Unscored(Record):
    """A binary task's rows that have a truth and no prediction."""

    rows: int
    positives: int
    positive_amount: Amount
    """Their weight, where rows are weighted."""
    recalls: dict[str, Metric] = {}
    """By model: its recall with these positives as misses."""


class Labelling(Record):
    """How a binary model's labelled rows differ from those without a truth."""

    flagged_share: float
    """The share labelled among the rows that it flags."""
    unflagged_share: float
    z: float
    """The largest gap between the two sets' scores, in standard errors."""
    recall: Metric | None
    """On all rows, each labelled one standing for its band of scores. None if a band has no labels."""


class Repeats(Record):
    """Seen in a sample of the rows."""

    column: str | None
    """None where whole rows recur, as after a join that fanned out."""
    rows_each: float


class TrainingColumn(Record):
    column: str
    part: str


class Level(Difference):
    """A class's share or, without a label, a mean: on the held-out rows minus on the training rows."""

    model: str | None
    """None for the truth."""
    label: str | None
    value: float
    training: float
    spread: float
    """The standard deviation of single rows."""


class SplitPart(Record):
    name: str
    held_out: bool
    rows: int
    truth: Metric | None
    """The share of positives, or the mean truth."""
    metrics: dict[str, dict[str, Metric]]
    """By model, then by metric."""


class Split(Record):
    column: str
    parts: list[SplitPart]
    training: str | None = None
    """The part that the held-out rows are set against."""
    gaps: dict[str, Difference] = {}
    """By model: its skill metric on the held-out rows minus on the training rows."""
    levels: list[Level] = []
    stability: list[Stability] = []
    """With the credit appendix."""


class RepeatedRows(Evidence):
    topic = "rows"
    undermines = "advice"
    section = "sampling"
    column: str | None
    rows_each: float
    option: str = "--cluster"


class TrainingRows(Evidence):
    topic = "rows"
    undermines = "numbers"
    severity, section, causes = "critical", "sampling", ("suspiciously_perfect", "poor_threshold")
    column: str
    part: str
    option: str = "--split"


class Overfit(Evidence):
    topic = "rows"
    section = "sampling"
    column: str
    metric: str
    value: float
    training: float


class SplitShift(Evidence):
    topic = "rows"
    section = "sampling"
    column: str
    of_truth: bool
    label: str | None
    value: float
    training: float

    def case(self) -> object:
        return self.of_truth, self.label, self.value > self.training


class UnscoredPositives(Evidence):
    topic = "rows"
    undermines = "advice"
    severity, section, causes = "critical", "sampling", ("rows_dropped",)
    rows: int
    positives: int
    share: Share
    """Of all the positives."""


class SelectiveTruth(Evidence):
    topic = "rows"
    undermines = "numbers"
    severity, section = "critical", "sampling"
    causes = (
        "rows_dropped",
        "poor_threshold",
        "class_imbalance",
        "threshold_outside_scores",
        "class_never_predicted",
        "accuracy_paradox",
    )
    flagged_share: Share
    unflagged_share: Share
    recall: float | None
    """Estimated for all rows. None where some scores have no labels."""
    low: float | None
    high: float | None


class UnansweredRows(Evidence):
    topic = "comparison"
    section, told_per_model = "sampling", True
    reference: str
    share: Share
    """Of the rows with a truth, those for which the model gave no prediction."""
    reference_share: Share
    answered: DecisionOutcome
    """The outcome on the rows that every model answers."""
    counted: DecisionOutcome
    """The outcome with each model's skipped rows counted against it."""

    def overturned(self, outcome: DecisionOutcome) -> DecisionOutcome:
        if self.counted == self.answered or outcome != self.answered:
            return outcome
        return "trade_off" if self.answered in ("better", "worse") else self.counted

    def explains(self, other: Evidence, model: "ModelResult") -> bool:
        return isinstance(other, RowsDropped) and all("prediction" in reason for reason in other.reasons)


class Giveaways(Record):
    """What reading tells measuring."""

    repeats: Repeats | None = None
    training_column: TrainingColumn | None = None
    held_out: list[str] = []
    """The parts of the split that lead the report."""
