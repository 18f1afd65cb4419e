"""What pairs the models' rows where no --id says: an id, an unnamed index, or their position."""

import re
from collections.abc import Sequence
from dataclasses import dataclass

import polars as pl

from reportgen.loading import limits
from reportgen.loading.columns.roles import Roles
from reportgen.loading.names import loose
from reportgen.loading.shaping.pairing import ModelSide, differing_rows, places_of
from reportgen.loading.sources.joining import ids_of
from reportgen.loading.sources.table import InputTable, as_text

LIKE_AN_ID = re.compile(r"(id|idx|index|row|key|no|nr)$|^unnamed")
_ROW_NUMBER = re.compile(r"|unnamed\d*|index(level0)?|idx|row|rowid|rownames|level0")
_QUESTION = re.compile(r"question|query|input|item|sample|case|test")
_MOST_TRIED = 6


@dataclass(frozen=True)
class Key:
    columns: tuple[str, ...]
    """None of them for the position."""
    is_sure: bool
    """Row numbers are not, where the truths are so regular that they might agree on different cases."""


def possible_ids(table: InputTable, roles: Roles, by: str) -> list[str]:
    """Names before row numbers. A cluster or a slice may be one."""
    outputs = {roles.truth, by, *(name for model in roles.models for name in model.names)}
    free = [name for name in table.header if name not in outputs and table.header.count(name) == 1]
    names = [
        name
        for name in free
        if is_row_number(name)
        or LIKE_AN_ID.search(loose(name))
        or (not roles.truth and _QUESTION.fullmatch(loose(name)))
    ]
    return sorted(names, key=is_row_number)[:_MOST_TRIED]


def is_row_number(name: str) -> bool:
    return bool(_ROW_NUMBER.fullmatch(loose(name)))


def found_key(
    sides: Sequence[ModelSide], truth: str, candidates: Sequence[Sequence[str]], missing: Sequence[str]
) -> Key | None:
    """The first under which the models share most rows and agree on their truths. Position comes last."""
    has_truth = bool(truth) and all(side.held.has(truth) for side in sides)
    for columns in [*candidates, ()]:
        is_named = not all(map(is_row_number, columns))
        ids = [_ids(side, columns) for side in sides] if is_named or has_truth else [None]
        own_ids = [own for own in ids if own is not None]
        if len(own_ids) < len(sides) or (not columns and len(set(map(len, own_ids))) > 1):
            continue
        places = places_of(own_ids)
        places = places[:, (places >= 0).all(axis=0)]
        if not places.size or 2 * places.shape[1] < max(map(len, own_ids)):
            continue
        if not has_truth:
            return Key(tuple(columns), is_sure=True)
        first, *others = (side.column(truth).take(own) for side, own in zip(sides, places, strict=True))
        if any(len(differing_rows(first, other, missing)) for other in others):
            continue
        if is_named or first.cells.n_unique() > 1:  # equal truths throughout would agree on any rows
            return Key(tuple(columns), is_named or _are_irregular(first.cells))
    return None


def _are_irregular(truths: pl.Series) -> bool:
    """They are neither sorted nor taken in turns."""
    runs = as_text(truths).rle().struct.field("len")
    return len(runs) >= limits.TELLING_ROWS and (runs.n_unique() > 2 or truths.n_unique() > len(runs) / 2)


def _ids(side: ModelSide, columns: Sequence[str]) -> pl.Series | None:
    """None unless each row has one of its own."""
    if not columns:
        return pl.int_range(len(side.column(side.model.names[0]).cells), eager=True)
    parts = [side.column(name) for name in columns if side.held.has(name)]
    if len(parts) < len(columns) or any(part.cells.dtype.is_nested() for part in parts):
        return None
    ids = pl.select(pl.concat_str([pl.lit(ids_of(part)) for part in parts], separator="\x1f")).to_series()
    return ids if not ids.null_count() and ids.n_unique() == len(ids) else None
