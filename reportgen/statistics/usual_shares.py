"""Whether some shares of tonight's rows lie outside what the usual nights show.

Shares are compared as angles (the arcsine of the root), on which sampling noise is the same at every share.
With many rows that noise is nothing beside the variation between nights, so the variation is what counts. It
is estimated twice: about the mean of all nights and, once there are enough, about the mean of each weekday.
"""

from dataclasses import dataclass
from statistics import NormalDist

import numpy as np
from numpy.typing import NDArray

from reportgen.statistics.distributions import student_point
from reportgen.tallies.rows import Floats

_ASSUMED = 0.01
"""The standard deviation between nights that is assumed until they show their own. It counts as one night."""
_LEAST = 0.05
"""The least move that matters: from 50% to 55%, or from 1% to 2.2%."""
GROSS = 0.3
"""A move that counts even after very few nights: from 50% to 78%, or from none to 9%."""
_GROSS_DEVIATIONS = 6
_FREEDOM_FOR_WEEKDAYS = 6


@dataclass(frozen=True)
class NightlyShares:
    """A line for each night, tonight last, and a column for each share."""

    shares: Floats
    rows: Floats
    weekdays: NDArray[np.integer]
    alike: bool = False
    """The shares are of one distribution, so none is taken to vary under half as far as they all do."""


@dataclass(frozen=True)
class Departure:
    """For each share."""

    usual: Floats
    angle: Floats
    """How far tonight's lies from it."""
    clear: NDArray[np.bool_]


def departure(given: NightlyShares, chance: float, least_if_new_weekday: float = GROSS) -> Departure:
    """`chance` is that of a false alarm for each share.

    Until tonight's weekday has been seen, a move may be that weekday's habit, and only a large one counts.
    """
    rows = given.rows[:, np.newaxis]
    angles = np.arcsin(np.sqrt((given.shares.clip(0, 1) * rows + 3 / 8) / (rows + 3 / 4)))  # Anscombe's
    noise, weekdays = 1 / (4 * given.rows + 2), given.weekdays
    seen = bool((weekdays[:-1] == weekdays[-1]).any())
    kinds = len(set(weekdays[:-1].tolist()))
    by_weekday = seen and kinds > 1 and len(weekdays) - 1 - kinds >= _FREEDOM_FOR_WEEKDAYS
    z = -NormalDist().inv_cdf(chance / 2 / (1 + by_weekday))
    least = _LEAST if seen else least_if_new_weekday
    overall = _against(given, angles, noise, np.zeros_like(weekdays), z, least)
    if not by_weekday:
        return overall
    weekly = _against(given, angles, noise, weekdays, z, least)
    return Departure(weekly.usual, weekly.angle, (weekly.clear | overall.clear) & (weekly.angle > least))


def _against(
    given: NightlyShares, angles: Floats, noise: Floats, groups: NDArray[np.integer], z: float, least: float
) -> Departure:
    """Tonight against the earlier nights of its own group, by the variation within all groups."""
    same = groups[:-1, np.newaxis] == groups[:-1]
    residuals = angles[:-1] - same @ angles[:-1] / same.sum(axis=1, keepdims=True)
    freedom = len(same) - len(set(groups[:-1].tolist()))
    squares = (residuals**2).sum(axis=0)
    if given.alike:
        squares = np.maximum(squares, squares.mean() / 4)
    between = (np.maximum(squares - freedom * noise[:-1].mean(), 0) + _ASSUMED**2) / (freedom + 1)
    peers = groups[:-1] == groups[-1]
    between = between * (1 + 1 / peers.sum())
    sampled = z**2 * (noise[-1] + noise[:-1][peers].mean() / peers.sum())
    # With few nights Student's t would excuse anything.
    varied = np.minimum(
        student_point(z, freedom + 1) ** 2 * between, np.maximum(GROSS**2, _GROSS_DEVIATIONS**2 * between)
    )
    angle = abs(angles[-1] - angles[:-1][peers].mean(axis=0))
    return Departure(
        given.shares[:-1][peers].mean(axis=0), angle, angle > np.maximum(np.sqrt(sampled + varied), least)
    )
