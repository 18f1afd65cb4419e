"""A digest of the values that are evaluated, whatever the format, the spelling or the split into batches."""

import hashlib
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from reportgen.loading.coding import Coded
from reportgen.loading.labels import key
from reportgen.loading.parsing import Parsed
from reportgen.loading.roles import Roles

Words = NDArray[np.uint64]

_MODULUS = 2**64
_GOLDEN = 0x9E3779B97F4A7C15  # the odd multiplier of Fibonacci hashing


@dataclass(frozen=True)
class Fingerprint:
    """The sum of the rows' hashes.

    Where there are only labels, each hash is weighted by its position. Otherwise two nights with the same
    confusion matrix, which is no rare event, would look like the same file.
    """

    digest: int = 0
    positions: int = 0

    def __add__(self, other: "Fingerprint") -> "Fingerprint":
        digest = self.digest + pow(_GOLDEN, self.positions, _MODULUS) * other.digest
        return Fingerprint(digest % _MODULUS, self.positions + other.positions)

    def __str__(self) -> str:
        return f"{_word(str(self.digest)):016x}"


def fingerprint(parsed: Parsed, roles: Roles) -> Fingerprint:
    numbers = [values for name, values in parsed.numbers.items() if name != roles.count]
    hashes = np.zeros(parsed.rows, np.uint64)
    for column in (*parsed.labels.values(), *numbers, *parsed.slices.values()):
        _mix(hashes, _words(column))
    for shares in parsed.shares.values():
        factors = np.array([_word(key(label)) | 1 for label in shares.classes], np.uint64)
        words = shares.matrix.view(np.uint64)
        _mix(hashes, (words ^ (words >> np.uint64(32))) @ factors)
    if roles.count:
        hashes *= parsed.numbers[roles.count].astype(np.uint64)
    if numbers or parsed.shares:
        return Fingerprint(int(hashes.sum()))
    return Fingerprint(int(hashes @ np.full(parsed.rows, _GOLDEN, np.uint64).cumprod()), parsed.rows)


def _words(column: Coded | NDArray[np.float64]) -> Words:
    if isinstance(column, Coded):
        words: Words = np.array([_word(key(value)) for value in column.values], np.uint64)[column.codes]
        return words
    return column.view(np.uint64)


def _mix(hashes: Words, words: Words) -> None:
    hashes ^= words
    hashes *= np.uint64(_GOLDEN)
    hashes ^= hashes >> np.uint64(32)


def _word(text: str) -> int:
    return int.from_bytes(hashlib.blake2b(text.encode(), digest_size=8).digest())
