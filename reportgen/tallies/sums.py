"""The sums from which every tally is built."""

from collections.abc import Sequence
from dataclasses import dataclass, fields
from itertools import accumulate
from typing import Any, Self

import numpy as np

from reportgen.tallies.rows import Batch, Floats, Indexes


@dataclass(frozen=True)
class Sum:
    """A record that adds field by field. Tuples and dicts add item by item, and None is nothing."""

    def __add__(self, other: Self) -> Self:
        return type(self)(*(add(getattr(self, f.name), getattr(other, f.name)) for f in fields(self)))


def add(first: Any, second: Any) -> Any:
    if first is None or second is None:
        return second if first is None else first
    if isinstance(first, dict):
        return {key: add(first.get(key), second.get(key)) for key in first | second}
    if isinstance(first, tuple):
        return tuple(add(*pair) for pair in zip(first, second, strict=True))
    return first + second


@dataclass(frozen=True)
class Extremes:
    lowest: float
    highest: float

    @classmethod
    def of(cls, values: Floats) -> Self:
        return cls(float(values.min()), float(values.max()))

    def __add__(self, other: Self) -> Self:
        return type(self)(min(self.lowest, other.lowest), max(self.highest, other.highest))


@dataclass(frozen=True)
class Amounts:
    """For each row, cell or score: the rows there, their weight, and the sum of their squared weights."""

    rows: Floats
    weight: Floats
    squared_weight: Floats

    @classmethod
    def of(cls, lines: Floats) -> Self:
        """From three lines or, without weights, from one that stands for all three."""
        return cls(*lines) if len(lines) == 3 else cls(lines[0], lines[0], lines[0])


def row_amounts(batch: Batch) -> Floats | None:
    """What each row adds: None for 1; one line of counts; or lines of count, weight and squared weight.

    A counted row is so many separate rows, so its count multiplies the squared weight and is not squared.
    """
    if batch.weight is None:
        return None if batch.count is None else batch.count[np.newaxis]
    count = np.ones_like(batch.weight) if batch.count is None else batch.count
    return np.stack([count, count * batch.weight, count * batch.weight**2])


@dataclass(frozen=True)
class Counts:
    """Rows, weight and squared weight per key. Sparse when most of the keys are unused."""

    sums: Floats
    """One line if unweighted, since all three are then equal."""
    keys: Indexes | None = None
    """Ascending. None when `sums` has a column for every key."""

    @classmethod
    def of(cls, keys: Indexes, size: int, amounts: Floats | None) -> Self:
        """Count keys below `size`. Several lines of keys each count every row."""
        lines = None if amounts is None else np.tile(amounts, keys.size // keys.shape[-1])
        keys = keys.ravel()
        if size > 4 * len(keys):
            return cls._sparse(keys.astype(np.int32) if size < 2**31 else keys, lines)
        if lines is None and size < len(keys) // 4:
            return cls(np.bincount(keys, minlength=size).astype(np.float64)[np.newaxis])
        if lines is None:
            sums = np.zeros(size)
            np.add.at(sums, keys, 1.0)  # `bincount` would give integers, and so need a copy
            return cls(sums[np.newaxis])
        return cls(np.stack([np.bincount(keys, line, size) for line in lines]))

    @classmethod
    def _sparse(cls, keys: Indexes, lines: Floats | None) -> Self:
        order = None if lines is None else keys.argsort(kind="stable")
        keys = np.sort(keys) if order is None else keys[order]
        starts = np.flatnonzero(np.r_[True, keys[1:] != keys[:-1]])
        if lines is None or order is None:
            return cls(np.diff(starts, append=len(keys))[np.newaxis].astype(float), keys[starts])
        return cls(np.add.reduceat(lines.take(order, axis=1), starts, axis=1), keys[starts])

    def __add__(self, other: Self) -> Self:
        if self.keys is not None and other.keys is not None:
            return self._sparse(np.concatenate([self.keys, other.keys]), np.hstack([self.sums, other.sums]))
        if self.keys is not None:
            return other + self
        if other.keys is None:
            return type(self)(self.sums + other.sums)
        sums = self.sums.copy()
        sums[:, other.keys] += other.sums
        return type(self)(sums)

    def used(self) -> tuple[Indexes, Floats]:
        """The keys that occur, and their sums."""
        if self.keys is not None:
            return self.keys, self.sums
        keys = np.flatnonzero(self.sums[0])
        return keys, self.sums.take(keys, axis=1)


def leave_one_out(parts: Sequence[Any]) -> list[Any]:
    """For each part, the sum of the others."""
    before, after = [None, *accumulate(parts[:-1], add)], [None, *accumulate(parts[:0:-1], add)]
    return list(map(add, before, reversed(after)))
