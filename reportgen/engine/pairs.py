"""A model against the reference on the same rows."""

import math
from collections.abc import Iterator
from dataclasses import replace
from typing import Any

import numpy as np

from reportgen.engine.formulas.labels import class_recalls
from reportgen.engine.matrix import Margins, Matrix, slopes
from reportgen.engine.measured import SMALLEST_CLASS, Measured, MeasuredGroup
from reportgen.engine.metric import MetricDeclaration, Paired
from reportgen.records.decisions import Comparison
from reportgen.records.measures import Difference
from reportgen.statistics.distributions import binomial_p, normal_p
from reportgen.statistics.estimate import Estimate, Undefined
from reportgen.statistics.intervals import difference
from reportgen.statistics.means import FEWEST_PAIRS, Mean
from reportgen.statistics.significance import Test
from reportgen.tallies.parts import paired_cells, paired_losses
from reportgen.tallies.rows import Floats, Indexes
from reportgen.tallies.sums import Amounts, Counts


def decisive_metric(group: MeasuredGroup, index: int) -> str:
    ours, theirs = group.models[index], group.models[0]
    return next(
        name for name in ours.plan.task.skill_metrics if name in ours.estimates.keys() & theirs.estimates
    )


def compare_models(group: MeasuredGroup) -> Iterator[Comparison]:
    """Each model's decisive comparison is one family of tests, and all the others together are another."""
    challengers = len(group.models) - 1
    task, reference = group.models[0].plan.task, group.models[0].estimates
    for index, challenger in enumerate(group.models[1:], 1):
        names = [name for name in task.compared if name in challenger.estimates]
        for name in names:
            if name in reference:
                paired = task.declared[name].compared or Paired()
                decisive = decisive_metric(group, index) in (name, paired.same_as)
                yield compare(group, index, name, challengers if decisive else challengers * len(names))


def compare(group: MeasuredGroup, index: int, name: str, tests: int) -> Comparison:
    ours, theirs = group.models[index], group.models[0]
    test = paired_test(group, index, name)
    outcome = (
        test.judged(ours.plan.task.declared[name].better, tests) if test else Difference(difference=None)
    )
    return Comparison(
        model=ours.model.name,
        reference=theirs.model.name,
        metric=name,
        method=test.method if test else "paired_normal",
        decisive=name == decisive_metric(group, index),
        **outcome.model_dump(),
    )


def paired_test(group: MeasuredGroup, index: int, name: str, rival: int = 0) -> Test | None:
    """For any metric: by the method that it declares, or else by the jackknife.

    None where either model's value is undefined. Only a metric's own test can take another `rival`.
    """
    ours, theirs = group.models[index], group.models[rival]
    first, second = ours.estimate(name), theirs.estimate(name)
    if first is None or second is None:
        return None
    declared = ours.plan.task.declared[name]
    paired = declared.compared or Paired()
    if paired.test:
        test = paired.test(declared.given(ours), declared.given(theirs), rival)
    elif paired.loss or paired.method == "delong" or paired.by_influence or first.formula:
        test = _by_method(group, index, paired, first, second)
    else:
        return _jackknife_test(group.in_buckets() if group.in_buckets else group, index, declared)
    gap = replace(test.gap, jackknife=difference(first, second).jackknife)
    if ours.rows < FEWEST_PAIRS:
        gap = replace(gap, limits="too_few_rows")
    return replace(test, gap=gap)


def _jackknife_test(group: MeasuredGroup, index: int, declared: MetricDeclaration[Any]) -> Test | None:
    first, second = (group.models[at].estimates_of([declared])[declared.name] for at in (index, 0))
    if isinstance(first, Undefined) or isinstance(second, Undefined):
        return None
    gap = difference(first, second)
    point = replace(
        gap, limits="too_few_rows" if group.models[0].too_small else lambda z: (gap.value, gap.value)
    )
    return Test(point, float(gap.value == 0), "jackknife")


