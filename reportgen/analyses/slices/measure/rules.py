"""Rules about parts of the data. Their verdicts already allow for the number of slices."""

import math
from collections.abc import Sequence

from reportgen.analyses.slices.record import (
    BiasedSlice,
    SkillBetweenSlices,
    SliceRegression,
    UnevenErrors,
    WeakSlice,
)
from reportgen.engine.features import tasks
from reportgen.engine.groups import least_gap, least_rate_gap
from reportgen.engine.rules.decisions import decision_on
from reportgen.engine.rules.rule import TOO_LITTLE, Judgement, Passed, Skipped, model_rule
from reportgen.engine.rules.skill import may_be
from reportgen.records.decisions import Comparison
from reportgen.records.findings import Evidence
from reportgen.records.measures import Difference, Metric
from reportgen.records.slices import Slice, SliceBias
from reportgen.result import ModelResult, Result
from reportgen.tallies.rows import SMALLEST_SLICE

_RANGE = {"difference", "low", "high", "p_value"}
_RATES = ("recall", "false_positive_rate")


def _matters(metric: Metric, difference: float | None, level: float | None) -> bool:
    return difference is not None and level is not None and abs(difference) >= least_gap(metric, level)


def _rate_matters(name: str, worse: float, better: float, part: float = 1.0) -> bool:
    ours, theirs = (1 - worse, 1 - better) if name in ("recall", "accuracy") else (worse, better)
    return ours - theirs >= part * least_rate_gap(theirs)


def _may_hide_much(metric: Metric, gap: Difference | None, level: float | None) -> bool:
    """Whether the range leaves room for half as much error again, or for 0.2 less of a score."""
    if gap is None or gap.low is None or gap.high is None or level is None:
        return True
    if metric.better == "lower":
        return gap.high > least_gap(metric, level, 10)
    return gap.low < -least_gap(metric, level, 20)


def _is_wide(rate: Difference) -> bool:
    return rate.width is None or rate.width > 0.5


def _largest_first(gap: Difference | SliceRegression | None) -> float:
    """A sort key. What could not be tested comes last."""
    return 0.0 if gap is None or gap.difference is None else -abs(gap.difference)


def _unless_unseen(evidence: Sequence[Evidence], doubtful: list[Slice], result: Result) -> Judgement:
    """A few stray rows do not make a whole check worthless."""
    unseen = any(part.rows >= min(SMALLEST_SLICE, 0.02 * result.rows) for part in doubtful)
    return list(evidence) or (TOO_LITTLE if unseen else Passed())


@model_rule
def weak_slice(model: ModelResult, result: Result) -> Judgement:
    """A slice is clearly and materially worse than its column's other slices.

    That is on the metric that `no_skill` uses, or on recall or false alarms at the threshold beyond what its
    share of positives explains. A regression's slice is weak if its error is larger both absolutely and
    relatively, or if the model loses to the slice's own mean where it beats most others'. A slice that holds
    one class is judged on that class's rate. The narrow range of a strong input, or a wider spread of values,
    is no weakness.
    """
    if not model.slices:
        return None
    if not any(part.versus_others or part.gaps or part.sole_class for part in model.slices):
        return Skipped("slices_too_small")
    name, evidence, doubtful = model.skill_metric, [], []
    second = tasks()[result.task].second_opinion or ""
    for part in sorted(model.slices, key=lambda p: _largest_first(p.versus_others)):
        skill, relative = part.metrics[name], part.gaps.get(second)
        weak = _weak_skill(part, name, second) or _weak_rate(part, model) or _loses_to_its_mean(part, model)
        may_be_chance = model.beats_baseline and skill.better == "higher" and not skill.clearly_above_baseline
        large_by_size = (
            relative is not None and relative.high is not None and relative.high < 0.25 * relative.others
        )
        if weak:
            evidence.append(weak)
        elif part.explained:
            continue
        elif part.sole_class is not None:
            doubtful += [part] if any(map(_is_wide, part.gaps.values())) else []
        elif may_be_chance or (_may_hide_much(skill, part.versus_others, part.others) and not large_by_size):
            doubtful.append(part)
    return _unless_unseen(evidence, doubtful, result)


def _weak(part: Slice, name: str, others: float, gap: Difference) -> WeakSlice:
    place = {"column": part.column, "slice": part.value, "rows": part.rows, "metric": name}
    return WeakSlice.model_validate(
        place | {"value": part.metrics[name].value, "others": others} | gap.model_dump(include=_RANGE)
    )


