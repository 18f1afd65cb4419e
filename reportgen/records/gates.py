"""What a Result holds about gates."""

from typing import Literal

from reportgen.records.measures import Record

Challenge = Literal[
    "unanswered",  # with the rows that the model skipped counted against it
    "newest",  # on the newest rows, where it fades
]

GateReason = Literal[
    "undefined",  # the value, or that end of its range, does not exist
    "absent",  # the model lacks the input for this metric, as ROC AUC without scores
    "not_checked",  # the finding's rule was skipped, or does not apply to this evaluation
    "distrusted",  # a finding says that the rows do not mean what they seem to
    "no_history",  # the one reason beside a pass: on a first night there is nothing to be worse than
]


class GateCheck(Record):
    """A gate applied to one model, or to the data when `model` is None."""

    model: str | None
    value: float | None
    """None when the value is undefined, and for a 'no CODE' gate."""
    passed: bool
    reason: GateReason | None = None
    """Why there was nothing to judge."""
    challenge: Challenge | None = None
    """Under which the value was had, if it passes only as the rows stand."""


class Gate(Record):
    rule: str
    passed: bool
    metric: str | None = None
    """What the checks' values measure: a metric, `rows` or `rows_dropped`. None for a 'no CODE' gate."""
    checks: list[GateCheck] = []


FIRST_NIGHT = ("no_history", "few_usual_nights", "truth_not_due")
"""The reasons for a skip that mean there is nothing yet to compare with."""
