"""The numbers that reading works out for each list, and how they are summed."""

import numpy as np

from reportgen.tallies.groups import Group
from reportgen.tallies.parts import ModelRows
from reportgen.tallies.rows import Batch, Floats
from reportgen.tallies.sums import Amounts

METRICS = ("ndcg", "hit_rate", "mrr", "precision_at_k", "recall_at_k", "map")
_COUNTED = ("empty", "repeating")
_ROUNDING = 1e-12


def role_of(number: str, model: str) -> str:
    """Under which batches carry it."""
    return f"{number}:{model}"


def numbers_of(model: str, batch: Batch) -> dict[str, Floats]:
    roles = ((role.partition(":"), values) for role, values in batch.columns.items())
    return {name: values for (name, _, owner), values in roles if owner == model}


def gaps(ours: Floats, theirs: Floats) -> Floats:
    """Without the rounding by which two ways to one value may differ."""
    return np.where(abs(ours - theirs) < _ROUNDING, 0.0, ours - theirs)


def _weights(group: Group) -> Floats | None:
    return None if group.amounts is None else Amounts.of(group.amounts).weight


def _total(values: Floats, weights: Floats | None) -> Floats:
    return np.asarray(values.sum(axis=-1) if weights is None else values @ weights)


def list_sums(model: ModelRows, group: Group) -> dict[str, Floats]:
    """Of the numbers that need no range. A part of the lists needs only the baselines."""
    numbers, weights = numbers_of(model.plan.models[model.index].name, model.batch), _weights(group)
    names = numbers if group.rows is None else [f"random_{name}" for name in METRICS]
    return {name: _total(group.of(numbers[name].T), None if name in _COUNTED else weights) for name in names}


def list_outcomes(model: ModelRows, group: Group) -> dict[str, Floats] | None:
    """By metric, the weight of the lists that it loses, ties and wins against the reference."""
    if model.reference is None:
        return None
    signs = {
        name: np.sign(gaps(group.of(model.losses[name]), group.of(model.reference.losses[name])))
        for name in METRICS
    }
    return {
        name: np.bincount(own.astype(np.intp) + 1, _weights(group), 3).astype(np.float64)
        for name, own in signs.items()
    }
