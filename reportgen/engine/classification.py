"""What the tasks with classes share."""

from typing import Any, ClassVar

import numpy as np

from reportgen.engine.classes import class_results, confusion_matrix
from reportgen.engine.curves import amount
from reportgen.engine.formulas import scores
from reportgen.engine.measured import Measured
from reportgen.engine.metric import Imbalance
from reportgen.engine.task import Task
from reportgen.options.judging import JudgingOptions
from reportgen.records.measures import BurdenKind
from reportgen.records.truth import ClassShare, Truth
from reportgen.statistics.estimate import Estimate
from reportgen.statistics.intervals import share_limits
from reportgen.tallies.parts import (
    EPSILON,
    Part,
    clipped_rows,
    confusion_cells,
    loss_moments,
    paired_cells,
    paired_losses,
    ranked_bins,
)
from reportgen.tallies.rows import Batch, Floats, Indexes, Mask, ModelPlan, Output, Plan
from reportgen.tallies.scales import Scales


class Classification(Task):
    parts: ClassVar[tuple[Part[Any], ...]] = (
        confusion_cells,
        paired_cells,
        ranked_bins,
        loss_moments,
        paired_losses,
        clipped_rows,
    )

    def shortfalls(self, model: ModelPlan, batch: Batch, output: Output) -> Floats:
        """Without scores, one mistake is as bad as another."""
        return np.asarray(self.predicted(model, output) != batch.truth, np.float64)

    def mistakes(self, model: ModelPlan, batch: Batch, output: Output) -> dict[str, Mask]:
        return {"wrong class": np.asarray(self.predicted(model, output) != batch.truth)}

    def claims(self, model: ModelPlan, output: Output) -> Floats:
        if output.score is None:
            return np.asarray(output.label, np.float64)
        return output.score if output.score.ndim == 1 else output.score.max(axis=1)

    def burden(self, measured: Measured) -> tuple[BurdenKind, float]:
        if measured.spending:
            return "cost", measured.spending.total("cost")
        assert measured.matrix is not None
        return "mistakes", float(measured.matrix.weight.missed.sum())

    def truth(self, measured: Measured, scales: Scales, options: JudgingOptions) -> Truth:
        matrix, plan = measured.matrix, measured.plan
        assert matrix is not None
        lines = zip(plan.labels, matrix.rows.actual, matrix.weight.actual, matrix.shares, strict=True)
        present = matrix.shares[matrix.present]
        return Truth(
            classes=[
                ClassShare(label=label, rows=round(rows), amount=amount(weight, plan.weighted), share=share)
                for label, rows, weight, share in lines
                if rows or self.has_positive
            ],
            # Relative to an even split, or every 50-class dataset would be flagged.
            imbalanced=len(present) > 1 and present.min() * len(present) < options.rare_share * (1 - 1e-12),
            effective_rows=matrix.weight.actual.sum() ** 2 / matrix.squared.actual.sum(),
        )

    def imbalance(self, truth: Truth) -> Imbalance | None:
        """One class alone is the extreme of it."""
        return "always" if truth.imbalanced or sum(share.rows > 0 for share in truth.classes) == 1 else None

    def truth_levels(self, measured: Measured) -> dict[str | None, Estimate]:
        return self._shares(measured, "actual")

    def output_levels(self, measured: Measured) -> dict[str | None, Estimate]:
        return self._shares(measured, "predicted")

    def _shares(self, measured: Measured, side: str) -> dict[str | None, Estimate]:
        assert measured.matrix is not None
        weight, labels = measured.matrix.weight, measured.plan.labels
        rows = weight.actual.sum() ** 2 / measured.matrix.squared.actual.sum()
        shares = (getattr(weight, side) / weight.actual.sum()).clip(0, 1).tolist()
        return {
            label: Estimate(share, share_limits(share * rows, (1 - share) * rows))
            for label, share in zip(labels, shares, strict=True)
            if label == measured.plan.positive or not self.has_positive
        }


def surprise(given_to_truth: Floats) -> Floats:
    """Each row's log loss, from the probability given to its true class."""
    return -np.log(np.clip(given_to_truth, EPSILON, 1 - EPSILON))


class ManyClasses(Classification):
    """A model that chooses among classes, by probabilities or by a label."""

    reads = "classes"

    def score_columns(self, plan: Plan, model: ModelPlan) -> int:
        return len(plan.labels) if model.score_kind else 0

    def ranked_values(self, truth: Indexes | Floats, score: Floats) -> Floats:
        """Each class's probability, then the highest."""
        values = np.empty((score.shape[1] + 1, len(score)))
        values[:-1] = score.T
        values[-1] = values[:-1].max(axis=0)
        return values

    def ranked_outcomes(self, truth: Indexes | Floats, score: Floats) -> Mask:
        outcomes = np.zeros((score.shape[1] + 1, len(score)), bool)
        outcomes[truth.astype(np.intp), np.arange(len(score))] = True
        outcomes[-1] = truth == _likeliest(score)
        return outcomes

    def predicted(self, model: ModelPlan, output: Output) -> Indexes:
        if output.label is not None:
            return output.label.astype(np.int64, copy=False)
        assert output.score is not None
        return _likeliest(output.score)

    def losses(self, model: ModelPlan, batch: Batch, output: Output, scales: Scales) -> dict[str, Floats]:
        if (score := output.score) is None:
            return {}
        given_to_truth = score[np.arange(len(score)), batch.truth.astype(np.int64, copy=False)]
        column = given_to_truth[:, np.newaxis]
        ahead, tied = (score > column).sum(axis=1), (score == column).sum(axis=1)
        # A tie for third place is shared out, so that the order of the classes does not matter.
        return {"top_3": np.clip((3 - ahead) / tied, 0, 1), "log_loss": surprise(given_to_truth)}

    def shortfalls(self, model: ModelPlan, batch: Batch, output: Output) -> Floats:
        """How much more probable another class was held to be than the true one."""
        if (score := output.score) is None:
            return super().shortfalls(model, batch, output)
        is_true = batch.truth[:, np.newaxis] == np.arange(score.shape[1])
        return np.asarray(np.where(is_true, 0, score).max(axis=1) - score[is_true])

    def details(self, measured: Measured) -> dict[str, Any]:
        matrix = measured.matrix
        assert matrix is not None
        return {
            "confusion": confusion_matrix(matrix, measured.plan),
            "per_class": class_results(measured, matrix),
        }

    def error_bounds(self, measured: Measured) -> dict[str, float]:
        bounds = [scores.binning_bounds(column)["roc_auc"] for column in measured.by_class.values()]
        return {"macro_roc_auc": sum(bounds) / len(bounds), "roc_auc": max(bounds)} if bounds else {}


def _likeliest(score: Floats) -> Indexes:
    """`argmax` would first copy the probabilities, which lie class by class."""
    return np.asarray((score == score.max(axis=1, keepdims=True)).argmax(axis=1))
