"""What is tallied and measured, and what leads the report."""

import math
import operator
from typing import Any

import numpy as np

from reportgen.engine.classification import Classification, surprise
from reportgen.engine.curves import precision_recall_curve, roc_curve
from reportgen.engine.features import Analysis
from reportgen.engine.formulas import costs, labels, probabilities, scores
from reportgen.engine.groups import Contrasts, class_contrasts, class_skill_within, rate_contrasts
from reportgen.engine.measured import Measured
from reportgen.engine.metric import Imbalance
from reportgen.engine.narrowing import skills_left
from reportgen.engine.population import Population
from reportgen.engine.ranking import dot
from reportgen.errors import InputError
from reportgen.options import Options
from reportgen.options.declaration import flag
from reportgen.options.judging import Priority
from reportgen.records.measures import Metric
from reportgen.records.thresholds import ThresholdChoice
from reportgen.records.truth import Truth
from reportgen.result import ModelResult, Result
from reportgen.statistics.estimate import Estimate
from reportgen.tallies.grid import histogram_edges
from reportgen.tallies.parts import priced_bins
from reportgen.tallies.rows import Batch, Floats, Indexes, Mask, ModelPlan, Output, Plan
from reportgen.tallies.scales import ECE_EDGES, Scales
from reportgen.tallies.sums import Extremes
from reportgen.tasks.binary.measure import curves
from reportgen.tasks.binary.measure.deciding import decide
from reportgen.tasks.binary.measure.ladder import alerts_today
from reportgen.tasks.binary.measure.objectives import GOAL_NAMES
from reportgen.tasks.binary.measure.production import on_sample, with_alerts
from reportgen.tasks.binary.measure.rules import other_alerts, poor_threshold, threshold_outside_scores


class Binary(Classification):
    name = "binary"
    reads = "two_classes"
    parts = (*Classification.parts, priced_bins)
    metrics = (
        *(labels.accuracy, labels.balanced_accuracy, labels.precision, labels.recall, labels.specificity),
        *(labels.false_positive_rate, labels.false_negative_rate, labels.negative_predictive_value),
        *(labels.f1, labels.mcc, labels.kappa, scores.roc_auc, scores.average_precision, scores.ks),
        *(probabilities.log_loss, probabilities.brier, probabilities.ece, costs.cost),
    )
    skill_metrics = ("roc_auc", "balanced_accuracy")
    example_gate = "recall>=0.8"
    watched = ("recall", "false_positive_rate")
    by_group = (
        *(labels.base_rate, labels.selection_rate, labels.recall, labels.false_positive_rate),
        *(labels.precision, probabilities.observed_to_expected),
    )

    def score_columns(self, plan: Plan, model: ModelPlan) -> int:
        return 1 if model.score_kind else 0

    def ranked_values(self, truth: Indexes | Floats, score: Floats) -> Floats:
        return score[np.newaxis]

    def ranked_outcomes(self, truth: Indexes | Floats, score: Floats) -> Mask:
        return np.atleast_2d(truth == 1)

    def landmarks(self, model: ModelPlan, extremes: Extremes) -> Floats:
        steps = histogram_edges(extremes, model.score_kind == "probability", model.threshold)
        return np.concatenate([ECE_EDGES, steps, [model.threshold or 0.0]])

    def predicted(self, model: ModelPlan, output: Output) -> Indexes:
        if output.label is not None:
            return output.label.astype(np.int64, copy=False)
        assert output.score is not None and model.threshold is not None
        return (output.score >= model.threshold).astype(np.int64)

    def losses(self, model: ModelPlan, batch: Batch, output: Output, scales: Scales) -> dict[str, Floats]:
        score, truth, losses = output.score, batch.truth, {}
        if score is not None and model.score_kind == "probability":
            losses = {"brier": np.square(score - truth), "log_loss": surprise(np.abs(score - (truth == 0)))}
        if (price := batch.columns.get("price")) is not None:
            losses["cost"] = price * (self.predicted(model, output) != truth)
            losses |= {"cost_of_none": price * (truth == 1), "cost_of_all": price * (truth == 0)}
        return losses if output.criterion is None else losses | {"criterion": output.criterion}

    def shortfalls(self, model: ModelPlan, batch: Batch, output: Output) -> Floats:
        """How far the score lies on the wrong side of the middle."""
        if output.score is None:
            return super().shortfalls(model, batch, output)
        middle = 0.5 if model.score_kind == "probability" else model.threshold or 0.0
        return np.where(batch.truth == 1, middle - output.score, output.score - middle)

    def mistakes(self, model: ModelPlan, batch: Batch, output: Output) -> dict[str, Mask]:
        flagged, positive = self.predicted(model, output) == 1, batch.truth == 1
        return {"miss": positive & ~flagged, "false alarm": flagged & ~positive}

    def contrasts(self, slices: list[Measured]) -> list[Contrasts]:
        return list(map(operator.or_, class_contrasts(slices), rate_contrasts(slices)))

    def explained_skills(self, groups: list[Measured]) -> list[float | None]:
        return skills_left(groups)

    def skill_within(self, slices: list[Measured]) -> Estimate | None:
        return class_skill_within(slices)

    def decide(self, population: Population, today: Result, options: Options) -> Result:
        return decide(population, today, options)

    def projected(self, model: ModelResult, measured: Measured) -> ModelResult:
        return with_alerts(model, measured)

    def on_sample(self, choices: list[ThresholdChoice], sample: Measured) -> list[ThresholdChoice]:
        return [on_sample(sample, choice) for choice in choices]

    def output_levels(self, measured: Measured) -> dict[str | None, Estimate]:
        """With the mean score."""
        levels = super().output_levels(measured)
        if ranking := measured.ranking:
            rows = ranking.total**2 / float(
                (ranking.positive.squared_weight + ranking.negative.squared_weight).sum()
            )
            mean = dot(ranking.weight, ranking.scores) / ranking.total
            error = math.sqrt(dot(ranking.weight, (ranking.scores - mean) ** 2) / ranking.total / rows)
            levels[None] = Estimate(mean, lambda z: (mean - z * error, mean + z * error))
        return levels

    def imbalance(self, truth: Truth) -> Imbalance | None:
        if not super().imbalance(truth):
            return None
        return "by_rare_positives" if truth.classes[1].share < 0.5 else "by_rare_negatives"

    def headline(
        self, metrics: dict[str, Metric], priority: Priority, imbalance: Imbalance | None
    ) -> list[str]:
        """Under imbalance accuracy always keeps a place, to be shown for what it is: readers ask for it."""
        wanted = _HEADLINES.get((priority, imbalance), _HEADLINES[priority, None])
        names = [name for name in wanted if name in metrics]
        return [*names[:3], "accuracy"] if imbalance or priority == "balanced" else names[:4]

    def details(self, measured: Measured) -> dict[str, Any]:
        ranking, weighted, today = measured.ranking, measured.plan.weighted, alerts_today(measured)
        details: dict[str, Any] = {"confusion": today.confusion(weighted), "cost": today.cost}
        if ranking is None:
            return details
        model, extremes = measured.model, ranking.grid.extremes
        edges = histogram_edges(extremes, model.score_kind == "probability", model.threshold)
        details["score_range"] = (extremes.lowest, extremes.highest)
        details["histogram"] = curves.score_histogram(ranking, edges, weighted)
        if not ranking.has_both_classes:
            return details
        if model.score_kind == "probability":
            details["log_histogram"] = curves.logarithmic_histogram(ranking, model.threshold, weighted)
        return details | {
            "roc": roc_curve(ranking),
            "precision_recall": precision_recall_curve(ranking),
            "sweep": curves.sweep(ranking, measured.priced_ranking, edges, weighted),
            "gains": curves.gains(measured, ranking),
        }

    def error_bounds(self, measured: Measured) -> dict[str, float]:
        bounds = scores.binning_bounds(measured.columns[0])
        return {name: bound for name, bound in bounds.items() if name in measured.estimates}


