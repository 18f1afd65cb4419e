"""Rows whose truth has not come. Without it there is no plan, so the model's outputs are taken as written."""

import datetime
from collections.abc import Callable, Collection, Sequence
from contextlib import ExitStack
from dataclasses import dataclass, replace
from functools import partial
from pathlib import PurePath

import numpy as np

from reportgen.engine.features import asked_reads, asked_task, usual_task
from reportgen.engine.task import Reads
from reportgen.errors import InputError
from reportgen.loading.cells.labels import canonical
from reportgen.loading.cells.numbers import read_numbers
from reportgen.loading.columns.inference import preview
from reportgen.loading.columns.layouts import TRUTHS
from reportgen.loading.columns.roles import Model
from reportgen.loading.features import FeatureColumns, feature_columns, rows_per_chunk
from reportgen.loading.names import folded, loose, matches
from reportgen.loading.opening import Input, open_input
from reportgen.loading.sources.files import find_files, open_table
from reportgen.loading.sources.table import Chunk
from reportgen.loading.survey.parsing import Parsed, Reading, parse
from reportgen.loading.survey.revision import first_reading
from reportgen.nightly.measure.moved_groups import GroupSums, moved_group, tally_groups
from reportgen.nightly.measure.profile import ProfileSums, parts_of_probabilities
from reportgen.nightly.measure.summaries import ColumnSums
from reportgen.nightly.record.evidence import InputShift, MovedGroup
from reportgen.nightly.record.profile import Profile, ScorePart
from reportgen.options import Options
from reportgen.options.names import paths_in
from reportgen.records.source import FeatureKind
from reportgen.registry import TaskName
from reportgen.tallies.rows import Categories, Feature, T
from reportgen.tallies.sums import add

_STAND_IN = "stand-in for the truth"

_MOST_CLASS_CODES = 30


@dataclass(frozen=True)
class Unlabelled:
    profile: Profile
    task: TaskName
    """As given, or else as the outputs suggest."""
    files: list[str]


def profile_unlabelled(
    data: object, options: Options, date: datetime.date, classes: Sequence[str], expected: Collection[str]
) -> Unlabelled:
    """`classes` are those known from other nights, and `expected` the features."""
    with ExitStack() as cleanup:
        given, reading = _opened(data, options, classes, cleanup)
        columns = feature_columns(_with_other_parts(given, reading, options), options, expected)
        sums = _folded(given, reading, columns, partial(_tally_chunk, reading, columns))
    if sums is None:
        raise InputError(f"{given.name} has no usable rows.")
    profile = sums.profile(date, columns.skipped)
    files = [PurePath(file.name.partition("?")[0]).name for file in given.files]  # a query may hold a secret
    task = given.roles.task or asked_task(options) or usual_task(_likely_truth(profile))
    return Unlabelled(profile, task.name, files)


def group_of(
    shift: InputShift, data: object, options: Options, classes: Sequence[str], expected: Collection[str]
) -> MovedGroup | None:
    """Read the rows again, to look for the move among the slices and the inputs that are categories."""
    with ExitStack() as cleanup:
        given, reading = _opened(data, options, classes, cleanup)
        named = replace(options, features=(*options.features, *options.slice))
        found = feature_columns(
            _with_other_parts(given, reading, options), named, [*expected, *options.slice]
        )
        sliced = set(map(folded, options.slice))
        kinds: dict[str, FeatureKind] = {
            name: kind if name == shift.column else "categories"
            for name, kind in found.kinds.items()
            if name == shift.column or kind == "categories" or folded(name) in sliced
        }
        if shift.column not in kinds or len(kinds) == 1:
            return None
        columns = replace(found, kinds=kinds, plain=())
        sums = _folded(given, reading, columns, partial(_tally_groups, shift, reading, columns))
    return moved_group(shift, sums) if sums else None


def _opened(
    data: object, options: Options, classes: Sequence[str], cleanup: ExitStack
) -> tuple[Input, Reading]:
    # These columns may be kept beside the truth.
    bare = replace(
        options,
        truth=_STAND_IN,
        slice=(),
        weight=None,
        cluster=None,
        cost_fp=None,
        cost_fn=None,
        class_names={label: label for label in classes} | options.class_names,
    )
    if options.where and options.truth_file:
        bare = replace(bare, where=_applicable(options.where, data, bare, cleanup))
    given = open_input(data, bare, cleanup, stand_in=_STAND_IN)
    return given, _reading(given, bare)


