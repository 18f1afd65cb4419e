"""What a task's or an analysis's `read` declares."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import TYPE_CHECKING, Any

from reportgen import registry
from reportgen.loading.columns.roles import Roles
from reportgen.loading.shaping.picking import Conditions
from reportgen.loading.sources.engines import Engine
from reportgen.loading.sources.files import File
from reportgen.loading.sources.table import InputTable
from reportgen.options import Options
from reportgen.records.source import Doubt

if TYPE_CHECKING:
    from reportgen.loading.dataset import Dataset
    from reportgen.loading.doubts.surveyed import Surveyed
    from reportgen.loading.plan.recipe import Planning, Recipe

Shaped = tuple[list[InputTable], Roles, Conditions]


@dataclass(frozen=True)
class Written:
    """The input before any column has been given a part."""

    files: Sequence[File]
    tables: Sequence[InputTable]
    truth: Sequence[InputTable]
    engine: Callable[[Sequence[InputTable]], Engine]
    """Where the work on the tables is to be done."""
    stand_in: str | None = None
    """The column that the tables have in place of a truth that has not come."""


@dataclass(frozen=True, kw_only=True)
class TaskReader:
    recipe: Callable[["Planning"], "Recipe"]
    """Completes the recipe with the task's models and classes, or refuses what they cannot be."""
    doubts: tuple[Callable[["Surveyed"], Iterable[Doubt]], ...] = ()
    """Checks on the reading, beside those of every task."""
    settings: Callable[["Recipe", Options], Iterable[tuple[str, str, bool]]] = lambda recipe, options: ()
    """Its own options as they were applied, each with its value and whether that was inferred."""
    files: Callable[[list[File]], list[File]] = lambda files: files
    """Of the files that were found, those that hold rows."""
    exports: Callable[[Sequence[File], Sequence[InputTable], Options], Shaped | None] = lambda *_: None
    """The rows, if these files are another tool's own for this task."""
    table: Callable[[File, Options], InputTable | None] = lambda *_: None
    """The file, if it is in a format of this task's that has no header."""
    cases: Callable[[Written, Options], Shaped | None] = lambda *_: None
    """A row for each case, if this is a task whose cases span several rows. Its roles name the task."""


@dataclass(frozen=True)
class Implied:
    """Options that a header or the rows settle, and that the user left open."""

    values: Mapping[str, Any] = field(default_factory=dict)
    layout: str | None = None
    """The tool whose header it is."""

    def added_to(self, options: Options) -> Options:
        return replace(options, **self.values)

    def beside(self, values: Mapping[str, Any]) -> "Implied":
        return replace(self, values={**self.values, **values})


@dataclass(frozen=True)
class AnalysisReader:
    prepare: Callable[["Dataset", Options], "Dataset"]
    """It may add columns to the rows, and note what measuring will need. It is asked of every dataset."""
    implied: Callable[[InputTable, Options], Implied | None] = lambda table, options: None
    settle: Callable[["Dataset", Options], "Dataset"] = lambda dataset, options: dataset
    """Before all else: it may change which rows count, and which of them are independent."""


def task_readers() -> dict[str, TaskReader]:
    return registry.declared("read", TaskReader)


def analysis_readers() -> list[AnalysisReader]:
    return list(registry.declared("read", AnalysisReader).values())


def implied_by(table: InputTable, options: Options) -> Implied:
    return next(filter(None, (reader.implied(table, options) for reader in analysis_readers())), Implied())


def settled(dataset: "Dataset", options: Options) -> "Dataset":
    for reader in analysis_readers():
        dataset = reader.settle(dataset, options)
    return dataset
