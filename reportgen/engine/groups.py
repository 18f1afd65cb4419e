"""How a group of rows is set against others, and how large a gap must be to matter.

Slices, protected groups, segments and the parts of a split all go through here.
"""

import math
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, replace
from functools import partial
from statistics import NormalDist

import numpy as np

from reportgen.engine.formulas.labels import class_recalls, replicated_recalls
from reportgen.engine.formulas.scores import roc_auc
from reportgen.engine.measured import SMALLEST_CLASS, Measured
from reportgen.records.measures import Direction, Metric
from reportgen.records.slices import SliceGap
from reportgen.statistics.estimate import Estimate
from reportgen.statistics.intervals import average, difference
from reportgen.statistics.significance import Test
from reportgen.statistics.strata import Strata
from reportgen.tallies.parts import Tally, priced_bins, ranked_bins
from reportgen.tallies.sums import leave_one_out

RATES = ("false_positive_rate", "recall")
"""Those of a binary model's negatives and of its positives."""


@dataclass(frozen=True)
class Contrast:
    others: float
    test: Test
    explained: float | None = None
    """The worst value that the slice's share of positives would account for."""


Contrasts = dict[str, Contrast]
"""By metric. The skill metric comes first, if it can be tested."""

ClassSkills = dict[int, tuple[Estimate, float]]
"""Each class's part in the skill metric, and how much it should weigh beside other slices'."""


def least_gap(metric: Metric, level: float, times: float = 1.0) -> float:
    """The smallest gap from `level` that matters: with millions of rows, any gap at all is clear.

    It is 0.01 of a score that runs from its baseline to 1, 1% of a mark, and 5% of an error.
    `times` asks more of a group that was searched for, or whose finding weighs more than a slice's.
    """
    if metric.better != "higher":
        return 0.05 * times * abs(level)
    return 0.01 * times * (abs(level) if metric.baseline is None else 1)


def least_rate_gap(mistakes: float, points: float = 0.1) -> float:
    """For a share of mistakes: so many points more, or twice as many and at least one point."""
    return min(points, max(mistakes, 0.01))


def contrast(ours: Estimate, theirs: Estimate, least_p: float = 0.0) -> Contrast | None:
    """Of estimates from different rows."""
    gap = difference(ours, theirs).remembered()
    return Contrast(theirs.value, Test.from_range(gap, least_p)) if gap.interval() else None


def slice_gap(tested: Contrast, better: Direction, tests: int) -> SliceGap:
    judged, beyond = tested.test.judged(better, tests), False
    if tested.explained is not None and judged.verdict == "worse":
        unexplained = Test.from_range(tested.test.gap.linear(offset=tested.others - tested.explained))
        beyond = unexplained.judged(better, tests).verdict == "worse"
    return SliceGap(
        others=tested.others, explained=tested.explained, beyond_base_rate=beyond, **judged.model_dump()
    )


def is_beyond(skill: Estimate, explained: float, metric: Metric) -> bool:
    """Whether a skill that was found to be weak is also clearly and materially worse than this."""
    gap = Test.from_range(skill.linear(offset=-explained))
    is_clear = gap.judged(metric.better, 1).verdict == "worse"
    return is_clear and abs(gap.gap.value) >= least_gap(metric, explained)


def against_the_rest(
    slices: list[Measured], names: Sequence[str], least_p: Callable[[Measured, Measured], float] | None = None
) -> list[Contrasts]:
    """Each slice against the others together. `least_p` is a floor for the first metric's p-value."""
    if len(slices) < 2:
        return [{} for _ in slices]
    declared, by_slice = [slices[0].plan.task.declared[name] for name in names], []
    for part, rest in zip(slices, _the_rest(slices), strict=True):
        contrasts, others = {}, rest.estimates_of(declared)
        for name in names:
            ours, theirs = part.estimate(name), others.get(name)
            floor = least_p(part, rest) if least_p and name == names[0] else 0.0
            if ours and isinstance(theirs, Estimate) and (gap := contrast(ours, theirs, floor)):
                contrasts[name] = gap
        by_slice.append(contrasts)
    return by_slice


def _the_rest(slices: list[Measured]) -> Iterator[Measured]:
    """For each slice, the others together. Their ranked values are too large to add, and stay its own."""
    ranked = (ranked_bins.__name__, priced_bins.__name__)

    def losses(tally: Tally | None) -> Tally | None:
        return tally and Tally({name: sums for name, sums in tally.sums.items() if name not in ranked})

    def with_losses(measured: Measured, tally: Tally) -> Measured:
        return replace(measured, tally=tally, buckets=None)

    parts = [(losses(m.tally), losses(m.buckets.at_once.tally) if m.buckets else None) for m in slices]
    for part, (tally, by_bucket) in zip(slices, leave_one_out(parts), strict=True):
        buckets = part.buckets and replace(
            part.buckets,
            at_once=replace(part.buckets.at_once, tally=by_bucket),
            measure=partial(with_losses, part),
        )
        yield replace(part, tally=tally, buckets=buckets)


def class_contrasts(slices: list[Measured]) -> list[Contrasts]:
    skills = list(map(_by_class, slices))
    strata = Strata(skills)
    gaps = (_stratified(ours, strata.averages(ours, without=at)) for at, ours in enumerate(skills))
    return [{model.skill_metric: gap} if gap else {} for model, gap in zip(slices, gaps, strict=True)]


