"""The first rows, with columns that no option names."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from reportgen.loading import limits
from reportgen.loading.cells.coding import hashed
from reportgen.loading.dataset import Dataset
from reportgen.loading.names import unused_names
from reportgen.loading.plan.cleaning import clean
from reportgen.loading.plan.recipe import Recipe
from reportgen.loading.sources.table import Chunk
from reportgen.loading.survey.parsing import parse
from reportgen.tallies.batches import joined
from reportgen.tallies.rows import Batch
from reportgen.tallies.sketch import Hashes

SAMPLE_ROWS = 60_000

_MOST_FILES = 20


@dataclass(frozen=True)
class Sample:
    recipe: Recipe
    chunks: list[Chunk]
    """Only the rows that the report rests on."""
    batches: list[Batch]
    is_all: bool

    @cached_property
    def batch(self) -> Batch:
        return joined(self.batches)

    def is_simple(self, name: str) -> bool:
        """Whether there are rows, with single values in this column."""
        return bool(self.chunks) and not any(c.columns[name].cells.dtype.is_nested() for c in self.chunks)

    def keys(self, name: str) -> Hashes:
        return np.concatenate([hashed(chunk.columns[name]) for chunk in self.chunks])


def unused_columns(dataset: Dataset) -> list[str]:
    """Those that play no part but, at most, that of a slice."""
    header, roles = dataset.input.engine.tables[0].header, dataset.recipe.reading.roles
    used = set(roles.names) - set(roles.slices)
    return unused_names(header, used)


def sampled(dataset: Dataset, further: Sequence[str]) -> Sample:
    """If the first rows are all training rows, they stand in for the held-out ones."""
    judged: list[tuple[Chunk, Batch]] = []
    training: list[tuple[Chunk, Batch]] = []
    recipe, lines = dataset.recipe, 0
    for chunk in _first_chunks(dataset, list(dict.fromkeys([*recipe.reading.roles.names, *further]))):
        lines += chunk.height
        parsed = parse(chunk, recipe.reading)[0]
        if (held_out := parsed.held_out(recipe.reading)) is not None and held_out.any():
            parsed = parsed.take(held_out)
        if parsed.rows:
            kept = chunk if parsed.rows == chunk.height else chunk.take(parsed.positions.astype(np.int64))
            (judged if held_out is None or held_out.any() else training).append((kept, clean(parsed, recipe)))
    pairs = judged or training
    return Sample(
        recipe, [chunk for chunk, _ in pairs], [batch for _, batch in pairs], lines >= dataset.lines
    )


def _first_chunks(dataset: Dataset, names: Sequence[str]) -> Iterator[Chunk]:
    """From as many files as it takes, while they have the same columns."""
    tables = dataset.input.engine.tables[:_MOST_FILES]
    wanted = min(SAMPLE_ROWS, dataset.chunk_rows, limits.rows_per_batch(len(names)))
    for table in tables:
        if wanted <= 0 or table.header != tables[0].header:
            return
        if chunk := next(table.chunks(names, wanted), None):
            wanted -= chunk.height
            yield chunk
