"""The binned pictures of a regression."""

from dataclasses import dataclass

import numpy as np

from reportgen.tallies.rows import Batch, Floats, Indexes
from reportgen.tallies.scales import Scales
from reportgen.tallies.sums import Counts, Sum, amounts


@dataclass(frozen=True)
class ResidualTally(Sum):
    """Keyed by x place * (y edges + 1) + y place. Place 0 is below the edges, and the last is above them."""

    predicted_by_actual: Counts
    residual_by_predicted: Counts


def tally_residuals(scales: Scales, batch: Batch) -> tuple[ResidualTally, ...]:
    """For each model of a regression; otherwise none."""
    tallies = []
    for scale, output in zip(scales.whole, batch.outputs, strict=True):
        if scale is None or scale.axes is None or output.score is None:
            continue
        values, residuals, lines = scale.axes.values, scale.axes.residuals, amounts(batch)
        actual, predicted = (
            _places(values, np.asarray(batch.truth, np.float64)),
            _places(values, output.score),
        )
        residual = _places(residuals, batch.truth - output.score)
        across, up = len(values) + 1, len(residuals) + 1
        tallies.append(
            ResidualTally(
                Counts.of(actual * across + predicted, across * across, lines),
                Counts.of(predicted * up + residual, across * up, lines),
            )
        )
    return tuple(tallies)


def _places(edges: Floats, values: Floats) -> Indexes:
    """The edges are evenly spaced, so a division finds the bin. The last bin is closed."""
    bins = len(edges) - 1
    position = (values - edges[0]) * (bins / (edges[-1] - edges[0]))
    places: Indexes = (np.clip(position + 1e-9, -1, bins - 1) + 1).astype(np.int64)
    places += values > edges[-1]
    return places
