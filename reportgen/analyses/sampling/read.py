"""What the first rows give away about how all were gathered: repeats, and training rows."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import partial

import numpy as np

from reportgen.analyses.sampling.record import Giveaways, Repeats, TrainingColumn
from reportgen.loading import limits
from reportgen.loading.cells.coding import encode, hashed
from reportgen.loading.cells.labels import key
from reportgen.loading.dataset import Dataset
from reportgen.loading.names import loose
from reportgen.loading.plan.cleaning import clean
from reportgen.loading.plan.recipe import Recipe
from reportgen.loading.readers import AnalysisReader
from reportgen.loading.sources.table import Chunk
from reportgen.loading.survey.parsing import parse
from reportgen.options import Options
from reportgen.tallies.rows import Batch, Floats, Indexes

_SAMPLE = 60_000

_MOST_FILES = 20

_MOST_COLUMNS = 12

_LEAST_ROWS_EACH = 1.25

_SUBJECTS = r"patient|subject|customer|client|user|account|member|person|student|participant|question"

_LIKE_AN_ID = re.compile(
    rf"(^|[\W_])(id|uuid|guid|mrn)$|^id[\W_]|^({_SUBJECTS})[\W_]?(id|no|number|key)?$", re.IGNORECASE
)

_NAMES_A_SPLIT = re.compile(r"split|set|part|fold|sample", re.IGNORECASE)

_MAY_BE_A_SPLIT = re.compile(
    rf"{_NAMES_A_SPLIT.pattern}|phase|stage|us(ag)?e$|mode|type|train|test|group|source|role|cohort|data",
    re.IGNORECASE,
)

_TRAINING = re.compile(r"train(ing)?(set|data)?")

_OTHER_PARTS = re.compile(
    r"(test(ing)?|val(id(ation|ate)?)?|dev|eval(uation)?|holdout|heldout|oot|calibration)(set|data)?"
)

_TRAINING_FLAG = re.compile(r"i[sn]train(ing)?(set|data)?|train(ing)?flag")


@dataclass(frozen=True)
class _Sample:
    chunks: list[Chunk]
    """Only the rows that the report rests on."""
    batches: list[Batch]
    share: float
    """Of all the lines, those that were read."""


def giveaways(dataset: Dataset, options: Options) -> Giveaways:
    header, roles = dataset.input.engine.tables[0].header, dataset.recipe.reading.roles
    is_clustered = bool(options.cluster) or "cluster" in dataset.plan.columns
    used = [name for name in roles.names if name not in roles.slices]
    free = [name for name in header if name and name not in used and header.count(name) == 1]
    ids = [name for name in free if not is_clustered and _is_id(name, options)]
    ids = [name for name in ids if name not in roles.slices or _names_subjects(name, options)]
    ids.sort(key=lambda name: not _names_subjects(name, options))
    splits = [name for name in free if not options.split and _MAY_BE_A_SPLIT.search(name)]
    splits.sort(key=lambda name: not _NAMES_A_SPLIT.search(name))
    is_held = roles.originals or (dataset.input.written and dataset.input.written.height)
    # A long question may well be an id. A text file, whose height is not known, gives only one block of it.
    long = dataset.input.bulky([*ids, *splits] if is_held else [])
    ids, splits = ([name for name in own if name not in long][:_MOST_COLUMNS] for own in (ids, splits))
    sample = _sampled(dataset, list(dict.fromkeys([*roles.names, *ids, *splits])))

    def simple(names: list[str]) -> list[str]:
        return [name for name in names if not any(_is_nested(chunk, name) for chunk in sample.chunks)]

    repeats = next(filter(None, (_repeats(name, sample, options) for name in simple(ids))), None)
    if not (repeats or is_clustered or roles.count):
        repeats = _fanned_out(sample.batches)
    training = (_training(name, sample, dataset) for name in simple(splits))
    parts = [part.value for part in dataset.recipe.parts.plan.values] if dataset.recipe.parts else []
    return Giveaways(
        repeats=repeats,
        training_column=next(filter(None, training), None),
        held_out=list(filter(dataset.recipe.reading.holds_out, parts)),
    )


def _is_nested(chunk: Chunk, name: str) -> bool:
    return chunk.columns[name].cells.dtype.is_nested()


def _sampled(dataset: Dataset, names: Sequence[str]) -> _Sample:
    """If the first rows are all training rows, they stand in for the held-out ones."""
    judged: list[tuple[Chunk, Batch]] = []
    training: list[tuple[Chunk, Batch]] = []
    recipe, lines = dataset.recipe, 0
    for chunk in _first_chunks(dataset, names):
        lines += chunk.height
        parsed, remarks = parse(chunk, recipe.reading)
        rows = np.arange(chunk.height) if remarks.usable is None else np.flatnonzero(remarks.usable)
        if (held_out := parsed.held_out(recipe.reading)) is not None and held_out.any():
            parsed, rows = parsed.take(held_out), rows[held_out]
        if len(rows):
            kept = chunk if len(rows) == chunk.height else chunk.take(rows)
            (judged if held_out is None or held_out.any() else training).append((kept, clean(parsed, recipe)))
    pairs = judged or training
    return _Sample([chunk for chunk, _ in pairs], [batch for _, batch in pairs], lines / dataset.lines)


def _first_chunks(dataset: Dataset, names: Sequence[str]) -> Iterator[Chunk]:
    """From as many files as it takes, while they have the same columns."""
    tables = dataset.input.engine.tables[:_MOST_FILES]
    wanted = min(_SAMPLE, dataset.chunk_rows, limits.rows_per_batch(len(names)))
    for table in tables:
        if wanted <= 0 or table.header != tables[0].header:
            return
        if chunk := next(table.chunks(names, wanted), None):
            wanted -= chunk.height
            yield chunk


def _is_id(name: str, options: Options) -> bool:
    return _is_given(name, options) or bool(_LIKE_AN_ID.search(re.sub(r"(?<=[a-z])(?=I[dD]$)", "_", name)))


def _is_given(name: str, options: Options) -> bool:
    return loose(name) in map(loose, options.id)


def _names_subjects(name: str, options: Options) -> bool:
    return _is_given(name, options) or bool(re.search(_SUBJECTS, name, re.IGNORECASE))


def _repeats(name: str, sample: _Sample, options: Options) -> Repeats | None:
    """Under 20 values make a category, such as a model's version, unless the name says otherwise."""
    keys = np.concatenate([np.zeros(0, np.uint64), *(hashed(chunk.columns[name]) for chunk in sample.chunks)])
    keys = keys[keys != 0]
    sizes = np.unique(keys, return_counts=True)[1]
    recurring = len(keys) - len(sizes)
    if len(sizes) < (2 if _names_subjects(name, options) else 20) or recurring < 5:
        return None
    rows_each = len(keys) / len(sizes)
    is_scattered = np.count_nonzero(keys[1:] == keys[:-1]) < recurring / 2
    if is_scattered and sample.share < 1 and np.count_nonzero(sizes > 1) >= 5:
        rows_each = len(keys) / sample.share / _all_ids(sizes, sample.share)
    return Repeats(column=name, rows_each=rows_each) if rows_each >= _LEAST_ROWS_EACH else None


