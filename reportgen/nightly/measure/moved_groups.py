"""The group in which an input moved. The history has no groups' inputs, so it is told from tonight's rows."""

import math
from collections.abc import Mapping
from dataclasses import dataclass

import numpy as np

from reportgen.nightly.record.evidence import InputShift, MovedGroup
from reportgen.tallies.rows import Categories, Feature, Floats, Mask
from reportgen.tallies.sums import Sum

_MOST_GROUPS, _FEWEST_ROWS, _LARGEST_SHARE = 100, 30, 0.6
_LEFT_ELSEWHERE = 0.2
"""Of the move, or as much too little."""
_LEAST_Z = 5


@dataclass(frozen=True)
class GroupSums(Sum):
    """By column and group: the rows, and those of them that are of the kind whose share moved."""

    rows: dict[str, dict[str, float]]
    moved: dict[str, dict[str, float]]


def tally_groups(shift: InputShift, columns: Mapping[str, Feature], count: Floats | None) -> GroupSums:
    counted, moved = _of_the_move(shift, columns[shift.column])
    weight = np.where(counted, 1.0 if count is None else count, 0.0)
    groups = {
        name: column
        for name, column in columns.items()
        if name != shift.column and isinstance(column, Categories) and len(column.names) <= _MOST_GROUPS
    }
    return GroupSums(
        {name: column.totals(weight) for name, column in groups.items()},
        {name: column.totals(weight * moved) for name, column in groups.items()},
    )


def _of_the_move(shift: InputShift, column: Feature) -> tuple[Mask, Mask]:
    """The rows that the shift's share is of, and those that make it up."""
    if isinstance(column, Categories):
        missing, moved = (np.isin(column.names, names)[column.codes] for names in ([""], shift.categories))
    else:
        cut = math.nan if shift.cut is None else shift.cut
        missing, moved = np.isnan(column), column > cut if shift.move == "above" else column < cut
    return (np.ones_like(missing), missing) if shift.move == "missing" else (~missing, moved)


def moved_group(shift: InputShift, sums: GroupSums) -> MovedGroup | None:
    """The smallest group without which the share is as usual."""
    found = []
    for column, sizes in sums.rows.items():
        moved = sums.moved[column]
        rows, hits = sum(sizes.values()), sum(moved.values())
        for name, size in sizes.items():
            if not (name and _FEWEST_ROWS <= size <= _LARGEST_SHARE * rows and 0 < hits < rows):
                continue
            share, own = hits / rows, moved.get(name, 0) / size
            rest = (hits - moved.get(name, 0)) / (rows - size)
            noise = math.sqrt(share * (1 - share) * (1 / size + 1 / (rows - size)))
            left = abs(rest - shift.usual) * (1 - size / rows)
            if left <= _LEFT_ELSEWHERE * abs(share - shift.usual) and abs(own - rest) > _LEAST_Z * noise:
                found.append((size / rows, MovedGroup(column=column, slice=name, value=own, elsewhere=rest)))
    return min(found, key=lambda each: each[0])[1] if found else None
