"""Each challenger against the reference, on the user's criterion. rules/decisions.py gives the outcome."""

from collections.abc import Sequence
from typing import Any

from reportgen.engine.measured import Measured, MeasuredGroup
from reportgen.engine.metric import MetricDeclaration
from reportgen.engine.pairs import class_recall_tests, decisive_metric, paired_test
from reportgen.engine.population import Population
from reportgen.options import Options
from reportgen.records.advice import Saving
from reportgen.records.decisions import Decision, Standing
from reportgen.records.measures import Metric
from reportgen.result import Result
from reportgen.statistics.estimate import Estimate
from reportgen.statistics.significance import Test

NO_SAVING = Saving(value=0, low=0, high=0)


def decisions(population: Population, stated: str | None, options: Options) -> list[Decision]:
    """On the stated criterion or, without one, on the skill metric."""
    group, results = population.whole, []
    for index in range(1, len(group.models)):
        name = stated or decisive_metric(group, index)
        test = paired_test(group, index, name)
        results.append(
            decision(
                group,
                index,
                name,
                test,
                options,
                stated=bool(stated),
                by_class=population.plan.task.guards_classes,
            )
        )
    return results


def decision(
    group: MeasuredGroup,
    index: int,
    name: str,
    test: Test | None,
    options: Options,
    *,
    stated: bool,
    by_class: bool,
) -> Decision:
    """`by_class` says that no class's recall may fall."""
    plan, challengers = group.models[0].plan, len(group.models) - 1
    declared = plan.task.declared[name]
    limits, widest = test and test.strict_range(challengers), _widest_gap(group.models[0], declared)
    low, high = (max(limits[0], -widest), min(limits[1], widest)) if limits else (None, None)
    ours, theirs = (declared.describe(group.models[at].estimates[name]) for at in (index, 0))
    recalls = class_recall_tests(group, index) if by_class else {}
    return Decision(
        model=plan.models[index].name,
        reference=plan.models[0].name,
        criterion=name,
        difference=test.gap.value if test else None,
        low=low,
        high=high,
        min_difference=_least(declared, [ours, theirs])
        if options.min_difference is None
        else options.min_difference,
        stated=stated,
        ours=Standing(judged=ours, today=ours),
        theirs=Standing(judged=theirs, today=theirs),
        class_recalls={
            plan.labels[label]: own.judged("higher", challengers * len(recalls))
            for label, own in recalls.items()
        },
    )


def _widest_gap(measured: Measured, declared: MetricDeclaration[Any]) -> float:
    """A threshold that rests on a few rows can give a range beyond all that is possible."""
    if declared.takes == "spending" and measured.spending:
        return measured.spending.total("cost_of_all") + measured.spending.total("cost_of_none")
    return declared.bounds[1] - declared.bounds[0]


def _least(declared: MetricDeclaration[Any], pair: list[Metric]) -> float:
    """The smallest difference that matters, unless the user says. It is the same whichever model comes first.

    It is never more than a tenth of what the models gain over having none, or of what is left to gain.
    """
    values = [metric.value for metric in pair if metric.value is not None]
    if not values:
        return 0.0
    is_score = declared.unit == "index" and declared.better == "higher"
    is_share = declared.unit == "percent" and declared.bounds == (0, 1)
    usual = 0.005 if is_score or is_share else 0.01 * max(map(abs, values))
    best = declared.bounds[declared.better == "higher"]
    stakes = [max(abs(best - value) for value in values)]
    if gains := [abs(m.value - m.baseline) for m in pair if m.value is not None and m.baseline is not None]:
        stakes.append(max(gains))
    return min(usual, 0.1 * min(stakes))


def savings(population: Population) -> list[Saving | None]:
    """For each model, what it costs less than the first. None without costs."""
    group = population.whole
    if group.models[0].estimate("cost") is None:
        return [None] * len(group.models)
    tests = (paired_test(group, index, "cost") for index in range(1, len(group.models)))
    return [NO_SAVING, *(_saving(test.gap) if test else None for test in tests)]


def _saving(extra_cost: Estimate) -> Saving:
    ends = extra_cost.interval()
    return Saving(value=-extra_cost.value, low=ends and -ends[1], high=ends and -ends[0])


def with_savings(result: Result, saved: Sequence[Saving | None]) -> Result:
    models = [
        model.model_copy(update={"saving": own}) for model, own in zip(result.models, saved, strict=True)
    ]
    return result.model_copy(update={"models": models})
