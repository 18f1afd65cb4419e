"""A group's sums for all its buckets of clusters at once, since hundreds of slices have fifty each."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import pairwise
from typing import Any, Self, cast

import numpy as np

from reportgen.tallies.groups import Group
from reportgen.tallies.moments import Moments
from reportgen.tallies.parts import ModelRows, Part, Tally
from reportgen.tallies.rows import Floats, Indexes, Mask
from reportgen.tallies.scales import Scale
from reportgen.tallies.sums import Amounts, Counts, Sum

ROWS = "rows"
"""The name under which a tally of buckets keeps their rows."""


@dataclass(frozen=True)
class Separate(Sum):
    sums: tuple[Any, ...]

    def each(self) -> Sequence[Any]:
        return self.sums


@dataclass(frozen=True)
class BucketCounts:
    counts: Counts
    """Keyed by key * buckets + bucket."""
    buckets: int

    def __add__(self, other: Self) -> Self:
        return type(self)(self.counts + other.counts, self.buckets)

    def each(self) -> Sequence[Counts]:
        keys, sums = self.counts.used()
        keys, buckets = np.divmod(keys, self.buckets)
        order, ends = _sorted_by(buckets, self.buckets)
        keys, sums = keys[order], sums.take(order, axis=1)
        return [Counts(sums[:, start:end], keys[start:end]) for start, end in pairwise(ends.tolist())]


@dataclass(frozen=True)
class BucketMoments:
    """The fields of `Moments`, each with the buckets as a further, last axis. An empty one has zeros."""

    names: tuple[str, ...]
    rows: Floats
    weight: Floats
    means: Floats
    spread: Floats
    powers: Floats
    products: Floats

    @classmethod
    @np.errstate(over="ignore", invalid="ignore")
    def of(cls, names: tuple[str, ...], values: Floats, amounts: Floats | None, ends: Indexes) -> Self:
        """As `Moments.of`, for rows in the order of their buckets."""
        sizes = np.diff(ends)
        filled = np.flatnonzero(sizes)

        def total(lines: Floats, factor: Floats | None = None) -> Floats:
            sums = np.zeros((*lines.shape[:-1], len(sizes)))
            sums[..., filled] = np.add.reduceat(lines if factor is None else lines * factor, ends[filled], -1)
            return sums

        weight = squared = None
        totals = [sizes.astype(np.float64)] * 3
        if amounts is not None:
            lines = Amounts.of(amounts)
            weight, squared = lines.weight, lines.squared_weight
            totals = [total(line) for line in (lines.rows, weight, squared)]
        first = values.take(ends[:-1], axis=1, mode="clip")
        deviations = values - first.repeat(sizes, axis=1)
        offset = total(deviations, weight) / np.where(sizes, totals[1], 1)
        deviations -= offset.repeat(sizes, axis=1)
        squares = deviations * deviations
        scaled = deviations if squared is None else deviations * squared
        products = np.stack([total(deviations, line) for line in scaled])
        powers = [
            np.broadcast_to(totals[2], first.shape),
            total(scaled),
            products.diagonal().T,
            total(scaled, squares),
            total(scaled * deviations, squares),
        ]
        spread = powers[2] if weight is squared else total(squares, weight)
        means = np.where(sizes, first + offset, 0)
        return cls(names, totals[0], totals[1], means, spread, np.stack(powers), products)

    def __add__(self, other: Self) -> Self:
        """The formulas of `Moments` hold along the buckets, once an empty one has the other side's means."""
        ours, theirs = (
            Moments(**vars(replace(one, means=np.where(one.weight, one.means, another.means))))
            for one, another in ((self, other), (other, self))
        )
        return type(self)(**vars(ours + theirs))

    def each(self) -> Sequence[Moments]:
        arrays = (
            np.moveaxis(array, -1, 0) for array in (self.means, self.spread, self.powers, self.products)
        )
        by_bucket = zip(self.rows.tolist(), self.weight.tolist(), *arrays, strict=True)
        return [Moments(self.names, *fields) for fields in by_bucket]


@dataclass(frozen=True)
class Bucketed(Group):
    """A group whose rows are in the order of their buckets, and whose sums keep the buckets apart.

    So a part that gives one of these sums serves every bucket in one call.
    """

    ends: Indexes
    """Where each bucket starts, and then where the last one ends."""

    @classmethod
    def of_group(
        cls, group: Group, codes: Indexes, buckets: int, shift: int, scales: tuple[Scale | None, ...]
    ) -> Self:
        """`codes` span the batch."""
        order, ends = _sorted_by(group.of(codes), buckets)
        amounts = None if group.amounts is None else group.amounts.take(order, axis=1)
        return cls(order if group.rows is None else group.rows[order], amounts, scales, shift, ends)

    @cached_property
    def _codes(self) -> Indexes:
        return np.arange(len(self.ends) - 1).repeat(np.diff(self.ends))

    @cached_property
    def _each(self) -> list[Group | None]:
        rows, amounts = cast(Indexes, self.rows), self.amounts
        return [
            Group(
                rows[start:end], None if amounts is None else amounts[:, start:end], self.scales, self.shift
            )
            if end > start
            else None
            for start, end in pairwise(self.ends.tolist())
        ]

    def counts(self, keys: Indexes, size: int, amounts: Floats | None) -> Any:
        buckets = len(self.ends) - 1
        return BucketCounts(Counts.of(keys * buckets + self._codes, size * buckets, amounts), buckets)

    def moments(self, lines: Mapping[str, Floats]) -> Any:
        return BucketMoments.of(tuple(lines), np.stack(list(lines.values())), self.amounts, self.ends)

    def rows_where(self, chosen: Mask) -> Any:
        return Separate(tuple(self._rows(self.of(chosen)).tolist()))

    def _rows(self, inside: Mask | slice) -> Floats:
        rows = None if self.amounts is None else Amounts.of(self.amounts).rows[inside]
        return np.bincount(self._codes[inside], rows, len(self.ends) - 1).astype(np.float64)

    def tally(self, model: ModelRows) -> Tally:
        sums = {part.__name__: self._sums(part, model) for part in model.plan.task.parts}
        return Tally(sums | {ROWS: self._rows(slice(None))})

    def _sums(self, part: Part[Any], model: ModelRows) -> Separate | BucketCounts | BucketMoments | None:
        together = part(model, self)
        if together is None or isinstance(together, Separate | BucketCounts | BucketMoments):
            return together
        return Separate(tuple(group and part(model, group) for group in self._each))


def separated(tally: Tally) -> list[Tally | None]:
    """An ordinary tally for each bucket, or None for an empty one."""
    parts = {name: sums.each() for name, sums in tally.sums.items() if name != ROWS and sums is not None}
    return [
        Tally({name: each[bucket] for name, each in parts.items()}) if rows else None
        for bucket, rows in enumerate(tally.sums[ROWS].tolist())
    ]


def _sorted_by(codes: Indexes, size: int) -> tuple[Indexes, Indexes]:
    """The order that sorts them, and where each code's run starts and the last one ends."""
    ends = np.zeros(size + 1, np.intp)
    np.bincount(codes, minlength=size).cumsum(out=ends[1:])
    return codes.astype(np.uint8).argsort(kind="stable"), ends
