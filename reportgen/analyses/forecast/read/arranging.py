"""A dataset's rows held in memory, each with its last known value and its block of time.

Every row with a truth can be a last known value, also one without a prediction or from the training part.
"""

from collections import Counter
from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace
from functools import partial
from typing import Any

import numpy as np
import polars as pl
from numpy.typing import NDArray

from reportgen.analyses.forecast.measure.timeline import Timeline
from reportgen.analyses.forecast.read.blocks import Blocks, blocks_of
from reportgen.analyses.forecast.read.steps import last_known, steps_of
from reportgen.analyses.forecast.read.times import Times, date_of, read_times
from reportgen.errors import InputError, named
from reportgen.loading import limits
from reportgen.loading.cells.coding import encode
from reportgen.loading.cells.decimal_marks import Where
from reportgen.loading.cells.faults import ValueFault
from reportgen.loading.cells.labels import canonical, key
from reportgen.loading.cells.numbers import read_numbers
from reportgen.loading.columns.roles import Roles
from reportgen.loading.dataset import Dataset, located
from reportgen.loading.sources.joining import shown
from reportgen.loading.sources.table import Chunk, Column, Origin, as_text
from reportgen.loading.survey.parsing import Parsed, Reading, parse
from reportgen.options import Options
from reportgen.records.source import Period
from reportgen.records.truth import Baseline
from reportgen.tallies.clusters import numbered_keys
from reportgen.tallies.rows import Floats, Indexes, Mask
from reportgen.tallies.sketch import Hashes


@dataclass(frozen=True)
class _Piece:
    """A chunk's usable rows, and what the timeline needs of all its rows."""

    parsed: Parsed
    usable: Mask
    judged: Mask
    unscored: Mask
    truth: Floats
    times: pl.Series
    series: pl.Series | None


@dataclass(frozen=True)
class _Rows:
    """The pieces end to end."""

    pieces: list[_Piece]

    def joined(self, name: str) -> NDArray[Any]:
        return np.concatenate([getattr(piece, name) for piece in self.pieces])

    def numbers(self, column: str) -> Floats:
        """NaN for the rows that are not usable."""
        usable = self.joined("usable")
        values = np.full(len(usable), np.nan)
        values[usable] = np.concatenate([piece.parsed.numbers[column] for piece in self.pieces])
        return values

    def parsed(self, derived: dict[str, NDArray[Any]], kept: Mask) -> Iterator[Parsed]:
        start = 0
        for piece in self.pieces:
            rows, start = start + np.flatnonzero(piece.usable), start + len(piece.usable)
            own = {role: values[rows] for role, values in derived.items()}
            yield replace(piece.parsed, derived=own).take(kept[rows])


