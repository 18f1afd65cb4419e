"""One evaluation, without a history."""

import os
from collections.abc import Mapping
from dataclasses import fields, replace
from pathlib import Path
from typing import Any

from reportgen import document
from reportgen.engine.gates import apply_gates, parse_gates
from reportgen.errors import InputError
from reportgen.evaluation import evaluate_data
from reportgen.nightly.archive import nightly_folder_of
from reportgen.options import Options
from reportgen.options.dates import dates_named, today, with_date
from reportgen.options.names import check_folder_name, name_for, paths_in, typed_path
from reportgen.options.operating import NightlyOptions
from reportgen.options.validation import parse_options
from reportgen.progress import Progress, silent
from reportgen.publishing.folder import DOCUMENTS, MISTAKES_FILE, publishing, wrote
from reportgen.publishing.lock import writing_in
from reportgen.records.source import Period
from reportgen.result.stored import RESULT_FILE, refuse_newer
from reportgen.runner.documents import RowFiles, make_documents, refuse_nightly_folder
from reportgen.runner.drawing import Draw, draw_here
from reportgen.runner.outcome import Outcome, idle_warnings


def evaluate_once(
    data: Any,
    values: Mapping[str, Any],
    progress: Progress = silent,
    *,
    reports: Path | None = None,
    draw: Draw = draw_here,
) -> Outcome:
    """Evaluate, and write into `out` or else a folder under `reports`. With neither, write nothing."""
    paths = paths_in(data)
    options = _settled(values, paths)
    conditions = parse_gates(options.gate, options.task, remembered=False)
    document.check_options(options)
    folder, date = _folder(options, reports, paths), options.as_of or today()
    data = [with_date(path, date) for path in paths] or data
    row_files = RowFiles(options)
    result = apply_gates(conditions, evaluate_data(data, options, progress, row_files.make))
    if not result.period and (days := dates_named(paths, date)):
        result = result.model_copy(update={"period": Period(first=days[0], last=days[-1])})
    if folder is None:
        return Outcome(result.name, result, warnings=idle_warnings(result))
    notes = []
    if reports and not options.out and folder != (usual := reports / result.name):
        notes.append(f"{usual} holds the reports of a nightly evaluation, so this one went to {folder}.")
    files, warnings = make_documents(result, options, progress, draw=draw)
    files |= row_files.files
    with writing_in(folder, progress), publishing(folder, result, files) as notices:
        return Outcome(
            result.name,
            result,
            tuple(folder / name for name in files),
            (*idle_warnings(result), *warnings, *notes, *notices),
        )


def _settled(values: Mapping[str, Any], paths: list[str]) -> Options:
    for field in fields(NightlyOptions):
        if values.get(field.name) is not None:
            raise InputError(f"{field.name} needs a history: put it in a config and use run.")
    options = parse_options(values)
    date = options.as_of or today()
    return replace(
        options,
        name=options.name or (name_for(paths[0]) if paths else None),
        as_of=date,
        truth_file=options.truth_file and with_date(options.truth_file, date),
    )


def _folder(options: Options, reports: Path | None, paths: list[str]) -> Path | None:
    """Where to write, having checked before the long work that nothing there would be lost."""
    if options.out:
        folder = typed_path(options.out)
    elif reports and options.name:
        check_folder_name(options.name)
        folder = reports / options.name
        folder = folder / "evaluated" if nightly_folder_of(folder) else folder
    elif options.mistakes:
        raise InputError(f"mistakes needs out, the folder to write {MISTAKES_FILE} into.", "mistakes", "out")
    else:
        return None
    refuse_nightly_folder(folder)
    nearest = next(place for place in (folder, *folder.parents) if os.path.lexists(place))
    if not (nearest.is_dir() and os.access(nearest, os.W_OK)):
        fault = "is a file" if nearest.is_file() else "is no folder that you may write in"
        raise InputError(f"Cannot write in {folder}: {nearest} {fault}. Choose another --out.", "out")
    spared = None if options.mistakes or wrote(folder, MISTAKES_FILE) else MISTAKES_FILE
    outputs = {os.path.realpath(folder / name) for name in DOCUMENTS if name != spared}
    for path in filter(None, (*paths, options.truth_file)):
        if os.path.realpath(path) in outputs:
            raise InputError(f"The report would replace its own input, {path}. Choose another --out.", "out")
    refuse_newer(folder / RESULT_FILE)
    return folder
