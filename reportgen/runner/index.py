"""The index of a config's output folder, built from what is there rather than from one run's memory."""

import datetime
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import replace
from pathlib import Path

from reportgen.errors import InputError
from reportgen.nightly.archive import dated_folder
from reportgen.nightly.history import DIGEST, Entry, History
from reportgen.nightly.record import TREND_RUNS
from reportgen.nightly.show.index import IndexEntry, index_page
from reportgen.nightly.show.navigation import language_of
from reportgen.options.dates import latest_real
from reportgen.options.file import Config
from reportgen.publishing.aside import is_our_page, keeping
from reportgen.publishing.folder import documents_in
from reportgen.publishing.lock import writing_in
from reportgen.publishing.swap import replace_file
from reportgen.result import Result
from reportgen.result.stored import RESULT_FILE, read_result
from reportgen.runner.chronicles import chronicle_of, kept_reports
from reportgen.runner.digest import PAGE


def write_index(config: Config, failures: Sequence[Entry] = ()) -> tuple[Path, list[str]]:
    """List every evaluation that has run, including those that --only left out this time."""
    names = [evaluation.name for evaluation in config.evaluations]
    return write_index_of(config.out, names, config.date, config.language, failures)


def write_index_of(
    out: Path, names: Sequence[str], date: datetime.date, language: str, failures: Sequence[Entry] = ()
) -> tuple[Path, list[str]]:
    """Its path, and what became of a file of the user's that was there."""
    history, path, until = History(out), out / "index.html", latest_real(date)
    with writing_in(out):
        recent = [entries for name in names if (entries := _recent(name, history, failures, until))]
        date = max((own[-1].date for own in recent if own[-1].date <= until), default=min(date, until))
        page = index_page(
            [_index_entry(own, history, date, until) for own in recent],
            date,
            language,
            PAGE if is_our_page(out / PAGE) else None,
            history.undelivered(DIGEST),
        )
        with keeping([path] if path.is_file() and not is_our_page(path) else []) as notices:
            replace_file(path, page.encode())
    return path, notices


def language_of_index(out: Path) -> str:
    with suppress(OSError):
        return language_of((out / "index.html").read_text("utf-8", "replace"))
    return "en"


def _recent(name: str, history: History, failures: Sequence[Entry], until: datetime.date) -> list[Entry]:
    """This run's failures count even if the history could not take them. Future runs do only if alone."""
    entries = {entry.date: entry for entry in history.entries(name, TREND_RUNS, until)}
    entries = entries or {entry.date: entry for entry in history.entries(name, last=1)}
    for failure in failures:
        if failure.name == name and (failure.date <= until or not entries):
            recorded = entries.get(failure.date, failure)
            entries[failure.date] = replace(recorded, error=failure.error, failure=failure.failure)
    return [entries[date] for date in sorted(entries)]


def _index_entry(
    entries: Sequence[Entry], history: History, date: datetime.date, until: datetime.date
) -> IndexEntry:
    latest = entries[-1]
    folder = history.out / latest.name
    result = _newest_result(folder, history.newest_date(latest.name, latest.date))
    if result is None and not latest.error:
        latest = replace(latest, error=f"Its {RESULT_FILE} has been deleted or damaged.", failure="lost")
    chronicle = chronicle_of([*entries[:-1], latest], date)
    return IndexEntry(
        chronicle,
        result,
        documents=[path.relative_to(history.out).as_posix() for path in documents_in(folder)],
        reports=kept_reports(folder, chronicle.nights, history.out),
        owed=history.undelivered(latest.name),
        future=history.dates_after(latest.name, until),
    )


def _newest_result(folder: Path, date: datetime.date | None) -> Result | None:
    for place in (dated_folder(folder, date), folder) if date else ():
        with suppress(InputError):
            return read_result(place / RESULT_FILE)
    return None