def arranged(dataset: Dataset, options: Options) -> tuple[Dataset, Timeline]:
    """Batches gain the columns `time` and `series`, and `baseline` and `cluster` unless those were given."""
    rows, roles, lag = _Rows(_pieces(dataset)), dataset.recipe.reading.roles, options.lag or 1
    kept, judged, truth = map(rows.joined, ("usable", "judged", "truth"))
    cells = pl.concat([piece.times for piece in rows.pieces]).alias(roles.time or "")
    times = _times(cells, kept, dataset, options)
    known = np.flatnonzero(~np.isnan(truth + times.values))
    # Names that differ only in letter case are one series, unless both have a row at the same time.
    for identify in (key, canonical):
        series, names = _series(rows.pieces, dataset.input.name, identify)
        ordered = known[np.lexsort((times.values[known], series[known]))]
        repeats = ordered[:-1][(np.diff(times.values[ordered]) == 0) & (np.diff(series[ordered]) == 0)]
        if not len(repeats):
            break
    else:
        raise _repeated_time(cells, int(repeats[0]), names[series[repeats[0]]], dataset)

    first, last = times.values[judged].min(), times.values[judged].max()
    derived: dict[str, NDArray[Any]] = {"time": times.values, "series": series}
    dropped, described = Counter(dataset.source.dropped), None
    if given := next((each.column for each in roles.further if each.role == "baseline"), None):
        baseline = rows.numbers(given)
    else:
        baseline, described = _last_values(times, series, truth, ordered, judged, lag)
        derived["baseline"], kept = baseline, kept & ~np.isnan(baseline)
        dropped["no_last_value"] += int(np.sum(judged & ~kept))
        # Rows from before the first forecast are there to give last values, and are no loss.
        dropped["missing_prediction"] -= int(np.sum(rows.joined("unscored") & (times.values < first)))
        if not (judged := judged & kept).any():
            raise _without_last_values(dataset.input.name, lag)

    errors = [truth - baseline, *(truth - rows.numbers(name) for name in roles.predictions)]
    keys, blocks = _block_keys(times, errors, judged, kept & ~judged)
    if blocks.count and not options.cluster:
        derived["cluster"] = keys
    timeline = Timeline(
        times=np.unique(times.values[judged]),
        dated=times.dated,
        series=names,
        blocks=blocks.count if "cluster" in derived else None,
        short=blocks.short,
        period=Period(first=date_of(first), last=date_of(last)) if times.dated else None,
        baseline=described,
    )
    recipe = replace(dataset.recipe, plan=replace(dataset.plan, columns=dataset.plan.columns | {*derived}))
    source = dataset.source.model_copy(update={"dropped": dict(sorted((+dropped).items()))})
    timed = replace(dataset, recipe=recipe, kept=[*rows.parsed(derived, kept)], source=source)
    if options.features:
        own = np.concatenate([_row_keys(piece.times, piece.series) for piece in rows.pieces])
        order = np.flatnonzero(kept)[own[kept].argsort()]
        by_key = {role: values[order] for role, values in derived.items()}
        timed = replace(timed, completed=partial(_completed, roles, own[order], by_key))
    return timed, timeline


def _row_keys(times: pl.Series, series: pl.Series | None) -> Hashes:
    """No two usable rows share a time and a series, and Spark's may come in any order."""
    return np.asarray((times if series is None else times + "\x1f" + series).hash().to_numpy())


def _completed(
    roles: Roles, keys: Hashes, derived: dict[str, NDArray[Any]], chunk: Chunk, parsed: Parsed
) -> Parsed:
    times, series = (
        as_text(chunk.columns[name].cells).fill_null("") if name else None
        for name in (roles.time, roles.series)
    )
    assert times is not None
    own = _row_keys(times, series)[parsed.positions]
    rows = keys.searchsorted(own).clip(max=len(keys) - 1)
    known = replace(
        parsed, derived={**parsed.derived, **{role: values[rows] for role, values in derived.items()}}
    )
    return known.take(keys[rows] == own)


def _pieces(dataset: Dataset) -> list[_Piece]:
    given, reading = dataset.input, dataset.recipe.reading
    if dataset.lines > limits.TIMED_ROWS:
        raise InputError(
            f"{given.name} has {dataset.lines:,} rows, and --time holds at most {limits.TIMED_ROWS:,} in "
            "memory. Pick some with --where, or leave out --time and give the last value as --baseline.",
            "time",
            "where",
            "baseline",
        )
    return dataset.over_chunks(partial(_piece, reading)) or []


def _piece(reading: Reading, chunk: Chunk) -> list[_Piece]:
    roles, parsed = reading.roles, parse(chunk, reading)[0]

    def marked(rows: Parsed | None, among: Mask | None = None) -> Mask:
        marks = np.zeros(chunk.height, bool)
        if rows is not None:
            marks[rows.positions] = True if among is None else among
        return marks

    def text(name: str, option: str) -> pl.Series:
        column = chunk.columns[name]
        if column.cells.dtype.is_nested():
            raise InputError(f"{column.origin.file}: the column {named(shown(name))} holds lists.", option)
        cells = as_text(column.cells).fill_null("")
        blank = (cells.str.strip_chars() == "").to_numpy()
        column.refuse(blank & usable, f"is empty, so its row has no {option}. Fill it in, or remove the row.")
        return cells

    usable, truths = marked(parsed), chunk.columns[roles.truth]
    comma = Where(truths.origin.file, truths.origin.separator, roles.truth) in reading.commas
    piece = _Piece(
        parsed,
        usable,
        marked(parsed, parsed.held_out(reading)),
        marked(None if chunk.unpredicted else parsed.left_out.get("unscored")),
        read_numbers(truths, reading.missing, comma).values,
        text(roles.time or "", "time"),
        text(roles.series, "series") if roles.series else None,
    )
    return [piece]


