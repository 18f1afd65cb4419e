"""Clusters of rows are dealt into a fixed number of buckets, so that memory does not grow with them."""

from dataclasses import dataclass
from typing import Self

import numpy as np

from reportgen.tallies.rows import Batch, Floats, Indexes
from reportgen.tallies.sketch import Hashes, Sketch
from reportgen.tallies.sums import Counts

BUCKETS = 50
_COUNTED_EXACTLY = 1 << 16
_NUMBERED = 4096
"""Up to this many clusters are numbered in turn."""
_MOST_CELLS = 1 << 21
_UNUSED_BITS = np.uint64(11)
"""Of a key, beyond those that a float holds."""


@dataclass(frozen=True)
class Clusters:
    count: int
    rows: float
    known: Floats | None
    """Every cluster's key, ascending. None if they are too many, and `count` is then an estimate."""

    @classmethod
    def of(cls, sketch: Sketch, rows: float) -> Self:
        keys, complete = sketch.sample()
        return (
            cls(len(keys), rows, keys) if complete else cls(round(min(sketch.distinct(), rows)), rows, None)
        )

    @property
    def buckets(self) -> int:
        return min(self.count, BUCKETS)

    def numbers(self, batch: Batch) -> Indexes:
        """Each row's cluster. Few clusters are numbered in turn, so that they fill the buckets evenly."""
        keys = _keys(batch)
        if self.known is not None and self.count <= _NUMBERED:
            return self.known.searchsorted(keys)
        return keys.astype(np.int64)


def sketch_clusters(batch: Batch) -> Sketch:
    return Sketch.of(_keys(batch), 0, _COUNTED_EXACTLY)


def _keys(batch: Batch) -> Floats:
    return np.asarray(batch.columns["cluster"] >> _UNUSED_BITS, np.float64)


def class_cells(clusters: Clusters, classes: int, batch: Batch) -> Counts:
    """For counting each class's clusters while they are few."""
    cells = _cells(classes)
    return Counts.of(
        batch.truth.astype(np.int64) * cells + clusters.numbers(batch) % cells, classes * cells, None
    )


def _cells(classes: int) -> int:
    return min(_NUMBERED, _MOST_CELLS // classes)


def clusters_by_class(cells: Counts, classes: int) -> list[int | None]:
    """None for a class with over 100, which among many clusters share cells too often to be counted."""
    counts = np.bincount(cells.used()[0] // _cells(classes), minlength=classes).tolist()
    return [count if count <= 100 else None for count in counts]


FEWEST_BLOCKS = 3
"""Of time. Fewer cannot show how errors vary."""


def numbered_keys(numbers: Indexes) -> Hashes:
    """Keys for clusters that have numbers, and no ids to hash."""
    return numbers.astype(np.uint64) << _UNUSED_BITS
