"""What becomes of each challenger."""

import math

from reportgen.engine.rules.rule import TOO_LITTLE, Judgement, Passed, model_rule
from reportgen.engine.rules.skill import recalls_of
from reportgen.records.decisions import Decision
from reportgen.records.evidence.decisions import ClassRegression, WorseThanReference
from reportgen.result import ModelResult, Result

_MATERIAL_RECALL, _LARGE_RECALL = 0.05, 0.25

_OUT_OF_REACH = 1e6
"""Times as many rows as there are."""


def with_outcomes(result: Result) -> Result:
    return result.model_copy(update={"decisions": [_decided(each, result.rows) for each in result.decisions]})


def _decided(decision: Decision, rows: int) -> Decision:
    gap, low, high, least = decision.difference, decision.low, decision.high, decision.min_difference
    outcome = decision.by_its_range
    if outcome != "undecided" or gap is None or low is None or high is None:
        return decision.model_copy(update={"outcome": outcome})
    # The range must shrink until it leaves out 0 or fits within what matters. Twice the rows that would just
    # do so give four chances in five.
    wanted = max(abs(gap), least - abs(gap))
    needed = max(2 * ((high - low) / 2 / wanted) ** 2, 1.5) * rows if wanted else math.inf
    within_reach = round(float(f"{needed:.2g}")) if needed < _OUT_OF_REACH * rows else None
    return decision.model_copy(update={"outcome": outcome, "rows_to_settle": within_reach})


def overturned(result: Result) -> Result:
    """Each outcome as the findings about its model leave it. So does a goal that only the reference meets.

    Numbers that do not mean what they seem to can show no win and no tie.
    """

    def changed(decision: Decision) -> Decision:
        outcome = decision.outcome
        for finding in result.findings:
            if finding.model == decision.model and finding.typed:
                outcome = finding.typed.overturned(outcome)
        if outcome == "better" and decision.theirs.meets_goals and not decision.ours.meets_goals:
            outcome = "trade_off"
        in_doubt = any(result.undermined("numbers", name) for name in (decision.model, decision.reference))
        return decision.model_copy(
            update={"outcome": "undecided" if in_doubt and outcome != "worse" else outcome}
        )

    return result.model_copy(update={"decisions": list(map(changed, result.decisions))})


def decision_on(model: ModelResult, result: Result) -> Decision | None:
    return next((decision for decision in result.decisions if decision.model == model.name), None)


@model_rule
def worse_than_reference(model: ModelResult, result: Result) -> Judgement:
    """The [decision](deciding.md#outcomes) on a model is `worse`."""
    decision = decision_on(model, result)
    if decision is None:
        return None
    if decision.outcome == "worse":
        gap = decision.difference or 0
        return WorseThanReference(reference=decision.reference, criterion=decision.criterion, difference=gap)
    if decision.low is None or decision.high is None:
        return TOO_LITTLE
    loss = -min(decision.low * decision.sign, decision.high * decision.sign)
    return TOO_LITTLE if decision.outcome == "undecided" and loss > 5 * decision.min_difference else Passed()


@model_rule
def class_regression(model: ModelResult, result: Result) -> Judgement:
    """A class's recall is clearly below the reference's, by at least 5 points.

    Two classes are judged so only where the models are compared on their labels, with no goal.
    """
    decision = decision_on(model, result)
    if decision is None or not decision.class_recalls:
        return None
    ours, theirs = recalls_of(model, result), recalls_of(result.models[0], result)
    rows = {share.label: share.rows for share in result.truth.classes}
    found = [
        ClassRegression(
            label=label,
            rows=rows[label],
            value=ours[label].value or 0,
            reference=decision.reference,
            reference_value=theirs[label].value or 0,
        )
        for label, gap in sorted(decision.class_recalls.items(), key=lambda pair: pair[1].difference or 0)
        if gap.verdict == "worse" and (gap.difference or 0) <= -_MATERIAL_RECALL
    ]
    unseen = any(gap.low is None or gap.low < -_LARGE_RECALL for gap in decision.class_recalls.values())
    return found or (TOO_LITTLE if unseen else Passed())


RULES = (worse_than_reference, class_regression)
