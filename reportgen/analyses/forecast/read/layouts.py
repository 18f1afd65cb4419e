"""The cross-validation tables of forecasting tools, and the options that their headers imply."""

import re
from dataclasses import dataclass
from typing import Any

import numpy as np

from reportgen.errors import InputError, listed
from reportgen.loading.cells.numbers import read_numbers
from reportgen.loading.columns.inference import preview
from reportgen.loading.columns.roles import own_name, recogniser
from reportgen.loading.names import folded, loose, matches
from reportgen.loading.readers import Implied
from reportgen.loading.sources.table import InputTable
from reportgen.options import Options
from reportgen.options.declaration import flag


@dataclass(frozen=True)
class Layout:
    tool: str
    ends: tuple[str, str]
    """The columns of a model's interval."""
    model: str | None = None
    """None where every other column of numbers is a model."""
    level: float | None = None
    """The tool's default, where its columns do not say."""
    time: str = "ds"
    truth: str = "y"
    series: str = "unique_id"
    """It may be absent."""


LAYOUTS = (
    Layout("Prophet", ("{model}_lower", "{model}_upper"), model="yhat", level=0.8),
    Layout("Nixtla", ("{model}-lo-{level}", "{model}-hi-{level}")),
)
"""The first that fits is used. Each also has a cutoff."""

_CUTOFF = "cutoff"

_NO_MODEL = re.compile(r"index|level_\d|unnamed.*|h|horizon|step|fold|window|.*[_-](lo|hi)[_-][\d.]+")

_NEEDS = (("series", "time"), ("lag", "time"), ("cutoff", "time"), ("level", "interval"))

_USUAL_LEVEL = 0.9


def implied(table: InputTable, options: Options) -> Implied | None:
    """It also refuses an option whose partner neither the user nor the header gave."""
    layout = next((layout for layout in LAYOUTS if _fits(layout, table, options)), None)
    values = _settled(layout, table, options) if layout else {}
    if (layout or options.time) and len(matches(_CUTOFF, table.header)) == 1:
        values["cutoff"] = _CUTOFF
    values = {name: value for name, value in values.items() if value and not getattr(options, name)}
    found = Implied(values, layout.tool if layout else None)
    _refuse_unpaired(found.added_to(options))
    return found if values else None


def assumes_level(found: Implied) -> bool:
    """Whether the intervals' level is only the tool's default."""
    return "level" in found.values and any(each.tool == found.layout and each.level for each in LAYOUTS)


def _refuse_unpaired(options: Options) -> None:
    for first, second in _NEEDS:
        if getattr(options, first) and not getattr(options, second):
            raise InputError(f"{flag(first)} needs {flag(second)} as well.", first, second)
    if options.time and options.count:
        message = "--count does not go with --time: a series has one row for each time."
        raise InputError(message, "count", "time")


def _fits(layout: Layout, table: InputTable, options: Options) -> bool:
    if options.task not in (None, "regression") or options.grade or options.score or options.probabilities:
        return False
    truth = () if options.truth or options.truth_file else (layout.truth,)
    needs = (layout.time, _CUTOFF, *truth, *filter(None, [layout.model]))
    return all(matches(name, table.header) for name in needs)


def _settled(layout: Layout, table: InputTable, options: Options) -> dict[str, Any]:
    models = _chosen(table, options)
    if not models:
        models = [own_name(layout.model, table)] if layout.model else _numbers(layout, table, options)
    values: dict[str, Any] = {
        "task": "regression",
        "time": layout.time,
        "truth": None if options.truth_file else layout.truth,
        "series": layout.series if matches(layout.series, table.header) else None,
        "prediction": tuple(models),
    }
    return values if options.interval else values | _intervals(layout, table, models, options.level)


def _chosen(table: InputTable, options: Options) -> list[str]:
    names = (text if matches(text, table.header) else text.rpartition("=")[2] for text in options.prediction)
    return [table.header[at] for name in names for at in matches(name, table.header)]


def _numbers(layout: Layout, table: InputTable, options: Options) -> list[str]:
    """The columns of numbers that play no other part."""
    has_part = recogniser(options)
    taken = {loose(name) for name in (layout.time, layout.truth, layout.series, _CUTOFF, *options.features)}
    free = [
        name
        for name in table.header
        if name and loose(name) not in taken and not _NO_MODEL.fullmatch(folded(name))
        if not has_part(loose(name)) or recogniser(Options())(loose(name))
    ]
    columns = preview(table, free) if free else {}
    numbers = {name: read_numbers(column, options.missing) for name, column in columns.items()}
    return [
        name
        for name, read in numbers.items()
        if np.isfinite(read.values).sum() > (0 if read.unreadable is None else read.unreadable.sum())
    ]


def _intervals(layout: Layout, table: InputTable, models: list[str], level: float | None) -> dict[str, Any]:
    """Of several levels, the one that was asked for, or else the nearest to the usual one."""
    offered = {model: _levels(layout, table, model, level) for model in models}
    levels = sorted({each for own in offered.values() for each in own}, reverse=True)
    if not levels:
        return {}
    if level and level not in levels:
        message = (
            f"{table.name} has no intervals at --level {level:g}, only at {listed([*map(str, levels)])}."
        )
        raise InputError(message, "level")
    level = level or min(levels, key=lambda each: round(abs(each - _USUAL_LEVEL), 9))
    ends = (f"{model}={own[level]}" for model, own in offered.items() if level in own)
    return {"interval": tuple(ends), "level": level}


def _levels(layout: Layout, table: InputTable, model: str, asked: float | None) -> dict[float, str]:
    """By level, the columns of this model's interval as LOW,HIGH."""
    written = {found[0] for name in table.header if (found := re.search(r"\d+(\.\d+)?$", name.strip()))}
    if layout.level:
        levels = {asked or layout.level: ""}
    else:
        levels = {round(float(text) / 100, 9): text for text in sorted(written) if 0 < float(text) < 100}
    stem = re.sub("[,=]", "", model.strip())  # --interval splits at those, and finds a column without them
    pairs = {
        level: [end.format(model=stem, level=text) for end in layout.ends] for level, text in levels.items()
    }
    return {
        level: ",".join(ends)
        for level, ends in pairs.items()
        if all(matches(end, table.header) for end in ends)
    }
