"""How weak a sound classifier looks in a group that holds one of its inputs nearly fixed.

Such a group takes away what that input says. So the skill that is left is lowest where the range is
narrowest, and highest in the long tails, even for the true probabilities.
"""

import math
from statistics import NormalDist

import numpy as np

from reportgen.engine.measured import Measured
from reportgen.engine.ranking import Side, dot
from reportgen.tallies.rows import Floats

_NORMAL = NormalDist()

_LEFT_WITHIN = 0.5
"""Of the variance that an input makes between its groups, the most that it is taken to make within one."""

_KEPT = 0.85
"""Of the separation that its scores promise, a sound model has at least this: they are not quite normal."""


def skills_left(groups: list[Measured]) -> list[float | None]:
    """For each group, the others' skill less what its narrowness explains.

    That is no more than the groups' base rates show the input to be worth, and no more than the group's own
    scores admit to. Scores that vary as much as elsewhere and tell less are a fault in any range.
    """
    judged = {at: group for at, group in enumerate(groups) if group.estimate(group.skill_metric)}
    if len(judged) < 2:
        return [None] * len(groups)
    weights = np.array([_pairs(group) for group in judged.values()])
    separations = np.array([_separation(group) for group in judged.values()])
    promises = np.array([_promise(group) for group in judged.values()])
    lost, left = _LEFT_WITHIN * _variance_between(groups), {}
    for place, (at, group) in enumerate(judged.items()):
        usual, usual_promise = (
            np.average(np.delete(line, place), weights=np.delete(weights, place))
            for line in (separations, promises)
        )
        promised = _KEPT * usual * min(promises[place] / usual_promise, 1) if usual_promise > 0 else 0.0
        left[at] = _skill(group, max(promised, math.sqrt(max(usual * abs(usual) - lost, 0))))
    return [left.get(at) for at in range(len(groups))]


def _pairs(group: Measured) -> float:
    assert group.matrix is not None
    return max(group.weight * float(group.matrix.shares @ (1 - group.matrix.shares)), 1e-300)


def _chance_and_scale(group: Measured) -> tuple[float, float]:
    """Normal scores a distance d apart give an AUC of Φ(d / √2), and a balanced accuracy of Φ(d / 2)."""
    assert group.matrix is not None
    return (0.5, math.sqrt(2)) if group.columns else (1 / int(group.matrix.present.sum()), 2)


def _distance(share: float) -> float:
    return _NORMAL.inv_cdf(min(max(share, 1e-4), 1 - 1e-4))


def _separation(group: Measured) -> float:
    """That distance. Its square is about the variance of the true log odds."""
    (chance, scale), skill = _chance_and_scale(group), group.estimate(group.skill_metric)
    assert skill is not None
    return scale * _distance(0.5 + (skill.value - chance) / (1 - chance) / 2)


def _skill(group: Measured, separation: float) -> float:
    chance, scale = _chance_and_scale(group)
    return chance + (2 * _NORMAL.cdf(separation / scale) - 1) * (1 - chance)


def _promise(group: Measured) -> float:
    """In proportion to the separation that its scores would have if they were right. Labels promise none.

    True log odds that set two classes a distance d apart have a spread of d within each class.
    """
    spreads = []
    for ranking in group.by_class.values():
        scores = ranking.scores
        if group.confidence:
            scores = scores.clip(1e-9, 1 - 1e-9)
            scores = np.log(scores / (1 - scores))
        spreads += [_spread(scores, side) for side in (ranking.positive, ranking.negative)]
    group.release()
    return sum(spreads) / len(spreads) if spreads else 0.0


def _spread(scores: Floats, side: Side) -> float:
    return dot(side.weight, np.abs(scores - dot(side.weight, scores) / side.total)) / side.total


def _variance_between(groups: list[Measured]) -> float:
    """Of a class's log odds, beyond what chance gives, as a mean over the classes."""
    matrices = [group.matrix for group in groups if group.matrix]
    amounts = np.array([matrix.weight.actual / matrix.weight.actual.sum() for matrix in matrices])
    rows = np.array([[matrix.weight.actual.sum() ** 2 / matrix.squared.actual.sum()] for matrix in matrices])
    inside: Floats = amounts[:, amounts.any(axis=0)] * rows + 0.5
    outside, weights = rows + 1 - inside, [group.weight for group in groups]
    odds = np.log(inside / outside)
    squares = (odds - np.average(odds, axis=0, weights=weights)) ** 2 - 1 / inside - 1 / outside
    return max(float(np.average(squares, axis=0, weights=weights).mean()), 0)
