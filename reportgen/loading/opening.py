"""From the user's data and options to tables, the parts that their columns play, and an engine."""

import datetime
import itertools
import operator
import re
from collections.abc import Callable, Iterable, Sequence
from contextlib import ExitStack, closing
from dataclasses import dataclass, field, replace
from functools import partial
from pathlib import Path
from typing import TypeVar, cast

from reportgen.engine.features import asked_reads
from reportgen.errors import InputError, listed
from reportgen.loading.cells.missing import check_columns
from reportgen.loading.columns.fields import with_asked_paths
from reportgen.loading.columns.inference import assign_roles, preview
from reportgen.loading.columns.layouts import class_columns
from reportgen.loading.columns.roles import BARE, Roles, recogniser
from reportgen.loading.names import matches
from reportgen.loading.readers import Implied, Written, implied_by, task_readers
from reportgen.loading.shaping.matrices import as_counts, is_matrix, looks_like_matrix, matrix_roles
from reportgen.loading.shaping.one_hot import is_one_hot, one_hot
from reportgen.loading.shaping.picking import Conditions, conditions_of, picked, picked_truth, refuse_if_none
from reportgen.loading.shaping.sides import is_by_file, paired_models
from reportgen.loading.shaping.stacked import stacked_models
from reportgen.loading.sources.bulk import Bulky, any_column, bulky
from reportgen.loading.sources.changes import changed, unchanged
from reportgen.loading.sources.databases import run_query
from reportgen.loading.sources.delimited import Delimited
from reportgen.loading.sources.engines import Engine, Local
from reportgen.loading.sources.files import File, Partition, find_files, open_table
from reportgen.loading.sources.frames import open_frame
from reportgen.loading.sources.headers import NoHeaderError
from reportgen.loading.sources.joining import Matching, Unpredicted, in_truth_file, join, shown
from reportgen.loading.sources.spark import SparkFiles, SparkFrame
from reportgen.loading.sources.streams import is_url
from reportgen.loading.sources.table import Chunk, InputTable
from reportgen.options import Options
from reportgen.options.declaration import flag
from reportgen.options.names import paths_in

Summed = TypeVar("Summed")


@dataclass(frozen=True)
class Input:
    engine: Engine
    roles: Roles
    files: list[File]
    matching: Matching | None = None
    """None without a truth file."""
    conditions: Conditions = field(default_factory=dict)
    is_matrix: bool = False
    opened: Sequence[tuple[File, InputTable]] = ()
    """Every file, the truth's too, with its table as it is written."""
    written: InputTable | None = None
    """The first table before it was shaped: --models-by holds the whole of any column that is looked at."""
    implied: Implied = field(default_factory=Implied)

    @property
    def is_held(self) -> bool:
        """Whether looking at a column's first rows may hold all of it."""
        return bool(self.roles.originals or (self.written and self.written.height))

    def bulky(self, names: Sequence[str]) -> Bulky:
        """Those that are too long to look at unasked, among others."""
        return bulky(self.written, names) if self.written else {}

    def fold(
        self,
        work: Callable[[Chunk], Summed | None],
        names: Sequence[str],
        rows: int,
        *,
        add: Callable[[Summed, Summed], Summed] = operator.add,
        lines: int | None = None,
        progress: Callable[[int], None] = lambda done: None,
    ) -> Summed | None:
        """The sum of `work` over chunks of these columns. Every pass after the survey is made here.

        `lines` is how many rows the survey saw.
        """
        add_counted, total = partial(_add_counted, add), cast(tuple[Summed | None, int], (None, 0))
        with closing(
            self.engine.map(partial(_counted, work), add_counted, list(dict.fromkeys(names)), rows)
        ) as parts:
            for part in parts:
                total = add_counted(total, part)
                progress(total[1])
        if lines is not None and total[1] != lines:
            raise changed(self.name)
        return total[0]

    @property
    def height(self) -> int | None:
        heights = [table.height for table in self.engine.tables]
        return None if None in heights else sum(filter(None, heights))

    @property
    def name(self) -> str:
        first, *others = (table for table in self.engine.tables if not isinstance(table, Unpredicted))
        return f"{first.name} (and {len(others):,} more)" if others else first.name


