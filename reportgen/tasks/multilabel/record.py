"""What a Result holds about sets of labels beyond each label's metrics, and the findings about them."""

from reportgen.records.evidence.models import LabelsEvidence
from reportgen.records.findings import Evidence
from reportgen.records.measures import Amount, Record


class Swap(Record):
    """Rows in which one label was missed and another was wrongly given."""

    missed: str
    given: str
    amount: Amount
    share: float
    """Of the rows in which the first was missed."""


class Tagging(Record):
    found: Amount
    """This and the next two count each label of each row."""
    missed: Amount
    wrong: Amount
    swaps: list[Swap]
    """The commonest first."""
    unknown: dict[str, int]
    """The labels that it gives and the truth never has, with their rows."""


class LabelsNeverFound(LabelsEvidence):
    section, of_threshold = "labels", True


class UnknownLabels(LabelsEvidence): ...


class RareLabels(Evidence):
    topic, section = "data", "labels"
    rare: int
    labels: int
    limit: int
