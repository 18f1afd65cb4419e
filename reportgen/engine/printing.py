"""A threshold as a number that is short enough to type."""

from decimal import ROUND_FLOOR, Context, Decimal

import numpy as np

from reportgen.engine.ranking import Ranking


def threshold_at(ranking: Ranking, place: int) -> tuple[float, str]:
    """The lowest flagged score, and the shortest number that flags the same rows."""
    edges = ranking.grid.edges
    if place == len(ranking.bins):
        highest = ranking.grid.extremes.highest
        printed = shortest(highest, highest + max(abs(highest) / 10, 1e-6))
        return float(printed), printed
    lowest = float(edges[ranking.bins[place]])
    if not place:
        return lowest, shortest(lowest - max(abs(lowest) / 10, 1e-300), lowest)
    below = ranking.bins[place - 1]
    unflagged = edges[below] if ranking.grid.pure[below] else np.nextafter(edges[below + 1], -np.inf)
    return lowest, shortest(float(unflagged), lowest)


def shortest(above: float, at_most: float) -> str:
    """The number in that range with the fewest digits, but no fewer than two where it has them."""
    exact = Decimal(repr(at_most))
    rounded = (Context(digits, ROUND_FLOOR).normalize(exact) for digits in range(2, 18))
    number = next((number for number in rounded if float(number) > above), exact)
    return f"{number:f}" if -7 < number.adjusted() < 16 else f"{number:e}"
