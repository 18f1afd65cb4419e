"""Rules about the labels that a model misses or invents."""

from reportgen.engine.rules.rule import Judgement, Passed, model_rule
from reportgen.records.classification import ConfusionMatrix
from reportgen.records.evidence.models import ClassNeverPredicted, UnknownPredictedClass
from reportgen.records.measures import Confusion
from reportgen.result import ModelResult, Result

_LABELS_NAMED = 5


@model_rule
def class_never_predicted(model: ModelResult, result: Result) -> Judgement:
    """A class in the truth is never predicted. In macro precision it counts as 0."""
    if isinstance(model.confusion, Confusion):
        predicted = (model.confusion.tn + model.confusion.fn, model.confusion.tp + model.confusion.fp)
        never = [(c.label, c.rows) for c, n in zip(result.truth.classes, predicted, strict=True) if not n]
    elif model.confusion:
        never = [(c.label, c.rows) for c in model.per_class if not c.predicted_share]
    else:
        return None
    labels = [label for label, rows in never if rows]
    if not labels:
        return Passed()
    return ClassNeverPredicted(
        labels=labels[:_LABELS_NAMED], classes=len(labels), rows=sum(rows for _, rows in never)
    )


@model_rule
def unknown_predicted_class(model: ModelResult, result: Result) -> Judgement:
    """The model predicts a label that never occurs in the truth. Those predictions count as wrong."""
    matrix = model.confusion
    if not isinstance(matrix, ConfusionMatrix):
        return None
    known = len(result.classes)
    labels = matrix.labels[known:]
    if not labels:
        return Passed()
    amount = sum(amount for _, predicted, amount in matrix.cells if predicted >= known)
    return UnknownPredictedClass(labels=labels[:_LABELS_NAMED], classes=len(labels), rows=amount)


RULES = (unknown_predicted_class, class_never_predicted)
