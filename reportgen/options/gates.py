"""How a gate is written. It is parsed, never evaluated as code."""

import operator
import re
from dataclasses import dataclass

from reportgen.errors import InputError

OPERATORS = {
    ">=": operator.ge,
    "≥": operator.ge,
    ">": operator.gt,
    "<=": operator.le,
    "≤": operator.le,
    "<": operator.lt,
    "==": operator.eq,
}

_NUMBER = r"[+-]?(?:[1-9]\d{0,2}(?:[,_]\d{3})+(?:\.\d*)?|\d+\.?\d*|\.\d+)(?:[eE][+-]?\d{1,2})?"

_LIMIT = re.compile(rf"([^<>=≤≥]+?|.+\.[A-Za-z_]\w*)\s*({'|'.join(OPERATORS)})\s*({_NUMBER})\s*(%?)")

_ABSENCE = re.compile(r"no\s+(.+)", re.IGNORECASE)

ENDS = ("low", "high")


@dataclass(frozen=True)
class Limit:
    """`[MODEL.]METRIC[.low|.high] >= NUMBER`, or a count of rows in place of the metric."""

    text: str
    model: str | None
    metric: str
    end: str
    operator: str
    number: float
    percent: bool


@dataclass(frozen=True)
class Absence:
    """`no [MODEL.]CODE`"""

    text: str
    model: str | None
    code: str


@dataclass(frozen=True)
class Improvement:
    """`[MODEL.]better`"""

    text: str
    model: str | None


GateCondition = Limit | Absence | Improvement


def read_gate(text: str) -> GateCondition:
    text = text.strip()
    if limit := _LIMIT.fullmatch(text):
        subject, comparison, digits, percent = limit.groups()
        path = subject.split(".")
        end = path.pop().lower() if len(path) > 1 and path[-1].lower() in ENDS else "value"
        metric, number = path.pop().lower(), float(digits.replace(",", "")) / (100 if percent else 1)
        return Limit(text, ".".join(path) or None, metric, end, comparison, number, bool(percent))
    if absence := _ABSENCE.fullmatch(text):
        model, _, code = absence[1].rpartition(".")
        return Absence(text, model or None, code.lower())
    model, _, word = text.rpartition(".")
    if word.lower() == "better":
        return Improvement(text, model or None)
    raise InputError(
        f"The gate {text!r} cannot be read. Write one condition per gate, such as 'recall>=0.8', "
        "'challenger.rmse<=12', 'recall.low>=0.7', 'rows>=1000', 'better' or 'no degraded'.",
        "gate",
    )
