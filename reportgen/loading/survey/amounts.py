"""Whether many different whole numbers are amounts, such as prices, or the codes of classes.

A classifier names the very class far more often than the codes next to it. A regression comes close, and hits
the very amount hardly more often than its neighbours. docs/input.md has how often this is right.
"""

from collections.abc import Sequence

import numpy as np

from reportgen.loading.cells.coding import Coded
from reportgen.loading.cells.labels import whole_number

PLAINLY_CLASSES = 20
"""So many whole numbers, or fewer, are always classes."""
SAMPLED_PAIRS = 2_000

Pairs = list[tuple[str, str]]
"""The true and the predicted label of some rows."""


def sampled_pairs(truth: Coded, predicted: Coded) -> Pairs:
    step = len(truth.codes) // SAMPLED_PAIRS + 1
    codes = zip(truth.codes[::step].tolist(), predicted.codes[::step].tolist(), strict=True)
    return [(truth.values[true], predicted.values[said]) for true, said in codes]


def are_amounts(pairs: Sequence[tuple[str, str]]) -> bool:
    numbers = {text: whole_number(text) for text in {text for pair in pairs for text in pair}}
    if len(set(numbers.values()) - {None}) <= PLAINLY_CLASSES:
        return False
    whole = [(numbers[a], numbers[b]) for a, b in pairs if None not in (numbers[a], numbers[b])]
    if len(whole) < 0.9 * len(pairs):
        return False
    values, places = np.unique(np.array(whole), return_inverse=True)
    places = places.reshape(-1, 2)
    # Amounts may be mostly 0, and rightly predicted so.
    places = places[(places != np.bincount(places.ravel()).argmax()).any(axis=1)]
    steps = abs(values[places[:, 0]] - values[places[:, 1]]) // np.gcd.reduce(np.diff(values))
    hits, neighbours, misses = (steps == 0).mean(), (steps == 1).mean(), places[steps > 0]
    if hits > min(0.4, neighbours + 0.02) or not misses.std(axis=0).all():
        return False
    closeness = np.corrcoef(misses.T)[0, 1]
    return bool(closeness > max(0.3, 3 / np.sqrt(len(misses))))
