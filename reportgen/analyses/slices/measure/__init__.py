"""Each slice's metrics, and how it differs from the others of its column and from the reference."""

from reportgen.analyses.slices.measure import rules
from reportgen.analyses.slices.measure.bias import slice_biases
from reportgen.engine.features import Analysis
from reportgen.engine.groups import slice_gap
from reportgen.engine.measured import MeasuredSlice, by_column
from reportgen.engine.metric import Imbalance
from reportgen.engine.pairs import compare, decisive_metric
from reportgen.engine.population import Population
from reportgen.options import Options
from reportgen.records.decisions import Comparison
from reportgen.records.measures import Metric
from reportgen.records.slices import Slice, SliceBias
from reportgen.result import Result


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
    for column, in_column in by_column(parts).items():
        models = [part.measured.models[index] for part in in_column]
        task = models[0].plan.task
        for part, model, tested in zip(in_column, models, task.contrasts(models), strict=True):
            contrasts = {} if part.too_small else dict(tested)
            skill = contrasts.pop(model.skill_metric, None)
            better = task.declared[model.skill_metric].better
            positives = round(model.matrix.rows.actual[1]) if task.has_positive and model.matrix else None
            slices.append(
                Slice(
                    column=column,
                    value=part.value.value,
                    role=part.value.role,
                    rows=model.rows,
                    positives=positives,
                    too_small=part.too_small,
                    metrics=model.metrics(imbalance),
                    others=skill.others if skill else None,
                    versus_others=skill.test.judged(better, tests) if skill else None,
                    gaps={
                        name: slice_gap(contrast, task.declared[name].better, tests * len(contrasts))
                        for name, contrast in contrasts.items()
                    },
                )
            )
    return slices


def skill_within(parts: list[MeasuredSlice], index: int) -> dict[str, Metric]:
    """By column, for one model."""
    skills = {}
    for column, in_column in by_column(parts).items():
        models = [part.measured.models[index] for part in in_column]
        task = models[0].plan.task
        if len(in_column) > 1 and (within := task.skill_within(models)):
            skills[column] = task.declared[task.skill_score(models[0].skill_metric)].describe(within)
    return skills


def with_biases(described: list[Slice], population: Population, index: int, result: Result) -> list[Slice]:
    """For one model. Beside prices for its errors, a prediction is not meant to be the mean."""
    if result.costs and not result.classes:
        return described
    parts, truths = population.slices, {s.value for s in result.source.settings if s.option == "truth"}
    tests = sum(len(part.measured.models) for part in parts if not part.measured.models[0].has_few_rows)
    biases: list[SliceBias | None] = []
    for column, in_column in by_column(parts).items():
        models = [part.measured.models[index] for part in in_column]
        biases += (
            [None] * len(models)
            if column in truths
            else slice_biases(models, population.scales.centre, tests)
        )
    return [part.model_copy(update={"bias": bias}) for part, bias in zip(described, biases, strict=True)]


def _measure(population: Population, result: Result, options: Options) -> Result:
    parts, imbalance = population.slices, population.plan.task.imbalance(result.truth)
    models = [
        model.model_copy(
            update={
                "slices": with_biases(describe_slices(parts, index, imbalance), population, index, result),
                "skill_within": skill_within(parts, index),
            }
        )
        for index, model in enumerate(result.models)
    ]
    comparisons = [*result.comparisons, *compare_in_slices(parts)]
    return result.model_copy(update={"models": models, "comparisons": comparisons})


ANALYSIS = Analysis(measure=_measure, rules=rules.RULES)
