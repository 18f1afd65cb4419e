"""A batch's groups of rows: all of them, then each slice of each column."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any, TypeVar

import numpy as np
from numpy.typing import NDArray

from reportgen.tallies.rows import Batch, Floats, Indexes, Plan
from reportgen.tallies.scales import Scale, Scales
from reportgen.tallies.sums import amounts

Array = TypeVar("Array", bound=NDArray[Any])


@dataclass(frozen=True)
class Group:
    rows: Indexes | None
    """None for the whole batch."""
    amounts: Floats | None
    scales: tuple[Scale | None, ...]
    shift: int

    def of(self, values: Array) -> Array:
        """This group's part of an array whose last axis is the batch's rows."""
        return values if self.rows is None else values.take(self.rows, axis=-1)  # type: ignore[return-value]

    def keys(self, model: int, bins: Indexes, outcomes: NDArray[np.bool_]) -> tuple[Indexes, int]:
        """The keys of this group's ranked values, and how many keys there can be."""
        scale = self.scales[model]
        assert scale is not None
        return scale.keys(
            self.of(bins) >> self.shift if self.shift else self.of(bins), self.of(outcomes)
        ), scale.size


def groups(plan: Plan, scales: Scales, batch: Batch) -> Iterator[Group | None]:
    """None for a slice that has no row in this batch."""
    lines = amounts(batch)
    yield Group(None, lines, scales.whole, 0)
    for column, codes in zip(plan.slices, batch.slices, strict=True):
        # NumPy sorts 16-bit integers by radix, in linear time.
        order = codes.astype(np.uint16).argsort(kind="stable")
        for rows in np.split(order, np.bincount(codes, minlength=len(column.values)).cumsum()[:-1]):
            part = None if lines is None else lines.take(rows, axis=1)
            yield Group(rows, part, scales.sliced, scales.slice_shift) if len(rows) else None
