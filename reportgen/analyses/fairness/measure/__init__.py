"""Each model on the groups of each protected column, and of each crossing of two."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from functools import partial
from itertools import combinations, product

import numpy as np

from reportgen.analyses.fairness.measure.gaps import MeasuredProtected, against, gap_tests
from reportgen.analyses.fairness.measure.rules import disparity
from reportgen.analyses.fairness.record import Grouping, Protected
from reportgen.engine.features import Analysis
from reportgen.engine.measured import MeasuredSlice, by_column
from reportgen.engine.metric import units_of
from reportgen.engine.population import Population
from reportgen.errors import InputError
from reportgen.options import Options
from reportgen.records.source import FEWEST_ROWS
from reportgen.result import Result
from reportgen.tallies.rows import Batch, Indexes, Plan, SlicePlan, SliceValue

MOST_CROSSED = 8
"""Of each column's groups. All the pairs of two long columns would be too many to tally, or to read."""


@dataclass(frozen=True)
class _Groups:
    columns: tuple[str, ...]
    parts: dict[tuple[str, ...], MeasuredSlice]
    """By the group's value in each column."""
    reference: tuple[str, ...]


def _measure(population: Population, result: Result, options: Options) -> Result:
    protected = population.noticed(Protected)
    assert protected is not None
    columns = by_column(population.slices)
    single = [
        _single(column, columns[column], chosen)
        for column, chosen in protected.references.items()
        if column in columns
    ]
    sets = [
        (groups.columns, *_of_model(groups, index))
        for groups in (*single, *_crossings(population, single))
        for index in range(len(population.whole.models))
    ]
    tests = [[gap_tests(group, reference) for group in others] for _, reference, others in sets]
    count = sum(len(of_group) for of_set in tests for of_group in of_set)
    groupings = [
        Grouping(
            model=reference.measured.model.name,
            columns=list(names),
            reference=reference.described(),
            others=[
                against(group, reference, of_group, count)
                for group, of_group in zip(others, of_set, strict=True)
            ],
            rows_left_out=result.rows - sum(group.measured.rows for group in (reference, *others)),
        )
        for (names, reference, others), of_set in zip(sets, tests, strict=True)
    ]
    units = result.units | units_of(population.plan.task.by_group)
    return result.model_copy(update={"fairness": groupings, "units": units})


def _of_model(groups: _Groups, index: int) -> tuple[MeasuredProtected, list[MeasuredProtected]]:
    measured = {
        key: MeasuredProtected(key, part.measured.models[index]) for key, part in groups.parts.items()
    }
    return measured.pop(groups.reference), list(measured.values())


def _rows(part: MeasuredSlice) -> int:
    return part.measured.models[0].rows


def _single(column: str, parts: list[MeasuredSlice], chosen: str | None) -> _Groups:
    """Rows without a value are no group to be measured against."""
    groups: dict[tuple[str, ...], MeasuredSlice] = {(part.value.value,): part for part in parts}
    if chosen is not None and (chosen,) not in groups:
        raise InputError(
            f"--reference-group: under {FEWEST_ROWS} of the rows that are judged have {chosen!r}.",
            "reference_group",
        )
    largest = max(parts, key=lambda part: (part.value.role == "value", _rows(part)))
    return _Groups((column,), groups, (largest.value.value if chosen is None else chosen,))


def _crossings(population: Population, single: Sequence[_Groups]) -> Iterator[_Groups]:
    """One further measurement, whose slices are the pairs of groups."""
    pairs = list(combinations([groups for groups in single if len(groups.parts) > 1], 2))
    if not pairs:
        return
    cells = [list(product(_kept(first), _kept(second))) for first, second in pairs]
    tables = tuple(_table(population.plan, pair, of_pair) for pair, of_pair in zip(pairs, cells, strict=True))
    # Columns and cells go by their numbers. The last cell takes the rows of the groups that are not kept.
    slices = tuple(
        SlicePlan(str(at), "category", tuple(SliceValue(str(cell)) for cell in range(len(of_pair) + 1)))
        for at, of_pair in enumerate(cells)
    )
    crossed = population.changed(partial(_cross, tables), slices=slices).with_scales(None)
    for (first, second), of_pair, measured in zip(
        pairs, cells, by_column(crossed.every_slice).values(), strict=True
    ):
        parts: dict[tuple[str, ...], MeasuredSlice] = {
            of_pair[cell]: part
            for part in measured
            if (cell := int(part.value.value)) < len(of_pair) and part.may_be_shown
        }
        if not parts:
            continue
        reference = first.reference + second.reference
        if (
            reference not in parts
            or MeasuredProtected(reference, parts[reference].measured.models[0]).too_small
        ):
            reference = max(parts, key=lambda key: _rows(parts[key]))
        yield _Groups(first.columns + second.columns, parts, reference)


def _kept(groups: _Groups) -> list[str]:
    ranked = sorted(groups.parts, key=lambda key: (key != groups.reference, -_rows(groups.parts[key])))
    return [key[0] for key in groups.parts if key in ranked[:MOST_CROSSED]]


def _table(
    plan: Plan, pair: tuple[_Groups, _Groups], cells: list[tuple[str, str]]
) -> tuple[int, int, Indexes]:
    """The places of the two columns, and the cell of each pair of their slices."""
    names = [column.column for column in plan.slices]
    first, second = (names.index(groups.columns[0]) for groups in pair)
    places = {cell: at for at, cell in enumerate(cells)}
    table = [
        [places.get((one.value, other.value), len(cells)) for other in plan.slices[second].values]
        for one in plan.slices[first].values
    ]
    return first, second, np.array(table)


def _cross(tables: tuple[tuple[int, int, Indexes], ...], batch: Batch) -> Batch:
    codes = (table[batch.slices[first], batch.slices[second]] for first, second, table in tables)
    return replace(batch, slices=tuple(codes))


ANALYSIS = Analysis(
    applies=lambda plan, options: bool(options.protected),
    measure=_measure,
    only_in_production=True,
    rules=(disparity,),
)
