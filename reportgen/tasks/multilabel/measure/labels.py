"""A model, label by label."""

from typing import Any

import numpy as np

from reportgen.engine.curves import amount
from reportgen.engine.formulas.scores import average_precision
from reportgen.engine.measured import Measured
from reportgen.engine.metric import plain_metric
from reportgen.records.classification import ClassResult
from reportgen.records.measures import Metric
from reportgen.statistics.estimate import Estimate, Undefined
from reportgen.tasks.multilabel.measure.metrics import as_f1, share, tags_of
from reportgen.tasks.multilabel.measure.sums import swapped_labels
from reportgen.tasks.multilabel.record import Swap, Tagging

_MOST_SWAPS = 10
_FEWEST_SWAPS = 2


def label_results(measured: Measured) -> list[ClassResult]:
    tags, metrics = tags_of(measured), dict[int, dict[str, Metric]]()
    for (label, name), estimate in measured.estimated(_by_label).items():
        metrics.setdefault(label, {})[name] = plain_metric(estimate, "higher", (0, 1))
    return [
        ClassResult(
            label=measured.plan.labels[label],
            rows=round(tags.true_rows[label]),
            share=tags.shares[label],
            predicted_share=(tags.weight[0, label] + tags.weight[2, label]) / tags.moments.weight,
            metrics=metrics[label],
        )
        for label in sorted(metrics, key=lambda label: -round(float(tags.shares[label]), 12))
    ]


def _by_label(measured: Measured) -> dict[tuple[int, str], Estimate | Undefined]:
    tags, estimates = tags_of(measured), dict[tuple[int, str], Any]()
    for label in np.flatnonzero(tags.true_rows).tolist():
        _, (found, missed, wrong), squared = tags.cells[:, :, label].tolist()
        unit = sum(squared) / (found + missed + wrong)
        estimates[label, "precision"] = (
            share(found, wrong, unit) if found + wrong else Undefined("no_predicted_positives")
        )
        estimates[label, "recall"] = share(found, missed, unit)
        estimates[label, "f1"] = as_f1(share(found, missed + wrong, unit))
        if measured.columns:
            estimates[label, "average_precision"] = average_precision.estimate(measured.columns[label])
    return estimates


def tagging(measured: Measured) -> Tagging:
    tags, labels, weighted = tags_of(measured), measured.plan.labels, measured.plan.weighted
    found, missed, wrong = (amount(float(total), weighted) for total in tags.weight.sum(axis=1))
    wrong_rows = tags.cells[0, 2]
    unknown = sorted(np.flatnonzero((tags.true_rows == 0) & (wrong_rows > 0)), key=lambda at: -wrong_rows[at])
    return Tagging(
        found=found,
        missed=missed,
        wrong=wrong,
        swaps=_swaps(measured),
        unknown={labels[at]: round(wrong_rows[at]) for at in unknown},
    )


def _swaps(measured: Measured) -> list[Swap]:
    tags, labels, swaps = tags_of(measured), measured.plan.labels, measured.tally[swapped_labels]
    assert swaps is not None
    rows = (swaps * (measured.rows / measured.weight)).round(6)
    missed, given = np.nonzero(rows >= _FEWEST_SWAPS)
    commonest = (-rows[missed, given]).argsort(kind="stable")[:_MOST_SWAPS]
    return [
        Swap(
            missed=labels[first],
            given=labels[second],
            amount=amount(float(swaps[first, second]), measured.plan.weighted),
            share=min(swaps[first, second] / tags.weight[1, first], 1),
        )
        for first, second in zip(missed[commonest], given[commonest], strict=True)
    ]