@dataclass(frozen=True)
class Parts:
    """Inputs that are opened apart, each with its own truth file, and then read as one."""

    parts: Sequence[tuple[Sequence[str], Options]]

    def opened(self, cleanup: ExitStack) -> Input:
        inputs = [open_input(data, options, cleanup) for data, options in self.parts]
        first = inputs[0]
        engine = type(first.engine)([table for each in inputs for table in each.engine.tables])  # type: ignore[call-arg]
        matching = first.matching and replace(
            first.matching, corrected=sum(each.matching.corrected for each in inputs if each.matching)
        )
        return replace(
            first,
            engine=engine,
            files=[file for each in inputs for file in each.files],
            matching=matching,
            opened=[pair for each in inputs for pair in each.opened],
        )


def open_input(data: object, options: Options, cleanup: ExitStack, *, stand_in: str | None = None) -> Input:
    """`stand_in` names a column of zeros to add, for rows whose truth has not come."""
    if isinstance(data, Parts):
        return data.opened(cleanup)
    if hasattr(type(data), "mapInArrow"):
        return _spark_frame(data, options)
    files, tables = _opened(data, options, cleanup)
    truth_files = find_files([options.truth_file], cleanup) if options.truth_file and not stand_in else []
    _watch(truth_files, cleanup)
    truth = _truth_tables(truth_files, options)
    opened = [*zip(files, tables, strict=False), *zip(truth_files, truth, strict=True)]
    exports = (reader.exports(files, tables, options) for reader in task_readers().values())
    if not stand_in and (export := next(filter(None, exports), None)):
        shaped, roles, conditions = export
        check_columns(options.missing, [*shaped[0].header, *map(roles.original, roles.names)])
        logs = SparkFiles(shaped) if options.engine == "spark" else Local(shaped)
        return Input(logs, roles, files, conditions=conditions, opened=opened, written=tables[0])
    tables, truth = (with_asked_paths(own, options) for own in (tables, truth))
    implied = Implied() if stand_in else implied_by(tables[0], options)
    options = implied.added_to(options)
    if stand_in:
        tables = [Partition(table, {stand_in: "0"}) for table in tables]
    if is_matrix(tables[0], options) and not truth:
        counts = Local([as_counts(table) for table in tables])
        return Input(counts, matrix_roles(options), files, is_matrix=True, opened=opened)
    if not stand_in:
        check_columns(options.missing, [name for table in (*tables, *truth) for name in table.header])
    engine = SparkFiles if options.engine == "spark" and files else Local
    if cases := _cases(Written(files, tables, truth, engine, stand_in), options):
        return replace(cases, opened=opened)
    if truth and not options.id:
        raise InputError("--truth-file needs --id as well.", "truth_file", "id")
    by_file = is_by_file(options, tables)
    tables = tables if by_file else _from_first_with_rows(tables)
    if is_one_hot(options) and truth:
        truth = [one_hot(table, options) for table in truth]
    elif is_one_hot(options):
        tables = [one_hot(table, options) for table in tables]
    truth_file = truth[0] if truth else None
    roles = _roles(tables[0], truth_file, options)
    conditions = conditions_of(options.where, tables[0], truth_file)
    if not by_file:
        _refuse_further_classes(tables, roles)
        numbers = _numeric_names(roles, options)
        tables = [each.expecting_numbers(numbers) if isinstance(each, Delimited) else each for each in tables]
    own = {name: values for name, values in conditions.items() if name == shown(name)}
    unpicked, tables = tables, _picked(tables, own)
    if stacked := stacked_models(tables, roles, options):
        if stacked.is_sure and options.engine == "local":
            options = replace(options, models_by=stacked.column)
            roles = replace(roles, implied=(("models_by", stacked.column),))
        else:
            roles = replace(roles, doubts=(stacked.doubt,))
    if options.models_by:
        paired, roles = paired_models(files, tables, truth_file, roles, own, options)
        tables = [paired]
    matching = None
    if truth:
        # A column that both files have also picks among the true rows that have no prediction.
        theirs = {
            in_truth_file(shown(n)): v for n, v in conditions.items() if matches(shown(n), truth[0].header)
        }
        days = _days(file.location for file in truth_files)
        is_one_days = len(days) == 1 and _days([options.truth_file or ""])
        tables, matching = join(
            tables,
            picked_truth(truth, conditions),
            options.id,
            list(dict.fromkeys([*roles.names, *theirs])),
            for_many_days=bool(_days(file.location for file in files)) and not is_one_days,
            daily=any(day + 1 in days for day in days),
            unpicked=unpicked if own else (),
        )
        joined = [table for table in tables if not isinstance(table, Unpredicted)]
        only_theirs = {name: values for name, values in conditions.items() if name not in own}
        tables = [*_picked(joined, only_theirs), *(picked(rest, theirs) for rest in tables[len(joined) :])]
    return Input(
        engine(tables),
        roles,
        files,
        matching,
        conditions,
        opened=opened,
        written=unpicked[0],
        implied=implied,
    )


