"""Parsed rows become a batch in the plan's terms. Pure functions, run here or on Spark's executors."""

import functools
import operator
from collections.abc import Callable, Iterator
from dataclasses import replace
from typing import Literal

import numpy as np

from reportgen.loading import limits
from reportgen.loading.cells.coding import Coded
from reportgen.loading.cells.probabilities import Shares
from reportgen.loading.columns.roles import Model, Probabilities
from reportgen.loading.plan.confidence import score_column
from reportgen.loading.plan.recipe import Recipe
from reportgen.loading.survey.parsing import Parsed, lacks_output
from reportgen.tallies.rows import Batch, Floats, Indexes, LeftOut, ModelPlan, Output, T


def tally_parsed(recipe: Recipe, tally: Callable[[Batch], T], parsed: Parsed) -> T | None:
    """None if it has no row of the recipe's kinds."""
    chosen = [rows for kind in recipe.rows if (rows := _chosen(parsed, recipe, kind)) and rows.rows]
    tallies = (
        tally(clean(part, recipe, scored=rows is not parsed.left_out.get("unscored")))
        for rows in chosen
        for part in _parts(rows, recipe)
    )
    return functools.reduce(operator.add, tallies) if chosen else None


def _chosen(
    parsed: Parsed, recipe: Recipe, kind: LeftOut | Literal["held_out", "every_part"]
) -> Parsed | None:
    if kind == "every_part":
        return parsed
    if kind == "held_out":
        held_out = parsed.held_out(recipe.reading)
        return parsed if held_out is None else parsed.take(held_out)
    return parsed.left_out.get(kind)


def _parts(parsed: Parsed, recipe: Recipe) -> Iterator[Parsed]:
    """Probabilities are spread over all labels, which may be many more than the file has columns."""
    rows = max(1, limits.BATCH_VALUES // max(1, len(parsed.shares) * len(recipe.plan.labels)))
    for start in range(0, parsed.rows, rows):
        yield parsed if parsed.rows <= rows else parsed.take(np.arange(start, min(start + rows, parsed.rows)))


def clean(parsed: Parsed, recipe: Recipe, *, scored: bool = True) -> Batch:
    roles, plan = recipe.reading.roles, recipe.plan
    slices = [
        (parsed.slices[name], slicer) for name, slicer in zip(roles.slices, recipe.slicers, strict=True)
    ]
    if "every_part" in recipe.rows and parsed.parts and recipe.parts:
        slices = [(parsed.parts, recipe.parts)]
    models = zip(roles.models, plan.models, strict=True)
    return Batch(
        truth=_truth(parsed, recipe),
        outputs=tuple((_output if scored else _partial_output)(parsed, *pair, recipe) for pair in models),
        slices=tuple(slicer.indexes(cells) for cells, slicer in slices),
        count=parsed.numbers[roles.count] if roles.count else None,
        weight=parsed.numbers[roles.weight] if roles.weight else None,
        columns={
            f.role: (parsed.keys if f.kind == "key" else parsed.numbers)[f.column] for f in roles.further
        }
        | dict(parsed.derived),
        features=parsed.features,
    )


def _truth(parsed: Parsed, recipe: Recipe) -> Indexes | Floats:
    name = recipe.reading.roles.truth
    if (labels := _labels(parsed, name, recipe)) is not None:
        return labels
    return parsed.numbers[name] if name in parsed.numbers else np.zeros(parsed.rows)


def _labels(parsed: Parsed, name: str | None, recipe: Recipe) -> Indexes | None:
    if name and name in recipe.reading.roles.set_columns:
        shares = parsed.shares[Probabilities(name)]
        marks = np.zeros((parsed.rows, len(recipe.plan.labels)), np.int8)
        rows, columns = np.nonzero(shares.matrix == 1)
        marks[rows, np.array([recipe.indexes.get(label, 0) for label in shares.classes])[columns]] = 1
        return marks
    return _indexes(parsed.labels[name], recipe) if name in parsed.labels else None


def _indexes(coded: Coded, recipe: Recipe) -> Indexes:
    return coded.through([recipe.indexes.get(value, 0) for value in coded.values])


def _output(parsed: Parsed, model: Model, plan: ModelPlan, recipe: Recipe) -> Output:
    label = _labels(parsed, model.prediction, recipe)
    score = None
    if model.probabilities:
        score = _probabilities(parsed.shares[model.probabilities], recipe)
    elif column := score_column(model, recipe.reading):
        score = parsed.numbers[column]
        if column in recipe.confident:  # rounded, since 1 - 0.8 must reach a threshold of 0.2
            score = np.where(label == 1, score, (1 - score).round(15))
    if score is not None and plan.score_kind == "probability" and not 0 <= score.min() <= score.max() <= 1:
        score = score.clip(0, 1)
    bounds = (parsed.numbers[model.low], parsed.numbers[model.high]) if model.low and model.high else None
    return Output(label if plan.threshold is None else None, score, bounds=bounds)


def _partial_output(parsed: Parsed, model: Model, plan: ModelPlan, recipe: Recipe) -> Output:
    output = _output(parsed, model, plan, recipe)
    return replace(output, skipped=lacks_output(parsed, [model], recipe.reading))


def _probabilities(shares: Shares, recipe: Recipe) -> Floats:
    places = [recipe.indexes.get(label, 0) for label in shares.classes]
    if recipe.plan.task.has_positive:
        positive: Floats = shares.matrix[:, np.equal(places, 1)].sum(axis=1)
        return positive
    if places == list(range(len(recipe.plan.labels))):
        return shares.matrix
    matrix = np.zeros((len(recipe.plan.labels), len(shares.matrix)))
    for place, column in zip(places, shares.matrix.T, strict=True):
        matrix[place] += column
    return matrix.T
