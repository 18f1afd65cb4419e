"""Which field of a log holds the marks, and what an answer that ended in an error gets."""

from collections.abc import Sequence
from fnmatch import fnmatchcase
from typing import Any

import numpy as np

from reportgen.errors import InputError, listed
from reportgen.loading.cells.marks import as_marks, holds_marks
from reportgen.loading.cells.numbers import read_numbers
from reportgen.loading.sources.paths import paths_within, value_at
from reportgen.loading.sources.records import JsonObject
from reportgen.loading.sources.table import Column, Origin, texts
from reportgen.options import Options
from reportgen.tallies.rows import Floats, Mask
from reportgen.tasks.graded.read.answers import Answer
from reportgen.tasks.graded.read.layouts import Log

_MIXED = "mark"
"""The column of marks, where the tasks have different scorers."""


def first_marks(
    answers: Sequence[Answer], rows: Sequence[JsonObject], paths: dict[str, str], log: Log
) -> str:
    """The column of each task's first scorer, which the tool itself leads with. It is added to `paths`."""
    by_task: dict[str, list[JsonObject]] = {}
    for answer, row in zip(answers, rows, strict=True):
        by_task.setdefault(answer.task, []).append(row)
    chosen = {task: _first_mark(own, log, answers[0].file) for task, own in by_task.items()}
    marks = {task: _numbers(own, chosen[task], answers[0].file) for task, own in by_task.items()}
    if len({_are_shares(own) for own in marks.values()}) > 1:
        raise InputError(
            f"The tasks {listed([*by_task])} are marked on different scales, so they have no common mean. "
            f"Choose one, as in --where {f'task={answers[0].task}'!r}.",
            "where",
        )
    name = chosen[answers[0].task] if len(set(chosen.values())) == 1 else _MIXED
    for answer, row in zip(answers, rows, strict=True):
        row[name] = value_at(row, chosen[answer.task])
    paths[name] = name
    return name


def _first_mark(rows: Sequence[JsonObject], log: Log, file: str) -> str:
    root = log.mark.partition(".")[0]
    fields = paths_within({root: row.get(root)} for row in rows)
    for path in (
        path for path in fields if fnmatchcase(path, log.mark) or fnmatchcase(path, f"{log.mark}.*")
    ):
        if holds_marks(_column(rows, path, file)):
            return path
    raise InputError(
        f"{file} is a log of {log.tool}, but has no score that is one mark for each answer. Score it, "
        "or name another field with --grade.",
        "grade",
    )


def with_failures(
    rows: Sequence[JsonObject],
    errored: Mask,
    names: Sequence[str],
    paths: dict[str, str],
    options: Options,
    file: str,
) -> None:
    """Give them the worst mark: the end of a scale from 0 to 1, or else the worst that any answer has."""
    for name in names:
        marks = _numbers(rows, paths[name], file, options.missing, name)[~errored]
        marks = np.array([0, 1]) if _are_shares(marks) else marks[~np.isnan(marks)]
        worst = float(marks.max() if options.better == "lower" else marks.min())
        for row, has_failed in zip(rows, errored, strict=True):
            row[name] = worst if has_failed else _unlettered(value_at(row, paths[name]))
        paths[name] = name


def _unlettered(value: Any) -> Any:
    """In a log P is partly correct, whatever stands beside it."""
    return 0.5 if value == "P" else value


def _are_shares(marks: Floats) -> bool:
    return not ((marks < 0) | (marks > 1)).any()


def _column(rows: Sequence[JsonObject], path: str, file: str, name: str = "") -> Column:
    cells = texts(_unlettered(value_at(row, path)) for row in rows).alias(name or path)
    return Column(cells, Origin(file, range(1, len(rows) + 1), "record"))


def _numbers(
    rows: Sequence[JsonObject], path: str, file: str, missing: Sequence[str] = (), name: str = ""
) -> Floats:
    return read_numbers(as_marks(_column(rows, path, file, name)), missing).values
