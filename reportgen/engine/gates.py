"""Gates: conditions that a Result must meet."""

import math
import unicodedata
from collections.abc import Collection, Sequence
from typing import Any

from reportgen.engine.features import analyses, tasks
from reportgen.engine.metric import MetricDeclaration
from reportgen.engine.rules.rule import TOO_LITTLE
from reportgen.errors import InputError, named, suggestion
from reportgen.options.gates import ENDS, OPERATORS, Absence, GateCondition, Improvement, Limit, read_gate
from reportgen.records.findings import EVIDENCE
from reportgen.records.gates import FIRST_NIGHT, Gate, GateCheck
from reportgen.registry import TaskName
from reportgen.result import ModelResult, Result

_COUNTS = ("rows", "rows_dropped")


def parse_gates(texts: Sequence[str], task: TaskName | None, *, remembered: bool) -> list[GateCondition]:
    """Check all that can be checked without the data. `remembered` says that a history is kept."""
    return [_checked(read_gate(text), task, remembered) for text in texts]


def apply_gates(conditions: Sequence[GateCondition], result: Result) -> Result:
    """The result with each condition's outcome. A condition on no named model holds for every model.

    With a prevalence, metrics are taken at that rate.
    """
    return result.model_copy(
        update={"gates": [_gate(condition, result.in_production) for condition in conditions]}
    )


def _gate(condition: GateCondition, result: Result) -> Gate:
    if isinstance(condition, Limit):
        metric, checks = condition.metric, _limit_checks(condition, result)
    elif isinstance(condition, Improvement):
        metric, checks = None, _improvement_checks(condition, result)
    else:
        metric, checks = None, _absence_checks(condition, result)
    return Gate(
        rule=condition.text, passed=all(check.passed for check in checks), metric=metric, checks=checks
    )


def _checked(condition: GateCondition, task: TaskName | None, remembered: bool) -> GateCondition:
    if isinstance(condition, Limit):
        _check_limit(condition, task)
    if not isinstance(condition, Absence):
        return condition
    _known(condition.text, "finding", condition.code, EVIDENCE)
    if EVIDENCE[condition.code].topic == "change" and not remembered:
        raise InputError(
            f"The gate {named(condition.text)} needs earlier runs, which only 'reportgen run' keeps.", "gate"
        )
    return condition


def _check_limit(limit: Limit, task: TaskName | None) -> None:
    text, metric = limit.text, limit.metric
    declared = _declared(task)
    if (limit.model or "").rpartition(".")[2] in declared and metric not in (*declared, *_COUNTS):
        _known(text, "end of a range", metric, ENDS)
    _known(text, f"{task} metric" if task else "metric", metric, [*declared, *_COUNTS])
    if metric not in _COUNTS:
        _check_bounds(text, metric, limit.number, *declared[metric].bounds)
    elif limit.model or limit.percent or limit.end != "value":
        raise InputError(
            f"The gate {named(text)} counts rows, which all models share. Write '{metric}>=1000'.", "gate"
        )


def _check_bounds(text: str, metric: str, number: float, lowest: float, highest: float) -> None:
    """'false_positive_rate<=5' would otherwise pass for ever."""
    if not lowest <= number <= highest:
        bound = f"at least {lowest:g}" if number < lowest else f"at most {highest:g}"
        hint = f" For a percentage write {number:g}%." if highest == 1 < number <= 100 else ""
        raise InputError(f"The gate {named(text)} is out of range: {metric} is {bound}.{hint}", "gate")


def _known(text: str, kind: str, name: str, names: Collection[str]) -> None:
    if name not in names:
        raise InputError(
            f"In the gate {named(text)}, {named(name)} is no {kind}. {suggestion(name, names)}", "gate"
        )


def _models(condition: GateCondition, result: Result) -> list[ModelResult]:
    if condition.model is None:
        return result.models
    wanted = unicodedata.normalize("NFC", condition.model)
    found = [model for model in result.models if unicodedata.normalize("NFC", model.name) == wanted]
    if not found:
        nearest = suggestion(condition.model, (model.name for model in result.models))
        raise InputError(
            f"In the gate {named(condition.text)}, {named(condition.model)} is no model. {nearest}", "gate"
        )
    return found


