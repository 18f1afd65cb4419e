"""Surveyed rows that can be passed over again and again."""

from collections.abc import Callable, Collection, Iterator, Sequence
from contextlib import ExitStack, closing, contextmanager
from dataclasses import dataclass, field, replace
from functools import partial
from typing import Any, Self, cast

from reportgen.errors import InputError
from reportgen.loading import limits
from reportgen.loading.cells.coding import hashed
from reportgen.loading.cells.faults import ValueFault
from reportgen.loading.cells.probabilities import unpack
from reportgen.loading.columns.inference import no_model, preview
from reportgen.loading.columns.roles import Roles
from reportgen.loading.doubts import examine
from reportgen.loading.doubts.surveyed import Surveyed
from reportgen.loading.features import FeatureColumns, parsing_once, rows_per_chunk
from reportgen.loading.names import matches
from reportgen.loading.opening import Input, open_input
from reportgen.loading.plan.cleaning import tally_parsed
from reportgen.loading.plan.provenance import source_of
from reportgen.loading.plan.recipe import Recipe, make_recipe
from reportgen.loading.sources.changes import changed
from reportgen.loading.sources.engines import Local, in_threads
from reportgen.loading.sources.table import Chunk
from reportgen.loading.survey.parsing import Parsed, Reading, parse
from reportgen.loading.survey.revision import first_reading, revised
from reportgen.loading.survey.totals import Survey, survey_chunk
from reportgen.options import Options
from reportgen.progress import Progress, silent
from reportgen.records.source import Setting, Source
from reportgen.tallies.rows import Batch, LeftOut, Plan, RowKind, T
from reportgen.tallies.sums import add

_MOST_SURVEYS = 8

Completed = Callable[[Chunk, Parsed], Parsed]