def _folded(
    given: Input, reading: Reading, columns: FeatureColumns, tally: Callable[[Chunk], T | None]
) -> T | None:
    names = [*reading.roles.names, *columns.kinds]
    return replace(given, engine=columns.engine_for(given.engine)).fold(
        tally, names, rows_per_chunk(len(names))
    )


def _tally_groups(
    shift: InputShift, reading: Reading, columns: FeatureColumns, chunk: Chunk
) -> GroupSums | None:
    rows = parse(chunk, reading)[0].carrying(columns.read(chunk))
    if (held_out := rows.held_out(reading)) is not None:
        rows = rows.take(held_out)
    count = rows.numbers[reading.roles.count] if reading.roles.count else None
    return tally_groups(shift, rows.features, count) if rows.rows else None


def _applicable(where: Sequence[str], data: object, options: Options, cleanup: ExitStack) -> tuple[str, ...]:
    """The conditions that do not have to wait for the truth file."""
    header = open_table(find_files(paths_in(data), cleanup)[0], options, lambda _: False).header
    return tuple(text for text in where if matches(text.partition("=")[0], header))


def _reading(given: Input, options: Options) -> Reading:
    """A prediction is a number unless the task has classes, or it looks like their codes."""
    reading = first_reading(given.roles, options)
    if asked_reads(options) in ("two_classes", "classes") or given.roles.label_sets:
        return reading
    numeric = set(reading.numeric)
    for name, column in preview(given.engine.tables[0], reading.roles.predictions or [_STAND_IN]).items():
        numbers = read_numbers(column, reading.missing)
        values = np.unique(numbers.values[~np.isnan(numbers.values)])
        if numbers.unreadable is None and (
            len(values) > _MOST_CLASS_CODES or (values != values.round()).any()
        ):
            numeric.add(name)
    return replace(reading, numeric=frozenset(numeric))


def _with_other_parts(given: Input, reading: Reading, options: Options) -> Input:
    """So that '*' takes the same columns as it will when the truth has come."""
    header = given.engine.tables[0].header
    named = (options.weight, options.cluster_column, options.cost_fp, options.cost_fn, *options.sliced)
    others = [header[at] for name in named if isinstance(name, str) for at in matches(name, header)]
    if not (options.truth or options.truth_file):
        others += [name for name in header if loose(name) in TRUTHS[0] | TRUTHS[1]]
    return replace(given, roles=replace(reading.roles, slices=tuple(others)))


def _tally_chunk(reading: Reading, columns: FeatureColumns, chunk: Chunk) -> ProfileSums | None:
    parsed = parse(chunk, reading)[0].carrying(columns.read(chunk))
    held_out, roles = parsed.held_out(reading), reading.roles

    def tally(rows: Parsed | None, scored: bool) -> ProfileSums | None:
        if rows is None or not rows.rows:
            return None
        scores = {model.name: _parts(model, rows) for model in roles.models}
        count = rows.numbers[roles.count] if roles.count else None
        sums = ProfileSums.of(rows.rows, scores if scored else {}, rows.features, count, None)
        absent = ColumnSums(sums.rows, sums.weight, sums.weight)
        return (
            sums if scored else replace(sums, scores={m: dict.fromkeys(p, absent) for m, p in scores.items()})
        )

    usable = parsed if held_out is None else parsed.take(held_out)
    sums: ProfileSums | None = add(
        tally(usable, scored=True), tally(parsed.left_out.get("unscored"), scored=False)
    )
    return sums


def _parts(model: Model, parsed: Parsed) -> dict[ScorePart, Feature]:
    parts: dict[ScorePart, Feature] = {}
    if model.probabilities and (shares := parsed.shares[model.probabilities]).classes:
        parts |= parts_of_probabilities(shares.matrix, shares.classes)
    if model.score:
        parts["score"] = parsed.numbers[model.score]
    if model.prediction in parsed.labels:
        coded = parsed.labels[model.prediction]
        parts["prediction"] = Categories(coded.codes, tuple(map(canonical, coded.values)))
    elif model.prediction in parsed.numbers:
        parts["prediction"] = parsed.numbers[model.prediction]
    return parts


def _likely_truth(profile: Profile) -> Reads:
    parts = next(iter(profile.scores.values()), {})
    if "prediction" not in parts or "score" in parts:
        return "two_classes"
    if parts["prediction"].curve:
        return "numbers"
    return "classes" if len(parts["prediction"].shares) > 2 else "two_classes"
