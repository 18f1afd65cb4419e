"""From the rows with their features to each model's confirmed segments."""

from collections.abc import Sequence
from dataclasses import replace
from functools import partial

import numpy as np

from reportgen.analyses.segments.measure.conditions import binned, meets
from reportgen.analyses.segments.measure.examining import Examination, Hypothesis
from reportgen.analyses.segments.measure.halves import Batches, Halves
from reportgen.analyses.segments.measure.judging import FEWEST_ROWS
from reportgen.analyses.segments.measure.power import findable_share
from reportgen.analyses.segments.measure.search import SMALLEST_SHARE, candidates
from reportgen.analyses.segments.measure.signals import loss_signal, weakness_signals
from reportgen.analyses.segments.record import Condition, Segment, SegmentSearch
from reportgen.engine.population import Population
from reportgen.records.truth import Truth
from reportgen.tallies.batches import joined
from reportgen.tallies.rows import Batch, InMemory, Plan

_KEPT_BYTES = 160_000_000
"""Within this, the features are read only once more to confirm and describe every candidate."""
_BATCH_ROWS = 125_000


def find_segments(
    whole: Population, truth: Truth, search: SegmentSearch
) -> tuple[SegmentSearch, list[list[Segment]]]:
    """`search` names the features, and comes back completed."""
    rows, halves = whole.with_features(), Halves.of(whole)
    plan, total = replace(rows.plan, slices=()), whole.whole.models[0].rows
    drawn = rows.fold(halves.sample) if search.features else Batches([])
    searched, confirming = sum(len(part.truth) for part in drawn.parts), total - drawn.reserved
    if min(searched, confirming) < 2 * FEWEST_ROWS:
        return search, [[] for _ in plan.models]
    sample = joined(drawn.parts)
    hypotheses = _hypotheses(plan, sample)
    marked = rows.changed(partial(_marked, halves, [h.candidate.conditions for h in hypotheses]), slices=())
    if hypotheses and total * (_bytes_per_row(plan) + len(hypotheses)) <= _KEPT_BYTES:
        marked = Population(InMemory(plan, _larger(marked.fold(_kept).parts)), plan)
    by_model = [
        Examination.of(marked, whole.scales, sample, index, len(hypotheses)).segments(
            [h for h in hypotheses if h.model == index], truth
        )
        for index in range(len(plan.models))
    ]
    shares = {
        model.model.name: findable_share(model, truth, halves, whole.scales.clusters)
        for model in whole.whole.models
    }
    findable = {name: share for name, share in shares.items() if share}
    counts = {"searched_rows": searched, "confirming_rows": confirming, "findable": findable}
    return search.model_copy(update=counts), by_model


def _hypotheses(plan: Plan, sample: Batch) -> list[Hypothesis]:
    fewest = max(FEWEST_ROWS, round(SMALLEST_SHARE * len(sample.truth)))
    features = [binned(name, values, fewest) for name, values in sample.features.items()]
    hypotheses: dict[object, Hypothesis] = {}
    for index in range(len(plan.models)):
        signals = [(signal, False) for signal in weakness_signals(plan, sample, index)]
        if index:
            signals.append((loss_signal(plan, sample, index), True))
        for signal, against_reference in signals:
            for candidate in candidates(features, signal, fewest):
                key = index, against_reference, candidate.rows.tobytes()
                hypotheses.setdefault(key, Hypothesis(candidate, index, against_reference, len(hypotheses)))
    return list(hypotheses.values())


def _marked(halves: Halves, segments: Sequence[Sequence[Condition]], batch: Batch) -> Batch:
    """With the columns `reserved` and `segments` in place of the features."""
    marked = halves.marked(batch)
    inside = np.column_stack([meets(marked.features, conditions) for conditions in segments])
    return replace(marked, features={}, slices=(), columns={**marked.columns, "segments": inside})


def _bytes_per_row(plan: Plan) -> int:
    """At most: the truth, count and weight, the further columns, and each model's label and scores."""
    outputs = sum(1 + plan.task.score_columns(plan, model) for model in plan.models)
    return 8 * (3 + len(plan.columns) + outputs)


def _larger(batches: Sequence[Batch]) -> list[Batch]:
    """Those that carried many features are small, and each costs a sum of tallies in every pass."""
    step = max(_BATCH_ROWS // max(len(batch.truth) for batch in batches), 1)
    return [joined(batches[start : start + step]) for start in range(0, len(batches), step)]


def _kept(batch: Batch) -> Batches:
    return Batches([batch])
