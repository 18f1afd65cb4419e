"""The first pass over clean rows: sketch the scores, and fix the bins that every tally will use."""

from dataclasses import dataclass, replace
from functools import cached_property, partial
from typing import Self

import numpy as np

from reportgen.tallies.clusters import Clusters, sketch_clusters
from reportgen.tallies.grid import Grid, round_edges
from reportgen.tallies.moments import Moments
from reportgen.tallies.rows import Batch, Floats, Indexes, Mask, Plan, Rows
from reportgen.tallies.search import Search
from reportgen.tallies.sketch import Sketch
from reportgen.tallies.sums import Sum, row_amounts

EXACT_SCORES = 2_000_000
"""Up to this many scores (rows times score columns), none is binned. It also caps the number of bins."""
GRID_SIZE = 1 << 18
_AXIS_SAMPLE = 4096
_BUCKET_BINS = 8192
ECE_EDGES = np.arange(10) / 10


@dataclass(frozen=True)
class Axes:
    """The bin edges of a regression's pictures."""

    values: Floats
    residuals: Floats


@dataclass(frozen=True)
class Scale:
    """One model's grids, a grid per ranked column, laid end to end as one range of keys."""

    grids: tuple[Grid, ...]
    axes: Axes | None = None

    @cached_property
    def offsets(self) -> Indexes:
        return np.cumsum([0, *(len(grid.edges) for grid in self.grids)])

    @property
    def size(self) -> int:
        return 2 * int(self.offsets[-1])

    @cached_property
    def _search(self) -> Search:
        return Search.of([grid.edges for grid in self.grids])

    def bins(self, values: Floats) -> Indexes:
        return self._search.bins(values)

    def keys(self, bins: Indexes, outcomes: Mask) -> Indexes:
        keys = bins + self.offsets[:-1, np.newaxis]
        keys *= 2
        keys += outcomes
        return keys

    def coarsened(self, shift: int) -> Self:
        return replace(self, grids=tuple(grid.coarsened(shift) for grid in self.grids))


