"""A multiclass model, class by class."""

from typing import Any

import numpy as np

from reportgen.engine.curves import amounts, roc_curve
from reportgen.engine.formulas.labels import f1, precision, recall
from reportgen.engine.formulas.scores import roc_auc
from reportgen.engine.matrix import Matrix
from reportgen.engine.measured import Measured
from reportgen.engine.metric import MetricDeclaration
from reportgen.engine.replicates import Replicates
from reportgen.records.classification import ClassResult, ConfusionMatrix
from reportgen.statistics.estimate import Estimate, Undefined
from reportgen.tallies.rows import Floats, Plan

_CURVES = 10


def confusion_matrix(matrix: Matrix, plan: Plan) -> ConfusionMatrix:
    only_predicted = ~matrix.present & (matrix.rows.predicted > 0)
    shown = np.r_[np.flatnonzero(matrix.present), np.flatnonzero(only_predicted)]
    place = np.zeros(matrix.classes, np.int64)
    place[shown] = np.arange(len(shown))
    weight = amounts(matrix.cells.weight, plan.weighted)
    return ConfusionMatrix(
        labels=[plan.labels[index] for index in shown],
        cells=list(zip(place[matrix.true].tolist(), place[matrix.predicted].tolist(), weight, strict=True)),
    )


def class_results(measured: Measured, matrix: Matrix) -> list[ClassResult]:
    by_frequency = (-matrix.shares.round(12)).argsort(kind="stable")[: matrix.present.sum()]
    predicted_shares = matrix.weight.predicted / matrix.weight.predicted.sum()
    estimates, results = measured.estimated(_by_class, _replicated), []
    declared: list[MetricDeclaration[Any]] = [precision, recall, f1]
    if measured.columns:
        declared.append(roc_auc)
    for rank, label in enumerate(by_frequency.tolist()):
        ranking = measured.by_class.get(label)
        metrics = {metric.name: metric.describe(estimates[label, metric.name]) for metric in declared}
        results.append(
            ClassResult(
                label=measured.plan.labels[label],
                rows=round(matrix.rows.actual[label]),
                share=matrix.shares[label],
                predicted_share=predicted_shares[label],
                metrics=metrics,
                roc=roc_curve(ranking, 160) if ranking and rank < _CURVES else None,
            )
        )
    return results


def _replicated(replicates: Replicates) -> dict[tuple[int, str], Floats]:
    margins = replicates.margins
    hit, actual, predicted = np.where(margins.actual, margins.hit, np.nan), margins.actual, margins.predicted
    tables = {"precision": hit / predicted, "recall": hit / actual, "f1": 2 * hit / (actual + predicted)}
    values = {(label, name): own for name, table in tables.items() for label, own in enumerate(table.T)}
    if replicates.scale:
        values |= {(label, "roc_auc"): own for label, own in replicates.aucs.items()}
    return values


def _by_class(measured: Measured) -> dict[tuple[int, str], Estimate | Undefined]:
    assert measured.matrix is not None
    estimates: dict[tuple[int, str], Estimate | Undefined] = {}
    for label in np.flatnonzero(measured.matrix.present).tolist():
        alone, ranking = measured.matrix.one_against_rest(label), measured.by_class.get(label)
        estimates |= {(label, metric.name): metric.estimate(alone) for metric in (precision, recall, f1)}
        estimates[label, "roc_auc"] = roc_auc.estimate(ranking) if ranking else Undefined("one_class_only")
    return estimates
