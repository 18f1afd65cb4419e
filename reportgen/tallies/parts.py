"""A tally is a list of parts. Each is a function from one model's rows in one group to something that adds.

A task lists the parts that it needs. A part gives None where the model lacks what it counts.
"""

from collections.abc import Callable, Mapping
from dataclasses import dataclass
from typing import Any, TypeVar

import numpy as np

from reportgen.tallies.groups import Group
from reportgen.tallies.moments import Moments
from reportgen.tallies.rows import Batch, Floats, Indexes, Mask, Plan
from reportgen.tallies.sums import Amounts, Counts, Sum

Summed = TypeVar("Summed")


@dataclass(frozen=True)
class ModelRows:
    """One model's quantities for each row of a batch, worked out once for all the batch's groups."""

    plan: Plan
    batch: Batch
    index: int
    predicted: Indexes | None
    ranked: tuple[Indexes, Mask] | None
    """For each ranked column, every row's bin and whether the row counts as a positive."""
    losses: Mapping[str, Floats]
    reference: "ModelRows | None"
    """None for the reference itself."""


Part = Callable[[ModelRows, Group], Summed | None]


@dataclass(frozen=True)
class Tally(Sum):
    """One model on one group of rows."""

    sums: dict[str, Any]

    def __getitem__(self, part: Part[Summed]) -> Summed | None:
        return self.sums.get(part.__name__)


def confusion_cells(model: ModelRows, group: Group) -> Counts | None:
    """Keyed by true * classes + predicted."""
    if model.predicted is None:
        return None
    classes, truth = len(model.plan.labels), group.of(model.batch.truth).astype(np.int64)
    return group.counts(truth * classes + group.of(model.predicted), classes**2, group.amounts)


def paired_cells(model: ModelRows, group: Group) -> Counts | None:
    """Keyed by side(model) * 2 * classes + side(reference), where side = predicted * 2 + is correct."""
    if model.predicted is None or model.reference is None or model.reference.predicted is None:
        return None
    classes, truth = len(model.plan.labels), group.of(model.batch.truth)
    labels = map(group.of, (model.predicted, model.reference.predicted))
    ours, theirs = (predicted * 2 + (predicted == truth) for predicted in labels)
    return group.counts(ours * 2 * classes + theirs, 4 * classes**2, group.amounts)


def ranked_bins(model: ModelRows, group: Group) -> Counts | None:
    """Keyed by the model's Scale."""
    return model.ranked and group.counts(*group.keys(model.index, *model.ranked), group.amounts)


def priced_bins(model: ModelRows, group: Group) -> Counts | None:
    """As `ranked_bins`, with the cost of a mistake on each row in its weight."""
    if model.ranked is None or "price" not in model.batch.columns:
        return None
    price = group.of(model.batch.columns["price"])
    amounts = Amounts.of(np.ones((1, len(price))) if group.amounts is None else group.amounts)
    lines = np.stack([amounts.rows, amounts.weight * price, amounts.squared_weight * price**2])
    return group.counts(*group.keys(model.index, *model.ranked), lines)


def loss_moments(model: ModelRows, group: Group) -> Moments | None:
    lines = {name: group.of(values) for name, values in model.losses.items()}
    return group.moments(lines) if lines else None


def paired_losses(model: ModelRows, group: Group) -> Moments | None:
    """The model's losses minus the reference's."""
    ours, theirs = model.losses, model.reference.losses if model.reference else {}
    names = [
        name for name in (*model.plan.task.compared_losses, "criterion") if name in ours and name in theirs
    ]
    return (
        group.moments({name: group.of(ours[name]) - group.of(theirs[name]) for name in names})
        if names
        else None
    )


def clipped_rows(model: ModelRows, group: Group) -> float | None:
    log_loss = model.losses.get("log_loss")
    return None if log_loss is None else group.rows_where(log_loss >= -np.log(EPSILON))


EPSILON = float(np.finfo(np.float64).eps)
"""Log loss clips probabilities here, as scikit-learn does."""
