"""Putting right what a killed run or a lost history has left in an evaluation's folder."""

import datetime
from collections.abc import Mapping
from pathlib import Path

from reportgen.errors import InputError
from reportgen.nightly.archive import dated_folders, end_killed_swaps, killed_runs, killed_swaps
from reportgen.nightly.history import History
from reportgen.nightly.measure.watched import watched_metrics
from reportgen.nightly.run import Run
from reportgen.options.file import Config, Evaluation
from reportgen.publishing.folder import digest_of
from reportgen.publishing.lock import writing_in
from reportgen.result.stored import RESULT_FILE, read_result
from reportgen.runner.failures import record_killed_runs
from reportgen.runner.sending import wants_message


def recover(evaluation: Evaluation, config: Config) -> list[str]:
    """Afterwards the history and the documents agree, and a killed run's message is owed. Gives warnings."""
    folder, history, warnings = config.out / evaluation.name, History(config.out), []
    if _unrecorded(folder, history) or killed_swaps(folder):
        with writing_in(folder):  # a run that is merely under way has gone once this is held
            warnings = _rebuild(evaluation, history, _unrecorded(folder, history))
            end_killed_swaps(folder, history)
    killed = record_killed_runs(evaluation, config)
    return [*warnings, *(f"The run of {entry.date} was killed before it could finish." for entry in killed)]


def _unrecorded(folder: Path, history: History) -> dict[datetime.date, Path]:
    """The stored results that the history lacks."""
    recorded = history.dates_with_a_run(folder.name)
    paths = {date: dated / RESULT_FILE for date, dated in dated_folders(folder).items()}
    return {date: path for date, path in paths.items() if date not in recorded and path.is_file()}


def _rebuild(evaluation: Evaluation, history: History, paths: Mapping[datetime.date, Path]) -> list[str]:
    name, restored, faults = evaluation.name, 0, []
    killed = killed_runs(history.out / name)
    for date, path in paths.items():
        try:
            result = read_result(path)
        except InputError as error:
            faults.append(str(error))
            continue
        if result.date == date:
            watched = {each for model in result.models for each in watched_metrics(model, result)}
            run = Run.of(result, watched, criterion=evaluation.options.decide_on)
            owed = date in killed and wants_message(evaluation.options, run)
            history.record(name, run, digest_of(result), to_deliver=owed)
            if date not in killed:
                restored += 1
    if faults and not history.dates_with_a_run(name):
        raise InputError(
            f"The history has lost the earlier runs, and they cannot be rebuilt. {faults[0]} "
            "Restore the history, or move the dated folders away to start afresh."
        )
    told = f"The history lacked {restored} of the runs, and got them back from their {RESULT_FILE}."
    return [told, *faults] if restored else faults
