"""Rules about where a binary model's threshold lies."""

from reportgen.engine.rules.rule import TOO_LITTLE, Judgement, Passed, Skipped, model_rule
from reportgen.records.measures import Confusion
from reportgen.records.thresholds import ThresholdChoice
from reportgen.result import ModelResult, Result
from reportgen.tasks.binary.record import PoorThreshold, ThresholdOutsideScores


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
    if not choice.worthwhile:
        return Passed()
    missed = [goal.rule for goal in model.thresholds if goal.met_today is False]
    reaches_goal = choice.rule in missed or (missed and choice.meets_goals)
    if choice.confusion is None or not (reaches_goal or _far_better(choice, model.confusion)):
        return TOO_LITTLE if choice.cross_validated is None else Passed()
    now, then = model.confusion, choice.confusion
    return PoorThreshold(
        rule=choice.rule, threshold=choice.threshold, printed=choice.printed, now=now, then=then
    )


def _far_better(choice: ThresholdChoice, now: Confusion) -> bool:
    then, gain = choice.cross_validated, choice.gain
    if then is None or gain is None:
        return False
    if choice.rule in ("min_cost", "within_goals") and choice.cost is not None:
        return gain >= 0.2
    # F1 is flat near its peak: a threshold can give up little of it and still let most positives through.
    more_caught = (then.tp - now.tp) / (now.tp + now.fn)
    return gain >= 0.1 or (choice.rule == "max_f1" and gain > 0 and now.tp < now.fn and more_caught >= 0.1)
