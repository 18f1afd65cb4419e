"""The best simple rule: a series' last value, its seasonal value or its past mean, as known at the time."""

import math
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from reportgen.analyses.forecast.read.history import History
from reportgen.records.truth import Baseline, SimpleRule
from reportgen.statistics.means import FEWEST_PAIRS
from reportgen.tallies.rows import Floats, Indexes, Mask

_CLEARLY = 2.5
"""Standard errors. Taking each series' luckiest rule would make a baseline that nobody could have had."""


@dataclass(frozen=True)
class Targets:
    """The rows to be forecast, each of which has an earlier value."""

    places: Indexes
    newest: Indexes
    """The last value that was known. Both are places in the history."""
    cutoffs: Floats | None
    truth: Floats
    weight: Floats
    judged: Mask


@dataclass(frozen=True)
class _Rule:
    name: SimpleRule
    values: Floats
    season: int = 1
    """In steps."""


def best_rule(history: History, targets: Targets, lag: int) -> tuple[Floats, Indexes, Baseline]:
    """Each row's baseline, the number of its rule, and their description."""
    rules, series = list(_rules(history, targets)), history.series[targets.places]
    by_series = _choices(rules, targets, series, len(history.names))
    used = Counter(by_series[np.unique(series[targets.judged])].tolist())
    counts: Counter[SimpleRule] = Counter()
    for number, count in used.most_common():
        counts[rules[number].name] += count
    leading, steps, chosen = rules[used.most_common(1)[0][0]], history.steps, by_series[series]
    described = Baseline(
        rule=leading.name,
        series_by_rule=dict(counts) if len(used) > 1 else {},
        at_cutoff=targets.cutoffs is not None,
        lag=lag,
        age=math.ceil(lag / leading.season) * leading.season * steps.length,
        unit=steps.unit,
        older_rows=int(np.sum(_is_older(history, targets, lag) & targets.judged)),
    )
    return np.choose(chosen, [rule.values for rule in rules]), chosen, described


def _rules(history: History, targets: Targets) -> Iterator[_Rule]:
    """Of equally good ones, the first is taken."""
    yield _Rule("last", history.truth[targets.newest])
    yield _Rule("mean", _past_means(history)[targets.newest])
    for season in history.steps.seasons:
        if 2 * season <= history.steps.numbers.max() + 1:
            yield _Rule("seasonal", history.truth[_seasonal(history, targets, season)], season)


def _past_means(history: History) -> Floats:
    """Up to and with each value. Centring keeps a large series' sum from blurring the next one's."""
    series, sizes = history.series, np.bincount(history.series)
    centres = (np.bincount(series, history.truth) / sizes.clip(1))[series]
    sums, starts = np.r_[0, np.cumsum(history.truth - centres)], (sizes.cumsum() - sizes)[series]
    means: Floats = centres + (sums[1:] - sums[starts]) / (np.arange(len(series)) - starts + 1)
    return means


def _seasonal(history: History, targets: Targets, season: int) -> Indexes:
    """The known value that is the fewest whole seasons old. Where that is missing, the last known one."""
    steps = history.steps.numbers
    keys = history.series.astype(np.int64) * (int(steps.max()) + 1) + steps
    ahead = steps[targets.places] - steps[targets.newest]
    wanted = keys[targets.places] - np.ceil(ahead / season).astype(np.int64).clip(1) * season
    found = keys.searchsorted(wanted)
    exists = (keys[found] == wanted) & (history.series[found] == history.series[targets.places])
    return np.where(exists, found, targets.newest)


def _choices(rules: list[_Rule], targets: Targets, series: Indexes, count: int) -> Indexes:
    """By series: the rule that is best on all the rows, unless another is clearly better there."""
    judged = targets.judged
    series, weight = series[judged], targets.weight[judged] / targets.weight[judged].max()
    unit = float(np.abs(targets.truth).max()) or 1.0  # so that fourth powers stay within a float's range

    def losses(rule: _Rule) -> Floats:
        squares: Floats = weight * ((targets.truth - rule.values)[judged] / unit) ** 2
        return squares

    totals = np.array([losses(rule).sum() for rule in rules])
    overall = int(np.argmax(totals <= totals.min() * (1 + 1e-9)))
    usual, rows = losses(rules[overall]), np.bincount(series, minlength=count)
    choices, best = np.full(count, overall, np.int8), 1e-9 * np.bincount(series, usual, count)
    for number, rule in enumerate(rules):
        gains = usual - losses(rule)
        gain, squares = np.bincount(series, gains, count), np.bincount(series, gains**2, count)
        variance = (squares * rows - gain**2) / (rows - 1).clip(1)
        wins = (rows >= FEWEST_PAIRS) & (gain > best) & (gain**2 > _CLEARLY**2 * variance)
        choices[wins], best[wins] = number, gain[wins]
    return choices


def _is_older(history: History, targets: Targets, lag: int) -> Mask:
    """Whether newer values were known at the time, which the rows do not hold."""
    steps, times = history.steps.numbers, history.times.values
    if targets.cutoffs is None:
        return steps[targets.places] - steps[targets.newest] > lag
    usual_gap = np.median(times[history.follows] - times[history.follows - 1])
    is_older: Mask = targets.cutoffs - times[targets.newest] > (lag + 1) * usual_gap  # a weekend is no gap
    return is_older
