"""How often a code for "no mark" is doubted among marks, and how often a real mark is taken for one."""

import sys
import zlib

import numpy as np

from reportgen.loading import open_dataset
from reportgen.options.validation import parse_options

SIZES = (30, 100, 1_000)
SCALES = {
    "1 to 10": lambda random, rows: random.binomial(9, 0.7, rows) + 1,
    "0 to 5": lambda random, rows: random.binomial(5, 0.6, rows),
    "0 to 100": lambda random, rows: np.round(100 * random.beta(2, 2, rows)),
    "Fractions": lambda random, rows: random.beta(2, 2, rows).round(2),
    "Milliseconds": lambda random, rows: np.round(random.lognormal(3, 0.7, rows)),
    "Pass or fail": lambda random, rows: random.integers(0, 2, rows),
    "Win, tie or loss": lambda random, rows: random.integers(-1, 2, rows),
    "-3 to 3, mostly good": lambda random, rows: random.binomial(6, 0.75, rows) - 3,
}


def is_doubted(marks):
    with open_dataset({"mark": marks}, parse_options({"grade": "mark"})) as dataset:
        return bool(dataset.source.doubts)


def main(draws):
    print(f"Doubted when clean / with one -1, in {draws} draws of {SIZES} rows.")
    for name, scale in SCALES.items():
        random, cells = np.random.default_rng(zlib.crc32(name.encode())), []
        for rows in SIZES:
            drawn = [scale(random, rows) for _ in range(draws)]
            clean, marked = (np.mean([is_doubted(np.r_[own, more]) for own in drawn]) for more in ([], [-1]))
            cells.append(f"{clean:.0%} / {marked:.0%}")
        print(f"| {name} | {' | '.join(cells)} |", flush=True)


if __name__ == "__main__":
    main(int(sys.argv[1]) if sys.argv[1:] else 100)
