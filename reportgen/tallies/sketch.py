"""A sample of a column's distinct values that does not depend on the order of the rows.

It keeps the values with the smallest hashes (a bottom-k sketch), so it follows the values wherever they
crowd: near 0, near 1, or in a narrow band.
"""

from dataclasses import dataclass, replace
from typing import Self

import numpy as np
from numpy.typing import NDArray

from reportgen.tallies.rows import Floats
from reportgen.tallies.sums import Extremes

Hashes = NDArray[np.uint64]

# The multipliers of MurmurHash3's finaliser. Each step can be undone, so a hash stands for its value.
_MULTIPLIERS = (0xFF51AFD7ED558CCD, 0xC4CEB9FE1A85EC53)
_INVERSES = tuple(pow(multiplier, -1, 2**64) for multiplier in reversed(_MULTIPLIERS))
_NO_CEILING = 2**64 - 1


def _mix(bits: Hashes, multipliers: tuple[int, ...]) -> Hashes:
    bits = bits.copy()
    bits ^= bits >> 33
    for multiplier in multipliers:
        bits *= np.uint64(multiplier)
        bits ^= bits >> 33
    return bits


def scrambled(bits: Hashes) -> Hashes:
    return _mix(bits, _MULTIPLIERS)


@dataclass(frozen=True)
class Sketch:
    hashes: Hashes
    """In any order and with repeats, until there are enough to be worth sorting out."""
    seen: int
    extremes: Extremes
    keep_all: int
    """Up to this many values seen, none is dropped."""
    size: int
    """Past that, this many distinct values are kept."""
    ceiling: int = _NO_CEILING

    @classmethod
    def of(cls, values: Floats, keep_all: int, size: int) -> Self:
        return cls.of_each(values[np.newaxis], keep_all, size)[0]

    @classmethod
    def of_each(cls, lines: Floats, keep_all: int, size: int) -> tuple[Self, ...]:
        hashes = scrambled((lines + 0.0).view(np.uint64))  # adding 0.0 turns -0.0 into 0.0
        extremes = map(Extremes, lines.min(axis=1).tolist(), lines.max(axis=1).tolist())
        pairs = zip(hashes, extremes, strict=True)
        return tuple(cls(column, len(column), ends, keep_all, size) for column, ends in pairs)

    def __add__(self, other: Self) -> Self:
        ceiling, seen = min(self.ceiling, other.ceiling), self.seen + other.seen
        hashes = np.concatenate([self._below(ceiling), other._below(ceiling)])
        total = type(self)(hashes, seen, self.extremes + other.extremes, self.keep_all, self.size, ceiling)
        return total._settled() if seen > self.keep_all and len(hashes) > 2 * self.size else total

    def _below(self, ceiling: int) -> Hashes:
        return self.hashes if ceiling == self.ceiling else self.hashes[self.hashes <= ceiling]

    def _settled(self) -> Self:
        """Sorted, distinct, and no more than are to be kept."""
        hashes = np.sort(self.hashes)
        hashes = hashes[np.append(True, hashes[1:] != hashes[:-1])]
        if self.seen > self.keep_all and len(hashes) > self.size:
            return replace(self, hashes=hashes[: self.size].copy(), ceiling=int(hashes[self.size - 1]))
        return replace(self, hashes=hashes)

    def distinct(self) -> float:
        """How many different values occur: exact if all were kept, else judged by the kept hashes' size."""
        final = self._settled()
        kept = len(final.hashes)
        return kept if final.ceiling == _NO_CEILING else (kept - 1) * 2.0**64 / final.ceiling

    def sample(self) -> tuple[Floats, bool]:
        """The values kept, ascending, and whether they are all that occur."""
        final = self._settled()
        return np.sort(_mix(final.hashes, _INVERSES).view(np.float64)), final.ceiling == _NO_CEILING
