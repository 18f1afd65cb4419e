"""A confusion matrix, and the uncertainty of any formula of its margins."""

import math
from collections.abc import Callable
from dataclasses import dataclass
from functools import cache, cached_property, partial
from typing import Any, Self

import numpy as np
from numpy.typing import NDArray

from reportgen.statistics.distributions import normal_p, quantile
from reportgen.statistics.estimate import Estimate, Interval
from reportgen.statistics.intervals import share_limits, typical_weight
from reportgen.tallies.rows import Floats, Indexes
from reportgen.tallies.sums import Amounts, Counts

_DRAWS = 4000


@dataclass(frozen=True)
class Margins:
    """Per class, along the last axis: its rows found, its rows missed, and other rows taken for it."""

    hit: NDArray[Any]
    missed: NDArray[Any]
    false: NDArray[Any]

    def sum(self, values: NDArray[Any]) -> Any:
        """Over the classes. Formulas must use this, and never inside another sum.

        Slopes are found by giving the margins a tiny imaginary part. Leaving that part unsummed yields the
        slope for every class in one evaluation.
        """
        return values.real.sum() + 1j * values.imag if values.dtype.kind == "c" else values.sum(axis=-1)

    def _of_class(self, values: NDArray[Any], label: int) -> Any:
        """Of two."""
        return self.sum(values * (1 - label, label)) if values.dtype.kind == "c" else values.T[label]

    @cached_property
    def actual(self) -> NDArray[Any]:
        return np.asarray(self.hit + self.missed)

    @cached_property
    def predicted(self) -> NDArray[Any]:
        return np.asarray(self.hit + self.false)

    @property
    def tp(self) -> Any:
        return self._of_class(self.hit, 1)

    @property
    def tn(self) -> Any:
        return self._of_class(self.hit, 0)

    @property
    def fn(self) -> Any:
        return self._of_class(self.missed, 1)

    @property
    def fp(self) -> Any:
        return self._of_class(self.missed, 0)

    def plus(self, other: Self, times: float = 1.0) -> Self:
        return type(self)(*(a + times * b for a, b in zip(self.parts, other.parts, strict=True)))

    @property
    def parts(self) -> tuple[NDArray[Any], ...]:
        return self.hit, self.missed, self.false


Formula = Callable[[Margins], Any]


def slopes(formula: Formula, margins: Margins) -> Margins:
    """The formula's derivative by each margin (the complex-step method, exact to rounding)."""
    step = float(margins.actual.sum()) * 1e-30
    nudged = (
        Margins(*(part + (1j * step if index == which else 0j) for index, part in enumerate(margins.parts)))
        for which in range(3)
    )
    return Margins(*(formula(one).imag / step for one in nudged))


