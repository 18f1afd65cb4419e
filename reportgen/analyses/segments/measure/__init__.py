"""Weak segments: some rows suggest them, and the others confirm them.

steps.py       the steps below, in their order
halves.py      which rows are searched
signals.py     for each searched row, how much worse the model did than on rows like it
conditions.py  what may be asked of each feature
search.py      the conditions under which a signal stands out: the candidates
examining.py   the passes that measure the candidates on the other rows, and describe those that hold
judging.py     whether a candidate is clearly and materially weak there
explained.py   how weak a sound model would look there
power.py       how large a segment could have been missed
"""

from copy import copy
from dataclasses import dataclass, replace

from reportgen.analyses.segments.measure.steps import find_segments, score_keys
from reportgen.analyses.segments.record import SegmentSearch, WeakSegment
from reportgen.engine.features import Analysis
from reportgen.engine.population import Population
from reportgen.engine.rules.rule import TOO_LITTLE, Judgement, Passed, Skipped, model_rule
from reportgen.options import Options
from reportgen.result import ModelResult, Result
from reportgen.tallies.rows import Rows

_LARGE_SHARE = 0.2


@dataclass(frozen=True)
class Clustered:
    """The same rows, with a repeating id for their cluster."""

    rows: Rows


@model_rule
def weak_segment(model: ModelResult, result: Result) -> Judgement:
    """A [segment](segments.md) found among the features is clearly worse on rows that did not choose it.

    That is worse than the other rows or, for a challenger, worse than the reference there.
    """
    search = result.segment_search
    if search is None:
        return None
    if not search.features:
        return Skipped("no_usable_features")
    evidence = [
        WeakSegment(
            conditions=segment.conditions,
            rows=segment.rows,
            metric=segment.metric,
            value=segment.metrics[segment.metric].defined,
            others=segment.others[segment.metric].value,
            reference=segment.reference,
        )
        for segment in model.segments
    ]
    return evidence or (TOO_LITTLE if search.findable.get(model.name, 1) > _LARGE_SHARE else Passed())


def _measure(population: Population, result: Result, options: Options) -> Result:
    """Rows that repeat are taken for clusters, or one customer's rows would confirm what they suggested."""
    search, whole = population.noticed(SegmentSearch), population
    assert search is not None
    if result.repeats and result.repeats.column is None:
        whole = population.unsliced().with_column("cluster", score_keys).with_scales(None)
    elif clustered := population.noticed(Clustered):
        whole = replace(population, rows=clustered.rows).changed(
            copy, columns=population.plan.columns | {"cluster"}
        )
        whole = whole.unsliced().with_scales(None)
    search = search.model_copy(update={"assumed_clusters": whole is not population})
    search, by_model = find_segments(whole, whole.truth(options), search)
    models = [
        model.model_copy(update={"segments": segments})
        for model, segments in zip(result.models, by_model, strict=True)
    ]
    return result.model_copy(update={"segment_search": search, "models": models})


ANALYSIS = Analysis(
    applies=lambda plan, options: bool(options.features),
    measure=_measure,
    only_in_production=True,
    rules=(weak_segment,),
)
