"""Each series' true values in the order of time.

Every row with a truth belongs to it, also one without a prediction or from the training part.
"""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from reportgen.analyses.forecast.read.holding import HeldRows
from reportgen.analyses.forecast.read.steps import Steps, last_known, steps_of
from reportgen.errors import InputError, named
from reportgen.loading.cells.labels import canonical, key
from reportgen.loading.cells.times import DAY, Times, date_of
from reportgen.loading.sources.joining import shown
from reportgen.tallies.rows import Floats, Indexes

_HOUR = 3600

_MONTHS_OF_CLOCK_CHANGES, _HOURS_OF_CLOCK_CHANGES = (2, 3, 4, 9, 10, 11), (23, 0, 1, 2, 3)

_FEWEST_SUMS = 5


@dataclass(frozen=True)
class History:
    """One value for each series and time, sorted by both."""

    series: Indexes
    times: Times
    truth: Floats
    names: tuple[str, ...]
    places: Indexes
    """Each row's value, or -1 if it lacks a truth or a time."""

    @cached_property
    def steps(self) -> Steps:
        return steps_of(self.times, self.series)

    @cached_property
    def follows(self) -> Indexes:
        """The values that are not the first of their series."""
        return np.flatnonzero(self.series[1:] == self.series[:-1]) + 1

    def newest(self, places: Indexes, lag: int, cutoffs: Floats | None) -> Indexes:
        """For each place, the last value of its series that was known by then, or -1."""
        newest = last_known(self.steps.numbers, self.series, lag)[places]
        if cutoffs is None:
            return newest
        distinct, ranks = np.unique(self.times.values, return_inverse=True)
        offsets = self.series.astype(np.int64) * len(distinct)
        known = (offsets + ranks).searchsorted(offsets[places] + distinct.searchsorted(cutoffs, "right")) - 1
        return np.where(self.series[known] == self.series[places], np.minimum(newest, known), -1)

    def typical_steps(self) -> Floats | None:
        """By series, the root mean square of its changes. One that never moves takes the others' median."""
        changes = self.truth[self.follows] - self.truth[self.follows - 1]
        series, count = self.series[self.follows], len(self.names)
        squares = np.bincount(series, changes**2, count) / np.bincount(series, minlength=count).clip(1)
        sizes = np.sqrt(squares)
        return np.where(sizes > 0, sizes, np.median(sizes[sizes > 0])) if sizes.any() else None

    def total(self) -> int | None:
        """The series that is the sum of two or more others, but for rounding, at nearly all its times."""
        ranks = np.unique(self.times.values, return_inverse=True)[1]
        others = np.bincount(ranks, self.truth)[ranks] - self.truth
        telling = (self.truth != 0) & (np.bincount(ranks, self.truth != 0)[ranks] > 2)
        is_sum = np.abs(others - self.truth) <= 0.002 * np.abs(self.truth)
        values, sums, told = (
            np.bincount(self.series, each, len(self.names)) for each in (None, is_sum, is_sum & telling)
        )
        totals = np.flatnonzero((sums >= 0.9 * values) & (told >= _FEWEST_SUMS))
        return int(totals[0]) if len(totals) == 1 else None


def history_of(rows: HeldRows, times: Times, cutoffs: Times | None) -> History:
    """A time may recur under another cutoff, or when the clocks go back. Its truths are then averaged."""
    truth = rows.joined("truth")
    known = np.flatnonzero(~np.isnan(truth + times.values))
    made = np.zeros(len(truth)) if cutoffs is None else cutoffs.values
    # Names that differ only in letter case are one series, unless both have a row at the same time.
    for identify in (key, canonical):
        series, names = rows.series(identify)
        ordered = known[np.lexsort((made[known], times.values[known], series[known]))]
        recurs = (np.diff(times.values[ordered]) == 0) & (np.diff(series[ordered]) == 0)
        repeats = np.flatnonzero(recurs & (np.diff(made[ordered]) == 0))
        if not len(repeats) or _clocks_went_back(times, ordered, repeats):
            break
    else:
        row = int(ordered[repeats[0]])
        raise _repeated_time(rows, row, names[series[row]])
    is_first, places = np.r_[True, ~recurs], np.full(len(truth), -1)
    places[ordered] = is_first.cumsum() - 1
    firsts, own = ordered[is_first], places[ordered]
    means = truth[firsts] + np.bincount(own, truth[ordered] - truth[firsts][own]) / np.bincount(own)
    return History(series[firsts], Times(times.values[firsts], times.dated), means, names, places)


def _clocks_went_back(times: Times, ordered: Indexes, repeats: Indexes) -> bool:
    """Times of day occur twice, and no more, only within one hour of a spring or autumn night a year."""
    seconds = times.values[ordered[repeats]]
    if not times.dated or (np.diff(repeats) == 1).any() or len(np.unique(times.values[ordered] % DAY)) < 12:
        return False
    hours = np.unique(seconds // _HOUR)
    return bool(np.all(np.diff(hours) * _HOUR > 300 * DAY)) and all(
        hour % 24 in _HOURS_OF_CLOCK_CHANGES and date_of(hour * _HOUR).month in _MONTHS_OF_CLOCK_CHANGES
        for hour in hours.tolist()
    )


def _repeated_time(rows: HeldRows, row: int, series: str) -> InputError:
    time, column = rows.cells["time"][row], named(shown(rows.column("time")))
    fault = f"{rows.dataset.input.name}: the time {time!r} in {column} occurs more than once"
    remedy = (
        f" in the series {series!r}. --series must name the columns that tell every series apart."
        if rows.roles.series
        else ". If the rows hold several series, name the column that tells them apart with --series."
    )
    horizons = (
        "" if rows.roles.cutoff else " If forecasts were made at several times, name those with --cutoff."
    )
    return InputError(f"{fault}{remedy}{horizons} For several models, use --models-by.", "series")
