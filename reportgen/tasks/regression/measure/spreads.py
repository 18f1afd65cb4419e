"""How large a sound model's errors are in a group whose values vary more than the others'."""

import math

from reportgen.engine.measured import Measured
from reportgen.tasks.regression.measure.metrics import errors_of, prediction_spread

_WIDER = 1.2
"""Times the other's spread. Less may be chance."""


def errors_by_spread(groups: list[Measured]) -> list[float | None]:
    """For each group, the error of the other that varies most, scaled up to its own spread.

    The truth and the predictions must both vary more. Noise in either alone explains nothing.
    """
    spreads = [_spreads(group) for group in groups]
    judged = [at for at, group in enumerate(groups) if not group.too_small and min(spreads[at]) > 0]
    widest = sorted(judged, key=lambda at: -min(spreads[at]))[:2]

    def explained(at: int) -> float | None:
        other = next((place for place in widest if place != at), None)
        error = None if other is None else groups[other].estimate(groups[other].skill_metric)
        if other is None or error is None:
            return None
        times = min(ours / theirs for ours, theirs in zip(spreads[at], spreads[other], strict=True))
        return error.value * times if _WIDER < times < math.inf else None

    return [explained(at) for at in range(len(groups))]


def _spreads(group: Measured) -> tuple[float, float]:
    """Of the truth and of the predictions."""
    moments = errors_of(group).moments
    return math.sqrt(moments.variance("truth")), prediction_spread(moments)
