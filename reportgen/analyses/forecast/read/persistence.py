"""Whether errors last, where a regression's rows have dates that nobody named. If so, blocks allow for it.

The rows are not held: one pass sums the errors by the hour, and blocks are then looked up in every pass.
"""

import math
from contextlib import suppress
from dataclasses import dataclass
from functools import partial
from typing import Self

import numpy as np
import polars as pl

from reportgen.analyses.forecast.measure.timeline import UnnamedDates
from reportgen.analyses.forecast.read.blocks import blocks_of
from reportgen.errors import InputError
from reportgen.loading.cells.times import DAY, Times, read_times
from reportgen.loading.dataset import Dataset
from reportgen.loading.sources.table import Chunk, as_text
from reportgen.loading.survey.parsing import Parsed, Reading, parse
from reportgen.options import Options
from reportgen.tallies.clusters import numbered_keys
from reportgen.tallies.rows import Floats

_CLEARLY = 2.5
"""Standard errors."""

_MATERIAL = 1.2
"""Times the variance that independent rows would give a mean."""

_FEWEST_DAYS = 14
"""With fewer, the hours are the steps."""


@dataclass(frozen=True)
class _HourlySums:
    """Columns: `hour` as it is written, `rows`, and the sum of each quantity and of its square."""

    frame: pl.DataFrame

    @classmethod
    def of(cls, rows: pl.DataFrame) -> Self:
        return cls(rows.group_by("hour").sum())

    def __add__(self, other: Self) -> Self:
        return self.of(pl.concat([self.frame, other.frame]))


def allowing_for_time(dataset: Dataset, column: str, options: Options) -> tuple[Dataset, UnnamedDates]:
    """Unchanged if the rows have clusters already, or if their errors do not clearly last."""
    if not (options.cluster or "cluster" in dataset.plan.columns):
        with suppress(InputError):  # a column that nobody asked for must not stop the report
            if blocks := _lasting_blocks(dataset, column, options):
                dataset = dataset.completing(partial(_completed, column, blocks), ["time", "cluster"], column)
                return dataset, UnnamedDates(column, max(blocks.values()) + 1)
    return dataset, UnnamedDates(column)


def _lasting_blocks(dataset: Dataset, column: str, options: Options) -> dict[str, int] | None:
    """Each hour's block."""
    reading = dataset.recipe.reading
    sums = dataset.over_chunks(partial(_sum_chunk, reading, column), [column])
    if sums is None:
        return None
    seconds = read_times(sums.frame["hour"], options.date_order, reading.missing).values
    frame, seconds = sums.frame.filter(~np.isnan(seconds)), seconds[~np.isnan(seconds)]
    if len(np.unique(seconds // DAY)) >= _FEWEST_DAYS:
        seconds = seconds // DAY * DAY
    distinct, places = np.unique(seconds, return_inverse=True)
    rows, *lines = (np.bincount(places, line).astype(float) for line in frame.drop("hour").to_numpy().T)
    is_judged = rows > 0
    quantities = [
        (own[is_judged], squares[is_judged]) for own, squares in zip(lines[::2], lines[1::2], strict=True)
    ]
    if not any(_lasts(rows[is_judged], *quantity, dataset.caution(column)) for quantity in quantities):
        return None
    blocks = blocks_of(Times(distinct[is_judged], True), (own / rows[is_judged] for own, _ in quantities))
    by_time = blocks.numbers[(is_judged.cumsum() - 1).clip(0)]
    return dict(zip(frame["hour"], by_time[places].tolist(), strict=True)) if blocks.count else None


def _hours(cells: pl.Series) -> pl.Series:
    if cells.dtype == pl.Datetime:
        return as_text(cells.dt.replace_time_zone(None).dt.truncate("1h")).fill_null("")
    return as_text(cells).fill_null("").str.replace(r":\d\d(:\d\d(\.\d+)?)?", ":00")


def _sum_chunk(reading: Reading, column: str, chunk: Chunk) -> _HourlySums | None:
    """The quantities are each model's residual, its square, and that less the reference's."""
    parsed, roles = parse(chunk, reading)[0], reading.roles
    if not parsed.rows:
        return None
    rows = parsed.numbers[roles.count] if roles.count else np.ones(parsed.rows)
    if (held_out := parsed.held_out(reading)) is not None:
        rows = rows * held_out
    residuals = [parsed.numbers[roles.truth] - parsed.numbers[name] for name in roles.predictions]
    with np.errstate(over="ignore", invalid="ignore"):
        squares = [residual**2 for residual in residuals]
        quantities = [*residuals, *squares, *(square - squares[0] for square in squares[1:])]
        lines = [rows * quantity**power for quantity in quantities for power in (1, 2)]
    cells = chunk.columns[column].cells.gather(parsed.positions)
    by_row = pl.DataFrame({"hour": cells, "rows": rows} | {str(at): line for at, line in enumerate(lines)})
    by_cell = _HourlySums.of(by_row).frame  # far fewer to be spelled out
    return _HourlySums.of(by_cell.with_columns(hour=_hours(by_cell["hour"])))


@np.errstate(all="ignore")
def _lasts(rows: Floats, sums: Floats, squares: Floats, caution: float) -> bool:
    """Whether the products of rows at the same or neighbouring times add up to clearly more than 0."""
    mean = sums.sum() / rows.sum()
    sums, squares = sums - rows * mean, squares - 2 * mean * sums + rows * mean**2
    if not 1e-12 * rows.sum() * mean**2 < squares.sum() < math.inf:
        return False
    sums, squares = sums / math.sqrt(squares.sum()), squares / squares.sum()
    for reach in {1, math.isqrt(len(rows))}:
        products = (sums @ sums - 1) / 2 + sums @ _following(sums, reach)
        variance = (squares**2) @ (1 - 1 / rows) / 2 + squares @ _following(squares, reach)
        if products / caution > max(_CLEARLY * np.sqrt(variance), (_MATERIAL - 1) / 2):
            return True
    return False


def _following(values: Floats, reach: int) -> Floats:
    """For each value, the sum of the next so many."""
    running = values.cumsum()
    following: Floats = running[(np.arange(len(values)) + reach).clip(max=len(values) - 1)] - running
    return following


def _completed(column: str, blocks: dict[str, int], chunk: Chunk, parsed: Parsed) -> Parsed:
    """A row without a date joins the first block."""
    numbers = (
        _hours(chunk.columns[column].cells).replace_strict(blocks, default=0, return_dtype=pl.Int8).to_numpy()
    )
    return parsed.deriving({"time": numbers, "cluster": numbered_keys(numbers)})
