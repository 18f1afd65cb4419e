"""Metrics of the confusion matrix, for two classes or many."""

from collections.abc import Callable
from dataclasses import replace
from typing import Any

import numpy as np

from reportgen.engine.matrix import Formula, Margins, Matrix
from reportgen.engine.metric import Paired, metric
from reportgen.engine.replicates import Replicates
from reportgen.statistics.estimate import Estimate, Undefined, mapped
from reportgen.statistics.intervals import average, share_limits
from reportgen.tallies.rows import Floats


@metric("matrix", "percent", flattered="always", compared=Paired("mcnemar", place=2), has_best_threshold=True)
def accuracy(matrix: Matrix) -> Estimate:
    """The share of rows predicted rightly. Baseline: always the most frequent class."""
    return matrix.share(lambda m: m.sum(m.hit), lambda m: m.sum(m.missed), float(matrix.shares.max()))


@metric("matrix", "percent", compared=Paired(place=1), has_best_threshold=True)
def balanced_accuracy(matrix: Matrix) -> Estimate | Undefined:
    """The mean of the classes' recalls. Baseline: always the most frequent class."""
    return _mean_recall(matrix) if matrix.present.sum() > 1 else Undefined("one_class_only")


@metric("matrix", "percent", compared=Paired())
def precision(matrix: Matrix) -> Estimate | Undefined:
    """TP / (TP + FP). Baseline: the prevalence, which flagging at random gives."""
    if not matrix.rows.predicted[1]:
        return Undefined("no_predicted_positives")
    return matrix.share(lambda m: m.tp, lambda m: m.fp, float(matrix.shares[1]))


@metric("matrix", "percent", flattered="by_rare_negatives", compared=Paired(place=3))
def recall(matrix: Matrix) -> Estimate | Undefined:
    """TP / (TP + FN). Baseline: the share of rows flagged, which flagging as many at random gives."""
    if not matrix.present[1]:
        return Undefined("no_positives")
    return matrix.share(lambda m: m.tp, lambda m: m.fn, _flagged(matrix))


@metric("matrix", "percent", flattered="by_rare_positives")
def specificity(matrix: Matrix) -> Estimate | Undefined:
    """TN / (TN + FP). Baseline: flagging as many rows at random."""
    if not matrix.present[0]:
        return Undefined("no_negatives")
    return matrix.share(lambda m: m.tn, lambda m: m.fp, 1 - _flagged(matrix))


@metric("matrix", "percent", better="lower", flattered="by_rare_positives")
def false_positive_rate(matrix: Matrix) -> Estimate | Undefined:
    """FP / (FP + TN). Baseline: flagging as many rows at random."""
    if not matrix.present[0]:
        return Undefined("no_negatives")
    return matrix.share(lambda m: m.fp, lambda m: m.tn, _flagged(matrix))


@metric("matrix", "percent", better="lower", flattered="by_rare_negatives")
def false_negative_rate(matrix: Matrix) -> Estimate | Undefined:
    """FN / (FN + TP). Baseline: flagging as many rows at random."""
    if not matrix.present[1]:
        return Undefined("no_positives")
    return matrix.share(lambda m: m.fn, lambda m: m.tp, 1 - _flagged(matrix))


@metric("matrix", "percent", flattered="by_rare_positives")
def negative_predictive_value(matrix: Matrix) -> Estimate | Undefined:
    """TN / (TN + FN). Baseline: the share of negatives."""
    if not matrix.rows.predicted[0]:
        return Undefined("no_predicted_negatives")
    return matrix.share(lambda m: m.tn, lambda m: m.fn, float(matrix.shares[0]))


@metric("matrix", "percent")
def base_rate(matrix: Matrix) -> Estimate:
    """The share of rows that are positive."""
    return matrix.share(lambda m: m.tp + m.fn, lambda m: m.fp + m.tn)


@metric("matrix", "percent")
def selection_rate(matrix: Matrix) -> Estimate:
    """The share of rows that are flagged."""
    return matrix.share(lambda m: m.tp + m.fp, lambda m: m.tn + m.fn)


@metric("matrix", "index", flattered="by_rare_negatives", compared=Paired(), has_best_threshold=True)
def f1(matrix: Matrix) -> Estimate | Undefined:
    """2 TP / (2 TP + FP + FN). Baseline: flagging every row, the best that no model can do."""
    if not (matrix.present[1] or matrix.rows.predicted[1]):
        return Undefined("no_positives")
    # F1 is an increasing function of the Jaccard index, which is a share and so has Wilson's interval.
    jaccard = matrix.share(lambda m: m.tp, lambda m: m.fp + m.fn)
    assert not isinstance(jaccard.limits, str)

    def formula(m: Margins) -> Any:
        return 2 * m.tp / (2 * m.tp + m.fp + m.fn)

    limits = mapped(jaccard.limits, _f1_of_jaccard)
    return Estimate(float(formula(matrix.weight)), limits, _f1_of_jaccard(matrix.shares[1]), formula=formula)


