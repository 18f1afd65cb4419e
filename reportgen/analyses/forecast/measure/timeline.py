"""Sums by time, series and horizon, for batches that carry such columns."""

from dataclasses import dataclass

import numpy as np

from reportgen.analyses.forecast.record import Backtest
from reportgen.records.source import Period
from reportgen.records.truth import Baseline
from reportgen.tallies.rows import Batch, Floats, Indexes
from reportgen.tallies.sums import Sum

Lines = dict[str, Floats]
"""By quantity, its sum in each place. All are weighted but `rows`."""


@dataclass(frozen=True)
class Timeline:
    """What loading has learnt of the rows' order."""

    times: Floats
    """Those of the rows that are judged, distinct and ascending."""
    dated: bool
    series: tuple[str, ...]
    blocks: int | None
    blocks_are_series: bool
    short: bool
    period: Period | None
    baseline: Baseline | None
    """None where the user gave one, or where a back-test holds too few earlier values."""
    total: str | None
    backtest: Backtest | None


@dataclass(frozen=True)
class Courses(Sum):
    """By model."""

    by_point: tuple[Lines, ...]
    by_stretch: tuple[Lines, ...]
    by_series: tuple[Lines, ...]
    by_horizon: tuple[Lines, ...] | None


def tally_courses(
    timeline: Timeline, points: Indexes, stretches: Indexes, mean: float, batch: Batch
) -> Courses:
    """`points` and `stretches` give the place of each of the timeline's times. `mean` is the truth's."""
    at = timeline.times.searchsorted(batch.columns["time"])
    models = [_quantities(batch, index, mean) for index in range(len(batch.outputs))]

    def summed(places: Indexes, size: int) -> tuple[Lines, ...]:
        return tuple(
            {name: np.bincount(places, values, size).astype(float) for name, values in own.items()}
            for own in models
        )

    return Courses(
        summed(points[at], points[-1] + 1),
        summed(stretches[at], stretches[-1] + 1),
        summed(batch.columns["series"], len(timeline.series)),
        summed(batch.columns["horizon"], len(timeline.backtest.horizons)) if timeline.backtest else None,
    )


def _quantities(batch: Batch, model: int, mean: float) -> Lines:
    truth, output, ones = np.asarray(batch.truth, np.float64), batch.outputs[model], np.ones(len(batch.truth))
    assert output.score is not None
    weight = ones if batch.weight is None else batch.weight
    values = {
        "weight": ones,
        "truth": truth,
        "predicted": output.score,
        "squared": (truth - output.score) ** 2,
        "baseline_squared": (truth - batch.columns.get("baseline", mean)) ** 2,
    }
    if output.bounds:
        low, high = output.bounds
        values |= {
            "low": low,
            "high": high,
            "width": np.maximum(high - low, 0),
            "covered": ones * ((low <= truth) & (truth <= high)),
        }
    return {"rows": ones} | {name: own * weight for name, own in values.items()}


@dataclass(frozen=True)
class UnnamedDates:
    """A column of dates, where no time was named."""

    column: str
    blocks: int | None = None
    """Given where errors last along it."""


class AssumedLevel:
    """Nobody said what the intervals promise, so it is taken to be their tool's default."""
