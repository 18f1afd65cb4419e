"""A batch's index page: each evaluation's verdict or failure and the strip of its runs, trouble first."""

import datetime
import shlex
from collections.abc import Sequence
from dataclasses import dataclass, replace
from pathlib import PurePosixPath
from typing import get_args
from urllib.parse import quote

from reportgen.document.blocks import Note
from reportgen.document.output.assets import Inline
from reportgen.document.output.fonts import fonts_for
from reportgen.document.output.templating import environment, fill, verbatim
from reportgen.document.story import story
from reportgen.document.text.gates import failed_gates
from reportgen.document.text.subject import Subject, subject_of
from reportgen.document.text.wording import Shown, Words
from reportgen.document.verdict import description, verdict
from reportgen.document.view import Verdict
from reportgen.nightly.run import Run
from reportgen.nightly.show.change import history_of
from reportgen.nightly.status import IndexEntry, RunMark, RunStatus, last_fresh_date, news_of, status_of
from reportgen.plots.strips import Dot, sparkline
from reportgen.plots.style import ALARM, INK

_STATUSES: tuple[RunStatus, ...] = get_args(RunStatus)

_SIGNS = dict(zip(_STATUSES, "×■■–▲…✓", strict=True))
"""So that colour is not all that tells them apart."""

_LINKS = {"report.html": "HTML", "report.pdf": "PDF", "report.md": "Markdown", "report.json": "JSON"}


@dataclass(frozen=True)
class Skill:
    metric: str
    shown: Shown
    trend: str = ""
    trend_alt: str = ""
    dates: tuple[str, ...] = ()
    """The trend's first and last."""


@dataclass(frozen=True)
class Overview:
    """What the index says of a Result."""

    description: list[str]
    verdict: Verdict
    notes: list[Note]
    """Those that ask for a look."""
    standing: str
    skill: Skill | None


@dataclass(frozen=True)
class Square:
    """One run in the strip."""

    day: str
    month: str
    """Where the month has changed."""
    status: RunStatus
    label: str
    link: str | None
    after_gap: bool


@dataclass(frozen=True)
class IndexRow:
    title: str
    status: RunStatus
    entry: IndexEntry
    links: dict[str, str]
    overview: Overview | None
    squares: list[Square]
    old: str
    """Says that the documents are old, and from when."""
    owed: str
    """Says which runs' messages have not gone out."""
    fresh_until: datetime.date | None
    overdue: str
    """What to say after that date."""
    futures: list[tuple[str, str]]
    """For each run that cannot be real: a sentence, and the command that removes it."""


def index_page(entries: Sequence[IndexEntry], date: datetime.date, language: str) -> str:
    say, assets = Words(language), Inline()
    rows = sorted((_row(entry, date, say) for entry in entries), key=lambda row: _STATUSES.index(row.status))
    tally = {status: n for status in _STATUSES if (n := sum(row.status == status for row in rows))}
    seen = {square.status for row in rows for square in row.squares}
    page = fill(
        environment(),
        "index.html.j2",
        say=say,
        date=date,
        rows=rows,
        tally=tally,
        signs=_SIGNS,
        legend=[status for status in reversed(_STATUSES) if status in seen],
        assets=assets,
        verbatim=verbatim,
    )
    return fonts_for(page).added_to(page, assets)


def _row(entry: IndexEntry, date: datetime.date, say: Words) -> IndexRow:
    names = _LINKS | {"summary.pdf": say("index.summary")}
    paths = {PurePosixPath(path).name: quote(path) for path in entry.documents}
    links = {label: paths[name] for name, label in names.items() if name in paths}
    subject = subject_of(entry.result, say.language) if entry.result else None
    dates = [run.date for run in entry.runs] or ([entry.result.date] if entry.result else [])
    fresh_until = last_fresh_date(dates) if dates else None
    if subject is None:
        old = say("index.old_undated") if links else ""
    else:
        old = say("index.old", date=say.date(subject.result.date)) if entry.old or entry.error else ""
    return IndexRow(
        title=subject.title if subject else entry.name,
        status=_status(entry, overdue=fresh_until is not None and date > fresh_until),
        entry=entry,
        links=links,
        overview=_overview(subject, entry) if subject else None,
        squares=_squares(entry, say),
        old=old,
        owed=say("index.owed", dates=say.listed(map(say.date, entry.owed), 3)) if entry.owed else "",
        fresh_until=fresh_until,
        overdue=say("index.overdue", date=say.date(dates[-1])) if dates else "",
        futures=[
            (
                say("index.future", date=say.date(day)),
                shlex.join(["reportgen", "history", f"--only={entry.name}", "--forget", str(day)]),
            )
            for day in entry.future[:3]
        ],
    )


