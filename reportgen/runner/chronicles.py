"""An evaluation's recent history, and the documents that are kept of it."""

import datetime
from collections.abc import Iterable, Sequence
from pathlib import Path

from reportgen.nightly.archive import dated_folder
from reportgen.nightly.history import Entry, History
from reportgen.nightly.measure.events import events_of
from reportgen.nightly.nights import Night, nights_of
from reportgen.nightly.record import TREND_RUNS
from reportgen.nightly.status import Chronicle
from reportgen.options import Options
from reportgen.publishing.folder import documents_in
from reportgen.records.presentation import Presentation


def chronicle_of(entries: Sequence[Entry], date: datetime.date, span: int = 7) -> Chronicle:
    nights = nights_of(entries)
    return Chronicle(entries[-1].name, nights, events_of(nights, date), date, span)


def chronicle_until(history: History, entry: Entry) -> Chronicle:
    """As it stood after this run, which need not be recorded yet."""
    earlier = [
        each for each in history.entries(entry.name, TREND_RUNS + 1, entry.date) if each.date < entry.date
    ]
    return chronicle_of([*earlier, entry], entry.date)


def kept_reports(folder: Path, nights: Iterable[Night], start: Path) -> dict[datetime.date, str]:
    """By the run's date, the path from `start` to its best document."""
    kept = ((night.date, documents_in(dated_folder(folder, night.date))) for night in nights)
    return {date: documents[0].relative_to(start).as_posix() for date, documents in kept if documents}


def look_of(options: Options) -> Presentation:
    """The user's own words for an evaluation, which the history does not keep."""
    return Presentation(
        title=options.title,
        unit=options.unit,
        class_names=options.class_names,
        column_names=options.column_names,
    )
