"""The main pass: one tally for all the rows and one for each slice."""

from dataclasses import dataclass
from functools import partial

import numpy as np
from numpy.typing import NDArray

from reportgen.tallies import quantities
from reportgen.tallies.groups import Group, groups
from reportgen.tallies.moments import Moments
from reportgen.tallies.residuals import ResidualTally, tally_residuals
from reportgen.tallies.rows import Batch, Floats, Indexes, Plan, Rows
from reportgen.tallies.scales import Crowded, Scales, fit_scales, refine_scales
from reportgen.tallies.sums import Counts, Extremes, Sum, three_lines

_REFINEMENTS = 3
_CROWDED = 24
"""A bin between sampled values holds this many times its share by chance once in 1e10."""


@dataclass(frozen=True)
class ModelTally(Sum):
    confusion: Counts | None
    """Keyed by true * classes + predicted."""
    ranked: Counts | None
    """Keyed by the model's Scale."""
    losses: Moments | None
    oddities: float
    """Rows that log loss clipped; for regression, rows whose truth is 0."""
    errors: Extremes | None
    """A regression's residuals."""


@dataclass(frozen=True)
class PairTally(Sum):
    """A model and the reference on the same rows."""

    labels: Counts | None
    """Keyed by side(model) * 2 * classes + side(reference), where side = predicted * 2 + is correct."""
    losses: Moments | None
    """The model's minus the reference's."""


@dataclass(frozen=True)
class GroupTally(Sum):
    models: tuple[ModelTally, ...]
    pairs: tuple[PairTally, ...]
    """For each model after the first."""


@dataclass(frozen=True)
class Tally(Sum):
    groups: tuple[GroupTally | None, ...]
    """All the rows, then each slice of each column."""
    residuals: tuple[ResidualTally, ...]


@dataclass(frozen=True)
class _Marked:
    """One model's quantities for each row of a batch, worked out once for all its groups."""

    predicted: Indexes | None = None
    ranked: tuple[Indexes, NDArray[np.bool_]] | None = None
    names: tuple[str, ...] = ()
    losses: Floats | None = None
    odd: NDArray[np.bool_] | None = None


def tally_rows(rows: Rows) -> tuple[Scales, Tally]:
    scales = fit_scales(rows)
    tally = rows.fold(partial(tally_batch, rows.plan, scales))
    for _ in range(_REFINEMENTS):
        crowded = _crowded(scales, tally)
        if not any(marks.any() for model in crowded for marks in model):
            break
        scales = refine_scales(rows, scales, crowded)
        tally = rows.fold(partial(tally_batch, rows.plan, scales))
    return scales, tally


def _crowded(scales: Scales, tally: Tally) -> Crowded:
    assert tally.groups[0] is not None
    found: list[tuple[NDArray[np.bool_], ...]] = []
    for scale, model in zip(scales.whole, tally.groups[0].models, strict=True):
        if scale is None or model.ranked is None or all(grid.pure.all() for grid in scale.grids):
            found.append(tuple(~grid.pure for grid in (scale.grids if scale else ())))
            continue
        keys, sums = model.ranked.used()
        by_bin = np.split(np.bincount(keys // 2, sums[0], scale.size // 2), scale.offsets[1:-1])
        found.append(
            tuple(
                ~g.pure & (n > _CROWDED * max(n.mean(), 4)) for g, n in zip(scale.grids, by_bin, strict=True)
            )
        )
    return tuple(found)


def tally_batch(plan: Plan, scales: Scales, batch: Batch) -> Tally:
    # A relative error, or a high power of a huge one, may overflow. The metric then says so.
    with np.errstate(over="ignore", invalid="ignore"):
        marked = [_mark(plan, scales, batch, index) for index in range(len(plan.models))]
        tallies = tuple(
            _tally_group(plan, batch, marked, g) if g else None for g in groups(plan, scales, batch)
        )
    return Tally(tallies, tally_residuals(scales, batch))


def _mark(plan: Plan, scales: Scales, batch: Batch, index: int) -> _Marked:
    model, output, scale, truth = plan.models[index], batch.outputs[index], scales.whole[index], batch.truth
    predicted = None if plan.task == "regression" else quantities.predicted_class(model, output)
    score = output.score
    if score is None or scale is None:
        return _Marked(predicted)
    bins = scale.bins(quantities.ranked_values(plan.task, truth, score))
    ranked = bins, quantities.ranked_outcomes(plan.task, truth, score)
    if model.score_kind == "margin":
        return _Marked(predicted, ranked)
    if plan.task == "regression":
        losses, odd = quantities.regression_losses(truth, score, scales.centre), truth == 0
    else:
        losses = (quantities.binary_losses if plan.task == "binary" else quantities.multiclass_losses)(
            truth, score
        )
        odd = losses["log_loss"] >= -np.log(quantities.EPSILON)
    return _Marked(predicted, ranked, tuple(losses), np.stack(list(losses.values())), odd)


def _tally_group(plan: Plan, batch: Batch, marked: list[_Marked], group: Group) -> GroupTally:
    classes, truth = len(plan.labels), group.of(batch.truth)
    models, sides, losses = [], [], []
    for index, model in enumerate(marked):
        confusion = side = None
        if model.predicted is not None:
            predicted = group.of(model.predicted)
            confusion = Counts.of(truth.astype(np.int64) * classes + predicted, classes**2, group.amounts)
            side = predicted * 2 + (predicted == truth) if len(marked) > 1 else None
        values = None if model.losses is None else group.of(model.losses)
        models.append(
            ModelTally(
                confusion,
                model.ranked and Counts.of(*group.keys(index, *model.ranked), group.amounts),
                None if values is None else Moments.of(model.names, values, group.amounts),
                0.0 if model.odd is None else _rows_where(group.of(model.odd), group.amounts),
                Extremes.of(values[0]) if plan.task == "regression" and values is not None else None,
            )
        )
        sides.append(side)
        losses.append({} if values is None else dict(zip(model.names, values, strict=True)))
    pairs = (
        PairTally(_joint(side, sides[0], classes, group), _differences(ours, losses[0], group))
        for side, ours in zip(sides[1:], losses[1:], strict=True)
    )
    return GroupTally(tuple(models), tuple(pairs))


def _rows_where(chosen: NDArray[np.bool_], amounts: Floats | None) -> float:
    return float(np.count_nonzero(chosen) if amounts is None else three_lines(amounts)[0][chosen].sum())


def _joint(ours: Indexes | None, theirs: Indexes | None, classes: int, group: Group) -> Counts | None:
    if ours is None or theirs is None:
        return None
    return Counts.of(ours * 2 * classes + theirs, 4 * classes**2, group.amounts)


def _differences(ours: dict[str, Floats], theirs: dict[str, Floats], group: Group) -> Moments | None:
    names = tuple(name for name in quantities.COMPARED if name in ours and name in theirs)
    if not names:
        return None
    return Moments.of(names, np.stack([ours[name] - theirs[name] for name in names]), group.amounts)
