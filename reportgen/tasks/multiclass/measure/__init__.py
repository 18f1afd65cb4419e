"""What is tallied and measured, and what leads the report."""

import numpy as np

from reportgen.engine.classification import ManyClasses
from reportgen.engine.formulas import labels, probabilities, scores
from reportgen.engine.groups import Contrasts, class_contrasts, class_skill_within
from reportgen.engine.measured import Measured
from reportgen.engine.metric import Imbalance
from reportgen.engine.narrowing import skills_left
from reportgen.engine.population import Population
from reportgen.options import Options
from reportgen.options.judging import Priority
from reportgen.records.measures import Metric
from reportgen.result import Result
from reportgen.statistics.estimate import Estimate
from reportgen.tallies.rows import Batch, Floats, ModelPlan, Output
from reportgen.tallies.scales import ECE_EDGES, Scales
from reportgen.tallies.sums import Extremes
from reportgen.tasks.multiclass.measure.answering import answered, answered_accuracy
from reportgen.tasks.multiclass.measure.deciding import for_accuracy


class Multiclass(ManyClasses):
    name = "multiclass"
    binary_options = ("min_accuracy", "threshold")
    metrics = (
        *(answered, answered_accuracy),
        *(labels.accuracy, labels.balanced_accuracy, labels.macro_precision, labels.macro_recall),
        *(labels.macro_f1, labels.weighted_f1, labels.mcc, labels.kappa, scores.macro_roc_auc),
        *(probabilities.log_loss, probabilities.top_3_accuracy),
    )
    skill_metrics = ("macro_roc_auc", "balanced_accuracy")
    watched = ("balanced_accuracy",)
    guards_classes = True
    example_gate = "macro_f1>=0.7"
    by_group = (labels.accuracy,)

    @property
    def ignores(self) -> tuple[str, ...]:
        return ("order",)

    def landmarks(self, model: ModelPlan, extremes: Extremes) -> Floats:
        return np.append(ECE_EDGES, model.threshold) if model.threshold else ECE_EDGES

    def losses(self, model: ModelPlan, batch: Batch, output: Output, scales: Scales) -> dict[str, Floats]:
        losses = super().losses(model, batch, output, scales)
        if model.threshold is not None:
            is_answered = (self.claims(model, output) >= model.threshold).astype(np.float64)
            is_right = self.predicted(model, output) == batch.truth
            losses |= {"answered": is_answered, "answered_right": is_answered * is_right}
        return losses if output.criterion is None else losses | {"criterion": output.criterion}

    def decide(self, population: Population, today: Result, options: Options) -> Result:
        usual, goal = super().decide(population, today, options), options.min_accuracy
        return usual if goal is None else for_accuracy(population, usual, goal, options)

    def headline(
        self, metrics: dict[str, Metric], priority: Priority, imbalance: Imbalance | None
    ) -> list[str]:
        first = {"balanced": "macro_f1", "recall": "macro_recall", "precision": "macro_precision"}[priority]
        if answered.name in metrics:
            return [answered.name, answered_accuracy.name, first, "accuracy"]
        second = "balanced_accuracy" if priority == "balanced" else "macro_f1"
        third = "macro_recall" if priority == "precision" else "macro_precision"
        return [first, second, "macro_roc_auc" if "macro_roc_auc" in metrics else third, "accuracy"]

    def contrasts(self, slices: list[Measured]) -> list[Contrasts]:
        return class_contrasts(slices)

    def explained_skills(self, groups: list[Measured]) -> list[float | None]:
        return skills_left(groups)

    def skill_within(self, slices: list[Measured]) -> Estimate | None:
        return class_skill_within(slices)


TASK = Multiclass()
