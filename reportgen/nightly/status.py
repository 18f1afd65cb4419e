"""How an evaluation stands, and how each of its nights did."""

import datetime
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from typing import Literal, get_args

from reportgen.nightly.nights import Night, in_sequence, last_fresh_date, missed_days
from reportgen.nightly.record import Event
from reportgen.nightly.run import CHANGES, Run
from reportgen.records.advice import Advice

RunStatus = Literal[
    "failed", "gate_failed", "critical", "overdue", "warning", "recovered", "advice", "waiting", "fine"
]
STATUSES: tuple[RunStatus, ...] = get_args(RunStatus)
"""In the order in which the index lists them."""

_OF_THE_PROBLEM = ("class_imbalance", "accuracy_paradox")
"""Rare events bring these on every night, and nobody can mend that."""

_RUNS_TO_STAND = 7


@dataclass(frozen=True)
class Day:
    """One date of the data."""

    day: datetime.date
    status: RunStatus
    night: Night | None
    """The run that reports on it."""


@dataclass(frozen=True)
class Chronicle:
    """An evaluation's recent history, seen from a date."""

    name: str
    nights: Sequence[Night]
    events: Sequence[Event]
    date: datetime.date
    span: int = 7
    """For how many days an event is recent."""

    @property
    def runs(self) -> list[Run]:
        return [night.run for night in self.nights if night.run]

    @property
    def first_recent_day(self) -> datetime.date:
        """Of the data that the runs of the span were to judge."""
        return self.date - datetime.timedelta(self.span - 1) - self.nights[-1].lag

    @property
    def recent(self) -> list[Event]:
        return [event for event in self.events if event.ongoing or event.last >= self.first_recent_day]

    @property
    def news(self) -> list[str]:
        return news_of(self.runs[-1], self.runs[:-1]) if self.runs else []

    @property
    def advice(self) -> Advice | None:
        """The latest run's, unless it is to keep things as they are."""
        advice = self.runs[-1].advice if self.runs else None
        return advice if advice and advice.action != "keep" else None

    @property
    def is_overdue(self) -> bool:
        fresh = last_fresh_date(self.nights)
        return fresh is not None and self.date > fresh

    @property
    def is_silent(self) -> bool:
        """Without a run in the whole span, whether or not one was due."""
        return self.nights[-1].day < self.first_recent_day

    @property
    def status(self) -> RunStatus:
        if self.nights[-1].entry.error or not self.runs:
            return "failed"
        statuses = [status_of(self.runs[-1], self.runs[:-1])]
        if self.is_overdue:
            statuses.append("overdue")
        if any(event.kind == "fall" and event.ongoing for event in self.events):
            statuses.append("critical")
        if any(is_trouble(event) and not event.ongoing for event in self.recent):
            statuses.append("recovered")
        if self.advice:
            statuses.append("advice")
        return worst(statuses)

    def days(self) -> list[Day]:
        """Oldest first, with those that no run came for and those whose truth is still awaited."""
        days = [Day(night.day, self._status_on(night), night) for night in in_sequence(self.nights)]
        reported = {day.day for day in days}
        watched = {night.run.early_date: night for night in self.nights if night.run and night.run.early_date}
        days += [
            Day(
                day,
                worst(["waiting", *self._flagged_on(day)]),
                None if night.run and night.run.rows else night,
            )
            for day, night in watched.items()
            if day > max(reported)
        ]
        days += [Day(day, "overdue", None) for day in missed_days(self.nights, self.date)]
        return sorted(days, key=lambda day: day.day)

    def _status_on(self, night: Night) -> RunStatus:
        """What a run saw early belongs to a later day."""
        if night.run is None or night.entry.error:
            return "failed"
        dated = {finding.code for finding in night.run.changes} - {"degraded"}
        findings = {code: severity for code, severity in night.run.findings.items() if code not in dated}
        own = night.run.model_copy(update={"findings": findings}) if night.run.early_date else night.run
        earlier = [run for run in self.runs if run.date < night.date]
        return worst([status_of(own, earlier), *self._flagged_on(night.day)])

    def _flagged_on(self, day: datetime.date) -> list[RunStatus]:
        return [
            "critical" if event.finding.severity == "critical" else "warning"
            for event in self.events
            if event.kind == "finding" and event.finding and event.first <= day <= event.last
        ]


def worst(statuses: Iterable[RunStatus]) -> RunStatus:
    return min(statuses, key=STATUSES.index)


def is_trouble(event: Event) -> bool:
    """Whether the model did badly then, or went unwatched."""
    if event.kind == "finding":
        return event.finding is not None and (
            event.finding.severity == "critical" or event.finding.code == "stale_data"
        )
    return event.kind in ("fall", "gate", "lost", "no_run")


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


def _share_dropped(run: Run) -> float:
    dropped = sum((run.dropped or {}).values())
    return dropped / (dropped + run.rows) if dropped else 0.0
