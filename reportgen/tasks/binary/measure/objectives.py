"""What a threshold can be chosen for: a general rule, the lowest cost, a metric, or a user's goal."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from reportgen.engine.formulas import labels
from reportgen.engine.matrix import Formula, Matrix
from reportgen.engine.metric import MetricDeclaration
from reportgen.options.judging import JudgingOptions
from reportgen.records.thresholds import ThresholdRule
from reportgen.statistics.distributions import Z95
from reportgen.statistics.estimate import Estimate
from reportgen.tasks.binary.measure.ladder import Alerts

SLACK = 1e-12


@dataclass(frozen=True)
class Goal:
    """A share of the four outcomes that must stay on one side of a target."""

    given: float
    """As the user wrote it."""
    target: float
    hits: tuple[str, ...]
    misses: tuple[str, ...]
    at_least: bool

    def met(self, alerts: Alerts, units: tuple[float, float] = (0, 0)) -> Any:
        """With `units`, the typical weights of a positive and a negative, met with 97.5% confidence."""
        hits, misses = (sum(getattr(alerts, cell) for cell in cells) for cells in (self.hits, self.misses))
        room = (hits - self.target * (hits + misses)) * (1 if self.at_least else -1)
        unit_of = {"tp": units[0], "fn": units[0], "fp": units[1], "tn": units[1]}
        hit_unit, miss_unit = (
            sum((getattr(alerts, c) + SLACK) * unit_of[c] for c in cells) / (total + SLACK * len(cells))
            for cells, total in ((self.hits, hits), (self.misses, misses))
        )
        p = self.target
        variance = (hits + misses) * p * (1 - p) * ((1 - p) * hit_unit + p * miss_unit)
        return (hits + misses > 0) & (room >= Z95 * np.sqrt(np.abs(variance)) - SLACK * (hits + misses))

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

    def pick(self, alerts: Alerts, units: tuple[float, float] = (0, 0)) -> int | None:
        """Step 0 flags nothing, which only costs can make the best choice."""
        allowed = np.ones(len(alerts.tp), bool)
        allowed[0] = self.of_cost
        for goal in filter(None, (self.goal, *self.other_goals)):
            allowed &= goal.met(alerts, units)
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


def asked_objectives(options: JudgingOptions, total: float) -> list[Objective]:
    """In the order of the criterion that decides between models. `total` is the weight of all the rows."""
    found = []
    deciding = getattr(labels, options.decide_on or "", None)
    if isinstance(deciding, MetricDeclaration) and deciding.has_best_threshold:
        found.append(Objective("best_metric", along(deciding)))
    if options.cost_fp is not None:
        found.append(Objective("min_cost", lambda a: -a.cost, of_cost=True))
    for name, shape in _GOALS.items():
        if (given := getattr(options, name)) is not None:
            goal = Goal(given, min(given / total, 1) if name == "capacity" else given, *shape)
            found.append(
                Objective(name, (lambda a: -a.recall) if name == "min_recall" else (lambda a: a.recall), goal)
            )
    return found


def within_goals(asked: list[Objective], alerts: Alerts) -> list[Objective]:
    """Led by the best threshold for the criterion that meets every goal, if the very best misses one."""
    if not asked or asked[0].goal or (step := asked[0].pick(alerts)) is None:
        return asked
    goals = [objective.goal for objective in asked if objective.goal]
    binding = next((goal for goal in goals if not goal.met(alerts.at(step))), None)
    others = tuple(goal for goal in goals if goal is not binding)
    held_back = replace(asked[0], name="within_goals", goal=binding, other_goals=others)
    return [held_back, *asked] if binding and held_back.pick(alerts) is not None else asked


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