def class_skill_within(slices: list[Measured]) -> Estimate | None:
    """Over the slices that hold more than one class."""
    fewest = 1 if slices[0].columns else 2  # an AUC needs two classes already, but a recall does not
    skills = [skill for skill in map(_by_class, slices) if len(skill) >= fewest]
    averages = Strata(skills).averages({label for skill in skills for label in skill})
    return average(list(averages.values())) if averages else None


def _recalls(model: Measured) -> ClassSkills:
    assert model.matrix is not None
    recalls = model.estimated(
        lambda part: class_recalls(part.matrix) if part.matrix else {}, replicated_recalls
    )
    return {label: (e, model.matrix.weight.actual[label]) for label, e in recalls.items()}


def _by_class(model: Measured) -> ClassSkills:
    if not model.columns:
        return _recalls(model)
    aucs = model.estimated(
        lambda part: {label: roc_auc.estimate(r) for label, r in part.by_class.items()},
        lambda replicates: replicates.aucs,
    )
    return {
        label: (auc, ranking.pairs_per_row)
        for label, ranking in model.by_class.items()
        if isinstance(auc := aucs[label], Estimate)
    }


def _stratified(ours: ClassSkills, others: dict[int, Estimate]) -> Contrast | None:
    """The slice and the others, over the classes that both have, each other slice measured within itself.

    Pooling the others would credit them with telling their own slices apart, and so make every slice look
    weak wherever the prevalence differs between slices.
    """
    shared = [label for label in ours if label in others]
    if not shared:
        return None
    # Classes' AUCs share rows; at most doubling the variance allows for that.
    stretch = math.sqrt(1 + 1 / (len(shared) - 1)) if len(shared) > 2 else 1.0
    mean = average([ours[label][0] for label in shared], stretch=stretch)
    return contrast(mean, average([others[label] for label in shared], stretch=stretch))


def sole_classes(slices: list[Measured]) -> list[int | None]:
    """For each slice, the one class that it holds by its nature, as a kind of attack does."""
    if not slices[0].plan.task.has_classes:
        return [None] * len(slices)
    rows = np.array([part.matrix.rows.actual for part in slices if part.matrix])
    sizes, labels = rows.sum(axis=1), rows.argmax(axis=1)
    outside, expected = sizes - rows.max(axis=1), sizes * (1 - rows.sum(axis=0)[labels] / rows.sum())
    by_nature = (expected >= 10 + 3 * outside) | ((expected > 0) & ~outside.any())
    return [
        int(label) if is_natural and few < SMALLEST_CLASS and not part.has_few_rows else None
        for part, label, few, is_natural in zip(slices, labels, outside, by_nature, strict=True)
    ]


def sole_rate(part: Measured) -> str:
    """The metric that judges a slice by its most frequent class alone."""
    assert part.matrix is not None
    return RATES[part.matrix.rows.actual.argmax()] if part.plan.task.has_positive else "accuracy"


def sole_class_contrasts(slices: list[Measured]) -> list[Contrasts]:
    """Of many classes: a slice that holds one, against that class's recall in the other slices."""
    sole, by_slice = sole_classes(slices), list[Contrasts]()
    recalls = [_recalls(part) for part in slices] if any(label is not None for label in sole) else []
    strata = Strata(recalls)
    for at, label in enumerate(sole):
        others = None if label is None else strata.averages([label], without=at).get(label)
        gap = contrast(recalls[at][label][0], others) if label is not None and others else None
        by_slice.append({"accuracy": replace(gap, explained=gap.others)} if gap else {})
    return by_slice


def rate_contrasts(slices: list[Measured]) -> list[Contrasts]:
    """A binary model's recall and false positive rate at its threshold."""
    by_slice: list[Contrasts] = [{} for _ in slices]
    sole = sole_classes(slices)
    for label, name in reversed(list(enumerate(RATES))):
        rates: list[ClassSkills] = [
            {label: (rate, m.matrix.weight.actual[label])} if m.matrix and (rate := m.estimate(name)) else {}
            for m in slices
        ]
        strata = Strata(rates)
        for at, explained in enumerate(_explained_rates(slices, label)):
            others = strata.averages(rates[at], without=at)
            if others and (gap := contrast(rates[at][label][0], others[label])):
                worst = min if label else max
                allowed = worst(explained, gap.others) if sole[at] is None else gap.others
                by_slice[at][name] = replace(gap, explained=allowed)
    return by_slice


def _explained_rates(slices: list[Measured], label: int) -> Iterator[float]:
    """For each slice, the share of this class that a model would flag if it knew the slice's base rate.

    With normal scores a distance d apart, the right probability moves the threshold by the change in the
    log odds over d. The change is taken at one standard error and a quarter more, to its disadvantage.
    """
    cells = [m.matrix.padded[0] for m in slices if m.matrix]
    normal, sign = NormalDist(), -1 if label else 1
    shares = np.clip([(c.fp / (c.fp + c.tn), c.tp / (c.tp + c.fn)) for c in cells], 1e-12, 1 - 1e-12)
    points = np.array([[normal.inv_cdf(share) for share in pair] for pair in shares])
    odds = np.log([c.actual[1] / c.actual[0] for c in cells])
    weights = np.array([c.actual[label] for c in cells])
    for at, model in enumerate(slices):
        assert model.matrix is not None
        others = np.where(np.arange(len(slices)) == at, 1e-12 * weights.min(), weights)
        usual = np.average(points, axis=0, weights=others)
        error = math.sqrt(float(np.sum(model.matrix.units / cells[at].actual)))
        change = max(sign * (odds[at] - np.average(odds, weights=others)) + error, 0)
        yield normal.cdf(usual[label] + sign * 1.25 * change / max(usual[1] - usual[0], 0.5))