def _weak_skill(part: Slice, name: str, second: str) -> WeakSlice | None:
    gap, relative = part.versus_others, part.gaps.get(second)
    if gap is None or part.others is None or part.explained:
        return None
    if gap.verdict != "worse" or not _matters(part.metrics[name], gap.difference, part.others):
        return None
    if relative and not (
        relative.verdict == "worse" and _matters(part.metrics[second], relative.difference, relative.others)
    ):
        return None
    return _weak(part, name, part.others, gap)


def _weak_rate(part: Slice, model: ModelResult) -> WeakSlice | None:
    """A slice that holds most of the rows is the norm, whatever a small one does."""
    if model.threshold is not None and part.bias and _is_right(part.bias):
        return None
    for name, gap in part.gaps.items():
        if not gap.beyond_base_rate or gap.explained is None:
            continue
        of_class = (own.metrics["recall"] for own in model.per_class if own.label == part.sole_class)
        value, overall = part.metrics[name].defined, next(of_class, model.metrics[name]).defined
        if _rate_matters(name, value, gap.explained) and _rate_matters(name, value, overall, part=0.5):
            return _weak(part, name, gap.others, gap).model_copy(update={"sole_class": part.sole_class})
    return None


def _is_right(bias: SliceBias) -> bool:
    """Then the rates at a threshold are those that the slice's risks call for, however they are spread."""
    is_slight = abs(bias.actual - bias.predicted) < 0.03 * min(bias.actual, 1 - bias.actual)
    return bias.outcome == "close" and (is_slight or bias.low <= bias.predicted <= bias.high)


def _loses_to_its_mean(part: Slice, model: ModelResult) -> WeakSlice | None:
    """Or to the baseline that takes the mean's place. Either limit is a twentieth more error."""
    name, limit = ("error_reduction", -0.05) if "error_reduction" in model.metrics else ("r2", -0.1)
    tested = [other for other in model.slices if not other.too_small and name in other.metrics]

    def loses(other: Slice) -> bool:
        skill = other.metrics[name]
        return skill.value is not None and skill.value < limit and not may_be(0, skill, len(tested))

    if part not in tested or not loses(part):
        return None
    column = [other for other in tested if other.column == part.column]
    rmse = part.metrics["rmse"]
    if 2 * sum(map(loses, column)) > len(column) or rmse.value is None or rmse.baseline is None:
        return None
    weak = _weak(part, "rmse", rmse.baseline, Difference(difference=rmse.value - rmse.baseline))
    return weak.model_copy(update={"loses_to_its_mean": True})


@model_rule
def biased_slice(model: ModelResult, result: Result) -> Judgement:
    """In a slice, predictions or probabilities clearly run high or low, and clearly more so than elsewhere.

    That is by 15% of the mean or of the rarer outcome's share, or by 0.4 of the slice's RMSE. Slices that
    follow from the truth are not judged.
    """
    if not any(part.bias for part in model.slices):
        return None
    evidence = [
        BiasedSlice(
            column=part.column,
            slice=part.value,
            rows=part.rows,
            makes_overall=_makes_overall(part.column, part.bias, model),
            **part.bias.model_dump(exclude={"outcome", "share"}),
        )
        for part in model.slices
        if part.bias and part.bias.outcome == "biased"
    ]
    evidence.sort(key=lambda biased: -biased.rows * abs(biased.actual - biased.predicted))
    doubtful = [part for part in model.slices if part.bias and part.bias.outcome == "unclear"]
    return _unless_unseen(evidence, doubtful, result)


def _makes_overall(column: str, bias: SliceBias, model: ModelResult) -> bool:
    sign = math.copysign(1, bias.actual - bias.predicted)
    made = sum(
        part.bias.share * max(sign * (part.bias.actual - part.bias.predicted), 0)
        for part in model.slices
        if part.column == column and part.bias and part.bias.outcome == "biased"
    )
    if model.calibration:
        return made >= 2 / 3 * model.calibration.mean_gap
    overall = model.metrics["bias"].value
    return overall is not None and 0 < 2 / 3 * sign * overall <= made