def _status(entry: IndexEntry, *, overdue: bool) -> RunStatus:
    if entry.error or entry.result is None:
        return "failed"
    statuses: list[RunStatus] = [entry.runs[-1].status if entry.runs else status_of(Run.of(entry.result), [])]
    if overdue:
        statuses.append("overdue")
    if entry.delivery_error or entry.owed:
        statuses.append("warning")
    return min(statuses, key=_STATUSES.index)


def _squares(entry: IndexEntry, say: Words) -> list[Square]:
    dates = [run.date for run in entry.runs]
    steps = [(later - earlier).days for earlier, later in zip([*dates[:1], *dates], dates, strict=False)]
    pace = sorted(steps[1:] or [1])[len(steps[1:]) // 2]
    return [
        Square(
            day=str(run.date.day),
            month=say.date(run.date, "month") if not place or run.date.day <= steps[place] else "",
            status=run.status,
            label=say("index.run", date=say.date(run.date), status=_outcome(run, say)),
            link=run.document and quote(run.document),
            after_gap=steps[place] > 1.5 * pace,
        )
        for place, run in enumerate(entry.runs)
    ]


def _outcome(run: RunMark, say: Words) -> str:
    status = say(f"index.status.{run.status}")
    return (
        say.sentences(say("format.sentence", text=status), say(f"failure.{run.failure}"))
        if run.failure
        else status
    )


def _overview(subject: Subject, entry: IndexEntry) -> Overview:
    say, result = subject.say, subject.result
    news = news_of(Run.of(result), []) if entry.news is None else entry.news
    serious = [finding for finding in result.findings if finding.severity != "info"]
    standing = dict.fromkeys(finding.code for finding in serious if finding.code not in news)
    fresh = result.model_copy(update={"findings": [f for f in result.findings if f.code not in standing]})
    notes = [note for note in story(Subject(fresh, say)) if note.level in ("critical", "warning")]
    names = [say(key) for code in standing if say.has(key := f"finding.{code}.flagged")]
    return Overview(
        description(subject),
        verdict(subject),
        [*(replace(note, section="gates") for note in failed_gates(subject)), *notes],
        say("index.standing", findings=say("format.between_items").join(names)) if names else "",
        _skill(subject) if result.rows else None,
    )


def _skill(subject: Subject) -> Skill:
    say, model, trend = subject.say, subject.focus, subject.result.trend
    name = model.skill_metric
    title, shown = subject.of_model(model, say.metric(name)), say.show(name, model.metrics[name])
    runs = history_of(subject, model, name)
    if len(runs) < 2 or trend is None:
        return Skill(title, shown)
    dots = [Dot(m.value or 0, m.low, m.high, ALARM if bad else INK) for _, m, bad in runs]
    releases = [each.date.toordinal() for each in trend.releases if each.model == model.name]
    first, last = say.values(name, dots[0].value, dots[-1].value)
    alt = say("index.trend", n=len(dots), first=first, last=last)
    if bad := sum(run.bad for run in runs):
        alt = say("format.aside", text=alt, aside=say("index.trend_bad", n=bad))
    dates = tuple(say.date(run.date, "day_of_year") for run in (runs[0], runs[-1]))
    return Skill(title, shown, sparkline(dots, [run.date.toordinal() for run in runs], releases), alt, dates)
