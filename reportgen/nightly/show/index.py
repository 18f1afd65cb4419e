"""A config's index page: a line for each evaluation, trouble first, and below them each one's nights."""

import datetime
import shlex
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import partial
from pathlib import PurePosixPath
from urllib.parse import quote

from reportgen.document.blocks import Note
from reportgen.document.output.assets import Inline
from reportgen.document.output.fonts import fonts_for
from reportgen.document.output.templating import environment, fill, verbatim
from reportgen.document.story import story
from reportgen.document.text.gates import failed_gates
from reportgen.document.text.subject import Subject, subject_of
from reportgen.document.text.wording import Words
from reportgen.document.verdict import description, verdict
from reportgen.document.view import Verdict
from reportgen.nightly.history import Entry
from reportgen.nightly.nights import is_live, last_fresh_date
from reportgen.nightly.run import CHANGES
from reportgen.nightly.show.events import Told, tell, tell_gap
from reportgen.nightly.show.lines import SIGNS, Line, line_of
from reportgen.nightly.show.navigation import link_dates
from reportgen.nightly.show.steps import Step
from reportgen.nightly.status import STATUSES, Chronicle, RunStatus, worst
from reportgen.records.presentation import Presentation
from reportgen.result import Result

_LINKS = {
    "report.html": "HTML",
    "report.pdf": "PDF",
    "report.docx": "Word",
    "report.xlsx": "Excel",
    "report.md": "Markdown",
    "report.json": "JSON",
}
_SQUARES, _MOST_EVENTS = 31, 6


@dataclass(frozen=True)
class IndexEntry:
    """Paths are relative to the index, and not yet quoted for a link."""

    chronicle: Chronicle
    result: Result | None
    """The newest there is. Beside an error, it is an old one."""
    documents: Sequence[str] = ()
    reports: Mapping[datetime.date, str] = field(default_factory=dict)
    """By the run's date, its best document that is still kept."""
    owed: Sequence[Entry] = ()
    """The runs whose message someone has not had."""
    future: Sequence[datetime.date] = ()
    """The dates of runs that cannot be real."""

    @property
    def latest(self) -> Entry:
        return self.chronicle.nights[-1].entry

    @property
    def old(self) -> bool:
        """Whether the documents date from before the latest run."""
        return self.result is not None and bool(self.latest.error or self.result.date < self.chronicle.date)


@dataclass(frozen=True)
class Overview:
    """What the index says of a Result."""

    description: list[str]
    verdict: Verdict
    notes: list[Note]
    """Those that ask for a look, and that no event tells of."""
    standing: str


@dataclass(frozen=True)
class Square:
    day: str
    month: str
    """Where the month has changed."""
    status: RunStatus
    label: str
    link: str | None


@dataclass(frozen=True)
class IndexRow:
    line: Line
    entry: IndexEntry
    links: dict[str, str]
    days: dict[datetime.date, str]
    """Where each date leads."""
    overview: Overview | None
    squares: list[Square]
    events: list[Told]
    old: str
    """Says that the documents are old, and from when."""
    owed: str
    fresh_until: datetime.date | None
    """After this date, the reader's own clock makes it overdue."""
    futures: list[tuple[str, str]]
    """For each run that cannot be real: a sentence, and the command that removes it."""


def index_page(
    entries: Sequence[IndexEntry],
    date: datetime.date,
    language: str,
    digest: str | None = None,
    owed_digests: Sequence[Entry] = (),
) -> str:
    say, assets = Words(language), Inline()
    rows = sorted((_row(entry, say) for entry in entries), key=lambda row: STATUSES.index(row.line.status))
    seen = {square.status for row in rows for square in row.squares}
    page = fill(
        environment(),
        "index.html.j2",
        say=say,
        date=date,
        rows=rows,
        tally={status: sum(row.line.status == status for row in rows) for status in STATUSES},
        signs=SIGNS,
        legend=[status for status in reversed(STATUSES) if status in seen],
        digest=digest,
        owed_digests=owed_digests,
        owed_dates=say.listed((say.date(entry.date) for entry in owed_digests), 3),
        link_dates=partial(link_dates, say=say, forms=("long", "day", "day_of_year")),
        assets=assets,
        verbatim=verbatim,
    )
    return fonts_for(page).added_to(page, assets)


def _row(entry: IndexEntry, say: Words) -> IndexRow:
    chronicle, result = entry.chronicle, entry.result
    line = line_of(chronicle, result.presentation if result else Presentation(), say)
    days = {night.date: night.day for night in chronicle.nights}
    owed = say.listed((say.date(days.get(each.date, each.date)) for each in entry.owed), 3)
    if owed and worst([line.status, "warning"]) != line.status:
        line = replace(line, status="warning", step=Step(say("step.owed"), say("index.owed", dates=owed)))
    names = _LINKS | {"summary.pdf": say("index.summary")}
    paths = {PurePosixPath(path).name: quote(path) for path in entry.documents}
    links = {label: paths[name] for name, label in names.items() if name in paths}
    if result is None:
        old = say("index.old_undated") if links else ""
    else:
        old = (
            say("index.old", date=say.date(days.get(result.date, result.date))) if entry.latest.error else ""
        )
    squares = _squares(entry, say)
    events = [e for e in reversed(chronicle.events) if e.last >= chronicle.days()[-len(squares)].day]
    return IndexRow(
        line=line,
        entry=entry,
        links=links,
        days={day: quote(entry.reports.get(date, "")) for date, day in days.items()},
        overview=_overview(subject_of(result, say.language), chronicle.news) if result else None,
        squares=squares,
        events=[tell(line.subject, e) if line.subject else tell_gap(say, e) for e in events[:_MOST_EVENTS]],
        old=old,
        owed=say("index.owed", dates=owed) if owed else "",
        fresh_until=last_fresh_date(chronicle.nights) if is_live(chronicle.nights) else None,
        futures=[
            (
                say("index.future", date=say.date(day)),
                shlex.join(["reportgen", "history", f"--only={chronicle.name}", "--forget", str(day)]),
            )
            for day in entry.future[:3]
        ],
    )


def _squares(entry: IndexEntry, say: Words) -> list[Square]:
    squares, month = [], ""
    for day in entry.chronicle.days()[-_SQUARES:]:
        before, month = month, say.date(day.day, "month")
        report = entry.reports.get(day.night.date) if day.night else None
        squares.append(
            Square(
                day=str(day.day.day),
                month="" if month == before else month,
                status=day.status,
                label=say("index.run", date=say.date(day.day), status=say(f"index.status.{day.status}")),
                link=report and quote(report),
            )
        )
    return squares


def _overview(subject: Subject, news: Sequence[str]) -> Overview:
    say, result = subject.say, subject.result
    serious = [f for f in result.findings if f.severity != "info" and f.code not in CHANGES]
    fresh = result.model_copy(update={"findings": [f for f in serious if f.code in news]})
    notes = [note for note in story(Subject(fresh, say)) if note.level in ("critical", "warning")]
    standing = dict.fromkeys(finding.code for finding in serious if finding.code not in news)
    names = [say(key) for code in standing if say.has(key := f"finding.{code}.flagged")]
    return Overview(
        description(subject),
        verdict(subject),
        [*(replace(note, section="gates") for note in failed_gates(subject)), *notes],
        say("index.standing", findings=say("format.between_items").join(names)) if names else "",
    )
