"""Every rule, applied to a Result."""

from typing import get_args

from reportgen.engine.features import analyses, tasks
from reportgen.engine.population import Population
from reportgen.engine.rules import data, decisions, input, predictions, skill
from reportgen.engine.rules.rule import Rule, apply_rules
from reportgen.records.findings import EVIDENCE, Check, Finding, Topic
from reportgen.records.measures import Severity
from reportgen.result import Result


def rules() -> list[Rule]:
    """Those that need nothing but the Result, in the order in which their findings are told."""
    core = (*input.RULES, *skill.RULES, *decisions.RULES, *data.RULES, *predictions.RULES)
    every = (*core, *(rule for analysis in analyses().values() for rule in analysis.rules))
    return sorted(every, key=lambda rule: get_args(Topic).index(EVIDENCE[rule.code].topic))


def challenged(result: Result, population: Population) -> Result:
    """With the outcomes that the ranges give, and the findings of trying each conclusion in another way."""
    return apply_rules(challenges(), decisions.with_outcomes(result), population)


def judge(result: Result) -> Result:
    """A challenged result, with all its findings and checks and with the outcomes that those leave."""
    judged = decisions.overturned(apply_rules(rules(), decisions.overturned(decisions.with_outcomes(result))))
    thresholds = {model.name: model.threshold for model in judged.models if model.threshold is not None}
    findings = [
        finding.model_copy(update={"evidence": {"threshold": thresholds[finding.model]} | finding.evidence})
        if finding.model in thresholds and _depends_on_threshold(finding, result)
        else finding
        for finding in judged.findings
    ]
    return judged.model_copy(update={"findings": findings})


def challenges() -> list[Rule]:
    return [rule for analysis in analyses().values() for rule in analysis.challenges]


def _depends_on_threshold(finding: Finding, result: Result) -> bool:
    return (
        EVIDENCE[finding.code].of_threshold
        or finding.evidence.get("metric") in tasks()[result.task].of_threshold
    )


def with_todays_findings(advised: Result, today: Result) -> Result:
    """A fault at today's threshold is still a fault. Models are compared only at the advised ones."""
    moving = {model.name for model in today.models if model.advised}

    def labelled(finding: Finding, setting: str) -> Finding:
        moves = finding.model in moving and _depends_on_threshold(finding, today)
        return finding.model_copy(update={"setting": setting}) if moves else finding

    todays = [labelled(each, "today") for each in today.findings if each.typed and not each.typed.objects]
    findings = [*(labelled(each, "advised") for each in advised.findings), *(f for f in todays if f.setting)]
    findings.sort(key=lambda finding: get_args(Severity).index(finding.severity))
    codes = {finding.code for finding in findings}
    checks = [Check(code=c.code, status="flagged") if c.code in codes else c for c in advised.checks]
    return advised.model_copy(update={"findings": findings, "checks": checks})
