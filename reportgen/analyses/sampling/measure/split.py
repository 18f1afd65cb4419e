"""The parts of a split side by side, and the held-out rows against the training rows."""

import math
from collections.abc import Callable, Collection, Iterator
from functools import partial

from reportgen.analyses.sampling.record import Level, Split, SplitPart
from reportgen.engine.groups import contrast
from reportgen.engine.measured import Measured
from reportgen.engine.metric import plain_metric
from reportgen.engine.population import Population
from reportgen.statistics.distributions import Z95
from reportgen.statistics.estimate import Estimate, Interval
from reportgen.statistics.intervals import margins_of_error
from reportgen.statistics.significance import Test

Levels = Callable[[Measured], dict[str | None, Estimate]]


def describe_split(every: Population, held_out_parts: Collection[str], held_out: Population) -> Split:
    """`every` part's rows, sliced by the parts."""
    task = every.plan.task
    parts = []
    for part in every.slices:
        levels = [*part.measured.models[0].estimated(task.truth_levels).values()]
        level = levels[0].linear(offset=every.scales.centre) if len(levels) == 1 else None
        parts.append(
            SplitPart(
                name=part.value.value,
                held_out=part.value.value in held_out_parts,
                rows=part.measured.models[0].rows,
                truth=plain_metric(level, "zero") if level else None,
                metrics={measured.model.name: measured.metrics(None) for measured in part.measured.models},
            )
        )
    split = Split(column=every.plan.slices[0].column, parts=sorted(parts, key=lambda part: part.held_out))
    others = [part for part in every.slices if part.value.value not in held_out_parts]
    if not others:
        return split
    training = max(
        others, key=lambda p: (p.value.value.lower().startswith("train"), p.measured.models[0].rows)
    )
    pairs = list(zip(held_out.whole.models, training.measured.models, strict=True))
    centres = held_out.scales.centre, every.scales.centre
    levels_found = [*_levels(None, task.truth_levels, *pairs[0], centres)]
    gaps = {}
    for ours, theirs in pairs:
        levels_found += _levels(ours.model.name, task.output_levels, ours, theirs, centres)
        first, second = ours.estimate(ours.skill_metric), theirs.estimate(ours.skill_metric)
        if first and second and (test := _unpaired(first, second)):
            gaps[ours.model.name] = test.judged(task.declared[ours.skill_metric].better, len(pairs))
    return split.model_copy(update={"training": training.value.value, "gaps": gaps, "levels": levels_found})


def _levels(
    model: str | None, levels: Levels, ours: Measured, theirs: Measured, centres: tuple[float, float]
) -> Iterator[Level]:
    first, second = ours.estimated(levels), theirs.estimated(levels)
    tests = len(first) * (len(ours.plan.models) + 1)
    for label in first:
        held, trained = first[label].linear(offset=centres[0]), second[label].linear(offset=centres[1])
        if test := _unpaired(held, trained):
            spread = sum(margins_of_error(trained, Z95)) / (2 * Z95) * math.sqrt(theirs.rows)
            judged = test.judged("higher", tests).model_dump()
            yield Level(
                model=model, label=label, value=held.value, training=trained.value, spread=spread, **judged
            )


def _unpaired(first: Estimate, second: Estimate) -> Test | None:
    """The two were dealt into buckets apart, so each range is widened by itself."""
    widened = [Estimate(each.value, partial(_range_of, each)) for each in (first, second)]
    found = contrast(widened[0], widened[1])
    return found.test if found else None


def _range_of(estimate: Estimate, z: float) -> Interval:
    return estimate.interval(z) or (-math.inf, math.inf)
