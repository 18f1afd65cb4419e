"""How alike the mistakes are among rows that share a value."""

import math
from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from reportgen.tallies.rows import Batch, Floats, Indexes, Output, Plan

_MOST_MODELS = 3

_BANDS = 20

_MANY_GROUPS = 200
"""So many cannot be categories, some of which stand out."""


@dataclass(frozen=True)
class Likeness:
    correlation: float
    """Between two rows of one group."""
    z: float
    without_extremes: float
    """The correlation without the tenth of the groups that stand out most."""
    means: Floats


def compared_quantities(plan: Plan, batch: Batch) -> Floats:
    """A line for each model's errors, and for each challenger's against the reference's."""
    pairs = list(zip(plan.models, batch.outputs, strict=True))[:_MOST_MODELS]
    reference, *others = shortfalls = [plan.task.shortfalls(model, batch, output) for model, output in pairs]
    gaps = [_ranks(other - reference) for other in others]
    if plan.task.has_positive:
        errors = [_within(_bands(output), batch.truth.astype(np.float64)) for _, output in pairs]
    elif plan.task.reads == "numbers":
        errors = [_ranks(batch.truth - output.score) for _, output in pairs if output.score is not None]
    else:
        errors = list(map(_ranks, shortfalls))
    if plan.task.reads == "classes":  # or the classes' names, in another column, would seem to be repeats
        return np.array([_within(batch.truth, line) for line in (*errors, *gaps)])
    return np.array([*errors, *gaps])


def _ranks(values: Floats) -> Floats:
    _, places, counts = np.unique(values, return_inverse=True, return_counts=True)
    ranks: Floats = (counts.cumsum() - counts / 2)[places]
    return ranks


def _bands(output: Output) -> Indexes:
    """What a score says is taken out, so that groups differ only in what the model did not know."""
    if output.score is None:
        assert output.label is not None
        return output.label
    bands = min(_BANDS, len(output.score) // 50 + 1)
    return (_ranks(output.score) * bands // len(output.score)).astype(np.int64)


def _within(groups: Indexes | Floats, values: Floats) -> Floats:
    places = groups.astype(np.int64)
    rest: Floats = values - (np.bincount(places, values) / np.bincount(places).clip(1))[places]
    return rest


def likeness(groups: Indexes, values: Floats) -> Likeness:
    sizes = np.bincount(groups)
    means = np.bincount(groups, values) / sizes
    correlation, z = _correlation(groups, values)
    if len(sizes) >= _MANY_GROUPS or z < 2:
        return Likeness(correlation, z, correlation, means)
    standing_out = np.abs(means - values.mean()) * np.sqrt(sizes)
    rest = (standing_out <= np.quantile(standing_out, 0.9))[groups]
    return Likeness(correlation, z, _correlation(groups[rest], values[rest])[0], means)


def _correlation(groups: Indexes, values: Floats) -> tuple[float, float]:
    """From the products of each two rows of a group, and in standard errors. Each row has one voice."""
    if values.std() <= 1e-9:
        return 0.0, 0.0
    scaled, sizes = (values - values.mean()) / values.std(), np.bincount(groups).clip(1)
    sums, squares, fourths = (np.bincount(groups, line) for line in _powers(scaled))
    products = float(np.sum((sums**2 - squares) / sizes))
    variance = float(2 * np.sum((squares**2 - fourths) / sizes**2))
    return (
        (products / float(np.sum(sizes - 1)), products / math.sqrt(variance))
        if variance > 1e-9
        else (0.0, 0.0)
    )


def _powers(values: Floats) -> Iterator[Floats]:
    yield values
    yield (squares := values * values)
    yield squares * squares


def runs_smoothly(means: Floats) -> bool:
    """Whether neighbours are clearly alike."""
    centred = means - means.mean()
    return bool(centred[1:] @ centred[:-1] > min(0.4, 2.5 / math.sqrt(len(means))) * (centred @ centred))
