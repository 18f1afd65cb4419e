"""How a rule is declared, and what it can say."""

import inspect
from collections.abc import Callable, Iterable
from dataclasses import dataclass
from typing import Any

from reportgen.result.report import Check, Finding, ModelResult, Result, Severity


class Flagged:
    """Something to tell the reader. A severity given here replaces the rule's."""

    def __init__(self, severity: Severity | None = None, /, **evidence: Any) -> None:
        self.severity = severity
        self.evidence = evidence


@dataclass(frozen=True)
class Passed:
    """Checked, and nothing is wrong."""


@dataclass(frozen=True)
class Skipped:
    """Could not be checked. The reason is a key in the message catalogs."""

    reason: str


Outcome = Flagged | Passed | Skipped | list[Flagged] | None
"""None: the rule does not apply to this kind of evaluation. An empty list passes."""


@dataclass(frozen=True)
class Rule:
    code: str
    severity: Severity
    description: str
    outcomes: Callable[..., Iterable[tuple[str | None, Outcome]]]
    """The outcome for each model's name, or for None when the rule is about the data."""


def data_rule(severity: Severity) -> Callable[[Callable[..., Outcome]], Rule]:
    """Declare a rule of (result, *context). Its name is the code, and its docstring goes into the docs."""

    def declare(test: Callable[..., Outcome]) -> Rule:
        def outcomes(result: Result, *context: Any) -> list[tuple[str | None, Outcome]]:
            return [(None, test(result, *context))]

        return Rule(test.__name__, severity, inspect.getdoc(test) or "", outcomes)

    return declare


def model_rule(severity: Severity) -> Callable[[Callable[..., Outcome]], Rule]:
    """Declare a rule of (model, result, *context) that is applied to each model."""

    def declare(test: Callable[..., Outcome]) -> Rule:
        def outcomes(result: Result, *context: Any) -> list[tuple[str | None, Outcome]]:
            models: list[ModelResult] = result.models
            return [(model.name, test(model, result, *context)) for model in models]

        return Rule(test.__name__, severity, inspect.getdoc(test) or "", outcomes)

    return declare


def apply_rules(rules: Iterable[Rule], result: Result, *context: Any) -> Result:
    """The result with these rules' findings and checks added to those it has."""
    findings, checks = list(result.findings), list(result.checks)
    for rule in rules:
        outcomes = [pair for pair in rule.outcomes(result, *context) if pair[1] is not None]
        found = [
            Finding(
                code=rule.code, severity=flag.severity or rule.severity, model=name, evidence=flag.evidence
            )
            for name, outcome in outcomes
            for flag in (outcome if isinstance(outcome, list) else [outcome])
            if isinstance(flag, Flagged)
        ]
        reasons = [outcome.reason for _, outcome in outcomes if isinstance(outcome, Skipped)]
        findings += found
        if found:
            checks.append(Check(code=rule.code, status="flagged"))
        elif len(reasons) < len(outcomes):
            checks.append(Check(code=rule.code, status="passed"))
        elif reasons:
            checks.append(Check(code=rule.code, status="skipped", reason=reasons[0]))
    findings.sort(key=lambda finding: ("critical", "warning", "info").index(finding.severity))
    return result.model_copy(update={"findings": findings, "checks": checks})
