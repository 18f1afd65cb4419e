"""Some of the rows from all over the files, each with its day."""

from contextlib import suppress
from functools import partial

import numpy as np
import polars as pl

from reportgen.analyses.fading.measure import Dated
from reportgen.errors import InputError
from reportgen.loading.cells.coding import Coded, encode
from reportgen.loading.cells.times import DAY, read_times
from reportgen.loading.columns.dates import date_column
from reportgen.loading.dataset import Completed, Dataset
from reportgen.loading.plan.cleaning import tally_parsed
from reportgen.loading.readers import AnalysisReader
from reportgen.loading.sources.table import Chunk
from reportgen.loading.survey.parsing import Parsed, Reading, parse
from reportgen.options import Options
from reportgen.tallies.batches import joined
from reportgen.tallies.rows import Batch, InMemory

_MOST_ROWS = 100_000

_LEAST_DATED = 0.9
"""A date that many rows lack, such as that of a cancellation, goes with their outcome."""


def _prepare(dataset: Dataset, options: Options) -> Dataset:
    if options.time or not (column := date_column(dataset)):
        return dataset
    with suppress(InputError):  # a column that nobody asked for must not stop the report
        if dated := _dated(dataset, column, options):
            return dataset.noting(Dated(column, dated))
    return dataset


def _dated(dataset: Dataset, column: str, options: Options) -> InMemory | None:
    work = partial(
        _thinned,
        dataset.recipe.reading,
        dataset.completed,
        column,
        dataset.lines // min(_MOST_ROWS, dataset.chunk_rows) + 1,
    )
    pieces = dataset.over_chunks(work, [column]) or []
    texts = pl.Series(column, [text for _, coded in pieces for text in coded.values], pl.String)
    days = read_times(texts, options.date_order, dataset.recipe.reading.missing).values // DAY
    kept, start = [], 0
    for parsed, coded in pieces:
        own = days[start : (start := start + len(coded.values))][coded.codes]
        kept.append(parsed.deriving({"day": own}).take(~np.isnan(own[parsed.positions])))
    has_dates = sum(each.rows for each in kept) > _LEAST_DATED * sum(parsed.rows for parsed, _ in pieces)
    batches = [each for parsed in kept for each in tally_parsed(dataset.recipe, _listed, parsed) or ()]
    return InMemory(dataset.plan, [joined(batches)]) if has_dates and batches else None


def _listed(batch: Batch) -> list[Batch]:
    return [batch]


def _thinned(
    reading: Reading, completed: Completed | None, column: str, step: int, chunk: Chunk
) -> list[tuple[Parsed, Coded]]:
    if chunk.unpredicted:
        return []
    if step > 1:  # at random, since every tenth row may be of one kind
        chunk = chunk.take(np.flatnonzero(np.random.default_rng(0).random(chunk.height) < 1 / step))
    if not chunk.height:
        return []
    parsed = parse(chunk, reading)[0]
    parsed = completed(chunk, parsed) if completed else parsed
    return [(parsed, encode(chunk.columns[column], dates=True))]


READER = AnalysisReader(_prepare)
