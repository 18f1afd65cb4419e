"""For each searched row, how much worse a model did than on rows like it.

Rows are alike by their true class, so that a segment does not stand out for its base rate; or by what the
model said, which shows where it is wrong more often than it lets on.
"""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from reportgen.tallies.rows import Batch, Floats, Indexes, Plan

_CLAIM_BANDS = 20


@dataclass(frozen=True)
class Signal:
    excess: Floats
    """Its sum is 0."""
    variance: Floats
    """Of each row's excess, if no segment differs."""
    units: Indexes
    """Each row's cluster or, without those, its own number."""


def weakness_signals(plan: Plan, sample: Batch, index: int) -> Iterator[Signal]:
    task, model, output = plan.task, plan.models[index], sample.outputs[index]
    yield _by_class(plan, sample, _badness_in_class(plan, sample, index))
    if (claims := task.claims(model, output)) is not None:
        edges = np.unique(np.quantile(claims, np.linspace(0, 1, _CLAIM_BANDS + 1)[1:-1], method="lower"))
        # A claim that is an edge, as a label or a common score is, has a band of its own.
        bands = edges.searchsorted(claims, "left") + edges.searchsorted(claims, "right")
        bands = claims.astype(np.intp) if output.score is None else bands
        badness = _badness(task.shortfalls(model, sample, output), weights(sample))
        yield _centred(sample, badness, bands, weights(sample))


def loss_signal(plan: Plan, sample: Batch, index: int) -> Signal:
    """Against the reference on the same row."""
    ours, theirs = (_badness_in_class(plan, sample, at) for at in (index, 0))
    return _by_class(plan, sample, ours - theirs)


def weights(sample: Batch) -> Floats:
    return np.ones(len(sample.truth)) if sample.weight is None else sample.weight


def _classes(plan: Plan, sample: Batch) -> Indexes:
    return sample.truth.astype(np.intp) if plan.task.has_classes else np.zeros(len(sample.truth), np.intp)


def _by_class(plan: Plan, sample: Batch, values: Floats) -> Signal:
    """Each class weighs the same, as it does in the skill metric."""
    classes, weight = _classes(plan, sample), weights(sample)
    return _centred(sample, values, classes, weight / np.bincount(classes, weight)[classes])


def _badness_in_class(plan: Plan, sample: Batch, index: int) -> Floats:
    shortfalls = plan.task.shortfalls(plan.models[index], sample, sample.outputs[index])
    classes, weight, badness = _classes(plan, sample), weights(sample), np.empty(len(shortfalls))
    for label in np.unique(classes):
        in_class = classes == label
        badness[in_class] = _badness(shortfalls[in_class], weight[in_class])
    return badness


def _badness(shortfalls: Floats, weight: Floats) -> Floats:
    """Minus the log of the share of rows that did worse: the worst count most, yet no outlier decides."""
    places = np.unique(shortfalls, return_inverse=True)[1]
    tied = np.bincount(places, weight)
    worse = (tied[::-1].cumsum()[::-1] - tied / 2) / tied.sum()
    badness: Floats = -np.log(np.maximum(worse, 0.5 / len(weight)))[places]
    return badness


def _centred(sample: Batch, values: Floats, groups: Indexes, weight: Floats) -> Signal:
    def means(of: Floats) -> Floats:
        return np.bincount(groups, weight * of)[groups] / np.bincount(groups, weight)[groups]

    excess = values - means(values)
    variance = means(excess**2)
    # A group in which the model happened never to fail is not certain.
    variance = np.maximum(variance, 0.1 * variance.mean())
    clusters = sample.columns.get("cluster")
    units = np.arange(len(values)) if clusters is None else np.unique(clusters, return_inverse=True)[1]
    return Signal(weight * excess, weight**2 * variance, units)
