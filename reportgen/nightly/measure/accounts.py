"""Which slices account for a fall, and whether they got worse or only more common.

The fall is split as in Kitagawa's decomposition of a difference between two rates (1955): each slice's own
change at its share now, and each change of share at the slice's usual value. That is exact for a mean or a
share, and close for RMSE. ROC AUC also ranks rows of different slices against each other, so part of its fall
may lie in neither.
"""

import math
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass

from reportgen.nightly.record.evidence import Account, SliceChange
from reportgen.nightly.run import RunModel, RunSlice
from reportgen.statistics.distributions import critical_z

_MOST_NAMED = 3

_MOST = 0.6
"""The part of a fall that is enough to account for it."""

_LITTLE = 0.3

_ORDER = ("mix", "some", "all", "between")
"""A change in one column's mix looks like a fall within every slice of another, so it is told first."""


@dataclass(frozen=True)
class _Pooled:
    """One slice over some runs."""

    share: float
    """Of the rows."""
    weight: float
    """Its share of the rows that the metric rests on."""
    value: float
    variance: float


def account_for(
    metric: str, value: float, usual: float, now: Sequence[RunModel], before: Sequence[RunModel]
) -> Account | None:
    """By the column that says most. None without slices that both sides have."""
    columns = dict.fromkeys(part.column for part in now[-1].slices) if value != usual else {}
    accounts = [
        account
        for column in columns
        if (ours := _pooled(now, column, metric)) and (theirs := _pooled(before, column, metric))
        if (account := _account(column, ours, theirs, value - usual))
    ]
    return min(accounts, key=lambda a: (_ORDER.index(a.cause), sum(s.share for s in a.slices)), default=None)


def _weight(part: RunSlice, metric: str) -> float:
    if part.positives is None:
        return part.rows
    return part.rows - part.positives if metric == "false_positive_rate" else part.positives


def _pooled(runs: Sequence[RunModel], column: str, metric: str) -> dict[str, _Pooled]:
    parts = [part for run in runs for part in run.slices if part.column == column]
    rows = sum(part.rows for part in parts)
    parts = [part for part in parts if metric in part.metrics and _weight(part, metric)]
    total = sum(_weight(part, metric) for part in parts)
    by_value: dict[str, list[RunSlice]] = defaultdict(list)
    for part in parts:
        by_value[part.value].append(part)
    pooled = {}
    for name, own in by_value.items():
        weight = sum(_weight(part, metric) for part in own)
        terms = [(_weight(part, metric) / weight, *part.metrics[metric]) for part in own]
        pooled[name] = _Pooled(
            share=sum(part.rows for part in own) / rows,
            weight=weight / total,
            value=sum(share * value for share, value, _ in terms),
            variance=sum((share * error) ** 2 for share, _, error in terms),
        )
    return pooled


def _account(column: str, now: dict[str, _Pooled], before: dict[str, _Pooled], fall: float) -> Account | None:
    shared = [name for name in now if name in before]
    # Bands of numbers get new edges when the numbers move, and then nothing can be said.
    if len(now) < 2 or sum(before[name].weight for name in shared) < 0.9:
        return None

    def change(name: str, part: float) -> SliceChange:
        ours, theirs = now[name], before.get(name)
        return SliceChange(
            slice=name,
            share=ours.share,
            usual_share=theirs.share if theirs else 0.0,
            value=ours.value,
            usual=theirs.value if theirs else None,
            part=min(part, 1.0),
        )

    within = {name: now[name].weight * (now[name].value - before[name].value) / fall for name in shared}
    level = sum(part.weight * part.value for part in before.values())
    mix = {
        name: (part.weight - (before[name].weight if name in before else 0))
        * (before.get(name, part).value - level)
        / fall
        for name, part in now.items()
    }
    if sum(mix.values()) > max(sum(within.values()), _LITTLE):
        grown = [name for name in now if name not in before or now[name].weight > before[name].weight]
        named = _largest({name: mix[name] for name in grown if mix[name] > 0}, 0.8)
        whole = sum(mix.values()) / (sum(mix[name] for name in named) or 1)
        return Account(column=column, cause="mix", slices=[change(n, mix[n] * whole) for n in named])
    errors = {name: math.sqrt(now[name].variance + before[name].variance) for name in shared}
    if named := _stand_out(within, {name: now[name].weight for name in shared}, errors, abs(fall)):
        return Account(column=column, cause="some", slices=[change(name, within[name]) for name in named])
    # The rest is said only where the slices are large enough to have shown otherwise.
    error = math.sqrt(sum((now[name].weight * errors[name]) ** 2 for name in shared)) / abs(fall)
    if sum(within.values()) + 2 * error < _LITTLE:
        return Account(column=column, cause="between")
    fell = [name for name in shared if within[name] * abs(fall) / now[name].weight > errors[name]]
    return Account(column=column, cause="all") if sum(now[name].weight for name in fell) > 0.8 else None


def _largest(parts: dict[str, float], enough: float) -> list[str]:
    """The fewest that make up this much of the sum."""
    named: list[str] = []
    for name in sorted(parts, key=lambda name: -parts[name])[:_MOST_NAMED]:
        if sum(parts[own] for own in named) < enough * sum(parts.values()):
            named.append(name)
    return named


def _stand_out(
    parts: dict[str, float], weights: dict[str, float], errors: dict[str, float], fall: float
) -> list[str]:
    """The slices that fell clearly and twice as far as the rest, if they make up most of the fall."""
    falls = {name: parts[name] * fall / weights[name] for name in parts}
    ranked = sorted(parts, key=lambda name: -falls[name] / (errors[name] or 1e-300))
    for count in range(min(_MOST_NAMED, len(ranked) - 1), 0, -1):
        named, rest = ranked[:count], ranked[count:]
        weight = sum(weights[name] for name in rest)
        others = sum(parts[name] for name in rest) * fall / weight
        variance = sum((weights[name] * errors[name] / weight) ** 2 for name in rest)
        clear = all(
            falls[name] - others
            > max(others, critical_z(len(parts)) * math.sqrt(errors[name] ** 2 + variance))
            for name in named
        )
        if clear and sum(parts[name] for name in named) > max(_MOST * sum(parts.values()), _LITTLE):
            return sorted(named, key=lambda name: -parts[name])
    return []