def _all_ids(sizes: Indexes, share: float) -> float:
    """How many ids all the rows hold, by those seen once and twice in this share (Chao and Lin, 2012)."""
    once, twice = np.count_nonzero(sizes == 1), np.count_nonzero(sizes == 2)
    return float(len(sizes) + (once**2 / (2 * twice + once * share / (1 - share)) if once else 0))


def _fanned_out(batches: Sequence[Batch]) -> Repeats | None:
    """Copies tie on their score. Rounded scores tie anyway, so their copies show only as neighbours."""
    scores = [score for batch in batches if (score := batch.outputs[0].score) is not None]
    if not scores:
        return None
    score = np.concatenate([each if each.ndim == 1 else each.max(axis=1) for each in scores])
    truth = np.concatenate([batch.truth for batch in batches]).astype(float)
    # A flawless prediction of a number is shared by the rows that have that number, and by no others.
    if np.array_equal(score, truth):
        return None
    rises, falls = np.count_nonzero(score[1:] > score[:-1]), np.count_nonzero(score[1:] < score[:-1])
    is_unsorted = min(rises, falls) > 0.4 * (rises + falls)
    order = score.argsort()
    return _copies(score[order], truth[order]) or (_copies(score, truth) if is_unsorted else None)


def _copies(score: Floats, truth: Floats) -> Repeats | None:
    """Each run of one score also has one truth, though neighbouring runs often differ in theirs."""
    starts = np.flatnonzero(np.r_[True, score[1:] != score[:-1]])
    if len(score) < _LEAST_ROWS_EACH * len(starts) or len(starts) < 20:
        return None
    tied = np.diff(starts, append=len(score)) > 1
    mixed = np.minimum.reduceat(truth, starts) != np.maximum.reduceat(truth, starts)
    expected = np.count_nonzero((truth[starts[1:]] != truth[starts[:-1]]) & tied[1:] & tied[:-1])
    is_copied = expected >= 15 and np.count_nonzero(mixed) <= expected / 10
    return Repeats(column=None, rows_each=len(score) / len(starts)) if is_copied else None


def _training(name: str, sample: _Sample, dataset: Dataset) -> TrainingColumn | None:
    """The sample may hold one part alone, so a column that has only parts' names is read to its end."""
    values = set().union(*(_values(name, chunk) for chunk in sample.chunks))
    is_promising = _TRAINING_FLAG.fullmatch(loose(name)) or (values and not _strangers(values))
    if is_promising and sample.share < 1 and not _training_part(name, values):
        work = partial(_usable_values, name, values, dataset.recipe)
        values |= set(dataset.over_chunks(work, [name]) or ())
    part = _training_part(name, values)
    return TrainingColumn(column=name, part=part) if part else None


def _training_part(name: str, values: set[str]) -> str | None:
    """A train among buses and cars is no part, nor is a department called Training."""
    if _TRAINING_FLAG.fullmatch(loose(name)):
        return min((value for value in values if key(value) in ("1", "true", "yes")), default=None)
    others = any(_OTHER_PARTS.fullmatch(loose(value)) for value in values)
    if _strangers(values) > others or not (others or _NAMES_A_SPLIT.search(name)):
        return None
    return min((value for value in values if _TRAINING.fullmatch(loose(value))), default=None)


def _strangers(values: set[str]) -> int:
    return sum(not (_TRAINING.fullmatch(word) or _OTHER_PARTS.fullmatch(word)) for word in map(loose, values))


def _values(name: str, chunk: Chunk) -> set[str]:
    return set(encode(chunk.columns[name]).values[:100]) - {""}


def _usable_values(name: str, known: set[str], recipe: Recipe, chunk: Chunk) -> list[str]:
    """Training rows that have no prediction are left out, and flatter nothing."""
    if _values(name, chunk) <= known:
        return []
    usable = parse(chunk, recipe.reading)[1].usable
    return list(_values(name, chunk if usable is None else chunk.take(np.flatnonzero(usable))))


READER = AnalysisReader(lambda dataset, options: dataset.noting(giveaways(dataset, options)))
