"""Binary models at the thresholds that suit the criterion, and the paired test between them there.

A threshold that is set by a goal moves with the sample. Each row therefore counts for what it adds to the
criterion, less what it adds to the goal's share times the rate at which the two trade.
"""

import math
from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import partial
from typing import Any

import numpy as np

from reportgen.engine.matrix import Formula, Matrix, slopes
from reportgen.engine.measured import Measured, MeasuredGroup
from reportgen.engine.metric import MetricDeclaration
from reportgen.engine.population import Population
from reportgen.engine.ranking import matrix_at
from reportgen.options import Options
from reportgen.result import ModelResult
from reportgen.statistics.estimate import Estimate
from reportgen.statistics.intervals import difference
from reportgen.statistics.means import FEWEST_PAIRS, Mean
from reportgen.statistics.significance import Test
from reportgen.tallies.parts import loss_moments, paired_losses
from reportgen.tallies.rows import Batch, Floats, ModelPlan, Output, Plan
from reportgen.tallies.scales import Scales
from reportgen.tasks.binary.measure.ladder import Ladder
from reportgen.tasks.binary.measure.objectives import (
    Goal,
    Objective,
    along,
    asked_objectives,
    formula_of,
    within_goals,
)
from reportgen.tasks.binary.measure.thresholds import alerts_today, ladder_of


@dataclass(frozen=True)
class Tuned:
    """How one model's rows are judged."""

    threshold: float | None
    """None for today's labels."""
    printed: str | None
    influence: Floats
    """What a unit of weight adds to the criterion, by truth and then by prediction."""


def tuned(
    measured: Measured, model: ModelResult, criterion: MetricDeclaration[Any], options: Options
) -> Tuned:
    today = alerts_today(measured)
    asked = asked_objectives(options, today.positives + today.negatives)
    threshold = printed = objective = None
    matrix = measured.matrix
    if model.thresholds and asked and model.name not in options.thresholds:
        objectives = {each.name: each for each in within_goals(asked, ladder_of(measured).alerts)}
        choice = next((c for c in model.thresholds if c.recommended and c.rule in objectives), None)
        # Where no goal can be reached, nothing may be flagged.
        threshold, printed = (choice.threshold, choice.printed) if choice else (math.inf, None)
        # Goals that conflict leave no threshold that could trade one thing for the other.
        objective = objectives[choice.rule] if choice and choice.meets_goals else None
        matrix = matrix_at(measured.columns[0], math.inf if threshold is None else threshold)
    assert matrix is not None
    influence = _influence(formula_of(criterion), matrix) if criterion.takes == "matrix" else np.zeros((2, 2))
    if objective and objective.goal and (share := objective.goal.estimate(matrix)) and share.formula:
        rate = _trading_rate(ladder_of(measured), objective, objective.goal, share, criterion)
        influence -= rate * _influence(share.formula, matrix)
    return Tuned(threshold, printed, influence)


@np.errstate(all="ignore")
def _influence(formula: Formula, matrix: Matrix) -> Floats:
    every_cell = Matrix.binary(np.ones((1, 4)))
    return np.nan_to_num(every_cell.influence(slopes(formula, matrix.weight))).reshape(2, 2)


def _trading_rate(
    ladder: Ladder, objective: Objective, goal: Goal, share: Estimate, criterion: MetricDeclaration[Any]
) -> float:
    """How much the criterion changes with the goal's target, over the range in which its share may lie."""
    low, high = share.interval() or (0.0, 1.0)
    targets = [min(max(goal.target + side * (high - low) / 2, 0), 1) for side in (-1, 1)]
    steps = [replace(objective, goal=replace(goal, target=t)).pick(ladder.alerts) or 0 for t in targets]
    first, second = np.nan_to_num([along(criterion)(ladder.alerts.at(step)) for step in steps])
    return float((second - first) / (targets[1] - targets[0])) if targets[1] > targets[0] else 0.0


def at_thresholds(population: Population, settings: Sequence[Tuned], with_cost: bool) -> Population:
    """The models as labels alone."""
    plan, labelling = population.plan, tuple(ModelPlan(model.name) for model in population.plan.models)
    scales = Scales((None,) * len(labelling), clusters=population.scales.clusters)
    return population.changed(partial(_relabelled, plan, settings, with_cost), models=labelling).with_scales(
        scales
    )


def _relabelled(plan: Plan, settings: Sequence[Tuned], with_cost: bool, batch: Batch) -> Batch:
    truth, outputs = batch.truth.astype(np.int64, copy=False), []
    for model, output, setting in zip(plan.models, batch.outputs, settings, strict=True):
        if setting.threshold is not None:
            model, output = replace(model, threshold=setting.threshold), replace(output, label=None)
        label = plan.task.predicted(model, output)
        criterion = setting.influence[truth, label] + (
            batch.columns["price"] * (label != truth) if with_cost else 0
        )
        outputs.append(Output(label=label, criterion=criterion))
    return replace(batch, outputs=tuple(outputs))


def tuned_test(group: MeasuredGroup, index: int, name: str, settings: Sequence[Tuned]) -> Test | None:
    ours, theirs = group.models[index], group.models[0]
    first, second, moments = ours.estimate(name), theirs.estimate(name), ours.tally[paired_losses]
    if first is None or second is None or moments is None:
        return None
    unseen = max(float(np.abs(np.diff(settings[at].influence)).max()) for at in (0, index))
    if name == "cost" and ours.spending:
        unseen = max(unseen, ours.spending.dearest_kind)
    gap = Mean.of(moments, "criterion").signed(unseen).linear(moments.weight)
    gap = gap.linear(offset=first.value - second.value - gap.value)
    sums = [model.estimated_one(partial(_criterion_mean, moments.weight)) for model in (ours, theirs)]
    gap = replace(gap, value=first.value - second.value, jackknife=difference(sums[0], sums[1]).jackknife)
    return Test.from_range(gap if ours.rows >= FEWEST_PAIRS else replace(gap, limits="too_few_rows"))


def _criterion_mean(scale: float, measured: Measured) -> Estimate:
    moments = measured.tally[loss_moments]
    assert moments is not None
    return Estimate(moments.mean("criterion") * scale, "too_few_rows")