@dataclass(frozen=True)
class Dataset:
    input: Input
    recipe: Recipe
    source: Source
    chunk_rows: int
    lines: int
    kept: list[Parsed] | None
    """The parsed rows, if they fit in memory."""
    progress: Progress
    kinds_left_out: frozenset[LeftOut]
    completed: Completed | None = None
    """Gives rows that are read again what was worked out for those in memory."""
    further: tuple[str, ...] = ()
    """The columns that it needs for that."""
    features: FeatureColumns = field(default_factory=lambda: FeatureColumns({}, {}))
    carries_features: bool = False
    """Each pass then reads them from their source again."""
    last_cluster: str | None = None
    """The column that was taken for the cluster last night, or "" if none was. None without a last night."""
    notes: tuple[object, ...] = ()
    """What the analyses noticed in reading, for when they measure."""

    @property
    def plan(self) -> Plan:
        return self.recipe.plan

    @property
    def parts(self) -> list[str]:
        """The values of the split column."""
        return [part.value for part in self.recipe.parts.plan.values] if self.recipe.parts else []

    def caution(self, column: str) -> float:
        """A factor for the evidence needed to cluster by a column, so that nights do not flip to and fro."""
        return 1.0 if self.last_cluster is None else 0.5 if column == self.last_cluster else 1.5

    def has(self, name: str) -> bool:
        """Whether every file has that column."""
        return all(len(matches(name, table.header)) == 1 for table in self.input.engine.tables)

    def noting(self, note: object) -> Self:
        return replace(self, notes=(*self.notes, note))

    def where(self, kind: RowKind) -> Self | None:
        if kind == "with_unscored":
            recipe = replace(self.recipe, rows=("held_out", "unscored"))
            return replace(self, recipe=recipe) if "unscored" in self.kinds_left_out else None
        recipe = replace(self.recipe, rows=(kind,))
        if kind != "every_part":
            return replace(self, recipe=recipe) if kind in self.kinds_left_out else None
        if recipe.parts is None:
            return None
        return replace(self, recipe=replace(recipe, plan=replace(recipe.plan, slices=(recipe.parts.plan,))))

    def with_left_out(self) -> Self:
        """All that came in, whether or not it has a truth or a prediction."""
        return replace(self, recipe=replace(self.recipe, rows=("held_out", "unlabelled", "unscored")))

    def with_features(self) -> Self:
        return replace(self, carries_features=bool(self.features.kinds))

    def clustered_by(self, name: str) -> Self:
        return self.completing(partial(_keyed, name), ["cluster"], name)

    def completing(self, completed: Completed, roles: Collection[str], *names: str) -> Self:
        """With further columns in these roles, which `completed` works out from the named cells."""
        recipe = replace(self.recipe, plan=replace(self.plan, columns=self.plan.columns | {*roles}))
        dataset = replace(self, recipe=recipe, completed=completed, further=names)
        if self.kept is None:
            return dataset
        kept = dataset.over_chunks(lambda chunk: [completed(chunk, parse(chunk, recipe.reading)[0])])
        return replace(dataset, kept=kept)

    def implying(self, **values: Any) -> Self:
        """With options that the rows made needless, and that need no other reading."""
        given = replace(self.input, implied=self.input.implied.beside(values))
        told = [Setting(option=name, value=str(value), inferred=True) for name, value in values.items()]
        source = self.source.model_copy(update={"settings": [*self.source.settings, *told]})
        return replace(self, input=given, source=source)

    def split_by(self, column: str, holdout: Sequence[str], options: Options) -> "Dataset":
        """Surveyed again, as if these had been given."""
        values = {"holdout": tuple(holdout)} | ({} if options.split else {"split": column})
        given = replace(
            self.input,
            roles=replace(self.input.roles, split=column),
            implied=self.input.implied.beside(values),
        )
        dataset = _surveyed(given, given.implied.added_to(options), self.progress)
        return replace(dataset, last_cluster=self.last_cluster)

    def fold(self, tally: Callable[[Batch], T]) -> T:
        """The sum of `tally` over every batch, from left to right."""
        if self.kept is not None and not self.carries_features:
            total, done = None, 0
            with closing(in_threads(partial(tally_parsed, self.recipe, tally), self.kept)) as tallies:
                for parsed, part in zip(self.kept, tallies, strict=True):
                    total, done = add(total, part), done + parsed.rows
                    self.progress("counting", done, self.lines)
        else:
            features = self.features if self.carries_features else FeatureColumns({}, {})
            work = partial(_tally_chunk, self.recipe, self.completed, features, tally)
            total = self.over_chunks(work, [*features.kinds], features)
        if total is None:
            raise changed(self.input.name)
        return cast(T, total)

    def over_chunks(
        self,
        work: Callable[[Chunk], T | None],
        further: Sequence[str] = (),
        features: FeatureColumns | None = None,
    ) -> T | None:
        """The sum of `work` over the raw cells of the columns in use, and of these further ones."""
        names = [*self.recipe.reading.roles.names, *self.further, *further]
        given = replace(self.input, engine=features.engine_for(self.input.engine)) if features else self.input
        rows = min(self.chunk_rows, rows_per_chunk(len(set(names)))) if further else self.chunk_rows
        stage = "reading the features" if features and features.kinds else "counting"
        return given.fold(
            work, names, rows, lines=self.lines, progress=lambda done: self.progress(stage, done, self.lines)
        )


def _tally_chunk(
    recipe: Recipe,
    completed: Completed | None,
    features: FeatureColumns,
    tally: Callable[[Batch], T],
    chunk: Chunk,
) -> T | None:
    if chunk.unpredicted and features.kinds:  # the model never saw these rows
        return None
    parsed = parse(chunk, recipe.reading)[0]
    if features.kinds:
        parsed = parsed.carrying(features.read(chunk))
    return tally_parsed(recipe, tally, completed(chunk, parsed) if completed else parsed)


def _keyed(name: str, chunk: Chunk, parsed: Parsed) -> Parsed:
    return parsed.deriving({"cluster": hashed(chunk.columns[name])})


@contextmanager
def open_dataset(data: object, options: Options, progress: Progress = silent) -> Iterator[Dataset]:
    """Survey a path, glob, URL or '-', a list of paths, a frame or a dict of arrays, and plan its reading."""
    with ExitStack() as cleanup:
        given = open_input(data, options, cleanup)
        options = given.implied.added_to(options)
        yield _surveyed(parsing_once(given, options, cleanup), options, progress)


