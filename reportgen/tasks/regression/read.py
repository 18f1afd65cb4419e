"""Each model gives one predicted number."""

from reportgen.errors import InputError, named
from reportgen.loading.plan.recipe import Planning, Recipe
from reportgen.loading.readers import TaskReader
from reportgen.loading.sources.joining import shown


def _recipe(planning: Planning) -> Recipe:
    roles, file = planning.recipe.reading.roles, planning.file
    if planning.options.map_prediction:
        raise InputError(f"--map-prediction is for classes, but {file} holds quantities.", "map_prediction")
    if any(model.score or model.probabilities or not model.prediction for model in roles.models):
        raise InputError(
            f"{file}: the truth {named(shown(roles.truth))} is a quantity, so name the predicted number with "
            "--prediction. --score and --probabilities are for classes; if these are, say so with --task.",
            "prediction",
            "score",
            "probabilities",
            "task",
        )
    return planning.recipe


READER = TaskReader(recipe=_recipe)
