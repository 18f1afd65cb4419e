"""What a Result holds about how its rows were gathered."""

from typing import TYPE_CHECKING

from reportgen.analyses.credit.record import Stability
from reportgen.records.decisions import DecisionOutcome
from reportgen.records.evidence.data import RowsDropped
from reportgen.records.findings import Evidence, Share
from reportgen.records.measures import Amount, Difference, Metric, Record

if TYPE_CHECKING:
    from reportgen.result import ModelResult

from typing import Literal

from reportgen.records.measures import Severity
from reportgen.records.source import Doubt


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


class Selection(Record):
    """How the share of rows with a truth varies with what a model said, over up to ten bands."""

    least: float
    most: float
    z: float
    """The largest gap between the labelled and the other rows, in standard errors."""
    accuracy: Metric | None = None
    """On all rows, each labelled one standing for its band. Only for classes, with labels in each band."""


class CutOff(Record):
    """Where a binary model's probabilities stop abruptly."""

    score: float
    side: Literal["above", "below"]
    """On which there are no rows."""


class Shared(Record):
    column: str
    share: float
    """Of the held-out rows, those whose value also occurs in the other parts."""


class Repeats(Record):
    """Seen in a sample of the rows."""

    column: str | None
    """None where whole rows recur, as after a join that fanned out."""
    rows_each: float
    allowed_for: bool = False
    oversampled: bool = False
    """Whether one class was copied, so that the production rate is the share among the distinct rows."""


class TrainingColumn(Record):
    column: str
    part: str
    left_out: bool = False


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
    shared: list[Shared] | None = None
    """For each column that could show a leak. None where that was not looked for."""
    stability: list[Stability] = []
    """With the credit appendix."""


class RepeatedRows(Evidence):
    topic = "rows"
    undermines = "advice"
    section = "sampling"
    column: str | None
    rows_each: float
    option: str = "--cluster"
    allowed_for: bool = False
    oversampled: bool = False

    def graded(self) -> Severity:
        return "info" if self.allowed_for else self.severity


class TrainingRows(Evidence):
    topic = "rows"
    undermines = "numbers"
    severity, section = "critical", "sampling"
    column: str
    part: str
    option: str = "--split"
    left_out: bool = False

    def graded(self) -> Severity:
        return "info" if self.left_out else self.severity

    def explains(self, other: Evidence, model: "ModelResult") -> bool:
        return not self.left_out and other.code in ("suspiciously_perfect", "poor_threshold")


class LeakySplit(Evidence):
    topic = "rows"
    undermines = "numbers"
    severity, section, causes = "critical", "sampling", ("suspiciously_perfect", "poor_threshold")
    column: str
    share: Share


class ByToken(Evidence):
    topic = "rows"
    severity = "info"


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
    flagged_share: Share | None = None
    unflagged_share: Share | None = None
    recall: float | None = None
    """Estimated for all rows. None where some scores have no labels."""
    low: float | None = None
    high: float | None = None
    selection: Selection | None = None
    """In place of those, for a model without a threshold, and for weighted rows."""
    cut_off: CutOff | None = None
    """In place of those, where the file holds no rows beyond some score."""

    def case(self) -> object:
        return self.selection is None, self.cut_off is None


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
    shared: list[Shared] | None = None
    other_kind: Doubt | None = None
