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

from reportgen.engine.cuts import Cut
from reportgen.engine.matrix import Formula, Matrix, slopes
from reportgen.engine.measured import Measured, MeasuredGroup
from reportgen.engine.metric import MetricDeclaration
from reportgen.engine.population import Population
from reportgen.engine.ranking import matrix_at
from reportgen.records.thresholds import ThresholdChoice
from reportgen.statistics.estimate import Estimate
from reportgen.statistics.intervals import difference
from reportgen.statistics.means import FEWEST_PAIRS, Mean
from reportgen.statistics.significance import Test
from reportgen.tallies.parts import loss_moments, paired_losses
from reportgen.tallies.rows import Batch, Floats, ModelPlan, Output, Plan
from reportgen.tallies.scales import Scales
from reportgen.tasks.binary.measure.ladder import Alerts, Ladder, ladder_of, tied_scores
from reportgen.tasks.binary.measure.objectives import Goal, Objective, along, formula_of
from reportgen.tasks.binary.measure.thresholds import Best


@dataclass(frozen=True)
class Tuned:
    """How one model's rows are judged."""

    cut: Cut | None
    """None for today's labels."""
    printed: str | None
    influence: Floats
    """What a unit of weight adds to the criterion, by truth and then by prediction."""
    optimism: float = 0.0
    """How much better the criterion looks on the rows that chose the threshold than on others."""


def as_it_is(measured: Measured, criterion: MetricDeclaration[Any]) -> Tuned:
    assert measured.matrix is not None
    return Tuned(None, None, _of_criterion(criterion, measured.matrix))


def tuned(measured: Measured, best: Best, criterion: MetricDeclaration[Any]) -> Tuned:
    """At the recommended threshold. Where no goal can be reached, nothing may be flagged."""
    choice, objective, ranking = best.choice, best.objective, measured.columns[0]
    if choice is None or choice.printed is None or objective is None:
        return Tuned(Cut(math.inf), None, _of_criterion(criterion, matrix_at(ranking, math.inf)))
    cut = Cut(float(choice.printed), choice.tie)
    matrix = matrix_at(ranking, cut.tie.score if cut.tie else cut.threshold)
    influence = _of_criterion(criterion, matrix)
    # Goals that conflict leave no threshold that could trade one thing for the other.
    if choice.meets_goals and objective.goal and (share := objective.goal.estimate(matrix)) and share.formula:
        ladder = ladder_of(measured).in_parts(tied_scores(ranking))
        rate = _trading_rate(ladder, objective, objective.goal, share, criterion)
        influence -= rate * _influence(share.formula, matrix)
    return Tuned(cut, choice.printed, influence, optimism(choice, criterion))


def optimism(choice: ThresholdChoice, criterion: MetricDeclaration[Any]) -> float:
    if choice.confusion is None or choice.cross_validated is None:
        return 0.0
    pairs = ((choice.confusion, choice.cost), (choice.cross_validated, choice.cross_validated_cost))
    here, unseen = (
        float(
            np.nan_to_num(
                along(criterion)(Alerts(float(at.tp), float(at.fp), at.tp + at.fn, at.fp + at.tn, cost))
            )
        )
        for at, cost in pairs
    )
    return max(unseen - here if criterion.better == "lower" else here - unseen, 0.0)


def _of_criterion(criterion: MetricDeclaration[Any], matrix: Matrix) -> Floats:
    return _influence(formula_of(criterion), matrix) if criterion.takes == "matrix" else np.zeros((2, 2))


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


def as_labels(population: Population, cuts: Sequence[Cut | None]) -> Population:
    """The models at these thresholds, without their scores, which makes a pass quick."""
    there, labelling = population.at(cuts), tuple(ModelPlan(model.name) for model in population.plan.models)
    scales = Scales((None,) * len(labelling), clusters=population.scales.clusters)
    return there.changed(partial(_relabelled, there.plan), models=labelling).with_scales(scales)


def _relabelled(plan: Plan, batch: Batch) -> Batch:
    labels = map(plan.task.predicted, plan.models, batch.outputs)
    return replace(batch, outputs=tuple(Output(label=label) for label in labels))


def as_compared(population: Population, settings: Sequence[Tuned], with_cost: bool) -> Population:
    there = as_labels(population, [setting.cut for setting in settings])
    return there.changed(partial(_with_criterion, [setting.influence for setting in settings], with_cost))


def _with_criterion(influences: Sequence[Floats], with_cost: bool, batch: Batch) -> Batch:
    truth, outputs = batch.truth.astype(np.int64, copy=False), []
    for output, influence in zip(batch.outputs, influences, strict=True):
        cost = batch.columns["price"] * (output.label != truth) if with_cost else 0
        outputs.append(replace(output, criterion=influence[truth, output.label] + cost))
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
    gap = (
        _allowing_for(settings[index].optimism, settings[0].optimism, gap, ours.plan.task.declared[name])
        if bool(settings[index].cut) != bool(settings[0].cut)
        else gap
    )
    sums = [model.estimated_one(partial(_criterion_mean, moments.weight)) for model in (ours, theirs)]
    gap = replace(gap, value=first.value - second.value, jackknife=difference(sums[0], sums[1]).jackknife)
    return Test.from_range(gap if ours.rows >= FEWEST_PAIRS else replace(gap, limits="too_few_rows"))


def _criterion_mean(scale: float, measured: Measured) -> Estimate:
    moments = measured.tally[loss_moments]
    assert moments is not None
    return Estimate(moments.mean("criterion") * scale, "too_few_rows")


def _allowing_for(ours: float, theirs: float, gap: Estimate, criterion: MetricDeclaration[Any]) -> Estimate:
    """Where only one model's threshold was chosen on these rows, the range allows for that."""
    shift = (ours - theirs) * (1 if criterion.better == "lower" else -1)
    limits = gap.limits
    if isinstance(limits, str):
        return gap
    return replace(gap, limits=lambda z: (limits(z)[0] + min(shift, 0), limits(z)[1] + max(shift, 0)))
