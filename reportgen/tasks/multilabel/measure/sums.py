"""Each label's counts, and which labels take each other's place."""

import numpy as np

from reportgen.tallies.groups import Group
from reportgen.tallies.parts import ModelRows
from reportgen.tallies.rows import Floats, Mask, ModelPlan, Output
from reportgen.tallies.sums import Amounts


def given_labels(model: ModelPlan, output: Output) -> Mask:
    """Rows by labels."""
    if output.label is not None:
        return np.asarray(output.label == 1)
    assert output.score is not None and model.threshold is not None
    return output.score >= model.threshold


def _marks(model: ModelRows, group: Group) -> tuple[Mask, Mask]:
    """The true labels and the given ones."""
    rows, output = slice(None) if group.rows is None else group.rows, model.batch.outputs[model.index]
    own = Output(
        None if output.label is None else output.label[rows],
        None if output.score is None else output.score[rows],
    )
    return model.batch.truth[rows] == 1, given_labels(model.plan.models[model.index], own)


def label_cells(model: ModelRows, group: Group) -> Floats:
    """Rows, weight and squared weight; by found, missed and wrongly given; by label."""
    true, given = _marks(model, group)
    kinds = (true & given, true & ~given, given & ~true)
    sums = [kind.sum(axis=0)[np.newaxis] if group.amounts is None else group.amounts @ kind for kind in kinds]
    return np.broadcast_to(np.stack(sums, axis=1), (3, 3, true.shape[1])).astype(np.float64)


def swapped_labels(model: ModelRows, group: Group) -> Floats | None:
    """The weight by the label missed and the label wrongly given. Only for all the rows, as it is large."""
    if group.rows is not None:
        return None
    true, given = _marks(model, group)
    missed, wrong = true & ~given, given & ~true
    weight = np.ones(len(true)) if group.amounts is None else Amounts.of(group.amounts).weight
    swaps = np.zeros((true.shape[1],) * 2)
    for label in np.flatnonzero(missed.any(axis=0)):
        rows = missed[:, label]
        swaps[label] = weight[rows] @ wrong[rows]
    return swaps
