"""Whether what a model said decided which rows have a truth, or which are in the file at all."""

import math
from functools import partial

import numpy as np

from reportgen.analyses.sampling.measure.left_out import largest_gap
from reportgen.analyses.sampling.record import CutOff, Selection
from reportgen.engine.measured import Measured
from reportgen.engine.population import Population
from reportgen.records.measures import Metric
from reportgen.statistics.distributions import Z95
from reportgen.tallies.rows import Batch, Floats, Plan

_MOST_ROWS = 100_000

_BANDS, _LABELS_PER_BAND = 10, 25

_FEWEST_AT_THE_EDGE = 20


def describe_selection(unlabelled: Population, sample: Population, lines: int) -> list[Selection]:
    """For each model of any task. `lines` is about how many rows there are in all."""
    thinned = partial(_thinned, sample.plan, lines // _MOST_ROWS + 1)
    ours, theirs = (np.concatenate(rows.fold(thinned), axis=2) for rows in (sample, unlabelled.rows))
    buckets = sample.whole.models[0].buckets
    describe = partial(_selection, sample.plan, buckets.rows_per_cluster if buckets else 1)
    return list(map(describe, ours, theirs))


def _thinned(plan: Plan, step: int, batch: Batch) -> list[Floats]:
    """By model, lines of what it said, whether it was right, and each row's count and weight."""
    rows = len(batch.truth)
    count = np.ones(rows) if batch.count is None else batch.count
    weight = count if batch.weight is None else count * batch.weight
    lines = []
    for model, output in zip(plan.models, batch.outputs, strict=True):
        said = (
            np.asarray(output.label if output.score is None else output.score).reshape(rows, -1).max(axis=1)
        )
        right = plan.task.predicted(model, output) == batch.truth if plan.task.has_classes else np.zeros(rows)
        lines.append([np.asarray(line)[::step] for line in (said, right, count, weight)])
    return [np.array(lines, np.float64)]


def _selection(plan: Plan, rows_per_cluster: float, labelled: Floats, unlabelled: Floats) -> Selection:
    """Weights that make the labelled rows stand for all leave no gap."""
    said, right, count, weight = labelled
    bands = min(max(len(said) // _LABELS_PER_BAND, 2), _BANDS)
    distinct = np.unique(everyone := np.r_[said, unlabelled[0]])
    edges = distinct if len(distinct) <= 50 else np.unique(np.quantile(everyone, np.arange(bands) / bands))
    places, size = edges.searchsorted(said, side="right") - 1, len(edges)
    ours = np.bincount(places, count, size).astype(float)
    total = ours + np.bincount(edges.searchsorted(unlabelled[0], side="right") - 1, unlabelled[2], size)
    z = largest_gap(ours, total - ours) if size > 1 else 0.0
    if plan.weighted:
        effective = weight.sum() ** 2 / np.sum(weight**2 / count)
        gaps = np.bincount(places, weight, size).cumsum() / weight.sum() - total.cumsum() / total.sum()
        z = min(z, 2 * float(np.abs(gaps).max()) * math.sqrt(effective))
    shares = (ours / total.clip(1))[total >= 0.01 * total.sum()]
    is_estimable = plan.task.has_classes and not plan.weighted and total[ours < 5].sum() <= 0.01 * total.sum()
    hits = np.bincount(places, right * count, size).astype(float)
    return Selection(
        least=shares.min(),
        most=shares.max(),
        z=z / math.sqrt(rows_per_cluster),
        accuracy=_reweighted(hits, ours, total * (ours > 0), rows_per_cluster) if is_estimable else None,
    )


def _reweighted(hits: Floats, labelled: Floats, total: Floats, rows_per_cluster: float) -> Metric:
    """A stratified mean. One more hit and miss in each band keep its variance off 0."""
    shares, padded = total / total.sum(), (hits + 1) / (labelled + 2)
    value = float(shares @ (hits / labelled.clip(1)))
    margin = Z95 * math.sqrt(rows_per_cluster * shares**2 @ (padded * (1 - padded) / (labelled + 2)))
    return Metric(value=value, low=max(value - margin, 0), high=min(value + margin, 1), better="higher")


def cut_off(measured: Measured) -> CutOff | None:
    """Probabilities thin out towards their ends. Those that were cut well short of 1, or of 0, do not."""
    ranking = measured.ranking
    if ranking is None or measured.model.score_kind != "probability" or len(ranking.scores) < 200:
        return None
    ends, rows = ranking.grid.extremes, ranking.positive.rows + ranking.negative.rows
    if ends.highest <= 0.8 and _is_abrupt(ranking.scores, rows, ends.highest):
        return CutOff(score=ends.highest, side="above")
    if ends.lowest >= 0.2 and _is_abrupt(1 - ranking.scores, rows, 1 - ends.lowest):
        return CutOff(score=ends.lowest, side="below")
    return None


def _is_abrupt(scores: Floats, rows: Floats, highest: float) -> bool:
    """Not so a model that saturates, whose rows pile up at the end, or made-up scores, which lie evenly."""
    counts = np.histogram(scores, 20, (scores.min(), highest), weights=rows)[0]
    fifths, last = counts.reshape(5, 4).sum(axis=1), scores >= highest - (highest - scores.min()) / 20
    is_full = (
        counts[-1] > max(0.01 * rows.sum(), _FEWEST_AT_THE_EDGE) and counts[-1] >= 0.6 * counts[-3:-1].mean()
    )
    is_piled = rows[last].max(initial=0) > counts[-1] / 2 or counts[-1] > 1.5 * counts[-3:-1].mean() + 10
    is_even = fifths.max() - fifths.min() < 0.2 * fifths.max() + 5 * math.sqrt(fifths.mean())
    return bool(is_full and not is_piled and not is_even)
