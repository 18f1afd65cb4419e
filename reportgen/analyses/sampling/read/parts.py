"""Which rows were trained on, and which part of the others leads the report."""

import re
from collections.abc import Sequence
from functools import partial

import numpy as np

from reportgen.analyses.sampling.read.sample import Sample, unused_columns
from reportgen.analyses.sampling.record import TrainingColumn
from reportgen.loading.cells.coding import encode
from reportgen.loading.cells.labels import key
from reportgen.loading.dataset import Dataset
from reportgen.loading.names import loose
from reportgen.loading.plan.recipe import Recipe
from reportgen.loading.sources.table import Chunk
from reportgen.loading.survey.parsing import parse
from reportgen.options import Options

_MOST_COLUMNS = 12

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


_TEST = re.compile(r"(test(ing)?|holdout|heldout)(set|data)?")

_TUNED_ON = re.compile(r"(val(id(ation|ate)?)?|dev|calibration)(set|data)?")


def possible_splits(dataset: Dataset, options: Options) -> list[str]:
    names = [name for name in unused_columns(dataset) if not options.split and _MAY_BE_A_SPLIT.search(name)]
    names = sorted(names, key=lambda name: not _NAMES_A_SPLIT.search(name))
    long = dataset.input.bulky(names if dataset.input.is_held else [])
    return [name for name in names if name not in long][:_MOST_COLUMNS]


def without_training(
    dataset: Dataset, names: Sequence[str], sample: Sample, options: Options
) -> tuple[Dataset, TrainingColumn | None]:
    """The rows that lead, and the column that was found to mark training rows."""
    if split := dataset.recipe.reading.roles.split:
        leading = [] if options.holdout else _leading(dataset.parts)
        is_usual = leading in ([], list(filter(dataset.recipe.reading.holds_out, dataset.parts)))
        return dataset if is_usual else dataset.split_by(split, leading, options), None
    for name in filter(sample.is_simple, names):
        values = _all_values(name, sample, dataset)
        if part := _training_part(name, values):
            leading = _leading(sorted(value for value in values if key(value) != key(part)))
            if leading and dataset.has(name):
                found = TrainingColumn(column=name, part=part, left_out=True)
                return dataset.split_by(name, leading, options), found
            return dataset, TrainingColumn(column=name, part=part)
    return dataset, None


def _leading(parts: Sequence[str]) -> list[str]:
    """A model is tuned on the validation part, so that gives way to a test part."""
    unseen = [part for part in parts if not _TRAINING.fullmatch(loose(part))]
    if any(_TEST.fullmatch(loose(part)) for part in unseen):
        return [part for part in unseen if not _TUNED_ON.fullmatch(loose(part))]
    return unseen


def _all_values(name: str, sample: Sample, dataset: Dataset) -> set[str]:
    """The sample may lack a part, so a column that has only parts' names is read to its end."""
    values = set().union(*(_values(name, chunk) for chunk in sample.chunks))
    is_promising = _TRAINING_FLAG.fullmatch(loose(name)) or (values and not _strangers(values))
    if is_promising and not sample.is_all and dataset.has(name):
        values |= set(
            dataset.over_chunks(partial(_usable_values, name, values, dataset.recipe), [name]) or ()
        )
    return values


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
