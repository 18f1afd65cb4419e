"""Each slice's metrics, and how it differs from the others of its column and from the reference."""

from collections.abc import Iterator

from reportgen.analyses.slices.measure import rules
from reportgen.analyses.slices.measure.bias import slice_biases
from reportgen.engine.features import Analysis
from reportgen.engine.groups import (
    Contrasts,
    is_beyond,
    slice_gap,
    sole_class_contrasts,
    sole_classes,
    sole_rate,
)
from reportgen.engine.measured import Measured, MeasuredSlice, by_column
from reportgen.engine.metric import Imbalance
from reportgen.engine.pairs import compare, decisive_metric
from reportgen.engine.population import Population
from reportgen.options import Options
from reportgen.records.decisions import Comparison
from reportgen.records.measures import Metric
from reportgen.records.slices import Slice, SliceBias
from reportgen.result import Result


def compare_in_slices(parts: list[MeasuredSlice]) -> list[Comparison]:
    """A binary slice that holds one class is left to the decision, which knows the thresholds to compare."""
    judged: list[tuple[MeasuredSlice, int, str]] = []
    for in_column in by_column(parts).values():
        references = [part.measured.models[0] for part in in_column]
        for part, reference, sole in zip(in_column, references, sole_classes(references), strict=True):
            challengers = range(1, len(part.measured.models))
            if not part.too_small:
                judged += [(part, index, decisive_metric(part.measured, index)) for index in challengers]
            elif sole is not None and not reference.plan.task.has_positive:
                judged += [(part, index, sole_rate(reference)) for index in challengers]
    return [
        compare(part.measured, index, name, len(judged)).model_copy(
            update={"slice_column": part.column, "slice_value": part.value.value}
        )
        for part, index, name in judged
    ]


def describe_slices(parts: list[MeasuredSlice], index: int, imbalance: Imbalance | None) -> list[Slice]:
    """For one model."""
    skill_tests = sum(len(part.measured.models) for part in parts if not part.too_small)
    tests, slices = _tests(parts), []
    for column, in_column in by_column(parts).items():
        models = [part.measured.models[index] for part in in_column]
        plan, task = models[0].plan, models[0].plan.task
        lines = zip(in_column, models, _contrasts(models), sole_classes(models), strict=True)
        described = []
        for part, model, contrasts, sole in lines:
            skill = contrasts.pop(model.skill_metric, None)
            better = task.declared[model.skill_metric].better
            positives = round(model.matrix.rows.actual[1]) if task.has_positive and model.matrix else None
            described.append(
                Slice(
                    column=column,
                    value=part.value.value,
                    role=part.value.role,
                    rows=model.rows,
                    positives=positives,
                    too_small=part.too_small and sole is None,
                    sole_class=None if sole is None else plan.labels[sole],
                    metrics=model.metrics(imbalance),
                    others=skill.others if skill else None,
                    versus_others=skill.test.judged(better, skill_tests) if skill else None,
                    gaps={
                        name: slice_gap(contrast, task.declared[name].better, tests * len(contrasts))
                        for name, contrast in contrasts.items()
                    },
                )
            )
        slices += with_explanations(described, models)
    return slices


def with_explanations(described: list[Slice], models: list[Measured]) -> list[Slice]:
    """Of one column's slices that are worse than the others."""
    worse = [
        at
        for at, part in enumerate(described)
        if part.versus_others and part.versus_others.verdict == "worse"
    ]
    levels, name = models[0].plan.task.explained_skills(models) if worse else [], models[0].skill_metric
    explained = [
        at
        for at in worse
        if (level := levels[at]) is not None
        and (skill := models[at].estimate(name))
        and not is_beyond(skill, level, described[at].metrics[name])
    ]
    return [part.model_copy(update={"explained": at in explained}) for at, part in enumerate(described)]


def _tests(parts: list[MeasuredSlice]) -> int:
    return sum(len(part.measured.models) for part in parts if not part.measured.models[0].has_few_rows)


def _contrasts(models: list[Measured]) -> Iterator[Contrasts]:
    """Those that each slice has the rows for."""
    task = models[0].plan.task
    usual = task.contrasts(models)
    of_one_class = sole_class_contrasts(models) if task.reads == "classes" else usual
    for model, contrasts, rates in zip(models, usual, of_one_class, strict=True):
        if model.has_few_rows:
            yield {}
        elif model.too_small:
            yield {name: rate for name, rate in rates.items() if name == sole_rate(model)}
        else:
            yield contrasts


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
    tests, biases = _tests(parts), list[SliceBias | None]()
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
