"""Findings, gates and checks in the order of telling. Findings with one cause are told as one."""

import re
from dataclasses import replace

from reportgen.rendering.advice import advice
from reportgen.rendering.blocks import Note
from reportgen.rendering.findings import tell
from reportgen.rendering.numbers import Style
from reportgen.rendering.subject import Subject
from reportgen.rendering.wording import shorten
from reportgen.result.nightly import Gate, GateCheck
from reportgen.result.report import Finding

_EXPLAINS = {
    "one_class_only": {"few_examples", "class_never_predicted", "threshold_outside_scores"},
    "worse_than_chance": {"no_skill", "miscalibrated", "accuracy_paradox", "weak_slice"},
    "accuracy_paradox": {"class_imbalance"},
    "threshold_outside_scores": {"class_never_predicted", "poor_threshold"},
}
_LEVELS = ("critical", "warning", "advice", "info")
_SLICED = ("weak_slice", "slice_regression")


def story(subject: Subject) -> list[Note]:
    """Worst first."""
    findings = subject.result.findings
    groups: dict[tuple[object, ...], list[Finding]] = {}
    for finding in findings:
        if not any(_explains(subject, cause, finding) for cause in findings):
            groups.setdefault(_topic(finding), []).append(finding)
    notes = [_note(subject, group) for group in groups.values()]
    notes += [
        replace(n, title=subject.of_model(subject.focus, n.title)) for n in advice(subject, subject.focus)
    ]
    return sorted(notes, key=lambda note: _LEVELS.index(note.level))


def _explains(subject: Subject, cause: Finding, effect: Finding) -> bool:
    if None not in (cause.model, effect.model) and cause.model != effect.model:
        return False
    if (cause.code, effect.code) == ("slice_regression", "weak_slice"):
        return all(cause.evidence[key] == effect.evidence[key] for key in ("column", "slice"))
    if (cause.code, effect.code) == ("accuracy_paradox", "class_never_predicted"):
        return subject.result.task == "binary"
    if (cause.code, effect.code) == ("accuracy_paradox", "no_skill"):
        # Without scores, a binary model that finds nothing has no skill for that very reason.
        return (
            cause.severity == "critical"
            and subject.result.task == "binary"
            and not subject.model(cause.model).score_kind
        )
    return effect.code in _EXPLAINS.get(cause.code, ())


def _topic(finding: Finding) -> tuple[object, ...]:
    own = finding.model if finding.code in ("slice_regression", "degraded") else None
    return finding.code, finding.severity, own


def _note(subject: Subject, group: list[Finding]) -> Note:
    """One finding in full, with the other slices, labels and models that share it named."""
    say = subject.say
    lead = next((finding for finding in group if finding.model == subject.focus.name), group[0])
    note, also = tell(subject, lead), []
    siblings = [finding for finding in group if finding.model == lead.model and finding is not lead]
    if siblings and lead.code in _SLICED:
        places = (subject.slice_name(str(f.evidence["column"]), str(f.evidence["slice"])) for f in siblings)
        also.append(say("finding.also_slices", slices=say.listed(places, 2)))
    elif siblings:
        also.append(say("finding.also_more", n=len(siblings)))
    if others := dict.fromkeys(f.model for f in group if f.model and f.model != lead.model):
        also.append(say("finding.also_models", models=subject.quoted_list(others)))
    title = subject.of_model(subject.model(lead.model), note.title) if lead.model else note.title
    return replace(note, title=title, body=say.sentences(note.body, *also))


def failed_gates(subject: Subject) -> list[Note]:
    return [
        Note(
            "critical",
            subject.say("gates.failed_title", rule=shorten(gate.rule, 30)),
            gate_outcome(subject, gate, [check for check in gate.checks if not check.passed], 4),
        )
        for gate in subject.result.gates
        if not gate.passed
    ]


def gate_outcome(subject: Subject, gate: Gate, checks: list[GateCheck], most: int | None = None) -> str:
    say, told = subject.say, []
    for check in checks[:most]:
        text = _gate_value(subject, gate, check)
        if check.model and subject.several:
            text = subject.of_model(subject.model(check.model), text)
        elif check.value is not None and not check.reason:
            text = say("gates.value", value=text)
        told.append(text)
    hidden = [say("format.more", n=len(checks) - len(told))] if len(told) < len(checks) else []
    return say("format.sentence", text=say("format.between_items").join(told + hidden))


def _gate_value(subject: Subject, gate: Gate, check: GateCheck) -> str:
    say = subject.say
    if check.reason:
        return say(f"gate_reason.{check.reason}")
    if check.value is None:
        code = re.split(r"[.\s]", gate.rule)[-1].lower()
        return _check_name(subject, code, "passed" if check.passed else "flagged")
    if check.value.is_integer() and "%" not in gate.rule:
        return say.numbers.count(check.value)
    # In the limit's own notation, and with the digits that tell the value from it.
    style: Style = "percent" if gate.rule.endswith("%") else "quantity"
    written = re.split(r"[<>=≥≤]", gate.rule)[-1].replace(",", "").rstrip("% ")
    limit = float(written) / (100 if style == "percent" else 1)
    return say.numbers.apart(style, [check.value, limit])[0]


def _check_name(subject: Subject, code: str, wording: str) -> str:
    key = f"check.{code}.{wording}"
    return subject.say(key) if subject.say.has(key) else code


def checks(subject: Subject) -> dict[str, list[str]]:
    """The checks by status, with those that nobody asked for among the skipped."""
    say, result = subject.say, subject.result
    told: dict[str, list[str]] = {"flagged": [], "passed": [], "skipped": []}
    skipped: dict[str, list[str]] = {}
    for check in result.checks:
        text = _check_name(subject, check.code, "topic" if check.status == "skipped" else check.status)
        (
            skipped.setdefault(check.reason or "", []) if check.status == "skipped" else told[check.status]
        ).append(text)
    if not result.slice_columns:
        skipped["no_slices"] = [say("check.weak_slice.topic")]
    if not any(check.code == "degraded" for check in result.checks):
        skipped.setdefault("no_history", []).append(say("check.degraded.topic"))
    for reason, topics in skipped.items():
        why = say(f"skipped.{reason}") if say.has(f"skipped.{reason}") else reason
        text = say("format.aside", text=say.listed(topics), aside=why)
        told["skipped"].append(text[0].upper() + text[1:])
    if passed := sum(gate.passed for gate in result.gates):
        told["passed"].insert(0, say("gates.passed_count", n=passed))
    return {status: texts for status, texts in told.items() if texts}
