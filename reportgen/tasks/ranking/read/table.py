"""The lists as a table with a row for each. Beside their numbers it has any column that describes a list."""

import fnmatch
from collections.abc import Collection, Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import partial

import numpy as np
import polars as pl

from reportgen.errors import InputError, named
from reportgen.loading.names import folded, matches, unused_names
from reportgen.loading.sources.table import Chunk, Origin, as_text, chunks_of
from reportgen.options import Options
from reportgen.options.declaration import flag
from reportgen.tallies.rows import Floats
from reportgen.tasks.ranking.measure.sums import role_of
from reportgen.tasks.ranking.read.opening import Opened
from reportgen.tasks.ranking.read.rows import Source, in_parts, key_of
from reportgen.tasks.ranking.read.scoring import Scored


@dataclass(frozen=True)
class ListTable:
    name: str
    header: tuple[str, ...]
    sources: Sequence[Source]
    lists: pl.DataFrame
    numbers: Mapping[str, Floats]
    known: dict[str, pl.Series]
    """The columns so far. Any other takes a pass over the rows, and is blank if it varies within a list."""
    varying: set[str] = field(default_factory=set)

    @property
    def height(self) -> int:
        return self.lists.height

    def chunks(self, names: Sequence[str], rows: int) -> Iterator[Chunk]:
        self.gather(names)
        frame = pl.DataFrame({name: self.known[name] for name in names})
        origin = Origin(self.name, range(1, self.height + 1), "list")
        for start, chunk in zip(range(0, self.height, rows), chunks_of(frame, origin, rows), strict=False):
            own = slice(start, start + rows)
            derived = {role: values[own] for role, values in self.numbers.items()}
            yield replace(chunk, unmatched=~self.lists["has_relevant"][own].to_numpy(), derived=derived)

    def gather(self, names: Collection[str]) -> None:
        wanted = [name for name in names if name not in self.known]
        readings = []
        for source in self.sources:
            header = source.engine.tables[0].header
            if own := {f"c{at}": name for at, name in enumerate(wanted) if matches(name, header)}:
                keys = source.columns.lists
                readings.append(
                    (source, [*dict.fromkeys([*keys, *own.values()])], partial(_cells, keys, own))
                )
        if not readings:
            return
        described = pl.concat(in_parts(readings).map(_of_each_list), how="diagonal_relaxed")
        described = self.lists.join(described, "list", "left", maintain_order="left")
        for at, name in enumerate(wanted):
            cells = described[f"c{at}"]
            if described[f"c{at}_varies"].any():
                self.varying.add(name)
                cells = pl.repeat(None, self.height, dtype=pl.String, eager=True)
            self.known[name] = cells


def ndcg_column(model: str) -> str:
    return f"NDCG of {model}"


def list_table(
    scored: Sequence[Scored], opened: Opened, models: Sequence[str], options: Options
) -> ListTable:
    """In the order of the lists' names, which no order of the rows can change."""
    lists = pl.concat(part.lists for part in scored).with_row_index().sort("name")
    lists = lists.filter("has_results") if opened.picks_lists else lists
    order = lists["index"].to_numpy()
    numbers = {  # each part lets go of a column as soon as it is copied
        role: np.concatenate([part.numbers.pop(role) for part in scored])[order]
        for role in [*scored[0].numbers]
    }
    known = {ndcg_column(model): pl.Series(numbers[role_of("ndcg", model)]) for model in models}
    if len(keys := opened.results.columns.lists) == 1:
        known[keys[0]] = lists["name"]
    options = replace(options, cluster=options.cluster_column)
    asked = {
        opened.column(name): option
        for option in ("slice", "protected", "weight", "cluster", "split")
        for name in np.ravel(getattr(options, option) or ()).tolist()
    }
    further = _further(opened)
    header = tuple(dict.fromkeys([*keys, *further, *asked, *known]))
    table = ListTable(opened.results.engine.tables[0].name, header, opened.sources, lists, numbers, known)
    inputs = [name for name in further if any(_fits(name, pattern) for pattern in options.features)]
    table.gather([*asked, *inputs])
    for name, option in (
        asked | {name: "features" for name in inputs if matches(name, options.features)}
    ).items():
        if name in table.varying:
            raise InputError(
                f"{flag(option)} {named(name)} varies within a list, and a ranking is judged list by "
                "list. Name a column that describes whole lists, or pick rows with --where.",
                option,
                "where",
            )
    if options.cluster:  # a list without results may have no row to say its cluster
        name = opened.column(options.cluster)
        known[name] = as_text(known[name]).zip_with(
            lists["has_results"], as_text(known[name]).fill_null(lists["name"])
        )
    return replace(table, header=tuple(name for name in header if name not in table.varying))


def _further(opened: Opened) -> list[str]:
    """The columns that have no part in the ranking itself. A TREC file has none."""
    if opened.are_runs:
        return []
    header = opened.results.engine.tables[0].header
    return unused_names(header, opened.results.columns.names)


def _fits(name: str, pattern: str) -> bool:
    return bool(matches(name, [pattern])) or fnmatch.fnmatchcase(folded(name), folded(pattern))


def _cells(keys: Sequence[str], names: Mapping[str, str], chunk: Chunk) -> pl.DataFrame:
    def single(cells: pl.Series) -> pl.Series:
        if cells.dtype.is_nested():
            return pl.repeat(None, len(cells), dtype=pl.String, eager=True)
        if cells.dtype.is_float():
            return cells.fill_nan(None)
        is_typed = cells.dtype.is_numeric() or cells.dtype in (pl.Date, pl.Datetime)
        return cells if is_typed else as_text(cells).str.strip_chars().replace("", None)

    columns = {role: single(chunk.columns[name].cells) for role, name in names.items()}
    return pl.DataFrame({"list": key_of(keys, chunk).hash(), **columns}).unique()


def _of_each_list(part: pl.DataFrame) -> pl.DataFrame:
    cells = pl.exclude("list", "row")
    return part.group_by("list").agg(cells.max(), (cells.min() != cells.max()).name.suffix("_varies"))
