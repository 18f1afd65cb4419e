"""How weak a sound model would look in a segment, judged on the searched rows.

The features are what the model goes by. Holding one nearly fixed takes away what it says, so the skill within
any narrow range of it is low; and where it says that positives are rare, few are rightly flagged.
"""

from dataclasses import replace

import numpy as np

from reportgen.analyses.segments.measure.search import Candidate
from reportgen.analyses.segments.measure.signals import weights
from reportgen.engine.measured import Measured
from reportgen.engine.population import Population
from reportgen.statistics.estimate import Estimate
from reportgen.tallies.rows import Batch, InMemory, Mask, Plan, SlicePlan, SliceValue
from reportgen.tallies.scales import Scales

_NEIGHBOURS = 25
"""On either side."""


def skill_in_like_parts(
    plan: Plan, scales: Scales, sample: Batch, candidate: Candidate, outside: Mask, inside: Measured
) -> Estimate | None:
    """The last model's, going by the other parts into which the segment's features cut the rows as finely."""
    cells = np.zeros(len(sample.truth), np.intp)
    for feature, bins in candidate.terms:
        cells = cells * (cells.max() + (strata := feature.strata(bins)).max() + 1) + strata
    codes = np.unique(np.where(outside, cells, -1), return_inverse=True)[1]
    column = SlicePlan("", "category", tuple(SliceValue(str(code)) for code in range(codes.max() + 1)))
    rows = InMemory(
        replace(plan, models=plan.models[-1:], slices=(column,), weighted=True),
        [replace(sample, outputs=sample.outputs[-1:], slices=(codes,))],
    )
    parts = Population(
        rows, rows.plan, fitted=replace(scales, whole=scales.whole[-1:], clusters=None)
    ).every_slice[1:]
    others = [part.measured.models[0] for part in parts]
    if not others:
        return None
    within = plan.task.skill_within(others) if plan.task.has_classes else None
    explained = plan.task.explained_skills([inside, *others])[0]
    if explained is None:
        return within
    if within is None:
        return Estimate(explained, lambda z: (explained, explained))
    return within.linear(offset=min(explained - within.value, 0))


def mistakes_in_like_rows(plan: Plan, sample: Batch, inside: Mask, outside: Mask) -> float | None:
    """The last model's share of mistakes in other rows with the same answers, and the nearest scores.

    It is at least what its own probabilities admit to.
    """
    model, output, weight = plan.models[-1], sample.outputs[-1], weights(sample)
    predicted, claims = plan.task.predicted(model, output), plan.task.claims(model, output)
    if predicted is None or claims is None:
        return None
    wrong = predicted != sample.truth
    expected = wrong.astype(float)  # where no other row got that answer, nothing is held against it
    for label in np.unique(predicted[inside]):
        ours, theirs = inside & (predicted == label), np.flatnonzero(outside & (predicted == label))
        if not len(theirs):
            continue
        values, places = np.unique(claims[theirs], return_inverse=True)
        rows, every, failed = (
            np.r_[0, np.bincount(places, line).cumsum()]
            for line in (None, weight[theirs], (weight * wrong)[theirs])
        )
        below, above = (rows[values.searchsorted(claims[ours], side)] for side in ("left", "right"))
        start = np.maximum(rows.searchsorted(below - _NEIGHBOURS, "right") - 1, 0)
        end = np.minimum(rows.searchsorted(above + _NEIGHBOURS), len(values))
        nearest = (failed[end] - failed[start]) / (every[end] - every[start])
        is_beyond = (below == rows[-1]) | (above == 0)
        expected[ours] = np.where(is_beyond & (model.score_kind == "margin"), expected[ours], nearest)
    if model.score_kind == "probability":  # the nearest scores outside a range of a strong input lie far off
        assert output.score is not None
        score = output.score
        given = np.abs(1 - predicted - score) if score.ndim == 1 else score[np.arange(len(score)), predicted]
        return max(float(np.average(line[inside], weights=weight[inside])) for line in (expected, 1 - given))
    return float(np.average(expected[inside], weights=weight[inside]))
