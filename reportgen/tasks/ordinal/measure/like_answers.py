"""How low a sound model's kappa is in a group with few classes, or with those in the middle."""

import numpy as np

from reportgen.engine.matrix import Matrix
from reportgen.engine.measured import Measured
from reportgen.tallies.rows import Floats


def kappas_by_like_answers(groups: list[Measured]) -> list[float | None]:
    """Each group's, if every answer were as far off there as it is in the others.

    An answer at an end of the scale is safe far beyond that end, so it is taken to be off as the next one is.
    An answer does not show how near a row is to the next, so more is allowed as the mix of answers differs.
    """
    sums = np.array([_by_answer(group.matrix) for group in groups if group.matrix])
    kappas: list[float | None] = []
    for group, (weight, squares) in zip(groups, sums, strict=True):
        their_weight, their_squares = sums.sum(axis=0) - (weight, squares)
        is_known = their_weight > 1e-9 * weight.sum()
        usual = np.where(is_known, their_squares, squares) / np.where(is_known, their_weight, weight + 1e-300)
        usual[[0, -1]] = np.maximum(usual[[0, -1]], usual[[1, -2]])
        unlike = float(np.abs(weight / weight.sum() - their_weight / their_weight.sum()).sum()) / 2
        allowed, kappa = usual * (1 + unlike / 2) + unlike / 4, group.estimate("weighted_kappa")
        ratio = float(weight @ allowed / squares.sum()) if squares.any() else 1.0
        kappas.append(1 - (1 - kappa.value) * ratio if kappa else None)
    return kappas


def _by_answer(matrix: Matrix) -> Floats:
    """The weight, and the weighted squares of the steps."""
    weight, squares = matrix.cells.weight, (matrix.predicted - matrix.true) ** 2
    return np.array(
        [np.bincount(matrix.predicted, line, matrix.classes) for line in (weight, weight * squares)]
    )
