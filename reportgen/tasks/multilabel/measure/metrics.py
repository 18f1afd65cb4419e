"""Metrics of sets of labels. A row's labels come together, so the row is the unit of evidence."""

import math
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from reportgen.engine.formulas.scores import ClassRankings
from reportgen.engine.measured import Measured
from reportgen.engine.metric import Paired, metric
from reportgen.engine.ranking import Ranking, dot
from reportgen.statistics.estimate import Estimate, Interval, Undefined, mapped
from reportgen.statistics.intervals import share_limits
from reportgen.tallies.moments import Moments
from reportgen.tallies.parts import loss_moments
from reportgen.tallies.rows import Floats
from reportgen.tasks.multilabel.measure.sums import label_cells

KINDS = ("found", "missed", "wrong")
FEW_ROWS = 10
"""Where most labels have fewer, a mean over labels is biased by more than its range allows for."""


@dataclass(frozen=True)
class Tags:
    cells: Floats
    """As `label_cells` gives them."""
    moments: Moments

    @property
    def weight(self) -> Floats:
        """By kind and label."""
        return np.asarray(self.cells[1])

    @cached_property
    def true_rows(self) -> Floats:
        return np.asarray(self.cells[0, 0] + self.cells[0, 1])

    @cached_property
    def shares(self) -> Floats:
        """Of the rows, those that truly have each label."""
        return np.asarray(np.minimum((self.weight[0] + self.weight[1]) / self.moments.weight, 1))

    def design_effect(self, slopes: tuple[float, float, float]) -> float:
        """How much more a sum over the kinds varies than if every label of a row were drawn alone."""
        places, slope = [self.moments.names.index(kind) for kind in KINDS], np.array(slopes)
        apart = float(slope**2 @ self.cells[2].sum(axis=1))
        together = float(slope @ self.moments.products[np.ix_(places, places)] @ slope)
        return max(together / apart, 1.0) if apart > 0 else 1.0

    def found_among(self, missed: int, wrong: int) -> Estimate | None:
        """The share of all labels that is found, among those and the other kinds that count."""
        counted = np.array([1, missed, wrong])
        _, weight, squared = self.cells.sum(axis=2) * counted
        if not weight.any():
            return None
        value = float(weight[0] / weight.sum())
        effect = self.design_effect((1 - value, -value * missed, -value * wrong))
        if value in (0, 1):  # nothing shows that a row's labels are more than one piece of evidence
            effect = max(float(weight.sum() / self.moments.weight), 1.0)
        return share(weight[0], weight[1:].sum(), effect * squared.sum() / weight.sum())


def tags_of(measured: Measured) -> Tags:
    cells, moments = measured.tally[label_cells], measured.tally[loss_moments]
    assert cells is not None and moments is not None
    return Tags(cells, moments)


def share(hits: float, misses: float, unit: float) -> Estimate:
    hits, misses, unit = float(hits), float(misses), float(unit)
    return Estimate(hits / (hits + misses), share_limits(hits, misses, unit, unit))


def as_f1(overlap: Estimate) -> Estimate:
    """From found / (found + missed + wrong), which is a plain share."""
    assert not isinstance(overlap.limits, str)
    return Estimate(_f1(overlap.value), mapped(overlap.limits, _f1))


def _f1(overlap: float) -> float:
    return 2 * overlap / (1 + overlap)


def _mean_of_labels(value: float, variance: float, bias: float, baseline: float) -> Estimate:
    """Wilson's range for as many rows as give this variance. It reaches further against the bias."""
    rows = max(value * (1 - value), math.sqrt(variance)) / variance
    plain = share_limits(value * rows, (1 - value) * rows)

    def limits(z: float) -> Interval:
        low, high = plain(z)
        return max(low - max(bias, 0), 0), min(high - min(bias, 0), 1)

    return Estimate(value, limits, baseline)


def _unseen_variance(values: Floats, rows: Floats) -> Floats:
    """A label's few rows may all agree by chance, and then show no variance."""
    centre = (values * rows + 0.5) / (rows + 1)
    return np.asarray(centre * (1 - centre) / rows * 3 / (rows + 2))


@metric("class_rankings", "index", compared=Paired(by_influence=True, place=0))
def macro_average_precision(labels: ClassRankings) -> Estimate | Undefined:
    """The mean average precision of the labels that only some rows have. Baseline: their mean share."""
    if not labels.rankings:
        return Undefined("one_class_only")
    count = len(labels.rankings)
    values, rows, variances, biases, shares = np.array([_of_label(own) for own in labels.rankings]).T
    variance = (
        max(labels.variance, variances.sum() / count**2) + _unseen_variance(values, rows).sum() / count**2
    )
    mean = _mean_of_labels(float(values.mean()), float(variance), float(biases.mean()), float(shares.mean()))
    return replace(mean, rough=bool(np.median(rows) < FEW_ROWS))


