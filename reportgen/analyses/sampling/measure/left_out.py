"""What the rows without a prediction, and those without a truth, say about a binary model's recall."""

import math
from dataclasses import dataclass, replace
from functools import partial
from typing import Any

import numpy as np
from numpy.typing import NDArray

from reportgen.analyses.sampling.record import Labelling, Unscored
from reportgen.engine.curves import amount
from reportgen.engine.formulas.labels import recall
from reportgen.engine.matrix import Matrix
from reportgen.engine.measured import Measured
from reportgen.engine.population import Population
from reportgen.statistics.estimate import Estimate, Undefined
from reportgen.tallies.clusters import BUCKETS, Clusters
from reportgen.tallies.rows import Batch, Floats, Plan, Rows
from reportgen.tallies.sums import Amounts, Counts, Sum, row_amounts

_MOST_BANDS, _LABELS_PER_BAND = 50, 25

_NEGLIGIBLE = 0.01
"""A band without labels is joined to its neighbour if it holds less than this share of the rows."""

_WIDEST_GAP = 0.03
"""The largest share of the rows that may lie between two neighbouring labelled scores."""


def describe_unscored(rows: Rows, sample: Population) -> Unscored:
    clusters = sample.scales.clusters
    keys, sums = rows.fold(partial(_true_classes, clusters)).used()
    each, positive = Amounts.of(sums), keys % 2 == 1
    missed = np.array([line[positive].sum() for line in (each.rows, each.weight, each.squared_weight)])
    by_bucket = np.bincount(keys // 2, each.weight * positive, BUCKETS + 1).astype(np.float64)
    return Unscored(
        rows=round(each.rows.sum()),
        positives=round(missed[0]),
        positive_amount=amount(missed[1], rows.plan.weighted),
        recalls={
            measured.model.name: recall.describe(_recall_with_misses(measured, missed, by_bucket))
            for measured in sample.whole.models
        },
    )


def _true_classes(clusters: Clusters | None, batch: Batch) -> Counts:
    """Keyed by bucket * 2 + truth. Rows that name no cluster come after the last bucket."""
    keys = batch.truth.astype(np.int64)
    if clusters:
        keys += 2 * np.where(batch.columns["cluster"], clusters.numbers(batch) % clusters.buckets, BUCKETS)
    return Counts.of(keys, 2 * (BUCKETS + 1), row_amounts(batch))


def _recall_with_misses(measured: Measured, missed: Floats, by_bucket: Floats) -> Estimate | Undefined:
    """A scorer tends to fail on whole clusters, so each bucket is left out together with its misses."""
    matrix, buckets = measured.matrix, measured.buckets
    assert matrix is not None
    lines = zip((matrix.rows, matrix.weight, matrix.squared), missed, strict=True)
    found = recall.estimate(Matrix.binary(np.array([[c.tn, c.fp, c.fn + more, c.tp] for c, more in lines])))
    if buckets is None or isinstance(found, Undefined):
        return found
    matrices = (tally and buckets.measure(tally).matrix for tally in buckets.tallies)
    hits, misses = np.array([(own.weight.tp, own.weight.fn) if own else (0, 0) for own in matrices]).T
    positives = hits + misses + by_bucket[: len(hits)] + by_bucket[BUCKETS] / len(hits)
    with np.errstate(invalid="ignore", divide="ignore"):
        shifts = (hits.sum() - hits) / (positives.sum() - positives) - hits.sum() / positives.sum()
    return replace(found, jackknife=buckets.jackknife(shifts))


def describe_labelling(unlabelled: Rows, sample: Population) -> list[Labelling]:
    """For each model. Within a band of scores, the labelled rows are taken to stand for the others."""
    edges = tuple(map(_band_edges, sample.whole.models))
    scores = tuple(None if m.ranking is None else m.ranking.scores for m in sample.whole.models)
    counted = unlabelled.fold(partial(_by_band, unlabelled.plan, edges, scores))
    return list(map(_labelling, sample.whole.models, edges, counted.counts, counted.between))


def _band_edges(measured: Measured) -> Floats | None:
    """None where the model's own labels are the two bands."""
    ranking, threshold = measured.ranking, measured.model.threshold
    if ranking is None or threshold is None:
        return None
    bands = min(max(measured.rows // _LABELS_PER_BAND, 1), _MOST_BANDS)
    starts = ranking.scores[(ranking.weight.cumsum() / ranking.total).searchsorted(np.arange(bands) / bands)]
    return np.unique([*starts, threshold, np.nextafter(ranking.grid.extremes.highest, np.inf)])


@dataclass(frozen=True)
class _Banded(Sum):
    counts: tuple[Floats, ...]
    between: tuple[Floats, ...]
    """The rows strictly between each two neighbouring labelled scores."""


def _by_band(
    plan: Plan, edges: tuple[Floats | None, ...], scores: tuple[Floats | None, ...], batch: Batch
) -> _Banded:
    counts: list[NDArray[Any]] = []
    between: list[NDArray[Any]] = []
    each = np.ones(len(batch.truth)) if batch.count is None else batch.count
    for model, output, own, labelled in zip(plan.models, batch.outputs, edges, scores, strict=True):
        if own is None or labelled is None or output.score is None:
            counts.append(np.bincount(np.asarray(plan.task.predicted(model, output)), each, 2))
            between.append(np.zeros(0))
            continue
        counts.append(np.bincount(own.searchsorted(output.score, side="right"), each, len(own) + 1))
        order = output.score.argsort()  # a search for ascending values is several times faster
        score = output.score[order]
        above = labelled.searchsorted(score, side="right")
        between.append(
            np.bincount(above, each[order] * (labelled[above - 1] != score), len(labelled) + 1)[1:-1]
        )
    return _Banded(tuple(counts), tuple(between))


def _labelled(measured: Measured, edges: Floats | None) -> Floats:
    """Lines of the negatives and the positives in each band."""
    if edges is None:
        assert measured.matrix is not None
        cells = measured.matrix.rows
        return np.array([[cells.tn, cells.fp], [cells.fn, cells.tp]])
    ranking = measured.columns[0]
    bands = edges.searchsorted(ranking.scores, side="right")
    return np.stack(
        [np.bincount(bands, side.rows, len(edges) + 1) for side in (ranking.negative, ranking.positive)]
    )


def _labelling(measured: Measured, edges: Floats | None, unlabelled: Floats, between: Floats) -> Labelling:
    labelled = _labelled(measured, edges).sum(axis=0)
    flagged = (
        np.array([False, True]) if edges is None else np.r_[False, edges >= (measured.model.threshold or 0)]
    )
    everyone, filled = labelled + unlabelled, np.flatnonzero(labelled)
    nearest = filled[np.abs(np.arange(len(labelled))[:, np.newaxis] - filled).argmin(axis=1)]
    weights = np.bincount(nearest, everyone, len(labelled)) / np.maximum(labelled, 1)
    sides = (flagged, ~flagged)
    widest_gap = everyone.sum() * max(_WIDEST_GAP, 40 / labelled.sum())
    blind = between.max(initial=0) > widest_gap or any(
        unlabelled[side & (labelled == 0)].sum() > _blind_limit(everyone[side], labelled[side])
        for side in sides
    )

    def reweighted_recall(own: Measured) -> Estimate | Undefined:
        rows = _labelled(own, edges)
        lines = (
            [cls[side] @ weights[side] ** power for cls in rows for side in (~flagged, flagged)]
            for power in range(3)
        )
        return recall.estimate(Matrix.binary(np.array(list(lines))))

    shares = [labelled[side].sum() / (everyone[side].sum() or 1) for side in sides]
    size = measured.buckets.rows_per_cluster if measured.buckets else 1
    return Labelling(
        flagged_share=shares[0],
        unflagged_share=shares[1],
        z=largest_gap(labelled, unlabelled) / math.sqrt(size),
        recall=None if blind else recall.describe(measured.estimated_one(reweighted_recall)),
    )


def _blind_limit(everyone: Floats, labelled: Floats) -> float:
    """More unlabelled rows than this beyond the labelled scores are no mere edge of a random sample."""
    return float(everyone.sum() * max(_NEGLIGIBLE, 8 / labelled.sum())) if labelled.sum() else 0.0


def largest_gap(labelled: Floats, unlabelled: Floats) -> float:
    """Between the shares labelled above and below each edge. Too few expected rows prove nothing."""
    ours, everyone = labelled.cumsum()[:-1], (labelled + unlabelled).cumsum()[:-1]
    total = labelled.sum() + unlabelled.sum()
    share = labelled.sum() / total
    variance = everyone * (1 - everyone / total) * share * (1 - share)
    return float(np.max(np.abs(ours - everyone * share) / np.sqrt(variance + 2)))
