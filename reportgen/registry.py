"""The one list of tasks, analyses and formats. Each name is a folder, and the core knows them only from here.

A feature's folder holds `record` (its fields and findings), `read`, `measure` and `show`, as far as it needs
them. Each is imported only when its side is, so that --help loads no NumPy and rendering no Polars.
"""

from collections.abc import Iterator
from functools import cache
from importlib import import_module
from importlib.util import find_spec
from types import ModuleType
from typing import Literal, TypeVar, get_args

TaskName = Literal["binary", "multiclass", "ordinal", "multilabel", "regression", "graded", "ranking"]
"""Where the rows suit several tasks, the first is inferred."""

ANALYSES = (
    "sampling",
    "declined",
    "forecast",
    "fading",
    "fairness",
    "slices",
    "segments",
    "mistakes",
    "calibration",
    "credit",
    "clinical",
)
"""In the order in which they are measured and told."""

FormatName = Literal["html", "pdf", "summary", "md", "json", "docx", "xlsx", "junit"]

SECTIONS = (
    *("about", "notes", "findings", "gates", "fairness"),
    *("comparison", "metrics", "confusion", "classes", "labels", "scores", "explorer", "gains"),
    *("marks", "lists", "forecast", "intervals", "residuals", "fading", "slices", "segments", "mistakes"),
    *("thresholds", "declined", "prevalence", "calibration", "sampling", "trend"),
    *("credit", "clinical", "checks", "data", "methods"),
)
"""The order of the sections after page 1. One that is not listed comes before the checks."""

USUAL, ALL = "usual", "all"
"""Further names for `sections`: the report as it is by default, and every section in full."""

Side = Literal["record", "read", "measure", "show"]
Declared = TypeVar("Declared")


def modules(side: Side) -> Iterator[tuple[str, ModuleType]]:
    """Each feature that has this side, with its name."""
    tasks = (f"tasks.{name}" for name in get_args(TaskName))
    for folder in (*tasks, *(f"analyses.{name}" for name in ANALYSES), "nightly"):
        if find_spec(module := f"reportgen.{folder}.{side}"):
            yield folder.rpartition(".")[2], import_module(module)


def declared(side: Side, kind: type[Declared]) -> dict[str, Declared]:
    """By feature, the object of this kind that its module holds, such as a Task or an Analysis."""
    return {name: value for name, value in _values(side) if isinstance(value, kind)}


@cache
def _values(side: Side) -> list[tuple[str, object]]:
    return [
        (name, value)
        for name, module in modules(side)
        for constant, value in vars(module).items()
        if constant.isupper()
    ]
