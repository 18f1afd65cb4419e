"""Which metrics each task has, in the order they are reported."""

from typing import Any

from reportgen.config.reading import Task
from reportgen.metrics import labels, probabilities, regression, scores
from reportgen.metrics.estimate import Declaration

Needs = dict[str, tuple[Declaration[Any], ...]]
"""Metrics by the part of the Evidence that they take. One whose part is None is absent."""

BY_INPUT: dict[Task, Needs] = {
    "binary": {
        "matrix": (
            labels.accuracy,
            labels.balanced_accuracy,
            labels.precision,
            labels.recall,
            labels.specificity,
            labels.false_positive_rate,
            labels.false_negative_rate,
            labels.negative_predictive_value,
            labels.f1,
            labels.mcc,
            labels.kappa,
        ),
        "ranking": (scores.roc_auc, scores.average_precision, scores.ks),
        "losses": (probabilities.log_loss, probabilities.brier),
        "confidence": (probabilities.ece,),
    },
    "multiclass": {
        "matrix": (
            labels.accuracy,
            labels.balanced_accuracy,
            labels.macro_precision,
            labels.macro_recall,
            labels.macro_f1,
            labels.weighted_f1,
            labels.mcc,
            labels.kappa,
        ),
        "class_rankings": (scores.macro_roc_auc,),
        "losses": (probabilities.log_loss, probabilities.top_3_accuracy),
    },
    "regression": {
        "errors": (
            regression.rmse,
            regression.mae,
            regression.median_absolute_error,
            regression.max_error,
            regression.bias,
            regression.r2,
            regression.mape,
            regression.wape,
        )
    },
}

METRICS: dict[Task, dict[str, Declaration[Any]]] = {
    task: {declaration.name: declaration for group in needs.values() for declaration in group}
    for task, needs in BY_INPUT.items()
}
