"""Each row is either reserved for the search, or left to confirm what that suggests.

A hash of the row's cluster or of its values decides, so that the order of the rows does not.
"""

import zlib
from collections.abc import Iterator
from dataclasses import dataclass, replace
from typing import Self

import numpy as np

from reportgen.engine.population import Population
from reportgen.tallies.batches import joined, taken
from reportgen.tallies.rows import Batch, Categories, Floats, Indexes
from reportgen.tallies.sketch import Hashes, scrambled
from reportgen.tallies.sums import Sum

MOST_SEARCHED = 50_000
_OF_EACH_CLASS = 2_000

_CLUSTERS = 1_000
"""More is reserved, up to half, until the search has this many of each."""


@dataclass(frozen=True)
class Batches(Sum):
    """A tally that keeps the rows themselves."""

    parts: list[Batch]
    reserved: int = 0
    """How many rows were reserved to draw them from."""


@dataclass(frozen=True)
class Halves:
    reserved: float
    """The share of the rows that confirm nothing."""
    searched: Floats
    """The share that is searched, of each class or of all the rows. It bounds the search's work."""

    @classmethod
    def of(cls, whole: Population) -> Self:
        first, clusters = whole.whole.models[0], whole.scales.clusters
        sizes = first.matrix.rows.actual if first.matrix else np.array([first.rows])
        per_class = min(_OF_EACH_CLASS, MOST_SEARCHED / len(sizes))
        searched = np.clip(per_class / np.maximum(sizes, 1), min(MOST_SEARCHED / first.rows, 0.5), 0.5)
        reserved = max(searched[sizes > 0].max(), _CLUSTERS / clusters.count if clusters else 0)
        return cls(min(float(reserved), 0.5), searched)

    def counts(self, batch: Batch) -> tuple[Indexes, Indexes]:
        """Of the rows that each line stands for: how many are reserved, and how many of those searched."""
        count = np.ones(len(batch.truth), np.int64) if batch.count is None else batch.count.astype(np.int64)
        keys, searched = _keys(batch), self._searched_shares(batch)
        reserved = (
            count * (_uniform(scrambled(batch.columns["cluster"])) < self.reserved)
            if "cluster" in batch.columns
            else _drawn(keys, count, np.full(len(keys), self.reserved))
        )
        return reserved, _drawn(scrambled(keys), reserved, np.minimum(searched / self.reserved, 1))

    def _searched_shares(self, batch: Batch) -> Floats:
        classes = batch.truth.astype(np.intp) if len(self.searched) > 1 else np.zeros(len(batch.truth), int)
        return self.searched[classes]

    def sample(self, batch: Batch) -> Batches:
        """The searched rows, a line each, weighted so that the classes keep their shares."""
        reserved, searched = self.counts(batch)
        rows = np.repeat(np.arange(len(searched)), searched)
        if not len(rows):
            return Batches([], int(reserved.sum()))
        drawn = joined([taken(batch, rows)])  # which lets go of the names of other rows' categories
        weight = (
            self.searched.min() / self._searched_shares(drawn) * (1 if drawn.weight is None else drawn.weight)
        )
        return Batches([replace(drawn, count=None, weight=weight, slices=())], int(reserved.sum()))

    def marked(self, batch: Batch) -> Batch:
        """With the column `reserved`. A counted line that falls on both sides becomes two."""
        reserved = self.counts(batch)[0]
        if batch.count is None:
            return replace(batch, columns={**batch.columns, "reserved": reserved > 0})
        counts = np.concatenate([reserved, batch.count - reserved], dtype=np.float64)
        side, rows = np.divmod(np.flatnonzero(counts), len(reserved))
        lines = taken(batch, rows)
        return replace(lines, count=counts[counts > 0], columns={**lines.columns, "reserved": side == 0})


def _drawn(keys: Hashes, count: Indexes, chance: Floats) -> Indexes:
    """How many of each line's rows a draw takes.

    Equal rows must not all fall on one side: without a score, that could be every miss in a region. So they
    are drawn at random, in the order of their keys and with a seed that no order changes.
    """
    drawn: Indexes = count * (_uniform(keys) < chance)
    order = keys.argsort()
    tied = keys[order[1:]] == keys[order[:-1]]
    alike = order[np.r_[tied, False] | np.r_[False, tied] | (count[order] > 1)]
    alike = alike[np.lexsort((count[alike], keys[alike]))]
    drawn[alike] = np.random.default_rng(int(keys.sum())).binomial(count[alike], chance[alike])
    return drawn


def _uniform(keys: Hashes) -> Floats:
    return keys / 2.0**64


def _keys(batch: Batch) -> Hashes:
    keys = np.zeros(len(batch.truth), np.uint64)
    for bits in _bits(batch):
        keys ^= bits
        keys *= np.uint64(0x9E3779B97F4A7C15)
        keys ^= keys >> 32
    return scrambled(keys)


def _bits(batch: Batch) -> Iterator[Hashes]:
    """Numbers count only as far as 32 bits hold them, so that saving a file again moves hardly a row."""
    outputs = [said for output in batch.outputs for said in (output.label, output.score) if said is not None]
    features = [batch.features[name] for name in sorted(batch.features)]
    for column in (batch.truth, batch.weight, *outputs, *features):
        if isinstance(column, Categories):
            yield np.array([zlib.crc32(name.encode()) for name in column.names], np.uint64)[column.codes]
        elif column is not None:
            numbers = (column if column.ndim == 1 else column.max(axis=1)).astype(np.float32) + 0
            numbers[np.isnan(numbers)] = np.inf
            yield numbers.view(np.uint32).astype(np.uint64)
    if "cluster" in batch.columns:
        yield batch.columns["cluster"]
