"""A regression's residuals: their tally, and the data of their pictures."""

from dataclasses import dataclass

import numpy as np

from reportgen.engine.curves import amount, amounts
from reportgen.records.measures import Density, Histogram
from reportgen.tallies.groups import Group
from reportgen.tallies.parts import ModelRows
from reportgen.tallies.rows import Floats, Indexes
from reportgen.tallies.scales import Axes
from reportgen.tallies.sums import Amounts, Counts, Sum
from reportgen.tasks.regression.measure.metrics import Errors
from reportgen.tasks.regression.record import Residuals


@dataclass(frozen=True)
class ResidualTally(Sum):
    """Keyed by x place * (y edges + 1) + y place. Place 0 is below the edges, and the last is above them."""

    predicted_by_actual: Counts
    residual_by_predicted: Counts


def residual_cells(model: ModelRows, group: Group) -> ResidualTally | None:
    """For all the rows only."""
    scale, score = group.scales[model.index], model.batch.outputs[model.index].score
    if group.rows is not None or scale is None or scale.axes is None or score is None:
        return None
    values, residuals = scale.axes.values, scale.axes.residuals
    actual, predicted = _places(values, np.asarray(model.batch.truth, np.float64)), _places(values, score)
    residual = _places(residuals, model.losses["residual"])
    across, up = len(values) + 1, len(residuals) + 1
    return ResidualTally(
        Counts.of(actual * across + predicted, across * across, group.amounts),
        Counts.of(predicted * up + residual, across * up, group.amounts),
    )


def _places(edges: Floats, values: Floats) -> Indexes:
    """The edges are evenly spaced, so a division finds the bin. The last bin is closed."""
    bins = len(edges) - 1
    position = (values - edges[0]) * (bins / (edges[-1] - edges[0]))
    places: Indexes = (np.clip(position + 1e-9, -1, bins - 1) + 1).astype(np.int64)
    places += values > edges[-1]
    return places


def describe_residuals(errors: Errors, axes: Axes, tally: ResidualTally, weighted: bool) -> Residuals:
    by_predicted = _table(tally.residual_by_predicted, axes.values, axes.residuals)
    below, *inside, above = amounts(by_predicted.sum(axis=0), weighted)
    sizes = errors.sizes
    exact = (
        float(sizes.negative.weight[0]) if sizes.scores[0] == 0 and sizes.grid.pure[sizes.bins[0]] else 0.0
    )
    by_actual = _table(tally.predicted_by_actual, axes.values, axes.values)
    return Residuals(
        histogram=Histogram(edges=axes.residuals.tolist(), amounts=inside, below=below, above=above),
        predicted_by_actual=_density(by_actual, axes.values, axes.values, weighted),
        residual_by_predicted=_density(by_predicted, axes.values, axes.residuals, weighted),
        too_high=sizes.positive.total / sizes.total,
        too_low=(sizes.negative.total - exact) / sizes.total,
        within_90=errors.quantile(0.9),
    )


def _table(counts: Counts, x_edges: Floats, y_edges: Floats) -> Floats:
    """With a border of cells for what falls outside the edges."""
    keys, sums = counts.used()
    table = np.zeros((len(x_edges) + 1, len(y_edges) + 1))
    table.flat[keys] = Amounts.of(sums).weight
    return table


def _density(table: Floats, x_edges: Floats, y_edges: Floats, weighted: bool) -> Density:
    inside = table[1:-1, 1:-1]
    x, y = inside.nonzero()
    return Density(
        x_edges=x_edges.tolist(),
        y_edges=y_edges.tolist(),
        cells=list(zip(x.tolist(), y.tolist(), amounts(inside[x, y], weighted), strict=True)),
        outside=amount(table[[0, -1]].sum() + table[1:-1, [0, -1]].sum(), weighted),
    )
