"""The range of a sum of absolute gaps. Noise alone opens gaps, so such a sum runs high."""

from dataclasses import dataclass, replace
from functools import lru_cache
from typing import Self

import numpy as np

from reportgen.statistics.distributions import Z95, normal_p, quantile
from reportgen.tallies.rows import Floats

_DRAWS = 1000


@lru_cache(16)
def _normal_draws(columns: int) -> Floats:
    return np.random.default_rng(0).standard_normal((_DRAWS, columns))


@dataclass(frozen=True)
class Gaps:
    signed: Floats
    errors: Floats
    """Standard errors. That of a gap without rows is 0."""
    outcomes: Floats
    """The rows with each outcome."""
    loadings: Floats | None = None
    """A column for each gap, whose products are their correlations. None if they are independent."""

    @property
    def total(self) -> float:
        return float(np.abs(self.signed).sum())

    def limits(self, z: float) -> tuple[float, float]:
        """Simulates how much noise adds to the total, about gaps that are shrunk by that noise."""
        filled = self.errors > 0
        signed, errors = self.signed[filled], self.errors[filled]
        loadings = np.diag(errors)
        if self.loadings is not None:
            loadings = self.loadings[:, filled] * np.copysign(errors, signed)
        noise = _normal_draws(len(loadings)) @ loadings * max(z / Z95, 1)
        shrunk = np.maximum(np.abs(signed) - z * errors, 0)
        excess = quantile(
            np.sort(np.abs(shrunk + noise).sum(axis=1) - shrunk.sum()), 1 - normal_p(min(z, Z95)) / 2
        )
        error = max(np.linalg.norm(errors), np.linalg.norm(loadings.sum(axis=1)))
        return self.total - excess, self.total + z * float(error)

    def in_clusters(self, shifts: Floats, widenings: Floats) -> Self:
        """`shifts` has a line for each bucket: how the gaps move without it.

        A gap whose few clusters happen to agree looks independent, so none is widened less than most.
        """
        moves = shifts - shifts.mean(axis=0)
        sizes, typical = np.linalg.norm(moves, axis=0), np.median(widenings[self.errors > 0])
        errors = self.errors * np.maximum(widenings, typical)
        return replace(self, errors=errors, loadings=moves / np.where(sizes > 0, sizes, 1))