@dataclass(frozen=True)
class Matrix:
    """The cells that are not empty. With two classes, class 1 is the positive."""

    classes: int
    true: Indexes
    predicted: Indexes
    cells: Amounts

    @classmethod
    def of(cls, counts: Counts, classes: int) -> Self:
        keys, sums = counts.used()
        return cls(classes, keys // classes, keys % classes, Amounts.of(sums))

    @classmethod
    def binary(cls, sums: Floats) -> Self:
        """From columns TN, FP, FN, TP."""
        return cls.of(Counts(sums), 2)

    def _margins(self, line: Floats) -> Margins:
        right = self.true == self.predicted
        wrong = np.where(right, 0, line)
        parts = ((self.true, line - wrong), (self.true, wrong), (self.predicted, wrong))
        return Margins(*(np.bincount(index, amount, self.classes) for index, amount in parts))

    @cached_property
    def rows(self) -> Margins:
        return self._margins(self.cells.rows)

    @cached_property
    def weight(self) -> Margins:
        return self._margins(self.cells.weight)

    @cached_property
    def squared(self) -> Margins:
        return self._margins(self.cells.squared_weight)

    @cached_property
    def present(self) -> NDArray[np.bool_]:
        """The classes that occur in the truth."""
        return self.rows.actual > 0

    @cached_property
    def shares(self) -> Floats:
        return np.asarray(self.weight.actual / self.weight.actual.sum())

    @cached_property
    def units(self) -> Floats:
        """The typical weight of a row of each class."""
        weight, squared = self.weight.actual, self.squared.actual
        overall = float(squared.sum() / weight.sum())
        classes = zip(self.rows.actual.tolist(), weight.tolist(), squared.tolist(), strict=True)
        return np.array([typical_weight(n, w, s, overall) for n, w, s in classes])

    @cached_property
    def unseen(self) -> tuple[Margins, Margins]:
        """Weight and squared weight of imagined rows, right and wrong, that stand in for empty cells."""
        counted = self.present if self.classes > 2 else np.ones(2)

        def margins(line: Floats) -> Margins:
            line = line * counted * 2 / max(counted.sum(), 2)
            return Margins(line, line, (line.sum() - line) * counted / max(counted.sum() - 1, 1))

        return margins(self.units), margins(self.units**2)

    @cached_property
    def padded(self) -> tuple[Margins, Margins]:
        """Weight and squared weight, the imagined rows included."""
        return self.weight.plus(self.unseen[0]), self.squared.plus(self.unseen[1])

    @cached_property
    def stretch(self) -> float:
        """Widens a range that averages many small classes, whose own variances are each measured too low."""
        inverse_rows = np.sort(self.units[self.present] / self.weight.actual[self.present])
        return math.sqrt(1 + 2.5 * max(1 - 2 / len(inverse_rows), 0) * min(quantile(inverse_rows, 0.5), 0.2))

    def one_against_rest(self, label: int) -> "Matrix":
        lines = []
        for margins in (self.rows, self.weight, self.squared):
            tp, fn, fp = (part[label] for part in margins.parts)
            lines.append([max(margins.actual.sum() - tp - fn - fp, 0), fp, fn, tp])
        return Matrix.binary(np.array(lines))

    def share(self, hits: Formula, misses: Formula, baseline: float | None = None) -> Estimate:
        """hits / (hits + misses), each a sum of margins."""
        weight, squared = self.padded
        units = (float(part(squared) / part(weight)) for part in (hits, misses))
        limits = share_limits(float(hits(self.weight)), float(misses(self.weight)), *units)

        def formula(margins: Margins) -> Any:
            return hits(margins) / (hits(margins) + misses(margins))

        return Estimate(float(formula(self.weight)), limits, baseline, formula=formula)

    def smooth(self, formula: Formula, baseline: float | None = None) -> Estimate:
        """Any other formula: by Dirichlet draws for two classes, and by the delta method for more."""
        value = float(formula(self.weight))
        if self.classes > 2:
            spread = cache(partial(self._linearised, formula))
            return Estimate(value, lambda z: _about(value, *spread(), z), baseline, formula=formula)
        drawn = cache(lambda: np.sort(formula(self._draws)))
        return Estimate(value, lambda z: _of_draws(value, drawn(), z), baseline, formula=formula)

    @cached_property
    def _draws(self) -> Margins:
        weight, squared = self.weight.plus(self.unseen[0], 0.5), self.squared.plus(self.unseen[1], 0.5)
        amount = np.concatenate([weight.hit, weight.missed])
        unit = np.concatenate([squared.hit, squared.missed]) / amount
        cells = np.random.default_rng(0).gamma(np.round(amount / unit, 6).clip(min=1e-6), unit, (_DRAWS, 4))
        # Column order makes sums over the two classes several times faster.
        return Margins(*map(np.asfortranarray, (cells[:, :2], cells[:, 2:], cells[:, :1:-1])))

    def _linearised(self, formula: Formula) -> tuple[float, float]:
        """The value with the imagined rows, and the standard error."""
        padded = self.padded[0]
        slope = slopes(formula, padded)
        imagined = sum(float(s**2 @ u) for s, u in zip(slope.parts, self.unseen[1].parts, strict=True))
        variance = float(self.influence(slope) ** 2 @ self.cells.squared_weight) + imagined
        return float(formula(padded)), self.stretch * math.sqrt(variance)

    def influence(self, slope: Margins) -> Floats:
        """How much a unit of weight in each cell moves the formula that has these slopes."""
        wrong = slope.missed[self.true] + slope.false[self.predicted]
        return np.where(self.true == self.predicted, slope.hit[self.true], wrong)


def _of_draws(value: float, ascending: Floats, z: float) -> Interval:
    # The draws say little about a farther tail, so from there on the margins grow in step with z.
    tail, beyond = normal_p(min(z, 3)) / 2, max(z / 3 - 1, 0)
    low, high = quantile(ascending, tail), quantile(ascending, 1 - tail)
    return low - beyond * abs(value - low), high + beyond * abs(high - value)


def _about(value: float, centre: float, error: float, z: float) -> Interval:
    return min(value, centre) - z * error, max(value, centre) + z * error
