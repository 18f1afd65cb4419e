"""Whether held-out rows belong to the same subjects as training rows."""

import math
from collections.abc import Sequence
from contextlib import suppress
from functools import partial

import numpy as np
import polars as pl

from reportgen.analyses.sampling.read.repeats import names_subjects
from reportgen.analyses.sampling.record import Shared
from reportgen.errors import InputError
from reportgen.loading.cells.coding import hashed
from reportgen.loading.dataset import Dataset
from reportgen.loading.features import named_like_an_id
from reportgen.loading.plan.cleaning import clean
from reportgen.loading.plan.recipe import Recipe
from reportgen.loading.sources.table import Chunk
from reportgen.loading.survey.parsing import parse
from reportgen.options import Options

_MOST_ROWS = 200_000
"""Past that, some of the ids are followed."""

_MOST_COLUMNS = 4


def shared_with_training(dataset: Dataset, names: Sequence[str], options: Options) -> list[Shared] | None:
    """For each column that could show it. None without training rows, or where series run through time."""
    recipe = dataset.recipe
    if options.time or options.cluster == "none" or all(map(recipe.reading.holds_out, dataset.parts)):
        return None
    given = [each.column for each in recipe.reading.roles.further if each.role == "cluster"]
    sure = [*given, *dataset.further, *(name for name in names if names_subjects(name, dataset, options))]
    columns = list(dict.fromkeys([*sure, *filter(named_like_an_id, names)]))[:_MOST_COLUMNS]
    work = partial(_some_rows, recipe, columns, dataset.lines // _MOST_ROWS + 1)
    with suppress(InputError):  # a column that nobody asked for must not stop the report
        if columns and (frames := dataset.over_chunks(work, columns)):
            by_id = pl.concat(frames).group_by("column", "key", "held_out").agg(pl.len(), pl.mean("truth"))
            return [_shared(name, by_id.filter(column=name), name in sure) for name in columns]
    return []


def _some_rows(recipe: Recipe, columns: Sequence[str], one_in: int, chunk: Chunk) -> list[pl.DataFrame]:
    parsed = parse(chunk, recipe.reading)[0]
    if not parsed.rows:
        return []
    truth = clean(parsed, recipe).truth.astype(np.float64).reshape(parsed.rows, -1)[:, 0]
    rows = pl.DataFrame({"held_out": parsed.held_out(recipe.reading), "truth": truth})
    return [
        rows.with_columns(column=pl.lit(name), key=hashed(chunk.columns[name])[parsed.positions]).filter(
            pl.col("key").is_between(1, pl.lit((2**64 - 1) // one_in, pl.UInt64))
        )
        for name in columns
    ]


def _shared(name: str, by_id: pl.DataFrame, is_sure: bool) -> Shared:
    """Row numbers that start again in each part are shared too, but their truths have nothing in common."""
    held_out = by_id.filter(held_out=True)
    both = held_out.join(by_id.filter(held_out=False), on="key")
    alike = both.select(pl.corr("truth", "truth_right")).item() if both.height >= 20 else None
    is_alike = alike is not None and not math.isnan(alike) and alike >= max(0.3, 4 / math.sqrt(both.height))
    rows = float(both["len"].sum()) if is_sure or is_alike else 0.0
    return Shared(column=name, share=rows / max(float(held_out["len"].sum()), 1))
