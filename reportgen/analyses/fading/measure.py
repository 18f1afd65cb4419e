"""The newest tenth, fifth and three tenths of the rows, each against the rows before."""

import datetime
import math
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from functools import partial
from itertools import product

import numpy as np

from reportgen.analyses.fading.record import Course, Fading
from reportgen.engine.features import Analysis
from reportgen.engine.groups import Contrast, least_gap, least_rate_gap, slice_gap
from reportgen.engine.measured import Measured, MeasuredSlice, by_column
from reportgen.engine.population import Population
from reportgen.engine.rules.rule import Judgement, Passed, model_rule
from reportgen.options import Options
from reportgen.records.measures import Metric
from reportgen.result import ModelResult, Result
from reportgen.statistics.estimate import Estimate
from reportgen.tallies.rows import Batch, Floats, Indexes, Rows, SlicePlan, SliceValue

_PERIODS, _FEWEST_PERIODS, _MOST_NEW = 10, 4, 3

_LEAST_ROWS = 200

_RATES = ("recall", "false_positive_rate")

_BEYOND_THE_SWINGS = 3
"""Standard errors, as the earlier periods vary among themselves."""

_MATERIAL = 3
"""Times the least gap between slices."""

_DAY, _EPOCH = 86_400, datetime.date(1970, 1, 1)


@dataclass(frozen=True)
class Dated:
    column: str
    rows: Rows
    """Their batches have the column `day`."""


def _days(batch: Batch) -> Floats:
    days: Floats = batch.columns["day"] if "day" in batch.columns else batch.columns["time"] // _DAY
    return days


def _list_days(batch: Batch) -> list[Floats]:
    return [_days(batch)]


def _in_periods(starts: Floats, cuts: Sequence[int], batch: Batch) -> Batch:
    periods: Indexes = starts.searchsorted(_days(batch), side="right") - 1
    return replace(batch, slices=(periods, *((periods >= cut).astype(np.int64) for cut in cuts)))


def _dated(population: Population, result: Result) -> tuple[Population, str] | None:
    """Blocks of time are no clusters here: the swings between periods take their place."""
    if dated := population.noticed(Dated):
        population, column = replace(population, rows=dated.rows), dated.column
    elif result.forecast and result.forecast.dated:
        column = result.source.setting("time")
    else:
        return None
    has_blocks = "time" in population.plan.columns and not result.source.setting("cluster")
    return _unclustered(population) if has_blocks else population.with_scales(None), column


def _unclustered(population: Population) -> Population:
    plan = replace(population.plan, columns=population.plan.columns - {"cluster"})
    return replace(population, plan=plan).with_scales(None)


def _sliced(dated: Population, starts: Floats, cuts: Sequence[int]) -> list[list[MeasuredSlice]]:
    """The periods, and then for each cut the rows before it and from it on."""
    plans = tuple(
        SlicePlan(str(place), "category", tuple(SliceValue(str(value)) for value in range(size)))
        for place, size in enumerate([len(starts), *(2 for _ in cuts)])
    )
    return list(
        by_column(dated.changed(partial(_in_periods, starts, cuts), slices=plans).every_slice).values()
    )


def _may_have_fallen(periods: Sequence[Measured], skill: str, cuts: Sequence[int]) -> bool:
    """A look at the periods' bare values, which spares most reports the tests."""
    task = periods[0].plan.task
    declared = [task.declared[name] for name in (skill, *(_RATES if task.has_positive else ()))]
    estimates = [period.estimates_of(declared) for period in periods]
    for metric, cut in product(declared, cuts):
        found = [own.get(metric.name) for own in estimates]
        earlier, newest = (
            [each.value for each in part if isinstance(each, Estimate)] for part in (found[:cut], found[cut:])
        )
        if len(earlier) < _FEWEST_PERIODS - 1 or not newest:
            return True
        loss = (np.mean(newest) - np.mean(earlier)) * (-1 if metric.better == "higher" else 1)
        error = np.std(earlier, ddof=1) * math.sqrt(1 / len(earlier) + 1 / len(newest))
        if loss > max(0.8 * _BEYOND_THE_SWINGS * error, 0.01 * abs(np.mean(earlier))):
            return True
    return False


