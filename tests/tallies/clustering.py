"""Clusters for the rows of `tests.arrays`."""

from dataclasses import replace

import numpy as np
import polars as pl

from reportgen.tallies.rows import InMemory


def with_clusters(rows, members):
    """`members` gives each row's cluster, in the order of the batches."""
    ends = np.cumsum([len(batch.truth) for batch in rows.batches])[:-1]
    keys = np.split(pl.Series(members).hash().to_numpy(), ends)
    batches = [replace(b, columns={"cluster": own}) for b, own in zip(rows.batches, keys, strict=True)]
    return InMemory(replace(rows.plan, columns=frozenset({"cluster"})), batches)
