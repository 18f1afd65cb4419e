"""A binary challenger against the reference, at the thresholds that suit the criterion."""

from collections.abc import Iterator
from typing import Any

from reportgen.engine.deciding import decision
from reportgen.engine.groups import rate_contrasts, slice_gap
from reportgen.engine.measured import Measured, MeasuredGroup, MeasuredSlice, by_column
from reportgen.engine.metric import MetricDeclaration
from reportgen.engine.pairs import decisive_metric, paired_test
from reportgen.engine.population import Population
from reportgen.options import Options
from reportgen.options.judging import JudgingOptions
from reportgen.records.decisions import Decision, RateLoss, Standing
from reportgen.result import ModelResult
from reportgen.statistics.significance import Test
from reportgen.tasks.binary.measure.objectives import GOAL_NAMES, asked_objectives
from reportgen.tasks.binary.measure.thresholds import alerts_today
from reportgen.tasks.binary.measure.tuning import at_thresholds, tuned, tuned_test

_RATES = ("recall", "false_positive_rate")

_AT_A_THRESHOLD = ("matrix", "spending")


def stated_criterion(options: JudgingOptions) -> str | None:
    if options.decide_on or options.cost_fp is not None:
        return options.decide_on or "cost"
    goals = [name for name in GOAL_NAMES if getattr(options, name) is not None]
    return None if not goals else "false_positive_rate" if goals == ["min_recall"] else "recall"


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


def binary_decisions(population: Population, models: list[ModelResult], options: Options) -> list[Decision]:
    stated, today, declared = stated_criterion(options), population.whole, population.plan.task.declared
    there, settings = population, []
    if stated and declared[stated].takes in _AT_A_THRESHOLD and len(models) > 1:
        settings = [
            tuned(*pair, declared[stated], options) for pair in zip(today.models, models, strict=True)
        ]
        there = at_thresholds(population, settings, stated == "cost")
    moved, results = any(setting.threshold is not None for setting in settings), []
    for index in range(1, len(models)):
        name = stated or decisive_metric(today, index)
        test = (
            tuned_test(there.whole, index, name, settings) if moved else paired_test(there.whole, index, name)
        )
        # With scores or a goal, trading one class's recall for the other's is what the threshold is for.
        by_class = declared[name].takes == "matrix" and not stated
        plain = decision(there.whole, index, name, test, options, stated=bool(stated), by_class=by_class)
        at_today = paired_test(today, index, name) if moved else None
        update: dict[str, Any] = {
            "goals": [goal for goal in GOAL_NAMES if getattr(options, goal) is not None],
            "today": at_today.judged(declared[name].better, len(models) - 1) if at_today else None,
            "rate_losses": list(_rate_losses(there.whole, there.slices, index)),
        }
        if declared[name].takes in _AT_A_THRESHOLD:
            for side, at in (("ours", index), ("theirs", 0)):
                printed = settings[at].printed if settings else None
                update[side] = _standing(
                    today.models[at], there.whole.models[at], declared[name], printed, options
                )
        results.append(plain.model_copy(update=update))
    return results


def _standing(
    today: Measured, there: Measured, declared: MetricDeclaration[Any], printed: str | None, options: Options
) -> Standing:
    judged, now = (declared.describe(measured.estimates[declared.name]) for measured in (there, today))
    alerts, before = alerts_today(there), alerts_today(today)
    goals = [
        each.goal for each in asked_objectives(options, alerts.positives + alerts.negatives) if each.goal
    ]
    return Standing(
        judged=judged,
        today=now,
        printed=printed,
        confusion=alerts.confusion(there.plan.weighted),
        meets_goals=all(goal.met(alerts) for goal in goals),
        meets_goals_today=all(goal.met(before) for goal in goals),
    )
