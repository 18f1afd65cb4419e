"""How often prediction intervals hold and how wide they are: on all the rows, over time and by slice."""

from dataclasses import replace

from reportgen.analyses.forecast.record import Forecast, NarrowIntervals
from reportgen.analyses.forecast.show.course import from_zero, time_axis
from reportgen.document.blocks import Block, Cell, Figure, Pair, Table, cells, with_range_columns
from reportgen.document.sections.charts import metric_axis, model_line
from reportgen.document.text.headline import metric_cells
from reportgen.document.text.subject import Subject
from reportgen.plots.lines import Line, line_chart
from reportgen.plots.style import BASELINE
from reportgen.result import ModelResult

_NAMES = ("interval_coverage", "interval_width")

_MOST_SLICES = 10

_HEIGHT = 125


def intervals(subject: Subject) -> list[Block]:
    blocks: list[Block] = []
    for model in [model for model in subject.leading if _NAMES[0] in model.metrics]:
        blocks.append(_table(subject, model))
        if found := subject.result.forecast:
            blocks.append(Pair([_coverage(subject, found, model), _width(subject, found, model)]))
    return blocks


def promise(subject: Subject) -> str:
    """As the user gave it: 97.5% is not 98%."""
    level = subject.result.interval_level
    assert level is not None
    return subject.say.numbers.exact(round(100 * level, 9)) + "%"


def held(subject: Subject, model: ModelResult) -> str:
    """A sentence, or nothing for a model without intervals."""
    say, coverage = subject.say, model.metrics.get(_NAMES[0])
    if coverage is None:
        return ""
    shown, forecast = say.show(_NAMES[0], coverage).value, subject.result.forecast
    if subject.result.interval_level is None:
        return say("intervals.held", coverage=shown)
    key = "intervals.held_assumed" if forecast and forecast.assumed_level else "intervals.held_of"
    return say(key, level=promise(subject), coverage=shown, tool=subject.result.source.layout)


def crossed(subject: Subject, model: ModelResult) -> str:
    """A sentence, or nothing where no interval's ends cross."""
    rows = model.residuals.crossed_intervals if model.residuals else 0
    return (
        subject.say("intervals.crossed", n=rows, share=subject.share(rows, subject.result.rows))
        if rows
        else ""
    )


def _table(subject: Subject, model: ModelResult) -> Table:
    say = subject.say
    narrow = {
        (found.column, found.slice)
        for finding, found in subject.evidence
        if isinstance(found, NarrowIntervals) and finding.model == model.name
    }
    parts = sorted(
        (part for part in model.slices if not part.too_small),
        key=lambda part: ((part.column, part.value) not in narrow, part.metrics[_NAMES[0]].defined),
    )[:_MOST_SLICES]
    every = [model.metrics, *(part.metrics for part in parts)]
    columns = [metric_cells(subject, name, [each[name] for each in every], rivals=False) for name in _NAMES]
    places: list[tuple[str, object, int]] = [(say("intervals.all"), (None, None), subject.result.rows)]
    places += [(subject.slice_name(p.column, p.value), (p.column, p.value), p.rows) for p in parts]
    rows = [
        [
            Cell(name, say("intervals.narrow"), "worse") if place in narrow else Cell(name),
            Cell(say.numbers.count(size), style="number"),
            *values,
        ]
        for (name, place, size), *values in zip(places, *columns, strict=True)
    ]
    head = [Cell(say("column.slice")), *cells(say("column.rows"), *map(say.metric, _NAMES), style="number")]
    note = say.sentences(
        say("intervals.note"),
        say("intervals.omitted") if len(parts) < len(model.slices) else "",
        crossed(subject, model),
        "" if subject.result.interval_level else say("intervals.no_level"),
        say("intervals.assumed") if subject.result.forecast and subject.result.forecast.assumed_level else "",
    )
    title = subject.of_model(model, held(subject, model).rstrip(".。"))
    return with_range_columns(Table(title, head, rows, note), say("column.range"))


def _coverage(subject: Subject, found: Forecast, model: ModelResult) -> Figure:
    say, level, x = subject.say, subject.result.interval_level, time_axis(subject, found)
    stretches = found.models[model.name].stretches
    values = [each.coverage for each in stretches if each.coverage is not None]
    lines = [replace(model_line(subject, model, [each.time for each in stretches], values), label="")]
    if level:
        lines.append(Line([x.low, x.high], [level, level], BASELINE, say("intervals.promised")))
    low, high = (say.numbers.share(round(end, 2)) for end in (min(values), max(values)))
    svg = line_chart(x, metric_axis(subject, _NAMES[0], [], *values, level, 1), lines, height=_HEIGHT)
    return Figure(say("intervals.coverage_title", low=low, high=high), say("intervals.coverage_note"), svg)


def _width(subject: Subject, found: Forecast, model: ModelResult) -> Figure:
    say, stretches = subject.say, found.models[model.name].stretches
    widths = [each.width for each in stretches if each.width is not None]
    lines = [replace(model_line(subject, model, [each.time for each in stretches], widths), label="")]
    low, high = map(say.numbers.quantity, (min(widths), max(widths)))
    svg = line_chart(time_axis(subject, found), from_zero(subject, "", lines), lines, height=_HEIGHT)
    title = say("intervals.width_title" if low != high else "intervals.same_width_title", low=low, high=high)
    return Figure(title, say("intervals.width_note"), svg)
