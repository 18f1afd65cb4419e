"""Some rows of a batch, several batches as one, and rows dealt at random."""

from collections.abc import Mapping, Sequence
from dataclasses import is_dataclass, replace
from typing import Any

import numpy as np

from reportgen.tallies.rows import Batch, Categories, Indexes
from reportgen.tallies.sketch import Hashes, scrambled


def taken(batch: Batch, rows: Indexes) -> Batch:
    """These rows of all that a batch carries."""

    def take(part: Any) -> Any:
        if isinstance(part, np.ndarray | Categories):
            return part[rows]
        if isinstance(part, tuple):
            return tuple(map(take, part))
        if isinstance(part, Mapping):
            return {name: take(values) for name, values in part.items()}
        return (
            replace(part, **take(vars(part))) if is_dataclass(part) and not isinstance(part, type) else part
        )

    return replace(batch, **take(vars(batch)))


def joined(batches: Sequence[Batch]) -> Batch:
    """The rows of batches with one plan, in turn."""

    def join(parts: Sequence[Any]) -> Any:
        first = parts[0]
        if isinstance(first, np.ndarray):
            return np.concatenate(parts)
        if isinstance(first, Categories):
            return Categories.joined(parts)
        if isinstance(first, tuple):
            return tuple(map(join, zip(*parts, strict=True)))
        if isinstance(first, Mapping):
            return {name: join([part[name] for part in parts]) for name in first}
        return None if first is None else replace(first, **join(list(map(vars, parts))))

    return replace(batches[0], **join(list(map(vars, batches))))


def dealt(batch: Batch, hands: int) -> tuple[Batch, Indexes]:
    """The same rows, and for each line one of so many hands at random.

    A hash of a row's values decides, so the order of the rows cannot. Equal rows are dealt one by one,
    whether they are written out or counted, and come back as one counted line for each hand.
    """
    keys = _digests(batch)
    ordered = np.sort(keys)
    if batch.count is None and (ordered[1:] != ordered[:-1]).all():
        return batch, (keys % np.uint64(hands)).astype(np.intp)
    distinct, first, places = np.unique(keys, return_index=True, return_inverse=True)
    rows = np.bincount(places, batch.count).astype(np.int64)
    alone, equal = np.flatnonzero(rows == 1), np.flatnonzero(rows > 1)
    random = np.random.default_rng(int(distinct[equal].sum()))
    shares = random.multinomial(rows[equal], np.full(hands, 1 / hands))
    lines, their_hands = shares.nonzero()
    counted = replace(
        taken(batch, first[np.r_[alone, equal[lines]]]),
        count=np.r_[np.ones(len(alone)), shares[lines, their_hands]],
    )
    return counted, np.r_[(distinct[alone] % np.uint64(hands)).astype(np.intp), their_hands]


def _digests(batch: Batch) -> Hashes:
    said = [part for out in batch.outputs for part in (out.label, out.score, *(out.bounds or ()))]
    further = (batch.columns[role] for role in sorted(batch.columns))
    keys = np.zeros(len(batch.truth), np.uint64)
    for column in (batch.truth, batch.weight, *said, *batch.slices, *further):
        if column is not None:
            bits = (np.asarray(column, np.float64).reshape(len(keys), -1) + 0.0).view(np.uint64)
            if bits.shape[1] > 1:
                factors = scrambled(np.arange(1, bits.shape[1] + 1, dtype=np.uint64)) | np.uint64(1)
                bits = np.einsum("rc,c->r", bits ^ (bits >> np.uint64(32)), factors)
            keys = scrambled((keys ^ bits.ravel()) + np.uint64(1))
    return keys
