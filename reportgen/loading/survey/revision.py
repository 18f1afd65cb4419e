"""What a survey teaches about how the cells should have been parsed."""

import re
from collections.abc import Collection
from dataclasses import replace

import numpy as np

from reportgen.engine.features import asked_reads
from reportgen.loading import limits
from reportgen.loading.cells.decimal_marks import columns_with_commas
from reportgen.loading.cells.labels import canonical, identifier, is_boolean, key, known_among, mapped_classes
from reportgen.loading.cells.numbers import numbers_in
from reportgen.loading.columns.roles import Model, Probabilities, Roles
from reportgen.loading.names import tidy
from reportgen.loading.plan.slices import rules_out_bands, suits_bands
from reportgen.loading.survey.amounts import are_amounts
from reportgen.loading.survey.parsing import Reading, is_missing
from reportgen.loading.survey.totals import Survey
from reportgen.options import Options


def first_reading(roles: Roles, options: Options) -> Reading:
    only_numbers = asked_reads(options) == "numbers" or not roles.truth
    numeric = frozenset([roles.truth, *roles.predictions] if only_numbers else ())
    models = tuple(_with_known_classes(model, (), options) for model in roles.models)
    return Reading(
        replace(roles, models=models),
        (*(text.strip() for text in options.missing), *roles.missing),
        numeric,
        holdout=options.holdout,
        mapping=_mapping(options),
    )


def revised(reading: Reading, survey: Survey, roles: Roles, options: Options) -> Reading:
    """`roles` are those that the header gave, before any column was set aside."""
    present = {
        name: [value for value in totals if not is_missing(value, text_labels=False)][: limits.SPELLINGS]
        for name, totals in survey.labels.items()
    }
    numeric = reading.numeric | _numeric(present, reading, options)
    if _may_be_amounts(reading.roles, options) and any(map(are_amounts, survey.pairs.values())):
        numeric |= {roles.truth, *roles.predictions}
    text_labels = _with_text_labels({name: values for name, values in present.items() if name not in numeric})
    spellings = {
        value
        for name, totals in survey.labels.items()
        for value in totals
        if name not in numeric and not is_missing(value, name in text_labels)
    }
    spellings.update(*(survey.classes.get(Probabilities(name), ()) for name in roles.set_columns))
    models = tuple(_with_known_classes(model, spellings, options) for model in roles.models)
    if roles.truth in numeric and roles.inferred:
        models = tuple(
            replace(model, score=None, probabilities=None) if model.prediction else model for model in models
        )
    elif _leaves_score_unused(present.get(roles.truth, []), spellings, roles, options):
        models = tuple(replace(model, score=None) if model.prediction else model for model in models)
    unbanded = reading.unbanded | {
        name for name, misfits in survey.misfits.items() if rules_out_bands(misfits)
    }
    banded = reading.banded | {name for name, totals in survey.categories.items() if suits_bands(totals)}
    clues = {where: seen for where, seen in survey.clues.items() if where.column not in unbanded}
    commas = columns_with_commas(clues, options.decimal, roles.count)
    return replace(
        reading,
        roles=replace(roles, models=models),
        numeric=numeric,
        text_labels=text_labels,
        banded=banded - unbanded,
        unbanded=unbanded,
        commas=commas,
        logits=reading.logits | survey.improper if options.score_kind == "margin" else frozenset(),
    )


def _mapping(options: Options) -> dict[str, str]:
    return {key(tidy(code)): tidy(label) for code, label in options.map_prediction.items()}


def _numeric(present: dict[str, list[str]], reading: Reading, options: Options) -> set[str]:
    """Fractions make a regression, unless the truth is 0 or 1 or is words: then they are scores."""
    roles = reading.roles
    given_probabilities = not roles.inferred and any(model.probabilities for model in roles.models)
    if asked_reads(options) == "classes" or given_probabilities or roles.truth in reading.numeric:
        return set()
    fractional = {name for name, values in present.items() if _has_fractions(values)}
    scores = fractional - {roles.truth}
    # Forecasts of sales are whole numbers, but so are a few class codes.
    counted = roles.suit_quantities_only and len(present.get(roles.truth, ())) > 10
    if asked_reads(options) == "two_classes" or not (fractional or reading.numeric or counted):
        return scores
    truths = numbers_in([canonical(value) for value in present.get(roles.truth, [])])
    numbers = truths[~np.isnan(truths)]
    if roles.truth in fractional or (2 * len(numbers) > len(truths) and not np.isin(numbers, (0, 1)).all()):
        return {roles.truth, *roles.predictions}
    return scores


def _may_be_amounts(roles: Roles, options: Options) -> bool:
    """Nothing says that they are classes. In a table of counts, a rare miss has a row as a common hit has."""
    scored = any(model.score or model.probabilities for model in roles.models)
    return not (
        asked_reads(options) or scored or roles.count or options.class_names or options.map_prediction
    )


def _has_fractions(values: Collection[str]) -> bool:
    """Most values are numbers, so that a stray word is an unreadable cell, and not all are class codes."""
    texts = [canonical(value) for value in values]
    numbers = [text for text, number in zip(texts, numbers_in(texts), strict=True) if not np.isnan(number)]
    return 2 * len(numbers) >= len(texts) and any(re.search(r"[.,%]|\d[eE]-", text) for text in numbers)


def _with_text_labels(present: dict[str, list[str]]) -> frozenset[str]:
    """A column that holds nothing but NA goes with the other columns."""
    words = {name: [value for value in values if not is_boolean(value)] for name, values in present.items()}
    words = {name: values for name, values in words.items() if not set(map(key, values)) <= {"t", "f"}}
    text_labels = {name for name, values in words.items() if np.isnan(numbers_in(values)).any()}
    return frozenset(text_labels | {name for name, values in present.items() if text_labels and not values})


def _with_known_classes(model: Model, spellings: Collection[str], options: Options) -> Model:
    source = model.probabilities
    if source is None or source.columns is None:
        return model
    labels = mapped_classes([label for label, _ in source.columns], _mapping(options))
    columns = tuple(zip(labels, source.names, strict=True))
    if source.known_only:
        known = known_among(labels, spellings, options.class_names)
        columns = tuple(pair for pair in columns if pair[0] in known)
    return replace(model, probabilities=replace(source, columns=columns) if columns else None)


def _leaves_score_unused(
    truths: Collection[str], spellings: Collection[str], roles: Roles, options: Options
) -> bool:
    """With three classes there is no positive one, so an inferred score or a confidence is set aside."""
    if asked_reads(options) == "two_classes" or not (
        roles.inferred or roles.confidence or options.score_kind == "confidence"
    ):
        return False
    classes = set(map(identifier(spellings, options.class_names), spellings))
    # A stray word among 0 and 1 is a fault to report, not a third class.
    strayed = (
        sum(map(is_boolean, classes)) == 2
        and np.isnan(numbers_in([c for c in classes if not is_boolean(c)])).all()
    )
    return asked_reads(options) == "classes" or (len(classes) > 2 and not strayed)
