"""A dataset's rows, each with its baseline and its block of time."""

from collections import Counter
from dataclasses import dataclass, replace

import numpy as np

from reportgen.analyses.forecast.measure.timeline import Timeline
from reportgen.analyses.forecast.read.baselines import Targets, best_rule
from reportgen.analyses.forecast.read.blocks import Blocks, blocks_of, blocks_of_windows
from reportgen.analyses.forecast.read.history import History, history_of
from reportgen.analyses.forecast.read.holding import Derived, HeldRows
from reportgen.analyses.forecast.read.horizons import backtest_of
from reportgen.errors import InputError, named
from reportgen.loading.cells.times import Times, date_of
from reportgen.loading.dataset import Dataset
from reportgen.options import Options
from reportgen.records.source import Period
from reportgen.records.truth import Baseline
from reportgen.tallies.clusters import numbered_keys
from reportgen.tallies.rows import Floats, Indexes, Mask
from reportgen.tallies.sketch import Hashes


@dataclass(frozen=True)
class _Placed:
    """Each array has a value for every row that was read."""

    rows: HeldRows
    history: History
    times: Times
    cutoffs: Times | None
    series: Indexes
    truth: Floats
    kept: Mask
    judged: Mask
    skipped: Mask
    """Those that would be judged, had every model a forecast for them."""

    def only(self, rows: Mask) -> "_Placed":
        return replace(self, kept=self.kept & rows, judged=self.judged & rows, skipped=self.skipped & rows)


def arranged(dataset: Dataset, options: Options) -> tuple[Dataset, Timeline]:
    """Batches gain the columns `time` and `series` and, as they apply, `baseline`, `rule`, `scale`, `horizon`
    and `cluster`."""
    placed = _placed(HeldRows.of(dataset), options)
    rows, history, times, series = placed.rows, placed.history, placed.times, placed.series
    if (total := history.total()) is not None and (placed.judged & (series != total)).any():
        placed = placed.only(series != total)
    else:
        total = None
    first, last = times.values[placed.judged].min(), times.values[placed.judged].max()
    placed = replace(placed, skipped=placed.skipped & (first <= times.values))
    derived: Derived = {"time": times.values, "series": series}
    dropped, described = Counter(dataset.source.dropped), None
    # Rows from before the first forecast are there to give earlier values, and are no loss.
    if not options.baseline:
        dropped["missing_prediction"] -= int(np.sum(rows.joined("unscored") & (times.values < first)))
    if not options.baseline and (rule := _simple_rule(placed, options.lag or 1)):
        derived["baseline"], derived["rule"], described = rule
        has_baseline = ~np.isnan(derived["baseline"])
        dropped["no_last_value"] += int(np.sum(placed.judged & ~has_baseline))
        placed = placed.only(has_baseline)
    if np.ptp(series[placed.judged]) and (scales := history.typical_steps()) is not None:
        derived["scale"] = scales[series]
    backtest = None
    if placed.cutoffs:
        derived["horizon"], backtest = backtest_of(times, placed.cutoffs, history, placed.judged)
    keys, blocks = _block_keys(placed, derived.get("baseline"))
    if blocks.count and not options.cluster:
        derived["cluster"] = keys
    timeline = Timeline(
        times=np.unique(times.values[placed.judged]),
        dated=times.dated,
        series=history.names,
        blocks=blocks.count if "cluster" in derived else None,
        blocks_are_series=blocks.are_series and "cluster" in derived,
        short=blocks.short,
        period=Period(first=date_of(first), last=date_of(last)) if times.dated else None,
        baseline=described,
        total=None if total is None else history.names[total],
        backtest=backtest,
    )
    source = dataset.source.model_copy(update={"dropped": dict(sorted((+dropped).items()))})
    return replace(rows.as_dataset(derived, placed.kept, placed.skipped), source=source), timeline


def _placed(rows: HeldRows, options: Options) -> _Placed:
    times, cutoffs = rows.times("time", options), rows.times("cutoff", options) if rows.roles.cutoff else None
    if cutoffs and cutoffs.dated != times.dated:
        raise InputError(
            f"{rows.dataset.input.name}: the cutoff {named(rows.column('cutoff'))} and the time "
            f"{named(rows.column('time'))} must both hold dates, or both numbers. If that column does not "
            "say when each forecast was made, rename it.",
            "cutoff",
        )
    history = history_of(rows, times, cutoffs)
    truth, kept, judged, skipped = map(rows.joined, ("truth", "usable", "judged", "unscored"))
    skipped &= ~np.isnan(times.values + (cutoffs.values if cutoffs else 0))
    series = history.series[history.places]
    return _Placed(rows, history, times, cutoffs, series, truth, kept, judged, skipped)


def _simple_rule(placed: _Placed, lag: int) -> tuple[Floats, Indexes, Baseline] | None:
    """NaN for a row with no earlier value. None for a back-test that would lose half of its rows so."""
    history, rows, roles = placed.history, np.flatnonzero(placed.kept | placed.skipped), placed.rows.roles
    cutoffs = placed.cutoffs.values if placed.cutoffs else None
    newest = history.newest(history.places[rows], lag, None if cutoffs is None else cutoffs[rows])
    rows, newest = rows[newest >= 0], newest[newest >= 0]
    if cutoffs is not None and 2 * placed.judged[rows].sum() <= placed.judged.sum():
        return None
    if not placed.judged[rows].any():
        raise InputError(
            f"No row of {placed.rows.dataset.input.name} has a value from {lag:,} or more steps earlier in "
            "its series. Add the earlier rows, which need no prediction, or give your own as --baseline.",
            "baseline",
            "lag",
        )
    targets = Targets(
        places=history.places[rows],
        newest=newest,
        cutoffs=None if cutoffs is None else cutoffs[rows],
        truth=placed.truth[rows],
        weight=np.nan_to_num(placed.rows.numbers(roles.weight)[rows]) if roles.weight else np.ones(len(rows)),
        judged=placed.judged[rows],
    )
    values, numbers = np.full(len(placed.kept), np.nan), np.zeros(len(placed.kept), np.int8)
    values[rows], numbers[rows], described = best_rule(history, targets, lag)
    return values, numbers, described


def _block_keys(placed: _Placed, baseline: Floats | None) -> tuple[Hashes, Blocks]:
    """And the judged rows' blocks. Training rows have their own, so that they take none from those."""
    roles = placed.rows.roles
    columns = [*roles.predictions, *(each.column for each in roles.further if each.role == "baseline")]
    forecasts = [*map(placed.rows.numbers, columns), *([] if baseline is None else [baseline])]
    keys, parts = np.zeros(len(placed.kept), np.uint64), []
    for rows in (rows for rows in (placed.judged, placed.kept & ~placed.judged) if rows.any()):
        times = replace(placed.times, values=placed.times.values[rows])
        blocks = blocks_of(times, ((placed.truth - forecast)[rows] for forecast in forecasts))
        if placed.cutoffs:
            blocks = blocks_of_windows(blocks, times, placed.cutoffs.values[rows], placed.series[rows])
        keys[rows] = int(keys.max()) + 1 + blocks.numbers
        parts.append(blocks)
    if placed.skipped.any():  # each joins the block of the next row that is judged
        along, judged = placed.series if parts[0].are_series else placed.times.values, placed.judged
        values, firsts = np.unique(along[judged], return_index=True)
        keys[placed.skipped] = keys[judged][firsts[values[:-1].searchsorted(along[placed.skipped])]]
    return numbered_keys(keys), parts[0]
