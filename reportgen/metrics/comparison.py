"""A model against the reference on the same rows."""

import math
from collections.abc import Iterator
from dataclasses import dataclass, replace
from typing import Literal

import numpy as np

from reportgen.metrics.catalog import METRICS
from reportgen.metrics.distributions import binomial_p, critical_z, normal_p
from reportgen.metrics.estimate import Estimate
from reportgen.metrics.evidence import Evidence, GroupEvidence
from reportgen.metrics.intervals import difference, mapped
from reportgen.metrics.matrix import Margins, Matrix, slopes
from reportgen.metrics.means import Mean
from reportgen.result.measures import Difference, Direction, Verdict
from reportgen.result.report import Comparison
from reportgen.tallies.rows import Floats, Indexes
from reportgen.tallies.sums import Counts

COMPARED = {
    "binary": ("roc_auc", "balanced_accuracy", "accuracy", "recall", "precision", "f1", "log_loss", "brier"),
    "multiclass": (
        "macro_roc_auc", "balanced_accuracy", "accuracy", "macro_precision", "macro_recall", "macro_f1",
        "log_loss",
    ),
    "regression": ("rmse", "mae"),
}  # fmt: skip
_LOSSES = {"log_loss": "log_loss", "brier": "brier", "rmse": "squared", "mae": "absolute"}


@dataclass(frozen=True)
class Test:
    gap: Estimate
    p_value: float
    method: Literal["delong", "mcnemar", "paired_t", "paired_normal"] = "paired_normal"

    def judged(self, better: Direction, tests: int) -> Difference:
        """A verdict needs both the test and the interval, each corrected for the number of tests."""
        low, high = self.gap.interval() or (None, None)
        strict = self.gap.interval(critical_z(tests)) if self.p_value < 0.05 / tests else None
        verdict: Verdict = "no_clear_difference"
        if strict and not strict[0] <= 0 <= strict[1]:
            verdict = "better" if (self.gap.value > 0) == (better == "higher") else "worse"
        return Difference(
            difference=self.gap.value,
            low=low,
            high=high,
            p_value=self.p_value,
            verdict=verdict,
        )


def decisive_metric(group: GroupEvidence, index: int) -> str:
    ours, theirs = group.models[index].skill_metric, group.models[0].skill_metric
    return ours if ours == theirs else "balanced_accuracy"


def compare_models(group: GroupEvidence) -> Iterator[Comparison]:
    """Each model's decisive comparison is one family of tests, and all the others together are another."""
    challengers = len(group.models) - 1
    names = COMPARED[group.models[0].plan.task]
    for index in range(1, len(group.models)):
        for name in names:
            if name in group.models[index].estimates and name in group.models[0].estimates:
                decisive = name == decisive_metric(group, index)
                yield compare(group, index, name, challengers * (1 if decisive else len(names)))


def compare(group: GroupEvidence, index: int, name: str, tests: int) -> Comparison:
    ours, theirs = group.models[index], group.models[0]
    test = _test(group, index, name)
    outcome = (
        test.judged(METRICS[ours.plan.task][name].better, tests) if test else Difference(difference=None)
    )
    return Comparison(
        model=ours.model.name,
        reference=theirs.model.name,
        metric=name,
        method=test.method if test else "paired_normal",
        decisive=name == decisive_metric(group, index),
        **outcome.model_dump(),
    )


def _test(group: GroupEvidence, index: int, name: str) -> Test | None:
    ours, theirs, pair = group.models[index], group.models[0], group.pairs[index - 1]
    first, second = ours.estimate(name), theirs.estimate(name)
    if first is None or second is None:
        return None
    if name in _LOSSES:
        assert pair.losses is not None
        return _paired_loss(
            Mean.of(pair.losses, _LOSSES[name]), first.value + second.value if name == "rmse" else 1
        )
    if name.endswith("roc_auc"):
        assert group.auc_covariance is not None
        covariance = group.auc_covariance[np.ix_([index, 0], [index, 0])]
        return replace(
            _correlated(first, second, covariance, [_auc_rows(ours), _auc_rows(theirs)]), method="delong"
        )
    assert ours.matrix and theirs.matrix and pair.labels
    test = _paired_labels((first, second), (ours.matrix, theirs.matrix), pair.labels)
    if name == "accuracy" and not ours.plan.weighted:
        return Test(test.gap, _mcnemar(pair.labels, ours.matrix.classes), "mcnemar")
    return test


