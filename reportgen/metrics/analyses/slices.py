"""Each slice's metrics, and how it differs from the others of its column and from the reference."""

import itertools
from dataclasses import dataclass

from reportgen.metrics.analyses.comparison import compare, decisive_metric
from reportgen.metrics.analyses.contrasts import Contrast
from reportgen.metrics.declaration import Imbalance
from reportgen.metrics.measured import MeasuredGroup
from reportgen.result.measures import Direction, Metric
from reportgen.result.profile import FEWEST_ROWS
from reportgen.result.report import Comparison, Slice, SliceGap
from reportgen.statistics.significance import Test
from reportgen.tallies.rows import Plan, SliceValue


@dataclass(frozen=True)
class MeasuredSlice:
    column: str
    value: SliceValue
    measured: MeasuredGroup

    @property
    def too_small(self) -> bool:
        return self.measured.models[0].too_small

    @property
    def may_be_shown(self) -> bool:
        """The numbers of fewer rows would tell of single people."""
        return self.measured.models[0].rows >= FEWEST_ROWS


def slice_parts(plan: Plan, groups: list[MeasuredGroup | None]) -> list[MeasuredSlice]:
    named = [(column.column, value) for column in plan.slices for value in column.values]
    return [MeasuredSlice(*name, group) for name, group in zip(named, groups, strict=True) if group]


def by_column(parts: list[MeasuredSlice]) -> dict[str, list[MeasuredSlice]]:
    return {column: list(own) for column, own in itertools.groupby(parts, lambda part: part.column)}


def compare_in_slices(parts: list[MeasuredSlice]) -> list[Comparison]:
    judged = [(p, index) for p in parts if not p.too_small for index in range(1, len(p.measured.models))]
    return [
        compare(part.measured, index, decisive_metric(part.measured, index), len(judged)).model_copy(
            update={"slice_column": part.column, "slice_value": part.value.value}
        )
        for part, index in judged
    ]


def describe_slices(parts: list[MeasuredSlice], index: int, imbalance: Imbalance | None) -> list[Slice]:
    """For one model."""
    tests = sum(len(part.measured.models) for part in parts if not part.too_small)
    slices = []
    for column, own in by_column(parts).items():
        models = [part.measured.models[index] for part in own]
        task = models[0].plan.task
        for part, model, found in zip(own, models, task.contrasts(models), strict=True):
            contrasts = {} if part.too_small else dict(found)
            skill = contrasts.pop(model.skill_metric, None)
            better = task.declared[model.skill_metric].better
            slices.append(
                Slice(
                    column=column,
                    value=part.value.value,
                    role=part.value.role,
                    rows=model.rows,
                    positives=round(model.matrix.rows.actual[1])
                    if task.has_positive and model.matrix
                    else None,
                    too_small=part.too_small,
                    metrics=model.metrics(imbalance),
                    others=skill.others if skill else None,
                    versus_others=skill.test.judged(better, tests) if skill else None,
                    gaps={
                        name: slice_gap(each, task.declared[name].better, tests * len(contrasts))
                        for name, each in contrasts.items()
                    },
                )
            )
    return slices


def slice_gap(found: Contrast, better: Direction, tests: int) -> SliceGap:
    judged, beyond = found.test.judged(better, tests), False
    if found.explained is not None and judged.verdict == "worse":
        unexplained = Test.from_range(found.test.gap.linear(offset=found.others - found.explained))
        beyond = unexplained.judged(better, tests).verdict == "worse"
    return SliceGap(
        others=found.others, explained=found.explained, beyond_base_rate=beyond, **judged.model_dump()
    )


def skill_within(parts: list[MeasuredSlice], index: int) -> dict[str, Metric]:
    """By column, for one model."""
    found = {}
    for column, own in by_column(parts).items():
        models = [part.measured.models[index] for part in own]
        task = models[0].plan.task
        if len(own) > 1 and (within := task.skill_within(models)):
            found[column] = task.declared[task.skill_score(models[0].skill_metric)].describe(within)
    return found
