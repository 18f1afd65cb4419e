"""Rules about where a binary model's threshold lies."""

from reportgen.engine.groups import least_rate_gap
from reportgen.engine.pairs import paired_test
from reportgen.engine.population import Population
from reportgen.engine.rules.decisions import decision_on
from reportgen.engine.rules.rule import TOO_LITTLE, Judgement, Passed, Skipped, model_rule
from reportgen.records.measures import Confusion
from reportgen.result import ModelResult, Result
from reportgen.tasks.binary.measure.advising import far_better
from reportgen.tasks.binary.record import OtherAlerts, PoorThreshold, ThresholdOutsideScores


@model_rule
def threshold_outside_scores(model: ModelResult, result: Result) -> Judgement:
    """Every row falls on one side of the threshold, as with scores from 0 to 100. Set `--threshold`."""
    if model.threshold is None or model.score_range is None:
        return None
    lowest, highest = model.score_range
    if lowest < model.threshold <= highest:
        return Passed()
    return ThresholdOutsideScores(threshold=model.threshold, lowest=lowest, highest=highest)


@model_rule
def poor_threshold(model: ModelResult, result: Result) -> Judgement:
    """The ranking has skill, but the recommended threshold would serve far better than today's.

    Far better, in cross-validation, is 0.1 more of what the priority maximises, or a fifth less cost; or
    it meets a goal that today's misses.
    """
    if result.positive is None:
        return None
    if model.score_kind is None:
        return Skipped("no_scores")
    choice = next((choice for choice in model.thresholds if choice.recommended), None)
    if choice is None and model.beats_baseline and "clinical" in result.appendices:
        return Skipped("clinical_choice")
    if not model.beats_baseline or choice is None or not isinstance(model.confusion, Confusion):
        return Skipped("no_skill")
    if choice.cross_validated is None and not choice.worthwhile:
        return TOO_LITTLE
    is_there = choice.printed is not None and model.threshold == float(choice.printed)
    misses_goal = any(goal.met_today is False for goal in model.thresholds)
    if (
        is_there
        or not choice.worthwhile
        or choice.confusion is None
        or not (misses_goal or far_better(choice, model))
    ):
        return Passed()
    now, then = model.confusion, choice.confusion
    return PoorThreshold(
        rule=choice.rule, threshold=choice.threshold, printed=choice.printed, now=now, then=then
    )


@model_rule
def other_alerts(model: ModelResult, result: Result, population: Population) -> Judgement:
    """The ranking decides, but at the thresholds that were given the model flags clearly other numbers.

    Its recall or false alarms differ by ten points, or twofold. That rules out `equivalent`, and makes a
    win a trade-off if the model is the worse for it.
    """
    decision, index, whole = decision_on(model, result), result.models.index(model), population.whole
    if result.positive is None or decision is None or decision.criterion in population.plan.task.of_threshold:
        return None
    if model.threshold_assumed or result.models[0].threshold_assumed or decision.goals or result.costs:
        return None
    precision = paired_test(whole, index, "precision")
    found = []
    for name in ("false_positive_rate", "recall"):
        test, ours, theirs = (
            paired_test(whole, index, name),
            *(whole.models[at].estimate(name) for at in (index, 0)),
        )
        if not (test and ours and theirs):
            continue
        verdict = test.judged(model.metrics[name].better, 2 * len(result.decisions)).verdict
        if verdict == "no_clear_difference" or abs(test.gap.value) < least_rate_gap(
            min(ours.value, theirs.value)
        ):
            continue
        is_loss = verdict == "worse" and (name == "recall" or bool(precision and precision.gap.value < 0))
        values = {"value": ours.value, "reference_value": theirs.value}
        found.append(OtherAlerts(reference=decision.reference, rate=name, is_loss=is_loss, **values))
    return [
        each
        for each in sorted(found, key=lambda each: not each.is_loss)
        if each.overturned(decision.outcome) != decision.outcome
    ][:1]
