"""Averages over all groups but one. There is one for each of hundreds of groups, so arrays do the work."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import replace
from functools import cached_property, lru_cache

import numpy as np

from reportgen.statistics.estimate import Estimate, Interval
from reportgen.statistics.intervals import Parametric, evened
from reportgen.statistics.jackknife import Jackknife
from reportgen.tallies.rows import Floats, Indexes


class Strata:
    """For each group and label, an estimate and its weight. Their limits must be `Parametric`."""

    def __init__(self, groups: Sequence[Mapping[int, tuple[Estimate, float]]]) -> None:
        places = sorted((label, at) for at, group in enumerate(groups) for label in group)
        self._labels, self._groups = np.array(places, np.intp).reshape(-1, 2).T
        self._estimates = [groups[at][label][0] for label, at in places]
        self._weights = np.array([groups[at][label][1] for label, at in places])
        self._values = np.array([estimate.value for estimate in self._estimates])
        self._jackknives = [estimate.jackknife for estimate in self._estimates if estimate.jackknife]
        self._errors = np.array([e.jackknife.error if e.jackknife else 0.0 for e in self._estimates])
        self._shifts = np.array([jackknife.shifts for jackknife in self._jackknives])
        self._margins = lru_cache(4)(self._margins_at)

    @cached_property
    def _families(self) -> list[tuple[Indexes, Parametric]]:
        """The limits that share a function, with their parameters as arrays."""
        places: dict[object, list[tuple[int, Parametric]]] = {}
        for place, estimate in enumerate(self._estimates):
            assert isinstance(estimate.limits, Parametric)
            places.setdefault(estimate.limits.function, []).append((place, estimate.limits))
        return [
            (
                np.array([place for place, _ in family]),
                replace(family[0][1], parameters=tuple(np.array([one.parameters for _, one in family]).T)),
            )
            for family in places.values()
        ]

    def _margins_at(self, z: float) -> Floats:
        """Below and above each value."""
        margins = np.empty((2, len(self._values)))
        for places, limits in self._families:
            low, high = limits(z)
            margins[:, places] = self._values[places] - low, high - self._values[places]
        return np.maximum(margins, 0)

    def averages(self, labels: Iterable[int], without: int | None = None) -> dict[int, Estimate]:
        """For each of these labels that another group has, the weighted `average` of their estimates.

        A group that has the label in one cluster only has no range, and is left out if others have one.
        """
        chosen = np.isin(self._labels, list(labels)) & (self._groups != without)
        if (lacks_range := np.isnan(self._errors)).any():
            chosen &= ~lacks_range | ~np.isin(self._labels, self._labels[chosen & ~lacks_range])
        used = np.flatnonzero(chosen)
        if not len(used):
            return {}
        found, starts, sizes = np.unique(self._labels[used], return_index=True, return_counts=True)
        shares = self._weights[used] / np.add.reduceat(self._weights[used], starts).repeat(sizes)
        values = np.add.reduceat(shares * self._values[used], starts).tolist()

        @lru_cache(4)
        def reaches(z: float) -> list[list[float]]:
            squares = (self._margins(z).take(used, axis=1) * shares) ** 2
            below, above = np.add.reduceat(squares, starts, axis=1)
            return list(np.sqrt([below, above, np.maximum.reduceat(squares.sum(axis=0), starts)]).T.tolist())

        def estimate(place: int, jackknife: Jackknife | None) -> Estimate:
            def limits(z: float) -> Interval:
                below, above = evened(*reaches(z)[place])
                return values[place] - below, values[place] + above

            return Estimate(values[place], limits, jackknife=jackknife)

        jackknives = self._combined(used, shares, starts, sizes) if self._jackknives else [None] * len(found)
        return {label: estimate(place, jackknives[place]) for place, label in enumerate(found.tolist())}

    def _combined(self, used: Indexes, shares: Floats, starts: Indexes, sizes: Indexes) -> list[Jackknife]:
        """As `Jackknife.combined`, for each label."""
        shifts = np.add.reduceat(shares[:, np.newaxis] * self._shifts[used], starts)
        errors = np.nan_to_num(shares * self._errors[used])
        widest = np.flatnonzero(errors == np.maximum.reduceat(errors, starts).repeat(sizes))
        jackknives = (self._jackknives[place] for place in used[widest[widest.searchsorted(starts)]].tolist())
        return [
            Jackknife(own, one.rows_per_cluster, one.sizes)
            for own, one in zip(shifts, jackknives, strict=True)
        ]
