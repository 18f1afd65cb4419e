"""An evaluation's events in words. They need no more of a Result than a Run's outline has."""

import datetime
from collections.abc import Sequence
from dataclasses import dataclass

from reportgen.document.blocks import Cell, Table, cells
from reportgen.document.text.checks import check_name
from reportgen.document.text.gates import requirement
from reportgen.document.text.subject import Subject
from reportgen.document.text.wording import Words
from reportgen.nightly.record import Event
from reportgen.nightly.record.evidence import (
    Degraded,
    InputShift,
    MissingData,
    ShiftEvidence,
    StaleData,
    TargetShift,
)
from reportgen.nightly.show.causes import how_errors_grew, how_it_moved, slice_named
from reportgen.nightly.show.change import fallen_name, release_changes, release_outcome, side_by_side
from reportgen.options.gates import Absence, read_gate
from reportgen.records.findings import Evidence
from reportgen.records.gates import Gate

_MOST_EVENTS = 12


@dataclass(frozen=True)
class Told:
    event: Event
    label: str
    sentences: Sequence[str]
    """The first can stand alone."""

    @property
    def level(self) -> str:
        """A class of the style sheet."""
        event = self.event
        if event.kind == "finding" and event.finding:
            return event.finding.severity
        if event.kind == "release" and event.outcome and event.outcome.verdict != "no_clear_difference":
            return event.outcome.verdict
        return {"recovery": "passed", "release": "info", "accepted": "info"}.get(event.kind, "critical")

    def heading(self, say: Words) -> str:
        """ "Clearly worse since 24 Jun"."""
        event = self.event
        first, last = (say.date(day, "day_of_year") for day in (event.first, event.last))
        if first == last:
            return say("event.on", label=self.label, first=first)
        return say("event.since" if event.ongoing else "event.from", label=self.label, first=first, last=last)


def evidence_of(event: Event) -> Evidence | None:
    return event.finding.typed if event.finding and event.finding.evidence else None


def gaps_in(events: Sequence[Event]) -> list[datetime.date]:
    """The days without a report."""
    return [
        event.first + datetime.timedelta(days)
        for event in events
        if event.kind in ("lost", "no_run")
        for days in range((event.last - event.first).days + 1)
    ]


def events_table(subject: Subject, events: Sequence[Event]) -> Table | None:
    """The latest first. What still lasts is never left out."""
    say, rows = subject.say, []
    shown = [event for at, event in enumerate(reversed(events)) if at < _MOST_EVENTS or event.ongoing]
    for event in shown:
        told, (first, last) = (
            tell(subject, event),
            (say.date(day, "day") for day in (event.first, event.last)),
        )
        when = (
            first
            if first == last
            else say("event.onwards" if event.ongoing else "event.span", first=first, last=last)
        )
        rows.append([Cell(when), Cell(told.label, style=told.level), Cell(say.sentences(*told.sentences))])
    head = cells(say("event.when"), say("event.what"), say("event.detail"))
    more = say("event.earlier", n=len(events) - len(shown)) if len(shown) < len(events) else ""
    return Table(say("event.table"), head, rows, more, "events") if rows else None


def tell(subject: Subject, event: Event) -> Told:
    label, *sentences = _words(subject, event)
    if event.model and subject.several:
        label = subject.say("format.of_model", model=subject.name(event.model), text=label)
    return Told(event, label, [sentence for sentence in sentences if sentence])


def tell_gap(say: Words, event: Event) -> Told:
    """A night without a report, which is all that an evaluation without any run has to tell."""
    why = say(f"failure.{event.failure or 'other'}") if event.kind == "lost" else say("event.not_started")
    return Told(event, say(f"event.{event.kind}"), [why])


def _words(subject: Subject, event: Event) -> list[str]:
    """The label, and then the sentences."""
    say, found = subject.say, evidence_of(event)
    if event.kind == "finding" and event.finding:
        return _finding(subject, event.finding.code, found)
    label = say(f"event.{event.kind}")
    if event.kind in ("lost", "no_run"):
        return [label, *tell_gap(say, event).sentences]
    if isinstance(found, Degraded):
        return [say("event.dead") if found.dead else label, *_fall(subject, event, found)]
    if event.changes:
        changes = say("format.sentence", text=release_changes(subject, event.changes))
        outcome = release_outcome(subject, event.outcome) if event.outcome else ""
        if event.outcome and event.outcome.verdict != "no_clear_difference":
            label = say(f"event.release_{event.outcome.verdict}")
        return [label, changes[0].upper() + changes[1:], outcome]
    if level := event.recovered:
        usual, value = side_by_side(subject, level.metric, level.before, level.after)
        return [
            label,
            say("event.level", metric=say.metric(level.metric), value=value, usual=usual),
        ]
    if event.gate:
        condition = read_gate(event.gate)
        if isinstance(condition, Absence):
            return [label, say("event.check", topic=check_name(subject, condition.code, "topic"))]
        return [label, say("event.required", rule=requirement(subject, Gate(rule=event.gate, passed=False)))]
    return [label]


def _fall(subject: Subject, event: Event, found: Degraded) -> list[str]:
    say, account = subject.say, found.account
    value, usual = side_by_side(subject, found.metric, found.value, found.usual)
    key = "event.level" if event.ongoing or event.first == event.last else "event.level_at_worst"
    told = [
        say(
            key,
            metric=fallen_name(subject, found, inline=False),
            value=value,
            usual=usual,
        )
    ]
    if account and account.cause == "some":
        names = (slice_named(subject, account.column, part.slice) for part in account.slices)
        told.append(say("cause.some", slices=say.listed(names)))
    return told


def _finding(subject: Subject, code: str, found: Evidence | None) -> list[str]:
    say, label = subject.say, check_name(subject, code, "flagged")
    match found:
        case InputShift():
            return [say("event.input", column=subject.quoted(found.column)), how_it_moved(subject, found)]
        case ShiftEvidence():
            return [label, how_it_moved(subject, found)]
        case TargetShift(growth=growth) if growth:
            return [
                say("event.growth"),
                say("finding.target_shift.growth_title"),
                how_errors_grew(subject, growth),
            ]
        case TargetShift():
            value, usual = say.numbers.apart(
                "percent" if found.label else "quantity", [found.value, found.usual]
            )
            key = "finding.target_shift.title" if found.label else "finding.target_shift.mean_title"
            return [label, say(key, kind=subject.kind(found.label), value=value, usual=usual)]
        case StaleData():
            return [label, say("finding.stale_data.title", same_as=say.date(found.same_as, "day"))]
        case MissingData(rows=int(rows), usual_rows=int(usual_rows)):
            return [label, say("event.rows", rows=subject.rows(rows), usual=say.numbers.count(usual_rows))]
        case MissingData():
            return [
                label,
                say("event.lacking.truth" if "truth" in found.lacking else "event.lacking.predictions"),
            ]
    return [label]
