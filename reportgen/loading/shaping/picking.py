"""--where: only the rows that have certain values."""

import datetime
from collections.abc import Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace

import numpy as np

from reportgen.errors import InputError, NoTruthError, named, suggestion
from reportgen.loading import limits
from reportgen.loading.cells.coding import encode
from reportgen.loading.cells.labels import in_order, key
from reportgen.loading.cells.numbers import NOT_AVAILABLE
from reportgen.loading.columns.roles import from_either
from reportgen.loading.names import matches, tidy
from reportgen.loading.sources.joining import Unpredicted, shown
from reportgen.loading.sources.table import Chunk, Column, InputTable, Wrapped
from reportgen.tallies.rows import Mask

Conditions = Mapping[str, Sequence[str]]
"""A row is picked if it has one of the values in each of the columns."""


@dataclass(frozen=True)
class Picked(Wrapped):
    conditions: Conditions

    @property
    def height(self) -> None:
        return None

    def chunks(self, names: Sequence[str], rows: int) -> Iterator[Chunk]:
        needed = list(dict.fromkeys([*names, *self.conditions]))
        # Even for a few rows: the first that is picked may be millions of rows in.
        for chunk in self.table.chunks(needed, max(rows, limits.rows_per_batch(len(needed)))):
            found = np.flatnonzero(_fulfil(chunk.columns, self.conditions))
            asked = replace(chunk, columns={name: chunk.columns[name] for name in names})
            yield from (asked.take(found[start : start + rows]) for start in range(0, len(found), rows))


def conditions_of(where: Sequence[str], table: InputTable, truth_file: InputTable | None) -> Conditions:
    conditions: dict[str, list[str]] = {}
    header = (*table.header, *(truth_file.header if truth_file else ()))
    for text in where:
        name, equals, value = text.partition("=")
        other_operator = name.endswith(("!", "<", ">")) and name.strip() not in header
        if not equals or other_operator or value.startswith("=") or not name.strip():
            raise InputError(
                f"--where cannot be {text!r}. Write COLUMN=VALUE, and repeat it for several values.", "where"
            )
        conditions.setdefault(from_either(name, table, truth_file), []).append(tidy(value))
    return conditions


def picked(table: InputTable, conditions: Conditions) -> InputTable:
    if not conditions:
        return table
    if isinstance(table, Unpredicted):
        columns = {name: table.truth[name].take(table.rows) for name in conditions}
        return replace(table, rows=table.rows[_fulfil(columns, conditions)])
    return Picked(table, conditions)


def picked_truth(tables: Sequence[InputTable], conditions: Conditions) -> list[InputTable]:
    """By the conditions on the truth file's columns. Where both files have one, a blank suits any value."""
    theirs = {
        shown(name): [*values, "", *NOT_AVAILABLE] if name == shown(name) else values
        for name, values in conditions.items()
        if matches(shown(name), tables[0].header)
    }
    if theirs:
        refuse_if_none(tables, theirs, NoTruthError)
    return [picked(table, theirs) for table in tables]


def refuse_if_none(
    tables: Sequence[InputTable], conditions: Conditions, fault: type[InputError] = InputError
) -> None:
    """`tables` hold all the rows. The search ends at the first that is picked."""
    seen: dict[str, set[str]] = {name: set() for name in conditions}
    lacking = set(conditions)
    for chunk in (each for table in tables for each in table.chunks([*conditions], limits.BATCH_ROWS)):
        if _fulfil(chunk.columns, conditions).any():
            return
        for name in [*lacking]:
            if _fulfil(chunk.columns, {name: conditions[name]}).any():
                lacking.remove(name)
            elif len(seen[name]) < limits.SPELLINGS:
                seen[name].update(encode(chunk.columns[name], dates=True).values[: limits.SPELLINGS])
    for name in (name for name in conditions if name in lacking):
        value = conditions[name][0]
        near = suggestion(value, in_order(seen[name] - {""}))
        raise fault(
            f"--where: no row of {tables[0].name} has {value!r} in {named(shown(name))}. {near}", "where"
        )
    raise fault(f"No row of {tables[0].name} fulfils every --where at once.", "where")


def compared(value: str) -> str | float:
    """Values are compared as labels are, and fractions by their size. A code such as 007 stays text."""
    text = key(value)
    try:
        return float(text) if "." in text or "e-" in text else text
    except ValueError:
        return text


def _fulfil(columns: Mapping[str, Column], conditions: Conditions) -> Mask:
    masks = [_among(columns[name], values) for name, values in conditions.items()]
    return np.asarray(np.logical_and.reduce(masks))


def _among(column: Column, values: Sequence[str]) -> Mask:
    """A timestamp has its date as its value, unless a time of day is asked for."""
    found = np.zeros(len(column.cells), bool)
    for timed in {":" in value for value in values}:
        coded = encode(column, dates=not timed)
        wanted = {_meanings(value)[0] for value in values if (":" in value) == timed}
        found |= np.array([not wanted.isdisjoint(_meanings(value)) for value in coded.values])[coded.codes]
    return found


def _meanings(value: str) -> tuple[object, ...]:
    """A time with an offset is a moment, and also the time on its own clock."""
    if ":" in value:
        with suppress(ValueError):
            time = datetime.datetime.fromisoformat(value.upper().replace(" UTC", "Z"))
            return time, time.replace(tzinfo=None)
    return (compared(value),)
