"""The last pass, made only for DeLong variances that span score columns: two models, or many classes.

Once the scores are tallied, each one's influence on its AUC is known. Summing the squares of each row's total
influence gives the variance exactly, in constant memory, where a joint tally would grow with the rows.
"""

from dataclasses import dataclass

import numpy as np

from reportgen.tallies.groups import Group, groups
from reportgen.tallies.rows import Batch, Floats, Indexes, Plan
from reportgen.tallies.scales import Scales
from reportgen.tallies.sums import Amounts, Sum

InfluenceTable = tuple[Indexes, Floats]
"""The keys that occur in a model's ranked tally, and the influence of a unit of weight at each."""


@dataclass(frozen=True)
class Influences(Sum):
    products: tuple[Floats | None, ...]
    """By group, the covariance matrix of the models' AUCs."""


def tally_influence(
    plan: Plan, scales: Scales, tables: tuple[tuple[InfluenceTable | None, ...], ...], batch: Batch
) -> Influences:
    """`tables` is by group, then by model."""
    parts = list(groups(plan, scales, batch))
    places = np.arange(len(batch.truth))
    totals = [np.zeros((len(plan.models), len(group.of(places)) if group else 0)) for group in parts]
    for model, (scale, output) in enumerate(zip(scales.whole, batch.outputs, strict=True)):
        if scale is None or output.score is None:
            continue
        bins = scale.bins(plan.task.ranked_values(batch.truth, output.score))
        outcomes = plan.task.ranked_outcomes(batch.truth, output.score)
        lookup = np.empty(scale.size)
        for group, by_model, total in zip(parts, tables, totals, strict=True):
            if group and (table := by_model[model]):
                lookup[table[0]] = table[1]
                total[model] = lookup[group.keys(model, bins, outcomes)[0]].sum(axis=0)
    return Influences(tuple(map(_covariance, parts, totals)))


def _covariance(group: Group | None, influences: Floats) -> Floats | None:
    if group is None:
        return None
    weighted = influences if group.amounts is None else influences * Amounts.of(group.amounts).squared_weight
    return np.asarray(np.einsum("in,jn->ij", weighted, influences))