def _surveyed(given: Input, options: Options, progress: Progress) -> Dataset:
    """The first rows nearly always settle the reading. If later ones change it, all are surveyed again."""
    reading = _previewed(given, options)
    rows = _chunk_rows(given)
    for _ in range(_MOST_SURVEYS):
        survey, kept = _survey(given, reading, rows, progress)
        reading, used = revised(reading, survey, given.roles, options), reading
        if reading == used:
            break
    else:
        raise InputError(f"{given.name} mixes labels and numbers. Say what it holds with --task.", "task")
    if survey.rows and not survey.overflowing and _lacks_columns(reading.roles, given.roles):
        raise _without_columns(given)
    try:
        recipe = make_recipe(reading, survey, options, given.name)
    except ValueFault as fault:
        raise located(fault, given, reading, rows) from None
    dataset = Dataset(
        given,
        recipe,
        source_of(given, recipe, survey, options),
        rows,
        survey.lines,
        kept,
        progress,
        survey.left_out,
    )
    try:
        found = examine(Surveyed(given, recipe, survey, options, dataset))
    except ValueFault as fault:
        raise located(fault, given, reading, rows) from None
    return replace(dataset, source=dataset.source.model_copy(update=found))


def _previewed(given: Input, options: Options) -> Reading:
    reading = first_reading(given.roles, options)
    chunk = next(given.engine.tables[0].chunks(given.roles.names, limits.PREVIEW_ROWS), None)
    if chunk is None:
        return reading
    for _attempt in range(_MOST_SURVEYS):
        try:
            survey, _ = survey_chunk(reading, chunk)
        except InputError:
            break  # the survey will meet it again, and knows its place in a Spark frame
        reading, used = revised(reading, survey, given.roles, options), reading
        if reading == used:
            break
    return reading


def _chunk_rows(given: Input) -> int:
    packed = [
        own.pattern for model in given.roles.models if (own := model.probabilities) and own.columns is None
    ]
    lists = preview(given.engine.tables[0], packed).values() if packed else ()
    values = len(given.roles.names) + sum(len(unpack(column).classes) for column in lists)
    return limits.rows_per_batch(values + limits.VALUES_PER_SET * len(given.roles.set_columns))


def _survey(
    given: Input, reading: Reading, rows: int, progress: Progress
) -> tuple[Survey, list[Parsed] | None]:
    local = isinstance(given.engine, Local)
    total, size, height = Survey(), 0, given.height
    kept: list[Parsed] | None = [] if local else None
    work = partial(survey_chunk if local else _survey_only, reading)
    with closing(given.engine.map(work, _add_surveys, reading.roles.names, rows)) as parts:
        for survey, parsed in parts:
            total += survey
            progress("reading", total.lines, height)
            if kept is not None and parsed is not None:
                kept.append(parsed)
                size += parsed.size
                foreseen = size * max(height or 0, total.lines) / total.lines
                kept = kept if foreseen <= limits.KEPT_BYTES else None
            if total.overflowing:
                break
    return total, kept


def _survey_only(reading: Reading, chunk: Chunk) -> tuple[Survey, Parsed | None]:
    return survey_chunk(reading, chunk)[0], None


def _add_surveys(
    first: tuple[Survey, Parsed | None], second: tuple[Survey, Parsed | None]
) -> tuple[Survey, Parsed | None]:
    return first[0] + second[0], None


def _lacks_columns(left: Roles, wanted: Roles) -> bool:
    """No column turned out to be named after a class, though the user said so or there is nothing else."""
    return any(
        not now.names or (before.probabilities and not now.probabilities and not wanted.inferred)
        for now, before in zip(left.models, wanted.models, strict=True)
    )


def _without_columns(given: Input) -> InputError:
    if given.roles.inferred:
        return no_model(given.name, given.engine.tables[0].header)
    return InputError(
        f"No column of {given.name} is named after a label, as --probabilities '{{class}}' expects. If the "
        "truth holds codes and the columns names, tie them with --class-names CODE=NAME (class_names).",
        "probabilities",
        "class_names",
    )


def located(fault: ValueFault, given: Input, reading: Reading, rows: int) -> InputError:
    cell = given.fold(fault.search, reading.roles.names, rows, add=lambda first, _: first)
    return InputError(
        cell.fault(fault.complaint) if cell else f"{given.name}: {fault.marked}", *fault.options
    )
