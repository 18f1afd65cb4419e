"""The worst rows of each kind, as a CSV file: the only output that holds rows.

The cells are the input's own, so that a wrong label can be looked up as it was written.
"""

import csv
import io
import re
from collections.abc import Sequence
from dataclasses import dataclass
from functools import partial

import numpy as np

from reportgen.loading.dataset import Dataset
from reportgen.loading.features import FeatureColumns, named_like_an_id
from reportgen.loading.names import matches
from reportgen.loading.plan.cleaning import tally_parsed
from reportgen.loading.plan.recipe import Recipe
from reportgen.loading.sources.joining import shown
from reportgen.loading.sources.table import Chunk, Column, Origin, as_text, texts
from reportgen.loading.survey.parsing import parse
from reportgen.options import Options
from reportgen.tallies.rows import Batch, Floats, Indexes

_MOST_GUESSED_IDS = 3

_FORMULA = re.compile(r"[\t\r\0]|\s*[=+\-@＝＋－＠]")
"""How a cell starts that a spreadsheet would run."""

_NUMBER = re.compile(r"[+-]?(\d+([.,]\d*)?|[.,]\d+)([eE][+-]?\d+)?")


@dataclass(frozen=True)
class _Row:
    shortfall: float
    cells: list[str]


@dataclass(frozen=True)
class _Worst:
    """By model and kind, the worst first. Of equals, those that came first."""

    most: int
    rows: dict[tuple[str, str], list[_Row]]

    def __add__(self, other: "_Worst") -> "_Worst":
        merged = {
            key: sorted(ours + other.rows[key], key=lambda row: -row.shortfall)[: self.most]
            for key, ours in self.rows.items()
        }
        return _Worst(self.most, merged)


def mistakes_csv(dataset: Dataset, options: Options) -> bytes:
    assert options.mistakes
    plan, listed = dataset.plan, _listed_columns(dataset, dataset.features, options)
    recipe = dataset.recipe
    dataset.progress("finding the worst mistakes", 0, None)
    worst = dataset.over_chunks(partial(_in_chunk, recipe, listed, options.mistakes), listed)
    ours = ["model", "mistake", "file", "place"]
    if plan.task.has_classes:
        ours.append("predicted")
    if _by_class(recipe):
        ours.append("probability")
    lines = [[*key, *row.cells] for key, rows in (worst.rows.items() if worst else ()) for row in rows]
    text = io.StringIO()
    # Quoted throughout, or a spreadsheet that splits at ; would find new cells, and formulas, within ours.
    writer = csv.writer(text, quoting=csv.QUOTE_ALL)
    writer.writerows(list(map(inert, line)) for line in [_header(ours, listed), *lines])
    return text.getvalue().encode("utf-8-sig")  # by the mark, Excel knows that it is UTF-8


def inert(cell: str) -> str:
    """With an apostrophe before what a spreadsheet would take for a formula. A number stays a number."""
    return f"'{cell}" if _FORMULA.match(cell) and not _NUMBER.fullmatch(cell) else cell


def _listed_columns(dataset: Dataset, features: FeatureColumns, options: Options) -> list[str]:
    """Ids, the columns with a part, then the features. Free text is of use to a reader, so it stays."""
    roles, tables = dataset.recipe.reading.roles, dataset.input.engine.tables
    header = tables[0].header
    ids = (
        [header[at] for name in options.id for at in matches(name, header)]
        if options.id
        else [name for name in header if named_like_an_id(name)][:_MOST_GUESSED_IDS]
    )
    headers = {table.header for table in tables}
    ids = [name for name in ids if all(len(matches(name, names)) == 1 for names in headers)]
    by_class = {name for model in roles.models if model.probabilities for name in model.probabilities.names}
    unsearched = [name for name, why in features.skipped.items() if why in ("id", "free_text", "date")]
    parts = [name for name in roles.names if name not in by_class]
    return list(dict.fromkeys([*ids, *parts, *features.kinds, *unsearched]))


def _header(ours: Sequence[str], theirs: Sequence[str]) -> list[str]:
    """The input's columns keep their names. Any other that would repeat one gains an underscore."""
    header: list[str] = []
    for name in (*map(shown, theirs), *ours):
        while name.casefold() in map(str.casefold, header):
            name += "_"
        header.append(name)
    return header[len(theirs) :] + header[: len(theirs)]


def _in_chunk(recipe: Recipe, listed: Sequence[str], most: int, chunk: Chunk) -> _Worst | None:
    if chunk.unpredicted:
        return None
    parsed = parse(chunk, recipe.reading)[0].deriving({"position": np.arange(chunk.height)})
    # Each model's own, since the truth and the other models may come from other rows and files.
    origins = [chunk.columns[model.names[0]].origin for model in recipe.reading.roles.models]
    columns = [chunk.columns[name] for name in listed]
    return tally_parsed(recipe, partial(_in_batch, recipe, origins, columns, most), parsed)


def _by_class(recipe: Recipe) -> bool:
    """Whether a model has a probability for each class. These may be thousands, so only one is listed."""
    return any(model.probabilities for model in recipe.reading.roles.models)


def _in_batch(
    recipe: Recipe, origins: Sequence[Origin], columns: Sequence[Column], most: int, batch: Batch
) -> _Worst:
    plan, task, worst = recipe.plan, recipe.plan.task, {}
    for model, output, source in zip(plan.models, batch.outputs, origins, strict=True):
        with np.errstate(over="ignore", invalid="ignore"):
            shortfalls = task.shortfalls(model, batch, output)
        predicted = task.predicted(model, output)
        for kind, wrong in task.mistakes(model, batch, output).items():
            rows = _largest(shortfalls, np.flatnonzero(wrong), most)
            places = batch.columns["position"][rows]
            origin = source.take(places)
            cells = [[origin.file] * len(rows), [f"{origin.unit} {place}" for place in origin.places]]
            if predicted is not None:
                cells.append([plan.labels[label] for label in predicted[rows]])
            if _by_class(recipe):
                claims = task.claims(model, output) if model.score_kind == "probability" else None
                cells.append([""] * len(rows) if claims is None else list(map(repr, claims[rows].tolist())))
            cells += [_cells(column.take(places)) for column in columns]
            lines = map(list, zip(*cells, strict=True))
            worst[model.name, kind] = list(map(_Row, shortfalls[rows].tolist(), lines))
    return _Worst(most, worst)


def _largest(shortfalls: Floats, rows: Indexes, most: int) -> Indexes:
    if len(rows) > most:
        rows = rows[shortfalls[rows] >= np.partition(shortfalls[rows], -most)[-most]]
    return rows[np.argsort(-shortfalls[rows], kind="stable")[:most]]


def _cells(column: Column) -> list[str]:
    cells = column.cells
    return (texts(cells.to_list()) if cells.dtype.is_nested() else as_text(cells)).fill_null("").to_list()