_HEADLINES: dict[tuple[Priority, Imbalance | None], list[str]] = {
    ("balanced", None): ["recall", "precision", "roc_auc", "f1"],
    ("recall", None): ["recall", "specificity", "roc_auc", "precision", "negative_predictive_value"],
    ("precision", None): ["precision", "false_positive_rate", "recall", "average_precision", "f1"],
    ("balanced", "by_rare_negatives"): [
        "specificity",
        "negative_predictive_value",
        "roc_auc",
        "balanced_accuracy",
    ],
    # Specificity and its complement would be flattered too.
    ("recall", "by_rare_positives"): ["recall", "precision", "roc_auc", "balanced_accuracy"],
    ("precision", "by_rare_positives"): ["precision", "recall", "average_precision", "f1"],
}


def _refuse_elsewhere(plan: Plan, options: Options) -> bool:
    for name in (
        name for name in (*GOAL_NAMES, "cost_fp", "prevalence") if getattr(options, name) is not None
    ):
        if not plan.task.has_positive and name not in plan.task.binary_options:
            raise InputError(f"{flag(name)} is for binary models, and this task is {plan.task.name}.", name)
        if name in GOAL_NAMES and not any(model.score_kind for model in plan.models):
            message = f"{flag(name)} chooses a threshold, so it needs scores. Name them with --score."
            raise InputError(message, name, "score")
    if plan.task.has_positive and options.decide_on == "cost" and options.cost_fp is None:
        raise InputError("--decide-on cost needs --cost-fp and --cost-fn.", "decide_on", "cost_fp", "cost_fn")
    return plan.task.has_positive


TASK = Binary()


ANALYSIS = Analysis(
    applies=_refuse_elsewhere, rules=(threshold_outside_scores, poor_threshold), challenges=(other_alerts,)
)
