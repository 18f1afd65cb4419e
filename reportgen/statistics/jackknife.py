"""How much more an estimate varies because rows come in clusters.

Clusters are dealt into buckets, and the estimate is worked out again without each bucket in turn: the
delete-a-group jackknife (Kott, 2001). It needs nothing from a formula but its value.
"""

import math
from collections.abc import Iterable
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from reportgen.statistics.distributions import student_point
from reportgen.tallies.rows import Floats


@dataclass(frozen=True)
class Jackknife:
    shifts: Floats
    """How the value moves without each bucket: 0 if that has none of its rows, NaN if it is undefined."""
    rows_per_cluster: float
    sizes: Floats | None = None
    """The rows in each bucket."""

    @classmethod
    def combined(cls, terms: Iterable[tuple[float, "Jackknife | None"]]) -> "Jackknife | None":
        """Of a weighted sum of estimates."""
        parts = [(factor, part) for factor, part in terms if part]
        if not parts:
            return None
        lines = np.array([factor * part.shifts for factor, part in parts])
        shifts = lines.sum(axis=0)
        shifts[np.abs(shifts) <= 1e-9 * np.abs(lines).max(axis=0)] = 0  # they cancel, but for rounding
        _, widest = max(parts, key=lambda term: abs(term[0]) * term[1].error)
        return cls(shifts, max(part.rows_per_cluster for _, part in parts), widest.sizes)

    @cached_property
    def _moves(self) -> Floats:
        moves: Floats = self.shifts[self.shifts != 0]
        return moves - moves.sum() / len(moves) if len(moves) > 1 else moves

    @cached_property
    def error(self) -> float:
        """The standard error. NaN where one bucket holds all that defines the value."""
        count = len(self._moves)
        return math.sqrt(float(self._moves @ self._moves) * ((count - 1) / count if count > 1 else 1))

    @cached_property
    def freedom(self) -> float:
        """Satterthwaite's degrees of freedom: few when a few buckets decide the error."""
        count = len(self._moves)
        if not self.error > 0:
            return float(max(len(self.shifts) - 1, 2))
        squares = np.square(self._moves / self.error)
        kurtosis = count * float(squares @ squares) / float(squares.sum()) ** 2
        return max(min(2 * count / max(kurtosis - 1, 1e-9), count - 1), 2.0)

    def reach(self, z: float, independent_error: float = math.inf) -> float:
        """The margin of error at this normal point."""
        return student_point(z, min(self.freedom, self._freedom_by_size(independent_error))) * self.error

    def _freedom_by_size(self, independent_error: float) -> float:
        """Satterthwaite's again, from the variance that each bucket's size leads one to expect.

        The moves alone miss the draws in which the few largest clusters happen to agree.
        """
        sizes = self.sizes
        if sizes is None or not self.error > independent_error > 0:
            return math.inf
        fellows = float(sizes @ sizes / sizes.sum()) - 1
        correlation = min(((self.error / independent_error) ** 2 - 1) / max(fellows, 1e-9), 1)
        variances = sizes * (1 + (sizes - 1) * correlation)
        return max(float(variances.sum() ** 2 / (variances @ variances)) - 1, 2.0)
