"""The index of a config's output folder, built from what is there rather than from one run's memory."""

import datetime
import re
from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path

from reportgen.document.text.catalog import languages
from reportgen.errors import InputError
from reportgen.nightly.archive import dated_folder
from reportgen.nightly.history import Entry, History
from reportgen.nightly.status import IndexEntry, RunMark, news_of, status_of
from reportgen.options.dates import latest_real
from reportgen.options.file import Config
from reportgen.publishing.aside import keeping
from reportgen.publishing.folder import documents_in
from reportgen.publishing.lock import writing_in
from reportgen.publishing.swap import replace_file
from reportgen.result import Result
from reportgen.result.stored import RESULT_FILE, read_result

_STRIP_RUNS, _RUNS_BEFORE = 30, 7
_OUR_MARK = b'<meta name="generator" content="reportgen">'


def write_index(config: Config, failures: Sequence[Entry] = ()) -> tuple[Path, list[str]]:
    """List every evaluation that has run, including those that --only left out this time."""
    names = [evaluation.name for evaluation in config.evaluations]
    return write_index_of(config.out, names, config.date, config.language, failures)


def write_index_of(
    out: Path, names: Sequence[str], date: datetime.date, language: str, failures: Sequence[Entry] = ()
) -> tuple[Path, list[str]]:
    """Its path, and what became of a file of the user's that was there."""
    from reportgen.nightly.show.index import index_page  # it loads the templates

    history, path, until = History(out), out / "index.html", latest_real(date)
    with writing_in(out):
        recent = [entries for name in names if (entries := _recent(name, history, failures, until))]
        date = max((own[-1].date for own in recent if own[-1].date <= until), default=min(date, until))
        page = index_page([_index_entry(own, history, date, until) for own in recent], date, language)
        with keeping(
            [path] if path.is_file() and _OUR_MARK not in path.read_bytes()[:1000] else []
        ) as notices:
            replace_file(path, page.encode())
    return path, notices


def language_of_index(out: Path) -> str:
    with suppress(OSError):
        if found := re.search(rb'<html lang="(\w+)">', (out / "index.html").read_bytes()[:1000]):
            return next((each for each in languages() if each == found[1].decode()), "en")
    return "en"


def _recent(name: str, history: History, failures: Sequence[Entry], until: datetime.date) -> list[Entry]:
    """This run's failures count even if the history could not take them. Future runs do only if alone."""
    entries = {entry.date: entry for entry in history.entries(name, _STRIP_RUNS + _RUNS_BEFORE, until)}
    entries = entries or {entry.date: entry for entry in history.entries(name, last=1)}
    entries |= {e.date: e for e in failures if e.name == name and (e.date <= until or not entries)}
    return [entries[date] for date in sorted(entries)]


def _index_entry(
    entries: Sequence[Entry], history: History, date: datetime.date, until: datetime.date
) -> IndexEntry:
    latest = entries[-1]
    folder = history.out / latest.name
    result = _newest_result(folder, history.newest_date(latest.name, latest.date))
    owed = history.undelivered(latest.name)
    faults = [entry.delivery_error for entry in owed if entry.delivery_error]
    runs = [entry.run for entry in entries if entry.run]
    return IndexEntry(
        name=latest.name,
        documents=[path.relative_to(history.out).as_posix() for path in documents_in(folder)],
        result=result,
        error=latest.error or (None if result else f"Its {RESULT_FILE} has been deleted or damaged."),
        failure=latest.failure if result or latest.error else "lost",
        old=result is not None and (latest.error is not None or result.date < date),
        delivery_error=faults[0] if faults else None,
        owed=[entry.date for entry in owed],
        runs=[_mark(entries[: place + 1], history.out) for place in range(len(entries))[-_STRIP_RUNS:]],
        news=news_of(runs[-1], runs[:-1]) if runs else None,
        future=history.dates_after(latest.name, until),
    )


def _mark(entries: Sequence[Entry], out: Path) -> RunMark:
    """Of the last of them."""
    *earlier, entry = entries
    documents = documents_in(dated_folder(out / entry.name, entry.date))
    runs = [other.run for other in earlier if other.run]
    return RunMark(
        date=entry.date,
        status=status_of(entry.run, runs) if entry.run and not entry.error else "failed",
        failure=entry.failure,
        document=documents[0].relative_to(out).as_posix() if documents else None,
    )


def _newest_result(folder: Path, date: datetime.date | None) -> Result | None:
    for place in (dated_folder(folder, date), folder) if date else ():
        with suppress(InputError):
            return read_result(place / RESULT_FILE)
    return None
