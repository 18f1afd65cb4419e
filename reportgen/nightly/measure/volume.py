"""Whether a night has only a small part of its usual rows."""

import datetime
import math
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import pairwise
from statistics import median_high, median_low

from reportgen.nightly.record.evidence import MissingData
from reportgen.nightly.run import Run

FEWEST_RUNS = 3

_USUAL_RUNS = 35

_SMALL_PART = 0.25

_DEVIATIONS = 3.5

_MEDIAN_STEP = 0.954
"""Between two draws from a normal distribution, in standard deviations."""

_LIKE_A_DAY_OFF = 2 / 3

_SATURDAY = 5


@dataclass(frozen=True)
class Volume:
    date: datetime.date
    """The last date that the rows cover."""
    rows: int
    lacking: bool = False
    """Whether its run found data to be missing."""


def volume_of(run: Run, *, early: bool) -> Volume | None:
    """Of the rows that were judged, or of those whose truth is not due. Unscored rows are another finding."""
    lacking = run.findings.get("missing_data") == "critical"
    if early:
        profile = run.profiles.early
        return Volume(profile.date, profile.rows, lacking) if profile and profile.rows else None
    return Volume(run.covered.last, run.rows + run.unscored, lacking) if run.rows else None


def shortfall(tonight: Volume, earlier: Sequence[Volume]) -> MissingData | None:
    """`earlier` is oldest first. A shortfall that still lasts does not become the usual."""
    nights = list(earlier)
    while nights and nights[-1].lacking:
        nights.pop()
    nights = nights[-_USUAL_RUNS:]
    if len(nights) < FEWEST_RUNS:
        return None
    weekday, by_weekday = tonight.date.weekday(), _by_weekday(nights)
    if weekday >= _SATURDAY and weekday not in by_weekday and (tonight.date - nights[0].date).days < 7:
        return None  # the first weekend
    overall = median_low(by_weekday.values())
    usual = min(overall, by_weekday.get(weekday, overall))
    steps = [abs(math.log(later.rows / first.rows)) for first, later in pairwise(nights)]
    deviation = max(median_low(steps) / _MEDIAN_STEP, usual**-0.5)
    if tonight.rows >= usual * min(_SMALL_PART, math.exp(-_DEVIATIONS * deviation)):
        return None
    # A holiday looks like the quietest day of the week, but does not last for a week.
    week = [night.rows for night in earlier[-7:]]
    if tonight.rows >= _LIKE_A_DAY_OFF * min(by_weekday.values()) and max(week) * _SMALL_PART > tonight.rows:
        return None
    return MissingData(lacking="rows", dates=[tonight.date], rows=tonight.rows, usual_rows=usual)


def _by_weekday(nights: Sequence[Volume]) -> dict[int, int]:
    """Each one's usual rows. A single short night shows no pattern."""
    days: dict[int, list[Volume]] = {}
    for night in nights:
        days.setdefault(night.date.weekday(), []).append(night)
    return {
        day: median_high(night.rows for night in own)
        for day, own in days.items()
        if len(own) > 1 or not own[0].lacking
    }
