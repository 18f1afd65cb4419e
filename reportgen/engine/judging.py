"""Every rule, applied to a Result."""

from typing import get_args

from reportgen.engine.features import analyses
from reportgen.engine.population import Population
from reportgen.engine.rules import data, decisions, input, predictions, skill
from reportgen.engine.rules.rule import Rule, apply_rules
from reportgen.records.findings import EVIDENCE, Topic
from reportgen.result import Result


def rules() -> list[Rule]:
    """Those that need nothing but the Result, in the order in which their findings are told."""
    core = (*input.RULES, *skill.RULES, *decisions.RULES, *data.RULES, *predictions.RULES)
    every = (*core, *(rule for analysis in analyses().values() for rule in analysis.rules))
    return sorted(every, key=lambda rule: get_args(Topic).index(EVIDENCE[rule.code].topic))


def judge(result: Result, population: Population) -> Result:
    """The result with its outcomes, findings and checks. With a prevalence, all are judged at that rate.

    A conclusion is challenged before any rule reads it.
    """
    result = decisions.with_outcomes(result)
    challenged = decisions.overturned(apply_rules(challenges(), result.in_production, population))
    judged = decisions.overturned(apply_rules(rules(), challenged))
    return result.model_copy(
        update={name: getattr(judged, name) for name in ("decisions", "findings", "checks")}
    )


def challenges() -> list[Rule]:
    return [rule for analysis in analyses().values() for rule in analysis.challenges]