@model_rule
def slice_regression(model: ModelResult, result: Result) -> Judgement:
    """Within a slice, a model is clearly worse than the reference, by as much as `weak_slice` asks.

    At the thresholds compared, recall and false alarms count too, beyond what the slice's share of positives
    and the change on all rows explain.
    """
    reference, decision = result.models[0], decision_on(model, result)
    if not model.slices or decision is None:
        return None
    tested = {
        (g.slice_column, g.slice_value): g
        for g in result.comparisons
        if g.model == model.name and g.slice_column
    }
    if not tested and not decision.rate_losses and not any(part.sole_class for part in model.slices):
        return Skipped("slices_too_small")
    losses, doubtful = {}, []
    for ours, theirs in zip(model.slices, reference.slices, strict=True):
        gap = tested.get((ours.column, ours.value))
        name = gap.metric if gap else model.skill_metric
        metric, before = ours.metrics[name], theirs.metrics.get(name, ours.metrics[name]).value
        if gap and gap.verdict == "worse" and _loss_matters(ours, gap, before):
            place = {"column": ours.column, "slice": ours.value, "rows": ours.rows, "metric": name}
            losses[ours.column, ours.value] = (
                place | gap.model_dump(include=_RANGE) | {"value": metric.value, "reference_value": before}
            )
        elif (gap or ours.sole_class is None) and _may_hide_much(metric, gap, before):
            doubtful.append(ours)
    for loss in decision.rate_losses:
        if _rate_matters(loss.metric, loss.value, loss.reference_value):
            losses.setdefault((loss.column, loss.slice), loss.model_dump())
    evidence = [
        SliceRegression.model_validate(loss | {"reference": reference.name}) for loss in losses.values()
    ]
    return _unless_unseen(sorted(evidence, key=_largest_first), doubtful, result)


def _loss_matters(part: Slice, gap: Comparison, before: float | None) -> bool:
    metric = part.metrics[gap.metric]
    if part.sole_class is None or before is None:
        return _matters(metric, gap.difference, before)
    return _rate_matters(gap.metric, metric.defined, before)


@model_rule
def uneven_errors(model: ModelResult, result: Result) -> Judgement:
    """Recall or the false positive rate differs clearly between slices, whatever the cause.

    The gap must be ten points, or twice the mistakes. Only a note where the shares of positives explain it.
    """
    if not model.slices or result.positive is None:
        return None
    if not any(part.gaps or part.sole_class for part in model.slices):
        return Skipped("slices_too_small")
    evidence = []
    for column in result.slice_columns:
        parts = [part for part in model.slices if part.column == column.column]
        uneven = filter(None, (_uneven([p for p in parts if name in p.gaps], name) for name in _RATES))
        evidence += sorted(uneven, key=lambda gap: (gap.explained, -abs(gap.value - gap.best_value)))[:1]
    doubtful = [
        part
        for part in model.slices
        if part.too_small or not (part.gaps or part.sole_class) or any(map(_is_wide, part.gaps.values()))
    ]
    return _unless_unseen(evidence, doubtful, result)


def _uneven(parts: list[Slice], name: str) -> UnevenErrors | None:
    """Between the worst and the best slices that stand out. On a side where none does, the largest."""

    def mistakes(part: Slice) -> float:
        return part.metrics[name].defined * (-1 if name == "recall" else 1)

    worse, better = ([p for p in parts if p.gaps[name].verdict == side] for side in ("worse", "better"))
    if not worse + better:
        return None
    rest = sorted((p for p in parts if p not in worse + better), key=lambda part: -part.rows)[:1]
    worst, best = max(worse or rest or better, key=mistakes), min(better or rest or worse, key=mistakes)
    value, best_value = worst.metrics[name].defined, best.metrics[name].defined
    if not _rate_matters(name, value, best_value):
        return None
    assert worst.positives is not None and best.positives is not None  # only a binary task has these rates
    ours, theirs = worst.positives / worst.rows, best.positives / best.rows
    follows_base_rates = (ours < theirs) == (name == "recall") and abs(ours - theirs) > 0.1 * min(
        ours, theirs
    )
    return UnevenErrors(
        column=worst.column,
        metric=name,
        slice=worst.value,
        value=value,
        best_slice=best.value,
        best_value=best_value,
        explained=follows_base_rates and not any(part.gaps[name].beyond_base_rate for part in parts),
    )


@model_rule
def skill_between_slices(model: ModelResult, result: Result) -> Judgement:
    """Clearly under half of the skill is left within a column's slices: the rest is telling them apart."""
    if not model.skill_within:
        return None
    name = tasks()[result.task].skill_score(model.skill_metric)
    pooled, chance = model.metrics[name].value, model.metrics[name].baseline
    if not model.beats_baseline or pooled is None or chance is None:
        return Skipped("no_skill")
    half = (pooled + chance) / 2
    evidence = [
        SkillBetweenSlices(column=column, metric=name, pooled=pooled, within=within.value, baseline=chance)
        for column, within in model.skill_within.items()
        if within.value is not None
        and within.value < half
        and not may_be(half, within, len(model.skill_within))
    ]
    unseen = any(within.low is None or within.low <= chance for within in model.skill_within.values())
    return evidence or (TOO_LITTLE if unseen else Passed())


RULES = (slice_regression, weak_slice, biased_slice, skill_between_slices, uneven_errors)
