"""What is tallied and measured, and the challenge to classes that were judged without their order."""

import re
from collections.abc import Sequence
from dataclasses import replace
from functools import partial

import numpy as np

from reportgen.engine.classification import ManyClasses
from reportgen.engine.features import Analysis
from reportgen.engine.formulas import labels
from reportgen.engine.matrix import Matrix
from reportgen.engine.measured import Measured
from reportgen.engine.metric import Imbalance
from reportgen.engine.pairs import paired_test
from reportgen.engine.population import Population
from reportgen.engine.rules.decisions import decision_on
from reportgen.engine.rules.rule import Judgement, Passed, model_rule
from reportgen.options.judging import JudgingOptions, Priority
from reportgen.records.measures import Metric
from reportgen.records.truth import Truth
from reportgen.result import ModelResult, Result
from reportgen.tallies.rows import Batch, Floats, Mask, ModelPlan, Output
from reportgen.tallies.scales import Scales
from reportgen.tasks.ordinal.measure.like_answers import kappas_by_like_answers
from reportgen.tasks.ordinal.measure.metrics import mae, too_high, too_low, weighted_kappa, within_one
from reportgen.tasks.ordinal.record import LosesOnOrder

_FEWEST_MISTAKES = 20


class Ordinal(ManyClasses):
    name = "ordinal"
    implied_by = ("order",)
    metrics = (weighted_kappa, mae, within_one, labels.accuracy, too_high, too_low)
    skill_metrics = ("weighted_kappa",)
    second_opinion = "mae"
    watched = ("mae",)
    by_group = (mae,)
    example_gate = "within_one>=0.9"

    def losses(self, model: ModelPlan, batch: Batch, output: Output, scales: Scales) -> dict[str, Floats]:
        steps = self.shortfalls(model, batch, output)
        return {"steps": steps, "near": (steps <= 1).astype(np.float64)}

    def shortfalls(self, model: ModelPlan, batch: Batch, output: Output) -> Floats:
        return np.abs(self.predicted(model, output) - batch.truth).astype(np.float64)

    def mistakes(self, model: ModelPlan, batch: Batch, output: Output) -> dict[str, Mask]:
        steps = self.predicted(model, output) - batch.truth
        return {"too low": steps < 0, "too high": steps > 0}

    def explained_skills(self, groups: list[Measured]) -> list[float | None]:
        return kappas_by_like_answers(groups)

    def truth(self, measured: Measured, scales: Scales, options: JudgingOptions) -> Truth:
        return super().truth(measured, scales, options).model_copy(update={"ordered": True})

    @property
    def ignores(self) -> tuple[str, ...]:
        return ("priority",)

    def headline(
        self, metrics: dict[str, Metric], priority: Priority, imbalance: Imbalance | None
    ) -> list[str]:
        return ["accuracy", "within_one", "mae", "weighted_kappa"]


@model_rule
def loses_on_order(model: ModelResult, result: Result, population: Population) -> Judgement:
    """The classes are consecutive numbers and mistakes fall on neighbours, yet they were judged without their
    order, and the winner is clearly worse on weighted kappa."""
    decision, plan, index = decision_on(model, result), population.plan, result.models.index(model)
    if decision is None or decision.outcome not in ("better", "worse") or result.truth.ordered:
        return None
    pair = [population.whole.models[at].matrix for at in (index, 0)]
    if plan.task.reads != "classes" or not _are_consecutive(plan.labels):
        return None
    if not any(matrix and _errs_by_neighbours(matrix) for matrix in pair):
        return None
    ordered = (
        population.changed(partial(replace, slices=()), slices=(), task=TASK)
        .with_scales(population.scales)
        .whole
    )
    test = paired_test(ordered, index, "weighted_kappa")
    verdict = test.judged("higher", len(result.decisions)).verdict if test else "no_clear_difference"
    if verdict in ("no_clear_difference", decision.outcome):
        return Passed()
    winner, loser = (
        ordered.models[at] for at in ((index, 0) if decision.outcome == "better" else (0, index))
    )
    value, other = (measured.estimate("weighted_kappa") for measured in (winner, loser))
    assert value and other
    return LosesOnOrder(
        winner=winner.model.name, loser=loser.model.name, value=value.value, other=other.value
    )


def _are_consecutive(classes: Sequence[str]) -> bool:
    if len(classes) < 3 or not re.fullmatch(r"-?\d+", classes[0]):
        return False
    return list(classes) == [str(int(classes[0]) + step) for step in range(len(classes))]


def _errs_by_neighbours(matrix: Matrix) -> bool:
    """At least half way from what mistakes at random would give to all of them."""
    steps, rows = np.abs(matrix.true - matrix.predicted), matrix.cells.rows
    mistakes, at_random = rows[steps > 0].sum(), 2 / matrix.classes
    return bool(mistakes >= _FEWEST_MISTAKES and rows[steps == 1].sum() >= mistakes * (1 + at_random) / 2)


TASK = Ordinal()
ANALYSIS = Analysis(challenges=(loses_on_order,))
