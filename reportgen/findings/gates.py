"""Gates: conditions that a Result must meet. They are parsed, never evaluated as code."""

import math
import operator
import re
import unicodedata
from collections.abc import Collection, Sequence
from dataclasses import dataclass

from reportgen import findings
from reportgen.config.reading import Task
from reportgen.errors import InputError, suggestion
from reportgen.findings import history
from reportgen.metrics.catalog import METRICS
from reportgen.result.nightly import Gate, GateCheck
from reportgen.result.report import ModelResult, Result

_COUNTS = ("rows", "rows_dropped")
_ENDS = ("low", "high")
_OPERATORS = {
    ">=": operator.ge,
    "≥": operator.ge,
    ">": operator.gt,
    "<=": operator.le,
    "≤": operator.le,
    "<": operator.lt,
    "==": operator.eq,
}
_NUMBER = r"[+-]?(?:[1-9]\d{0,2}(?:[,_]\d{3})+(?:\.\d*)?|\d+\.?\d*|\.\d+)(?:[eE][+-]?\d{1,2})?"
_LIMIT = re.compile(rf"([^<>=≤≥]+?)\s*({'|'.join(_OPERATORS)})\s*({_NUMBER})\s*(%?)")
_ABSENCE = re.compile(r"no\s+(.+)", re.IGNORECASE)
_HISTORY_CODES = tuple(rule.code for rule in history.RULES)


@dataclass(frozen=True)
class Limit:
    """`[MODEL.]METRIC[.low|.high] >= NUMBER`, or a count of rows in place of the metric."""

    text: str
    model: str | None
    metric: str
    end: str
    operator: str
    number: float


@dataclass(frozen=True)
class Absence:
    """`no [MODEL.]CODE`"""

    text: str
    model: str | None
    code: str


Condition = Limit | Absence


def parse_gates(texts: Sequence[str], task: Task | None, *, remembered: bool) -> list[Condition]:
    """Check all that can be checked without the data. `remembered` says that a history is kept."""
    return [_parse(text.strip(), task, remembered) for text in texts]


def apply_gates(conditions: Sequence[Condition], result: Result) -> Result:
    """The result with each condition's outcome. A condition on no named model holds for every model."""
    return result.model_copy(update={"gates": [_gate(condition, result) for condition in conditions]})


def _gate(condition: Condition, result: Result) -> Gate:
    if isinstance(condition, Limit):
        metric, checks = condition.metric, _limit_checks(condition, result)
    else:
        metric, checks = None, _absence_checks(condition, result)
    return Gate(
        rule=condition.text, passed=all(check.passed for check in checks), metric=metric, checks=checks
    )


def _parse(text: str, task: Task | None, remembered: bool) -> Condition:
    if limit := _LIMIT.fullmatch(text):
        return _parse_limit(text, limit, task)
    absence = _ABSENCE.fullmatch(text)
    if absence is None:
        raise InputError(
            f"The gate {text!r} cannot be read. Write one condition per gate, such as 'recall>=0.8', "
            "'challenger.rmse<=12', 'recall.low>=0.7', 'rows>=1000' or 'no degraded'."
        )
    model, _, code = absence[1].rpartition(".")
    code = _known(text, "finding", code, [*(rule.code for rule in findings.RULES), *_HISTORY_CODES])
    if code in _HISTORY_CODES and not remembered:
        raise InputError(f"The gate {text!r} needs earlier runs, which only 'reportgen run' keeps.")
    return Absence(text, model or None, code)


def _parse_limit(text: str, parts: re.Match[str], task: Task | None) -> Limit:
    subject, comparison, digits, percent = parts.groups()
    path = subject.split(".")
    end = path.pop().lower() if len(path) > 1 and path[-1].lower() in _ENDS else "value"
    declared = {
        name: metric for kind in ([task] if task else METRICS) for name, metric in METRICS[kind].items()
    }
    if len(path) > 1 and path[-2] in declared and path[-1].lower() not in (*declared, *_COUNTS):
        _known(text, "end of a range", path[-1], _ENDS)
    metric = _known(text, f"{task} metric" if task else "metric", path.pop(), [*declared, *_COUNTS])
    number = float(digits.replace(",", "")) / (100 if percent else 1)
    if metric in _COUNTS:
        if path or percent or end != "value":
            raise InputError(
                f"The gate {text!r} counts rows, which all models share. Write '{metric}>=1000'."
            )
    else:
        _check_bounds(text, metric, number, *declared[metric].bounds)
    return Limit(text, ".".join(path) or None, metric, end, comparison, number)


def _check_bounds(text: str, metric: str, number: float, lowest: float, highest: float) -> None:
    """'false_positive_rate<=5' would otherwise pass for ever."""
    if not lowest <= number <= highest:
        bound = f"at least {lowest:g}" if number < lowest else f"at most {highest:g}"
        hint = f" For a percentage write {number:g}%." if highest == 1 < number <= 100 else ""
        raise InputError(f"The gate {text!r} is out of range: {metric} is {bound}.{hint}")


def _known(text: str, kind: str, name: str, names: Collection[str]) -> str:
    if name.lower() not in names:
        raise InputError(f"In the gate {text!r}, {name!r} is no {kind}. {suggestion(name, names)}")
    return name.lower()


def _models(condition: Condition, result: Result) -> list[ModelResult]:
    if condition.model is None:
        return result.models
    wanted = unicodedata.normalize("NFC", condition.model)
    named = [model for model in result.models if unicodedata.normalize("NFC", model.name) == wanted]
    if not named:
        nearest = suggestion(condition.model, (model.name for model in result.models))
        raise InputError(f"In the gate {condition.text!r}, {condition.model!r} is no model. {nearest}")
    return named


def _limit_checks(limit: Limit, result: Result) -> list[GateCheck]:
    if limit.metric in _COUNTS:
        return [_compared(limit, None, getattr(result, limit.metric))]
    _known(limit.text, f"{result.task} metric", limit.metric, METRICS[result.task])
    return [
        _compared(limit, model.name, getattr(model.metrics[limit.metric], limit.end))
        if limit.metric in model.metrics
        else GateCheck(model=model.name, value=None, passed=False, reason="absent")
        for model in _models(limit, result)
    ]


def _compared(limit: Limit, model: str | None, value: float | None) -> GateCheck:
    if value is None:
        return GateCheck(model=model, value=None, passed=False, reason="undefined")
    # A value that is exactly the limit on paper may miss it by a rounding error.
    judged = limit.number if math.isclose(value, limit.number, rel_tol=1e-12) else value
    return GateCheck(model=model, value=value, passed=_OPERATORS[limit.operator](judged, limit.number))


def _absence_checks(absence: Absence, result: Result) -> list[GateCheck]:
    owners = {None, *(model.name for model in _models(absence, result))}
    found = dict.fromkeys(f.model for f in result.findings if f.code == absence.code and f.model in owners)
    if found:
        return [GateCheck(model=model, value=None, passed=False) for model in found]
    check = next((check for check in result.checks if check.code == absence.code), None)
    if check and check.status != "skipped":
        return [GateCheck(model=absence.model, value=None, passed=True)]
    if check and check.reason in history.FIRST_NIGHT:
        return [GateCheck(model=absence.model, value=None, passed=True, reason="no_history")]
    return [GateCheck(model=absence.model, value=None, passed=False, reason="not_checked")]
