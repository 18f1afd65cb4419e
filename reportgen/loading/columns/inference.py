"""The parts that the options leave open, inferred from the header and a few rows, or refused."""

from collections.abc import Sequence
from dataclasses import replace
from functools import partial

import numpy as np

from reportgen.engine.features import asked_reads
from reportgen.errors import InputError, named
from reportgen.loading import limits
from reportgen.loading.cells.coding import encode
from reportgen.loading.cells.label_sets import holds_sets
from reportgen.loading.cells.numbers import read_numbers
from reportgen.loading.cells.probabilities import is_packed
from reportgen.loading.columns.grades import graded_models
from reportgen.loading.columns.intervals import with_intervals
from reportgen.loading.columns.layouts import (
    LAYOUTS,
    LOGIT_PATTERNS,
    LOGITS,
    PREDICTIONS,
    PROBABILITY_PATTERNS,
    SCORES,
    TRUTHS,
    Layout,
    class_columns,
    fitted,
)
from reportgen.loading.columns.roles import (
    BARE,
    LONE_MODEL,
    Model,
    Probabilities,
    Roles,
    from_either,
    further_columns,
    named_models,
    own_name,
    spanned,
)
from reportgen.loading.names import folded, likely_columns, loose, matches
from reportgen.loading.sources.bulk import known_bulky
from reportgen.loading.sources.joining import in_truth_file, shown
from reportgen.loading.sources.paths import columns_and_fields
from reportgen.loading.sources.table import Column, InputTable
from reportgen.options import Options
from reportgen.options.declaration import flag


def assign_roles(table: InputTable, truth_file: InputTable | None, options: Options) -> Roles:
    find = partial(from_either, table=table, truth_file=truth_file)
    count, weight, split = (name and find(name) for name in (options.count, options.weight, options.split))
    slices, further = tuple(dict.fromkeys(map(find, options.sliced))), further_columns(options, find)
    taken = [*filter(None, (count, weight, split)), *(own_name(name, table) for name in options.id)]
    if options.grade or asked_reads(options) == "marks":
        return Roles("", graded_models(table, options), count, weight, slices, further, split)
    time, series, cutoff = (
        spanned(text, table, truth_file) for text in (options.time, options.series, options.cutoff)
    )
    taken += [*time, *series, *cutoff, *([find(options.baseline)] if options.baseline else [])]
    if options.models_by in table.header:
        taken.append(options.models_by)
    if options.truth and not truth_file:
        taken.append(own_name(options.truth, table))
    layout = _recognised(table, taken, options)
    speakers: Sequence[Model | Layout] = named_models(options, table, taken) or [*filter(None, [layout])]
    outputs = [name for each in speakers for name in (each.score, each.prediction) if name]
    truth = _truth(table, truth_file, layout, [*taken, *outputs], options)
    if truth in outputs:
        raise InputError(f"The column {named(truth)} cannot be both the truth and what the model said.")
    roles = Roles(
        truth, named_models(options, table, [*taken, truth, *slices]), count, weight, slices, further, split
    )
    roles = replace(roles, missing=layout.missing if layout else (), time=time, series=series, cutoff=cutoff)
    if not roles.models:
        free = [name for name in table.header if name and name not in (*taken, truth)]
        roles = _with_inferred_model(roles, layout, table, free, options)
    elif layout and layout.confidence and layout.score in [model.score for model in roles.models]:
        roles = replace(roles, layout=layout.tool, confidence=True)  # naming the column changes nothing in it
    if _has_label_sets(roles, table, truth_file, options):
        roles = replace(roles, label_sets=True)
    return with_intervals(roles, options.interval, table)


def _has_label_sets(roles: Roles, table: InputTable, truth_file: InputTable | None, options: Options) -> bool:
    if (reads := asked_reads(options)) or options.positive is not None:
        return reads == "label_sets"
    if truth_file:
        columns = preview(truth_file, [shown(roles.truth)])
    else:  # the truth may not have come
        columns = preview(table, [roles.truth, *roles.predictions])
    return any(map(holds_sets, columns.values()))


def _with_inferred_model(
    roles: Roles, layout: Layout | None, table: InputTable, free: Sequence[str], options: Options
) -> Roles:
    if layout and (model := _from_layout(layout, table, free)):
        roles = replace(roles, layout=layout.tool, confidence=layout.confidence)
    else:
        model = _conventional(table, free, roles.truth, options)
    if asked_reads(options) == "numbers":
        model = Model(LONE_MODEL, prediction=model.prediction or model.score)
    if not model.names:
        raise no_model(table.name, columns_and_fields(table))
    return replace(roles, models=(model,), inferred=True)


