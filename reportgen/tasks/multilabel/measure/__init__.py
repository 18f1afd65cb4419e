"""What is tallied and measured, and what leads the report."""

from typing import Any

import numpy as np

from reportgen.engine.features import Analysis
from reportgen.engine.formulas.scores import binning_bounds
from reportgen.engine.groups import Contrasts, against_the_rest, contrast
from reportgen.engine.measured import Measured
from reportgen.engine.metric import Imbalance
from reportgen.engine.ranking import Ranking
from reportgen.engine.task import Task
from reportgen.options.judging import JudgingOptions, Priority
from reportgen.records.measures import BurdenKind, Metric
from reportgen.records.truth import Truth
from reportgen.statistics.estimate import Estimate
from reportgen.statistics.intervals import average
from reportgen.statistics.means import Mean
from reportgen.tallies.parts import loss_moments, paired_losses, ranked_bins
from reportgen.tallies.rows import Batch, Floats, Indexes, Mask, ModelPlan, Output, Plan
from reportgen.tallies.scales import Scales
from reportgen.tallies.sums import Extremes
from reportgen.tasks.multilabel.measure import metrics as declared
from reportgen.tasks.multilabel.measure.labels import label_results, tagging
from reportgen.tasks.multilabel.measure.metrics import tags_of
from reportgen.tasks.multilabel.measure.rules import RULES
from reportgen.tasks.multilabel.measure.sums import given_labels, label_cells, swapped_labels


class Multilabel(Task):
    name = "multilabel"
    reads = "label_sets"
    binary_options = ("threshold",)
    parts = (loss_moments, paired_losses, ranked_bins, label_cells, swapped_labels)
    metrics = (
        *(declared.macro_average_precision, declared.macro_f1, declared.micro_f1, declared.micro_recall),
        *(declared.micro_precision, declared.exact_match, declared.hamming_loss),
    )
    skill_metrics = ("macro_average_precision", "macro_f1")
    second_opinion = "hamming_loss"
    watched = ("micro_f1",)
    by_group = (declared.micro_recall, declared.micro_precision)
    example_gate = "micro_f1>=0.8"

    @property
    def ignores(self) -> tuple[str, ...]:
        return ("priority", "rare_share", "order")

    def score_columns(self, plan: Plan, model: ModelPlan) -> int:
        return len(plan.labels) if model.score_kind else 0

    def ranked_values(self, truth: Indexes | Floats, score: Floats) -> Floats:
        return np.ascontiguousarray(score.T)

    def ranked_outcomes(self, truth: Indexes | Floats, score: Floats) -> Mask:
        return np.ascontiguousarray(truth.T == 1)

    def influences(self, ranking: Ranking) -> tuple[Floats, Floats]:
        return ranking.precision_influences()

    def landmarks(self, model: ModelPlan, extremes: Extremes) -> Floats:
        return np.zeros(0)

    def losses(self, model: ModelPlan, batch: Batch, output: Output, scales: Scales) -> dict[str, Floats]:
        true, given = batch.truth == 1, given_labels(model, output)
        found, labels, answers = (
            np.count_nonzero(marks, axis=1).astype(np.float64) for marks in (true & given, true, given)
        )
        mistakes = labels + answers - 2 * found
        return {
            "found": found,
            "missed": labels - found,
            "wrong": answers - found,
            "labels": labels,
            "answers": answers,
            "no_label": (labels == 0).astype(np.float64),
            "exact_match": (mistakes == 0).astype(np.float64),
            "hamming_loss": mistakes / true.shape[1],
        }

    def shortfalls(self, model: ModelPlan, batch: Batch, output: Output) -> Floats:
        return self.losses(model, batch, output, Scales(()))["hamming_loss"]

    def mistakes(self, model: ModelPlan, batch: Batch, output: Output) -> dict[str, Mask]:
        return {"wrong labels": self.shortfalls(model, batch, output) > 0}

    def burden(self, measured: Measured) -> tuple[BurdenKind, float]:
        return "mistakes", float(tags_of(measured).weight[1:].sum())

    def truth(self, measured: Measured, scales: Scales, options: JudgingOptions) -> Truth:
        tags = tags_of(measured)
        return Truth(
            mean=tags.moments.mean("labels"),
            imbalanced=bool(tags.shares.mean() < 0.2),
            effective_rows=tags.moments.effective_rows,
        )

    def imbalance(self, truth: Truth) -> Imbalance | None:
        return "always" if truth.imbalanced else None

    def headline(
        self, metrics: dict[str, Metric], priority: Priority, imbalance: Imbalance | None
    ) -> list[str]:
        leading = ["macro_average_precision", "macro_f1"]
        return [
            *(leading if leading[0] in metrics else ["macro_f1", "micro_f1"]),
            "micro_recall",
            "micro_precision",
        ]

    def details(self, measured: Measured) -> dict[str, Any]:
        return {"per_class": label_results(measured), "tagging": tagging(measured)}

    def error_bounds(self, measured: Measured) -> dict[str, float]:
        bounds = [binning_bounds(own)["average_precision"] for own in measured.by_class.values()]
        return {"macro_average_precision": float(np.mean(bounds))} if bounds else {}

    def contrasts(self, slices: list[Measured]) -> list[Contrasts]:
        """Rankings do not add, so the other slices are each measured by themselves."""
        name, by_slice = slices[0].skill_metric, []
        skills = [(own.estimate(name), own.weight) for own in slices]
        ranged = {
            at: (skill, weight) for at, (skill, weight) in enumerate(skills) if skill and skill.interval()
        }
        for at, second in enumerate(against_the_rest(slices, ["hamming_loss"])):
            others, gap = [pair for place, pair in ranged.items() if place != at], None
            if at in ranged and others:
                estimates, weights = zip(*others, strict=True)
                gap = contrast(ranged[at][0], average(estimates, weights))
            by_slice.append({name: gap, **second} if gap else second)
        return by_slice

    def truth_levels(self, measured: Measured) -> dict[str | None, Estimate]:
        return {None: Mean.of(tags_of(measured).moments, "labels").signed()}

    def output_levels(self, measured: Measured) -> dict[str | None, Estimate]:
        return {None: Mean.of(tags_of(measured).moments, "answers").signed()}


TASK = Multilabel()
ANALYSIS = Analysis(rules=RULES)
