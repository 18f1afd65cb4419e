"""Keeping an evaluation's pages true as runs come, go and fail. The caller holds the folder's lock."""

import datetime
from bisect import bisect_left
from collections.abc import Collection, Sequence
from pathlib import Path
from urllib.parse import quote

from reportgen import document
from reportgen.document.format import formats
from reportgen.errors import InputError
from reportgen.nightly.archive import dated_folder, dated_folders
from reportgen.nightly.history import History
from reportgen.nightly.nights import Night, in_sequence, nights_of
from reportgen.nightly.record import TREND_RUNS, Outdated
from reportgen.options.dates import latest_real
from reportgen.publishing.folder import amend, documents_in
from reportgen.records.findings import Check
from reportgen.result import Result
from reportgen.result.stored import RESULT_FILE, read_result
from reportgen.runner.chronicles import kept_reports

_PAGE, _PDF = "report.html", "report.pdf"
_NEIGHBOURS = 2
"""One more than links to a run, which makes up for a run that was killed before it had linked."""


def attachment_name(name: str, day: datetime.date, suffix: str = ".pdf") -> str:
    return f"{name}-{day}{suffix}"


def link_nights(folder: Path, date: datetime.date, gone: Collection[datetime.date] = ()) -> None:
    """Link the standing page, those around a date that has changed, and those that lead to one now gone."""
    if not any(
        (place / name).is_file() for place in (folder, dated_folder(folder, date)) for name in (_PAGE, _PDF)
    ):
        return
    dates = list(dated_folders(folder))
    at = bisect_left(dates, date)
    wanted = set(dates[max(at - _NEIGHBOURS, 0) : at + _NEIGHBOURS + 1])
    for lost in gone:
        later = dates[bisect_left(dates, lost) :][:TREND_RUNS]
        wanted |= {own for own in later if _leads_to(dated_folder(folder, own) / _PAGE, lost)}
    history, until = History(folder.parent), latest_real(date)
    nights = nights_of(history.entries(folder.name, until=max(until, date)))
    newest = history.newest_date(folder.name, until)
    for night in nights:
        if night.date in wanted:
            _link(folder, night, nights, standing=False)
        if night.date == newest:
            _link(folder, night, nights, standing=True)


def _leads_to(page: Path, date: datetime.date) -> bool:
    return page.is_file() and f'href="../{date}/'.encode() in page.read_bytes()


def _link(folder: Path, night: Night, nights: Sequence[Night], *, standing: bool) -> None:
    from reportgen.nightly.show.navigation import Bar, Link, with_links  # it loads the templates

    dated, up = dated_folder(folder, night.date), "" if standing else "../"
    place, named = folder if standing else dated, attachment_name(folder.name, night.day)
    # A browser heeds no `download` on a page that it opened from a disk, so the file itself has the name.
    files = {named: (dated / _PDF).read_bytes()} if not standing and (dated / _PDF).is_file() else {}
    if (place / _PAGE).is_file():
        sequence = in_sequence(nights) if night.run and night.run.rows else nights
        at = bisect_left(sequence, night.date, key=lambda each: each.date)
        near = sequence[max(at - TREND_RUNS, 0) : at + TREND_RUNS]
        reports = kept_reports(folder, near, folder)
        links = {each.date: Link(each.day, up + reports[each.date]) for each in near if each.date in reports}
        latest = documents_in(folder)
        bar = Bar(
            index=f"{up}../index.html",
            previous=next((links[date] for date in reversed(links) if date < night.date), None),
            next=None if standing else next((links[date] for date in links if date > night.date), None),
            latest=up + latest[0].name if latest and not standing else None,
            pdf=_pdf_link(place, dated / named, written=named in files),
        )
        days = {
            link.day: link.href for date, link in links.items() if date < night.date and link.day != night.day
        }
        page = (place / _PAGE).read_bytes().decode(errors="replace")
        files[_PAGE] = with_links(page, bar, days).encode()
    amend(place, files)


def _pdf_link(place: Path, named: Path, *, written: bool) -> str | None:
    if not (place / _PDF).is_file():
        return None
    return quote(named.relative_to(place).as_posix()) if written or named.is_file() else _PDF


def as_standing(result: Result, folder: Path, until: datetime.date) -> Result:
    """If a later run has failed: saying that it is old, and no longer that its data is fresh."""
    entries = History(folder.parent).entries(folder.name, TREND_RUNS, until)
    if not (entries and entries[-1].error and entries[-1].date >= result.date and result.trend):
        return result
    outdated = Outdated(date=nights_of(entries)[-1].day, failure=entries[-1].failure)
    checks = [
        Check(code=check.code, status="skipped", reason="outdated")
        if check.code in ("stale_data", "missing_data") and check.status == "passed"
        else check
        for check in result.checks
    ]
    trend = result.trend.model_copy(update={"outdated": outdated})
    return result.model_copy(update={"trend": trend, "checks": checks})


def mark_as_old(folder: Path, date: datetime.date, templates: Path | None) -> None:
    """If the latest run has failed, draw the standing documents again. The stored result stays."""
    names = [
        name
        for name, kind in formats().items()
        if kind.file != RESULT_FILE and (folder / kind.file).is_file()
    ]
    newest = History(folder.parent).newest_date(folder.name, latest_real(date))
    if not (names and newest):
        return
    result = read_result(dated_folder(folder, newest) / RESULT_FILE)
    if (old := as_standing(result, folder, latest_real(date))) is result:
        return
    try:
        made = document.documents(old, names, templates=templates, indexed=True)
    except (InputError, OSError):  # the templates may be just what the run failed on
        made = document.documents(old, names, indexed=True)
    amend(folder, made.files)
    link_nights(folder, newest)
