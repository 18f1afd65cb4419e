"""Doubts about a regression's numbers."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from functools import partial

import numpy as np

from reportgen.loading import limits
from reportgen.loading.doubts.surveyed import Surveyed
from reportgen.records.source import Doubt, DoubtKind
from reportgen.tallies.rows import Batch, Floats

_MARKER = re.compile(r"-1|-99+|999+")
_LOGARITHMS = (
    np.log1p,
    lambda x: np.log(np.maximum(x, 1e-9)),
    lambda x: np.log10(1 + x),
    lambda x: np.log2(1 + x),
)


@dataclass(frozen=True)
class _Span:
    low: float
    high: float

    def __add__(self, other: "_Span") -> "_Span":
        return _Span(min(self.low, other.low), max(self.high, other.high))


def markers(data: Surveyed) -> Iterator[Doubt]:
    """A -999 or 9999 that lies far from every other true or predicted number."""
    roles = data.roles
    if data.recipe.plan.labels or not roles.truth or data.survey.lines < limits.TELLING_ROWS:
        return
    for model, column in [(None, roles.truth), *((model, model.prediction or "") for model in roles.models)]:
        if data.has_no_marker(column):
            continue
        extremes = data.survey.extremes[column]
        for value in (
            v for v in (extremes.low, extremes.high) if v.is_integer() and _MARKER.fullmatch(f"{v:.0f}")
        ):
            index = None if model is None else roles.models.index(model)
            rest = data.rows.fold(partial(_span_without, index, value))
            gap, span = max(rest.low - value, value - rest.high), rest.high - rest.low
            of_other_sign = (
                value < 0 and rest.low >= (10 if value == -1 else -0.1 * span) and gap >= 0.1 * span
            )
            if span > 0 and (of_other_sign or (value != -1 and gap > 2 * span)):
                yield data.doubt("marker", "missing", column, model, f"{value:.0f}")


def _span_without(model: int | None, marker: float, batch: Batch) -> _Span:
    """Of the truth and the model's predictions, or the first model's: a real 999 would be foreseen."""
    values = np.concatenate([batch.truth, np.asarray(batch.outputs[model or 0].score)])
    values = values[values != marker]
    return _Span(values.min(initial=np.inf), values.max(initial=-np.inf))


def other_scale(data: Surveyed) -> Iterator[Doubt]:
    """One side holds logarithms, or is in another unit."""
    if data.recipe.plan.labels or not data.roles.truth or data.survey.lines < limits.TELLING_ROWS:
        return
    true = data.survey.extremes[data.roles.truth]
    for index, model in enumerate(data.roles.models):
        own = data.survey.extremes[model.prediction or ""]
        spans = sorted([true.high - true.low, own.high - own.low])
        pairs = {"logarithms": (true, own), "true_logarithms": (own, true)}
        kinds = [
            k
            for k, (a, b) in pairs.items()
            if a.low >= 0 and b.high < min(a.high / 2, np.log2(1 + a.high) + 3)
        ]
        if not kinds and not 0 < 8 * spans[0] < spans[1]:
            continue
        sums = data.rows.fold(partial(_sums, index, kinds == ["true_logarithms"]))
        kind: DoubtKind = "true_logarithms" if kinds == ["true_logarithms"] else "logarithms"
        if kinds and any(_fits_logarithm(sums[0], logged) for logged in sums[1:]):
            yield data.doubt(kind, None, model.prediction or "", model)
        elif _is_rescaled(sums[0]):
            yield data.doubt("other_scale", None, model.prediction or "", model)


@np.errstate(over="ignore", invalid="ignore")
def _sums(model: int, swapped: bool, batch: Batch) -> Floats:
    """For the plain side as it is and under each logarithm, the products of 1, it and the other side."""
    plain, other = (batch.truth, np.asarray(batch.outputs[model].score))[:: -1 if swapped else 1]
    forms = [plain, *(logarithm(np.maximum(plain, 0)) for logarithm in _LOGARITHMS)]
    stacks = (np.array([np.ones(len(plain)), form, other]) for form in forms)
    return np.array([(stack if batch.count is None else stack * batch.count) @ stack.T for stack in stacks])


@np.errstate(over="ignore", invalid="ignore")
def _moments(sums: Floats) -> tuple[Floats, Floats]:
    """The two sides' means, and their covariances."""
    means = sums[0, 1:] / sums[0, 0]
    return means, sums[1:, 1:] / sums[0, 0] - np.outer(means, means)


def _fits_logarithm(plain: Floats, logged: Floats) -> bool:
    (plain_mean, _), _ = _moments(plain)
    (mean, other_mean), ((variance, covariance), (_, other_variance)) = _moments(logged)
    error = (mean - other_mean) ** 2 + variance + other_variance - 2 * covariance
    # Far from the plain numbers, even a model without skill shows by its level what it predicts.
    remote = other_mean > 2 and plain_mean > 20 * other_mean
    near = plain_mean > 3 * other_mean and plain[0, 0] >= 3 * limits.TELLING_ROWS
    return bool(error < 3 * variance if remote else near and error < 0.6 * variance)


@np.errstate(over="ignore", invalid="ignore")
def _is_rescaled(sums: Floats) -> bool:
    """They go together closely, and yet both their spreads and their levels are several times apart."""
    means, ((variance, covariance), (_, other_variance)) = _moments(sums)
    (low, high), (narrow, wide) = sorted(abs(means)), sorted([variance, other_variance])
    together = covariance > 0 and covariance**2 > max(0.4, 8 / sums[0, 0]) * variance * other_variance
    return bool(together and wide > 64 * narrow > 0 and high > 8 * low and high**2 > wide / 2)
