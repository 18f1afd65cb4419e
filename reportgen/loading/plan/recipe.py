"""From a finished survey to the frozen plan under which every batch is cleaned and counted."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from functools import partial
from typing import Literal

from reportgen.config import Options
from reportgen.config.reading import ReadingOptions
from reportgen.errors import InputError, NoTruthError, listed, named, suggestion
from reportgen.loading.cells.decimal_marks import check_marks
from reportgen.loading.cells.labels import Classes, canonical, key
from reportgen.loading.columns.roles import Model
from reportgen.loading.names import tidy
from reportgen.loading.plan.classes import (
    check_label_sizes,
    classification_task,
    refuse_binary_options,
    surveyed_classes,
)
from reportgen.loading.plan.confidence import confident_columns, score_column
from reportgen.loading.plan.positive import PositiveRule, choose_positive
from reportgen.loading.plan.slices import Slicer, category_slicer, check_slice_sizes, slicer
from reportgen.loading.sources.joining import shown
from reportgen.loading.survey.parsing import ROUNDING, Reading
from reportgen.loading.survey.totals import ExtremeCells, Survey
from reportgen.result.source import LabelVariants
from reportgen.tallies.rows import LeftOut, ModelPlan, Plan
from reportgen.tasks import TASKS
from reportgen.tasks.graded import Graded
from reportgen.tasks.task import Task


@dataclass(frozen=True)
class Recipe:
    """The plan, and all else that it takes to turn a chunk into a batch. Spark's executors get a copy."""

    plan: Plan
    reading: Reading
    slicers: tuple[Slicer, ...]
    indexes: dict[str, int] = field(default_factory=dict)
    """Each spelling's place among the plan's labels."""
    confident: frozenset[str] = frozenset()
    """The score columns that hold confidence in the predicted label."""
    positive_rule: PositiveRule | None = None
    similar: tuple[LabelVariants, ...] = ()
    class_names: dict[str, str] = field(default_factory=dict)
    parts: Slicer | None = None
    """For the split column."""
    rows: Literal["held_out", "every_part"] | LeftOut = "held_out"
    """Which rows become batches. With every part, the parts are the only slices."""


def make_recipe(reading: Reading, survey: Survey, options: Options, file: str) -> Recipe:
    roles = reading.roles
    _check_survey(reading, survey, options, file)
    slicers = tuple(slicer(column, survey, options.date_order) for column in roles.slices)
    parts = _parts(roles.split, reading, survey, file) if roles.split else None
    planned = partial(
        Plan,
        slices=tuple(each.plan for each in slicers),
        weighted=roles.weight is not None,
        columns=frozenset(each.role for each in roles.further),
    )
    if not roles.truth:
        pass_fail = all(e.low >= 0 and e.high <= 1 and not e.fractions for e in survey.extremes.values())
        graded = Graded(options.better or "higher", pass_fail)
        refuse_binary_options(graded, options, file)
        models = tuple(ModelPlan(model.name) for model in roles.models)
        return Recipe(planned(graded, models), reading, slicers, parts=parts)
    if options.better:
        raise InputError("--better is for marks. Name them with --grade.", "better", "grade")
    if roles.truth in reading.numeric:
        refuse_binary_options(TASKS["regression"], options, file)
        if options.map_prediction:
            raise InputError(
                f"--map-prediction is for classes, but {file} holds quantities.", "map_prediction"
            )
        models = tuple(_regressor(model, roles.truth, file) for model in roles.models)
        return Recipe(planned(TASKS["regression"], models), reading, slicers, parts=parts)
    classes = surveyed_classes(reading, survey, options, file)
    task = classification_task(classes, reading, survey, options)
    refuse_binary_options(task, options, file)
    if survey.fault:
        raise survey.fault
    confident = confident_columns(reading, survey, classes.of, options)
    labels, rule = _labels(task, classes, reading, survey, confident, options, file)
    models = tuple(_classifier(model, task, reading, survey, options) for model in roles.models)
    _check_thresholds(models, options, file)
    places = {label: place for place, label in enumerate(labels)}
    # A class may occur only in rows without a prediction.
    by_identity = {classes.identify(label): place for label, place in places.items()}
    indexes = {text: by_identity.get(classes.identify(text), 0) for text in survey.labels[roles.truth]}
    indexes |= {text: places[label] for text, label in classes.of.items()}
    plan, names = planned(task, models, labels), _class_names(labels, classes, options)
    return Recipe(plan, reading, slicers, indexes, confident, rule, tuple(classes.similar), names, parts)