def no_model(file: str, header: Sequence[str]) -> InputError:
    if any(len(class_columns(pattern, header)) > 1 for pattern in LOGIT_PATTERNS):
        return InputError(f"{file} seems to hold a logit per class. Add --score-kind margin.", "score_kind")
    if any(loose(name) in LOGITS for name in header):
        return InputError(f"{file} seems to hold logits. Add --score-kind margin.", "score_kind")
    return InputError(
        f"{file}: no column is plainly the model's output. Name it with --score, --prediction or "
        f"--probabilities. The columns are {likely_columns(header)}.",
        "score",
        "prediction",
        "probabilities",
    )


def preview(table: InputTable, names: Sequence[str], at_least: int = 0) -> dict[str, Column]:
    chunk = next(table.chunks(names, max(at_least, limits.PREVIEW_ROWS)), None)
    return dict(chunk.columns) if chunk else {}


def _holds_lists(table: InputTable, name: str) -> bool:
    return any(is_packed(column.cells) for column in preview(table, [name]).values())


def _recognised(table: InputTable, taken: Sequence[str], options: Options) -> Layout | None:
    conventional = any(loose(name) in PREDICTIONS | SCORES for name in table.header)
    for layout in filter(None, (fitted(layout, table.header) for layout in LAYOUTS)):
        if {layout.prediction, layout.score} & set(taken):
            continue
        if layout.spelled and not (options.truth or options.truth_file or _is_model_s_label(table, layout)):
            continue
        if layout.packed and not _holds_lists(table, layout.probabilities[0]):
            continue
        if (
            layout.prediction
            or layout.packed
            or (not conventional and class_columns(layout.probabilities[0], table.header))
        ):
            return layout
    return None


def _is_model_s_label(table: InputTable, layout: Layout) -> bool:
    """A truth would come with some low scores, and would not follow from the score in every row."""
    if not layout.prediction or not layout.score:
        return False
    columns = preview(table, [layout.prediction, layout.score], 10 * limits.TELLING_ROWS)
    if not columns or len(columns[layout.score].cells) < limits.TELLING_ROWS:
        return False
    labels, scores = encode(columns[layout.prediction]).codes, read_numbers(columns[layout.score]).values
    labels, scores = labels[~np.isnan(scores)], scores[~np.isnan(scores)]
    kinds = len(set(labels.tolist()))
    if not len(scores) or scores.min() < 0 or scores.max() > 1:
        return False
    follows = kinds == len(set(zip(labels.tolist(), (scores >= 0.5).tolist(), strict=True))) == 2
    return bool(scores.min() >= 0.5 or kinds > 3 or (follows and len(table.header) > 2))


def _truth(
    table: InputTable,
    truth_file: InputTable | None,
    layout: Layout | None,
    taken: Sequence[str],
    options: Options,
) -> str:
    home = truth_file or table
    if options.truth:
        name = own_name(options.truth, home)
    elif layout and layout.truth and not truth_file:
        name = layout.truth
    else:
        unwanted = [own_name(name, home) for name in options.id] if truth_file else taken
        free = [name for name in home.header if name and name not in unwanted]
        predicted = {
            folded(name).removeprefix("predicted_")
            for name in table.header
            if folded(name).startswith("predicted_")
        }
        found = (
            [name for name in free if loose(name) in TRUTHS[0]]
            or [name for name in free if folded(name) in predicted]
            or [name for name in free if loose(name) in TRUTHS[1]]
            or (free if truth_file and len(free) == 1 else [])
        )
        sliced = {loose(name) for name in options.sliced}
        found = [name for name in found if loose(name) not in sliced] or found
        name = _only(found, "truth", "the truth", home.name) or ""
        if not name and (marked := _one_hot_pattern(free)):
            raise InputError(
                f"{home.name} seems to have a one-hot truth. Name it with --truth {named(marked)}.", "truth"
            )
        if not name:
            tool = f"This is {layout.tool}'s layout, but no" if layout and layout.prediction else "No"
            raise InputError(
                f"{home.name}: {tool} column is plainly the truth. Name it with --truth, or another file "
                f"with --truth-file. The columns are {likely_columns(columns_and_fields(home))}. "
                "If the rows hold marks, name those with --grade.",
                "truth",
                "truth_file",
            )
    return in_truth_file(name) if truth_file else name


