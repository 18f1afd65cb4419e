"""An evaluation's runs by the date of their data, which is the only kind of date that a reader sees.

With late truth, the run of 27 June judges the data of 24 June. Its folder and `--as-of` keep the first date.
"""

import datetime
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import pairwise
from statistics import median_low

from reportgen.nightly.history import Entry
from reportgen.nightly.run import Run, RunModel

_DAY, _WEEK = datetime.timedelta(1), datetime.timedelta(7)
_RUNS_FOR_A_PACE = 8


@dataclass(frozen=True)
class Night:
    day: datetime.date
    """The last date that its rows cover or, if it judged none, that they should have."""
    entry: Entry

    @property
    def date(self) -> datetime.date:
        return self.entry.date

    @property
    def run(self) -> Run | None:
        return self.entry.run

    @property
    def lag(self) -> datetime.timedelta:
        return self.date - self.day


ModelNight = tuple[Night, Run, RunModel]


def nights_of(entries: Sequence[Entry]) -> list[Night]:
    """A run that judged no rows lags as the last one that did. Before any truth, it has its own day."""
    lags = {e.date: e.date - e.run.covered.last for e in entries if e.run and e.run.rows}
    lag, nights = next(iter(lags.values()), datetime.timedelta()), []
    for entry in entries:
        lag = lags.get(entry.date, lag)
        waits = entry.run is not None and entry.date < min(lags, default=datetime.date.max)
        watched = (entry.run and entry.run.early_date) or entry.date
        nights.append(Night(watched if waits else entry.date - lag, entry))
    return nights


def in_sequence(nights: Sequence[Night]) -> list[Night]:
    """Those that a reader steps through. The reports from before any truth give way once one has come."""
    first = next((night.date for night in nights if night.run and night.run.rows), datetime.date.min)
    return [night for night in nights if night.date >= first or not night.run]


def predecessor(name: str, tonight: Sequence[str], earlier: Sequence[str]) -> str | None:
    """Among the earlier models: its namesake or, after a release, the one whose place it has taken."""
    if name in earlier:
        return name
    place = tonight.index(name)
    if place < len(earlier) and (place == 0 or earlier[place] not in tonight):
        return earlier[place]
    return None


def lineages(nights: Sequence[Night]) -> list[list[ModelNight]]:
    """Each model's nights, followed through its changes of name."""
    lines: list[list[ModelNight]] = []
    latest: dict[str, list[ModelNight]] = {}
    question = None
    for night, run in ((night, night.run) for night in nights if night.run and night.run.rows):
        earlier = latest if question == (run.task, run.positive) else {}
        names, latest, question = [model.name for model in run.models], {}, (run.task, run.positive)
        for model in run.models:
            before = predecessor(model.name, names, list(earlier))
            taken = before != model.name and before in names
            line = latest[model.name] = [] if before is None or taken else earlier[before]
            if not line:
                lines.append(line)
            line.append((night, run, model))
    return lines


def missed_days(nights: Sequence[Night], until: datetime.date) -> Iterator[datetime.date]:
    """The days for which no run was tried before `until`, though the week before had theirs."""
    ran = {night.date for night in nights}
    for night, end in zip(nights, [*(night.date for night in nights[1:]), until], strict=False):
        due = set(ran)
        for date in (night.date + days * _DAY for days in range(1, min((end - night.date).days, 400))):
            then = date - _WEEK
            if then in due and due & {then - _WEEK, then - _DAY, then + _DAY}:
                due.add(date)
                yield date - night.lag


def last_fresh_date(nights: Sequence[Night]) -> datetime.date | None:
    """After this date the next run is overdue, by the pace of the latest ones and with a day's grace.

    None unless two steps in a row were alike: what is run now and then by hand is never overdue.
    """
    gaps = [(later.date - earlier.date).days for earlier, later in pairwise(nights[-_RUNS_FOR_A_PACE:])]
    if not any(first == second for first, second in pairwise(gaps)):
        return None
    pace = max(median_low(gaps), min(max(gaps), 7))
    return datetime.date.fromordinal(
        min(nights[-1].date.toordinal() + pace + 1, datetime.date.max.toordinal())
    )


def is_live(nights: Sequence[Night]) -> bool:
    """Whether runs keep coming by the calendar, and were not merely replayed for past dates."""
    fresh, recorded = last_fresh_date(nights), nights[-1].entry.recorded
    return fresh is not None and (recorded is None or recorded <= fresh)