@dataclass(frozen=True)
class Scales:
    whole: tuple[Scale | None, ...]
    """By model; None for one without scores."""
    slice_shift: int = 0
    """Slices join bins in runs of 2**slice_shift, so that memory does not grow with their number."""
    centre: float = 0.0
    """A regression's mean truth."""
    clusters: Clusters | None = None

    @cached_property
    def sliced(self) -> tuple[Scale | None, ...]:
        return tuple(scale and scale.coarsened(self.slice_shift) for scale in self.whole)

    @property
    def exact(self) -> bool:
        return all(grid.pure.all() for scale in self.sliced if scale for grid in scale.grids)

    def for_buckets(self, slices: int) -> tuple[int, tuple[Scale | None, ...]]:
        """The shift and the scales for the buckets of all the rows, or for those of so many slices."""
        if slices not in self._for_buckets:
            self._for_buckets[slices] = self._coarsened(slices)
        return self._for_buckets[slices]

    @cached_property
    def _for_buckets(self) -> dict[int, tuple[int, tuple[Scale | None, ...]]]:
        return {}

    def _coarsened(self, slices: int) -> tuple[int, tuple[Scale | None, ...]]:
        grids = [grid for scale in self.whole if scale for grid in scale.grids]
        bins = max(_BUCKET_BINS // (max(len(grids), 1) * max(slices, 1)), 32)
        shift = (max((len(grid.edges) for grid in grids), default=0) // bins).bit_length()
        return shift, tuple(scale and scale.coarsened(shift) for scale in self.whole)


@dataclass(frozen=True)
class _Sketches(Sum):
    ranked: tuple[tuple[Sketch | None, ...] | None, ...]
    axes: tuple[tuple[Sketch, Sketch, Sketch], ...] = ()
    truth: Moments | None = None
    clusters: Sketch | None = None
    rows: float = 0


def fit_scales(rows: Rows) -> Scales:
    plan = rows.plan
    columns = sum(plan.task.score_columns(plan, model) for model in plan.models)
    if not columns and "cluster" not in plan.columns:
        return Scales((None,) * len(plan.models))
    budget = EXACT_SCORES // max(columns, 1)
    sketched = rows.fold(partial(_sketch, plan, budget))
    whole, seen = [], 0
    for index, (model, sketches) in enumerate(zip(plan.models, sketched.ranked, strict=True)):
        present = [sketch for sketch in sketches or () if sketch]
        grids = tuple(Grid.fitted(sketch, plan.task.landmarks(model, sketch.extremes)) for sketch in present)
        axes = _axes(*sketched.axes[index]) if grids and sketched.axes else None
        whole.append(Scale(grids, axes) if grids else None)
        seen = present[0].seen if present else seen
    slices = sum(len(column.values) for column in plan.slices)
    finest = max((len(grid.edges) for scale in whole if scale for grid in scale.grids), default=0)
    shift = (finest // max(budget // slices, 64)).bit_length() if slices and seen > budget else 0
    clusters = Clusters.of(sketched.clusters, sketched.rows) if sketched.clusters else None
    return Scales(tuple(whole), shift, sketched.truth.mean("truth") if sketched.truth else 0.0, clusters)


def _sketch(plan: Plan, budget: int, batch: Batch) -> _Sketches:
    scores = [output.score for output in batch.outputs]
    sketch = partial(Sketch.of_each, keep_all=budget, size=max(min(GRID_SIZE, budget), 2))
    ranked = tuple(
        None if score is None else sketch(plan.task.ranked_values(batch.truth, score)) for score in scores
    )
    sketched = _Sketches(ranked)
    if "cluster" in plan.columns:
        rows = len(batch.truth) if batch.count is None else float(batch.count.sum())
        sketched = replace(sketched, clusters=sketch_clusters(batch), rows=rows)
    if plan.labels:
        return sketched
    small = partial(Sketch.of, keep_all=0, size=_AXIS_SAMPLE)
    truth = np.asarray(batch.truth, np.float64)
    truths = small(truth)
    axes = tuple((truths, small(score), small(truth - score)) for score in scores if score is not None)
    return replace(sketched, axes=axes, truth=Moments.of(("truth",), truth[np.newaxis], row_amounts(batch)))


def _axes(truth: Sketch, predicted: Sketch, residual: Sketch) -> Axes:
    (truth_low, truth_high), (low, high) = _bulk(truth), _bulk(predicted)
    residual_low, residual_high = _bulk(residual)
    return Axes(
        round_edges(min(truth_low, low), max(truth_high, high), 80),
        round_edges(min(residual_low, 0), max(residual_high, 0), 70),
    )


def _bulk(sketch: Sketch) -> tuple[float, float]:
    """The range of the values, less outliers so far out that they would squeeze the rest into a few bins."""
    low, high = np.quantile(sketch.sample()[0], [0.01, 0.99])
    margin = (high - low) / 2
    return max(sketch.extremes.lowest, low - margin), min(sketch.extremes.highest, high + margin)


Crowded = tuple[tuple[Mask, ...], ...]
"""By model and column, the bins that hold far more rows than their share."""


def refine_scales(rows: Rows, scales: Scales, crowded: Crowded) -> Scales:
    """Split crowded bins. A sample of distinct values misses a few values that many rows share."""
    sketched = rows.fold(partial(_sketch_crowded, rows.plan, scales, crowded))
    whole = []
    for scale, marks, sketches in zip(scales.whole, crowded, sketched.ranked, strict=True):
        if scale and sketches:
            parts = zip(scale.grids, marks, sketches, strict=True)
            scale = replace(scale, grids=tuple(g.refined(m, s) if s else g for g, m, s in parts))
        whole.append(scale)
    return replace(scales, whole=tuple(whole))


def _sketch_crowded(plan: Plan, scales: Scales, crowded: Crowded, batch: Batch) -> _Sketches:
    def sketch(grid: Grid, marks: Mask, values: Floats) -> Sketch | None:
        chosen = values[marks[grid.bins(values)]] if marks.any() else values[:0]
        return Sketch.of(chosen, 0, min(GRID_SIZE, len(grid.edges) + 1)) if len(chosen) else None

    return _Sketches(
        tuple(
            tuple(map(sketch, scale.grids, marks, plan.task.ranked_values(batch.truth, output.score)))
            if scale and output.score is not None
            else None
            for scale, marks, output in zip(scales.whole, crowded, batch.outputs, strict=True)
        )
    )
