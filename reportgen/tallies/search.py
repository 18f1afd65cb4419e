"""Finding each score's bin, which is most of the cost of a tally."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Self

import numpy as np
from numpy.typing import NDArray

from reportgen.tallies.rows import Floats, Indexes

_STEPS = 2
_MOST_CELLS = 1 << 21
_BLOCK = 1 << 16
"""Scores that are worked on at once, so that they stay in the processor's cache."""


@dataclass(frozen=True)
class Search:
    """A table of equal cells says which edge to start from, and a step or two forward then finds most bins.

    A binary search of unsorted scores costs ten times as much, in cache misses and wrong branches. Many
    columns' tables lie end to end, so that a thousand classes need no more calls to NumPy than one.
    """

    upper_edges: Floats
    logarithmic: bool
    """Cells are then equal in a float's bits, which rise with its logarithm."""
    origins: Floats
    scales: Floats
    cells: int
    """Of each column."""
    starts: NDArray[np.int32]
    """The first bin that each cell's scores can be in. Each column ends with its last bin."""

    @classmethod
    def of(cls, columns: Sequence[Floats]) -> Self:
        """From each column's edges, with the spacing of cells that spreads them more evenly."""
        spacings = [False, True] if all(edges[0] >= 0 for edges in columns) else [False]
        options = [cls._spaced(columns, logarithmic) for logarithmic in spacings]
        return max(options, key=lambda search: np.count_nonzero(np.diff(search.starts)))

    @classmethod
    def _spaced(cls, columns: Sequence[Floats], logarithmic: bool) -> Self:
        cells = min(4 * sum(map(len, columns)) // len(columns), _MOST_CELLS)
        origins, scales, starts = (
            *np.empty((2, len(columns), 1)),
            np.empty((len(columns), cells + 1), np.int32),
        )
        first = 0
        for index, edges in enumerate(columns):
            tail = len(edges) // 200
            low, high = map(float, _coordinates(edges[[tail, -1 - tail]], logarithmic))
            origins[index], scales[index] = low, cells / max(high - low, 1e-290)
            places = _cells(edges[1:], logarithmic, origins[index], scales[index], cells)
            starts[index] = first + np.bincount(places + 1, minlength=cells + 1).cumsum()
            first += len(edges)
        upper = np.concatenate([part for edges in columns for part in (edges[1:], [np.inf])])
        return cls(upper, logarithmic, origins, scales, cells, starts.ravel())

    def bins(self, scores: Floats) -> Indexes:
        """For a line of scores per column. Bins are numbered within their column."""
        located = np.empty(scores.shape, np.int32)
        step = max(_BLOCK // max(scores.shape[1], 1), 1)
        for column in range(0, len(scores), step):
            for row in range(0, scores.shape[1], _BLOCK):
                columns, rows = slice(column, column + step), slice(row, row + _BLOCK)
                located[columns, rows] = self._block(scores[columns, rows], columns)
        return located

    def _block(self, scores: Floats, columns: slice) -> Indexes:
        first_cells = np.arange(len(self.origins))[columns, np.newaxis] * (self.cells + 1)
        cells = _cells(scores, self.logarithmic, self.origins[columns], self.scales[columns], self.cells)
        cells += first_cells
        bins, values = self.starts.take(cells.ravel()).astype(np.int64), scores.ravel()
        for _ in range(_STEPS):
            bins += self.upper_edges.take(bins) <= values
        behind = np.flatnonzero(self.upper_edges.take(bins) <= values)
        last = self.starts.take(cells.take(behind) + 1)
        bins[behind] = self._bisected(values[behind], bins[behind], last)
        return np.asarray(bins.reshape(scores.shape) - self.starts[first_cells])

    def _bisected(self, scores: Floats, first: Indexes, last: Indexes) -> Indexes:
        for _ in range(int((last - first).max(initial=0)).bit_length()):
            middle = (first + last) >> 1
            is_past = self.upper_edges.take(middle) <= scores
            first, last = np.where(is_past, middle + 1, first), np.where(is_past, last, middle)
        return first


def _coordinates(values: Floats, logarithmic: bool) -> Floats | Indexes:
    return values.view(np.int64) if logarithmic else values


def _cells(values: Floats, logarithmic: bool, origin: Floats, scale: Floats, cells: int) -> Indexes:
    position = np.subtract(_coordinates(values, logarithmic), origin, dtype=np.float64)
    with np.errstate(over="ignore"):
        position *= scale
    return np.clip(position, 0, cells - 1, out=position).astype(np.int64)
