"""The logs in LOGS become one table for each file, with a row for each answer."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from fnmatch import fnmatchcase
from pathlib import PurePath

import numpy as np

from reportgen.errors import InputError, listed
from reportgen.loading import limits
from reportgen.loading.columns.inference import assign_roles
from reportgen.loading.columns.roles import Roles, asked_names
from reportgen.loading.readers import Shaped
from reportgen.loading.shaping.pairing import UnpairedError
from reportgen.loading.shaping.picking import Conditions, conditions_of, picked, refuse_if_none
from reportgen.loading.shaping.sides import paired_models
from reportgen.loading.sources.files import File
from reportgen.loading.sources.joining import whole_columns
from reportgen.loading.sources.paths import paths_within, value_at
from reportgen.loading.sources.records import JsonObject, Records
from reportgen.loading.sources.table import InputTable
from reportgen.options import Options
from reportgen.records.source import Doubt
from reportgen.tasks.graded.read.answers import Answer, field, identify
from reportgen.tasks.graded.read.layouts import Log
from reportgen.tasks.graded.read.marking import first_marks, with_failures
from reportgen.tasks.graded.read.runs import Run, runs_in

_MODEL, _TASK, _QUESTION, _EPOCH, _ERRORED = _ADDED = ("model", "task", "question_id", "epoch", "errored")


def read_logs(files: Sequence[File], tables: Sequence[InputTable], options: Options) -> Shaped | None:
    runs = runs_in(files, tables)
    if not runs:
        return None
    log = runs[0].log
    answers = list(_answers(runs, options))
    if not answers:
        raise InputError(f"{runs[0].name} has no usable rows.")
    identify(answers, log)
    rows = [answer.record | _added(answer, log) for answer in answers]
    paths = _paths(rows, log, [*asked_names(options), *options.features])
    grade = options.grade or (first_marks(answers, rows, paths, log),)
    repeated = len({answer.epoch for answer in answers}) > 1
    applied = replace(
        options, grade=grade, cluster=options.cluster or (_QUESTION if repeated else None), id=()
    )
    every_field = Records(runs[0].name, tuple(paths), rows, paths)
    roles = assign_roles(every_field, None, applied)
    conditions = conditions_of(options.where, every_field, None)
    with_failures(
        rows, np.array([row[_ERRORED] for row in rows]), roles.predictions, paths, options, runs[0].name
    )
    # Other fields, such as an id of the run, would only mislead the checks on unused columns.
    header = tuple(dict.fromkeys([*_ADDED, *roles.names, *conditions, *_features(paths, options)]))
    by_file: dict[str, list[JsonObject]] = {}
    for answer, row in zip(answers, rows, strict=True):
        by_file.setdefault(answer.file, []).append(row)
    shaped: list[InputTable] = [Records(name, header, own, paths) for name, own in by_file.items()]
    if conditions:
        refuse_if_none(shaped, conditions)
    unfinished = [
        run for run in runs if run.name in by_file and not log.is_finished(run.about, len(run.records))
    ]
    roles = replace(
        roles,
        layout=log.tool,
        inferred=not options.grade,
        implied=(("cluster", _QUESTION),) if repeated and not options.cluster else (),
        doubts=tuple(Doubt(kind="unfinished", value=PurePath(run.name).name) for run in unfinished[:1]),
    )
    return *_by_model([picked(table, conditions) for table in shaped], roles, conditions, applied), conditions


def _answers(runs: Sequence[Run], options: Options) -> Iterator[Answer]:
    """In the order of the models and the questions, not in that of their finishing.

    Tasks that --where leaves out are gone at once, since they must not bear on the models' names or marks.
    """
    log = runs[0].log
    wanted = {
        text.partition("=")[2].strip() for text in options.where if text.partition("=")[0].strip() == _TASK
    }
    tasks = [str(field(run.about, log.task)) if log.task else "" for run in runs]
    for run, task in zip(runs, tasks, strict=True):
        if task in wanted or wanted.isdisjoint(tasks):
            order = (*log.variants, log.number)
            for record in sorted(
                run.records, key=lambda own: [str(field(own, path)).zfill(9) for path in order]
            ):
                yield Answer(run.name, log.completed(record, run.about), task)


def _added(answer: Answer, log: Log) -> JsonObject:
    values = (answer.model, answer.task, answer.question, answer.epoch, log.errored(answer.record))
    return dict(zip(_ADDED, values, strict=True))


def _paths(rows: Sequence[JsonObject], log: Log, asked: Sequence[str]) -> dict[str, str]:
    """Each column that may be named, with its path: the added ones, those asked for, and then the rest."""
    paths = {name: name for name in _ADDED}
    for name in asked:
        bare = name.removeprefix("samples.").removeprefix("results.results.")
        ways = (name, bare, *(shortcut.replace("*", name) for shortcut in log.shortcuts))
        # An unnamed task is none, and leaves the word to the user's own variable.
        ways = ways[2:] if name == _TASK and not log.task else ways
        if way := next((way for way in ways if any(value_at(row, way) is not None for row in rows)), None):
            paths[name] = way
    spread = rows[:: len(rows) // limits.TELLING_ROWS + 1]
    return paths | {path: path for path in paths_within(spread) if path not in paths}


def _features(paths: Mapping[str, str], options: Options) -> list[str]:
    patterns = [pattern for pattern in options.features if pattern != "*"]
    return [name for name in paths if any(fnmatchcase(name, pattern) for pattern in patterns)]


def _by_model(
    tables: list[InputTable], roles: Roles, conditions: Conditions, options: Options
) -> tuple[list[InputTable], Roles]:
    columns = whole_columns(tables, [_MODEL, _ERRORED], "models_by")
    errored = (columns[_ERRORED].cells == str(True)).to_numpy()
    if columns[_MODEL].cells.n_unique() == 1:
        return tables, replace(
            roles, failures=tuple((model.name, int(errored.sum())) for model in roles.models)
        )
    check_pairable(roles, options)
    if _MODEL in roles.slices:
        raise InputError("These logs' models are compared already. Leave out --slice model.", "slice")
    pairing = replace(options, models_by=_MODEL, id=(_QUESTION, _EPOCH))
    try:
        paired, roles = paired_models([], tables, None, roles, conditions, pairing)
    except UnpairedError:
        names = columns[_MODEL].cells.unique(maintain_order=True).to_list()
        raise InputError(
            f"No question was put to every one of {listed(names)}. Pick those to compare with --where, as in "
            f"--where {f'model={names[0]}'!r}.",
            "where",
        ) from None
    places = paired.places[:, (paired.places >= 0).all(axis=0)]
    failures = (
        (model.name, int(errored[own].sum())) for model, own in zip(roles.models, places, strict=True)
    )
    return [paired], replace(roles, failures=tuple(failures))


def check_pairable(roles: Roles, options: Options) -> None:
    if len(roles.models) > 1:
        raise InputError("These logs hold several models, so give --grade once, for all of them.", "grade")
    if options.engine == "spark":
        raise InputError("Several models' logs are paired in memory. Leave out --engine spark.", "engine")
