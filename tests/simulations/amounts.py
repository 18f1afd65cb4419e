"""How often many different whole numbers are taken for a regression: amounts should be, and codes never."""

import sys
import zlib
from collections import Counter
from functools import partial

import numpy as np

from reportgen.errors import InputError
from reportgen.loading import open_dataset
from reportgen.options.validation import parse_options

SIZES = (30, 100, 1_000, 10_000)


def amounts(random, rows, written, fit=0.85):
    """`fit` is the correlation between the model and the truth."""
    signal = fit * random.normal(size=rows)
    return written(signal + random.normal(0, np.sqrt(1 - fit**2), rows)), written(signal)


def prices(z, step=1):
    return step * np.round(np.exp(12 + 0.5 * z) / step)


def codes(random, rows, number, right, sparse=False, related=0.0, skew=0.0):
    """A `related` share of the mistakes stay within a family of ten codes, as in a catalogue."""
    names = np.sort(random.choice(90_000, number, replace=False)) + 10_000 if sparse else np.arange(number)
    shares = random.permutation(np.arange(1, number + 1) ** -skew)
    true, other = random.choice(number, (2, rows), p=shares / shares.sum())
    sibling = np.minimum(true // 10 * 10 + random.integers(0, 10, rows), number - 1)
    wrong = np.where(random.random(rows) < related, sibling, other)
    return names[true], names[np.where(random.random(rows) < right, true, wrong)]


AMOUNTS = {
    "Prices": partial(amounts, written=prices),
    "Prices in round thousands": partial(amounts, written=partial(prices, step=5_000)),
    "Ages": partial(amounts, written=lambda z: np.clip(np.round(40 + 15 * z), 1, 99)),
    "Claims, mostly 0": partial(amounts, written=lambda z: np.where(z > 0.5, prices(z), 0), fit=0.95),
    "Prices, by a weak model": partial(amounts, written=prices, fit=0.4),
}
CODES = {
    "30 classes, 70% right": partial(codes, number=30, right=0.7),
    "100 classes, by guessing": partial(codes, number=100, right=0),
    "1,000 classes, 10% right": partial(codes, number=1_000, right=0.1),
    "Product codes, a few common": partial(codes, number=300, right=0.5, sparse=True, skew=1.2),
    "Codes in families, 60% right": partial(codes, number=200, right=0.6, sparse=True, related=0.9),
    "Codes in families, 20% right": partial(codes, number=200, right=0.2, sparse=True, related=0.7),
    "The same, numbered from 0": partial(codes, number=200, right=0.2, related=0.7),
}


def read_as(shape, random, rows):
    true, said = (own.astype(int) for own in shape(random, rows))
    try:
        with open_dataset({"y_true": true, "y_pred": said}, parse_options({})) as dataset:
            return dataset.plan.task.name
    except InputError:
        return "asked"


def rates(name, rows, draws):
    random = np.random.default_rng([zlib.crc32(name.encode()), rows])
    return Counter(read_as((AMOUNTS | CODES)[name], random, rows) for _ in range(draws))


def main(draws):
    print(f"Taken for a regression (for classes) in {draws} draws of {SIZES} rows. The rest are asked about.")
    for name in AMOUNTS | CODES:
        counts = [rates(name, rows, draws) for rows in SIZES]
        cells = (f"{own['regression'] / draws:.0%} ({own['multiclass'] / draws:.0%})" for own in counts)
        print(f"| {name} | {' | '.join(cells)} |", flush=True)


if __name__ == "__main__":
    main(int(sys.argv[1]) if sys.argv[1:] else 100)
