"""Which threshold to use, by each rule and goal, and how the recommended one holds up on unseen rows."""

from dataclasses import dataclass, replace
from functools import partial
from typing import Any

import numpy as np

from reportgen.engine.formulas.labels import recall
from reportgen.engine.measured import Measured
from reportgen.engine.printing import threshold_at
from reportgen.engine.ranking import matrix_at
from reportgen.options.judging import JudgingOptions
from reportgen.records.advice import GoalStatus, Tie
from reportgen.records.thresholds import AssuredThreshold, ThresholdChoice
from reportgen.statistics.estimate import Estimate
from reportgen.tasks.binary.measure.ladder import Alerts, Ladder, alerts_today, ladder_of, tied_scores
from reportgen.tasks.binary.measure.objectives import (
    Goal,
    Objective,
    asked_objectives,
    general_objectives,
    goal_of,
)

_FOLDS = 5


_REPEATS, _STEPS_FOR_ONE = 4, 20_000
"""Dealing the folds again steadies the estimate. A long ladder needs no steadying."""


_LEAST_GAIN = 0.01


@dataclass(frozen=True)
class Best:
    """A model's best threshold for the criterion, and all the choices that were considered."""

    choices: list[ThresholdChoice]
    objective: Objective | None = None
    """What chose the recommended one."""
    goals: GoalStatus | None = None
    """At the recommended one."""
    goals_today: GoalStatus | None = None

    @property
    def choice(self) -> ThresholdChoice | None:
        return next((choice for choice in self.choices if choice.recommended), None)


def best_threshold(measured: Measured, options: JudgingOptions, *, rare: bool, skilled: bool) -> Best:
    """`rare` says that positives are; Youden's rule would then bury each one under false alarms."""
    now = alerts_today(measured)
    asked, general = asked_objectives(options, measured.weight), general_objectives(options)
    goals = [objective.goal for objective in asked if objective.goal]
    if measured.ranking is None or not measured.ranking.has_both_classes:
        today = _status(now, goals, _assured(goals, measured))
        return Best([], goals=today, goals_today=today)
    ladder = ladder_of(measured)
    by_priority = general[-1] if options.priority != "balanced" else general[2 if rare else 1]
    # In the clinic the harms set the threshold, and a general rule knows nothing of them.
    left_to_the_user = "clinical" in options.appendix and options.priority == "balanced"
    listed = {objective.name: objective for objective in (*asked, *general)}
    best = asked[0] if asked else by_priority if skilled and not left_to_the_user else None
    sure, filled = _assured(goals, measured), ladder
    if best and goals:
        filled = ladder.in_parts(tied_scores(measured.ranking))
        marginal = best.within(goals, filled.alerts, "within_goals")
        if best.goal is None and marginal.goal and marginal.pick(ladder.alerts) is not None:
            listed = {marginal.name: marginal} | listed
        sure = _assured(goals, measured, filled.thresholds[marginal.pick(filled.alerts) or 0])
        both = (best.within(sure, filled.alerts, "assured"), marginal)
        best = next((each for each in both if each.pick(filled.alerts) is not None), None)
        if best is None:
            best, filled = _fewest_missed(asked, goals, ladder), ladder
    choices = {name: _choice(objective, measured, ladder, goals, sure) for name, objective in listed.items()}
    if best is None:
        return Best(
            list(choices.values()), goals="missed" if goals else None, goals_today=_status(now, goals, sure)
        )
    step = best.pick(filled.alerts)
    assert step is not None
    choice = _recommended(best, measured, ladder, _choice(best, measured, filled, goals, sure))
    same = next((own for own in choices.values() if own.rule == asked[0].name), None) if asked else None
    if same and best.goal is None and best.name not in choices and same.confusion == choice.confusion:
        choice = choice.model_copy(update={"rule": same.rule})  # no goal holds it back
    choices = choices | {choice.rule: choice} if choice.rule in choices else {choice.rule: choice} | choices
    return Best(
        list(choices.values()),
        best,
        _status(filled.alerts.at(step), goals, sure),
        _status(now, goals, sure),
    )


def same_alerts(scoring: Measured, labelling: Measured, usual: Best) -> Best | None:
    """The most recall within the other's alerts, ahead of the usual choices. None if it flags none or all."""
    theirs, ranking = alerts_today(labelling), scoring.columns[0]
    if not (ranking.has_both_classes and theirs.tp + theirs.fp and theirs.tn + theirs.fn):
        return None
    goal = goal_of("capacity", theirs.tp + theirs.fp, scoring.weight)
    objective = Objective("same_alerts", lambda alerts: alerts.recall, goal)
    ladder = ladder_of(scoring).in_parts(tied_scores(ranking))
    step = objective.pick(ladder.alerts)
    if step is None:
        return None
    choice = ThresholdChoice(rule=objective.name, recommended=True, **at_step(scoring, ladder, step))
    return Best(
        [choice, *(other.model_copy(update={"recommended": False}) for other in usual.choices)], objective
    )


def _fewest_missed(asked: list[Objective], goals: list[Goal], ladder: Ladder) -> Objective | None:
    """Where no threshold meets every goal."""
    steps = [(objective, step) for objective in asked if (step := objective.pick(ladder.alerts)) is not None]
    missed = [sum(not goal.met(ladder.alerts.at(step)) for goal in goals) for _, step in steps]
    return steps[missed.index(min(missed))][0] if steps else None


