"""What a threshold can be chosen for: a general rule, the lowest cost, a metric, or a user's goal."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from reportgen.engine.formulas import labels
from reportgen.engine.matrix import Formula, Matrix
from reportgen.engine.metric import MetricDeclaration
from reportgen.options.judging import JudgingOptions
from reportgen.records.thresholds import ThresholdRule
from reportgen.statistics.estimate import Estimate
from reportgen.tasks.binary.measure.ladder import Alerts

SLACK = 1e-12
_NINE_IN_TEN = 1.2816
"""The normal point of a one-sided 90% bound."""


@dataclass(frozen=True)
class Goal:
    """A share of the four outcomes that must stay on one side of a target."""

    given: float
    """As the user wrote it."""
    target: float
    hits: tuple[str, ...]
    misses: tuple[str, ...]
    at_least: bool
    name: ThresholdRule
    units: tuple[float, float] = (0, 0)
    """The typical weights of a positive and a negative. With them, it is to be met nine times in ten."""

    def assured(self, units: tuple[float, float], own_noise: float) -> "Goal":
        """`own_noise` is what a period's own rows add to the sample's variance of a count of alerts."""
        more = 1 + own_noise if self.name == "capacity" else 1
        return replace(self, units=(units[0] * more, units[1] * more))

    def met(self, alerts: Alerts) -> Any:
        hits, misses = (sum(getattr(alerts, cell) for cell in cells) for cells in (self.hits, self.misses))
        room = (hits - self.target * (hits + misses)) * (1 if self.at_least else -1)
        unit_of = {"tp": self.units[0], "fn": self.units[0], "fp": self.units[1], "tn": self.units[1]}
        hit_unit, miss_unit = (
            sum((getattr(alerts, c) + SLACK) * unit_of[c] for c in cells) / (total + SLACK * len(cells))
            for cells, total in ((self.hits, hits), (self.misses, misses))
        )
        p = self.target
        unit = (1 - p) * hit_unit + p * miss_unit
        # Half a row more makes the normal bound close to the exact one.
        margin = _NINE_IN_TEN * np.sqrt(np.abs((hits + misses) * p * (1 - p) * unit)) + unit / 2 * (0 < p < 1)
        return (hits + misses > 0) & (room >= margin - SLACK * (hits + misses))

    def estimate(self, matrix: Matrix) -> Estimate | None:
        def total(cells: tuple[str, ...]) -> Formula:
            return lambda margins: sum(getattr(margins, cell) for cell in cells)

        defined = total(self.hits + self.misses)(matrix.weight) > 0
        return matrix.share(total(self.hits), total(self.misses)) if defined else None


@dataclass(frozen=True)
class Objective:
    name: ThresholdRule
    merit: Callable[[Alerts], Any]
    """What it maximises. Of equals, the highest threshold wins, which has the fewest alerts."""
    goal: Goal | None = None
    other_goals: tuple[Goal, ...] = ()
    """Those that it must meet too, though they are not what holds it back."""
    of_cost: bool = False
    fewest_alerts: bool = False

    @property
    def goals(self) -> tuple[Goal, ...]:
        return (self.goal, *self.other_goals) if self.goal else self.other_goals

    def within(self, goals: Sequence[Goal], alerts: Alerts, name: ThresholdRule) -> "Objective":
        """The same merit among the thresholds that meet these goals. Its `goal` holds it back."""
        bounded = replace(self, name=name, goal=None, other_goals=tuple(goals))
        for goal in goals:
            others = replace(bounded, other_goals=tuple(other for other in goals if other is not goal))
            if others.pick(alerts) != bounded.pick(alerts):
                return replace(others, goal=goal)
        return bounded

    def pick(self, alerts: Alerts) -> int | None:
        """Step 0 flags nothing, which only costs can make the best choice."""
        allowed = np.ones(len(alerts.tp), bool)
        allowed[0] = self.of_cost
        for goal in self.goals:
            allowed &= goal.met(alerts)
        if not allowed.any():
            return None
        merit = np.where(allowed, np.nan_to_num(self.merit(alerts), nan=-1), -np.inf)
        best = merit.max()
        return int((merit >= best - SLACK * max(abs(best), 1e-3)).argmax())


def general_objectives(options: JudgingOptions) -> list[Objective]:
    found = [
        Objective("closest_to_corner", lambda a: -np.hypot(1 - a.recall, a.fpr)),
        Objective("youden", lambda a: a.recall - a.fpr),
        Objective("max_f1", lambda a: a.f_score(1)),
    ]
    if options.priority == "recall":
        found.append(Objective("favour_recall", lambda a: a.recall - a.fpr / 2))
    if options.priority == "precision":
        found.append(Objective("favour_precision", lambda a: a.f_score(0.5)))
    return found


_GOALS: dict[ThresholdRule, tuple[tuple[str, ...], tuple[str, ...], bool]] = {
    "min_precision": (("tp",), ("fp",), True),
    "max_fpr": (("fp",), ("tn",), False),
    "min_accuracy": (("tp", "tn"), ("fp", "fn"), True),
    "capacity": (("tp", "fp"), ("tn", "fn"), False),
    "min_recall": (("tp",), ("fn",), True),
}

GOAL_NAMES = tuple(_GOALS)


def goal_of(name: ThresholdRule, given: float, total: float) -> Goal:
    """`total` is the weight of all the rows."""
    return Goal(given, min(given / total, 1) if name == "capacity" else given, *_GOALS[name], name)


def asked_objectives(options: JudgingOptions, total: float) -> list[Objective]:
    """In the order of the criterion that decides between models."""
    found = []
    deciding = getattr(labels, options.decide_on or "", None)
    if isinstance(deciding, MetricDeclaration) and deciding.has_best_threshold:
        found.append(Objective("best_metric", along(deciding)))
    if options.cost_fp is not None:
        found.append(Objective("min_cost", lambda a: -a.cost, of_cost=True))
    for name in _GOALS:
        if (given := getattr(options, name)) is not None:
            fewest = name == "min_recall"
            merit = (lambda a: -a.recall) if fewest else (lambda a: a.recall)
            found.append(Objective(name, merit, goal_of(name, given, total), fewest_alerts=fewest))
    return found


def formula_of(declared: MetricDeclaration[Matrix]) -> Formula:
    """A binary metric's function of the margins, which is the same for every matrix."""
    estimate = declared.estimate(Matrix.binary(np.ones((1, 4))))
    assert isinstance(estimate, Estimate) and estimate.formula
    return estimate.formula


def along(declared: MetricDeclaration[Any]) -> Callable[[Alerts], Any]:
    """A metric of the four outcomes, or the cost, at each threshold. NaN where it is undefined."""
    if declared.takes != "matrix":
        return lambda alerts: alerts.cost
    return np.errstate(all="ignore")(lambda alerts: formula_of(declared)(alerts.margins))
