"""Doubts about class codes."""

import re
from collections import Counter
from collections.abc import Iterator
from functools import partial

import numpy as np

from reportgen.loading import limits
from reportgen.loading.cells.faults import ValueFault
from reportgen.loading.cells.labels import in_order, whole_number
from reportgen.loading.doubts.surveyed import Surveyed
from reportgen.loading.plan.classes import PLACEHOLDER
from reportgen.loading.sources.table import AS_MISSING
from reportgen.records.source import Doubt
from reportgen.tallies.rows import Batch

_MARKER = re.compile(r"-1|-100|-?9+|255")
_NO_VALUE = re.compile(r"na|nan|null|#n/a", re.IGNORECASE)
_IGNORED_BY_PYTORCH = "-100"


def shifted(data: Surveyed) -> Iterator[Doubt]:
    """The truth counts from 1 and the model from 0, or the other way round."""
    codes = {label: code for label in data.recipe.plan.labels if (code := whole_number(label)) is not None}
    if len(codes) < max(3, len(data.recipe.plan.labels)):
        return
    true = [codes[label] for label in data.labels(data.roles.truth)]
    for index, model in enumerate(data.roles.models):
        own = [codes[label] for label in data.labels(model.prediction)]
        if len(own) < 2 or not model.prediction or (min(own) <= min(true) and max(own) >= max(true)):
            continue
        gaps = data.rows.fold(partial(_gaps, index, np.array([*codes.values()])))
        step = max((1, -1), key=lambda step: gaps[step])
        unreached = max(own) < max(true) if step == 1 else min(own) > min(true)
        foreign = min(own) < min(true) if step == 1 else max(own) > max(true)
        # Without a code that the truth lacks, a model of ordered classes may merely be a step out.
        clear = gaps[step] - gaps[0] > 2 * np.sqrt(gaps[step] + gaps[0]) and gaps[step] > 2 * gaps[-step]
        if unreached and clear and (foreign or gaps[step] > max(3 * gaps[0], gaps.total() / 2)):
            yield data.doubt(
                "shifted", "map_prediction", model.prediction, model, f"{min(own)}={min(own) + step}"
            )


def _gaps(model: int, codes: np.ndarray, batch: Batch) -> Counter[int]:
    """Rows by the true code less the predicted one; 2 and -2 stand for anything further."""
    gaps = np.clip(codes[np.asarray(batch.truth, np.intp)] - codes[batch.outputs[model].label], -2, 2)
    return Counter(dict(enumerate(map(int, np.bincount(gaps + 2, batch.count)), -2)))


def markers(data: Surveyed) -> Iterator[Doubt]:
    """A code such as -100 or 999, or a ?, that only the truth or only the models have."""
    recipe, roles = data.recipe, data.roles
    true = data.labels(roles.truth)
    predicted = {model: data.labels(model.prediction) for model in roles.models}
    scored = {recipe.plan.labels[recipe.indexes[t]] for texts in data.survey.classes.values() for t in texts}
    answered = scored.union(*predicted.values())
    if not answered:  # a lone score has no labels, and a third class beside it is refused
        return
    for label in in_order((true ^ answered) | (true & {_IGNORED_BY_PYTORCH})):
        if label in recipe.class_names or label in scored or not _is_marker(label, true, answered):
            continue
        if label in true:
            yield data.doubt("marker", "missing", roles.truth, value=label)
            continue
        for model in (model for model, own in predicted.items() if label in own):
            yield data.doubt("marker", "missing", model.prediction or "", model, label)


def _is_marker(label: str, true: set[str], answered: set[str]) -> bool:
    others = (true | answered) - {label}
    if not _MARKER.fullmatch(label):
        is_sign = label in ("-", ".") and any(not other[:1].isalnum() for other in others)  # a real tag
        return bool(PLACEHOLDER.fullmatch(label) or _NO_VALUE.fullmatch(label)) and not is_sign
    codes = [
        code for code in map(whole_number, others) if code is not None and not _MARKER.fullmatch(str(code))
    ]
    if label in ("-1", "9") and (len(true & answered) < 2 or len(others) < 2):
        return False  # as in -1 and 1, or beside a model that always gives one answer
    return all(0 <= code < (int(label) / 2 if int(label) > 0 else np.inf) for code in codes)


def odd_label(data: Surveyed) -> list[Doubt]:
    """A word in a cell or two of a column of codes. It may be anyone's name, which a report would print."""
    labels = data.recipe.plan.labels
    words = [label for label in labels if whole_number(label) is None]
    if len(words) != 1 or len(labels) < 3 or words[0] in data.recipe.class_names:
        return []
    (word,), totals = words, data.survey.labels
    columns = [name for name in totals if word in data.labels(name)]
    rows = sum(totals[name].get(word, 0) for name in columns)
    has_column = any(word in classes for classes in data.survey.classes.values())
    # In a few rows a real class such as 5+ may well occur once, but hardly beside just two codes.
    rows_per_stray = limits.TELLING_ROWS if len(labels) == 3 else 100
    rare = len(columns) == 1 and rows <= min(2, data.survey.rows / rows_per_stray)
    if rare and not has_column and not _is_marker(word, set(labels), set(labels)):
        remedy = f"Correct it, add {AS_MISSING} or, if it is a class, give it a name with --class-names."
        raise ValueFault(columns[0], word, f"is unlike the other labels. {remedy}", "missing", "class_names")
    return []
