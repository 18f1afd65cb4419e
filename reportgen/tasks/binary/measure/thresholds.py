"""Which threshold to use, by each rule and goal, and how the recommended one holds up on unseen rows."""

from decimal import ROUND_FLOOR, Context, Decimal
from typing import Any

import numpy as np

from reportgen.engine.formulas.labels import recall
from reportgen.engine.measured import Measured
from reportgen.engine.ranking import Ranking, matrix_at
from reportgen.options.judging import JudgingOptions
from reportgen.records.thresholds import AssuredThreshold, ThresholdChoice
from reportgen.tallies.rows import Floats
from reportgen.tasks.binary.measure.ladder import Alerts, Ladder
from reportgen.tasks.binary.measure.objectives import (
    Objective,
    asked_objectives,
    general_objectives,
    within_goals,
)

_FOLDS = 5


def threshold_choices(
    measured: Measured, options: JudgingOptions, *, rare: bool, skilled: bool
) -> list[ThresholdChoice]:
    """`rare` says that positives are; Youden's rule would then bury each one under false alarms."""
    ladder, now = ladder_of(measured), alerts_today(measured)
    asked, general = asked_objectives(options, now.positives + now.negatives), general_objectives(options)
    goals = {objective.goal: objective.name for objective in asked if objective.goal}
    asked = within_goals(asked, ladder.alerts)
    steps = {objective.name: objective.pick(ladder.alerts) for objective in (*asked, *general)}

    def goals_missed(objective: Objective) -> int:
        return sum(not goal.met(ladder.alerts.at(steps[objective.name] or 0)) for goal in goals)

    choices = {}
    for objective in (*asked, *general):
        step, is_held_back = steps[objective.name], objective.name == "within_goals"
        goal = None if is_held_back else objective.goal
        choices[objective.name] = ThresholdChoice(
            rule=objective.name,
            held_by=goals[objective.goal] if is_held_back and objective.goal else None,
            goal=goal.given if goal else None,
            met_today=bool(goal.met(now)) if goal else None,
            meets_goals=step is not None and not goals_missed(objective),
            **({"threshold": None} if step is None else _at_step(measured, ladder, step)),
            **(_assurance(measured, ladder, objective, step) if step is not None else {}),
        )
    reachable = [objective for objective in asked if steps[objective.name] is not None]
    by_priority = general[-1] if options.priority != "balanced" else general[2 if rare else 1]
    # In the clinic the harms set the threshold, and a general rule knows nothing of them.
    left_to_the_user = "clinical" in options.appendix and options.priority == "balanced"
    ranked = sorted(reachable, key=goals_missed) + [by_priority] * (skilled and not left_to_the_user)
    if ranked:
        best, unseen = ranked[0], _cross_validated(ranked[0], measured, ladder)
        gain = _gain(best, now, unseen) if unseen else None
        mends_a_goal = (
            goals_missed(best) < sum(not goal.met(now) for goal in goals)
            or choices[best.name].met_today is False
        )
        choices[best.name] = choices[best.name].model_copy(
            update={
                "recommended": True,
                "cross_validated": unseen and unseen.confusion(measured.plan.weighted),
                "cross_validated_cost": unseen and unseen.cost,
                "gain": gain,
                "worthwhile": gain is None or gain >= 0.01 or mends_a_goal,
            }
        )
    return list(choices.values())


def ladder_of(measured: Measured, thresholds: Floats | None = None) -> Ladder:
    return Ladder.of(measured.columns[0], measured.priced_ranking, thresholds)


def alerts_today(measured: Measured) -> Alerts:
    assert measured.matrix is not None
    cells, cost = measured.matrix.weight, measured.estimate("cost")
    return Alerts(cells.tp, cells.fp, cells.tp + cells.fn, cells.fp + cells.tn, cost.value if cost else None)


