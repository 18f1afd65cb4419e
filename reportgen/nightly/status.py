"""One line of a batch's index page, and the status of each run."""

import datetime
from collections.abc import Sequence
from itertools import pairwise
from statistics import median_low
from typing import Literal

from reportgen.nightly.run import Run
from reportgen.records.findings import EVIDENCE
from reportgen.records.measures import Record
from reportgen.result import Result

Failure = Literal["no_input", "bad_input", "crash", "bug", "lost"]

RunStatus = Literal["failed", "gate_failed", "critical", "overdue", "warning", "waiting", "fine"]
"""In the order in which the index lists them."""

CHANGES = frozenset(code for code, kind in EVIDENCE.items() if kind.topic == "change")
"""The findings that say that tonight differs from earlier nights."""

_OF_THE_PROBLEM = ("class_imbalance", "accuracy_paradox")
"""Rare events bring these on every night, and nobody can mend that."""

_RUNS_TO_STAND = 7


class RunMark(Record):
    """One run in an evaluation's strip."""

    date: datetime.date
    status: RunStatus
    failure: Failure | None = None
    document: str | None = None
    """Its best document that is still kept, as a path like those of `documents`."""


class IndexEntry(Record):
    name: str
    documents: list[str]
    """The files that exist for it, as paths relative to the index; not yet quoted for a link."""
    result: Result | None
    """The newest result there is. Beside an `error`, it is an old one."""
    error: str | None = None
    """Why the latest run made no report."""
    failure: Failure | None = None
    old: bool = False
    """The documents date from before the latest run."""
    delivery_error: str | None = None
    owed: list[datetime.date] = []
    """The dates of the runs whose message someone has not had."""
    runs: list[RunMark] = []
    """The latest ones, oldest first."""
    news: list[str] | None = None
    """The codes of the result's findings that ask for a look. None if no run is known."""
    future: list[datetime.date] = []
    """The dates of runs that cannot be real."""


def news_of(run: Run, earlier: Sequence[Run]) -> list[str]:
    """The findings that ask for a look tonight. A warning that recent runs also gave has had one."""
    recent = [other for other in earlier if other.rows][-_RUNS_TO_STAND:]
    standing = {*_OF_THE_PROBLEM, *(code for other in recent for code in other.findings)} - CHANGES
    if _share_dropped(run) > 2 * max(map(_share_dropped, recent), default=0):
        standing.discard("rows_dropped")
    return [
        code
        for code, severity in run.findings.items()
        if severity == "critical" or (severity == "warning" and code not in standing)
    ]


def status_of(run: Run, earlier: Sequence[Run]) -> RunStatus:
    if run.failed_gates:
        return "gate_failed"
    if news := news_of(run, earlier):
        return "critical" if run.findings[news[0]] == "critical" else "warning"
    return "fine" if run.rows else "waiting"


def last_fresh_date(dates: Sequence[datetime.date]) -> datetime.date:
    """After this date the next run is overdue, by the pace of the latest ones and with a day's grace."""
    gaps = [(later - earlier).days for earlier, later in pairwise(dates)][-_RUNS_TO_STAND:] or [1]
    pace = max(median_low(gaps) if len(gaps) > 1 else 1, min(max(gaps), 7))
    return datetime.date.fromordinal(min(dates[-1].toordinal() + pace + 1, datetime.date.max.toordinal()))


def _share_dropped(run: Run) -> float:
    dropped = sum((run.dropped or {}).values())
    return dropped / (dropped + run.rows) if dropped else 0.0
