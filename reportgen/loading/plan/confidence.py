"""Which scores are confidence in the predicted label, rather than the positive class's probability."""

import functools
import operator
from collections.abc import Callable, Mapping

import numpy as np

from reportgen.errors import InputError, named
from reportgen.loading.columns.roles import Model
from reportgen.loading.survey.agreement import Outcomes
from reportgen.loading.survey.bands import ValueCounts
from reportgen.loading.survey.parsing import ROUNDING, Reading
from reportgen.loading.survey.totals import ExtremeCells, Survey
from reportgen.options.reading import ReadingOptions

_NONE = ValueCounts(np.empty(0), np.empty(0))
_CLEARLY = 2.5
"""Standard errors."""


def score_column(model: Model, reading: Reading) -> str | None:
    """Fractional predictions beside two classes are scores."""
    return model.score or (model.prediction if model.prediction in reading.numeric else None)


def confident_columns(
    reading: Reading, survey: Survey, class_of: Mapping[str, str], options: ReadingOptions
) -> frozenset[str]:
    """As the option or the layout says; where neither does, as the rows show."""
    roles = reading.roles
    scored = [(score, model) for model in roles.models if (score := score_column(model, reading))]
    if options.score_kind != "confidence" and (options.score_kind or not roles.confidence):
        shown = (score for score, model in scored if _shows_confidence(model, score, survey, class_of))
        return frozenset(() if options.score_kind else shown)
    for score, model in scored:
        extremes = survey.extremes[score]
        if options.score_kind is None and extremes.low < 0.5:
            raise InputError(
                extremes.lowest.fault(
                    f"is under 0.5, unlike {roles.layout}'s usual confidence in the predicted label. "
                    "Add --score-kind probability if it is the positive class's, or --score-kind confidence."
                ),
                "score_kind",
            )
        if not model.prediction or model.prediction in reading.numeric:
            raise InputError(
                f"{named(score)} is confidence in the predicted label, so name its column with --prediction. "
                "If it is the positive class's probability, add --score-kind probability.",
                "prediction",
                "score_kind",
            )
    return frozenset(score for score, _ in scored)


def could_be_confidence(extremes: ExtremeCells) -> bool:
    return extremes.low >= 0.5 and extremes.high <= 1 + ROUNDING


def scores_where(survey: Survey, model: Model, wanted: Callable[[Outcomes], bool]) -> ValueCounts:
    own = (counts for rows, counts in survey.scores.items() if rows.model == model.name and wanted(rows))
    return functools.reduce(operator.add, own, _NONE)


def out_of_order(lower: ValueCounts, higher: ValueCounts) -> float:
    """The fewest rows that are on the wrong side of any threshold. Those in its own bin are on either."""
    cuts = np.union1d(lower.values, higher.values)
    above = lower.rows.sum() - np.r_[0, lower.rows.cumsum()][np.searchsorted(lower.values, cuts, "right")]
    below = np.r_[0, higher.rows.cumsum()][np.searchsorted(higher.values, cuts, "left")]
    return float((above + below).min()) if len(cuts) else 0


def _shows_confidence(model: Model, score: str, survey: Survey, class_of: Mapping[str, str]) -> bool:
    """No score is under a half, no threshold gives the labels, and mistakes are not the surer answers."""
    labels = sorted({class_of[rows.predicted] for rows in survey.scores if rows.model == model.name})
    if len(labels) != 2 or not could_be_confidence(survey.extremes[score]):
        return False

    def scores(predicted: str, right: bool) -> ValueCounts:
        return scores_where(
            survey,
            model,
            lambda r: (class_of[r.predicted], class_of[r.true] == predicted) == (predicted, right),
        )

    answers = [(scores(label, True), scores(label, False)) for label in labels]
    first, second = (right + wrong for right, wrong in answers)
    overlap = min(out_of_order(first, second), out_of_order(second, first))
    mixed = overlap >= max(3, 0.2 * min(first.rows.sum(), second.rows.sum()))
    return bool(mixed) and not any(_is_clearly_higher(wrong, right) for right, wrong in answers)


def _is_clearly_higher(ours: ValueCounts, theirs: ValueCounts) -> bool:
    if not len(ours.values) or not len(theirs.values):
        return False
    both = ours + theirs
    ours_mean, theirs_mean, mean = (np.average(c.values, weights=c.rows) for c in (ours, theirs, both))
    variance = np.average((both.values - mean) ** 2, weights=both.rows)
    error = np.sqrt(variance * (1 / ours.rows.sum() + 1 / theirs.rows.sum()))
    return bool(ours_mean - theirs_mean > _CLEARLY * error + ROUNDING)
