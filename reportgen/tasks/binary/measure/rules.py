"""Rules about where a binary model's threshold lies."""

from reportgen.engine.rules.rule import TOO_LITTLE, Judgement, Passed, Skipped, model_rule
from reportgen.records.measures import Confusion
from reportgen.result import ModelResult, Result
from reportgen.tasks.binary.measure.advising import far_better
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