def _cases(written: Written, options: Options) -> Input | None:
    for reader in task_readers().values():
        if shaped := reader.cases(written, options):
            tables, roles, conditions = shaped
            first = written.tables[0]
            return Input(Local(tables), roles, [*written.files], conditions=conditions, written=first)
    return None


def _spark_frame(data: object, options: Options) -> Input:
    for name in ("truth_file", "where", "models_by", "query", "columns"):
        if getattr(options, name):
            raise InputError(
                f"{flag(name)} does not go with a Spark frame. Join or filter it in Spark.", name
            )
    frame = SparkFrame(data)
    check_columns(options.missing, frame.header)
    if cases := _cases(Written([], [frame], [], lambda _: frame), options):
        return cases
    implied = implied_by(frame, options)
    roles = assign_roles(frame, None, implied.added_to(options))
    if stacked := stacked_models([frame], roles, options):
        roles = replace(roles, doubts=(stacked.doubt,))
    return Input(frame, roles, [], written=frame, implied=implied)


def _opened(data: object, options: Options, cleanup: ExitStack) -> tuple[list[File], list[InputTable]]:
    """A frame and a query have a table, but no file."""
    if isinstance(data, list | tuple) and not data:
        raise InputError("No file was given.")
    for name in ("query", "models_by"):
        if options.engine == "spark" and getattr(options, name):
            raise InputError(
                f"{flag(name)} does not go with --engine spark. Pass a Spark frame.", name, "engine"
            )
    sources = paths_in(data)
    if options.columns and (options.query or not sources):
        raise InputError("--columns is for a file without a header.", "columns")
    if options.query:
        if len(sources) != 1:
            raise InputError("--query needs one database: its URL, or an SQLite file.", "query")
        return [], [run_query(sources[0], options.query, options.as_of or datetime.date.today(), cleanup)]
    files = data_files(sources, cleanup)
    _watch(files, cleanup)
    if options.engine == "spark":
        files = [_for_executors(file) for file in files]
    return files, _tables(files, options) if files else [open_frame(data)]


def data_files(sources: Sequence[str], cleanup: ExitStack) -> list[File]:
    """Without those that a tool leaves beside its rows."""
    files = find_files(sources, cleanup)
    for reader in task_readers().values():
        files = reader.files(files)
    return files


def _watch(files: Sequence[File], cleanup: ExitStack) -> None:
    local = (file for file in files if not (is_url(file.location) or file.is_delta))
    cleanup.enter_context(unchanged({file.location: file.name for file in local}))


