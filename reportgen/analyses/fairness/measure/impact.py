"""The rule of four fifths: each group's rate over that of the group with the highest (29 CFR 1607.4(D))."""

import math
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any

from reportgen.analyses.fairness.measure.gaps import FOUR_FIFTHS, LARGE, MeasuredProtected
from reportgen.analyses.fairness.record import GapOutcome, ImpactGap, ProtectedGroup, Ratio
from reportgen.engine.formulas.labels import selection_rate
from reportgen.engine.groups import contrast
from reportgen.engine.metric import plain_metric
from reportgen.records.measures import Metric, UndefinedReason
from reportgen.statistics.distributions import Z95, critical_z
from reportgen.statistics.estimate import Estimate, Undefined
from reportgen.statistics.intervals import difference
from reportgen.statistics.shares import exact_p, share_ratio
from reportgen.statistics.significance import Test

_TINY = 0.02
"""Of the rows. So small a group has the highest rate by chance too often to be the yardstick."""


def _not_flagged(share: Estimate) -> Estimate:
    return difference(Estimate(1.0, lambda z: (1.0, 1.0)), share)


_SIDES: dict[Ratio, tuple[Callable[[Estimate], Estimate], UndefinedReason]] = {
    "impact_ratio": (lambda share: share, "no_predicted_positives"),
    "unflagged_impact_ratio": (_not_flagged, "no_predicted_negatives"),
}


@dataclass(frozen=True, eq=False)
class _Rate:
    group: MeasuredProtected
    share: Estimate


def with_impacts(
    described: Sequence[ProtectedGroup], groups: Sequence[MeasuredProtected], tests: int
) -> list[ProtectedGroup]:
    """`tests` counts one for each group. The highest rate is chosen from the data, so every pair counts."""
    flagged = [(group, share) for group in groups if (share := group.estimate(selection_rate.name))]
    tests = math.ceil(tests * len(flagged) / 2)
    fields: dict[tuple[str, ...], dict[str, Any]] = {group.values: {"impacts": {}} for group in groups}
    for name, (of_side, if_zero) in _SIDES.items():
        rates = [_Rate(group, of_side(share).remembered()) for group, share in flagged]
        yardsticks = _yardsticks(rates, tests)
        for rate in rates:
            if rivals := _rivals(rate, yardsticks):
                own = fields[rate.group.values]
                own[name] = _ratio(rate, rivals, len(yardsticks), Undefined(if_zero))
                if gap := _gap(rate, rivals, tests):
                    own["impacts"][name] = gap
    return [group.model_copy(update=own) for group, own in zip(described, fields.values(), strict=True)]


def _yardsticks(rates: list[_Rate], tests: int) -> list[_Rate]:
    """Rows without a value are none, and a tiny group only if it is clearly above all the others."""
    named = [rate for rate in rates if rate.group.is_named]
    fewest = _TINY * sum(rate.group.measured.rows for rate in rates)
    usual = [rate for rate in named if rate.group.measured.rows >= fewest]
    if len(usual) < 2:
        return named
    highest = max(usual, key=lambda rate: rate.share.value)

    def stands_out(rate: _Rate) -> bool:
        test = _test(rate, highest)
        return test is not None and test.judged("higher", tests).verdict == "better"

    return [rate for rate in named if rate in usual or stands_out(rate)]


def _rivals(rate: _Rate, yardsticks: list[_Rate]) -> list[_Rate]:
    """Of the others: the one with the highest rate, and those whose ranges begin and end highest."""
    ranges = {other: ends for other in yardsticks if other is not rate and (ends := other.share.interval())}
    if not ranges:
        return []
    highest = max(ranges, key=lambda other: other.share.value)
    by_range = (max(ranges, key=lambda other: ranges[other][end]) for end in (0, 1))
    return list(dict.fromkeys([highest, *by_range]))


def _ratio(rate: _Rate, rivals: list[_Rate], groups: int, if_zero: Undefined) -> Metric:
    """The least of its ratios to each group, itself included. Any of them may be the least by chance."""
    ratios = [share_ratio(rate.share, rival.share) for rival in rivals if rival.share.value > 0]
    if not ratios:
        return Metric(value=1.0, better="one") if rate.share.value > 0 else plain_metric(if_zero, "one")
    value = min(ratios[0].value, 1)
    lows, highs = ([ratio.interval(z) for ratio in ratios] for z in (Z95, critical_z(groups - 1)))
    if not all(lows) or not all(highs):
        return Metric(value=value, better="one", no_interval="too_few_rows")
    low, high = min(ends[0] for ends in lows if ends), min(ends[1] for ends in highs if ends)
    return Metric(value=value, low=min(max(low, 0), value), high=max(min(high, 1), value), better="one")


def _test(rate: _Rate, rival: _Rate) -> Test | None:
    gap = contrast(rate.share, rival.share, exact_p(rate.share, rival.share))
    return gap.test if gap else None


def _gap(rate: _Rate, rivals: list[_Rate], tests: int) -> ImpactGap | None:
    """To the highest rate, unless only the gap to a surer one is clear."""
    gaps = [gap for rival in rivals[:2] if (gap := _gap_to(rate, rival, tests))]
    return min(gaps, key=lambda gap: gap.outcome != "differs", default=None)


def _gap_to(rate: _Rate, rival: _Rate, tests: int) -> ImpactGap | None:
    if (test := _test(rate, rival)) is None:
        return None
    gap, highest = test.judged("higher", tests), rival.share.value
    assert gap.low is not None
    outcome: GapOutcome = "unclear" if highest + gap.low < FOUR_FIFTHS**LARGE * highest else "close"
    if rate.share.value < FOUR_FIFTHS * highest * (1 - 1e-12):
        outcome = "differs" if gap.verdict == "worse" else "unclear"
    return ImpactGap(against=list(rival.group.values), outcome=outcome, **gap.model_dump(exclude={"verdict"}))
