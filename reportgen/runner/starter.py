"""The commented config that `reportgen init` writes."""

import datetime
import json
import os
import re
from collections.abc import Iterator, Mapping, Sequence
from contextlib import ExitStack
from dataclasses import replace
from pathlib import Path
from typing import Any

from reportgen.characters import one_line
from reportgen.engine.gates import parse_gates
from reportgen.engine.task import Task
from reportgen.errors import InputError
from reportgen.loading import limits
from reportgen.loading.cells.coding import encode
from reportgen.loading.cells.dates import is_date
from reportgen.loading.columns.dates import date_column
from reportgen.loading.columns.roles import recogniser
from reportgen.loading.dataset import Dataset, open_dataset
from reportgen.loading.names import loose, unused_names
from reportgen.loading.opening import data_files, table_of
from reportgen.loading.plan.slices import CATEGORIES, suits_bands
from reportgen.loading.readers import settled
from reportgen.loading.sources.bulk import known_bulky
from reportgen.loading.sources.streams import is_url
from reportgen.loading.sources.table import Column, InputTable
from reportgen.options import Options, every_option
from reportgen.options.dates import with_date
from reportgen.options.models import KINDS
from reportgen.options.names import name_for
from reportgen.options.validation import parse_options
from reportgen.publishing.lock import writing_in

_OPENING = """\
# Run this with: reportgen run
# Paths are relative to this file. A key above the first [[evaluation]] is a default for all of them.

out = {out}
"""
UNFINISHED = "# This evaluation cannot run yet:"
_PATHS = ("truth_file", "logo", "templates")
_MOST_CANDIDATES = 12
_SAMPLED_ROWS = 20_000


def starter_config(files: Sequence[str], options: Options, folder: Path) -> str:
    """One evaluation per file, folder or glob. What cannot be inferred is left as a question in a comment."""
    if "-" in files:
        raise InputError("A config cannot name standard input. Save the data to a file first.")
    names: list[str] = []
    parts = [_OPENING.format(out=_toml(_relative(options.out, folder) if options.out else "reports"))]
    for file in files:
        names.append(_unused(options.name or name_for(file), names))
        opening = ["[[evaluation]]", f"name = {_toml(names[-1])}", f"data = {_toml(_relative(file, folder))}"]
        parts.append("\n".join([*opening, *_body(file, options, folder), ""]))
    return "\n".join(parts)


def _body(file: str, options: Options, folder: Path) -> list[str]:
    today = options.as_of or datetime.date.today()
    file, truth_file = with_date(file, today), options.truth_file and with_date(options.truth_file, today)
    with ExitStack() as cleanup:
        table = None if options.query else table_of(data_files([file], cleanup)[0], options)
        try:
            dataset = cleanup.enter_context(
                open_dataset(file, replace(options, engine="local", truth_file=truth_file))
            )
        except InputError as error:
            return [*_given(options, folder), *_questions(error, options), *_slices(table, (), options)]
        dataset = settled(dataset, options)
        return [
            *_inferred(dataset, options),
            *_given(options, folder),
            *_slices(
                table if dataset.recipe.reading.roles.truth or not dataset.source.layout else None,
                [*dataset.recipe.reading.roles.names, *dataset.further],
                options,
            ),
            *_time(dataset),
            *_hints(dataset.plan.task, options),
        ]


def _time(dataset: Dataset) -> Iterator[str]:
    is_open = dataset.plan.task.reads == "numbers" and not dataset.recipe.reading.roles.time
    if is_open and (column := date_column(dataset)):
        yield f"# time = {_toml(column)}  # if these are forecasts: judge them against the last known value"
        yield '# series = "..."  # with several series, the column that tells them apart'


def _hints(task: Task, options: Options) -> Iterator[str]:
    if not options.unit:
        yield '# unit = "transactions"  # the report\'s word for rows'
    if not options.gate:
        yield f'# gate = ["{task.example_gate}", "no degraded"]  # exit 3 when one fails'


