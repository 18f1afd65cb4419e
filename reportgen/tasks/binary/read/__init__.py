"""The positive class, and each model's kind of score and threshold."""

from dataclasses import replace

from reportgen.errors import InputError, named
from reportgen.loading.cells.labels import Classes
from reportgen.loading.columns.roles import Model
from reportgen.loading.plan.confidence import confident_columns, score_column
from reportgen.loading.plan.recipe import Planning, Recipe, has_scores
from reportgen.loading.readers import TaskReader
from reportgen.loading.survey.parsing import ROUNDING, Reading
from reportgen.loading.survey.totals import ExtremeCells, Survey
from reportgen.options.reading import ReadingOptions
from reportgen.records.source import PositiveRule
from reportgen.tallies.rows import ModelPlan
from reportgen.tasks.binary.read import doubts
from reportgen.tasks.binary.read.positive import choose_positive


def _recipe(planning: Planning) -> Recipe:
    reading, survey, classes, options = (
        planning.recipe.reading,
        planning.survey,
        planning.classes,
        planning.options,
    )
    assert classes is not None
    confident = confident_columns(reading, survey, classes.of, options)
    labels, rule = _labels(planning, classes, confident)
    models = [_classifier(model, reading, survey, options) for model in reading.roles.models]
    planning.check_thresholds(models)
    return replace(planning.with_classes(labels, models), confident=confident, positive_rule=rule)


def _labels(
    planning: Planning, classes: Classes, confident: frozenset[str]
) -> tuple[tuple[str, str], PositiveRule]:
    reading, survey, options, file = planning.recipe.reading, planning.survey, planning.options, planning.file
    columns = (score_column(model, reading) for model in reading.roles.models)
    scores = [reading.roles.original(name) for name in columns if name and name not in confident]
    lone = {
        source: classes.of[next(iter(texts))] for source, texts in survey.classes.items() if len(texts) == 1
    }
    labels, rule = choose_positive(classes, [*scores, *lone.values()], options, file)
    for source, label in lone.items():
        if label != labels[1]:
            raise InputError(
                f"{file}: {named(*source.names)} is the probability of {label!r}, but the positive class is "
                f"{labels[1]!r}. Name that class's column with --score, or change --positive.",
                "score",
                "positive",
            )
    return labels, rule


def _classifier(model: Model, reading: Reading, survey: Survey, options: ReadingOptions) -> ModelPlan:
    if not has_scores(model, reading):
        return ModelPlan(model.name)
    score = score_column(model, reading)
    margin = score is not None and _is_margin(
        survey.extremes[score], options.score_kind or ("confidence" if reading.roles.confidence else None)
    )
    labelled = model.prediction is not None and model.prediction not in reading.numeric
    default = None if labelled else 0.0 if margin else 0.5
    return ModelPlan(
        model.name,
        "margin" if margin else "probability",
        options.thresholds.get(model.name, options.thresholds.get(None, default)),
    )


def _is_margin(extremes: ExtremeCells, kind: str | None) -> bool:
    too_high = extremes.highest if extremes.high > 1 + ROUNDING else None
    outside = extremes.lowest if extremes.low < -ROUNDING else too_high
    if outside and kind in ("probability", "confidence"):
        raise InputError(
            outside.fault(f"is not within 0 and 1, so it is no {kind}. Check --score-kind."), "score_kind"
        )
    return kind == "margin" or outside is not None


READER = TaskReader(
    recipe=_recipe,
    doubts=(
        doubts.markers,
        doubts.confidence,
        doubts.only_0_and_1,
        doubts.named_logit,
        doubts.log_probabilities,
    ),
)
