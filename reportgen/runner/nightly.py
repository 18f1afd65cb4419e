"""One evaluation of a config, with its history."""

from dataclasses import replace
from pathlib import Path

from reportgen import document
from reportgen.errors import InputError
from reportgen.nightly.archive import archiving, dated_folder, prune
from reportgen.nightly.history import History
from reportgen.options.databases import is_database_url
from reportgen.options.dates import latest_real, today
from reportgen.options.file import Evaluation
from reportgen.progress import Progress
from reportgen.publishing.folder import digest_of
from reportgen.publishing.lock import writing_in
from reportgen.runner.documents import RowFiles, make_documents
from reportgen.runner.outcome import Outcome, idle_warnings
from reportgen.runner.sending import wants_message
from reportgen.runner.site import link_nights


def produce(evaluation: Evaluation, out: Path, progress: Progress) -> Outcome:
    """Evaluate, judge against the past, publish and record. Any failure becomes the outcome."""
    folder = out / evaluation.name
    try:
        with evaluation.location.faults():
            document.check_options(evaluation.options)
        # Held from before reading, so that of two overlapping runs the later data has the last word.
        with writing_in(folder, progress):
            return _produce(evaluation, out, progress)
    except (KeyboardInterrupt, SystemExit):
        raise
    except BaseException as error:  # a panic in Polars is no Exception
        outcome = Outcome.failure(evaluation.name, error)
        return (
            replace(outcome, cause="no_input")
            if isinstance(error, InputError) and _lacks_input(evaluation)
            else outcome
        )


def _lacks_input(evaluation: Evaluation) -> bool:
    from reportgen.nightly.read import is_there

    local = [path for path in evaluation.data if "://" not in path and not is_database_url(path)]
    return not all(is_there(path, evaluation.options) for path in local)


def _produce(evaluation: Evaluation, out: Path, progress: Progress) -> Outcome:
    from reportgen.runner.night import judge_night  # the process that hands out work needs no Polars

    name, date, options = evaluation.name, evaluation.date, evaluation.options
    folder, history = out / name, History(out)
    row_files = RowFiles(options)
    result, run = judge_night(evaluation, history, progress, row_files)
    files, warnings = make_documents(result, options, progress, indexed=True)
    files |= row_files.files
    shown = history.newest_date(name, today())
    newest = shown is None or shown <= date <= latest_real(date)
    with archiving(folder, result, files, newest=newest) as notices:
        history.record(name, run, digest_of(result), to_deliver=wants_message(options, run))
    warnings += (*idle_warnings(result), *notices)
    gone = []
    try:
        gone = prune(folder, date, options.keep_days) if options.keep_days else []
    except OSError as error:
        warnings += (f"Old documents could not be deleted: {error}.",)
    try:
        link_nights(folder, date, gone)
    except OSError as error:
        warnings += (f"The links between the reports could not be written: {error.strerror}.",)
    place = folder if newest else dated_folder(folder, date)
    return Outcome(name, result, tuple(place / file for file in files), warnings)