def _by_method(group: MeasuredGroup, index: int, paired: Paired, first: Estimate, second: Estimate) -> Test:
    ours, theirs = group.models[index], group.models[0]
    if paired.loss and (losses := ours.tally[paired_losses]):
        scale = losses.weight if paired.total else 1
        if paired.root:  # a difference of RMSEs is the difference of their squares over their sum
            both = first.value + second.value
            scale = 1 / both if both else 1
        unseen = ours.spending.dearest_kind if paired.total and ours.spending else 0
        mean = Mean.of(losses, paired.loss)
        return Test(mean.signed(unseen).linear(scale), mean.p_value() if mean.rows >= 2 else 1.0, "paired_t")
    if paired.method == "delong" or paired.by_influence:
        assert group.auc_covariance is not None
        covariance = group.auc_covariance[np.ix_([index, 0], [index, 0])]
        test = _correlated(first, second, covariance, [_auc_rows(ours), _auc_rows(theirs)])
        return replace(test, method=paired.method)
    joint = ours.tally[paired_cells]
    assert ours.matrix and theirs.matrix and joint
    test = _paired_labels((first, second), (ours.matrix, theirs.matrix), joint)
    if paired.method == "mcnemar" and not ours.plan.weighted:
        return Test(test.gap, _mcnemar(joint, ours.matrix.classes), "mcnemar")
    return test


def _correlated(first: Estimate, second: Estimate, covariance: Floats, rows: list[float]) -> Test:
    """`rows` says about how many rows each variance rests on. A correlation seen in few is discounted."""
    (ours, shared), (_, theirs) = covariance.tolist()
    trust = math.sqrt(math.prod(count / (count + 1) for count in rows))
    correlation = shared / math.sqrt(ours * theirs) * trust if min(ours, theirs) > 1e-24 else 0.0
    gap, variance = difference(first, second, correlation), ours + theirs - 2 * shared
    if abs(gap.value) < 1e-14:
        return Test(gap, 1.0)
    return Test(gap, normal_p(gap.value / math.sqrt(variance)) if variance > 0 else 0.0)


def _auc_rows(measured: Measured) -> float:
    spreads = [column.auc_spread for column in measured.by_class.values()]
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
        variances.append(float(squares @ matrix.cells.squared_weight))
        fourth = float(squares**2 @ (matrix.cells.squared_weight**2 / matrix.cells.rows))
        rows.append(variances[-1] ** 2 / fourth if fourth else 0.0)
    (ours, theirs), (keys, sums) = matrices, joint.used()
    our_side, their_side = np.divmod(keys, 2 * ours.classes)
    our_cells = ours.predicted * 2 + (ours.predicted == ours.true)
    shared = float(
        (slope[0].missed[theirs.true] * theirs.influence(slope[1])) @ theirs.cells.squared_weight
        + (_from_prediction(slope[0], our_cells) * slope[1].missed[ours.true]) @ ours.cells.squared_weight
        + (_from_prediction(slope[0], our_side) * _from_prediction(slope[1], their_side))
        @ Amounts.of(sums).squared_weight
    )
    return _correlated(*estimates, np.array([[variances[0], shared], [shared, variances[1]]]), rows)


def _from_prediction(slope: Margins, side: Indexes) -> Floats:
    predicted, correct = np.divmod(side, 2)
    return np.where(correct, (slope.hit - slope.missed)[predicted], slope.false[predicted])


def _mcnemar(joint: Counts, classes: int) -> float:
    keys, sums = joint.used()
    rows, ours, theirs = Amounts.of(sums).rows, keys // (2 * classes) % 2, keys % 2
    only_ours, only_theirs = float(rows @ (ours > theirs)), float(rows @ (ours < theirs))
    return binomial_p(only_ours, only_ours + only_theirs, 0.5)


def class_recall_tests(group: MeasuredGroup, index: int) -> dict[int, Test]:
    """For each class with enough rows: the model's recall minus the reference's."""
    model, joint = group.models[index], group.models[index].tally[paired_cells]
    if model.matrix is None or joint is None:
        return {}
    matrix, (keys, sums) = model.matrix, joint.used()
    our_side, their_side = np.divmod(keys, 2 * matrix.classes)
    both_right = np.bincount(
        our_side // 2, Amounts.of(sums).weight * (our_side & their_side & 1), matrix.classes
    )
    ours, theirs = (
        m.estimated(lambda part: class_recalls(part.matrix or matrix)) for m in (model, group.models[0])
    )
    tests = {}
    for label in (label for label in ours if matrix.rows.actual[label] >= SMALLEST_CLASS):
        first, second, rows = ours[label].value, theirs[label].value, matrix.rows.actual[label]
        shared = both_right[label] / matrix.weight.actual[label] - first * second
        covariance = np.array([[first * (1 - first), shared], [shared, second * (1 - second)]])
        covariance *= matrix.units[label] / matrix.weight.actual[label]
        tests[label] = _correlated(
            ours[label], theirs[label], covariance, [rows * min(r, 1 - r) for r in (first, second)]
        )
    return tests
