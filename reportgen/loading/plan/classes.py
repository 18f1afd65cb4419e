"""The task and its classes, from the labels that the survey found. What does not add up is refused."""

import functools
import re
from collections.abc import Collection

from reportgen.engine.features import asked_reads, asked_task, usual_task
from reportgen.engine.task import Task
from reportgen.errors import InputError, listed, named
from reportgen.loading import limits
from reportgen.loading.cells.faults import ValueFault
from reportgen.loading.cells.labels import Classes, canonical, classes_of, in_order, is_boolean
from reportgen.loading.columns.roles import Roles
from reportgen.loading.plan.codes import check_codes
from reportgen.loading.sources.joining import shown
from reportgen.loading.sources.table import AS_MISSING
from reportgen.loading.survey.amounts import PLAINLY_CLASSES
from reportgen.loading.survey.parsing import Reading
from reportgen.loading.survey.totals import Survey, Totals, summed
from reportgen.options import Options
from reportgen.options.declaration import flag

_TIE_THEM = (
    "If they are the same classes, tie them with --class-names CODE=NAME (class_names) or, where the model "
    "numbers them otherwise, --map-prediction FROM=TO."
)
_CLASS_CODES = 100
PLACEHOLDER = re.compile(r"n/a|<na>|(\d+:)?[?.\-–—]+|#[a-z/0]+[!?]|\\n|[+-]?inf(inity)?", re.IGNORECASE)


def check_label_sizes(survey: Survey, file: str) -> None:
    for column, totals in survey.labels.items():
        if len(totals) > limits.SPELLINGS:
            raise _too_many_classes(f"the column {named(shown(column))} has", file)


def surveyed_classes(reading: Reading, survey: Survey, options: Options, file: str) -> Classes:
    used = {
        name: {text: rows for text, rows in totals.items() if rows} for name, totals in survey.labels.items()
    }
    check_codes(used, reading, survey, options, file)
    truth = used[reading.roles.truth]
    predicted: Totals = functools.reduce(
        summed, (used[name] for name in reading.roles.predictions if name in used), {}
    )
    classes = classes_of(truth, predicted, frozenset().union(*survey.classes.values()), options.class_names)
    if len(classes.labels) > limits.CLASSES:
        raise _too_many_classes(
            f"the column {named(shown(reading.roles.truth))} and the predictions have", file
        )
    if asked_task(options) is None:
        _refuse_placeholders(used)
        if not survey.classes:
            _refuse_quantities(classes.labels, survey.rows, reading.roles, file)
    _check_predictions(classes, used, reading.roles, file)
    _check_class_columns(classes, survey, options, file)
    return classes


def classification_task(classes: Classes, reading: Reading, survey: Survey, options: Options) -> Task:
    roles = reading.roles
    lone = [len(columns) == 1 for columns in survey.classes.values()]
    scored = any(lone) or any(model.score or model.prediction in reading.numeric for model in roles.models)
    if asked_reads(options) == "classes" and scored:
        raise InputError(
            "A single score cannot describe several classes. Give --probabilities with a column per "
            "class, or the predicted class as --prediction.",
            "probabilities",
            "prediction",
        )
    if len(classes.labels) > 2 and (scored or asked_reads(options) == "two_classes"):
        raise _third_class(classes, survey, roles, options)
    named_probabilities = bool(survey.classes) and not roles.inferred
    means_binary = scored or options.positive is not None or bool(options.threshold)
    many = len(classes.labels) > 2 or (named_probabilities and not means_binary)
    return asked_task(options) or usual_task("classes" if many else "two_classes")


def refuse_binary_options(task: Task, options: Options, file: str) -> None:
    for name in ("positive", "threshold"):
        is_taken = task.has_positive or name in task.binary_options
        if not is_taken and getattr(options, name) not in (None, ()):
            raise InputError(
                f"{flag(name)} is for binary models, but {file} holds a {task.name} task. "
                "Remove it, or check --task.",
                name,
                "task",
            )


def _too_many_classes(subject: str, file: str) -> InputError:
    return InputError(
        f"{file}: {subject} over {limits.CLASSES:,} different labels, the limit for classes. "
        "If it is an id, check --truth and --prediction; if it is a quantity, add --task regression.",
        "truth",
        "prediction",
        "task",
    )


