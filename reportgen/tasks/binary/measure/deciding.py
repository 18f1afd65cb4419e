"""A binary challenger against the reference, at the thresholds that suit the criterion."""

from dataclasses import dataclass
from typing import Any

from reportgen.engine.deciding import decision
from reportgen.engine.formulas.labels import recall
from reportgen.engine.measured import Measured, MeasuredGroup
from reportgen.engine.metric import MetricDeclaration
from reportgen.engine.pairs import decisive_metric, paired_test
from reportgen.engine.population import Population
from reportgen.options import Options
from reportgen.options.judging import JudgingOptions
from reportgen.records.decisions import Decision, Standing
from reportgen.result import Result
from reportgen.tasks.binary.measure.advising import with_advised_thresholds
from reportgen.tasks.binary.measure.ladder import alerts_today
from reportgen.tasks.binary.measure.objectives import GOAL_NAMES, asked_objectives
from reportgen.tasks.binary.measure.rate_losses import rate_losses
from reportgen.tasks.binary.measure.thresholds import Best, best_threshold, same_alerts
from reportgen.tasks.binary.measure.tuning import Tuned, as_compared, as_it_is, tuned, tuned_test


def stated_criterion(options: JudgingOptions) -> str | None:
    if options.decide_on or options.cost_fp is not None:
        return options.decide_on or "cost"
    goals = [name for name in GOAL_NAMES if getattr(options, name) is not None]
    return None if not goals else "false_positive_rate" if goals == ["min_recall"] else "recall"


@dataclass(frozen=True)
class _Pair:
    """A challenger and the reference, as they are compared."""

    criterion: str
    ours: Tuned
    theirs: Tuned
    matched: Best | None = None
    """The challenger's threshold for as many alerts as the reference's labels raise."""


def decide(population: Population, today: Result, options: Options) -> Result:
    """The reference is always tried at its best. So is a challenger, unless it has its own threshold."""
    rare = population.plan.task.imbalance(today.truth) == "by_rare_positives"
    bests = [
        best_threshold(measured, options, rare=rare, skilled=model.beats_baseline)
        for measured, model in zip(population.whole.models, today.models, strict=True)
    ]
    pairs = [_pair(population.whole, index, bests, options) for index in range(1, len(bests))]
    bests[1:] = [pair.matched or best for pair, best in zip(pairs, bests[1:], strict=True)]
    decided = today.model_copy(update={"decisions": _decisions(population, pairs, options)})
    return with_advised_thresholds(decided, population, bests, options)


def _pair(whole: MeasuredGroup, index: int, bests: list[Best], options: Options) -> _Pair:
    ours, theirs, stated = whole.models[index], whole.models[0], stated_criterion(options)
    task, is_pinned = ours.plan.task, ours.model.name in options.thresholds
    if not stated and bool(ours.ranking) != bool(theirs.ranking) and not is_pinned:
        scoring, labelling = (ours, theirs) if ours.ranking else (theirs, ours)
        if matched := same_alerts(scoring, labelling, bests[index if ours.ranking else 0]):
            setting = tuned(scoring, matched, recall)
            # The labels' alerts set the threshold, so they trade against recall at the same rate.
            labels = Tuned(None, None, setting.influence)
            return (
                _Pair("recall", setting, labels, matched)
                if ours.ranking
                else _Pair("recall", labels, setting)
            )
    criterion = task.declared[stated or decisive_metric(whole, index)]
    tunes = criterion.name in task.of_threshold and bool(asked_objectives(options, ours.weight))
    return _Pair(
        criterion.name,
        tuned(ours, bests[index], criterion)
        if tunes and bests[index].choices and not is_pinned
        else as_it_is(ours, criterion),
        tuned(theirs, bests[0], criterion) if tunes and bests[0].choices else as_it_is(theirs, criterion),
    )


def _decisions(population: Population, pairs: list[_Pair], options: Options) -> list[Decision]:
    """One pass serves all the challengers that meet the reference at the same threshold."""
    passes: dict[object, tuple[Population, list[Tuned]]] = {}
    decisions = []
    for index, pair in enumerate(pairs, 1):
        key = pair.theirs.cut, pair.theirs.influence.tobytes()
        if (pair.ours.cut or pair.theirs.cut) and key not in passes:
            settings = [pair.theirs, *(each.ours for each in pairs)]
            passes[key] = as_compared(population, settings, pair.criterion == "cost"), settings
        there, settings = passes[key] if pair.ours.cut or pair.theirs.cut else (population, [])
        decisions.append(_decision(population.whole, there, index, pair, settings, options))
    return decisions


def _decision(
    today: MeasuredGroup, there: Population, index: int, pair: _Pair, settings: list[Tuned], options: Options
) -> Decision:
    name, task, is_stated = pair.criterion, there.plan.task, bool(stated_criterion(options))
    declared = task.declared[name]
    test = (
        tuned_test(there.whole, index, name, settings) if settings else paired_test(there.whole, index, name)
    )
    # With scores or a goal, trading one class's recall for the other's is what the threshold is for.
    by_class = declared.takes == "matrix" and not is_stated and not settings
    at_today = paired_test(today, index, name) if settings else None
    update: dict[str, Any] = {
        "goals": [goal for goal in GOAL_NAMES if getattr(options, goal) is not None],
        "today": at_today.judged(declared.better, len(today.models) - 1) if at_today else None,
        "rate_losses": list(rate_losses(there.whole, there.slices, index)),
        "same_alerts": bool(settings) and not is_stated,
    }
    if name in task.of_threshold:
        for side, at, setting in (("ours", index, pair.ours), ("theirs", 0, pair.theirs)):
            update[side] = _standing(
                today.models[at], there.whole.models[at], declared, setting.printed, options
            )
    return decision(there.whole, index, name, test, options, stated=is_stated, by_class=by_class).model_copy(
        update=update
    )


def _standing(
    today: Measured, there: Measured, declared: MetricDeclaration[Any], printed: str | None, options: Options
) -> Standing:
    judged, now = (declared.describe(measured.estimates[declared.name]) for measured in (there, today))
    alerts, before = alerts_today(there), alerts_today(today)
    goals = [each.goal for each in asked_objectives(options, there.weight) if each.goal]
    return Standing(
        judged=judged,
        today=now,
        printed=printed,
        confusion=alerts.confusion(there.plan.weighted),
        meets_goals=all(goal.met(alerts) for goal in goals),
        meets_goals_today=all(goal.met(before) for goal in goals),
    )
