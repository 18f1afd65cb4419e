"""Each challenger against the reference, on the user's criterion. findings/decisions.py gives the outcome."""

from collections.abc import Iterator
from dataclasses import replace
from typing import Any

import numpy as np
from numpy.typing import NDArray

from reportgen.config import Options
from reportgen.config.judging import JudgingOptions
from reportgen.errors import InputError, named
from reportgen.measuring.measurement import Measurement
from reportgen.measuring.production import at_rate
from reportgen.measuring.tuning import Tuned, at_thresholds, tuned, tuned_test
from reportgen.metrics.analyses.comparison import class_recall_tests, decisive_metric, paired_test
from reportgen.metrics.analyses.contrasts import rate_contrasts
from reportgen.metrics.analyses.objectives import GOAL_NAMES, asked_objectives
from reportgen.metrics.analyses.slices import MeasuredSlice, by_column, slice_gap
from reportgen.metrics.analyses.thresholds import alerts_today
from reportgen.metrics.declaration import MetricDeclaration
from reportgen.metrics.measured import Measured, MeasuredGroup
from reportgen.result.decisions import Decision, RateLoss, Standing
from reportgen.result.measures import Metric
from reportgen.result.report import ModelResult
from reportgen.statistics.intervals import difference
from reportgen.statistics.significance import Test
from reportgen.tallies.clusters import Clusters
from reportgen.tallies.rows import Batch
from reportgen.tallies.scales import Scales
from reportgen.tallies.views import unsliced, with_column

_RATES = ("recall", "false_positive_rate")
_AT_A_THRESHOLD = ("matrix", "spending")


def stated_criterion(options: JudgingOptions) -> str | None:
    if options.decide_on or options.cost_fp is not None:
        return options.decide_on or "cost"
    goals = [name for name in GOAL_NAMES if getattr(options, name) is not None]
    return None if not goals else "false_positive_rate" if goals == ["min_recall"] else "recall"


def contest(
    sample: Measurement, judged: Measurement, models: list[ModelResult], options: Options
) -> list[Decision]:
    """`judged` and `models` are at the production rate, if there is one."""
    task, stated, today = sample.rows.plan.task, stated_criterion(options), judged.whole
    for model in (model for model in models if stated and stated not in model.metrics):
        raise InputError(
            f"--decide-on {stated} needs what {named(model.name)} does not give, such as scores.", "decide_on"
        )
    if len(models) == 1:
        return []
    group, slices, settings = today, sample.slices, None
    if stated and task.has_positive and task.declared[stated].takes in _AT_A_THRESHOLD:
        settings = [
            tuned(*pair, task.declared[stated], options) for pair in zip(today.models, models, strict=True)
        ]
        rows = sample.rows if judged is sample else at_rate(sample, options.prevalence or 0)
        scales = Scales((None,) * len(models), clusters=sample.scales.clusters)
        there = Measurement.of(at_thresholds(rows, settings, stated == "cost"), scales)
        group, slices = there.whole, there.slices
    elif stated and not _has_paired_test(task.declared[stated]) and not judged.scales.clusters:
        group = _in_random_buckets(judged).whole
    return [
        _decision(today, group, slices, settings, index, options, stated or decisive_metric(today, index))
        for index in range(1, len(models))
    ]


def _decision(
    today: MeasuredGroup,
    group: MeasuredGroup,
    slices: list[MeasuredSlice],
    settings: list[Tuned] | None,
    index: int,
    options: Options,
    name: str,
) -> Decision:
    plan, challengers = today.models[0].plan, len(today.models) - 1
    declared, moved = plan.task.declared[name], any(each.threshold is not None for each in settings or ())
    if settings and moved:
        test = tuned_test(group, index, name, settings)
    else:
        test = (paired_test if _has_paired_test(declared) else _jackknife_test)(group, index, name)
    limits, widest = test and test.strict_range(challengers), _widest_gap(today.models[0], declared)
    low, high = (max(limits[0], -widest), min(limits[1], widest)) if limits else (None, None)
    ours, theirs = (
        _standing(
            today.models[at], group.models[at] if settings else today.models[at], declared, options
        ).model_copy(update={"printed": settings[at].printed if settings else None})
        for at in (index, 0)
    )
    at_today = paired_test(today, index, name) if moved else None
    # With scores or a goal, trading one class's recall for the other's is what the threshold is for.
    on_own_labels = not plan.task.has_positive or (
        declared.takes == "matrix" and not stated_criterion(options)
    )
    recalls = class_recall_tests(today, index) if on_own_labels else {}
    return Decision(
        model=plan.models[index].name,
        reference=plan.models[0].name,
        criterion=name,
        difference=test.gap.value if test else None,
        low=low,
        high=high,
        min_difference=_least(declared, theirs.judged)
        if options.min_difference is None
        else options.min_difference,
        stated=stated_criterion(options) is not None,
        goals=[goal for goal in GOAL_NAMES if getattr(options, goal) is not None],
        ours=ours,
        theirs=theirs,
        today=at_today.judged(declared.better, challengers) if at_today else None,
        rate_losses=list(_rate_losses(group, slices, index)) if plan.task.has_positive else [],
        class_recalls={
            plan.labels[c]: t.judged("higher", challengers * len(recalls)) for c, t in recalls.items()
        },
    )


