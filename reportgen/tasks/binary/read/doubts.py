"""Doubts about what kind of score a column holds."""

import re
from collections.abc import Iterator
from functools import partial

import numpy as np

from reportgen.errors import InputError
from reportgen.loading import limits
from reportgen.loading.doubts.contradictions import by_label
from reportgen.loading.doubts.surveyed import Surveyed
from reportgen.loading.names import loose
from reportgen.loading.plan.confidence import could_be_confidence, out_of_order
from reportgen.loading.survey.parsing import ROUNDING
from reportgen.loading.survey.totals import FEW_OUTLIERS
from reportgen.records.source import Doubt
from reportgen.tallies.rows import Batch, Floats

_LOGIT = re.compile(r"logit|logodds|decisionfunction|^(raw)?margin")

_FAR_LIKELIER = np.log(50)


def markers(data: Surveyed) -> list[Doubt]:
    """One -1 or 999 would turn a column of probabilities into margins, and their threshold into 0."""
    for _, column in data.guessed_scores:
        extremes = data.survey.extremes[column]
        few = 0 < len(extremes.outliers) <= FEW_OUTLIERS and extremes.fractions >= limits.TELLING_ROWS
        whole = all(value.is_integer() for value in extremes.outliers)
        # One cell that was typed as a percentage, among many.
        far = (
            all(abs(value) >= 10 for value in extremes.outliers) and extremes.rows >= 10 * limits.TELLING_ROWS
        )
        if few and (whole or far):
            is_low = extremes.low < -ROUNDING
            cell, value = (extremes.lowest, extremes.low) if is_low else (extremes.highest, extremes.high)
            marker = f"{cell.column}={value!r}".removesuffix(".0")
            complaint = (
                "lies outside 0 to 1, unlike the probabilities around it. Correct it or, if it stands for no "
                f"score, add --missing {marker!r}. If the scores are no probabilities, add "
                "--score-kind margin."
            )
            raise InputError(cell.fault(complaint), "missing", "score_kind")
    return []


def confidence(data: Surveyed) -> Iterator[Doubt]:
    """It may be confidence in the predicted label, but the rows do not prove that."""
    for model, column in data.guessed_scores:
        negative, positive = by_label(data, model)
        if not could_be_confidence(data.survey.extremes[column]) or negative.rows.sum() < 3:
            continue
        never_positive = not len(positive.rows) and negative.rows.sum() >= limits.TELLING_ROWS
        if never_positive or out_of_order(negative, positive):
            yield data.doubt("confidence", "score_kind", column, model)


def only_0_and_1(data: Surveyed) -> Iterator[Doubt]:
    for model, column in data.guessed_scores:
        extremes = data.survey.extremes[column]
        if (extremes.low, extremes.high, extremes.fractions) == (
            0,
            1,
            0,
        ) and extremes.rows >= limits.TELLING_ROWS:
            yield data.doubt("only_0_and_1", "prediction", column, model)


def named_logit(data: Surveyed) -> Iterator[Doubt]:
    """It is read as a probability, against its name."""
    for model, column in data.guessed_scores:
        name = loose(data.roles.original(column))
        if _LOGIT.search(name) and "prob" not in name and not data.survey.extremes[column].outliers:
            yield data.doubt("named_logit", "score_kind", column, model)


def log_probabilities(data: Surveyed) -> Iterator[Doubt]:
    """Read as margins, they never pass the threshold of 0. Nor may the logits of a rare class."""
    for model, column in data.guessed_scores:
        extremes, index = data.survey.extremes[column], data.roles.models.index(model)
        on_default = data.recipe.plan.models[index].threshold == 0 and not data.options.threshold
        if on_default and extremes.high <= 0 and extremes.rows >= limits.TELLING_ROWS:
            expected, positives, likelier = data.rows.fold(partial(_as_logarithms, index))
            if likelier > _FAR_LIKELIER and positives / 1.5 < expected < 1.5 * positives:
                yield data.doubt("log_probabilities", "score_kind", column, model)


def _as_logarithms(model: int, batch: Batch) -> Floats:
    """The positives to expect, those there are, and the log-likelihood ratio against logits."""
    scores, positive = np.asarray(batch.outputs[model].score, float), batch.truth == 1
    chance = np.exp(scores)
    ratio = np.log1p(chance) + np.where(positive, 0, np.log(np.maximum(1 - chance, 0.01)))
    lines = np.array([chance, positive, ratio])
    return np.asarray(lines.sum(axis=1) if batch.count is None else lines @ batch.count)
