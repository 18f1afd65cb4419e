"""How often stacked models are noticed, and how often a look-alike is taken for them."""

import sys
import zlib
from collections import Counter
from functools import partial

import numpy as np

from reportgen.loading import open_dataset
from reportgen.options.validation import parse_options

SIZES = (20, 100, 1_000)


def table(random, rows, *, same, rate=0.3, ids=None, order=lambda random, truth: np.arange(len(truth))):
    """Three values of `model`, each with so many rows, on the `same` cases or on its own."""
    shared = random.random(rows) < rate
    parts = []
    for _ in range(3):
        truth = shared if same else random.random(rows) < rate
        places = order(random, truth)
        parts.append(
            (truth[places], places if same or ids == "index" else random.integers(0, 20 * rows, rows))
        )
    truth, cases = map(np.concatenate, zip(*parts, strict=True))
    columns = {"y_true": truth, "y_score": random.random(3 * rows), "model": np.repeat([*"abc"], rows)}
    return columns | ({ids: cases} if ids else {})


def shuffled(random, truth):
    return random.permutation(len(truth))


STACKED = {
    "In one order": partial(table, same=True),
    "In one order, 5% positive": partial(table, same=True, rate=0.05),
    "In any order, with ids": partial(table, same=True, ids="case_id", order=shuffled),
    "In any order, without": partial(table, same=True, order=shuffled),
}
APART = {
    "Versions in a production log": partial(table, same=False, ids="user_id"),
    "The same, 5% positive": partial(table, same=False, ids="user_id", rate=0.05),
    "Folds, each numbered from 0": partial(table, same=False, ids="index"),
}


def read_as(shape, random, rows):
    with open_dataset((STACKED | APART)[shape](random, rows), parse_options({})) as dataset:
        if len(dataset.plan.models) > 1:
            return "paired"
        return "doubted" if dataset.source.doubts else "pooled"


def main(draws):
    print(f"Paired (and doubted), in {draws} draws of {SIZES} rows for each model.")
    for shape in STACKED | APART:
        random = np.random.default_rng(zlib.crc32(shape.encode()))
        counts = [Counter(read_as(shape, random, rows) for _ in range(draws)) for rows in SIZES]
        cells = (f"{own['paired'] / draws:.0%} ({own['doubted'] / draws:.0%})" for own in counts)
        print(f"| {shape} | {' | '.join(cells)} |", flush=True)


if __name__ == "__main__":
    main(int(sys.argv[1]) if sys.argv[1:] else 100)
