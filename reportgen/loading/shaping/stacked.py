"""Several models one under another, told apart by a column such as model_id that no option names."""

import re
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass, replace

import polars as pl

from reportgen.errors import InputError
from reportgen.loading import limits
from reportgen.loading.columns.roles import Roles, own_name
from reportgen.loading.names import loose
from reportgen.loading.shaping.keys import found_key, is_row_number, possible_ids
from reportgen.loading.shaping.pairing import Held, ModelSide
from reportgen.loading.shaping.sides import rows_by_model
from reportgen.loading.sources.bulk import known_bulky
from reportgen.loading.sources.joining import shown, whole_columns
from reportgen.loading.sources.table import InputTable, as_text
from reportgen.options import Options
from reportgen.records.source import Doubt

_MODEL = re.compile(
    r"(model|algorithm|algo|classifier|clf|estimator|learner|method)(name|id|version|type|key)?"
)
_SEARCHED_ROWS = 1_000_000


@dataclass(frozen=True)
class Stacked:
    column: str
    doubt: Doubt
    """What to tell if they stay pooled."""
    is_sure: bool


def stacked_models(tables: Sequence[InputTable], roles: Roles, options: Options) -> Stacked | None:
    """None where each value has cases of its own, as a model's versions have in a production log."""
    if options.models_by or len(roles.models) > 1:
        return None
    for name in tables[0].header:
        if _MODEL.fullmatch(loose(name)) and name not in roles.names:
            with suppress(InputError):  # an unused column need not be in every file, or readable
                if found := _stacked_by(name, tables, roles, options):
                    return found
    return None


def _stacked_by(by: str, tables: Sequence[InputTable], roles: Roles, options: Options) -> Stacked | None:
    first = tables[0]
    given = [own_name(name, first) for name in options.id]
    ids = given or [name for name in possible_ids(first, roles, by) if name not in known_bulky(first)]
    truth = [roles.truth] if roles.truth and roles.truth == shown(roles.truth) else []
    names = list(dict.fromkeys([by, *ids, *truth, roles.models[0].names[0]]))
    held = Held(tables, whole_columns(tables, names, "models_by", _SEARCHED_ROWS))
    column = held.columns[by]
    if not 1 < column.cells.n_unique() <= limits.MODELS or len(column.cells) < limits.TELLING_ROWS:
        return None
    rows = {model: own for model, own in rows_by_model(column).items() if model}
    if len(rows) < 2:
        return None
    is_whole = len(column.cells) < _SEARCHED_ROWS
    most = None if is_whole else min(map(len, rows.values()))  # the last model's rows go on
    sides = [ModelSide(replace(roles.models[0], name=model), held, own[:most]) for model, own in rows.items()]
    candidates = [given] if given else [[name] for name in ids]
    key = found_key(sides, "".join(truth), candidates, options.missing)
    if key and (key.columns or not given):  # position never overrules an --id
        return Stacked(by, Doubt(kind="pooled_models", option="models_by", column=by), key.is_sure)
    named = [name for name in ids if name and not (truth and is_row_number(name))]
    if any(_recurs(sides, name, tries=not roles.truth) for name in named) or (
        truth and _are_alike(sides, truth[0])
    ):
        doubt = Doubt(kind="unpaired_models", option="where", column=by, value=min(rows))
        return Stacked(by, doubt, is_sure=False)
    return None


def _recurs(sides: Sequence[ModelSide], name: str, *, tries: bool) -> bool:
    """Most rows' ids occur for another model too. Only `tries` at a question may also recur for one."""
    if sides[0].held.columns[name].cells.dtype.is_nested():
        return False
    own_ids = [as_text(side.column(name).cells).drop_nulls() for side in sides]
    distinct = pl.concat(ids.unique() for ids in own_ids)
    if not tries and len(distinct) < sum(map(len, own_ids)):
        return False
    return distinct.is_duplicated().sum() >= max(limits.TELLING_ROWS, len(distinct) / 2)


def _are_alike(sides: Sequence[ModelSide], truth: str) -> bool:
    """The same truths in another order. A few rows may have them by chance."""
    first, *others = (as_text(side.column(truth).cells).sort() for side in sides)
    return len(first) >= 5 * limits.TELLING_ROWS and first.n_unique() > 1 and all(map(first.equals, others))