def _one_hot_pattern(header: Sequence[str]) -> str | None:
    patterns = (f"{word}_{BARE}" for word in ("y_true", "true", "truth", "actual", "label", "target"))
    return next((pattern for pattern in patterns if len(class_columns(pattern, header)) > 1), None)


def _only(found: Sequence[str], option: str, part: str, file: str) -> str | None:
    if len(set(found)) > 1:
        raise InputError(
            f"{file}: {part} could be any of {named(*found)}. Choose with {flag(option)}.", option
        )
    return found[0] if found else None


def _from_layout(layout: Layout, table: InputTable, free: Sequence[str]) -> Model | None:
    if layout.packed:
        return Model(LONE_MODEL, None, layout.prediction, Probabilities(layout.probabilities[0]))
    rest = [name for name in free if name not in (layout.prediction, layout.score)]
    model = Model(LONE_MODEL, layout.score, layout.prediction, _by_pattern(layout.probabilities, table, rest))
    if model.probabilities is None and model.score is None and any(loose(name) in SCORES for name in rest):
        return None if loose(model.prediction or "") in PREDICTIONS else _with_score(model, table, rest)
    return model if model.names else None


def _conventional(table: InputTable, free: Sequence[str], truth: str, options: Options) -> Model:
    found = [
        name
        for name in free
        if loose(name) in PREDICTIONS or folded(name) == f"predicted_{folded(shown(truth))}"
    ]
    model = _with_score(
        Model(LONE_MODEL, prediction=_only(found, "prediction", "the prediction", table.name)), table, free
    )
    if not model.score and not model.probabilities:
        model = replace(model, probabilities=_by_pattern(PROBABILITY_PATTERNS, table, free))
    if not model.score and not model.probabilities and options.score_kind == "margin":
        fitting = ((pattern, class_columns(pattern, free)) for pattern in LOGIT_PATTERNS)
        model = replace(model, probabilities=next((Probabilities(*own) for own in fitting if own[1]), None))
        model = model if model.probabilities else _with_score(model, table, free, LOGITS)
    if not model.names and options.truth_file:
        # As on Kaggle, where the submission and the solution give their column one name.
        same = [free[index] for index in matches(shown(truth), free)] or free
        return replace(model, prediction=same[0] if len(same) == 1 else None)
    return model


def _with_score(
    model: Model, table: InputTable, free: Sequence[str], names: frozenset[str] = SCORES
) -> Model:
    score = _only([name for name in free if loose(name) in names], "score", "the score", table.name)
    if score and _holds_lists(table, score):
        return replace(model, probabilities=Probabilities(score))
    return replace(model, score=score)


def _by_pattern(patterns: Sequence[str], table: InputTable, free: Sequence[str]) -> Probabilities | None:
    """Columns that fit by chance, such as p_value, must not be taken for classes.

    Those whose first rows sum to 1 are taken as they are; otherwise only those of known labels.
    """
    long = known_bulky(table)
    for pattern in patterns:
        columns = class_columns(
            pattern, [name for name in free if loose(name) not in SCORES and name not in long]
        )
        cells = (
            preview(table, [name for _, name in columns if table.header.count(name) == 1]) if columns else {}
        )
        numbers = {name: read_numbers(column).values for name, column in cells.items()}
        fractions = {name: values for name, values in numbers.items() if _are_fractions(values)}
        if pattern == BARE:
            columns = tuple(pair for pair in columns if pair[1] in fractions)
        if len(fractions) > 1 and _sum_to_one(np.column_stack(list(fractions.values()))):
            return Probabilities(pattern.replace("{code}", BARE), columns)
        if fractions:
            return Probabilities(
                pattern.replace("{code}", BARE), class_columns(pattern, free), known_only=True
            )
    return None


def _are_fractions(values: np.ndarray) -> bool:
    known = values[~np.isnan(values)]
    return 2 * len(known) > len(values) and bool(np.mean((known >= 0) & (known <= 1)) > 0.9)


def _sum_to_one(matrix: np.ndarray) -> bool:
    """In most rows, so that a faulty one is reported rather than hiding the columns. Dummies do not count."""
    return bool(np.mean(abs(matrix.sum(axis=1) - 1) < 0.02) > 0.5 and ((matrix > 0) & (matrix < 1)).any())
