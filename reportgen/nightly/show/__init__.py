"""The headline metrics over earlier runs, their events, and what changed on a bad night."""

from collections.abc import Sequence
from itertools import groupby

from reportgen.document.blocks import Block, Cell, Figure, Note, Prose, Table, cells, paired
from reportgen.document.sections.charts import timeline
from reportgen.document.text.subject import Subject
from reportgen.document.view import Contribution, Verdict
from reportgen.nightly.record import Event, Trend
from reportgen.nightly.record.evidence import Degraded, InputShift, MissingData, NotComparable, ShiftEvidence
from reportgen.nightly.show import findings  # noqa: F401 - it registers their words
from reportgen.nightly.show.causes import how_it_moved, slice_named
from reportgen.nightly.show.change import (
    decline_headline,
    description_without_truth,
    fallen_name,
    fallen_values,
    history_of,
    since_last_run,
    verdict_without_truth,
)
from reportgen.nightly.show.events import events_table, gaps_in
from reportgen.nightly.show.inputs import drawn_inputs
from reportgen.plots.panel import HEIGHT
from reportgen.records.source import Period
from reportgen.result import ModelResult

_MOST_MOVES, _MOST_NAMES = 12, 8


def trend(subject: Subject) -> list[Block]:
    found, focus = subject.result.trend, subject.focus
    if found is None or not (found.points or found.not_comparable or found.early):
        return []
    shown = dict.fromkeys([*focus.headline, focus.skill_metric])
    names = [name for name in shown if len(history_of(subject, focus, name)) > 1][:4]
    figures = [_figure(subject, name, explained=name == names[0]) for name in names]
    drawn = drawn_inputs(subject, found)
    tables = [
        *(_account(subject, model) for model in subject.result.models),
        _moves(subject, [shift for shift, _ in drawn]),
    ]
    remarks = [*_watched(subject, found), *_remedies(subject, found)]
    return [
        *filter(None, [events_table(subject, _events(found))]),
        *paired(figures),
        *filter(None, tables),
        *paired([figure for _, figure in drawn]),
        *([Prose(remarks)] if remarks else []),
    ]


def _events(found: Trend) -> list[Event]:
    """A result of an earlier version has only its releases."""
    releases = sorted(found.releases, key=lambda each: (each.date, each.model))
    return found.events or [
        Event(kind="release", first=date, last=date, model=model, changes=list(own))
        for (date, model), own in groupby(releases, lambda each: (each.date, each.model))
    ]


def decline(subject: Subject) -> Figure | None:
    """Page 1's picture when a model has degraded."""
    for model in subject.result.models:
        if found := subject.finding(Degraded, model):
            say, (value, usual) = subject.say, fallen_values(subject, model, found)
            key = "trend.pooled_decline" if found.pooled > 1 else "trend.decline"
            metric = fallen_name(subject, found, inline=False)
            title = say(key, metric=metric, value=value, usual=usual, n=found.pooled)
            return Figure(
                subject.of_model(model, title), *_chart(subject, found.metric, [model], HEIGHT, found.usual)
            )
    return None


def _figure(subject: Subject, name: str, *, explained: bool) -> Figure:
    """The charts are alike, so only one needs to be `explained`."""
    say, own = subject.say, history_of(subject, subject.focus, name)
    first, last = say.show_all(name, [own[0].metric, own[-1].metric], rivals=False)
    title = say(
        "trend.title",
        metric=say.metric(name),
        first=first.value,
        last=last.value,
        date=say.date(own[0].date, "day_of_year"),
    )
    note, svg = _chart(subject, name, subject.result.models, 85)
    return Figure(
        subject.of_model(subject.focus, title), note if explained else say("trend.note", n=len(own)), svg
    )


def _chart(
    subject: Subject, name: str, models: Sequence[ModelResult], height: float, usual: float | None = None
) -> tuple[str, str]:
    """Its note, and its SVG."""
    say, result = subject.say, subject.result
    runs = [(model, history_of(subject, model, name)) for model in models]
    bad = [(run.date, run.metric.defined) for _, own in runs for run in own if run.bad]
    first = min(run.date for _, own in runs for run in own)
    names = [model.name for model in models]
    released = sorted(
        {
            r.date
            for r in (result.trend.releases if result.trend else [])
            if r.model in names and r.date > first
        }
    )
    events = [(date, say("release.line") if date == released[-1] else "") for date in released]
    dated = [(model, [(run.date, run.metric) for run in own]) for model, own in runs]
    gaps = [day for day in gaps_in(result.trend.events if result.trend else []) if day > first]
    note = say.sentences(
        say("trend.note", n=max(len(own) for _, own in runs)),
        "" if result.period in (None, Period.of(result.date)) else say("trend.note_dates"),
        say("trend.note_bad") if bad else "",
        say("trend.note_gap") if gaps else "",
    )
    return note, timeline(subject, name, dated, height, usual, events=events, alarms=bad, gaps=gaps)


