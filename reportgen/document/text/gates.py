"""Gates in the reader's words."""

from reportgen.document.blocks import Note
from reportgen.document.text.checks import check_name
from reportgen.document.text.subject import Subject
from reportgen.options.gates import Absence, Improvement, Limit, read_gate
from reportgen.records.gates import Gate, GateCheck

_COMPARISONS = {">=": "at_least", "≥": "at_least", ">": "over", "<=": "at_most", "≤": "at_most", "<": "under"}


def failed_gates(subject: Subject) -> list[Note]:
    return [_failure(subject, gate) for gate in subject.result.gates if not gate.passed]


def _failure(subject: Subject, gate: Gate) -> Note:
    """A required check is told by what it found: "not met: No decline" would read as good news."""
    say, condition = subject.say, read_gate(gate.rule)
    failed = [check for check in gate.checks if not check.passed]
    if not isinstance(condition, Absence):
        title = say("gates.failed_title", rule=requirement(subject, gate))
        return Note("critical", title, gate_outcome(subject, gate, failed, 4))
    if any(check.reason for check in failed):
        title = say("gates.unchecked_title", topic=check_name(subject, condition.code, "topic"))
        return Note("critical", title, say("gates.unchecked_body"))
    title = say("gates.found_title", finding=check_name(subject, condition.code, "flagged"))
    models = [check.model for check in failed if check.model and subject.several]
    return Note(
        "critical", title, say("gates.found_in", models=subject.quoted_list(models)) if models else ""
    )


def gate_outcome(subject: Subject, gate: Gate, checks: list[GateCheck], most: int | None = None) -> str:
    say, told = subject.say, []
    for check in checks[:most]:
        text = _gate_value(subject, gate, check)
        if check.model and subject.several:
            text = subject.of_model(subject.model(check.model), text)
        elif check.value is not None and not check.reason:
            text = say("gates.measured", value=text)
        told.append(say(f"gate_challenge.{check.challenge}", text=text) if check.challenge else text)
    hidden = [say("format.more", n=len(checks) - len(told))] if len(told) < len(checks) else []
    return say("format.sentence", text=say("format.between_items").join(told + hidden))


def _gate_value(subject: Subject, gate: Gate, check: GateCheck) -> str:
    say, condition = subject.say, read_gate(gate.rule)
    if check.reason:
        return say(f"gate_reason.{check.reason}")
    if isinstance(condition, Improvement):
        outcome = next(each.outcome for each in subject.decisions if each.model == check.model)
        return say(f"decision.outcome.{outcome}")
    if isinstance(condition, Absence):
        return check_name(subject, condition.code, "passed" if check.passed else "flagged")
    if (value := check.value) is None:  # an earlier release stored no reason
        return say("gate_reason.undefined")
    if say.unit(condition.metric) == "money":
        return say.numbers.money(value, 2)
    if _is_share(subject, condition):
        return say.numbers.apart("percent", [value, condition.number])[0]
    if value.is_integer():
        return say.numbers.count(value)
    # With the digits that tell the value from the limit.
    return say.numbers.apart("quantity" if abs(value) >= 1 else "index", [value, condition.number])[0]


def requirement(subject: Subject, gate: Gate) -> str:
    say, condition = subject.say, read_gate(gate.rule)
    if isinstance(condition, Improvement):
        text = say("gates.better", reference=subject.quoted(subject.result.models[0].name))
    elif isinstance(condition, Absence):
        text = check_name(subject, condition.code, "passed")
    else:
        name, number = condition.metric, condition.number
        limit = f"{number * 100:.10g}%" if _is_share(subject, condition) else f"{number:,.10g}"
        counted = say.has(f"gates.{name}")
        what = say(f"gates.{condition.end}", metric=say(f"gates.{name}") if counted else say.metric(name))
        limit = say.numbers.money(number, 2) if say.unit(name) == "money" else limit
        text = say(f"gates.{_COMPARISONS.get(condition.operator, 'exactly')}", what=what, limit=limit)
        text = say("gates.in_production", text=text) if subject.result.prevalence and not counted else text
        if subject.result.advised and name in _moved_metrics(subject):
            text = say("today.gate", text=text)
    return (
        say("gates.for_model", text=text, model=subject.quoted(condition.model)) if condition.model else text
    )


def _is_share(subject: Subject, limit: Limit) -> bool:
    return limit.percent or subject.say.unit(limit.metric) == "percent"


def _moved_metrics(subject: Subject) -> set[str]:
    """A limit is judged where the model runs now. Our advice can neither pass it nor fail it."""
    pairs = zip(subject.today.result.models, subject.moved.result.models, strict=True)
    return {
        name
        for now, then in pairs
        for name, metric in then.metrics.items()
        if metric != now.metrics.get(name)
    }
