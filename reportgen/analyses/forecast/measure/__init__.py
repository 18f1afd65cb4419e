"""The fields of the Result that describe a regression's baseline, its intervals and its course over time."""

import math
from functools import partial
from typing import Any

import numpy as np

from reportgen.analyses.forecast.measure.rules import loses_across_series, loses_to_baseline, narrow_intervals
from reportgen.analyses.forecast.measure.timeline import (
    AssumedLevel,
    Courses,
    Lines,
    Timeline,
    UnnamedDates,
    tally_courses,
)
from reportgen.analyses.forecast.record import Course, Forecast, SeriesCounts, SeriesError, Stretch
from reportgen.engine.features import Analysis
from reportgen.engine.population import Population
from reportgen.errors import InputError
from reportgen.options import Options
from reportgen.options.declaration import flag
from reportgen.records.source import FEWEST_ROWS
from reportgen.records.truth import Baseline
from reportgen.result import Result
from reportgen.statistics.means import FEWEST_PAIRS
from reportgen.tallies.rows import Floats, Indexes, Plan

_MOST_POINTS, _MOST_STRETCHES, _WORST_SERIES = 200, 12, 5

_WEEK = 7 * 86_400


def _forecast(sample: Population, timeline: Timeline) -> Forecast:
    order, per_point = np.arange(len(timeline.times)), _times_per_point(timeline)
    # The last point takes the remainder, which alone would stand out as a part of a week does.
    points = np.minimum(order // per_point, len(order) // per_point - 1)
    stretches = order * min(_MOST_STRETCHES, len(order)) // len(order)
    sums = sample.fold(partial(tally_courses, timeline, points, stretches, sample.scales.centre))
    middles = _middles(timeline, stretches)
    return Forecast(
        dated=timeline.dated,
        series=int(np.count_nonzero(sums.by_series[0]["rows"])),
        blocks=timeline.blocks,
        blocks_are_series=timeline.blocks_are_series,
        short=timeline.short,
        times_per_point=per_point,
        times=_middles(timeline, points),
        actual=_means(sums.by_point[0], "truth").tolist(),
        models={
            model.name: _course(sums, at, middles, timeline) for at, model in enumerate(sample.plan.models)
        },
        total=timeline.total,
        backtest=timeline.backtest,
        assumed_level=sample.noticed(AssumedLevel) is not None,
    )


def _course(sums: Courses, model: int, middles: list[float], timeline: Timeline) -> Course:
    by_point, backtest = sums.by_point[model], timeline.backtest
    has_bounds = "low" in by_point and by_point["rows"].max() == 1
    ends = [_means(by_point, end).tolist() for end in ("low", "high")] if has_bounds else []
    return Course(
        predicted=_means(by_point, "predicted").tolist(),
        bounds=list(zip(*ends, strict=True)),
        stretches=_stretches(sums.by_stretch[model], middles),
        series=_series(sums.by_series[model], sums.by_series[0], timeline.series),
        by_horizon=_stretches(sums.by_horizon[model], backtest.horizons)
        if sums.by_horizon and backtest
        else [],
    )


def _times_per_point(timeline: Timeline) -> int:
    """Whole weeks where that is not far off, or the weekly rhythm would show as a false wave."""
    times = timeline.times
    least = math.ceil(len(times) / _MOST_POINTS)
    per_week = int(times.searchsorted(times[0] + _WEEK)) if timeline.dated else 1
    return math.ceil(least / per_week) * per_week if least > 1 and per_week <= 4 * least else least


def _middles(timeline: Timeline, places: Indexes) -> list[float]:
    middles: list[float] = (np.bincount(places, timeline.times) / np.bincount(places)).tolist()
    return middles


def _means(lines: Lines, name: str) -> Floats:
    return lines[name] / np.where(lines["weight"] > 0, lines["weight"], 1)


def _stretches(lines: Lines, times: list[float]) -> list[Stretch]:
    means = {name: _means(lines, name).tolist() for name in lines}
    return [
        Stretch(
            time=time,
            rmse=means["squared"][at] ** 0.5,
            baseline=means["baseline_squared"][at] ** 0.5,
            coverage=means["covered"][at] if "covered" in means else None,
            width=means["width"][at] if "width" in means else None,
        )
        for at, time in enumerate(times)
    ]


def _fewer_and_more(ours: Floats, theirs: Floats) -> tuple[int, int]:
    differs = ~np.isclose(ours, theirs, rtol=1e-9, atol=0)
    return int(np.count_nonzero(differs & (ours < theirs))), int(np.count_nonzero(differs & (ours > theirs)))


def _series(lines: Lines, reference: Lines, names: tuple[str, ...]) -> SeriesCounts | None:
    rows, ours, theirs = lines["rows"], _means(lines, "squared"), _means(lines, "baseline_squared")
    if np.count_nonzero(rows) < 2:
        return None
    # A few rows, or a series that never moves, would head the list whatever the model did. So those are
    # listed only where they alone lose.
    fewest = np.clip(np.median(rows[rows > 0]), FEWEST_ROWS, FEWEST_PAIRS)
    is_listed, loses = (rows >= fewest) & (theirs > 0), ours > theirs * (1 + 1e-9)
    if not (is_listed & loses).any():
        is_listed |= loses & (rows >= FEWEST_ROWS)
    listed = np.flatnonzero(is_listed)
    gains = np.divide(theirs, ours, out=np.full(len(rows), np.inf), where=ours > 0)
    worst = listed[np.argsort(gains[listed].round(12), kind="stable")[:_WORST_SERIES]]
    better, worse = _fewer_and_more(ours, theirs)
    ahead, behind = _fewer_and_more(ours, _means(reference, "squared"))
    return SeriesCounts(
        better=better,
        worse=worse,
        ahead_of_reference=ahead,
        behind_reference=behind,
        worst=[
            SeriesError(
                name=names[at], rows=round(rows[at]), rmse=ours[at] ** 0.5, baseline=theirs[at] ** 0.5
            )
            for at in worst
        ],
    )


def _applies(plan: Plan, options: Options) -> bool:
    for name in ("time", "baseline", "interval"):
        if getattr(options, name) and plan.task.reads != "numbers":
            remedy = "If the values are quantities, add --task regression."
            raise InputError(
                f"{flag(name)} is for regression, and this task is {plan.task.name}. {remedy}", name
            )
    return plan.task.reads == "numbers"


def _measure(population: Population, result: Result, options: Options) -> Result:
    for model in result.models:
        if (
            model.residuals
            and model.residuals.crossed_intervals
            and not model.metrics["interval_width"].value
        ):
            raise InputError("The low end of --interval lies above its high end. Give LOW,HIGH.", "interval")
    given = Baseline(column=options.baseline) if options.baseline else None
    update: dict[str, Any] = {"interval_level": options.level, "baseline": given}
    if unnamed := population.noticed(UnnamedDates):
        update |= {"date_column": unnamed.column, "date_blocks": unnamed.blocks}
        if unnamed.blocks:  # they are no clusters of the user's
            update["clusters"] = None
    if timeline := population.noticed(Timeline):
        update |= {"baseline": given or timeline.baseline, "period": timeline.period}
        update["forecast"] = _forecast(population, timeline)
        if timeline.blocks:
            update["clusters"] = None
    return result.model_copy(update=update)


ANALYSIS = Analysis(
    applies=_applies,
    measure=_measure,
    rules=(loses_to_baseline, narrow_intervals),
    challenges=(loses_across_series,),
)
