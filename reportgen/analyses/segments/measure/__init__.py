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

from reportgen.analyses.segments.measure.steps import find_segments
from reportgen.analyses.segments.record import SegmentSearch, WeakSegment
from reportgen.engine.features import Analysis
from reportgen.engine.population import Population
from reportgen.engine.rules.rule import TOO_LITTLE, Judgement, Passed, Skipped, model_rule
from reportgen.options import Options
from reportgen.result import ModelResult, Result

_LARGE_SHARE = 0.2


@model_rule
def weak_segment(model: ModelResult, result: Result) -> Judgement:
    """A [segment](segments.md) found among the features is clearly worse on rows that did not choose it.

    That is worse than the other rows or, for a challenger, worse than the reference there, which makes a win
    a `trade_off`.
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
    search = population.noticed(SegmentSearch)
    assert search is not None
    search, by_model = find_segments(population, population.truth(options), search)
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