@metric("matrix", "index", bounds=(-1, 1), has_best_threshold=True)
def mcc(matrix: Matrix) -> Estimate | Undefined:
    """Matthews' correlation between truth and prediction. Baseline: 0."""
    if matrix.present.sum() < 2:
        return Undefined("one_class_only")
    if np.count_nonzero(matrix.rows.predicted) < 2:
        return Undefined("one_class_predicted")

    def formula(m: Margins) -> Any:
        total = m.sum(m.actual)
        spreads = (total**2 - m.sum(m.actual**2)) * (total**2 - m.sum(m.predicted**2))
        return _beyond_chance(m) / np.sqrt(spreads)

    return matrix.smooth(formula, 0.0)


@metric("matrix", "index", bounds=(-1, 1), has_best_threshold=True)
def kappa(matrix: Matrix) -> Estimate | Undefined:
    """Cohen's kappa: agreement beyond what the two sets of class shares give by chance. Baseline: 0."""
    if matrix.present.sum() < 2:
        return Undefined("one_class_only")
    return matrix.smooth(
        lambda m: _beyond_chance(m) / (m.sum(m.actual) ** 2 - m.sum(m.actual * m.predicted)), 0.0
    )


@metric("matrix", "percent", compared=Paired())
def macro_precision(matrix: Matrix) -> Estimate:
    """The mean precision of the classes in the truth; one never predicted counts as 0.

    Baseline: guessing at random.
    """
    formula = _macro(matrix, lambda m: _quotient(m.hit, m.predicted))
    return matrix.smooth(formula, 1 / int(matrix.present.sum()))


@metric("matrix", "percent", compared=Paired(same_as="balanced_accuracy"))
def macro_recall(matrix: Matrix) -> Estimate:
    """The mean recall of the classes in the truth. Baseline: always the most frequent class."""
    return _mean_recall(matrix)


@metric("matrix", "index", compared=Paired())
def macro_f1(matrix: Matrix) -> Estimate:
    """The mean F1 of the classes in the truth. Baseline: always the most frequent class."""
    baseline = _f1_of_jaccard(matrix.shares.max()) / int(matrix.present.sum())
    return matrix.smooth(_macro(matrix, _class_f1), baseline)


@metric("matrix", "index", flattered="always")
def weighted_f1(matrix: Matrix) -> Estimate:
    """The classes' F1, weighted by their share of the truth. Baseline: always the most frequent class."""
    share = float(matrix.shares.max())
    return matrix.smooth(
        lambda m: m.sum(_class_f1(m) * m.actual) / m.sum(m.actual), share * _f1_of_jaccard(share)
    )


def class_recalls(matrix: Matrix) -> dict[int, Estimate]:
    """For each class in the truth."""
    weight, squared = matrix.weight, matrix.squared
    recalls = {}
    for label in np.flatnonzero(matrix.present).tolist():
        unit, hit, missed = (float(line[label]) for line in (matrix.units, weight.hit, weight.missed))
        hit_unit = (float(squared.hit[label]) + unit**2) / (hit + unit)
        miss_unit = (float(squared.missed[label]) + unit**2) / (missed + unit)
        recalls[label] = Estimate(hit / (hit + missed), share_limits(hit, missed, hit_unit, miss_unit))
    return recalls


def replicated_recalls(replicates: Replicates) -> dict[int, Floats]:
    margins = replicates.margins
    return dict(enumerate((margins.hit / margins.actual).T))


def _mean_recall(matrix: Matrix) -> Estimate:
    recalls = list(class_recalls(matrix).values())
    formula = _macro(matrix, lambda m: _quotient(m.hit, m.actual))
    return replace(average(recalls, stretch=matrix.stretch), baseline=1 / len(recalls), formula=formula)


def _macro(matrix: Matrix, per_class: Callable[[Margins], Any]) -> Formula:
    def formula(m: Margins) -> Any:
        present = matrix.present & (m.actual.real > 0)  # a class may leave with a bucket of clusters
        return m.sum(per_class(m) * present) / present.sum(axis=-1)

    return formula


def _class_f1(m: Margins) -> Any:
    return _quotient(2 * m.hit, m.actual + m.predicted)


def _quotient(top: Any, bottom: Any) -> Any:
    """0 where the bottom is."""
    return np.divide(top, bottom, out=np.zeros_like(top), where=bottom.real > 0)


def _beyond_chance(m: Margins) -> Any:
    return m.sum(m.hit) * m.sum(m.actual) - m.sum(m.actual * m.predicted)


def _f1_of_jaccard(jaccard: float) -> float:
    return float(2 * jaccard / (1 + jaccard))


def _flagged(matrix: Matrix) -> float:
    return float(matrix.weight.predicted[1] / matrix.weight.predicted.sum())
