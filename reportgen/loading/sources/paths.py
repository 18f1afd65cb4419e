"""Fields within objects and lists, named by a dotted path such as scores.match.value or choices.0.text."""

import itertools
import json
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Any

import polars as pl

from reportgen.errors import InputError
from reportgen.loading import limits
from reportgen.loading.names import matches
from reportgen.loading.sources.table import Chunk, Column, InputTable, Wrapped, texts

_MOST_FIELDS = 2_000


def value_at(value: Any, path: str) -> Any:
    """None if there is none. A key may itself hold dots."""
    if isinstance(value, list):
        step, _, rest = path.partition(".")
        item = value[int(step)] if step.isdecimal() and int(step) < len(value) else None
        return value_at(item, rest) if rest else item
    if not isinstance(value, dict):
        return None
    if path in value:
        return value[path]
    heads = (path[:at] for at, sign in enumerate(path) if sign == "." and path[:at] in value)
    found = (value_at(value[head], path[len(head) + 1 :]) for head in heads)
    return next((item for item in found if item is not None), None)


def paths_within(values: Iterable[Any], prefix: str = "") -> list[str]:
    """Of all that is no object, in any of these objects."""
    paths = (path for value in values for path in _paths(value, prefix))
    return list(itertools.islice(dict.fromkeys(paths), _MOST_FIELDS))


def _paths(value: Any, prefix: str) -> Iterator[str]:
    for key, item in value.items() if isinstance(value, dict) else ():
        yield from _paths(item, f"{prefix}{key}.") if isinstance(item, dict) else [prefix + key]


@dataclass(frozen=True)
class Nested(Wrapped):
    roots: Mapping[str, str]
    """For each path, the column in which it starts."""

    @property
    def header(self) -> tuple[str, ...]:
        return (*self.table.header, *self.roots)

    def chunks(self, names: Sequence[str], rows: int) -> Iterator[Chunk]:
        roots = {name: self.roots[name] for name in names if name in self.roots}
        for chunk in self.table.chunks(list(dict.fromkeys(roots.get(name, name) for name in names)), rows):
            objects = {root: _objects(chunk.columns[root]) for root in set(roots.values())}
            columns = {name: chunk.columns[name] for name in names if name not in roots}
            for name, root in roots.items():
                cells = texts(value_at(value, name[len(root) + 1 :]) for value in objects[root])
                columns[name] = Column(cells.alias(name), chunk.columns[root].origin)
            yield replace(chunk, columns=columns)


def with_paths(table: InputTable, names: Iterable[str]) -> InputTable:
    """With a column for each name that is a path into it.

    For one that leads nowhere, the fields beside it are added, so that a pattern or a message can offer them.
    """
    roots: dict[str, str] = {}
    for name in (name for name in names if "." in name and not matches(name, table.header)):
        for root in (own for own in table.header if own and name.startswith(f"{own}.")):
            objects = _first_objects(table, root, limits.PREVIEW_ROWS)
            leads_on = any(value_at(value, name[len(root) + 1 :]) is not None for value in objects)
            paths = [name] if leads_on else paths_within(objects, f"{root}.")
            roots |= {path: root for path in paths if path not in table.header}
    return Nested(table, roots) if roots else table


def columns_and_fields(table: InputTable) -> list[str]:
    """For a message: the header, with the paths into each column of objects in its place."""
    names = [name for name in table.header if table.header.count(name) == 1][: limits.PREVIEW_ROWS]
    try:
        chunk = next(table.chunks(names, limits.TELLING_ROWS), None) if names else None
        columns = chunk.columns.items() if chunk else ()
        fields = {name: paths_within(_objects(column), f"{name}.") for name, column in columns}
    except InputError:
        fields = {}
    return [path for name in table.header for path in fields.get(name) or [name]]


def _first_objects(table: InputTable, name: str, rows: int) -> list[Any]:
    chunk = next(table.chunks([name], rows), None)
    return _objects(chunk.columns[name]) if chunk else []


def _objects(column: Column) -> list[Any]:
    """A struct's or a list's values, or those of JSON in text."""
    if column.cells.dtype != pl.String:
        return column.cells.to_list()
    objects = []
    for row, text in enumerate(column.cells):
        try:
            objects.append(json.loads(text) if text and text[0] in "[{" else None)
        except (ValueError, RecursionError):
            raise InputError(column.cell(row).fault("is not JSON, so no path leads into it.")) from None
    return objects
