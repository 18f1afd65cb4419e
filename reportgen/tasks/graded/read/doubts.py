"""A code for "no mark" among the marks."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from functools import partial

import numpy as np

from reportgen.loading import limits
from reportgen.loading.doubts.surveyed import Surveyed
from reportgen.records.source import Doubt
from reportgen.tallies.rows import Batch

_MARKER = re.compile(r"-1|-100|-9|-?99+|255")


@dataclass(frozen=True)
class _Scale:
    low: float
    high: float
    has_fractions: bool

    def __add__(self, other: "_Scale") -> "_Scale":
        return _Scale(
            min(self.low, other.low), max(self.high, other.high), self.has_fractions or other.has_fractions
        )


def markers(data: Surveyed) -> Iterator[Doubt]:
    """A -1 below a scale that starts at 0 or 1, or a 99 far above it. The models share their scale."""
    if data.survey.lines < limits.TELLING_ROWS:
        return
    for model in data.roles.models:
        column = model.prediction or ""
        if data.has_no_marker(column):
            continue
        extremes = data.survey.extremes[column]
        for value in dict.fromkeys((extremes.low, extremes.high)):
            is_code = value.is_integer() and _MARKER.fullmatch(f"{value:.0f}")
            if is_code and _is_off_scale(value, data.rows.fold(partial(_scale_without, value))):
                yield data.doubt("marker", "missing", column, model, f"{value:.0f}")


def _scale_without(marker: float, batch: Batch) -> _Scale:
    marks = np.concatenate([np.asarray(output.score) for output in batch.outputs])
    marks = marks[marks != marker]
    return _Scale(marks.min(initial=np.inf), marks.max(initial=-np.inf), bool((marks != marks.round()).any()))


def _is_off_scale(value: float, rest: _Scale) -> bool:
    if rest.low > rest.high:
        return False
    if value == -1:  # beside only 0 and 1 it is as likely a loss, or a penalty for a wrong answer
        return rest.low >= 0 and (rest.high > 1 or rest.has_fractions)
    span = max(rest.high - rest.low, 1)
    if value < 0:
        return rest.low - value > 2 * span or (rest.low >= 0 and -value >= 0.1 * span)
    # A 99 may also be a good mark out of a hundred.
    return value - rest.high > 2 * span and value > 4 * rest.high
