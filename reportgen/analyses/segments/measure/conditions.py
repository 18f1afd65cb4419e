"""What may be asked of a feature: its values fall into bins, and a condition takes some of the bins."""

import math
from abc import ABC, abstractmethod
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import reduce
from itertools import combinations, pairwise
from operator import and_

import numpy as np

from reportgen.analyses.segments.record import Among, Between, Condition, Missing
from reportgen.tallies.rows import Categories, Feature, Floats, Indexes, Mask

_WINDOWS = (0.005, 0.015, 0.035, *np.linspace(0.075, 0.925, 18), 0.965, 0.985, 0.995)
"""Quantiles. The roundest number between two neighbours is an edge."""

_MOST_CATEGORIES = 100

_MOST_NAMED = 4
"""In one condition."""

_MOST_STRATA = 8


def meets(features: Mapping[str, Feature], conditions: Sequence[Condition]) -> Mask:
    return reduce(and_, (_meets(features[condition.column], condition) for condition in conditions))


def _meets(values: Feature, condition: Condition) -> Mask:
    if isinstance(values, Categories):
        names = condition.values if isinstance(condition, Among) else [""]
        return np.array([name in names for name in values.names])[values.codes]
    if isinstance(condition, Between):
        low = -math.inf if condition.low is None else condition.low
        high = math.inf if condition.high is None else condition.high
        return (values >= low) & (values < high)
    if isinstance(condition, Among):
        return np.isin(values, [float(value) for value in condition.values])
    return np.isnan(values)


@dataclass(frozen=True)
class Choices:
    """The conditions on one feature, the plainest form first."""

    bins: Floats
    """A line for each condition, with 1 for the bins that it takes."""
    cost: Floats
    """The log of the number of conditions of its form: how much better it may look by chance alone."""

    @classmethod
    def of(cls, size: int, forms: Sequence[tuple[Sequence[Sequence[int]], int]]) -> "Choices":
        """Each form is some lists of bins, and the number of lists from which they were picked."""
        lines = [(taken, math.log(among)) for lists, among in forms for taken in lists]
        bins = np.zeros((len(lines), size))
        for line, (taken, _) in zip(bins, lines, strict=True):
            line[list(taken)] = 1
        return cls(bins, np.array([cost for _, cost in lines]))


@dataclass(frozen=True)
class Binned(ABC):
    """A feature of the searched rows. The last bin holds those that lack it."""

    column: str
    codes: Indexes
    size: int

    @abstractmethod
    def choices(self, standing: Floats) -> Choices:
        """`standing` says how far each bin stands out."""

    @abstractmethod
    def wider(self, bins: Mask) -> list[Mask]:
        """The conditions that say one thing less."""

    @abstractmethod
    def strata(self, bins: Mask) -> Indexes:
        """Each row's part, when the whole feature is cut about as finely as this condition cuts it."""

    @abstractmethod
    def _condition(self, places: Indexes) -> Condition: ...

    def condition(self, bins: Mask) -> Condition:
        if bins[-1]:
            return Missing(column=self.column, missing=True)
        return self._condition(np.flatnonzero(bins))


@dataclass(frozen=True)
class Ranges(Binned):
    edges: Floats
    lone: Mapping[int, float]
    """For a feature of few values, the bins that hold only one."""

    def choices(self, standing: Floats) -> Choices:
        last = self.size - 1
        open_ended = [side for cut in range(1, last) for side in (range(cut), range(cut, last))]
        bands = [range(*ends) for ends in combinations(range(1, last), 2)]
        return Choices.of(self.size, [(form, len(form)) for form in (open_ended, bands, [[last]])])

    def wider(self, bins: Mask) -> list[Mask]:
        if bins[0] or bins[-2:].any():
            return []
        places, taken = np.arange(self.size), np.flatnonzero(bins)
        return [places <= taken[-1], (taken[0] <= places) & (places < self.size - 1)]

    def strata(self, bins: Mask) -> Indexes:
        if bins[-1]:
            return bins[self.codes].astype(np.intp)
        rows = np.bincount(self.codes, minlength=self.size)
        width = max(rows[bins].sum(), rows.sum() / _MOST_STRATA)
        # Counted outwards from the condition's own edges.
        middles, start = rows.cumsum() - rows / 2, rows[: bins.argmax()].sum()
        parts = np.floor((middles - start) / width).astype(np.intp) + _MOST_STRATA + 1
        parts[-1] = 0
        return np.asarray(parts[self.codes])

    def _condition(self, places: Indexes) -> Condition:
        first, last = int(places[0]), int(places[-1])
        if first == last and first in self.lone:
            return Among(column=self.column, values=[repr(self.lone[first]).removesuffix(".0")])
        limits = [None, *self.edges.tolist(), None]
        return Between(column=self.column, low=limits[first], high=limits[last + 1])


