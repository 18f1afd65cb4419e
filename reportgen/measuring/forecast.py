"""The fields of the Result that describe a regression's baseline, its intervals and its course over time."""

import math
from functools import partial
from typing import Any

import numpy as np

from reportgen.config import Options
from reportgen.errors import InputError
from reportgen.measuring.measurement import Measurement
from reportgen.result.forecast import Baseline, Course, Forecast, SeriesCounts, SeriesError, Stretch
from reportgen.result.profile import FEWEST_ROWS
from reportgen.statistics.means import FEWEST_PAIRS
from reportgen.tallies.rows import Floats, Indexes
from reportgen.tallies.timeline import Lines, Timeline, tally_courses

_MOST_POINTS, _MOST_STRETCHES, _WORST_SERIES = 200, 12, 5
_WEEK = 7 * 86_400


def describe_forecast(sample: Measurement, timeline: Timeline | None, options: Options) -> dict[str, Any]:
    for measured in sample.whole.models:
        if measured.intervals and measured.intervals.mean("width") < 0:
            raise InputError("The low end of --interval lies above its high end. Give LOW,HIGH.", "interval")
    given = Baseline(column=options.baseline) if options.baseline else None
    found: dict[str, Any] = {"interval_level": options.level, "baseline": given}
    if timeline is None:
        return found
    found |= {"baseline": given or timeline.baseline, "period": timeline.period}
    if timeline.blocks:  # they are no clusters of the user's
        found["clusters"] = None
    return found | {"forecast": _forecast(sample, timeline)}


def _forecast(sample: Measurement, timeline: Timeline) -> Forecast:
    order, per_point = np.arange(len(timeline.times)), _times_per_point(timeline)
    # The last point takes the remainder, which alone would stand out as a part of a week does.
    points = np.minimum(order // per_point, len(order) // per_point - 1)
    stretches = order * min(_MOST_STRETCHES, len(order)) // len(order)
    sums = sample.rows.fold(partial(tally_courses, timeline, points, stretches))
    middles, courses = _middles(timeline, stretches), {}
    for measured, by_point, by_stretch, by_series in zip(
        sample.whole.models, sums.by_point, sums.by_stretch, sums.by_series, strict=True
    ):
        has_bounds = measured.intervals and by_point["rows"].max() == 1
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
