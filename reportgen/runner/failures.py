"""A failed evaluation, as the history, the index and the mail tell of it."""

import re
from dataclasses import replace
from pathlib import Path

from reportgen.nightly.archive import killed_runs
from reportgen.nightly.history import Entry, History
from reportgen.options.file import Config, Evaluation
from reportgen.publishing.lock import writing_in
from reportgen.runner.outcome import Outcome
from reportgen.runner.sending import wants_message

_WORD_START = r"""(?<![^\s'"(])"""
_FOLDERS = r"""/(?:[^\s/'"]+/)+"""


def failure_entry(outcome: Outcome, evaluation: Evaluation, config: Config) -> Entry:
    """Made apart from the history, since a full disk that stops the record must not hide the failure."""
    return Entry(
        name=evaluation.name,
        date=evaluation.date,
        run=None,
        error=_without_folders(outcome.shared_error, evaluation, config),
        delivered=() if wants_message(evaluation.options, None) else None,
        delivery_error=None,
        failure=outcome.cause,
    )


def record_killed_runs(evaluation: Evaluation, config: Config) -> list[Entry]:
    """Record the earlier runs that were killed with nobody left to say so, as when the machine went down."""
    folder, history, entries = config.out / evaluation.name, History(config.out), []
    if not killed_runs(folder):
        return []
    with writing_in(folder):  # a run that is merely under way has gone once this is held
        for date, mark in killed_runs(folder).items():
            if date != evaluation.date and not history.entry(evaluation.name, date):
                killed = Outcome(
                    evaluation.name, error="It was killed before it could finish.", cause="crash"
                )
                entries.append(replace(failure_entry(killed, evaluation, config), date=date))
                history.record_failure(entries[-1])
            mark.unlink()
    return entries


def _without_folders(message: str, evaluation: Evaluation, config: Config) -> str:
    """The index and the mail are shared, and must not show where things lie on this machine."""
    options = evaluation.options
    paths = (config.path.absolute(), config.out, *evaluation.data, options.truth_file, options.logo)
    for folder in (Path(path).parent for path in paths if path):
        if folder.is_absolute() and folder != folder.parent:
            message = re.sub(_WORD_START + re.escape(f"{folder}/"), "", message)
    return re.sub(_WORD_START + _FOLDERS, "…/", message)
