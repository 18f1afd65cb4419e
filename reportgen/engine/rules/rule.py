"""How a rule is declared, and what it can say."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from functools import partial
from typing import Any, get_args

from reportgen.records.findings import Check, Evidence, Finding
from reportgen.records.measures import Severity
from reportgen.result import Result


@dataclass(frozen=True)
class Passed:
    """Checked, and nothing is wrong."""


@dataclass(frozen=True)
class Skipped:
    """Could not be checked. The reason is a key in the message catalogs."""

    reason: str


TOO_LITTLE = Skipped("too_little_data")
"""Nothing was found, but a large fault could have gone unseen. Its gate passes, as nothing was found."""

Judgement = Evidence | Sequence[Evidence] | Passed | Skipped | None
"""None: the rule does not apply to this kind of evaluation. An empty list passes."""


@dataclass(frozen=True)
class Rule:
    """The test's name is the code of its finding, and its docstring goes into the docs."""

    test: Callable[..., Judgement]
    per_model: bool

    @property
    def code(self) -> str:
        return self.test.__name__

    def judgements(self, result: Result, *context: Any) -> list[tuple[str | None, Judgement]]:
        """By the model's name, or by None when the rule is about the data."""
        if self.per_model:
            return [(model.name, self.test(model, result, *context)) for model in result.models]
        return [(None, self.test(result, *context))]


data_rule = partial(Rule, per_model=False)
"""Declare a rule of (result, *context)."""

model_rule = partial(Rule, per_model=True)
"""Declare a rule of (model, result, *context) that is applied to each model."""


def apply_rules(rules: Iterable[Rule], result: Result, *context: Any) -> Result:
    """The result with these rules' findings and checks added to those it has."""
    findings, checks = list(result.findings), list(result.checks)
    for rule in rules:
        judgements = [pair for pair in rule.judgements(result, *context) if pair[1] is not None]
        found = [
            Finding(code=each.code, severity=each.graded(), model=name, evidence=each.model_dump(mode="json"))
            for name, judgement in judgements
            for each in (judgement if isinstance(judgement, list) else [judgement])
            if isinstance(each, Evidence)
        ]
        reasons = [judgement.reason for _, judgement in judgements if isinstance(judgement, Skipped)]
        findings += found
        if found:
            checks.append(Check(code=rule.code, status="flagged"))
        elif TOO_LITTLE.reason in reasons:
            checks.append(Check(code=rule.code, status="skipped", reason=TOO_LITTLE.reason))
        elif len(reasons) < len(judgements):
            checks.append(Check(code=rule.code, status="passed"))
        elif reasons:
            checks.append(Check(code=rule.code, status="skipped", reason=reasons[0]))
    findings.sort(key=lambda finding: get_args(Severity).index(finding.severity))
    return result.model_copy(update={"findings": findings, "checks": checks})