def _inferred(dataset: Dataset, options: Options) -> Iterator[str]:
    """A tool's layout says more than options can, so its columns are shown but left to be recognised."""
    source, roles = dataset.source, dataset.recipe.reading.roles
    if source.layout:
        yield f"# Recognised as an export of {source.layout}."
    by_convention = roles.inferred and (source.layout or any(model.probabilities for model in roles.models))
    for setting in (setting for setting in source.settings if setting.inferred):
        value = setting.value if setting.option in ("threshold", "prevalence") else _toml(setting.value)
        fixed = setting.option in ("task", "truth", "positive") or (
            setting.option in KINDS and roles.inferred and not by_convention
        )
        yield f"{'' if fixed else '# '}{setting.option} = {value}  # inferred"
    if (
        dataset.plan.labels
        and not options.class_names
        and all(label.isdigit() for label in dataset.plan.labels)
    ):
        pairs = ", ".join(f'{label} = "..."' for label in dataset.plan.labels[:CATEGORIES])
        yield f"# class_names = {{ {pairs} }}  # the report's words for the classes"


def _given(options: Options, folder: Path) -> Iterator[str]:
    defaults = Options()
    names = dict.fromkeys([*options.written, *every_option()])
    for name in (name for name in names if name not in ("name", "out", "as_of")):
        if (value := getattr(options, name)) != getattr(defaults, name):
            value = value[0] if name == "threshold" and len(value) == 1 else value
            yield f"{name} = {_toml(_relative(value, folder) if name in _PATHS else value)}"


def _questions(error: InputError, options: Options) -> Iterator[str]:
    """An error that no further option would answer, such as a misspelt column, stays an error."""
    wanted = [name for name in error.options if not getattr(options, name)]
    if not wanted:
        raise error
    yield UNFINISHED
    yield from (f"#   {one_line(sentence)}" for sentence in re.split(r"(?<=[.?]) (?=[A-Z])", str(error)))
    yield from (f'# {name} = "..."' for name in wanted)


def _slices(table: InputTable | None, used: Sequence[str], options: Options) -> Iterator[str]:
    if table is None:  # a query is run only once
        return
    known = recogniser(options)
    free = unused_names(table.header, used)
    free = [name for name in free if not known(loose(name)) and name not in known_bulky(table)]
    if options.slice or not free:
        return
    try:
        chunk = next(table.chunks(free, min(_SAMPLED_ROWS, limits.BATCH_VALUES // len(free))), None)
    except InputError:
        return  # the questions above have named it
    columns = chunk.columns.items() if chunk else ()
    kinds = {name: kind for name, column in columns if (kind := _slice_kind(name, column))}
    names = sorted(kinds, key=lambda name: kinds[name] == "bands of numbers")[:_MOST_CANDIDATES]
    if names:
        yield "# These columns could be slices:"
        yield from (f"#   {one_line(name)} ({kinds[name]})" for name in names)
        yield f"# slice = {_toml(names[:2])}"


def _slice_kind(name: str, column: Column) -> str | None:
    if (
        column.cells.dtype.is_nested()
        or re.search(r"(^|[\W_])(id|index|key)$", name.lower())
        or loose(name) == "rowindex"
    ):
        return None
    values = set(encode(column, dates=True).values) - {""}
    if len(values) < 2:
        return None
    if all(map(is_date, values)):
        return "dates"
    if suits_bands(values):
        return "bands of numbers"
    return (
        "categories"
        if len(values) < len(column.cells) and len(values) <= max(CATEGORIES, len(column.cells) / 5)
        else None
    )


def _unused(stem: str, taken: Sequence[str]) -> str:
    names = (stem if number == 1 else f"{stem}-{number}" for number in range(1, len(taken) + 2))
    return next(name for name in names if name.casefold() not in map(str.casefold, taken))


def _relative(path: str, folder: Path) -> str:
    return (
        path
        if is_url(path) or path.startswith("${")
        else Path(os.path.relpath(Path(path).expanduser(), folder)).as_posix()
    )


def _toml(value: object) -> str:
    if isinstance(value, Mapping):
        return "{ " + ", ".join(f"{_toml(key)} = {_toml(item)}" for key, item in value.items()) + " }"
    return json.dumps(value, ensure_ascii=False).replace("\x7f", r"\u007f")


def write_starter(files: Sequence[str], values: Mapping[str, Any], path: Path) -> bool:
    """Returns whether the config can run as it is."""
    if path.exists() or path.is_symlink():
        raise InputError(f"{path} exists, and init never overwrites. Name another file with --config.")
    options = parse_options(values)
    parse_gates(options.gate, options.task, remembered=True)
    text = starter_config(files, options, path.parent)
    with writing_in(path.parent):
        file = path.open("x", encoding="utf-8")
        try:
            with file:
                file.write(text)
        except OSError:
            path.unlink()  # half a config would block the next try
            raise
    return UNFINISHED not in text.splitlines()
