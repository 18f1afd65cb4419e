"""Metrics of how many steps a prediction is off."""

import math
from collections.abc import Callable
from dataclasses import replace
from typing import Any

import numpy as np
from numpy.typing import NDArray

from reportgen.engine.matrix import Matrix
from reportgen.engine.measured import Measured
from reportgen.engine.metric import Paired, metric
from reportgen.statistics.estimate import Estimate, Interval, Undefined
from reportgen.statistics.intervals import share_limits
from reportgen.statistics.means import Mean
from reportgen.tallies.moments import Moments
from reportgen.tallies.parts import loss_moments
from reportgen.tallies.rows import Floats, Indexes, Mask


@metric("matrix", "index", bounds=(-1, 1), compared=Paired(place=0))
def weighted_kappa(matrix: Matrix) -> Estimate | Undefined:
    """1 - the mean squared number of steps off, over what guessing as often each way gives. Baseline: 0."""
    if matrix.present.sum() < 2:
        return Undefined("one_class_only")
    total = float(matrix.cells.weight.sum())
    shares, true, predicted = matrix.cells.weight / total, matrix.true, matrix.predicted
    squares = (true - predicted) ** 2.0
    # Against a guess, a class is off by its distance from the other side's mean, and by that side's spread.
    true_mean, predicted_mean = shares @ true, shares @ predicted
    of_true = (true - predicted_mean) ** 2 + shares @ (predicted - predicted_mean) ** 2
    of_predicted = (predicted - true_mean) ** 2 + shares @ (true - true_mean) ** 2
    seen, by_chance = float(shares @ squares), float(shares @ of_true)
    left = seen / by_chance
    # The delta method, which gives the variance of Fleiss, Cohen and Everitt (1969).
    influence = (squares - seen - left * (of_true + of_predicted - 2 * by_chance)) / by_chance
    error = math.sqrt(float(matrix.cells.squared_weight @ influence**2)) / total
    # A few far misses carry the sum, and a sample tends to lack them. So one more is allowed for.
    typical = float(shares @ squares**2) / seen if seen else 1.0
    unseen = typical / by_chance * float(matrix.cells.squared_weight.sum()) / total**2

    def limits(z: float) -> Interval:
        centre, wider = left + unseen / 2, math.hypot(error, unseen)
        least = left * math.exp(-z * error / left) if left else 0.0
        return 1 - centre * (1 + z * wider / (2 * centre)) ** 2, 1 - least

    return Estimate(1 - left, limits, 0.0)


def _steps(measured: Measured) -> tuple[Moments, Matrix]:
    moments = measured.tally[loss_moments]
    assert moments is not None and measured.matrix is not None
    return moments, measured.matrix


def _best_constant(matrix: Matrix, merit: Callable[[Indexes], NDArray[Any]]) -> Floats:
    """For each class: the mean merit of the steps that always answering it is off."""
    classes = np.arange(matrix.classes)
    return np.asarray(merit(np.abs(classes[:, np.newaxis] - classes)) @ matrix.shares)


@metric(
    _steps, "quantity", better="lower", bounds=(0, math.inf), compared=Paired("paired_t", "steps", place=1)
)
def mae(given: tuple[Moments, Matrix]) -> Estimate:
    """The mean number of steps off. Baseline: always the middle class."""
    moments, matrix = given
    baseline = float(_best_constant(matrix, lambda steps: steps).min())
    return replace(Mean.of(moments, "steps").positive(1.0), baseline=baseline)


@metric("matrix", "percent", compared=Paired("paired_t", "near", place=1))
def within_one(matrix: Matrix) -> Estimate:
    """The share of rows that are exact or one step off. Baseline: always the class that is so most often."""
    baseline = min(float(_best_constant(matrix, lambda steps: steps <= 1).max()), 1.0)
    return replace(_share(matrix, np.abs(matrix.true - matrix.predicted) <= 1), baseline=baseline)


@metric("matrix", "percent", better="lower")
def too_high(matrix: Matrix) -> Estimate:
    """The share of rows whose predicted class is above the true one."""
    return _share(matrix, matrix.predicted > matrix.true)


@metric("matrix", "percent", better="lower")
def too_low(matrix: Matrix) -> Estimate:
    """The share of rows whose predicted class is below the true one."""
    return _share(matrix, matrix.predicted < matrix.true)


def _share(matrix: Matrix, cells: Mask) -> Estimate:
    weight = matrix.cells.weight
    hits, misses = float(weight[cells].sum()), float(weight[~cells].sum())
    unit = float(matrix.cells.squared_weight.sum() / weight.sum())
    return Estimate(hits / (hits + misses), share_limits(hits, misses, unit, unit))
