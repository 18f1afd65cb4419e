"""The main pass: each model's tally for all the rows and for each slice."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import partial
from typing import Any

import numpy as np

from reportgen.tallies.buckets import Bucketed
from reportgen.tallies.clusters import class_cells
from reportgen.tallies.groups import Group, groups
from reportgen.tallies.parts import ModelRows, Tally, priced_bins, ranked_bins
from reportgen.tallies.rows import Batch, Mask, Plan, Rows
from reportgen.tallies.scales import Scale, Scales, fit_scales, refine_scales
from reportgen.tallies.sums import Amounts, Counts, Sum

_REFINEMENTS = 3
_CROWDED = 24
"""A bin between sampled values holds this many times its share by chance once in 1e10."""

ByModel = tuple[Tally, ...]


@dataclass(frozen=True)
class Tallies(Sum):
    groups: tuple[ByModel | None, ...]
    """All the rows, then each slice of each column."""
    buckets: tuple[ByModel | None, ...] = ()
    """With clusters: the same, in sums that keep the buckets apart."""
    class_cells: Counts | None = None


def tally_rows(rows: Rows) -> tuple[Scales, Tallies]:
    scales = fit_scales(rows)
    tallies = rows.fold(partial(tally_batch, rows.plan, scales))
    for _ in range(_REFINEMENTS):
        crowded = tuple(map(_crowded, scales.whole, tallies.groups[0] or ()))
        if not any(marks.any() for model in crowded for marks in model):
            break
        scales = refine_scales(rows, scales, crowded)
        tallies = rows.fold(partial(tally_batch, rows.plan, scales))
    return scales, tallies


def _crowded(scale: Scale | None, tally: Tally) -> tuple[Mask, ...]:
    ranked = tally[ranked_bins]
    if scale is None or ranked is None or all(grid.pure.all() for grid in scale.grids):
        return tuple(~grid.pure for grid in (scale.grids if scale else ()))
    keys, sums = ranked.used()
    by_grid = np.split(np.bincount(keys // 2, Amounts.of(sums).rows, scale.size // 2), scale.offsets[1:-1])
    pairs = zip(scale.grids, by_grid, strict=True)
    return tuple(~grid.pure & (rows > _CROWDED * max(rows.mean(), 4)) for grid, rows in pairs)


# A relative error, or a high power of a huge one, may overflow. The metric then says so.
@np.errstate(over="ignore", invalid="ignore")
def tally_batch(plan: Plan, scales: Scales, batch: Batch) -> Tallies:
    reference = _model_rows(plan, scales, batch, 0, None)
    models = [
        reference,
        *(_model_rows(plan, scales, batch, i, reference) for i in range(1, len(plan.models))),
    ]
    every = list(groups(plan, scales, batch))
    tallies = Tallies(tuple(_tally(models, group) for group in every))
    if (clusters := scales.clusters) is None:
        return tallies
    codes, unpaired = clusters.numbers(batch) % clusters.buckets, [replace(m, reference=None) for m in models]
    of_whole, of_slices = scales.for_buckets(0), scales.for_buckets(len(every) - 1)

    def by_bucket(group: Group) -> ByModel:
        coarse = of_whole if group.rows is None else of_slices
        return tuple(map(Bucketed.of_group(group, codes, clusters.buckets, *coarse).tally, unpaired))

    cells = class_cells(clusters, len(plan.labels), batch) if plan.task.has_classes else None
    return Tallies(tallies.groups, tuple(by_bucket(group) if group else None for group in every), cells)


def _tally(models: Sequence[ModelRows], group: Group | None) -> ByModel | None:
    if group is None:
        return None
    return tuple(Tally({part.__name__: part(m, group) for part in m.plan.task.parts}) for m in models)


def _model_rows(
    plan: Plan, scales: Scales, batch: Batch, index: int, reference: ModelRows | None
) -> ModelRows:
    task, model, output, scale = plan.task, plan.models[index], batch.outputs[index], scales.whole[index]
    ranked = None
    if scale and output.score is not None:
        bins = scale.bins(task.ranked_values(batch.truth, output.score))
        ranked = bins, task.ranked_outcomes(batch.truth, output.score)
    losses = task.losses(model, batch, output, scales)
    return ModelRows(plan, batch, index, task.predicted(model, output), ranked, losses, reference)


def with_rankings_of(ranked: Tallies, tallies: Tallies) -> Tallies:
    """Both are of the same rows and scores."""

    def merged(old: Any, new: Any) -> Any:
        if isinstance(new, Tally):
            return Tally(new.sums | {part.__name__: old[part] for part in (ranked_bins, priced_bins)})
        return new and tuple(map(merged, old, new))

    return replace(
        tallies, groups=merged(ranked.groups, tallies.groups), buckets=merged(ranked.buckets, tallies.buckets)
    )
