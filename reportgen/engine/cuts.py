"""A model's scores become labels at another threshold than its own."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from reportgen.records.advice import Tie
from reportgen.tallies.batches import taken
from reportgen.tallies.rows import Batch, Indexes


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


def _filled(threshold: float, tie: Tie, place: int, batch: Batch) -> tuple[Batch, Indexes]:
    """Each tied row becomes a flagged part and an unflagged one (Provost and Fawcett, 2001)."""
    score, lines = batch.outputs[place].score, len(batch.truth)
    assert score is not None
    tied = score == tie.score
    count = np.ones(lines) if batch.count is None else batch.count
    parts = np.r_[np.where(tied, count * tie.share, count), count[tied] * (1 - tie.share)]
    label = np.r_[(score >= threshold) | tied, np.zeros(tied.sum(), bool)].astype(np.int64)
    return replace(taken(batch, np.r_[np.arange(lines), np.flatnonzero(tied)]), count=parts), label