def _limit_checks(limit: Limit, result: Result) -> list[GateCheck]:
    if limit.metric in _COUNTS:
        return [_compared(limit, None, getattr(result, limit.metric))]
    _known(limit.text, f"{result.task} metric", limit.metric, _declared(result.task))
    for appendix, analysis in analyses().items():
        if appendix not in result.appendices and limit.metric in (metric.name for metric in analysis.metrics):
            raise InputError(f"The gate {named(limit.text)} needs --appendix {appendix}.", "gate", "appendix")
    return [
        _challenged(limit, model, result)
        if limit.metric in model.metrics
        else GateCheck(model=model.name, value=None, passed=False, reason="absent")
        for model in _models(limit, result)
    ]


def _challenged(limit: Limit, model: ModelResult, result: Result) -> GateCheck:
    check = _compared(limit, model.name, getattr(model.metrics[limit.metric], limit.end))
    if not check.passed:
        return check
    if _is_distrusted(model.name, result):
        return check.model_copy(update={"passed": False, "reason": "distrusted"})
    for challenge, metrics in model.challenged.items():
        value = getattr(metrics[limit.metric], limit.end) if limit.metric in metrics else None
        if value is not None and not (harder := _compared(limit, model.name, value)).passed:
            return harder.model_copy(update={"challenge": challenge})
    return check


def _is_distrusted(model: str, result: Result) -> bool:
    about_rows = [f for f in result.findings if f.code in EVIDENCE and EVIDENCE[f.code].topic == "rows"]
    return result.model_copy(update={"findings": about_rows}).undermined("advice", model) is not None


def _compared(limit: Limit, model: str | None, value: float | None) -> GateCheck:
    if value is None:
        return GateCheck(model=model, value=None, passed=False, reason="undefined")
    # A value that is exactly the limit on paper may miss it by a rounding error.
    judged = limit.number if math.isclose(value, limit.number, rel_tol=1e-12) else value
    return GateCheck(model=model, value=value, passed=OPERATORS[limit.operator](judged, limit.number))


def _absence_checks(absence: Absence, result: Result) -> list[GateCheck]:
    owners = {None, *(model.name for model in _models(absence, result))}
    found = dict.fromkeys(f.model for f in result.findings if f.code == absence.code and f.model in owners)
    if found:
        return [GateCheck(model=model, value=None, passed=False) for model in found]
    check = next((check for check in result.checks if check.code == absence.code), None)
    if check and (check.status != "skipped" or check.reason == TOO_LITTLE.reason):
        return [GateCheck(model=absence.model, value=None, passed=True)]
    if check and check.reason in FIRST_NIGHT:
        return [GateCheck(model=absence.model, value=None, passed=True, reason="no_history")]
    return [GateCheck(model=absence.model, value=None, passed=False, reason="not_checked")]


def _improvement_checks(condition: Improvement, result: Result) -> list[GateCheck]:
    names = [model.name for model in _models(condition, result)]
    decisions = [decision for decision in result.decisions if decision.model in names]
    if not decisions:
        message = f"The gate {named(condition.text)} needs a model to set against the first, the reference."
        raise InputError(message, "gate")
    return [
        GateCheck(model=d.model, value=None, passed=False, reason="distrusted")
        if d.outcome == "better" and _is_distrusted(d.model, result)
        else GateCheck(model=d.model, value=None, passed=d.outcome == "better")
        for d in decisions
    ]


def _declared(task: TaskName | None) -> dict[str, MetricDeclaration[Any]]:
    """The metrics of this task or, while it is not known, of any."""
    possible = [each for each in tasks().values() if task in (None, each.name)]
    metrics = [metric for each in possible for metric in each.declared.values()]
    if any(each.has_positive for each in possible):
        metrics += [metric for analysis in analyses().values() for metric in analysis.metrics]
    return {metric.name: metric for metric in metrics}
