"""Logistic regression on binned rows."""

import math

import numpy as np

from reportgen.statistics.estimate import Estimate
from reportgen.statistics.intervals import normal_limits
from reportgen.tallies.rows import Floats
from reportgen.tallies.sums import Amounts

_MOST_STEPS = 100


def last_coefficient(design: Floats, offset: Floats, negative: Amounts, positive: Amounts) -> Estimate | None:
    """`design` has a line per coefficient and a column per bin. None if the fit does not converge.

    The range is Wald's, on the larger of the model's variance and the sandwich's: the first is too small if
    the model is wrong, and the second if the rows are few.
    """
    weight = negative.weight + positive.weight

    def loss(logits: Floats) -> float:
        return float(np.sum(weight * np.logaddexp(0, logits) - positive.weight * logits))

    def outer(amounts: Floats) -> Floats:
        return np.asarray(np.einsum("in,jn,n->ij", design, design, amounts))

    coefficients, logits = np.zeros(len(design)), offset
    now = loss(logits)
    for _ in range(_MOST_STEPS):
        chance = np.exp(-np.logaddexp(0, -logits))
        information = weight * chance * (1 - chance)
        inverse = np.linalg.pinv(outer(information))
        step = inverse @ np.einsum("in,n->i", design, positive.weight - weight * chance)
        if np.abs(step).max() < 1e-8:
            break
        # Newton's step overshoots where the probabilities are far off, so it is halved until it helps.
        while (then := loss(logits := offset + (coefficients + step) @ design)) > now * (1 + 1e-12):
            step /= 2
        coefficients, now = coefficients + step, then
    else:
        return None
    negative_unit, positive_unit = (s.squared_weight.sum() / s.weight.sum() for s in (negative, positive))
    assumed = information * ((1 - chance) * positive_unit + chance * negative_unit)
    measured = positive.squared_weight * (1 - chance) ** 2 + negative.squared_weight * chance**2
    variance = max(float(inverse[-1] @ outer(squares) @ inverse[-1]) for squares in (assumed, measured))
    if not variance > 0:
        return None
    value, error = float(coefficients[-1]), math.sqrt(variance)
    return Estimate(value, normal_limits(value, error))
