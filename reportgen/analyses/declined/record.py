"""What a Result holds about the cases that a classifier answers."""

from reportgen.records.measures import Metric, Record


class ClassAnswers(Record):
    label: str
    rows: int
    """Answered or not."""
    share: Metric


class Answers(Record):
    """Of the rows with a truth, those that have a prediction and reach any threshold of confidence."""

    share: Metric
    per_class: list[ClassAnswers]
    """The least answered first."""
