"""The steps in which time passes, and each row's last known value.

Rows come sorted by series and then by time, and no series has a time twice.
"""

from collections.abc import Iterable
from dataclasses import dataclass

import numpy as np

from reportgen.loading.cells.times import DAY, Times
from reportgen.records.truth import TimeUnit
from reportgen.tallies.rows import Floats, Indexes

_WEEK = 7 * DAY

_UNITS: dict[TimeUnit, int] = {"week": _WEEK, "day": DAY, "hour": 3600, "minute": 60}

_SEASONS = (DAY, _WEEK, 52 * _WEEK)

_UNDATED_SEASONS = (4, 7, 12, 24, 52)
"""Plain numbers may count quarters, days, months, hours or weeks."""


@dataclass(frozen=True)
class Steps:
    numbers: Indexes
    """Each row's step, from 0."""
    length: int = 1
    unit: TimeUnit = "step"
    seasons: tuple[int, ...] = ()
    """After how many steps the values may repeat."""


def steps_of(times: Times, series: Indexes) -> Steps:
    """By the calendar where the rows keep to one. Otherwise each row of a series is its next step."""
    values, follows = times.values, series[1:] == series[:-1]
    gaps = np.diff(values)[follows]
    if len(gaps) and not times.dated:
        ranks = np.unique(values, return_inverse=True)[1]
        if _usual_gap(np.diff(ranks)[follows].astype(float)) == 1:
            return Steps(ranks, seasons=_UNDATED_SEASONS)
    elif len(gaps) and gaps.min() >= 26 * DAY and (gaps % _WEEK).any():
        months = values.astype("datetime64[s]").astype("datetime64[M]").astype(np.int64)
        if length := _usual_gap(np.diff(months)[follows].astype(float)):
            return Steps(
                (months - months.min()) // int(length), int(length), "month", _in_steps([12], length)
            )
    elif len(gaps) and (length := _usual_gap(gaps)) >= 1:
        return _by_the_clock(values, length)
    return Steps(np.arange(len(values)))


def _usual_gap(gaps: Floats) -> float:
    """The commonest, or 0 if the others are no multiples of it."""
    lengths, counts = np.unique(gaps, return_counts=True)
    usual = float(lengths[counts.argmax()])
    is_regular = usual and counts.max() >= 0.25 * len(gaps) and np.mean(gaps % usual == 0) >= 0.9
    return usual if is_regular else 0.0


def _by_the_clock(seconds: Floats, length: float) -> Steps:
    """A time of the week that never occurs, such as a market's weekend, is no step."""
    slots = np.floor((seconds - seconds.min()) / length + 0.5).astype(np.int64)
    if _WEEK % length == 0 and slots.max() >= (per_week := round(_WEEK / length)):
        occurring, places = np.unique(slots % per_week, return_inverse=True)
        if len(occurring) < per_week:
            per_day = int(np.bincount((occurring * length + seconds.min()).astype(np.int64) // DAY % 7).max())
            seasons = _in_steps([per_day, len(occurring)], 1)
            return Steps(slots // per_week * len(occurring) + places, seasons=seasons)
    seasons = _in_steps(_SEASONS, length)
    units = (
        Steps(slots, round(length / size), unit, seasons)
        for unit, size in _UNITS.items()
        if length % size == 0
    )
    return next(units, Steps(slots, seasons=seasons))


def _in_steps(seasons: Iterable[int], length: float) -> tuple[int, ...]:
    return tuple(round(season / length) for season in seasons if season > length and season % length == 0)


def last_known(steps: Indexes, series: Indexes, lag: int) -> Indexes:
    """For each row, the newest of its series that is at least `lag` steps old, or -1."""
    if lag == 1:
        found = np.arange(len(steps)) - 1
    else:
        keys = series.astype(np.int64) * (int(steps.max()) + 1) + steps
        found = keys.searchsorted(keys - lag, side="right") - 1
    return np.where(series[found] == series, found, -1)