def _measure(population: Population, result: Result, options: Options) -> Result:
    if result.rows < _LEAST_ROWS or not (found := _dated(population, result)):
        return result
    dated, column = found
    days = np.sort(np.concatenate(dated.fold(_list_days)))
    starts = np.unique(days[np.arange(_PERIODS) * len(days) // _PERIODS])
    if len(starts) < _FEWEST_PERIODS:
        return result
    cuts = range(len(starts) - 1, max(len(starts) - _MOST_NEW, _FEWEST_PERIODS - 1) - 1, -1)
    (bare,) = _sliced(_unclustered(dated), starts, ())
    if not any(
        _may_have_fallen([part.measured.models[index] for part in bare], model.skill_metric, cuts)
        for index, model in enumerate(result.models)
    ):
        steady = [
            model.model_copy(update={"course": Course(column=column, metric=model.skill_metric)})
            for model in result.models
        ]
        return result.model_copy(update={"models": steady})
    periods, *halves = _sliced(dated, starts, cuts)
    middles = [_date(np.median(own)) for own in np.split(days, days.searchsorted(starts[1:]))]
    sides = [
        _Sides(_date(starts[cut]), periods[:cut], periods[-1], *pair)
        for cut, pair in zip(cuts, halves, strict=True)
    ]
    models = []
    for index, model in enumerate(result.models):
        falls = [fall for each in sides for fall in _falls(each, index, column, len(sides))]
        _, fading, newest = max(falls, key=lambda fall: fall[0], default=(0, None, None))
        name = fading.metric if fading else model.skill_metric
        values = [_metric(part.measured.models[index], name) for part in periods]
        course = Course(column=column, metric=name, middles=middles, values=values, fading=fading)
        challenged = {"newest": _comparable(newest)} if newest else {}
        models.append(
            model.model_copy(update={"course": course, "challenged": model.challenged | challenged})
        )
    return result.model_copy(update={"models": models})


def _date(day: float) -> datetime.date:
    return _EPOCH + datetime.timedelta(days=int(day))


def _metric(measured: Measured, name: str) -> Metric | None:
    estimate = measured.estimate(name)
    return measured.plan.task.declared[name].describe(estimate) if estimate else None


def _comparable(newest: Measured) -> dict[str, Metric]:
    """A total over some of the rows says nothing of a limit for all."""
    return {name: metric for name, metric in newest.metrics(None).items() if name != "cost"}


@dataclass(frozen=True)
class _Sides:
    since: datetime.date
    earlier_periods: list[MeasuredSlice]
    last: MeasuredSlice
    earlier: MeasuredSlice
    newest: MeasuredSlice


def _falls(sides: _Sides, index: int, column: str, tries: int) -> Iterator[tuple[float, Fading, Measured]]:
    """Each with its rank: the skill metric first, and then the clearest."""
    if sides.newest.too_small or sides.earlier.too_small:
        return
    models = sides.newest.measured.models
    earlier, newest = sides.earlier.measured.models[index], models[index]
    task, contrasts = newest.plan.task, newest.plan.task.contrasts([earlier, newest])[1]
    if (second := task.second_opinion) and not _is_worse(_metric(newest, second), _metric(earlier, second)):
        return
    for name, contrast in contrasts.items():
        is_skill, better = name == newest.skill_metric, task.declared[name].better
        gap = slice_gap(contrast, better, tries * len(models) * (1 if is_skill else len(contrasts)))
        now, before = _metric(newest, name), _metric(earlier, name)
        if not (now and before and gap.verdict == "worse" and (is_skill or gap.beyond_base_rate)):
            continue
        if not (_is_material(now, before, is_skill) and _stands_out(contrast, name, sides, index)):
            continue
        theirs = models[0].estimate(name)
        fading = Fading(
            column=column,
            since=sides.since,
            metric=name,
            value=now.defined,
            earlier=contrast.others,
            has_skill=not any(
                _is_useless(own, earlier) for own in (newest, sides.last.measured.models[index])
            ),
            trails_reference=bool(
                theirs and (now.defined - theirs.value) * (1 if better == "higher" else -1) < 0
            ),
        )
        clearness = abs(contrast.test.gap.value) / ((gap.high or 0.0) - (gap.low or 0.0) or 1.0)
        yield math.atan(clearness) + 2 * is_skill, fading, newest


def _is_worse(now: Metric | None, before: Metric | None) -> bool:
    """Or undefined, and so no objection."""
    if now is None or before is None:
        return True
    loss = (now.defined - before.defined) * (-1 if now.better == "higher" else 1)
    return loss >= least_gap(before, before.defined, _MATERIAL)


def _is_useless(newest: Measured, earlier: Measured) -> bool:
    """It is not clearly better than its baseline, and has lost two thirds of its lead over that."""
    task, metrics = newest.plan.task, newest.metrics(None)
    if not task.has_truth or task.beats_baseline(newest, metrics):
        return False
    name = task.skill_score(newest.skill_metric, metrics)
    now, before = metrics[name], _metric(earlier, name)
    if not before or now.value is None or now.baseline is None or before.baseline is None:
        return False
    return now.value - now.baseline < (before.defined - before.baseline) / 3


def _is_material(now: Metric, before: Metric, is_skill: bool) -> bool:
    """Errors that grew only as the values did are no fading."""
    if not is_skill:
        mistakes = 1 - before.defined if before.better == "higher" else before.defined
        return abs(now.defined - before.defined) >= least_rate_gap(mistakes)
    gaps = [(now.defined - before.defined, before.defined)]
    if now.better == "lower" and now.baseline and before.baseline:
        share = before.defined / before.baseline
        gaps.append((max(now.defined / now.baseline - share, 0), share))
    return all(abs(gap) >= least_gap(before, level, _MATERIAL) for gap, level in gaps)


def _stands_out(contrast: Contrast, name: str, sides: _Sides, index: int) -> bool:
    """Good and bad months alternate without any trend."""
    estimates = [part.measured.models[index].estimate(name) for part in sides.earlier_periods]
    values = [estimate.value for estimate in estimates if estimate]
    if len(values) < _FEWEST_PERIODS - 1:
        return True
    newest, earlier = (part.measured.models[index].rows for part in (sides.newest, sides.earlier))
    error = np.std(values, ddof=1) * math.sqrt((earlier / newest + 1) / len(values))
    return bool(abs(contrast.test.gap.value) >= _BEYOND_THE_SWINGS * error)


@model_rule
def fading(model: ModelResult, result: Result) -> Judgement:
    """By a column of dates, the [newest rows](sampling.md#time) are clearly worse than the earlier ones.

    It is critical if the model no longer beats its baseline there.
    """
    return (model.course.fading or Passed()) if model.course else None


ANALYSIS = Analysis(measure=_measure, only_in_production=True, rules=(fading,))
