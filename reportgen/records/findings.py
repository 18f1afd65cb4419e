"""How a finding is declared and stored."""

import re
from typing import TYPE_CHECKING, Annotated, ClassVar, get_args

from reportgen.records.decisions import DecisionOutcome
from reportgen.records.measures import Record, Severity

if TYPE_CHECKING:
    from reportgen.result import ModelResult

from typing import TYPE_CHECKING, Literal

from pydantic import JsonValue

Share = Annotated[float, "share"]

ClassLabel = Annotated[str, "class"]
"""Fields of these types are worded as percentages, and by the report's names for the classes."""

Topic = Literal["change", "rows", "skill", "comparison", "groups", "threshold", "data", "predictions"]
"""What a finding is about. Within a severity, findings are told in this order."""
Undermined = Literal["reading", "numbers", "advice"]
"""The numbers may say the opposite of the truth; they do not mean what they seem to; or they are too doubtful
to act on. Each includes the next."""

EVIDENCE: dict[str, type["Evidence"]] = {}


class Evidence(Record):
    """The code is the class's name, in snake case."""

    code: ClassVar[str]
    topic: ClassVar[Topic] = "predictions"
    severity: ClassVar[Severity] = "warning"
    undermines: ClassVar[Undermined | None] = None
    overturns: ClassVar[dict[DecisionOutcome, DecisionOutcome]] = {}
    """What becomes of the decision on its model. The catalog's `outcome` for it then says why."""
    section: ClassVar[str | None] = None
    """Where to read more."""
    causes: ClassVar[tuple[str, ...]] = ()
    """The codes that it explains, which are then not told on their own."""
    of_threshold: ClassVar[bool] = False
    """Whether it depends on a model's threshold. So does any whose `metric` does."""
    told_per_model: ClassVar[bool] = False
    """Otherwise the models that share it are told as one."""

    def __init_subclass__(cls) -> None:
        if not cls.__name__.endswith("Evidence"):  # those are bases for others
            cls.code = re.sub(r"\B([A-Z])", r"_\1", cls.__name__).lower()
            EVIDENCE[cls.code] = cls

    def graded(self) -> Severity:
        """The severity of this case."""
        return self.severity

    def overturned(self, outcome: DecisionOutcome) -> DecisionOutcome:
        """What this case makes of the decision on its model."""
        return self.overturns.get(outcome, outcome)

    @property
    def objects(self) -> bool:
        """Whether this case can change a decision."""
        return any(self.overturned(outcome) != outcome for outcome in get_args(DecisionOutcome))

    def explains(self, other: "Evidence", model: "ModelResult") -> bool:
        return other.code in self.causes

    def of_slice(self) -> tuple[str, str] | None:
        """The column and the value of the slice that it is about."""
        return None

    def case(self) -> object:
        """Only findings of the same case are told as one: not, say, biases of opposite signs."""
        return None


class Finding(Record):
    code: str
    severity: Severity
    model: str | None = None
    evidence: dict[str, JsonValue] = {}
    """With `threshold`, if it depends on one."""
    setting: Literal["today", "advised"] | None = None
    """At which threshold it was found, if it depends on one and the advice moves that."""

    @property
    def typed(self) -> Evidence | None:
        """None for a code that a newer reportgen stored."""
        return EVIDENCE[self.code].model_validate(self.evidence) if self.code in EVIDENCE else None


class Check(Record):
    """A rule's outcome over all models, so that silence never looks like approval."""

    code: str
    status: Literal["passed", "flagged", "skipped"]
    reason: str | None = None
    """Why it was skipped. With `too_little_data` it ran, but could not have seen a large fault."""