def _widest_gap(measured: Measured, declared: MetricDeclaration[Any]) -> float:
    """A threshold that rests on a few rows can give a range beyond all that is possible."""
    if declared.takes == "spending" and measured.spending:
        return measured.spending.total("cost_of_all") + measured.spending.total("cost_of_none")
    return declared.bounds[1] - declared.bounds[0]


def _standing(
    today: Measured, there: Measured, declared: MetricDeclaration[Any], options: Options
) -> Standing:
    judged, now = (declared.describe(measured.estimates[declared.name]) for measured in (there, today))
    if not today.plan.task.has_positive or declared.takes not in _AT_A_THRESHOLD:
        return Standing(judged=judged, today=now)
    alerts, before = alerts_today(there), alerts_today(today)
    goals = [
        each.goal for each in asked_objectives(options, alerts.positives + alerts.negatives) if each.goal
    ]
    return Standing(
        judged=judged,
        today=now,
        confusion=alerts.confusion(there.plan.weighted),
        meets_goals=all(goal.met(alerts) for goal in goals),
        meets_goals_today=all(goal.met(before) for goal in goals),
    )


def _least(declared: MetricDeclaration[Any], reference: Metric) -> float:
    """The smallest difference that matters, unless the user says."""
    size = abs(reference.value or 0)
    if declared.unit == "percent" and declared.bounds == (0, 1):
        # Half a point more false alarms may be several times as many.
        return min(0.005, 0.05 * size) if declared.better == "lower" else 0.005
    return 0.005 if declared.unit == "index" and declared.better == "higher" else 0.01 * size


def _has_paired_test(declared: MetricDeclaration[Any]) -> bool:
    return declared.compared is not None or declared.takes == "matrix"


def _in_random_buckets(judged: Measurement) -> Measurement:
    """For a metric without a paired test of its own: independent rows are clusters of one."""
    rows = judged.whole.models[0].rows
    scales = replace(judged.scales, clusters=Clusters(rows, rows, None))
    return Measurement.of(with_column(unsliced(judged.rows), "cluster", _random_keys), scales)


def _random_keys(batch: Batch) -> NDArray[np.uint64]:
    return np.random.default_rng(len(batch.truth)).integers(2**64, size=len(batch.truth), dtype=np.uint64)


def _jackknife_test(group: MeasuredGroup, index: int, name: str) -> Test | None:
    first, second = group.models[index].estimate(name), group.models[0].estimate(name)
    if first is None or second is None:
        return None
    gap = difference(first, second)
    too_small = group.models[0].too_small
    return Test(
        replace(gap, limits="too_few_rows" if too_small else lambda z: (gap.value, gap.value)),
        0.0,
        "jackknife",
    )


def _rate_losses(whole: MeasuredGroup, slices: list[MeasuredSlice], index: int) -> Iterator[RateLoss]:
    """A slice's rate must be worse than the reference's, beyond the change on all rows and its base rate.

    Otherwise a model that mends a slice's recall would be blamed for bringing its false alarms up to par.
    """
    tests = len(_RATES) * (len(whole.models) - 1) * sum(not part.too_small for part in slices)
    for column, parts in by_column(slices).items():
        contrasts = rate_contrasts([part.measured.models[index] for part in parts])
        for part, own in zip(parts, contrasts, strict=True):
            for name, found in () if part.too_small else own.items():
                ours, theirs = (part.measured.models[at].estimate(name) for at in (index, 0))
                better = whole.models[0].plan.task.declared[name].better
                if not (ours and theirs and slice_gap(found, better, tests).beyond_base_rate):
                    continue
                test, overall = paired_test(part.measured, index, name), paired_test(whole, index, name)
                assert test and overall
                shared = min(overall.gap.value, 0) if better == "higher" else max(overall.gap.value, 0)
                if Test.from_range(test.gap.linear(offset=-shared)).judged(better, tests).verdict == "worse":
                    yield RateLoss(
                        column=column,
                        slice=part.value.value,
                        rows=part.measured.models[0].rows,
                        metric=name,
                        value=ours.value,
                        reference_value=theirs.value,
                        **test.judged(better, tests).model_dump(),
                    )
