"""What to run, and where."""

from typing import Literal, Self

from reportgen.records.measures import Record

Action = Literal["switch", "retune", "keep", "withheld"]

Obstacle = Literal[
    "doubt",  # a finding undermines the numbers, or what may be done on them
    "no_skill",  # the model does not clearly beat having none
    "fault",  # it has another critical finding, and no threshold mends that
    "no_saving",  # it costs as much as having none
    "trade_off",  # the challenger is better overall, and worse somewhere
    "goals",  # no threshold meets them all
    "unassured",  # one does on these rows, which are too few to promise it for new ones
]

GoalStatus = Literal["assured", "marginal", "missed"]
"""The goals are met nine times in ten on new rows; they are met on these rows; or not even that."""


class Tie(Record):
    """Of the rows with exactly this score, this share is flagged, picked at random."""

    score: float
    share: float


class Saving(Record):
    """Against the reference as it runs today, on rows that did not choose the threshold."""

    value: float
    low: float | None = None
    high: float | None = None

    def less(self, amount: float) -> Self:
        return self.model_copy(update={name: own - amount for name, own in self if own is not None})


class Advice(Record):
    """The report's one instruction."""

    action: Action
    model: str
    """What to run. Unless the action is switch, the reference."""
    threshold: float | None = None
    """Where to run it. None if the model has no threshold."""
    tie: Tie | None = None
    """Where many rows share a score, what fills the rest of a goal. The threshold alone meets it too."""
    saving: Saving | None = None
    """None without costs, and where advice is withheld."""
    obstacle: Obstacle | None = None
    """What must be settled first, where advice is withheld."""


class Traffic(Record):
    """The real traffic."""

    rows: int
    period: Literal["hour", "day", "week", "month", "quarter", "year"]
