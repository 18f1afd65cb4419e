"""A batch's groups of rows: all of them, then each slice of each column."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from typing import Any, TypeVar

import numpy as np
from numpy.typing import NDArray

from reportgen.tallies.moments import Moments
from reportgen.tallies.rows import Batch, Floats, Indexes, Mask, Plan
from reportgen.tallies.scales import Scale, Scales
from reportgen.tallies.sums import Amounts, Counts, row_amounts

AnyArray = TypeVar("AnyArray", bound=NDArray[Any])


@dataclass(frozen=True)
class Group:
    rows: Indexes | None
    """None for the whole batch."""
    amounts: Floats | None
    scales: tuple[Scale | None, ...]
    shift: int

    def of(self, values: AnyArray) -> AnyArray:
        """This group's part of an array whose last axis is the batch's rows."""
        return values if self.rows is None else values.take(self.rows, axis=-1)  # type: ignore[return-value]

    def keys(self, model: int, bins: Indexes, outcomes: Mask) -> tuple[Indexes, int]:
        """The keys of this group's ranked values, and how many keys there can be."""
        scale = self.scales[model]
        assert scale is not None
        own_bins = self.of(bins) >> self.shift if self.shift else self.of(bins)
        return scale.keys(own_bins, self.of(outcomes)), scale.size

    def counts(self, keys: Indexes, size: int, amounts: Floats | None) -> Counts:
        """This sum and the next two are for a part to return as they are: see `buckets.py`."""
        return Counts.of(keys, size, amounts)

    def moments(self, lines: Mapping[str, Floats]) -> Moments:
        return Moments.of(tuple(lines), np.stack(list(lines.values())), self.amounts)

    def rows_where(self, chosen: Mask) -> float:
        inside = self.of(chosen)
        return float(
            np.count_nonzero(inside) if self.amounts is None else Amounts.of(self.amounts).rows[inside].sum()
        )

    def divided(
        self, codes: Indexes, size: int, shift: int, scales: tuple[Scale | None, ...]
    ) -> Iterator["Group | None"]:
        """A group for each code below `size`, or None where no row has it. `codes` span the batch."""
        inside = self.of(codes)
        order = inside.astype(np.uint16).argsort(kind="stable")  # by radix, in linear time
        for places in np.split(order, np.bincount(inside, minlength=size).cumsum()[:-1]):
            rows = places if self.rows is None else self.rows[places]
            amounts = None if self.amounts is None else self.amounts.take(places, axis=1)
            yield Group(rows, amounts, scales, shift) if len(rows) else None


def groups(plan: Plan, scales: Scales, batch: Batch) -> Iterator[Group | None]:
    """None for a slice that has no row in this batch."""
    whole = Group(None, row_amounts(batch), scales.whole, 0)
    yield whole
    for column, codes in zip(plan.slices, batch.slices, strict=True):
        yield from whole.divided(codes, len(column.values), scales.slice_shift, scales.sliced)
