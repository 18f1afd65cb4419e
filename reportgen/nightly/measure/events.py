"""What happened to an evaluation, from its history alone."""

import datetime
from collections import defaultdict
from collections.abc import Hashable, Iterator, Sequence
from itertools import groupby, pairwise

from reportgen.nightly.measure.comparable import changes_between
from reportgen.nightly.measure.outcomes import outcome_of
from reportgen.nightly.nights import ModelNight, Night, lineages, missed_days
from reportgen.nightly.record import Effect, Event, Release
from reportgen.nightly.record.evidence import Degraded, MissingData, ShiftEvidence, StaleData
from reportgen.nightly.run import CHANGES, Run
from reportgen.options.gates import Absence, read_gate
from reportgen.records.findings import Finding


def events_of(nights: Sequence[Night], until: datetime.date) -> list[Event]:
    """Oldest first. A run that was due before `until` and never came is one too."""
    judged = next((night for night in reversed(nights) if night.run and night.run.rows), None)
    events = [
        event
        for line in lineages(nights)
        for event in (*_releases(line), *_falls(line, current=line[-1][0] is judged))
    ]
    events += _spells(nights, until)
    return sorted(events, key=lambda event: event.first)


def _releases(line: Sequence[ModelNight]) -> Iterator[Event]:
    changes = {
        at: found
        for at in range(1, len(line))
        if (found := list(changes_between(line[at - 1][2], line[at][2])))
    }
    edges = [0, *changes, len(line)]
    for start, at, end in zip(edges, edges[1:], edges[2:], strict=False):
        day, name = line[at][0].day, line[at][2].name
        before, after = ([(run, model) for _, run, model in part] for part in (line[start:at], line[at:end]))
        yield Event(
            kind="release",
            first=day,
            last=day,
            model=name,
            changes=[
                Release(date=day, model=name, change=c, before=old, after=new) for c, old, new in changes[at]
            ],
            outcome=outcome_of(before, after),
        )


def _falls(line: Sequence[ModelNight], *, current: bool) -> Iterator[Event]:
    """A night that could not be compared, or only repeats another, neither lengthens a fall nor ends it."""
    told = [
        (night, run, model)
        for (_, before, _), (night, run, model) in pairwise([line[0], *line])
        if model.degraded_since
        or run.baseline_since != before.baseline_since
        or (run.compared and "stale_data" not in run.findings)
    ]
    spells = [list(own) for _, own in groupby(told, lambda record: record[2].degraded_since)]
    for spell, following in zip(spells, [*spells[1:], []], strict=False):
        last, _, model = spell[-1]
        if (since := model.degraded_since) is None:
            continue
        findings = [
            f for _, run, own in spell for f in run.changes if (f.code, f.model) == ("degraded", own.name)
        ]
        unknown = Finding(code="degraded", severity="critical", model=model.name)
        finding = max(findings, key=_depth, default=unknown) if following else [unknown, *findings][-1]
        first = next((night.day for night, _, _ in line if night.date == since), since - last.lag)
        yield Event(
            kind="fall",
            first=first,
            last=last.day,
            ongoing=current and not following,
            model=model.name,
            finding=finding,
        )
        if following and not following[0][2].degraded_since:
            yield _end_of_fall(spell[-1][1], following[0], finding)


def _depth(finding: Finding) -> tuple[bool, float]:
    found = Degraded.model_validate(finding.evidence)
    return found.dead, abs(found.value - found.usual) / (abs(found.usual) or 1)


def _end_of_fall(last_bad: Run, record: ModelNight, finding: Finding) -> Event:
    night, run, model = record
    event = Event(kind="recovery", first=night.day, last=night.day, model=model.name)
    if run.baseline_since not in (None, last_bad.baseline_since):
        return event.model_copy(update={"kind": "accepted"})
    found = Degraded.model_validate(finding.evidence) if finding.evidence else None
    now = found and (model.metrics.get(found.metric) if found.label is None else None)
    if not (found and now and now.value is not None):
        return event
    return event.model_copy(
        update={"recovered": Effect(metric=found.metric, before=found.usual, after=now.value)}
    )


def _spells(nights: Sequence[Night], until: datetime.date) -> Iterator[Event]:
    """What happened on days in a row is one event, told by its latest night. A lost night breaks none."""
    marks: dict[Hashable, dict[datetime.date, Event]] = defaultdict(dict)
    latest = next((night for night in reversed(nights) if night.run), None)
    for night in nights:
        for key, day, event in _marks(night):
            lasts = night is (nights[-1] if event.kind == "lost" else latest)
            marks[key][day] = event.model_copy(
                update={"ongoing": lasts or marks[key].get(day, event).ongoing}
            )
    for day in missed_days(nights, until):
        marks["no_run"][day] = Event(kind="no_run", first=day, last=day, ongoing=day > nights[-1].day)
    seen = {day for night in nights if night.run for day in (night.day, night.run.early_date) if day}
    for own in marks.values():
        for marked, spell in groupby(sorted(seen | own.keys()), own.__contains__):
            if marked:
                days = list(spell)
                ongoing = any(own[day].ongoing for day in days)
                yield own[days[-1]].model_copy(
                    update={"first": days[0], "last": days[-1], "ongoing": ongoing}
                )


def _marks(night: Night) -> Iterator[tuple[Hashable, datetime.date, Event]]:
    """Each with what it has in common with those of other nights, and the day that it is about."""
    run, blank = night.run, Event(kind="finding", first=night.day, last=night.day)
    if night.entry.error:
        failure = night.entry.failure
        yield ("lost", failure), night.day, blank.model_copy(update={"kind": "lost", "failure": failure})
    if run is None:
        return
    for rule in run.failed_gates:
        condition = read_gate(rule)
        if not (
            isinstance(condition, Absence) and condition.code in CHANGES and CHANGES & run.findings.keys()
        ):
            yield ("gate", rule), night.day, blank.model_copy(update={"kind": "gate", "gate": rule})
    for finding in _notable(run):
        key = (finding.code, *(str(finding.evidence.get(field)) for field in ("column", "lacking")))
        for day in _days_of(finding, night):
            yield key, day, blank.model_copy(update={"finding": finding, "model": finding.model})


def _notable(run: Run) -> list[Finding]:
    """The changes and the critical findings, less what another of them explains."""
    explained = {
        "degraded",
        *(code for code in run.findings if code not in CHANGES and "degraded" in run.findings),
    }
    if run.findings.keys() & {"degraded", "input_shift", "target_shift"}:
        explained.add("score_shift")
    bare = [
        Finding(code=code, severity=severity)
        for code, severity in run.findings.items()
        if (code in CHANGES or severity == "critical") and code not in {f.code for f in run.changes}
    ]
    return [finding for finding in (*run.changes, *bare) if finding.code not in explained]


def _days_of(finding: Finding, night: Night) -> list[datetime.date]:
    """The dates of the data that a finding is about. An early sign is about later ones than its night's."""
    found = finding.typed if finding.evidence else None
    if isinstance(found, MissingData):
        return found.dates or [night.day]
    if isinstance(found, ShiftEvidence):
        return [found.date]
    early = night.run.early_date if night.run and isinstance(found, StaleData) and found.early else None
    return [early or night.day]
