"""Bins for scores: one per distinct score while they are few enough, else a grid fitted to their spread."""

from dataclasses import dataclass
from functools import cached_property
from typing import Self

import numpy as np
from numpy.typing import NDArray

from reportgen.rounding import round_multiples
from reportgen.tallies.rows import Floats, Indexes
from reportgen.tallies.search import Search
from reportgen.tallies.sketch import Sketch
from reportgen.tallies.sums import Extremes


@dataclass(frozen=True)
class Grid:
    """Bin i holds edges[i] <= score < edges[i + 1], so counts at any edge are exact."""

    edges: Floats
    pure: NDArray[np.bool_]
    """The bins known to hold no score but their edge."""
    extremes: Extremes

    @classmethod
    def fitted(cls, sketch: Sketch, landmarks: Floats) -> Self:
        """`landmarks` are thresholds at which counts must be exact."""
        values, complete = sketch.sample()
        extremes = sketch.extremes
        if not complete:
            values = np.concatenate([_shortened(values), landmarks, [extremes.lowest, extremes.highest]])
            values = np.unique(values[(extremes.lowest <= values) & (values <= extremes.highest)])
        return cls(values, np.full(len(values), complete), extremes)

    @cached_property
    def _search(self) -> Search:
        return Search.of([self.edges])

    def bins(self, scores: Floats) -> Indexes:
        return self._search.bins(scores[np.newaxis]).ravel()

    def refined(self, crowded: NDArray[np.bool_], sketch: Sketch) -> Self:
        """The grid with more edges, from a sketch of the scores in its crowded bins."""
        values, complete = sketch.sample()
        edges = np.union1d(self.edges, values)
        return type(self)(edges, (self.pure | (crowded & complete))[self.bins(edges)], self.extremes)

    def coarsened(self, shift: int) -> Self:
        """Bins joined in runs of 2**shift."""
        if not shift:
            return self
        edges = self.edges[:: 1 << shift]
        return type(self)(edges, np.zeros(len(edges), bool), self.extremes)


def _shortened(values: Floats) -> Floats:
    """Ascending values rounded to the digits that tell them apart: an edge may be printed as a threshold."""
    with np.errstate(all="ignore"):
        scale = 10.0 ** np.ceil(-np.log10(np.diff(values, append=np.inf)))
        short = np.rint(values * scale) / scale
    return np.where(np.isfinite(short), short, values)


def round_edges(lowest: float, highest: float, steps: int) -> Floats:
    """At most about `steps` equal steps of 1, 2 or 5 times a power of ten that cover the range."""
    span = highest - lowest
    if span <= max(abs(lowest), abs(highest)) * 1e-12 + 1e-290:
        span = max(abs(lowest), 1.0) / 10
        lowest, highest = lowest - span / 2, highest + span / 2
    edges = np.array(round_multiples(lowest, highest, span / steps * (1 - 1e-9)))
    return edges[edges.searchsorted(lowest, side="right") - 1 : edges.searchsorted(highest) + 1]


def histogram_edges(extremes: Extremes, is_probability: bool, threshold: float | None) -> Floats:
    """The steps of the score histogram, which take in the threshold unless it is far from every score."""
    lowest, highest = extremes.lowest, extremes.highest
    span = highest - lowest
    if threshold is not None and (not span or lowest - 2 * span <= threshold <= highest + 2 * span):
        lowest, highest = min(lowest, threshold), max(highest, threshold)
    if is_probability and (highest - lowest > 0.5 or not span):
        lowest, highest = 0.0, 1.0
    edges = round_edges(lowest, highest, 200)
    if threshold is not None and edges[0] <= threshold <= edges[-1]:
        return np.union1d(edges, [threshold + 0.0])  # never -0.0
    return edges