@dataclass(frozen=True)
class Names(Binned):
    """The commonest first. The last bin but one holds all the rare ones, and no condition takes it."""

    names: tuple[str, ...]

    def choices(self, standing: Floats) -> Choices:
        count = len(self.names)
        worst = np.argsort(-standing[:count], kind="stable").tolist()
        singles = [[place] for place in (*range(count), self.size - 1)]
        sets = [([worst[:n]], math.comb(count, n)) for n in range(2, min(_MOST_NAMED + 1, count))]
        return Choices.of(self.size, [(singles, len(singles)), *sets])

    def wider(self, bins: Mask) -> list[Mask]:
        return []

    def strata(self, bins: Mask) -> Indexes:
        return np.minimum(self.codes, _MOST_STRATA)

    def _condition(self, places: Indexes) -> Condition:
        return Among(column=self.column, values=sorted(self.names[place] for place in places))


def binned(column: str, values: Feature, fewest: int) -> Binned:
    """A category of under `fewest` rows is rare."""
    if isinstance(values, Categories):
        totals = {name: rows for name, rows in values.totals().items() if name and rows >= fewest}
        names = sorted(totals, key=lambda name: (-totals[name], name))[:_MOST_CATEGORIES]
        places = {name: place for place, name in enumerate(names)} | {"": len(names) + 1}
        codes = np.array([places.get(name, len(names)) for name in values.names])[values.codes]
        return Names(column, codes, len(names) + 2, tuple(names))
    known = np.sort(values[~np.isnan(values)]) + 0.0
    edges, distinct = round_cuts(known), np.unique(known)
    codes = np.where(np.isnan(values), len(edges) + 1, edges.searchsorted(values, "right"))
    bins = edges.searchsorted(distinct, "right").tolist() if len(distinct) < len(_WINDOWS) else []
    lone = {place: float(distinct[at]) for at, place in enumerate(bins) if bins.count(place) == 1}
    return Ranges(column, codes, len(edges) + 2, edges, lone)


def round_cuts(ascending: Floats) -> Floats:
    """Round numbers that cut the values about every 5%, more finely at the ends, and around common values."""
    if not len(ascending):
        return ascending
    cuts = []
    for low, high in pairwise(np.quantile(ascending, _WINDOWS, method="lower").tolist()):
        below, above = ascending.searchsorted(low, "left") - 1, ascending.searchsorted(high, "right")
        if low < high:
            cuts.append(roundest(low, high))
            continue
        if below >= 0:
            cuts.append(roundest(float(ascending[below]), low))
        if above < len(ascending):
            cuts.append(roundest(high, float(ascending[above])))
    ordered = np.unique(cuts)
    return ordered[np.unique(ascending.searchsorted(ordered), return_index=True)[1]]


def roundest(above: float, at_most: float) -> float:
    """A multiple of as large a step as can be, of 1 or 5 times a power of ten."""
    top = math.floor(math.log10(max(abs(above), abs(at_most))))
    for power in range(top + 1, max(top - 15, -300), -1):
        for step in (5, 1):
            multiple = math.floor(round(at_most / (step * 10.0**power), 9))
            if above < (value := float(f"{multiple * step}e{power}")) <= at_most:
                return value
    return at_most
