"""Surveyed rows that can be passed over again and again."""

from collections.abc import Callable, Generator, Iterator
from contextlib import ExitStack, closing, contextmanager
from dataclasses import dataclass, replace
from functools import partial

from reportgen.config import Options
from reportgen.errors import InputError
from reportgen.loading import limits
from reportgen.loading.cells.faults import ValueFault
from reportgen.loading.cells.probabilities import unpack
from reportgen.loading.columns.inference import no_model, preview
from reportgen.loading.columns.roles import Roles
from reportgen.loading.doubts import examine
from reportgen.loading.doubts.surveyed import Surveyed
from reportgen.loading.opening import Input, open_input
from reportgen.loading.plan.cleaning import tally_chunk, tally_parsed
from reportgen.loading.plan.provenance import describe
from reportgen.loading.plan.recipe import Recipe, make_recipe
from reportgen.loading.sources.changes import changed
from reportgen.loading.sources.engines import Local, in_threads
from reportgen.loading.sources.table import Chunk
from reportgen.loading.survey.parsing import Parsed, Reading
from reportgen.loading.survey.revision import first_reading, revised
from reportgen.loading.survey.totals import Survey, survey_chunk
from reportgen.progress import Progress, silent
from reportgen.result.source import Source
from reportgen.tallies.rows import Batch, LeftOut, Plan, T

_MOST_SURVEYS = 8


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
    completed: Callable[[Chunk, Parsed], Parsed] | None = None
    """Gives rows that are read again, with their positions, what was worked out for those in memory."""

    @property
    def plan(self) -> Plan:
        return self.recipe.plan

    @property
    def class_names(self) -> dict[str, str]:
        return self.recipe.class_names

    def left_out(self, kind: LeftOut) -> "Dataset | None":
        """The rows without a truth, or those without a prediction, if there are any."""
        return replace(self, recipe=replace(self.recipe, rows=kind)) if kind in self.kinds_left_out else None

    def every_part(self) -> "Dataset | None":
        """With a split: the training rows too, sliced by the parts alone."""
        if self.recipe.parts is None:
            return None
        plan = replace(self.plan, slices=(self.recipe.parts.plan,))
        return replace(self, recipe=replace(self.recipe, plan=plan, rows="every_part"))

    def fold(self, tally: Callable[[Batch], T]) -> T:
        """The sum of `tally` over every batch, from left to right."""
        parts: Generator[tuple[T | None, int], None, None]
        if self.kept is None:
            work, names = partial(tally_chunk, self.recipe, tally), self.recipe.reading.roles.names
            parts, lines = self.input.engine.map(work, _add_tallies, names, self.chunk_rows), self.lines
        else:
            parts = in_threads(partial(tally_parsed, self.recipe, tally), self.kept)
            lines = sum(parsed.rows for parsed in self.kept)
        total: tuple[T | None, int] = (None, 0)
        with closing(parts):
            for part in parts:
                total = _add_tallies(total, part)
                self.progress("counting", total[1], lines)
        if total[0] is None or total[1] != lines:
            raise changed(self.input.name)
        return total[0]


@contextmanager
def open_dataset(data: object, options: Options, progress: Progress = silent) -> Iterator[Dataset]:
    """Survey a path, glob, URL or '-', a list of paths, a frame or a dict of arrays, and plan its reading."""
    with ExitStack() as cleanup:
        yield _surveyed(open_input(data, options, cleanup), options, progress)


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
        describe(given, recipe, survey, options),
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
    return limits.rows_per_batch(values)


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


def _add_tallies(first: tuple[T | None, int], second: tuple[T | None, int]) -> tuple[T | None, int]:
    (ours, our_rows), (theirs, their_rows) = first, second
    return theirs if ours is None else ours if theirs is None else ours + theirs, our_rows + their_rows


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
    with closing(given.engine.map(fault.search, lambda a, b: a or b, reading.roles.names, rows)) as cells:
        cell = next(filter(None, cells), None)
    return InputError(
        cell.fault(fault.complaint) if cell else f"{given.name}: {fault.marked}", *fault.options
    )
