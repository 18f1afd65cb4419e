"""An input that moved, in a few bins, beside its usual nights."""

from collections.abc import Sequence

import numpy as np

from reportgen.nightly.record import InputPicture
from reportgen.nightly.record.evidence import InputShift
from reportgen.nightly.record.profile import ColumnSummary
from reportgen.tallies.rows import Floats, Mask

_LEVELS = (0.25, 0.5, 0.75)
_MOST_CATEGORIES = 3


def picture_of(shift: InputShift, now: ColumnSummary, usual: Sequence[ColumnSummary]) -> InputPicture | None:
    """The number that the finding names becomes an edge. None if the column has changed its type."""
    usual = [night for night in usual if night.kind and now.kind in (None, night.kind)]
    if not usual:
        return None
    edges = _edges(usual, shift.cut) if usual[0].kind == "numbers" else []
    categories = [] if edges else _most_moved(shift, now, usual)

    def shares(night: ColumnSummary) -> list[float]:
        if night.curve:
            values, reached = np.array(night.curve).T
            known = np.diff([0, *np.interp(np.nextafter(edges, np.inf), values, reached, 0, 1), 1])
        elif night.shares:
            named = [night.shares.get(name, 0) for name in categories]
            known = np.array([*named, max(1 - sum(named), 0)])
        else:
            known = np.zeros(len(edges or categories) + 1)
        return [*(known * (1 - night.missing)).tolist(), night.missing]

    named = {
        "above": [*(edge >= shift.cut for edge in (-np.inf, *edges) if shift.cut is not None), False],
        "below": [*(edge <= shift.cut for edge in (*edges, np.inf) if shift.cut is not None), False],
        "category": [*(name in shift.categories for name in categories), False, False],
    }.get(shift.move)
    before = np.mean([shares(night) for night in usual], axis=0)
    return InputPicture(
        column=shift.column,
        edges=edges,
        categories=categories,
        shares=np.round(shares(now), 3).tolist(),
        usual_shares=(_as_told(before, np.array(named), shift.usual) if named else before).round(3).tolist(),
    )


def _as_told(shares: Floats, named: Mask, usual: float) -> Floats:
    """The finding's usual share allows for the weekday. The bins that it speaks of must add up to it."""
    known, told = 1 - shares[-1], shares.copy()
    for bins, share in ((named[:-1], usual), (~named[:-1], 1 - usual)):
        if total := shares[:-1][bins].sum():
            told[:-1][bins] *= share * known / total
    return told


def _edges(usual: Sequence[ColumnSummary], cut: float | None) -> list[float]:
    """The usual quartiles with as few digits as keep them apart. The cut takes the place of the nearest."""
    curves = [np.array(night.curve).T for night in usual]
    quartiles = np.unique(
        np.median([np.interp(_LEVELS, shares, values) for values, shares in curves], axis=0)
    )
    rounded = ([float(f"{value:.{digits}g}") for value in quartiles] for digits in range(2, 18))
    edges = next(edges for edges in rounded if len(set(edges)) == len(edges))
    if cut is not None and len(edges) > 1:
        edges.remove(min(edges, key=lambda edge: abs(edge - cut)))
    return sorted({*edges, *([] if cut is None else [cut])})


def _most_moved(shift: InputShift, now: ColumnSummary, usual: Sequence[ColumnSummary]) -> list[str]:
    def move(name: str) -> float:
        return abs(now.shares.get(name, 0) - sum(night.shares.get(name, 0) for night in usual) / len(usual))

    ranked = sorted(now.shares | usual[-1].shares, key=move, reverse=True)
    return list(dict.fromkeys([*shift.categories, *ranked]))[:_MOST_CATEGORIES]