def _of_label(ranking: Ranking) -> tuple[float, ...]:
    """Average precision runs high in a sample, because each positive counts towards its own precision."""
    positive, value = ranking.positive, ranking.average_precision
    alerts = (positive.flagged + ranking.negative.flagged) * positive.effective_rows / positive.total
    own_part = np.where(alerts > 1.5, (1 - ranking.precision) / np.maximum(alerts - 1, 0.5), 1 - value)
    variance, _ = ranking.spread(*ranking.precision_influences())
    bias = dot(positive.weight, own_part) / positive.total
    return value, positive.effective_rows, variance, bias, positive.total / ranking.total


@metric(tags_of, "index", compared=Paired(place=1))
def macro_f1(tags: Tags) -> Estimate | Undefined:
    """The mean F1 of the labels in the truth. Baseline: giving the same labels to rows at random."""
    if not (present := tags.true_rows > 0).any():
        return Undefined("no_positives")
    (found, missed, wrong), squared = tags.weight[:, present], tags.cells[2][:, present]
    total, count = 2 * found + missed + wrong, int(present.sum())
    values = 2 * found / total
    mean, rows = float(values.mean()), (found + missed + wrong) ** 2 / squared.sum(axis=0)
    variances = (4 * (1 - values) ** 2 * squared[0] + values**2 * (squared[1] + squared[2])) / total**2
    micro = float(2 * found.sum() / total.sum())
    together = variances.sum() * tags.design_effect((2 * (1 - micro), -micro, -micro))
    variance = float(together + _unseen_variance(values, rows).sum()) / count**2
    bias = -float(np.mean(variances / (2 - values)))  # F1 is concave in the overlap
    by_chance = 2 * tags.shares[present] * (found + wrong) / total
    estimate = _mean_of_labels(mean, variance, bias, float(by_chance.mean()))
    return replace(estimate, rough=bool(np.median(tags.true_rows[present]) < FEW_ROWS))


@metric(tags_of, "index", compared=Paired(place=2))
def micro_f1(tags: Tags) -> Estimate | Undefined:
    """F1 over all labels of all rows. Baseline: giving every row the commonest labels, as many as do best."""
    if (overlap := tags.found_among(missed=1, wrong=1)) is None:
        return Undefined("no_positives")
    found = np.sort(tags.shares)[::-1].cumsum()
    return replace(
        as_f1(overlap), baseline=float(np.max(2 * found / (np.arange(len(found)) + 1 + found[-1])))
    )


@metric(tags_of, "percent", compared=Paired(place=3))
def micro_recall(tags: Tags) -> Estimate | Undefined:
    """The share of the true labels that is found."""
    return tags.found_among(missed=1, wrong=0) or Undefined("no_positives")


@metric(tags_of, "percent", compared=Paired(place=4))
def micro_precision(tags: Tags) -> Estimate | Undefined:
    """The share of the labels given that is right. Baseline: giving the same labels to rows at random."""
    if (estimate := tags.found_among(missed=0, wrong=1)) is None:
        return Undefined("no_predicted_positives")
    return replace(estimate, baseline=float(np.average(tags.shares, weights=tags.weight[0] + tags.weight[2])))


@metric(tags_of, "percent", compared=Paired("paired_t", loss="exact_match", place=5))
def exact_match(tags: Tags) -> Estimate:
    """The share of rows whose labels are all right. Baseline: giving no label."""
    right, empty = (min(max(tags.moments.mean(name), 0), 1) for name in ("exact_match", "no_label"))
    return replace(share(right, 1 - right, 1 / tags.moments.effective_rows), baseline=empty)


@metric(
    tags_of,
    "percent",
    better="lower",
    flattered="always",
    compared=Paired("paired_t", "hamming_loss", place=6),
)
def hamming_loss(tags: Tags) -> Estimate:
    """The share of wrong answers, one for each label of each row. Baseline: each label's commoner answer."""
    labels, moments = len(tags.shares), tags.moments
    value = min(float(tags.weight[1:].sum()) / moments.weight / labels, 1.0)
    place = moments.names.index("hamming_loss")
    variance = float(moments.products[place, place]) / moments.weight**2
    apart = 1 / (moments.effective_rows * labels)
    unit = max(variance / (value * (1 - value)), apart) if 0 < value < 1 else 1 / moments.effective_rows
    return replace(
        share(value, 1 - value, unit), baseline=float(np.minimum(tags.shares, 1 - tags.shares).mean())
    )
