"""What to do about a cell that should be a number and is not."""

import numpy as np

from reportgen.errors import InputError, named
from reportgen.loading import limits
from reportgen.loading.cells.marks import holds_marks
from reportgen.loading.cells.numbers import Numbers
from reportgen.loading.columns.roles import Roles
from reportgen.loading.sources.table import AS_MISSING, Column


def no_number(column: Column, numbers: Numbers, name: str, roles: Roles) -> InputError:
    """--missing is no remedy for a column of words: it would leave no row."""
    assert numbers.unreadable is not None
    cell = column.cell(int(numbers.unreadable.argmax()))
    only_words = bool(np.isnan(numbers.values).all()) and numbers.unreadable.sum() >= limits.TELLING_ROWS
    is_output = any(name in (model.score, model.prediction) for model in roles.models)
    if cell.value.startswith(("[", "{")):
        remedy, options = "A list of class probabilities is named with --probabilities.", ["probabilities"]
    elif only_words and is_output and not roles.truth:
        remedy = "Write the marks as numbers or as pass and fail, or name another column with --grade."
        options = ["grade"]
    elif only_words and is_output and holds_marks(column):
        remedy = (
            f"If these are marks, which need no truth, give only --grade {named(cell.column)}. If they are "
            f"predicted classes, name them with --prediction {named(cell.column)}."
        )
        options = ["grade", "prediction"]
    elif only_words and any(name == model.score for model in roles.models):
        remedy = f"If these are predicted classes, name them with --prediction {named(cell.column)}."
        options = ["prediction"]
    elif only_words:
        remedy, options = "Nor are the cells around it, so check that this is the right column.", []
    elif is_output and not roles.truth:
        remedy = f"If the answer failed, give it the worst mark. If only the marking did, add {AS_MISSING}."
        options = ["missing"]
    else:
        remedy, options = f"Correct it or, if it means that there is none, add {AS_MISSING}.", ["missing"]
    return InputError(cell.fault(f"is not a number. {remedy}"), *options)
