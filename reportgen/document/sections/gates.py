"""Every gate and every check, with its outcome."""

from reportgen.document.blocks import Block, Cell, Facts, Table, cells
from reportgen.document.text.checks import checks
from reportgen.document.text.gates import gate_outcome, requirement
from reportgen.document.text.subject import Subject


def gates(subject: Subject) -> list[Block]:
    say = subject.say
    passed, failed = Cell(say("gates.passed"), style="better"), Cell(say("gates.failed"), style="worse")
    rows = [
        [
            Cell(requirement(subject, gate), gate.rule),
            passed if gate.passed else failed,
            Cell(gate_outcome(subject, gate, gate.checks)),
        ]
        for gate in sorted(subject.result.gates, key=lambda gate: gate.passed)
    ]
    head = cells(say("column.gate"), say("column.verdict"), say("column.measured"))
    return [Table("", head, rows)] if rows else []


def all_checks(subject: Subject) -> list[Block]:
    """Page 1 names all but the passed ones."""
    listed = [
        (subject.say(f"status.{status}"), " · ".join(texts))
        for status, texts in checks(subject, brief=False).items()
        if status == "passed" or subject.in_full("checks")
    ]
    return [Facts(listed)] if listed else []
