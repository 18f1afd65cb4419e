"""A model's own labels that cannot have come from its scores.

Any one threshold, and any weights on the classes, are allowed for: those are how labels are made from scores.
"""

from collections.abc import Iterator

import numpy as np

from reportgen.loading.columns.roles import Model
from reportgen.loading.doubts.surveyed import Surveyed
from reportgen.loading.plan.confidence import out_of_order, scores_where
from reportgen.loading.survey.agreement import scored_class
from reportgen.loading.survey.bands import ValueCounts
from reportgen.records.source import Contradiction
from reportgen.tallies.rows import Floats

_FEWEST_ROWS = 5
_OF_RARER_LABEL = (0.2, 0.5)
_OF_ALL_ROWS = (0.04, 0.08)
"""The shares from which it is told, and from which it is grave."""


def contradictions(data: Surveyed) -> Iterator[tuple[str, Contradiction | None]]:
    for model in data.roles.models:
        scored = model.probabilities or (model.score and model.score not in data.recipe.confident)
        if not scored or model.prediction not in data.survey.labels:
            continue
        if data.recipe.plan.task.has_positive:
            negative, positive = by_label(data, model)
            rows = _against_threshold(data, model, negative, positive)
            of, (told, grave) = min(negative.rows.sum(), positive.rows.sum()), _OF_RARER_LABEL
        else:
            rows = _against_weights(data, model)
            of, (told, grave) = data.survey.rows, _OF_ALL_ROWS
        found = Contradiction(rows=round(rows), grave=bool(rows >= grave * of))
        yield model.name, found if rows >= max(_FEWEST_ROWS, told * of) else None


def by_label(data: Surveyed, model: Model) -> tuple[ValueCounts, ValueCounts]:
    """The scores of the rows that a binary model calls negative, and of those that it calls positive."""
    places = data.recipe.indexes
    return (
        scores_where(data.survey, model, lambda rows: places[rows.predicted] == 0),
        scores_where(data.survey, model, lambda rows: places[rows.predicted] == 1),
    )


def _against_threshold(data: Surveyed, model: Model, negative: ValueCounts, positive: ValueCounts) -> float:
    classes = data.survey.classes.get(model.probabilities) if model.probabilities else None
    of_negative = classes and data.recipe.indexes[scored_class(classes)] == 0
    return out_of_order(positive, negative) if of_negative else out_of_order(negative, positive)


def _against_weights(data: Surveyed, model: Model) -> float:
    """Weights can make a win over a likelier b, and b over c, but then never c over a."""
    places, size = data.recipe.indexes, len(data.recipe.plan.labels)
    pairs = [(pair, rows) for pair, rows in data.survey.overruled.items() if pair.model == model.name]
    if not pairs:
        return 0
    wins = np.zeros((size, size))
    for pair, rows in pairs:
        wins[places[pair.predicted], places[pair.likeliest]] += rows
    np.fill_diagonal(wins, 0)
    in_circles = _in_circles(wins)
    # One circle through many classes is broken by changing few rows, though nearly all are wrong.
    return float(wins.sum()) if in_circles and wins.sum() > 0.8 * data.survey.rows else in_circles


def _in_circles(wins: Floats) -> float:
    """The rows to change until no circle is left, by taking out the cheapest class again and again."""
    won, lost, changed = wins.sum(axis=1), wins.sum(axis=0), 0.0
    for _ in range(len(wins)):
        cheapest = int(np.minimum(won, lost).argmin())
        changed += min(won[cheapest], lost[cheapest])
        won, lost = won - wins[:, cheapest], lost - wins[cheapest]
        won[cheapest] = lost[cheapest] = np.inf
    return float(changed)
