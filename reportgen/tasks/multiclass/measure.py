"""What is tallied and measured, and what leads the report."""

from reportgen.engine.classification import ManyClasses
from reportgen.engine.formulas import labels, probabilities, scores
from reportgen.engine.groups import Contrasts, class_contrasts, class_skill_within
from reportgen.engine.measured import Measured
from reportgen.engine.metric import Imbalance
from reportgen.options.judging import Priority
from reportgen.records.measures import Metric
from reportgen.statistics.estimate import Estimate


class Multiclass(ManyClasses):
    name = "multiclass"
    metrics = (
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

    def headline(
        self, metrics: dict[str, Metric], priority: Priority, imbalance: Imbalance | None
    ) -> list[str]:
        first = {"balanced": "macro_f1", "recall": "macro_recall", "precision": "macro_precision"}[priority]
        second = "balanced_accuracy" if priority == "balanced" else "macro_f1"
        return [first, second, "macro_roc_auc" if "macro_roc_auc" in metrics else "mcc", "accuracy"]

    def contrasts(self, slices: list[Measured]) -> list[Contrasts]:
        return class_contrasts(slices)

    def skill_within(self, slices: list[Measured]) -> Estimate | None:
        return class_skill_within(slices)


TASK = Multiclass()
