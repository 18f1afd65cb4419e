"""How far ahead of its cutoff each forecast of a back-test looked."""

import numpy as np

from reportgen.analyses.forecast.read.history import History
from reportgen.analyses.forecast.record import Backtest
from reportgen.loading.cells.times import DAY, Times
from reportgen.records.truth import TimeUnit
from reportgen.tallies.rows import Indexes, Mask

_SECONDS: dict[TimeUnit, float] = {
    "minute": 60,
    "hour": 3600,
    "day": DAY,
    "week": 7 * DAY,
    "month": 365.25 / 12 * DAY,
}

_MOST_HORIZONS = 30


def backtest_of(times: Times, cutoffs: Times, history: History, judged: Mask) -> tuple[Indexes, Backtest]:
    """And each row's place among its horizons. Of very many, neighbours are joined."""
    ahead, unit = np.nan_to_num(times.values - cutoffs.values), history.steps.unit
    if times.dated:
        if unit == "step":
            unit = "day" if ahead[judged].max() >= 3 * DAY else "hour"
        ahead = np.round(ahead / _SECONDS[unit])
    distinct = np.unique(ahead[judged])
    groups = np.arange(len(distinct)) * min(_MOST_HORIZONS, len(distinct)) // len(distinct)
    backtest = Backtest(
        cutoffs=len(np.unique(cutoffs.values[judged])),
        overlapping=bool(np.bincount(history.places[judged]).max() > 1),
        horizons=(np.bincount(groups, distinct) / np.bincount(groups)).tolist(),
        unit=unit,
    )
    return groups[distinct.searchsorted(ahead).clip(max=len(distinct) - 1)].astype(np.int8), backtest
