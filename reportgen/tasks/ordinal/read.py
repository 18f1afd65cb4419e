"""The order of the classes: as --order gives it, or that of their numbers."""

import math
from collections.abc import Sequence

import numpy as np

from reportgen.errors import InputError, listed
from reportgen.loading.cells.labels import Classes
from reportgen.loading.cells.numbers import numbers_in
from reportgen.loading.names import tidy
from reportgen.loading.plan.recipe import Planning, Recipe
from reportgen.loading.readers import TaskReader
from reportgen.options import Options

_MOST_STEPS = 101
"""A scale of whole numbers up to this long has every step, also one that no row has."""


def _recipe(planning: Planning) -> Recipe:
    classes, order = planning.classes, planning.options.order
    assert classes is not None
    return planning.with_classes(
        _as_given(classes, order, planning.file) if order else _by_number(classes, planning.file)
    )


def _as_given(classes: Classes, order: Sequence[str], file: str) -> list[str]:
    labels = [classes.find(text) or tidy(text) for text in order]
    if len(set(labels)) < max(len(labels), 2) or "" in labels:
        raise InputError("--order must name at least two classes, each once, as in low,medium,high.", "order")
    if unplaced := [label for label in classes.labels if label not in labels]:
        raise InputError(
            f"{file} has {listed(unplaced)}, which --order does not place. Add it there or, if it stands for "
            "no value, with --missing.",
            "order",
            "missing",
        )
    return labels


def _by_number(classes: Classes, file: str) -> list[str]:
    labels = classes.labels
    numbers = numbers_in(labels)
    if np.isnan(numbers).any():
        raise InputError(
            f"{file}: the classes {listed(labels)} are not all numbers. Name them from lowest to highest "
            "with --order.",
            "order",
        )
    is_whole = {label: number.is_integer() for label, number in zip(labels, numbers.tolist(), strict=True)}
    between = [label for label in labels if not is_whole[label] and label not in classes.true_rows]
    if between and all(is_whole[label] for label in classes.true_rows):
        raise InputError(
            f"{file} predicts {listed(between, 3)}, between the classes. Round the predictions, or "
            "judge them as they are with --task regression.",
            "task",
        )
    if not all(is_whole.values()):
        return [labels[at] for at in numbers.argsort()]
    by_number = dict(sorted(zip(map(int, numbers), labels, strict=True)))
    low, high = min(by_number), max(by_number)
    scale = range(low, high + 1, math.gcd(*(number - low for number in by_number)) or 1)
    return [
        by_number.get(number, str(number)) for number in (scale if len(scale) <= _MOST_STEPS else by_number)
    ]


def _settings(recipe: Recipe, options: Options) -> list[tuple[str, str, bool]]:
    return [("order", ",".join(recipe.plan.labels), not options.order)]


READER = TaskReader(recipe=_recipe, settings=_settings)