def _parts(column: str, reading: Reading, survey: Survey, file: str) -> Slicer:
    present = [value for value, rows in survey.parts.items() if rows]
    for value in (value for value in reading.holdout if key(value) not in map(key, present)):
        raise InputError(f"--holdout {value!r} is no part of {file}. {suggestion(value, present)}", "holdout")
    if not any(map(reading.holds_out, present)):
        raise InputError(f"{file} has only training rows. Name the part to judge with --holdout.", "holdout")
    if not reading.holdout and all(map(reading.holds_out, present)) and len(present) > 1:
        raise InputError(
            f"{file}: none of {listed(present)} in --split is called train. Name the held-out part with "
            "--holdout or, for the folds of a cross-validation, use --slice.",
            "split",
            "holdout",
        )
    return category_slicer(column, {value: survey.parts[value] for value in present})


def _check_thresholds(models: Sequence[ModelPlan], options: ReadingOptions, file: str) -> None:
    scored = [model.name for model in models if model.score_kind]
    if options.threshold and not scored:
        raise InputError(
            f"--threshold needs scores, but {file} gives only predicted labels. Name them with --score.",
            "threshold",
            "score",
        )
    for name in (name for name in options.thresholds if name and name not in scored):
        raise InputError(
            f"--threshold: {named(name)} is no model with scores. {suggestion(name, scored)}", "threshold"
        )


def _check_survey(reading: Reading, survey: Survey, options: ReadingOptions, file: str) -> None:
    check_label_sizes(survey, file)
    check_slice_sizes(survey, file)
    check_marks(survey.clues, options.decimal, reading.roles.count)
    if survey.fault and (reading.roles.truth in reading.numeric or not survey.rows):
        raise survey.fault
    if not survey.rows:
        reasons = ", ".join(
            f"{rows:,} for {reason.replace('_', ' ')}" for reason, rows in survey.dropped.items()
        )
        raise (NoTruthError if "unlabelled" in survey.left_out else InputError)(
            f"{file} has no usable rows" + (f": all were left out ({reasons})." if reasons else ".")
        )


def _regressor(model: Model, truth: str, file: str) -> ModelPlan:
    if model.score or model.probabilities or not model.prediction:
        raise InputError(
            f"{file}: the truth {named(shown(truth))} is a quantity, so name the predicted number with "
            "--prediction. --score and --probabilities are for classes; if these are, say so with --task.",
            "prediction",
            "score",
            "probabilities",
            "task",
        )
    return ModelPlan(model.name)


def _labels(
    task: Task,
    classes: Classes,
    reading: Reading,
    survey: Survey,
    confident: frozenset[str],
    options: ReadingOptions,
    file: str,
) -> tuple[tuple[str, ...], PositiveRule | None]:
    if not task.has_positive:
        return tuple(classes.labels), None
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


def _classifier(
    model: Model, task: Task, reading: Reading, survey: Survey, options: ReadingOptions
) -> ModelPlan:
    score = score_column(model, reading)
    if model.score and (model.prediction in reading.numeric or model.probabilities):
        other = model.probabilities.pattern if model.probabilities else model.prediction
        raise InputError(
            f"Both {named(model.score)} and {named(str(other))} hold scores. Name one with --score, or "
            "each as NAME=COL.",
            "score",
        )
    if not score and not model.probabilities:
        return ModelPlan(model.name)
    if not task.has_positive:
        return ModelPlan(model.name, "probability")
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


def _class_names(labels: tuple[str, ...], classes: Classes, options: ReadingOptions) -> dict[str, str]:
    """A code that these rows lack is no fault: one config serves every night."""
    by_identity = {classes.identify(label): label for label in labels}
    names = {}
    for code, name in options.class_names.items():
        code = tidy(code)
        if label := (
            canonical(code) if canonical(code) in labels else by_identity.get(classes.identify(code))
        ):
            names[label] = name
    return names