def _account(subject: Subject, model: ModelResult) -> Table | None:
    say, found = subject.say, subject.finding(Degraded, model)
    if not (found and found.account and found.account.slices):
        return None
    rows = []
    for part in found.account.slices:
        values = say.values(found.metric, part.value, *([] if part.usual is None else [part.usual]))
        shares = say.numbers.apart("percent", [round(part.share, 3), round(part.usual_share, 3)])
        numbers = [*shares, *[*values, "–"][:2], say.numbers.share(round(part.part, 2))]
        rows.append(
            [Cell(slice_named(subject, found.account.column, part.slice)), *cells(*numbers, style="number")]
        )
    keys = ("column.share", "cause.usual_share", "cause.now", "cause.usual", "cause.part")
    head = [Cell(say("column.slice")), *cells(*map(say, keys), style="number")]
    return Table(
        subject.of_model(model, say("cause.table", metric=say.metric_inline(found.metric))), head, rows
    )


def _moves(subject: Subject, drawn: Sequence[InputShift]) -> Table | None:
    say, rows = subject.say, []
    for finding, found in subject.evidence:
        if found in drawn:
            continue
        if isinstance(found, InputShift):
            what = subject.name(found.column)
        elif isinstance(found, ShiftEvidence):
            what = subject.of_model(subject.model(finding.model), say("shift.output"))
        else:
            continue
        rows.append(
            [Cell(what), Cell(say.date(found.date, "day"), style="whole"), Cell(how_it_moved(subject, found))]
        )
    more = say("format.more", n=len(rows) - _MOST_MOVES) if len(rows) > _MOST_MOVES else ""
    head = cells(say("shift.what"), say("shift.rows_of"), say("shift.how"))
    return Table(say("shift.table"), head, rows[:_MOST_MOVES], more) if rows else None


def _watched(subject: Subject, found: Trend) -> list[str]:
    say, watch = subject.say, found.early or found.watch
    if watch is None:
        return []
    skipped = [
        say("format.aside", text=subject.quoted(name), aside=say(f"shift.reason.{reason}"))
        for name, reason in watch.skipped.items()
    ]
    names = subject.quoted_list(watch.features, _MOST_NAMES)
    told = say.sentences(
        say("shift.watched", n=len(watch.features), names=names) if watch.features else "",
        say("shift.skipped", names=say.listed(skipped, _MOST_NAMES)) if skipped else "",
    )
    return [told] if told else []


def _remedies(subject: Subject, found: Trend) -> list[str]:
    say = subject.say
    told = [say("trend.not_comparable", n=found.not_comparable)] if found.not_comparable else []
    if change := subject.finding(NotComparable):
        told.append(say("trend.accept_change", date=change.since.isoformat()))
    missing = [each for _, each in subject.evidence if isinstance(each, MissingData)]
    if short := [each.dates[0] for each in missing if each.lacking == "rows"]:
        told.append(say("trend.accept_change", date=max(short).isoformat()))
    if starts := [
        each.rows_since or each.since for _, each in subject.evidence if isinstance(each, Degraded)
    ]:
        if not (found.watch and found.watch.features):
            told.append(say("shift.not_watched"))
        told.append(say("trend.accept_decline", date=max(starts).isoformat()))
    return told


def _pictures(subject: Subject, pictures: list[Block]) -> list[Block]:
    fall = decline(subject.as_measured)
    return [*pictures[:1], fall] if fall else pictures


def _outdated(subject: Subject) -> list[Note]:
    say, later = subject.say, subject.result.trend and subject.result.trend.outdated
    if not later:
        return []
    why = say.sentences(say("old.why", date=say.date(later.date)), say(f"failure.{later.failure or 'other'}"))
    day = (subject.result.period or Period.of(subject.result.date)).last
    return [Note("critical", say("old.title"), say.sentences(why, say("old.what", date=say.date(day))))]


SHOW = Contribution(
    banners=_outdated,
    sections={"trend": lambda subject: trend(subject.as_measured)},
    facts=lambda subject: [] if subject.result.rows else description_without_truth(subject),
    verdict=lambda subject: None if subject.result.rows else Verdict(*verdict_without_truth(subject)),
    alarm=decline_headline,
    change=since_last_run,
    pictures=_pictures,
)