def _roles(table: InputTable, truth_file: InputTable | None, options: Options) -> Roles:
    try:
        return assign_roles(table, truth_file, options)
    except InputError:
        if options.truth or not looks_like_matrix(table):
            raise
    raise InputError(
        f"{table.name} looks like a confusion matrix. Say which side is the truth with --truth rows "
        "(as scikit-learn writes it) or --truth columns (as caret and yardstick do).",
        "truth",
    )


def _picked(tables: Sequence[InputTable], conditions: Conditions) -> list[InputTable]:
    if conditions:
        refuse_if_none(tables, conditions)
    return [picked(table, conditions) for table in tables]


def _tables(files: Sequence[File], options: Options) -> list[InputTable]:
    return [table_of(file, options) for file in files]


def table_of(file: File, options: Options) -> InputTable:
    own = (reader.table(file, options) for reader in task_readers().values())
    return next(filter(None, own), None) or open_table(file, options, recogniser(options))


def _truth_tables(files: Sequence[File], options: Options) -> list[InputTable]:
    """--columns is for the predictions."""
    try:
        return _tables(files, replace(options, columns=()))
    except NoHeaderError as error:
        example = ",".join([*options.id, options.truth or "y_true"])
        raise InputError(
            f"{error.cause} Add a first line that names its columns, such as {example}."
        ) from None


def _from_first_with_rows(tables: list[InputTable]) -> list[InputTable]:
    """The first table stands for all, and Spark's first part is often empty."""
    names = ((table, any_column(table)) for table in tables[:-1])
    filled = (index for index, (table, name) in enumerate(names) if not name or preview(table, name))
    return tables[next(filled, len(tables) - 1) :]


def _numeric_names(roles: Roles, options: Options) -> list[str]:
    """The columns in which a fraction can only be a number, and not a label that must keep its spelling."""
    classes = asked_reads(options) in ("two_classes", "classes") or any(
        model.probabilities for model in roles.models
    )
    labels = [roles.truth, *roles.predictions] if classes else []
    spelled = {*labels, *roles.set_columns, *roles.slices, roles.count, roles.split, *roles.placing}
    spelled |= {each.column for each in roles.further if each.kind == "key"}
    return [name for name in roles.names if name not in spelled and name == shown(name)]


def _for_executors(file: File) -> File:
    if file.spooled:
        raise InputError(
            "--engine spark cannot read standard input. Give files that every executor can reach.", "engine"
        )
    return (
        file
        if is_url(file.location) or file.is_delta
        else replace(file, location=str(Path(file.location).absolute()))
    )


def _refuse_further_classes(tables: Sequence[InputTable], roles: Roles) -> None:
    """The first file says which classes have columns; a later one with more would lose them unnoticed."""
    first, sources = tables[0], [model.probabilities for model in roles.models if not roles.inferred]
    patterns = [s.pattern for s in sources if s and s.columns and not s.known_only and s.pattern != BARE]
    for pattern, table in itertools.product(patterns, (t for t in tables if t.header != first.header)):
        fitting = (name for _, name in class_columns(pattern, table.header))
        if more := [name for name in fitting if not matches(name, first.header)]:
            raise InputError(f"{table.name} has the probabilities {listed(more)}, which {first.name} lacks.")


def _days(paths: Iterable[str]) -> set[int]:
    """The dates that their ends name, as numbers such as 20260630."""
    ends = " ".join("/".join(Path(path).parts[-3:]) for path in paths)
    return {int("".join(day)) for day in re.findall(r"(20\d\d)[-_/]?([01]\d)[-_/]?([0-3]\d)", ends)}


def _counted(work: Callable[[Chunk], Summed | None], chunk: Chunk) -> tuple[Summed | None, int]:
    return work(chunk), chunk.height


def _add_counted(
    add: Callable[[Summed, Summed], Summed],
    first: tuple[Summed | None, int],
    second: tuple[Summed | None, int],
) -> tuple[Summed | None, int]:
    (ours, our_rows), (theirs, their_rows) = first, second
    if ours is None or theirs is None:
        return theirs if ours is None else ours, our_rows + their_rows
    return add(ours, theirs), our_rows + their_rows
