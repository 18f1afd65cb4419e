"""A model's scores become labels at another threshold than its own."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from reportgen.records.advice import Tie
from reportgen.tallies.batches import taken
from reportgen.tallies.parts import Tally, confusion_cells, ranked_bins
from reportgen.tallies.rows import Batch, Indexes, Plan
from reportgen.tallies.scales import Scales
from reportgen.tallies.sums import Counts
from reportgen.tallies.tally import Tallies


@dataclass(frozen=True)
class Cut:
    """Where a model's scores are cut into labels."""

    threshold: float
    tie: Tie | None = None


def cut_scores(cuts: Sequence[Cut | None], batch: Batch) -> Batch:
    for place, cut in enumerate(cuts):
        if cut:
            batch, label = _filled(cut.threshold, cut.tie, place, batch) if cut.tie else (batch, None)
            outputs = list(batch.outputs)
            outputs[place] = replace(outputs[place], label=label)
            batch = replace(batch, outputs=tuple(outputs))
    return batch


def recounted(cuts: Sequence[Cut | None], plan: Plan, scales: Scales, uncut: Tallies) -> Tallies | None:
    """The tallies at these cuts without a pass over the rows, where one model's ranking says it all."""
    if (
        not plan.task.has_positive
        or len(cuts) > 1
        or plan.slices
        or scales.clusters
        or "price" in plan.columns
    ):
        return None
    (cut,), (scale,), (tally,) = cuts, scales.whole, uncut.groups[0] or ()
    if not cut or cut.tie or not scale:
        return None
    (grid,) = scale.grids
    if not (grid.pure.all() or cut.threshold in grid.edges):
        return None
    ranked = tally[ranked_bins]
    assert ranked is not None
    keys, sums = ranked.used()
    cells = 2 * (keys & 1) + (grid.edges[keys >> 1] >= cut.threshold)
    return Tallies(((Tally(tally.sums | {confusion_cells.__name__: Counts.of(cells, 4, sums)}),),))


def _filled(threshold: float, tie: Tie, place: int, batch: Batch) -> tuple[Batch, Indexes]:
    """Each tied row becomes a flagged part and an unflagged one (Provost and Fawcett, 2001)."""
    score, lines = batch.outputs[place].score, len(batch.truth)
    assert score is not None
    tied = score == tie.score
    count = np.ones(lines) if batch.count is None else batch.count
    parts = np.r_[np.where(tied, count * tie.share, count), count[tied] * (1 - tie.share)]
    label = np.r_[(score >= threshold) | tied, np.zeros(tied.sum(), bool)].astype(np.int64)
    return replace(taken(batch, np.r_[np.arange(lines), np.flatnonzero(tied)]), count=parts), label
