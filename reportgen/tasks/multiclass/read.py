"""The classes are every label that is true, predicted or has a probability, sorted."""

from reportgen.loading.plan.recipe import Planning, Recipe
from reportgen.loading.readers import TaskReader


def _recipe(planning: Planning) -> Recipe:
    assert planning.classes is not None
    return planning.with_classes(planning.classes.labels)


READER = TaskReader(recipe=_recipe)
