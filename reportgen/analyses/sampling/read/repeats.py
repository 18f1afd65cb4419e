"""The column, if any, whose rows are too alike to count as separate evidence.

Likeness decides. A name only says how much of it is needed, since no figure can tell 25 machines, which are a
sample of many, from 25 regions, which are all that there are.
"""

import re
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass
from functools import partial

import numpy as np
import polars as pl

from reportgen.analyses.sampling.read.likeness import Likeness, compared_quantities, likeness, runs_smoothly
from reportgen.analyses.sampling.read.sample import SAMPLE_ROWS, Sample, unused_columns
from reportgen.analyses.sampling.record import Repeats
from reportgen.errors import InputError
from reportgen.loading.columns.dates import holds_dates
from reportgen.loading.columns.inference import preview
from reportgen.loading.columns.layouts import resampling_of
from reportgen.loading.dataset import Dataset
from reportgen.loading.features import named_like_an_id
from reportgen.loading.names import loose
from reportgen.loading.sources.table import Chunk, Column, as_text
from reportgen.options import Options
from reportgen.tallies.rows import Floats, Indexes, Mask
from reportgen.tallies.sketch import Hashes

LEAST_ROWS_EACH = 1.25

_MOST_PREVIEWED, _MOST_TRIED = 200, 24

_MANY_IDS = 100

_CLEARLY = 4.0
"""Standard errors."""

_SUBJECT = re.compile(
    r"(patient|subject|customer|client|user|account|member|person|student|participant|question|speaker)"
    r"(id|uuid|no|number|key)?|mrn"
)

_CATEGORY = re.compile(
    r"region|countr|state|province|prefecture|categor|class|label|type|kind|segment|language|channel|gender"
    r"|ethnic|race|version|model|fold|topic|month|weekday|hour|band|tier|grade|地域|県|種"
)


def names_subjects(name: str, dataset: Dataset, options: Options) -> bool:
    """Whether its values stand for cases, of which several rows can only be repeats."""
    known = resampling_of((dataset.input.written or dataset.input.engine.tables[0]).header)
    is_given = len(options.id) == 1 and loose(name) == loose(options.id[0])
    return is_given or bool(_SUBJECT.fullmatch(loose(name))) or bool(known and name == known.row)


def possible_clusters(dataset: Dataset, options: Options) -> list[str]:
    """The likeliest first."""
    if options.cluster or options.time:
        return []
    slices, unused = dataset.recipe.reading.roles.slices, list(filter(dataset.has, unused_columns(dataset)))
    subjects = [name for name in unused if names_subjects(name, dataset, options)]
    others = [n for n in unused if n not in (*subjects, *slices) and not _CATEGORY.search(n.casefold())]
    others = sorted(others, key=lambda name: not named_like_an_id(name))[:_MOST_PREVIEWED]
    # A long question may well be an id. A text file, whose height is not known, gives only one block of it.
    long = dataset.input.bulky([*(subjects if dataset.input.is_held else []), *others])
    subjects, others = ([name for name in names if name not in long] for names in (subjects, others))
    with suppress(InputError):  # a column that nobody asked for must not stop the report
        columns = preview(dataset.input.engine.tables[0], others) if others else {}
        subjects += [name for name, column in columns.items() if _may_hold_ids(column)]
    return subjects[:_MOST_TRIED]


def _may_hold_ids(column: Column) -> bool:
    if column.cells.dtype.is_nested():
        return False
    return not as_text(column.cells).str.contains(r"^-?\d*[.,]\d*[1-9]").any() and not holds_dates(column)


@dataclass(frozen=True)
class _Candidate:
    repeats: Repeats
    is_subject: bool
    widening: float
    """Of a variance, as far as the sample shows."""


