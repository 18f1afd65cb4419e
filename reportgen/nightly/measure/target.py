"""Whether the truth itself has moved from recent runs."""

import math
from collections.abc import Sequence
from statistics import median

from reportgen.nightly.record.evidence import Growth, TargetShift
from reportgen.nightly.run import RunModel
from reportgen.records.truth import Truth
from reportgen.result import ModelResult, Result
from reportgen.statistics.control_chart import Night, level_of, margin, spread_of

_SHIFT_CHANCE = 0.004

_SHIFT_SPREAD = 0.05
_LEAST_GROWTH, _MOST_OF_ITS_OWN = 1.05, 0.25
"""Of the errors; and the part of that which may remain once they are taken against the truth's size."""


def clearest_shift(result: Result, truths: Sequence[Truth]) -> TargetShift | None:
    if result.truth.mean is not None:
        truths = [truth for truth in truths if truth.mean is not None]
        shifts = [_mean_shift(result.truth, truths)] if truths else []
    else:
        shifts = _share_shifts(result, truths)
    excess, flagged = max(shifts, key=lambda shift: shift[0], default=(0, None))
    return flagged if excess > 1 else None


def growth_of(model: ModelResult, usual: Sequence[RunModel]) -> Growth | None:
    """If the model's errors have grown, and only because the true values have."""
    nights = [
        (mae.value, wape.value)
        for metrics in (*(night.metrics for night in usual), model.metrics)
        if (mae := metrics.get("mae")) and (wape := metrics.get("wape")) and mae.value and wape.value
    ]
    if not usual or len(nights) <= len(usual):
        return None
    error, share = nights.pop()
    usual_error, usual_share = (median(values) for values in zip(*nights, strict=True))
    grown = math.log(error / usual_error)
    if grown < math.log(_LEAST_GROWTH) or math.log(share / usual_share) > _MOST_OF_ITS_OWN * grown:
        return None
    return Growth(error=error, usual_error=usual_error, share=share, usual_share=usual_share)


def _mean_shift(tonight: Truth, truths: Sequence[Truth]) -> tuple[float, TargetShift]:
    def night(truth: Truth) -> Night:
        return Night(truth.mean or 0.0, (truth.standard_deviation or 0.0) ** 2 / truth.effective_rows)

    scale = median(truth.standard_deviation or 0.0 for truth in truths)
    return _shift(None, night(tonight), [night(truth) for truth in truths], scale, tests=1)


def _share_shifts(result: Result, truths: Sequence[Truth]) -> list[tuple[float, TargetShift]]:
    tables = [{share.label: share.share for share in truth.classes} for truth in (result.truth, *truths)]
    labels = [result.positive] if result.positive else sorted({label for table in tables for label in table})
    shifts = []
    for label in labels:
        value, *earlier = (table.get(label, 0.0) for table in tables)
        usual = median(earlier)
        # The larger of the two variances, since either share may be 0 by chance.
        variance = max(share * (1 - share) for share in (usual, (usual + value) / 2))
        nights = [Night(s, variance / t.effective_rows) for s, t in zip(earlier, truths, strict=True)]
        tonight = Night(value, variance / result.truth.effective_rows)
        shifts.append(_shift(label, tonight, nights, min(usual, 1 - usual), tests=len(labels)))
    return shifts


def _shift(
    label: str | None, tonight: Night, nights: Sequence[Night], scale: float, tests: int
) -> tuple[float, TargetShift]:
    """The move as a multiple of what chance allows, and its evidence."""
    spread = spread_of(nights, _SHIFT_SPREAD * scale)
    usual = median(night.value for night in nights)
    allowed = margin(tonight, level_of(nights, spread), spread, _SHIFT_CHANCE / 2 / tests)
    allowed = max(allowed, 2 * _SHIFT_SPREAD * scale, 1e-9 * abs(usual), 1e-300)
    evidence = TargetShift(label=label, value=tonight.value, usual=usual, runs=len(nights))
    return abs(tonight.value - usual) / allowed, evidence
