"""Candidates are measured as slices: on the unsearched rows to confirm them, and on all to describe them."""

import math
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from functools import partial
from typing import Self

import numpy as np

from reportgen.analyses.segments.measure.explained import mistakes_in_like_rows, skill_in_like_parts
from reportgen.analyses.segments.measure.judging import Confirmed, Holdout
from reportgen.analyses.segments.measure.search import MOST_SEGMENTS, Candidate
from reportgen.analyses.segments.record import Burden, Segment
from reportgen.engine.measured import Measured, MeasuredGroup
from reportgen.engine.population import Population
from reportgen.records.truth import Truth
from reportgen.tallies.parts import loss_moments
from reportgen.tallies.rows import Batch, Indexes, SlicePlan, SliceValue
from reportgen.tallies.scales import Scales

_BINS = 1 << 16
"""Of one model's scores."""

_SIDES = tuple(map(SliceValue, ("inside", "outside", "left out")))
_INSIDE, _OUTSIDE, _LEFT_OUT = range(3)


@dataclass(frozen=True, eq=False)
class Hypothesis:
    """That one model is weak in a candidate."""

    candidate: Candidate
    model: int
    against_reference: bool
    place: int
    """Its column in a batch's `segments`."""

    def repeats(self, other: "Hypothesis") -> bool:
        smaller, larger = sorted((self.size, other.size))
        return bool((self.candidate.rows & other.candidate.rows).sum() >= max(smaller / 2, larger / 4))

    def widens(self, other: "Hypothesis") -> bool:
        return self.size > other.size and self.against_reference == other.against_reference

    @property
    def size(self) -> int:
        return int(self.candidate.rows.sum())


