"""Rules about sets of labels."""

from reportgen.engine.rules.rule import TOO_LITTLE, Judgement, Passed, data_rule, model_rule
from reportgen.records.evidence.models import AccuracyParadox
from reportgen.result import ModelResult, Result
from reportgen.tasks.multilabel.measure.metrics import FEW_ROWS
from reportgen.tasks.multilabel.record import LabelsNeverFound, RareLabels, UnknownLabels

_LABELS_NAMED = 5


@model_rule
def accuracy_paradox(model: ModelResult, result: Result) -> Judgement:
    """Multilabel: at least 80% of the yes-or-no answers are right, and under half the labels are found."""
    if model.tagging is None or not model.per_class:
        return None
    loss, recall = model.metrics["hamming_loss"], model.metrics["micro_recall"]
    if loss.defined > 0.2 or recall.defined >= 0.5:
        return TOO_LITTLE if loss.defined <= 0.2 and (recall.low is None or recall.low < 0.25) else Passed()
    assert loss.baseline is not None
    most_missed = max(model.per_class, key=lambda own: own.share * (1 - own.metrics["recall"].defined))
    return AccuracyParadox(
        label=most_missed.label,
        share=most_missed.share,
        accuracy=1 - loss.defined,
        baseline=1 - loss.baseline,
        recall=recall.defined,
        found=model.tagging.found,
        of=model.tagging.found + model.tagging.missed,
    )


@model_rule
def labels_never_found(model: ModelResult, result: Result) -> Judgement:
    """A label that at least 10 rows have is found in none of them."""
    if model.tagging is None:
        return None
    judged = [own for own in model.per_class if own.rows >= FEW_ROWS]
    never = [own for own in judged if own.metrics["recall"].value == 0]
    if not never:
        return Passed() if len(judged) == len(model.per_class) else TOO_LITTLE
    labels = [own.label for own in never[:_LABELS_NAMED]]
    return LabelsNeverFound(labels=labels, classes=len(never), rows=sum(own.rows for own in never))


@model_rule
def unknown_labels(model: ModelResult, result: Result) -> Judgement:
    """A model gives a label that the truth never has. It counts as wrong, but not in a mean over labels."""
    if model.tagging is None:
        return None
    if not (unknown := model.tagging.unknown):
        return Passed()
    return UnknownLabels(labels=[*unknown][:_LABELS_NAMED], classes=len(unknown), rows=sum(unknown.values()))


@data_rule
def rare_labels(result: Result) -> Judgement:
    """At least a quarter of the labels have under 10 rows, so a mean over labels rests on little."""
    model = result.models[0]
    if model.tagging is None:
        return None
    rare, labels = sum(own.rows < FEW_ROWS for own in model.per_class), len(model.per_class)
    return RareLabels(rare=rare, labels=labels, limit=FEW_ROWS) if rare and 4 * rare >= labels else Passed()


RULES = (accuracy_paradox, labels_never_found, unknown_labels, rare_labels)
