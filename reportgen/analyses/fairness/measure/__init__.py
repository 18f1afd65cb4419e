"""Each model on the groups of each protected column, and of each crossing of two."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from functools import partial
from itertools import combinations, product

import numpy as np

from reportgen.analyses.fairness.measure.gaps import MeasuredProtected, against, gap_tests, is_too_small
from reportgen.analyses.fairness.measure.impact import with_impacts
from reportgen.analyses.fairness.measure.rules import disparity
from reportgen.analyses.fairness.record import Grouping, Protected
from reportgen.engine.bias import levels
from reportgen.engine.features import Analysis
from reportgen.engine.measured import MeasuredSlice, by_column
from reportgen.engine.metric import units_of
from reportgen.engine.population import Population
from reportgen.errors import InputError
from reportgen.options import Options
from reportgen.records.source import FEWEST_ROWS
from reportgen.result import Result
from reportgen.statistics.significance import Test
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
    unnamed = {(part.column, part.value.value) for part in population.slices if part.value.role != "value"}
    sets = [
        (groups.columns, *_of_model(groups, index, unnamed, population.scales.centre))
        for groups in (*single, *_crossings(population, single))
        for index in range(len(population.whole.models))
    ]
    tests = [[gap_tests(group, reference) for group in others] for _, reference, others in sets]
    count = sum(len(of_group) for of_set in tests for of_group in of_set)
    if population.plan.task.has_positive:  # the rule of four fifths adds pairs without the reference
        count += sum(len(others) for _, _, others in sets if len(others) > 1)
    groupings = [
        _grouping(*groups, of_set, count, result.rows) for groups, of_set in zip(sets, tests, strict=True)
    ]
    units = result.units | units_of(population.plan.task.by_group)
    return result.model_copy(update={"fairness": groupings, "units": units})


def _grouping(
    columns: tuple[str, ...],
    reference: MeasuredProtected,
    others: list[MeasuredProtected],
    tests: list[dict[str, Test]],
    count: int,
    rows: int,
) -> Grouping:
    described = [against(group, reference, own, count) for group, own in zip(others, tests, strict=True)]
    first, *rest = with_impacts([reference.described(), *described], [reference, *others], count)
    return Grouping(
        model=reference.measured.model.name,
        columns=list(columns),
        reference=first,
        others=rest,
        rows_left_out=rows - sum(group.measured.rows for group in (reference, *others)),
    )


def _of_model(
    groups: _Groups, index: int, unnamed: set[tuple[str, str]], centre: float
) -> tuple[MeasuredProtected, list[MeasuredProtected]]:
    models = [part.measured.models[index] for part in groups.parts.values()]
    task = models[0].plan.task
    by_label = levels(models, centre) if task.reads != "classes" else {}
    measured = {
        key: MeasuredProtected(key, model, unnamed.isdisjoint(zip(groups.columns, key, strict=True)), level)
        for key, model, level in zip(
            groups.parts, models, by_label.get(None, [None] * len(models)), strict=True
        )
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
        if reference not in parts or is_too_small(parts[reference].measured.models[0]):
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
