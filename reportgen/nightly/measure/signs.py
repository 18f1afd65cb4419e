"""What lets two nights be paired row by row, though neither keeps an id or a row.

Each row gets random signs from its id, and so the same signs on every night. A mean of the rows' signed
deviations is then as large as the sampling error of their mean, and the difference between two nights' signed
means as the error of that difference: a row that did not change cancels out. This is an AMS sketch.
"""

from dataclasses import dataclass

import numpy as np

from reportgen.nightly.record.profile import SignedMeans
from reportgen.tallies.rows import Batch, Floats, ModelPlan, Output, Plan
from reportgen.tallies.scales import Scales
from reportgen.tallies.sketch import scrambled
from reportgen.tallies.sums import Sum

MOST_ROWS = 100_000
"""Beyond this, sampling noise hides no fall that matters."""

_FEWEST_KEYS = 30

_UNIQUE = 0.9


@dataclass(frozen=True)
class PairingSums(Sum):
    """Each array holds the plain weighted sum, and then 128 signed ones."""

    keys: list[int]
    weight: Floats
    numbers: dict[str, dict[str, Floats]]

    def signed_means(self, *, clustered: bool) -> dict[str, SignedMeans]:
        """By model. None has any unless the keys are what the ranges take to be independent."""
        distinct = len(set(self.keys))
        if distinct < _FEWEST_KEYS or not (clustered or distinct >= _UNIQUE * len(self.keys)):
            return {}

        def centred(sums: Floats) -> list[float]:
            means = (sums[1:] - sums[0] / self.weight[0] * self.weight[1:]) / self.weight[0]
            return [float(f"{mean:.3g}") for mean in means]

        return {
            model: {name: centred(sums) for name, sums in own.items() if np.isfinite(sums).all()}
            for model, own in self.numbers.items()
        }


def tally_pairing(plan: Plan, batch: Batch) -> PairingSums:
    """The batch's "cluster" column holds the keys."""
    keys, weight = batch.columns["cluster"], np.ones(len(batch.truth))
    for factor in (batch.count, batch.weight):
        weight = weight if factor is None else weight * factor
    first = scrambled(keys)
    bits = np.unpackbits(np.stack([first, scrambled(~first)], axis=1).view(np.uint8), axis=1)
    signs = 1 - 2 * bits.astype(np.int8)

    def sums(values: Floats) -> Floats:
        return np.append(weight @ values, np.einsum("r,rs->s", weight * values, signs))

    with np.errstate(over="ignore", invalid="ignore"):
        numbers = {
            model.name: {name: sums(own) for name, own in _numbers(plan, model, batch, output).items()}
            for model, output in zip(plan.models, batch.outputs, strict=True)
        }
    return PairingSums(keys.tolist(), sums(np.ones_like(weight)), numbers)


def _numbers(plan: Plan, model: ModelPlan, batch: Batch, output: Output) -> dict[str, Floats]:
    """Each row's numbers that the metrics are made of."""
    task = plan.task
    losses = task.losses(model, batch, output, Scales(()))
    numbers = {name: losses[name] for name in task.compared_losses if name in losses}
    if output.score is not None and output.score.ndim == 1:
        numbers["output"] = output.score
    if (predicted := task.predicted(model, output)) is not None:
        numbers["wrong"] = (predicted != batch.truth).astype(float)
    return numbers
