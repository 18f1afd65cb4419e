"""The classes are every label that is true, predicted or has a probability, sorted."""

from dataclasses import replace

from reportgen.errors import InputError, named
from reportgen.loading.plan.recipe import Planning, Recipe
from reportgen.loading.readers import TaskReader
from reportgen.tallies.rows import ModelPlan


def _recipe(planning: Planning) -> Recipe:
    assert planning.classes is not None
    recipe, options = planning.with_classes(planning.classes.labels), planning.options
    if not options.task:
        _refuse_sets(planning.classes.labels, planning.file)
    if options.min_accuracy is not None:
        planning.check_thresholds(recipe.plan.models)
        models = [_answering(model, options.thresholds) for model in recipe.plan.models]
        return planning.with_classes(planning.classes.labels, models)
    if options.threshold:
        raise InputError(
            f"--threshold is for binary models, but {planning.file} holds a multiclass task. Remove it, "
            "check --task or, if it is the least confidence to answer at, add --min-accuracy.",
            "threshold",
            "task",
            "min_accuracy",
        )
    return recipe


def _refuse_sets(labels: list[str], file: str) -> None:
    """The first rows, from which the task is inferred, may have one label each."""
    for label in labels:
        if "|" in label and {part.strip() for part in label.split("|")} <= set(labels):
            raise InputError(
                f"{file}: {named(label)} seems to be several labels. Add --task multilabel or, if it is one "
                "class, --task multiclass.",
                "task",
            )


def _answering(model: ModelPlan, thresholds: dict[str | None, float]) -> ModelPlan:
    """Unless it was given a threshold, a model answers every case."""
    if model.score_kind is None:
        raise InputError(
            f"--min-accuracy chooses how confident a model must be to answer, so {named(model.name)} needs a "
            "probability for each class. Name them with --probabilities.",
            "min_accuracy",
            "probabilities",
        )
    threshold = thresholds.get(model.name, thresholds.get(None, 0.0))
    if not 0 <= threshold <= 1:
        raise InputError(f"--threshold cannot be {threshold:g}. A confidence is within 0 and 1.", "threshold")
    return replace(model, threshold=threshold)


READER = TaskReader(recipe=_recipe)