def _at_step(measured: Measured, ladder: Ladder, step: int) -> dict[str, Any]:
    ranking, there = measured.columns[0], ladder.alerts.at(step)
    threshold, printed = threshold_at(ranking, int(ranking.scores.searchsorted(ladder.thresholds[step])))
    confusion = there.confusion(measured.plan.weighted)
    return {"threshold": threshold, "printed": printed, "confusion": confusion, "cost": there.cost}


def _assurance(measured: Measured, ladder: Ladder, objective: Objective, step: int) -> dict[str, Any]:
    """A threshold that just meets a goal here misses it on about half of new data."""
    goal, threshold = objective.goal, ladder.thresholds[step]
    expected = goal and measured.estimated_one(
        lambda own: goal.estimate(matrix_at(own.columns[0], threshold))
    )
    if not expected or measured.matrix is None:
        return {}
    negative, positive = measured.matrix.units * expected.widening**2
    # No sample can show that a share is all or none.
    sure = objective.pick(ladder.alerts, (positive, negative)) if goal and 0 < goal.given != 1 else None
    assured = None if sure is None else AssuredThreshold(**_at_step(measured, ladder, sure))
    return {"expected": recall.describe(expected), "assured": assured}


def _gain(objective: Objective, now: Alerts, then: Alerts) -> float | None:
    before, after = (float(np.nan_to_num(objective.merit(alerts))) for alerts in (now, then))
    if objective.of_cost:
        return (after - before) / -before if before else 0.0
    if objective.name == "min_recall":
        return float(now.fpr - then.fpr)
    if objective.goal and not objective.goal.met(now):
        return None
    # Youden's index is twice the balanced accuracy, less one.
    return (after - before) / (2 if objective.name == "youden" else 1)


def _cross_validated(objective: Objective, measured: Measured, ladder: Ladder) -> Alerts | None:
    """Each fold is judged by the threshold that the others choose. A cluster stays in one fold."""
    if ladder.rows.sum(axis=1).min() < _FOLDS:
        return None
    if measured.buckets is None:
        folds = list(ladder.random_folds(_FOLDS))
    elif len(measured.buckets.occupied) >= _FOLDS and (whole := measured.buckets.replicates[0]):
        ladder = ladder_of(whole)
        folds = [ladder_of(fold, ladder.thresholds) for fold in measured.buckets.folds(_FOLDS)]
    else:
        return None
    held = [fold.alerts.at(objective.pick(ladder.without(fold).alerts) or 0) for fold in folds]
    cost = None if ladder.price is None else sum(fold.cost for fold in held)
    tp, fp = sum(fold.tp for fold in held), sum(fold.fp for fold in held)
    return Alerts(tp, fp, ladder.alerts.positives, ladder.alerts.negatives, cost)


def threshold_at(ranking: Ranking, place: int) -> tuple[float, str]:
    """The lowest flagged score, and the shortest number that flags the same rows."""
    edges = ranking.grid.edges
    if place == len(ranking.bins):
        highest = ranking.grid.extremes.highest
        printed = shortest(highest, highest + max(abs(highest) / 10, 1e-6))
        return float(printed), printed
    lowest = float(edges[ranking.bins[place]])
    if not place:
        return lowest, shortest(lowest - max(abs(lowest) / 10, 1e-300), lowest)
    below = ranking.bins[place - 1]
    unflagged = edges[below] if ranking.grid.pure[below] else np.nextafter(edges[below + 1], -np.inf)
    return lowest, shortest(float(unflagged), lowest)


def shortest(above: float, at_most: float) -> str:
    """The number in that range with the fewest digits, but no fewer than two where it has them."""
    exact = Decimal(repr(at_most))
    rounded = (Context(digits, ROUND_FLOOR).normalize(exact) for digits in range(2, 18))
    number = next((number for number in rounded if float(number) > above), exact)
    return f"{number:f}" if -7 < number.adjusted() < 16 else f"{number:e}"
