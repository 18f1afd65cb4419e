"""The fields of the Result that describe a regression's baseline, its intervals and its course over time."""

import math
from functools import partial
from typing import Any

import numpy as np

from reportgen.analyses.forecast.measure.rules import loses_to_baseline, narrow_intervals
from reportgen.analyses.forecast.measure.timeline import Lines, Timeline, UnnamedDates, tally_courses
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
    sums = sample.fold(partial(tally_courses, timeline, points, stretches))
    middles, courses = _middles(timeline, stretches), {}
    for measured, by_point, by_stretch, by_series in zip(
        sample.whole.models, sums.by_point, sums.by_stretch, sums.by_series, strict=True
    ):
        has_bounds = "interval_width" in measured.estimates and by_point["rows"].max() == 1
        ends = [_means(by_point, end).tolist() for end in ("low", "high") if has_bounds]
        courses[measured.model.name] = Course(
            predicted=_means(by_point, "predicted").tolist(),
            bounds=list(zip(*ends, strict=True)),
            stretches=[_stretch(by_stretch, at, time) for at, time in enumerate(middles)],
            series=_series(by_series, timeline.series),
        )
    return Forecast(
        dated=timeline.dated,
        series=int(np.count_nonzero(sums.by_series[0]["rows"])),
        blocks=timeline.blocks,
        short=timeline.short,
        times_per_point=per_point,
        times=_middles(timeline, points),
        actual=_means(sums.by_point[0], "truth").tolist(),
        models=courses,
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


def _stretch(lines: Lines, at: int, time: float) -> Stretch:
    mean = {name: float(_means(lines, name)[at]) for name in lines}
    found = Stretch(time=time, rmse=mean["squared"] ** 0.5, baseline=mean["baseline_squared"] ** 0.5)
    if "covered" not in mean:
        return found
    return found.model_copy(update={"coverage": mean["covered"], "width": mean["high"] - mean["low"]})


def _series(lines: Lines, names: tuple[str, ...]) -> SeriesCounts | None:
    rows, ours, theirs = lines["rows"], _means(lines, "squared"), _means(lines, "baseline_squared")
    if np.count_nonzero(rows) < 2:
        return None
    # A few rows, or a series that never moves, would head the list whatever the model did.
    fewest = np.clip(np.median(rows[rows > 0]), FEWEST_ROWS, FEWEST_PAIRS)
    telling = np.flatnonzero((rows >= fewest) & (theirs > 0))
    worst = telling[np.argsort(-(ours[telling] / theirs[telling]).round(12), kind="stable")[:_WORST_SERIES]]
    differs = ~np.isclose(ours, theirs, rtol=1e-9, atol=0)
    return SeriesCounts(
        better=int(np.count_nonzero(differs & (ours < theirs))),
        worse=int(np.count_nonzero(differs & (ours > theirs))),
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
    for measured in population.whole.models:
        if (width := measured.estimate("interval_width")) and width.value < 0:
            raise InputError("The low end of --interval lies above its high end. Give LOW,HIGH.", "interval")
    given = Baseline(column=options.baseline) if options.baseline else None
    update: dict[str, Any] = {"interval_level": options.level, "baseline": given}
    if unnamed := population.noticed(UnnamedDates):
        update["date_column"] = unnamed.column
    if timeline := population.noticed(Timeline):
        update |= {"baseline": given or timeline.baseline, "period": timeline.period}
        update["forecast"] = _forecast(population, timeline)
        if timeline.blocks:  # they are no clusters of the user's
            update["clusters"] = None
    return result.model_copy(update=update)


ANALYSIS = Analysis(applies=_applies, measure=_measure, rules=(loses_to_baseline, narrow_intervals))