@dataclass(frozen=True)
class Examination:
    """One model's hypotheses. Its rows hold the reference, if that is another model, and then the model."""

    rows: Population
    sample: Batch
    tests: int

    @classmethod
    def of(cls, rows: Population, scales: Scales, sample: Batch, index: int, tests: int) -> Self:
        models = sorted({0, index})
        pair = rows.changed(partial(_of_models, models), models=tuple(rows.plan.models[at] for at in models))
        coarse = tuple(
            scale and scale.coarsened((scale.size // 2 // max(_BINS, 256 * len(scale.grids))).bit_length())
            for scale in (scales.whole[at] for at in models)
        )
        scales = replace(scales, whole=coarse, slice_shift=0)
        return cls(pair.with_scales(scales), _of_models(models, sample), tests)

    def segments(self, hypotheses: list[Hypothesis], truth: Truth) -> list[Segment]:
        """The clearest, then the clearest of those that hold without its rows, and so on.

        Of two that are much the same rows the larger stays, if it holds without the other's.
        """
        chosen: dict[Hypothesis, Confirmed] = {}
        while hypotheses and len(chosen) < MOST_SEGMENTS:
            if not (held := self._confirmed(hypotheses, list(chosen))):
                break
            # A loss says more than a weakness of the same rows: that the reference does better.
            best = max(held, key=lambda h: (h.against_reference, held[h].strength))
            chosen = {h: kept for h, kept in chosen.items() if not best.repeats(h)}
            chosen[best] = held[best]
            hypotheses = [h for h in hypotheses if h.widens(best) or not h.repeats(best)]
        segments = self._described(chosen, truth) if chosen else []
        return sorted(segments, key=lambda segment: segment.reference is None)

    def _confirmed(self, tested: list[Hypothesis], earlier: list[Hypothesis]) -> dict[Hypothesis, Confirmed]:
        held = {}
        sides = self._measured(tested, partial(_unsearched_sides, [h.place for h in earlier]))
        for hypothesis, (inside, outside) in zip(tested, sides[1], strict=True):
            if inside and outside:
                held[hypothesis] = self._tested(hypothesis, Holdout(inside, outside, self.tests), earlier)
        return {hypothesis: confirmed for hypothesis, confirmed in held.items() if confirmed}

    def _tested(
        self, hypothesis: Hypothesis, holdout: Holdout, earlier: list[Hypothesis]
    ) -> Confirmed | None:
        if hypothesis.against_reference:
            return holdout.loss()
        plan, sample, candidate = self.rows.plan, self.sample, hypothesis.candidate
        outside = ~np.any([candidate.rows, *(h.candidate.rows for h in earlier)], axis=0)
        assert self.rows.fitted is not None
        like_parts = partial(skill_in_like_parts, plan, self.rows.fitted, sample, candidate, outside)
        if not plan.task.has_classes:
            return holdout.weak_skill(like_parts)
        mistakes = holdout.many_mistakes(
            partial(mistakes_in_like_rows, plan, sample, candidate.rows, outside)
        )
        # Being mostly wrong is the plainest thing to tell, but a lack of skill is the cause of a poor rate.
        if mistakes and mistakes.metric == "accuracy":
            return mistakes
        if mistakes and not plan.models[-1].score_kind and holdout.is_narrow(like_parts):
            mistakes = None  # labels cannot show that these rows lie near the threshold
        return holdout.weak_skill(like_parts) or mistakes

    def _measured(
        self, hypotheses: Sequence[Hypothesis], sides: Callable[[Batch, int], Indexes]
    ) -> tuple[MeasuredGroup, list[list[MeasuredGroup | None]]]:
        """All the rows and, for each hypothesis, those inside it and those outside it."""
        columns = tuple(SlicePlan(str(h.place), "category", _SIDES) for h in hypotheses)
        sliced = partial(_sliced, [h.place for h in hypotheses], sides)
        population = self.rows.changed(sliced, slices=columns)
        parts = {(part.column, part.value): part.measured for part in population.every_slice}
        return population.whole, [[parts.get((c.column, side)) for side in _SIDES[:2]] for c in columns]

    def _described(self, chosen: dict[Hypothesis, Confirmed], truth: Truth) -> list[Segment]:
        """On all the rows, as a reader who filters the file will find them."""
        imbalance, segments = self.rows.plan.task.imbalance(truth), []
        whole, sides = self._measured(list(chosen), partial(_all_sides, [h.place for h in chosen]))
        for (hypothesis, confirmed), (inside, outside) in zip(chosen.items(), sides, strict=True):
            assert inside and outside
            ours, everyone = inside.models[-1], whole.models[-1]
            other = inside.models[0] if hypothesis.against_reference else outside.models[-1]
            segments.append(
                Segment(
                    conditions=hypothesis.candidate.conditions,
                    rows=ours.rows,
                    share=_weight(ours) / _weight(everyone),
                    metric=confirmed.metric,
                    metrics=ours.metrics(imbalance),
                    reference=other.model.name if hypothesis.against_reference else None,
                    others=other.metrics(imbalance),
                    other_rows=other.rows,
                    burden=_burden(ours, everyone),
                    confirmation=confirmed.confirmation,
                )
            )
        return segments


def _of_models(models: Sequence[int], batch: Batch) -> Batch:
    return replace(batch, outputs=tuple(batch.outputs[at] for at in models))


def _unsearched_sides(earlier: list[int], batch: Batch, place: int) -> Indexes:
    segments = batch.columns["segments"]
    used = batch.columns["reserved"] | segments[:, earlier].any(axis=1)
    return np.select([used, segments[:, place]], [_LEFT_OUT, _INSIDE], _OUTSIDE)


def _all_sides(chosen: list[int], batch: Batch, place: int) -> Indexes:
    """Beside rows that include a worse segment, a weak one might look strong."""
    segments = batch.columns["segments"]
    return np.select([segments[:, place], segments[:, chosen].any(axis=1)], [_INSIDE, _LEFT_OUT], _OUTSIDE)


def _sliced(places: Sequence[int], sides: Callable[[Batch, int], Indexes], batch: Batch) -> Batch:
    return replace(batch, slices=tuple(sides(batch, place) for place in places))


def _weight(measured: Measured) -> float:
    if measured.matrix:
        return float(measured.matrix.weight.actual.sum())
    moments = measured.tally[loss_moments]
    assert moments is not None
    return moments.weight


def _burden(inside: Measured, everyone: Measured) -> Burden | None:
    part, total = (model.plan.task.burden(model) for model in (inside, everyone))
    if part is None or total is None or not 0 < total[1] < math.inf:
        return None
    return Burden(kind=part[0], share=min(part[1] / total[1], 1))
