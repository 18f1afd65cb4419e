"""lm-evaluation-harness's per-sample logs, as `--log_samples` writes them.

A run leaves MODEL/samples_TASK_TIME.jsonl for each task, with a line for each document and filter, and a key
for each metric. That is `evaluate` in its evaluator.py and `save_results_samples`, as of version 0.4.13.
"""

import itertools
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from pathlib import Path

import numpy as np

from reportgen.errors import InputError, listed, named
from reportgen.loading import limits
from reportgen.loading.cells.coding import encode
from reportgen.loading.cells.marks import holds_marks
from reportgen.loading.columns.fields import with_asked_paths
from reportgen.loading.columns.inference import assign_roles, preview
from reportgen.loading.columns.roles import Roles, own_name
from reportgen.loading.names import matches
from reportgen.loading.readers import Shaped
from reportgen.loading.shaping.pairing import Held, ModelSide, pair
from reportgen.loading.shaping.picking import conditions_of, picked, refuse_if_none
from reportgen.loading.shaping.sides import BY_FILE, check_number
from reportgen.loading.sources.files import File, Partition
from reportgen.loading.sources.table import Chunk, Column, InputTable, Wrapped, as_text
from reportgen.options import Options
from reportgen.options.names import name_for
from reportgen.tasks.graded.read.logs import check_pairable
from reportgen.tasks.graded.read.summaries import LOG_LIKELIHOOD, SAMPLES, direction, run_name, summary_of

_TOOL = "lm-evaluation-harness"

_SIGNS = {"doc_id", "filtered_resps"}

_NO_MARKS = {
    *("doc_id", "doc", "target", "arguments", "resps", "filtered_resps", "filter", "metrics"),
    *("doc_hash", "prompt_hash", "target_hash", "task"),
}


@dataclass(frozen=True)
class _SampleLog:
    table: InputTable
    folder: Path
    task: str
    time: str
    """Both are empty if the file has been renamed."""
    summary: Path | None


@dataclass(frozen=True)
class _Numbered(Wrapped):
    """Each task numbers its documents from 0, so among several the task becomes part of the id."""

    task: str

    def chunks(self, names: Sequence[str], rows: int) -> Iterator[Chunk]:
        for chunk in self.table.chunks(names, rows):
            columns = dict(chunk.columns)
            if ids := columns.get("doc_id"):
                columns["doc_id"] = Column((f"{self.task}/" + as_text(ids.cells)).alias("doc_id"), ids.origin)
            yield replace(chunk, columns=columns)


def read_harness(files: Sequence[File], tables: Sequence[InputTable], options: Options) -> Shaped | None:
    if not all(set(table.header) >= _SIGNS for table in tables):
        return None
    logs = [_log(file, table) for file, table in zip(files, with_asked_paths(tables, options), strict=True)]
    several_tasks = len({log.task for log in logs} - {""}) > 1
    shaped = [_with_task(log, several_tasks) for log in logs]
    conditions = conditions_of(options.where, shaped[0], None)
    if conditions:
        refuse_if_none(shaped, conditions)
    names = _model_names(logs)
    models: dict[str, list[InputTable]] = {}
    runs = []
    for name, table, log in zip(names, shaped, logs, strict=True):
        own = picked(table, conditions)
        if _holds_one_filter(own):
            models.setdefault(name, []).append(own)
            runs.append((log.summary, log.task))
    if empty := [name for name in dict.fromkeys(names) if name not in models]:
        raise InputError(f"The logs of {listed(empty)} have no usable rows.")
    used = [table for own in models.values() for table in own]
    grade = options.grade or (_only_metric(used[0]),)
    having = (table for table in used if matches(grade[0], table.header))
    roles = assign_roles(next(having, used[0]), None, replace(options, grade=grade))
    for table, metric in itertools.product(used, roles.predictions):
        if not matches(metric, table.header):
            raise InputError(
                f"{table.name} has no metric {named(metric)}. Pick the tasks that have it with --where "
                "task=NAME, or another metric with --grade.",
                "where",
                "grade",
            )
    better = direction(roles.predictions, runs, options.better)
    roles = replace(roles, layout=_TOOL, inferred=not options.grade, better=better)
    if roles.predictions == [LOG_LIKELIHOOD] and not options.grade_name:
        roles = replace(roles, implied=(("grade_name", "log-likelihood"),))
    if len(models) == 1:
        return used, roles, conditions
    return *_side_by_side(models, roles, options), conditions


