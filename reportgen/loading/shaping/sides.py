"""Which rows are which model's: by file, or by the value in a column."""

import re
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import replace
from pathlib import PurePosixPath

import numpy as np

from reportgen.errors import InputError, named
from reportgen.loading import limits
from reportgen.loading.cells.coding import encode
from reportgen.loading.cells.labels import canonical
from reportgen.loading.columns.inference import assign_roles
from reportgen.loading.columns.layouts import resampling_of
from reportgen.loading.columns.roles import Roles, own_name
from reportgen.loading.names import likely_columns, matches
from reportgen.loading.shaping.keys import found_key, possible_ids
from reportgen.loading.shaping.pairing import Held, Indices, ModelSide, PairedTable, pair
from reportgen.loading.shaping.picking import Conditions, compared
from reportgen.loading.sources.bulk import known_bulky
from reportgen.loading.sources.files import File
from reportgen.loading.sources.table import Column, InputTable
from reportgen.options import Options
from reportgen.options.names import name_for

BY_FILE = "file"
_DATE = re.compile(r"(?:\w+=)?(?<!\d)20\d\d[-_/.]?[01]\d[-_/.]?[0-3]\d(?!\d)")


def is_by_file(options: Options, tables: Sequence[InputTable]) -> bool:
    """One table may have a column called file."""
    return options.models_by == BY_FILE and (len(tables) > 1 or not matches(BY_FILE, tables[0].header))


def paired_models(
    files: Sequence[File],
    tables: Sequence[InputTable],
    truth_file: InputTable | None,
    roles: Roles,
    conditions: Conditions,
    options: Options,
) -> tuple[PairedTable, Roles]:
    first = tables[0]
    if len(roles.models) > 1:
        raise InputError(
            "--models-by tells the models apart, so the other options must name one model's columns.",
            "models_by",
        )
    if is_by_file(options, tables):
        sides, roles = _by_file(files, tables, truth_file, roles, options)
    else:
        sides = _by_column(tables, own_name(options.models_by or "", first), roles, conditions)
    name = first.name if len(tables) == 1 else f"{first.name} (and {len(tables) - 1:,} more)"
    id_columns = _id_columns(sides, roles, options)
    if not options.id:
        roles = replace(roles, implied=(*roles.implied, *(("id", own) for own in id_columns if own)))
    return pair(sides, roles, id_columns, name, options.missing)


def _id_columns(sides: Sequence[ModelSide], roles: Roles, options: Options) -> Sequence[str]:
    """In a resampled export, a case may be predicted once in each resample."""
    table = sides[0].held.tables[0]
    resampling = resampling_of(table.header)
    names = options.id or ((resampling.row,) if resampling and resampling.row else ())
    if not names:
        possible = possible_ids(table, roles, options.models_by or "")
        candidates = [[name] for name in possible if name not in known_bulky(table)]
        if key := found_key(sides, roles.truth, candidates, options.missing):
            return key.columns
        raise InputError(
            f"Nothing plainly pairs the models' rows in {table.name}. Name the column that identifies a case "
            f"with --id. It has {likely_columns(table.header)}.",
            "id",
            "models_by",
        )
    by = matches(options.models_by or "", table.header)
    folds = [own for own in (resampling.folds if resampling else ()) if table.header.index(own) not in by]
    return list(dict.fromkeys([*(own_name(name, table) for name in names), *folds]))


def _by_file(
    files: Sequence[File],
    tables: Sequence[InputTable],
    truth_file: InputTable | None,
    roles: Roles,
    options: Options,
) -> tuple[list[ModelSide], Roles]:
    """Each model's columns may have names of their own."""
    groups: dict[str, list[InputTable]] = {}
    for name, table in zip(models_of_files(files), tables, strict=True):
        groups.setdefault(name, []).append(table)
    check_number([*groups], options.models_by or "")
    sides = []
    for name, own_tables in groups.items():
        own = roles
        with suppress(InputError):  # as when it lacks the truth; then it must have the first file's columns
            own = assign_roles(own_tables[0], truth_file, options)
        if own.truth != roles.truth:
            raise InputError(
                f"The truth is {named(roles.truth)} in {tables[0].name} but {named(own.truth)} in "
                f"{own_tables[0].name}. Name one of them with --truth.",
                "truth",
            )
        # Where only some hold confidence, the scores themselves show which.
        roles = replace(roles, confidence=roles.confidence and own.confidence)
        sides.append(ModelSide(replace(own.models[0], name=name), Held(own_tables)))
    return sides, roles


def models_of_files(files: Sequence[File]) -> list[str]:
    """Each file's model. Of several folders or globs, each is one model."""
    if len(files) < 2:
        raise InputError("--models-by file needs a file for each model, and there is only one.", "models_by")
    sources = _undated([file.source for file in files])
    several_folders = len(set(sources)) == len(set(map(name_for, sources))) > 1
    owners = sources if several_folders else _undated([file.name for file in files])
    distinct = list(dict.fromkeys(owners))
    names = dict(zip(distinct, _model_names(distinct), strict=True))
    return [names[owner] for owner in owners]


def _undated(paths: Sequence[str]) -> list[str]:
    """A date that every path has tells no model from another, and would rename them all each night."""
    shared = set.intersection(*(set(_DATE.findall(path)) for path in paths))
    return [_DATE.sub(lambda date: "{date}" if date[0] in shared else date[0], path) for path in paths]


def _model_names(paths: Sequence[str]) -> list[str]:
    """The stems; where those are alike, the folders; failing that, the whole names."""
    stems = [name_for(path) for path in paths]
    folders = [PurePosixPath(path.replace("/{date}/", "/")).parent.name for path in paths]
    distinct = (names for names in (stems, folders) if len(set(filter(None, names))) == len(paths))
    return next(distinct, list(paths))


def _by_column(
    tables: Sequence[InputTable], name: str, roles: Roles, conditions: Conditions
) -> list[ModelSide]:
    """In the order in which --where names them, else in that of their first rows."""
    if name in roles.names:
        raise InputError(
            f"The column {named(name)} cannot tell the models apart and play another part.", "models_by"
        )
    held = Held(tables)
    (column,) = held.get([name])
    if column.cells.is_empty():
        raise InputError(f"{tables[0].name} has no usable rows.")
    coded = encode(column)
    column.refuse((np.array(coded.values) == "")[coded.codes], "is empty, so its row belongs to no model.")
    check_number(list(set(map(_model_name, coded.values))), name)
    rows = rows_by_model(column)
    asked = [compared(value) for value in conditions.get(name, ())]
    ordered = sorted(rows, key=lambda model: [*asked, compared(model)].index(compared(model)))
    return [ModelSide(replace(roles.models[0], name=model), held, rows[model]) for model in ordered]


def rows_by_model(column: Column) -> dict[str, Indices]:
    """In the order of their first rows."""
    coded = encode(column)
    models = np.array(list(map(_model_name, coded.values)))
    present, first_rows = np.unique(coded.codes, return_index=True)
    ordered = dict.fromkeys(models[present[first_rows.argsort()]].tolist())
    return {model: np.flatnonzero((models == model)[coded.codes]) for model in ordered}


def _model_name(value: str) -> str:
    return canonical(value) if value[:1].isdigit() else value


def check_number(models: Sequence[str], by: str) -> None:
    if len(models) > limits.MODELS:
        raise InputError(
            f"--models-by {by} gives {len(models):,} models; the limit is {limits.MODELS}. "
            "Pick some with --where.",
            "models_by",
            "where",
        )