def repeating_column(
    dataset: Dataset, names: Sequence[str], sample: Sample, options: Options, copies: float
) -> Repeats | None:
    """The one that widens the ranges most. Among nearly equal ones, subjects come first, then the finest.

    So many `copies` of each row make the rows of any column that much more alike.
    """
    names = list(filter(sample.is_simple, names))
    if not names:
        return None
    quantities = compared_quantities(dataset.plan, sample.batch)
    tried = (
        _tried(name, dataset, sample, quantities, names_subjects(name, dataset, options)) for name in names
    )
    found = [each for each in tried if each and (each.is_subject or each.widening > 1.5 * copies)]
    widest = max((each.widening for each in found), default=0.0)
    close = [each for each in found if each.widening >= widest / 1.5]
    return min(close, key=lambda c: (not c.is_subject, c.repeats.rows_each)).repeats if close else None


def _tried(
    name: str, dataset: Dataset, sample: Sample, quantities: Floats, is_subject: bool
) -> _Candidate | None:
    keys, caution = sample.keys(name), dataset.caution(name)
    known = keys != 0
    _, groups, sizes = np.unique(keys[known], return_inverse=True, return_counts=True)
    # The rows without a value make one cluster, which must not swamp the others.
    if len(sizes) < 2 or known.mean() < 0.8:
        return None
    rows_each = _rows_each(sizes)
    if is_subject and not sample.is_all:
        rows_each = _rows_each_in_all(name, dataset) or rows_each
    if rows_each - 1 < (LEAST_ROWS_EACH - 1) * caution or (sample.is_all and len(groups) - len(sizes) < 5):
        return None
    alike = [likeness(groups, values[known]) for values in quantities]
    clear = [each for each in alike if each.z >= _CLEARLY * caution**0.5]
    if not is_subject:
        needed = _needed(name, sizes) * caution
        clear = [each for each in clear if _is_enough(each, needed)]
        if not clear or (not named_like_an_id(name) and _is_quantity(name, sample, known, groups, clear)):
            return None
    widening = 1 + (rows_each - 1) * max((each.correlation for each in clear), default=0.0)
    return _Candidate(Repeats(column=name, rows_each=rows_each, allowed_for=True), is_subject, widening)


def _needed(name: str, sizes: Indexes) -> float:
    """The correlation within a value. A few values that hold most of the rows are likely to be categories."""
    if len(sizes) < 8:
        return np.inf
    if named_like_an_id(name) and len(sizes) >= 20:
        return 0.2 / float(sizes.mean() - 1)
    return max(3.5 * float(np.sum((sizes / sizes.sum()) ** 2)), 0.1)


def _is_enough(alike: Likeness, needed: float) -> bool:
    """A few values that stand out are weak groups, and no sign of repeats."""
    return alike.correlation >= needed and alike.without_extremes >= alike.correlation / 3


def _is_quantity(name: str, sample: Sample, known: Mask, groups: Indexes, alike: Sequence[Likeness]) -> bool:
    """Errors that follow an age or a year are alike at neighbouring values too, unlike those of ids."""
    cells = pl.concat([as_text(chunk.columns[name].cells) for chunk in sample.chunks]).filter(known)
    numbers = cells.cast(pl.Float64, strict=False)
    if numbers.null_count():
        return False
    order = (np.bincount(groups, numbers.to_numpy()) / np.bincount(groups)).argsort()
    return all(runs_smoothly(each.means[order]) for each in alike)


def _rows_each_in_all(name: str, dataset: Dataset) -> float | None:
    """From all the rows of some of the ids, wherever in the files they are."""
    one_in = dataset.lines // SAMPLE_ROWS + 1
    work = partial(_some_ids, name, one_in)
    keys = np.concatenate(dataset.input.fold(work, [name], dataset.chunk_rows) or [np.zeros(0, np.uint64)])
    sizes = np.unique(keys, return_counts=True)[1]
    return _rows_each(sizes) if len(sizes) >= (_MANY_IDS if one_in > 1 else 2) else None


def _rows_each(sizes: Indexes) -> float:
    """Among many ids, the commonest may be a placeholder such as -1."""
    return float(sizes.clip(max=np.sort(sizes)[-2 if len(sizes) >= _MANY_IDS else -1]).mean())


def _some_ids(name: str, one_in: int, chunk: Chunk) -> list[Hashes]:
    keys = np.asarray(chunk.columns[name].cells.drop_nulls().hash().to_numpy(), np.uint64)
    return [keys[keys <= (2**64 - 1) // one_in]]