def _times(cells: pl.Series, usable: Mask, dataset: Dataset, options: Options) -> Times:
    try:
        times = read_times(cells, options.date_order, dataset.recipe.reading.missing)
        for row in np.flatnonzero(usable & np.isnan(times.values))[:1].tolist():
            raise ValueFault(cells.name, cells[row], "is no time. Fill it in, or remove the row.", "time")
    except ValueFault as fault:
        raise located(fault, dataset.input, dataset.recipe.reading, dataset.chunk_rows) from None
    return times


def _series(
    pieces: list[_Piece], file: str, identify: Callable[[str], str]
) -> tuple[Indexes, tuple[str, ...]]:
    """Each row's place among the sorted names. Without a column there is one series, with no name."""
    parts = [piece.series for piece in pieces if piece.series is not None]
    if not parts:
        return np.zeros(sum(len(piece.usable) for piece in pieces), np.int32), ("",)
    coded = encode(Column(pl.concat(parts), Origin(file, range(0))))
    # 7 and 7.0 are one series, whose name is its shortest spelling.
    spellings = {identify(text): text for text in sorted(coded.values, key=lambda t: (-len(t), t))}
    places = {name: place for place, name in enumerate(sorted(spellings))}
    codes = coded.through([places[identify(text)] for text in coded.values])
    return codes.astype(np.int32), tuple(spellings[name] for name in places)


def _repeated_time(cells: pl.Series, row: int, series: str, data: Dataset) -> InputError:
    fault = f"{data.input.name}: the time {cells[row]!r} in {named(shown(cells.name))} occurs more than once"
    remedy = (
        f" in the series {series!r}. --series must name a column that tells every series apart."
        if data.recipe.reading.roles.series
        else ". If the rows hold several series, name the column that tells them apart with --series."
    )
    others = "If they hold several horizons or models, use --where or --models-by."
    return InputError(f"{fault}{remedy} {others}", "series")


def _last_values(
    times: Times, series: Indexes, truth: Floats, ordered: Indexes, judged: Mask, lag: int
) -> tuple[Floats, Baseline]:
    """NaN for a row that has none."""
    steps = steps_of(replace(times, values=times.values[ordered]), series[ordered])
    earlier = last_known(steps.numbers, series[ordered], lag)
    values = np.full(len(truth), np.nan)
    values[ordered] = np.where(earlier >= 0, truth[ordered][earlier], np.nan)
    older = (earlier >= 0) & (steps.numbers - steps.numbers[earlier] > lag) & judged[ordered]
    return values, Baseline(lag=lag, age=lag * steps.length, unit=steps.unit, older_rows=int(older.sum()))


def _without_last_values(file: str, lag: int) -> InputError:
    return InputError(
        f"No row of {file} has a value from {lag:,} or more steps earlier in its series. Add the earlier "
        "rows, which need no prediction, or give the last known value as --baseline.",
        "baseline",
        "lag",
    )


def _block_keys(times: Times, errors: list[Floats], judged: Mask, training: Mask) -> tuple[Hashes, Blocks]:
    """And the judged rows' blocks. Training rows have their own, so that they take none from those."""
    keys, found = np.zeros(len(judged), np.uint64), []
    for rows in (rows for rows in (judged, training) if rows.any()):
        found.append(blocks_of(replace(times, values=times.values[rows]), (own[rows] for own in errors)))
        keys[rows] = int(keys.max()) + 1 + found[-1].numbers
    return numbered_keys(keys), found[0]
