"""Rules about how the data was read. The checks themselves need rows, so loading makes them."""

from dataclasses import dataclass
from typing import Any

from reportgen.engine.rules.rule import Judgement, Passed, Rule, model_rule
from reportgen.options.declaration import flag
from reportgen.records.evidence.input import DoubtfulInput, LabelContradictsScore
from reportgen.result import ModelResult, Result


@dataclass(frozen=True)
class _EitherRule(Rule):
    """About the data, and then about each model."""

    per_model: bool = True

    def judgements(self, result: Result, *context: Any) -> list[tuple[str | None, Judgement]]:
        return [(name, self.test(name, result)) for name in (None, *(model.name for model in result.models))]


@_EitherRule
def doubtful_input(model: str | None, result: Result) -> Judgement:
    """The data was read as written, but probably does not mean that. It names the option that settles it.

    A warning where the verdict still holds. [Input](input.md#checks-on-the-reading) lists the checks.
    """
    if not result.source.doubts and any(result.source.contradictions.values()):
        return None  # a pass would gainsay label_contradicts_score
    return [
        DoubtfulInput(
            kind=each.kind, option=each.option and flag(each.option), column=each.column, value=each.value
        )
        for each in result.source.doubts
        if each.model == model
    ]


@model_rule
def label_contradicts_score(model: ModelResult, result: Result) -> Judgement:
    """No threshold, and no weighting of the classes, gives the model's own labels from its scores.

    A warning where few enough rows are affected to be exceptions to a rule.
    """
    if model.name not in result.source.contradictions:
        return None
    found = result.source.contradictions[model.name]
    return LabelContradictsScore(rows=found.rows, grave=found.grave) if found else Passed()


RULES = (doubtful_input, label_contradicts_score)
