"""How often each 95% interval holds the population's value."""

from collections import defaultdict
from dataclasses import replace
from functools import cache

import numpy as np

from reportgen.metrics.comparison import compare_models
from reportgen.metrics.evidence import gather
from reportgen.tallies.tally import tally_rows

HANDICAP = 0.15


def _numbers(rows):
    """By name: the value, its limits, and whether the report calls the range rough."""
    (whole,) = gather(rows, *tally_rows(rows))
    numbers = {name: (m.value, m.low, m.high, m.rough) for name, m in whole.models[0].metrics(None).items()}
    for gap in compare_models(whole):
        numbers[f"difference in {gap.metric}"] = (gap.difference, gap.low, gap.high, False)
    return numbers


@cache
def _population(scenario, rows):
    numbers = _numbers(scenario.draw(np.random.default_rng(0), rows, handicap=HANDICAP))
    return {name: value for name, (value, *_) in numbers.items()}


def coverage(scenario, rows, draws):
    """By name, for each draw that has an interval: whether it held the truth, and whether it was rough."""
    size = min(max(400 * rows, 400_000), 2_000_000) // (2 if scenario.task == "multiclass" else 1)
    truth = _population(replace(scenario, weighted=False), size)
    random, outcomes = np.random.default_rng([rows, scenario.weighted]), defaultdict(list)
    for _ in range(draws):
        for name, (_, low, high, rough) in _numbers(scenario.draw(random, rows, handicap=HANDICAP)).items():
            if low is not None:
                outcomes[name].append((low <= truth[name] <= high, rough))
    return {name: np.array(found) for name, found in outcomes.items()}
