"""What becomes of each challenger."""

import math

from reportgen.engine.rules.rule import TOO_LITTLE, Judgement, Passed, model_rule
from reportgen.engine.rules.skill import recalls_of
from reportgen.records.decisions import Decision
from reportgen.records.evidence.decisions import ClassRegression, WorseThanReference
from reportgen.records.findings import EVIDENCE
from reportgen.result import ModelResult, Result

_MATERIAL_RECALL, _LARGE_RECALL = 0.05, 0.25

_OUT_OF_REACH = 1e6
"""Times as many rows as there are."""


def with_outcomes(result: Result) -> Result:
    return result.model_copy(update={"decisions": [_decided(each, result.rows) for each in result.decisions]})


def _decided(decision: Decision, rows: int) -> Decision:
    gap, low, high, least = decision.difference, decision.low, decision.high, decision.min_difference
    if gap is None or low is None or high is None:
        return decision
    if -least <= low and high <= least:
        return decision.model_copy(update={"outcome": "equivalent"})
    if low > 0 or high < 0:
        return decision.model_copy(update={"outcome": "better" if gap * decision.sign > 0 else "worse"})
    # The range must shrink until it leaves out 0 or fits within what matters. Twice the rows that would just
    # do so give four chances in five.
    wanted = max(abs(gap), least - abs(gap))
    needed = max(2 * ((high - low) / 2 / wanted) ** 2, 1.5) * rows if wanted else math.inf
    within_reach = round(float(f"{needed:.2g}")) if needed < _OUT_OF_REACH * rows else None
    return decision.model_copy(update={"rows_to_settle": within_reach})


def with_trade_offs(result: Result) -> Result:
    """Better, but at the price of a slice, a class, or a goal that the reference meets."""
    losing = {f.model for f in result.findings if EVIDENCE[f.code].trades_off}
    losing |= {d.model for d in result.decisions if d.theirs.meets_goals and not d.ours.meets_goals}
    decisions = [
        d.model_copy(update={"outcome": "trade_off"}) if d.outcome == "better" and d.model in losing else d
        for d in result.decisions
    ]
    return result.model_copy(update={"decisions": decisions})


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