def _side_by_side(
    models: dict[str, list[InputTable]], roles: Roles, options: Options
) -> tuple[list[InputTable], Roles]:
    check_number([*models], BY_FILE)
    check_pairable(roles, options)
    sides = [ModelSide(replace(roles.models[0], name=name), Held(own)) for name, own in models.items()]
    first = sides[0].held.tables[0]
    ids = [own_name(name, first) for name in options.id or ["doc_id"]]
    # Another version of a data set may give the same number to another question.
    hashes = ["doc_hash"] if all(side.held.has("doc_hash") for side in sides) and ids == ["doc_id"] else []
    paired, roles = pair(sides, roles, ids, f"{first.name} (and the other logs)", options.missing, hashes)
    return [paired], roles


def _log(file: File, table: InputTable) -> _SampleLog:
    path = Path(file.location).absolute()
    found = SAMPLES.fullmatch(path.name)
    task, time = found.group("task", "time") if found else ("", "")
    return _SampleLog(table, path.parent, task, time, summary_of(path.parent, time))


def _with_task(log: _SampleLog, several_tasks: bool) -> InputTable:
    table = (
        Partition(log.table, {"task": log.task}) if log.task and "task" not in log.table.header else log.table
    )
    return _Numbered(table, log.task) if several_tasks else table


def _model_names(logs: Sequence[_SampleLog]) -> list[str]:
    """A folder is a model. If it holds a task twice, each run is one; and so is each renamed file."""
    folders = {log.folder for log in logs}
    parts = max(len(folder.parts) for folder in folders)
    depth = next(n for n in range(1, parts + 1) if len({f.parts[-n:] for f in folders}) == len(folders))
    runs = [(log.folder, log.task) for log in logs]
    stems = [name_for(log.table.name) for log in logs]
    called = [(run_name(log.summary), log.task) for log in logs]

    def name(log: _SampleLog, stem: str) -> str:
        folder = "/".join(log.folder.parts[-depth:])
        if not log.task and stems.count(stem) == 1:
            return stem
        if not log.task:
            return folder if runs.count((log.folder, "")) == 1 else log.table.name
        if all(runs.count(run) == 1 for run in runs if run[0] == log.folder):
            return folder
        own = run_name(log.summary)
        if own and len(set(called)) == len(called):
            return own
        return log.time if len(folders) == 1 else f"{folder} {log.time}"

    return list(map(name, logs, stems))


def _holds_one_filter(table: InputTable) -> bool:
    """False if it has no rows. Filters mark the same answers in different ways, and cannot be pooled."""
    column = "filter" if "filter" in table.header else "doc_id"
    coded = [encode(chunk.columns[column]) for chunk in table.chunks([column], limits.BATCH_ROWS)]
    filters = list(dict.fromkeys(each.values[code] for each in coded for code in np.unique(each.codes)))
    if column == "filter" and len(filters) > 1:
        raise InputError(
            f"{table.name} marks each answer once for each of the filters {listed(sorted(filters))}. "
            f"Choose one, as in --where {'filter=' + min(filters)!r}.",
            "where",
        )
    return bool(coded)


def _only_metric(table: InputTable) -> str:
    """Metrics such as f1 and bleu are worked out over all the rows, and hold lists."""
    columns = preview(table, [name for name in table.header if name not in _NO_MARKS] or ["doc_id"])
    found = [name for name, column in columns.items() if name not in _NO_MARKS and holds_marks(column)]
    found = [name for name in found if name != LOG_LIKELIHOOD] or found
    if len(found) == 1:
        return found[0]
    fault = (
        f"the mark could be any of {listed(found, 8)}" if found else "no metric is one mark for each answer"
    )
    raise InputError(f"{table.name} is a log of {_TOOL}, and {fault}. Name one with --grade.", "grade")
