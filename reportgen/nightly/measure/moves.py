"""How one column differs tonight from its usual nights: its distribution, missing share or categories."""

import datetime
import math
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace

import numpy as np

from reportgen.nightly.record.evidence import Move
from reportgen.nightly.record.profile import MOST_CATEGORIES, ColumnSummary
from reportgen.records.source import FEWEST_ROWS
from reportgen.statistics.usual_shares import NightlyShares, departure
from reportgen.tallies.rows import Floats

_LEVELS = (0.01, 0.05, 0.1, 0.25, 0.5, 0.75, 0.9, 0.95, 0.99)

_TESTED_CATEGORIES = 20

_LEAST_SHARE, _LEAST_NEW_SHARE = 0.015, 0.005
"""The least moves that matter, as shares of the rows. The second is for missing values and new categories."""


@dataclass(frozen=True)
class ColumnNight:
    date: datetime.date
    rows: float
    summary: ColumnSummary


@dataclass(frozen=True)
class Moved:
    move: Move
    value: float
    usual: float
    angle: float
    """Its size, on a scale that suits every share."""
    cut: float | None = None
    categories: tuple[str, ...] = ()


@dataclass(frozen=True)
class Strictness:
    chance: float
    """Of a false alarm for the whole column."""
    least_if_new_weekday: float


def largest_move(nights: Sequence[ColumnNight], strictness: Strictness) -> Moved | None:
    """Tonight is the last of the nights."""
    *usual, tonight = nights
    kind, moves = tonight.summary.kind, list(_missing(nights, strictness))
    alike = [night for night in usual if night.summary.kind == kind]
    if kind and not alike and all(night.summary.kind for night in usual):
        return Moved("kind", 1.0, 0.0, math.pi / 2)
    if kind and len(alike) > 1 and not _marks_the_date(alike):
        known = [replace(n, rows=n.rows * (1 - n.summary.missing)) for n in (*alike, tonight)]
        moves += (_numbers if kind == "numbers" else _categories)(known, strictness)
    # Values that go missing or are new also bend the shares of the rest, and are the plainer thing to say.
    return max(
        moves, key=lambda m: m.angle * (2 if m.move in ("missing", "new_categories") else 1), default=None
    )


def _marks_the_date(nights: Sequence[ColumnNight]) -> bool:
    """One value on each night, and not always the same: the weekday, say."""
    values = [{*(value for value, _ in night.summary.curve), *night.summary.shares} for night in nights]
    return all(len(own) == 1 for own in values) and len(set().union(*values)) > 1


def _clear(
    nights: Sequence[ColumnNight],
    shares: Floats,
    strictness: Strictness,
    least: float,
    *,
    alike: bool = False,
) -> Iterator[tuple[int, float, float, float]]:
    """The place, value, usual value and angle of each share that has clearly and materially moved."""
    rows, weekdays = np.array([n.rows for n in nights]), np.array([n.date.weekday() for n in nights])
    chance = strictness.chance / 3 / shares.shape[1]  # a column has up to three kinds of share
    found = departure(NightlyShares(shares, rows, weekdays, alike), chance, strictness.least_if_new_weekday)
    for at in np.flatnonzero(found.clear & (abs(shares[-1] - found.usual) >= least)).tolist():
        yield at, float(shares[-1, at]), float(found.usual[at]), float(found.angle[at])


def _missing(nights: Sequence[ColumnNight], strictness: Strictness) -> Iterator[Moved]:
    shares = np.array([[night.summary.missing] for night in nights])
    if shares.any():
        for _, value, usual, angle in _clear(nights, shares, strictness, _LEAST_NEW_SHARE):
            yield Moved("missing", value, usual, angle)


def _numbers(nights: Sequence[ColumnNight], strictness: Strictness) -> list[Moved]:
    curves = [np.array(night.summary.curve).T for night in nights]
    cuts = _cuts(np.median([np.interp(_LEVELS, shares, values) for values, shares in curves[:-1]], axis=0))
    below = np.array([np.interp(cuts, *curve) for curve in curves])
    clear = _clear(nights, below, strictness, _LEAST_SHARE, alike=True)
    if (largest := max(clear, key=lambda found: found[-1], default=None)) is None:
        return []
    at, value, usual, angle = largest
    cut = _roundest(float(cuts[at]), [curves[-1], curves[-2]], upwards=value < usual)
    return [
        Moved("above", 1 - value, 1 - usual, angle, cut)
        if value < usual
        else Moved("below", value, usual, angle, cut)
    ]


def _cuts(quantiles: Floats) -> Floats:
    """A little outside each, or a common value would fall now on one side and now on the other."""
    distinct = np.unique(quantiles)
    gaps = np.diff(distinct)
    first, last = gaps[[0, -1]] if len(gaps) else [abs(distinct[0]) * 1e-3 or 1e-3] * 2
    down, up = distinct - np.r_[first, gaps] / 20, distinct + np.r_[gaps, last] / 20
    middle = quantiles[len(quantiles) // 2]
    return np.concatenate([down[distinct <= middle], up[distinct >= middle]])


def _roundest(cut: float, curves: Sequence[Floats], *, upwards: bool) -> float:
    """The roundest number that divides the rows as the cut does."""
    for candidate in (0.0, *(float(f"{cut:.{digits}g}") for digits in range(1, 12))):
        edge = math.nextafter(candidate, math.inf if upwards else -math.inf)
        if all(abs(np.interp(edge, *curve) - np.interp(cut, *curve)) < 0.002 for curve in curves):
            return candidate
    return cut


def _categories(nights: Sequence[ColumnNight], strictness: Strictness) -> list[Moved]:
    *usual, tonight = [night.summary.shares for night in nights]
    seen = Counter(name for table in usual for name in table)
    new = tuple(name for name in tonight if name not in seen)
    # A usual night's new categories are those that it alone has, and any of tonight's that it did not name.
    novelty = [
        [sum(share for name, share in table.items() if seen[name] == 1) + _unnamed(night, len(new))]
        for night, table in zip(nights, usual, strict=False)
    ]
    novelty.append([sum(tonight[name] for name in new)])
    moves = [
        Moved("new_categories", value, 0.0, angle, categories=new[:3])
        for _, value, usual_share, angle in _clear(nights, np.array(novelty), strictness, _LEAST_NEW_SHARE)
        if value > usual_share
    ]
    names = sorted(seen, key=lambda name: -max(tonight.get(name, 0), usual[-1].get(name, 0)))[
        :_TESTED_CATEGORIES
    ]
    rare = [_unnamed(night, 1) for night in nights]
    shares = np.array(
        [[n.summary.shares.get(name, own) for name in names] for n, own in zip(nights, rare, strict=True)]
    )
    return moves + [
        Moved("category", value, usual_share, angle, categories=(names[at],))
        for at, value, usual_share, angle in _clear(nights, shares, strictness, _LEAST_SHARE, alike=True)
    ]


def _unnamed(night: ColumnNight, categories: int) -> float:
    """The most that so many categories can have held on a night that does not name them."""
    shares = night.summary.shares.values()
    each = min(shares) if len(shares) == MOST_CATEGORIES else (FEWEST_ROWS - 1) / night.rows
    return max(0.0, min(1 - sum(shares), categories * each))