def _paired_loss(mean: Mean, divisor: float) -> Test:
    """A difference of RMSEs is the difference of their squares over their sum."""
    gap, scale = mean.signed(), 1 / (divisor or 1)
    limits = gap.limits if isinstance(gap.limits, str) else mapped(gap.limits, lambda value: value * scale)
    return Test(
        Estimate(gap.value * scale, limits),
        mean.p_value() if mean.rows >= 2 else 1.0,
        "paired_t",
    )


def _correlated(first: Estimate, second: Estimate, covariance: Floats, rows: list[float]) -> Test:
    """`rows` says about how many rows each variance rests on. A correlation seen in few is discounted."""
    (ours, shared), (_, theirs) = covariance.tolist()
    trust = math.sqrt(math.prod(count / (count + 1) for count in rows))
    correlation = shared / math.sqrt(ours * theirs) * trust if min(ours, theirs) > 1e-24 else 0.0
    gap, variance = difference(first, second, correlation), ours + theirs - 2 * shared
    if abs(gap.value) < 1e-14:
        return Test(gap, 1.0)
    return Test(gap, normal_p(gap.value / math.sqrt(variance)) if variance > 0 else 0.0)


def _auc_rows(evidence: Evidence) -> float:
    spreads = [column.auc_spread for column in evidence.by_class.values()]
    fourth = sum(variance**2 / rows for variance, rows in spreads if rows)
    return sum(variance for variance, _ in spreads) ** 2 / fourth if fourth else 0.0


def _paired_labels(
    estimates: tuple[Estimate, Estimate], matrices: tuple[Matrix, Matrix], joint: Counts
) -> Test:
    """The delta method. A row's influence is a part from its true class plus a part from its prediction."""
    slope, variances, rows = [], [], []
    for estimate, matrix in zip(estimates, matrices, strict=True):
        assert estimate.formula is not None
        slope.append(slopes(estimate.formula, matrix.weight))
        squares = matrix.influence(slope[-1]) ** 2
        variances.append(float(squares @ matrix.sums[-1]))
        fourth = float(squares**2 @ (matrix.sums[-1] ** 2 / matrix.sums[0]))
        rows.append(variances[-1] ** 2 / fourth if fourth else 0.0)
    (ours, theirs), (keys, sums) = matrices, joint.used()
    our_side, their_side = np.divmod(keys, 2 * ours.classes)
    our_cells = ours.predicted * 2 + (ours.predicted == ours.true)
    shared = float(
        (slope[0].missed[theirs.true] * theirs.influence(slope[1])) @ theirs.sums[-1]
        + (_from_prediction(slope[0], our_cells) * slope[1].missed[ours.true]) @ ours.sums[-1]
        + (_from_prediction(slope[0], our_side) * _from_prediction(slope[1], their_side)) @ sums[-1]
    )
    return _correlated(*estimates, np.array([[variances[0], shared], [shared, variances[1]]]), rows)


def _from_prediction(slope: Margins, side: Indexes) -> Floats:
    predicted, correct = np.divmod(side, 2)
    return np.where(correct, (slope.hit - slope.missed)[predicted], slope.false[predicted])


def _mcnemar(joint: Counts, classes: int) -> float:
    keys, sums = joint.used()
    ours, theirs = keys // (2 * classes) % 2, keys % 2
    only_ours, only_theirs = float(sums[0] @ (ours > theirs)), float(sums[0] @ (ours < theirs))
    return binomial_p(only_ours, only_ours + only_theirs, 0.5)
