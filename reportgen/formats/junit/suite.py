"""The gates as JUnit XML."""

from xml.etree.ElementTree import Element, SubElement, indent, tostring

from reportgen.characters import one_line
from reportgen.document.text.gates import gate_outcome, requirement
from reportgen.document.text.subject import Subject
from reportgen.records.gates import Gate


def suite(subject: Subject) -> bytes:
    cases = [_case(subject, gate) for gate in subject.result.gates]
    totals = {
        "name": one_line(subject.result.name),
        "tests": str(len(cases)),
        "failures": str(sum(case.find("failure") is not None for case in cases)),
        "errors": "0",
    }
    skipped = sum(case.find("skipped") is not None for case in cases)
    root = Element("testsuites", totals)
    SubElement(root, "testsuite", totals, skipped=str(skipped)).extend(cases)
    indent(root)
    return bytes(tostring(root, "utf-8", xml_declaration=True)) + b"\n"


def _case(subject: Subject, gate: Gate) -> Element:
    """Named by the rule as it was typed, so that a server can follow it between runs and languages."""
    say = subject.say
    case = Element("testcase", classname=one_line(subject.result.name), name=one_line(gate.rule))
    rule, outcome = requirement(subject, gate), gate_outcome(subject, gate, gate.checks)
    if not gate.passed:
        told = one_line(say.sentences(say("gates.failed_title", rule=rule), outcome))
        SubElement(case, "failure", message=told, type="gate").text = told
    elif gate.checks and all(check.reason for check in gate.checks):  # let through with nothing to judge
        SubElement(case, "skipped", message=one_line(outcome))
    else:
        told = say.sentences(say("format.sentence", text=rule), outcome)
        SubElement(case, "system-out").text = one_line(told)
    return case
