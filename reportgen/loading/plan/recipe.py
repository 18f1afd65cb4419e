"""From a finished survey to the frozen plan under which every batch is cleaned and counted."""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from typing import Literal

from reportgen.engine.features import asked_task, usual_task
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
from reportgen.loading.plan.confidence import score_column
from reportgen.loading.plan.slices import Slicer, category_slicer, check_slice_sizes, slicer
from reportgen.loading.readers import task_readers
from reportgen.loading.survey.parsing import Reading
from reportgen.loading.survey.totals import Survey
from reportgen.options import Options, every_option
from reportgen.options.declaration import flag
from reportgen.options.reading import ReadingOptions
from reportgen.records.source import LabelVariants, PositiveRule
from reportgen.tallies.rows import LeftOut, ModelPlan, Plan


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
    rows: tuple[LeftOut | Literal["held_out", "every_part"], ...] = ("held_out",)
    """Which rows become batches. With every part, the parts are the only slices."""


@dataclass(frozen=True)
class Planning:
    """What a task's reader is given: a recipe whose models have only names, and which has no classes."""

    recipe: Recipe
    survey: Survey
    classes: Classes | None
    options: Options
    file: str

    def with_classes(self, labels: Sequence[str], models: Sequence[ModelPlan] | None = None) -> Recipe:
        """In this order. Unless `models` says otherwise, a model's scores are its classes' probabilities."""
        classes, recipe = self.classes, self.recipe
        assert classes is not None
        roles = recipe.reading.roles
        if models is None:
            models = [
                ModelPlan(model.name, "probability" if has_scores(model, recipe.reading) else None)
                for model in roles.models
            ]
        places = {label: place for place, label in enumerate(labels)}
        # A class may occur only in rows without a prediction.
        by_identity = {classes.identify(label): place for label, place in places.items()}
        indexes = {
            text: by_identity.get(classes.identify(text), 0) for text in self.survey.labels[roles.truth]
        }
        return replace(
            recipe,
            plan=replace(recipe.plan, models=tuple(models), labels=tuple(labels)),
            indexes=indexes | {text: places[label] for text, label in classes.of.items()},
            similar=tuple(classes.similar),
            class_names=_class_names(tuple(labels), classes, self.options),
        )

    def check_thresholds(self, models: Sequence[ModelPlan]) -> None:
        scored = [model.name for model in models if model.score_kind]
        if self.options.threshold and not scored:
            option = "score" if self.recipe.plan.task.has_positive else "probabilities"
            raise InputError(
                f"--threshold needs scores, but {self.file} gives only predicted labels. Name them with "
                f"{flag(option)}.",
                "threshold",
                option,
            )
        for name in (name for name in self.options.thresholds if name and name not in scored):
            raise InputError(
                f"--threshold: {named(name)} is no model with scores. {suggestion(name, scored)}", "threshold"
            )


def make_recipe(reading: Reading, survey: Survey, options: Options, file: str) -> Recipe:
    roles = reading.roles
    _check_survey(reading, survey, options, file)
    slicers = tuple(slicer(column, survey, options.date_order) for column in roles.slices)
    parts = _parts(roles.split, reading, survey, file) if roles.split else None
    if roles.truth:
        _refuse_options_for_marks(options)
    classes = None
    if roles.label_sets:
        task = usual_task("label_sets")
    elif roles.truth and roles.truth not in reading.numeric:
        classes = surveyed_classes(reading, survey, options, file)
        task = classification_task(classes, reading, survey, options)
    else:
        task = roles.task or asked_task(options) or usual_task("numbers" if roles.truth else "marks")
    refuse_binary_options(task, options, file)
    if survey.fault:
        raise survey.fault
    plan = Plan(
        task,
        tuple(ModelPlan(model.name) for model in roles.models),
        slices=tuple(each.plan for each in slicers),
        weighted=roles.weight is not None,
        columns=frozenset(each.role for each in roles.further),
    )
    planning = Planning(Recipe(plan, reading, slicers, parts=parts), survey, classes, options, file)
    return task_readers()[task.name].recipe(planning)


def _refuse_options_for_marks(options: Options) -> None:
    for name in ("better", "grade_name"):
        if getattr(options, name):
            raise InputError(f"{flag(name)} is for marks. Name them with --grade.", name, "grade")
    costs = (getattr(options, name) for name in every_option() if name.startswith("cost_"))
    if options.currency and all(cost is None for cost in costs):
        raise InputError(
            "--currency needs costs, such as --cost-fp and --cost-fn, or marks.", "currency", "cost_fp"
        )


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


def has_scores(model: Model, reading: Reading) -> bool:
    if model.score and (model.prediction in reading.numeric or model.probabilities):
        other = model.probabilities.pattern if model.probabilities else model.prediction
        raise InputError(
            f"Both {model.score!r} and {other!r} hold scores. Name one with --score, or each as NAME=COL.",
            "score",
        )
    return bool(score_column(model, reading) or model.probabilities)
