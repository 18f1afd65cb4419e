"""Taking one date's runs out of an output folder."""

import datetime
from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path

from reportgen.errors import InputError
from reportgen.nightly.archive import dated_folder
from reportgen.nightly.history import History
from reportgen.options.dates import today
from reportgen.publishing.folder import documents_in, publishing, withdraw
from reportgen.publishing.lock import writing_in
from reportgen.result.stored import RESULT_FILE, read_result
from reportgen.runner.site import link_nights, mark_as_old


def forget_runs(history: History, names: Sequence[str], date: datetime.date) -> list[str]:
    """Delete the runs and their documents, and say what was done. Later runs are not judged afresh."""
    having = [name for name in names if history.entry(name, date)]
    if not having:
        raise InputError(f"There is no run of {date}. 'reportgen history' lists them.")
    told = []
    for name in having:
        folder = history.out / name
        with writing_in(folder):
            newest = history.newest_date(name, today())
            # A failed run shows too, as a mark on the standing documents.
            was_shown = date >= (newest or date)
            withdraw(dated_folder(folder, date))  # first, or after a kill the run would be rebuilt from them
            history.forget(name, date)
            told.append(f"Forgot the run of {name!r} on {date}.")
            if was_shown:
                told += _show(folder, history.newest_date(name, today()))
                mark_as_old(folder, date, None)
            link_nights(folder, date, [date])
    return told


def _show(folder: Path, newest: datetime.date | None) -> list[str]:
    """Put the newest run that is left on top. If its documents are gone, show none."""
    if newest:
        with suppress(InputError):
            dated = dated_folder(folder, newest)
            files = {path.name: path.read_bytes() for path in documents_in(dated)}
            with publishing(folder, read_result(dated / RESULT_FILE), files) as notices:
                return notices
    withdraw(folder)
    return []
