"""The last pass, made only for DeLong variances that span score columns: two models, or many classes.

Once the scores are tallied, each one's influence on its AUC is known. Summing the squares of each row's total
influence gives the variance exactly, in constant memory, where a joint tally would grow with the rows.
"""

from dataclasses import dataclass

import numpy as np

from reportgen.tallies.groups import groups
from reportgen.tallies.quantities import ranked_outcomes, ranked_values
from reportgen.tallies.rows import Batch, Floats, Indexes, Plan
from reportgen.tallies.scales import Scales
from reportgen.tallies.sums import Sum

Table = tuple[Indexes, Floats]
"""The keys that occur in a model's ranked tally, and the influence of a unit of weight at each."""


@dataclass(frozen=True)
class Influences(Sum):
    products: tuple[Floats | None, ...]
    """By group, the covariance matrix of the models' AUCs."""


def tally_influence(
    plan: Plan, scales: Scales, tables: tuple[tuple[Table | None, ...], ...], batch: Batch
) -> Influences:
    """`tables` is by group, then by model."""
    parts = list(groups(plan, scales, batch))
    totals = [np.zeros((len(plan.models), len(group.of(batch.truth)) if group else 0)) for group in parts]
    for model, (scale, output) in enumerate(zip(scales.whole, batch.outputs, strict=True)):
        if scale is None or output.score is None:
            continue
        bins = scale.bins(ranked_values(plan.task, batch.truth, output.score))
        outcomes = ranked_outcomes(plan.task, batch.truth, output.score)
        lookup = np.empty(scale.size)
        for group, by_model, total in zip(parts, tables, totals, strict=True):
            if group and (table := by_model[model]):
                lookup[table[0]] = table[1]
                total[model] = lookup[group.keys(model, bins, outcomes)[0]].sum(axis=0)
    return Influences(
        tuple(
            None
            if group is None
            else np.einsum("in,jn->ij", total if group.amounts is None else total * group.amounts[-1], total)
            for group, total in zip(parts, totals, strict=True)
        )
    )
