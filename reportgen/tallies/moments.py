"""Centred moments that add. Raw power sums would lose the variance of values near 1e9."""

from dataclasses import dataclass
from typing import Self

import numpy as np

from reportgen.tallies.rows import Floats
from reportgen.tallies.sums import Amounts


@dataclass(frozen=True)
class Moments:
    """Several named quantities per row, summed about their weighted means."""

    names: tuple[str, ...]
    rows: float
    weight: float
    means: Floats
    spread: Floats
    """Sum of weight * deviation²."""
    powers: Floats
    """Line k is the sum of weight² * deviation^k, for k up to 4: a mean's uncertainty needs these."""
    products: Floats
    """Sum of weight² * deviation * deviation, for each pair of quantities."""

    @classmethod
    @np.errstate(over="ignore", invalid="ignore")  # a metric that a huge value spoils will say so
    def of(cls, names: tuple[str, ...], values: Floats, amounts: Floats | None) -> Self:
        """`values` has a line per name."""
        rows = weight = squared = None
        if amounts is not None:
            lines = Amounts.of(amounts)
            rows, weight, squared = lines.rows, lines.weight, lines.squared_weight
        totals = [float(values.shape[1] if line is None else line.sum()) for line in (rows, weight, squared)]
        # Measuring from a value that occurs keeps a constant's deviations at exactly 0.
        deviations = values - values[:, :1]
        offset = _total(deviations, weight) / totals[1]
        deviations -= offset[:, np.newaxis]
        squares = deviations * deviations
        scaled = deviations if squared is None else deviations * squared
        products = np.einsum("in,jn->ij", scaled, deviations)
        powers = [
            np.full(len(names), totals[2]),
            scaled.sum(axis=1),
            products.diagonal(),
            np.einsum("in,in->i", scaled, squares),
            np.einsum("in,in->i", squares if squared is None else squares * squared, squares),
        ]
        spread = powers[2] if weight is squared else _total(squares, weight)
        return cls(names, totals[0], totals[1], values[:, 0] + offset, spread, np.stack(powers), products)

    def __add__(self, other: Self) -> Self:
        weight = self.weight + other.weight
        means = self.means + (other.means - self.means) * (other.weight / np.maximum(weight, 1e-300))
        spread, powers, products = (
            a + b for a, b in zip(self._about(means), other._about(means), strict=True)
        )
        return type(self)(self.names, self.rows + other.rows, weight, means, spread, powers, products)

    def _about(self, centre: Floats) -> tuple[Floats, Floats, Floats]:
        shift, powers = self.means - centre, self.powers.copy()
        mixed = shift[:, np.newaxis] * (powers[1] + shift * powers[0] / 2)
        for lowest in range(4):  # the binomial theorem, by Pascal's triangle
            powers[lowest + 1 :] += shift * powers[lowest:-1]
        return self.spread + self.weight * shift**2, powers, self.products + mixed + mixed.swapaxes(0, 1)

    def mean(self, name: str) -> float:
        return float(self.means[self.names.index(name)])

    def variance(self, name: str) -> float:
        """Of the quantity itself, not of its mean."""
        return float(self.spread[self.names.index(name)] / self.weight)

    @property
    def effective_rows(self) -> float:
        """Kish's effective sample size."""
        return float(self.weight**2 / self.powers[0, 0])


def _total(values: Floats, weight: Floats | None) -> Floats:
    total: Floats = values.sum(axis=1) if weight is None else np.einsum("in,n->i", values, weight)
    return total
