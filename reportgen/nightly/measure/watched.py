"""The numbers on which a night is judged, and each one's series of nights as a control chart takes it."""

import datetime
import math
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, replace
from statistics import median

import numpy as np

from reportgen.engine.features import tasks
from reportgen.nightly.measure.comparable import Earlier
from reportgen.nightly.measure.pairing import Pairing
from reportgen.nightly.record import UNSCORED
from reportgen.nightly.record.profile import SignedMeans
from reportgen.nightly.run import Run
from reportgen.records.measures import Metric
from reportgen.registry import TaskName
from reportgen.result import ModelResult, Result
from reportgen.statistics.control_chart import Night, Spread, spread_of
from reportgen.statistics.distributions import Z95
from reportgen.statistics.intervals import share_limits

_LEAST_OF_LOSS = 0.05
"""The least fall that counts, and the spread assumed until nights show their own: a share of the distance
from a perfect value."""

_LEAST_OF_LEVEL = 0.01
"""The same where no value is perfect: a share of the usual value."""

_SPREAD_RUNS = 56

_RUNS_TO_KNOW_THE_SPREAD = 14

_RUNS_TO_SHOW_A_RHYTHM = 28

_LUCK, _BEYOND_LUCK = 3, 9
"""By how much a small night's own variance may exceed what its rows imply by chance, and by how much not."""

Measure = Callable[[Mapping[str, Metric]], Metric | None]


def watched_metrics(model: ModelResult, result: Result) -> list[str]:
    """The skill metric first. A score that drifts leaves that alone, but not the mistakes at a threshold."""
    return list(dict.fromkeys((model.skill_metric, *tasks()[result.task].watched)))


def has_range(metric: Metric | None) -> bool:
    return metric is not None and None not in (metric.value, metric.low, metric.high)


def perfect_value(name: str, metric: Metric, task: TaskName) -> float | None:
    declared = tasks()[task].declared.get(name)
    bound = (declared.bounds if declared else (0, 1))[metric.better == "higher"]
    return bound if math.isfinite(bound) else None


def least_change(level: float, perfect: float | None) -> float:
    return _LEAST_OF_LEVEL * abs(level) if perfect is None else _LEAST_OF_LOSS * abs(level - perfect)


def relative(name: str) -> Measure:
    """An error as a share of the size of the truth, which is MAE over WAPE."""

    def measure(metrics: Mapping[str, Metric]) -> Metric | None:
        error, mae, wape = (metrics.get(each) for each in (name, "mae", "wape"))
        if not (error and mae and wape and mae.value and wape.value and has_range(error)):
            return wape
        ends = {end: getattr(error, end) * (wape.value / mae.value) for end in ("value", "low", "high")}
        return error.model_copy(update=ends)

    return measure


def unscored_share(run: Run) -> Metric | None:
    """Of an older run it is known only if no more than a note was made of rows left out."""
    if run.dropped is None and run.findings.get("rows_dropped", "info") != "info":
        return None
    unscored = run.unscored
    together = run.rows / (run.clusters or run.rows)  # a cluster's rows may all go missing at once
    low, high = share_limits(unscored, run.rows, together, together)(Z95)
    share = unscored / (unscored + run.rows)
    return Metric(value=share, low=min(low, share), high=max(high, share), better="lower")


def metrics_of(night: Earlier) -> Mapping[str, Metric]:
    share = unscored_share(night.run)
    return night.model.metrics | {UNSCORED: share} if share else night.model.metrics


def thresholds_effect(name: str, model: ModelResult, threshold: float) -> float | None:
    """How much tonight's metric differs between tonight's threshold and another. None if not known."""
    bins, value = model.histogram, model.metrics[name].value
    counts = bins and {"recall": bins.positives, "false_positive_rate": bins.negatives}.get(name)
    if not (bins and counts and sum(counts)) or value is None:
        return None
    flagged = np.cumsum(counts[::-1])[::-1] / sum(counts)
    return abs(value - float(np.interp(threshold, bins.edges, flagged)))


@dataclass(frozen=True)
class Series:
    """One number over the nights, turned so that more is worse."""

    nights: dict[datetime.date, Night]
    """By the run's date, oldest first and tonight last."""
    good: list[datetime.date]
    alone: Night
    """Tonight, with the variance that its own range shows towards better values."""
    sign: int
    least: float
    spread: Spread
    pairing: Pairing | None = None

    def paired(self, means: Mapping[datetime.date, SignedMeans]) -> "Series":
        good = [date for date in self.good if means.get(date)][-_SPREAD_RUNS:]
        return replace(self, pairing=Pairing(means, self.nights, good, self.least))

    def on(self, dates: Sequence[datetime.date]) -> list[Night]:
        return [self.nights[date] for date in dates if date in self.nights]


def series_of(
    metric: Metric, tonight: Run, earlier: Sequence[tuple[Earlier, Metric]], perfect: float | None
) -> Series | None:
    """None without a good night. Every metric must have a range."""
    good = [night.run.date for night, _ in earlier if not night.bad]
    if not good:
        return None
    sign = -1 if metric.better == "higher" else 1
    nights = _nights([*((night.run, own) for night, own in earlier), (tonight, metric)], set(good), sign)
    level = sign * median(nights[date].value for date in good[-_SPREAD_RUNS:])
    least = least_change(level, perfect)
    # Dips that recovered count as spread once there are enough runs for the capping to tell a weekly
    # rhythm from an outage.
    settled = [date for date in nights if date <= good[-1]]
    varying = settled if len(settled) >= _RUNS_TO_SHOW_A_RHYTHM else good
    spread = spread_of([nights[date] for date in varying[-_SPREAD_RUNS:]], least)
    if len(good) < _RUNS_TO_KNOW_THE_SPREAD:
        # A lucky start must not make every later night a bad one: their steps tell the spread too.
        bad = [nights[night.run.date] for night, _ in earlier if night.bad][-_SPREAD_RUNS:]
        wider = spread_of([nights[date] for date in good], least, bad)
        spread = max(spread, wider, key=lambda each: each.variance)
    value, low, high = _ends(metric)
    # Ranges are lopsided near a bound, and the side that faces the usual value is the one that matters.
    alone = Night(sign * value, ((high - value if sign < 0 else value - low) / Z95) ** 2)
    return Series(nights, good, alone, sign, least, spread)


def _nights(
    records: Sequence[tuple[Run, Metric]], good: set[datetime.date], sign: int
) -> dict[datetime.date, Night]:
    """A night's variance follows from its rows and the typical range, or lucky nights would weigh more.

    Its own range counts where that is far wider, as with few positives or few clusters.
    """
    own = {run.date: ((_ends(metric)[2] - _ends(metric)[1]) / (2 * Z95)) ** 2 for run, metric in records}
    typical = [run for run, _ in records if run.date in good or len(good) < _RUNS_TO_KNOW_THE_SPREAD / 2]
    of_one_row = median(own[run.date] * run.truth.effective_rows for run in typical)

    def variance(run: Run) -> float:
        implied, shown = of_one_row / run.truth.effective_rows, own[run.date]
        return shown if shown > _BEYOND_LUCK * implied else max(implied, shown / _LUCK)

    return {run.date: Night(sign * _ends(metric)[0], variance(run)) for run, metric in records}


def _ends(metric: Metric) -> tuple[float, float, float]:
    assert metric.value is not None and metric.low is not None and metric.high is not None
    return metric.value, metric.low, metric.high
