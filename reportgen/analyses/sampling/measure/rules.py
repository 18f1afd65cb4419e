"""Rules about how the rows were gathered: repeats, training rows, and rows without a prediction or truth."""

import math
import re

from reportgen.analyses.sampling.record import (
    ByToken,
    LeakySplit,
    Level,
    Overfit,
    RepeatedRows,
    SelectiveTruth,
    SplitShift,
    TrainingRows,
    UnscoredPositives,
)
from reportgen.engine.groups import least_gap
from reportgen.engine.rules.rule import TOO_LITTLE, Judgement, Passed, Skipped, data_rule, model_rule
from reportgen.records.measures import Metric
from reportgen.result import ModelResult, Result
from reportgen.statistics.distributions import binomial_p

_CLEARLY = 3.7
"""Standard errors, for the largest of many gaps."""


@data_rule
def training_rows(result: Result) -> Judgement:
    """A column such as `split` marks training rows. They are left out; it is critical if all are such."""
    seen = result.training_column
    return TrainingRows(**seen.model_dump()) if seen else Passed()


@data_rule
def repeated_rows(result: Result) -> Judgement:
    """A note that the ranges allow for [repeats](sampling.md#repeats) which no option named."""
    seen = result.repeats
    return RepeatedRows(**seen.model_dump()) if seen else Passed()


@data_rule
def unscored_positives(result: Result) -> Judgement:
    """Rows without a prediction hold clearly more than their share of the positives, by at least 1%."""
    if result.positive is None:
        return None
    unscored, scored = result.unscored, result.truth.classes[-1].rows
    if unscored is None or not unscored.positives:
        return Passed()
    positives, fair_share = unscored.positives + scored, unscored.rows / (unscored.rows + result.rows)
    # A scorer may fail on whole clusters, and large ones then count for more than their number.
    independent = min(result.clusters, result.truth.effective_rows) if result.clusters else result.rows
    share, each = unscored.positives / positives, result.rows / independent
    clear = binomial_p(unscored.positives / each, positives / each, fair_share) < 0.01
    if clear and share - fair_share >= 0.01:
        return UnscoredPositives(rows=unscored.rows, positives=unscored.positives, share=share)
    return Passed()


@model_rule
def selective_truth(model: ModelResult, result: Result) -> Judgement:
    """Which rows have a truth, or are there, [depends on the model](sampling.md#rows-without-a-truth)."""
    if model.cut_off:
        return SelectiveTruth(cut_off=model.cut_off)
    if selection := model.selection:
        is_selected = selection.z >= _CLEARLY and selection.least < 0.8 * selection.most
        return SelectiveTruth(selection=selection) if is_selected else Passed()
    if (labelling := model.labelling) is None:
        return None if result.positive is None else Passed()
    recall, shares = labelling.recall, sorted((labelling.flagged_share, labelling.unflagged_share))
    moved = recall is None or abs((recall.value or 0) - (model.metrics["recall"].value or 0)) >= 0.02
    if labelling.z < _CLEARLY or not (moved or 0 < shares[0] < 0.8 * shares[1]):
        return Passed()
    estimate = recall or Metric(value=None)
    return SelectiveTruth(
        flagged_share=labelling.flagged_share,
        unflagged_share=labelling.unflagged_share,
        recall=estimate.value,
        low=estimate.low,
        high=estimate.high,
    )


@model_rule
def overfit(model: ModelResult, result: Result) -> Judgement:
    """The held-out rows are clearly worse than the training rows: by 0.02, or by a tenth of the error."""
    split, name = result.split, model.skill_metric
    if split is None:
        return None
    if (gap := split.gaps.get(model.name)) is None or gap.low is None or gap.high is None:
        return Skipped("no_training_rows" if split.training is None else "too_few_rows")
    value = model.metrics[name].value or 0
    training = value - (gap.difference or 0)
    material = least_gap(model.metrics[name], training, 2)
    if gap.verdict == "worse" and abs(value - training) >= material:
        return Overfit(column=split.column, metric=name, value=value, training=training)
    return TOO_LITTLE if gap.high - gap.low > 10 * material else Passed()


@data_rule
def split_shift(result: Result) -> Judgement:
    """The truth, or else what a model says, clearly differs between the training and the held-out rows.

    The gap must be a fifth of a standard deviation, or a quarter of a class's share.
    """
    split = result.split
    if split is None:
        return None
    if not split.levels:
        return Skipped("no_training_rows")

    def excess(level: Level) -> float:
        least = 0.2 * level.spread
        if level.label is not None:
            least = min(least, 0.25 * max(min(level.training, 1 - level.training), 1e-6))
        return abs(level.difference or 0) / (least or math.inf) * (level.verdict != "no_clear_difference")

    shifted = [level for level in split.levels if excess(level) >= 1]
    if not shifted:
        return Passed()
    most = max(shifted, key=lambda level: (level.model is None, level.label is None, excess(level)))
    values = {"value": most.value, "training": most.training}
    return SplitShift(column=split.column, of_truth=most.model is None, label=most.label, **values)


@data_rule
def leaky_split(result: Result) -> Judgement:
    """At least 2% of the held-out rows share their cluster or id with rows of the other parts."""
    if result.split is None or result.split.shared is None:
        return None
    if not result.split.shared:
        return Skipped("no_ids")
    most = max(result.split.shared, key=lambda each: each.share)
    return LeakySplit(column=most.column, share=most.share) if most.share >= 0.02 else Passed()


@data_rule
def by_token(result: Result) -> Judgement:
    """The classes are tags such as `B-PER` and `I-PER`, so the scores are by token and not by entity."""
    tags = [label for label in result.classes if re.fullmatch(r"[BIESLU]-\w+", label)]
    return ByToken() if len(tags) >= 2 and set(result.classes) - set(tags) == {"O"} else None


RULES = (
    training_rows,
    leaky_split,
    unscored_positives,
    selective_truth,
    repeated_rows,
    by_token,
    overfit,
    split_shift,
)