def _refuse_placeholders(used: dict[str, Totals]) -> None:
    """Among class codes, '?' or '#DIV/0!' is hardly one more class."""
    for column, totals in used.items():
        words = [text for text in totals if not is_boolean(text) and not _is_whole(text)]
        if words and len(words) < len(totals) and all(map(PLACEHOLDER.fullmatch, words)):
            remedy = f"If it stands for no value, add {AS_MISSING}; if a class, add --task multiclass."
            raise ValueFault(
                column, min(words), f"is not like the column's other labels. {remedy}", "missing", "task"
            )


def _is_whole(text: str) -> bool:
    return re.fullmatch(r"-?(0|[1-9][0-9 ]*)", canonical(text)) is not None


def _refuse_quantities(labels: Collection[str], rows: int, roles: Roles, file: str) -> None:
    """Many whole numbers are classes only if they look like codes: from 0 or 1 up, and recurring."""
    numbers = sorted(
        int(canonical(label).replace(" ", "")) for label in labels if _is_whole(label) and len(label) < 30
    )
    if len(numbers) <= PLAINLY_CLASSES or len(numbers) < 0.9 * len(labels):
        return
    if numbers[0] in (0, 1) and 0.9 * numbers[-1] <= len(numbers) <= min(_CLASS_CODES, rows / 2):
        return
    raise InputError(
        f"{file}: {named(shown(roles.truth))} and the predictions hold {len(numbers):,} different whole "
        "numbers. Add --task regression if they are quantities, or --task multiclass if they are classes.",
        "task",
    )


def _check_predictions(classes: Classes, used: dict[str, Totals], roles: Roles, file: str) -> None:
    """Labels of two vocabularies would make a perfectly good model look wrong on every row."""
    true = set(classes.true_rows)
    for name in roles.predictions:
        own = {classes.of[text] for text in used.get(name, ())}
        if own and not own & true and len(own | true) > 2:
            raise InputError(
                f"{file}: the truth {named(shown(roles.truth))} ({listed(in_order(true))}) and the "
                f"prediction {named(name)} ({listed(in_order(own))}) have no label in common. "
                f"Check --truth and --prediction. {_TIE_THEM}",
                "truth",
                "prediction",
                "class_names",
            )


def _check_class_columns(classes: Classes, survey: Survey, options: Options, file: str) -> None:
    """A class without a column beside a column without a class is most likely one class under two names."""
    true, declared = set(classes.true_rows), {canonical(code.strip()) for code in options.class_names}
    for source, texts in survey.classes.items():
        own = {classes.of[text] for text in texts}
        if len(own) < len(texts) and source.columns:
            raise InputError(
                f"{file}: two of the columns that fit {named(source.pattern)} are for one class."
            )
        strange = own - true - classes.predicted
        if len(own) == 1 or true <= own:
            continue
        nothing_shared, all_declared = not own & true, (true ^ own) <= declared
        if own and (nothing_shared or (strange and not all_declared)):
            raise InputError(
                f"{file}: {named(source.pattern)} has probabilities for {listed(in_order(strange or own))} "
                f"but none for {listed(in_order(true - own))}, which the truth holds. {_TIE_THEM} "
                "If they are different classes, list each there.",
                "class_names",
            )


def _third_class(classes: Classes, survey: Survey, roles: Roles, options: Options) -> InputError:
    rows = dict.fromkeys(classes.labels, 0.0)
    for totals in survey.labels.values():
        for text, amount in totals.items():
            rows[classes.of.get(text, classes.labels[0])] += amount
    rarest = min(reversed(rows), key=lambda label: (is_boolean(label), rows[label]))
    reason = "--task binary" if options.task else "a model with one score"
    complaint = (
        f"is one of {len(rows):,} labels ({listed(list(rows))}), but {reason} has two. Correct it or add "
        f"{AS_MISSING}; for more classes give --probabilities, and for quantities --prediction."
    )
    for column, totals in survey.labels.items():
        for text in totals:
            if classes.of.get(text) == rarest:
                return ValueFault(column, text, complaint, "missing", "probabilities", "prediction")
    return InputError(f"{rarest!r} {complaint}")