def _assured(goals: list[Goal], measured: Measured, threshold: float | None = None) -> list[Goal]:
    """Clusters make a row count for less, as the goal's share near this threshold shows."""
    assert measured.matrix is not None

    def share(goal: Goal, own: Measured) -> Estimate | None:
        matrix = own.matrix if threshold is None else matrix_at(own.columns[0], threshold)
        return goal.estimate(matrix) if matrix else None

    assured = []
    for goal in goals:
        there = measured.estimated_one(partial(share, goal))
        negative, positive = measured.matrix.units * (there.widening**2 if there else 1)
        assured.append(goal.assured((positive, negative), min(measured.rows / measured.weight, 1)))
    return assured


def _status(alerts: Alerts, goals: list[Goal], assured: list[Goal]) -> GoalStatus | None:
    if not goals:
        return None
    if all(goal.met(alerts) for goal in assured):
        return "assured"
    return "marginal" if all(goal.met(alerts) for goal in goals) else "missed"


def _choice(
    objective: Objective, measured: Measured, ladder: Ladder, goals: list[Goal], assured: list[Goal]
) -> ThresholdChoice:
    step, goal = objective.pick(ladder.alerts), objective.goal
    own_goal = goal if goal and goal.name == objective.name else None
    choice = ThresholdChoice(
        rule=objective.name,
        held_by=goal.name if goal and not own_goal else None,
        goal=own_goal.given if own_goal else None,
        met_today=bool(own_goal.met(alerts_today(measured))) if own_goal else None,
        meets_goals=step is not None and all(each.met(ladder.alerts.at(step)) for each in goals),
        threshold=None,
    )
    if step is None:
        return choice
    fields = at_step(measured, ladder, step, takes_whole_tie=bool(goal and goal.name == "min_recall"))
    if goal and "tie" not in fields:
        share = measured.estimated_one(
            lambda own: goal.estimate(matrix_at(own.columns[0], ladder.thresholds[step]))
        )
        fields["expected"] = share and recall.describe(share)
    if own_goal:
        sure = replace(objective, goal=assured[goals.index(own_goal)]).pick(ladder.alerts)
        fields["assured"] = None if sure is None else AssuredThreshold(**at_step(measured, ladder, sure))
    return choice.model_copy(update=fields)


def at_step(
    measured: Measured, ladder: Ladder, step: int, *, takes_whole_tie: bool = False
) -> dict[str, Any]:
    """A step that fills a tie gets the threshold on the side of it that keeps the goal."""
    ranking, there, score = measured.columns[0], ladder.alerts.at(step), float(ladder.thresholds[step])
    share = 1.0 if ladder.filled is None else float(ladder.filled[step])
    place = int(ranking.scores.searchsorted(score)) + (share < 1 and not takes_whole_tie)
    threshold, printed = threshold_at(ranking, place)
    confusion = there.confusion(measured.plan.weighted or share < 1)
    fields = {"threshold": threshold, "printed": printed, "confusion": confusion, "cost": there.cost}
    return fields | {"tie": Tie(score=score, share=share)} if share < 1 else fields


def _recommended(
    objective: Objective, measured: Measured, ladder: Ladder, choice: ThresholdChoice
) -> ThresholdChoice:
    unseen = _cross_validated(objective, measured, ladder)
    gain = _gain(objective, alerts_today(measured), unseen) if unseen else None
    return choice.model_copy(
        update={
            "recommended": True,
            "cross_validated": unseen and unseen.confusion(measured.plan.weighted),
            "cross_validated_cost": unseen and unseen.cost,
            "gain": gain,
            "worthwhile": gain is not None and gain >= _LEAST_GAIN,
        }
    )


def _gain(objective: Objective, now: Alerts, then: Alerts) -> float:
    before, after = (float(np.nan_to_num(objective.merit(alerts))) for alerts in (now, then))
    if objective.of_cost:
        return (after - before) / -before if before else 0.0
    if objective.fewest_alerts:
        return float(now.fpr - then.fpr)
    # Youden's index is twice the balanced accuracy, less one.
    return (after - before) / (2 if objective.name == "youden" else 1)


def _cross_validated(objective: Objective, measured: Measured, ladder: Ladder) -> Alerts | None:
    """Each fold is judged by the threshold that the others choose. A cluster stays in one fold."""
    if ladder.rows.sum(axis=1).min() < _FOLDS:
        return None
    ties, repeats = tied_scores(measured.columns[0]) if objective.goals else np.zeros(0), 1
    if measured.buckets is None:
        repeats = _REPEATS if len(ladder.thresholds) < _STEPS_FOR_ONE else 1
        folds = [fold for seed in range(repeats) for fold in ladder.random_folds(_FOLDS, seed)]
    elif len(measured.buckets.occupied) >= _FOLDS and (whole := measured.buckets.replicates[0]):
        ladder = ladder_of(whole)
        folds = [ladder_of(fold, ladder.thresholds) for fold in measured.buckets.folds(_FOLDS)]
    else:
        return None

    def held_out(fold: Ladder) -> Alerts:
        others = ladder.without(fold)
        if len(ties):
            others, fold = others.in_parts(ties), fold.in_parts(ties)
        step = objective.pick(others.alerts)
        if step is None:  # fewer rows may be too few for the assurance
            marginal = [replace(goal, units=(0, 0)) for goal in objective.goals]
            step = replace(objective, goal=None, other_goals=tuple(marginal)).pick(others.alerts)
        return fold.alerts.at(step or 0)

    held = list(map(held_out, folds))
    cost = None if ladder.price is None else sum(fold.cost for fold in held) / repeats
    tp, fp = sum(fold.tp for fold in held) / repeats, sum(fold.fp for fold in held) / repeats
    return Alerts(tp, fp, ladder.alerts.positives, ladder.alerts.negatives, cost)
