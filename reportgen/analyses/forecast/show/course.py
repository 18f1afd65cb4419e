"""A forecast over time and by series."""

import datetime
from collections.abc import Sequence
from dataclasses import replace

from reportgen.analyses.forecast.record import Forecast, SeriesCounts
from reportgen.document.blocks import Block, Cell, Facts, Figure, Prose, Table, cells, paired
from reportgen.document.sections.charts import model_line, pen_of
from reportgen.document.text.subject import Subject
from reportgen.document.text.wording import shorten
from reportgen.nightly.record.evidence import Degraded
from reportgen.plots.axis import Axis, linear
from reportgen.plots.lines import Line, line_chart
from reportgen.plots.style import BASELINE, GUIDE, Pen
from reportgen.result import ModelResult

_ACTUAL = Pen(GUIDE, (), 1.9)

_DAY = 86_400


def forecast(subject: Subject) -> list[Block]:
    """The errors over time are on page 1 already, unless a comparison or a decline takes their place."""
    say, result, found = subject.say, subject.result, subject.result.forecast
    if found is None:
        column = result.date_column
        return [Prose([say("forecast.not_named", column=shorten(column, 30))])] if column else []
    blocks: list[Block] = []
    if subject.several or subject.finding(Degraded, subject.focus):
        blocks += paired([errors_over_time(subject, found), Prose([say("forecast.errors_reading")])])
    for model in subject.leading:
        if (series := found.models[model.name].series) and series.worst:
            blocks.append(_worst_series(subject, model, series, found.series))
    return [*blocks, Facts(_method(subject, found))]


def time_axis(subject: Subject, found: Forecast) -> Axis:
    times, say = found.times, subject.say
    if not found.dated:
        return linear("", times, say.numbers.ticks, rounded=False)
    span = times[-1] - times[0]
    form = "month" if span > 300 * _DAY else "day_of_year"

    def label(seconds: float) -> str:
        moment = datetime.datetime(1970, 1, 1) + datetime.timedelta(seconds=seconds)
        return f"{moment:%H:%M}" if 0 < span < 2 * _DAY else say.date(moment.date(), form)

    marked = sorted({times[round(step * (len(times) - 1) / 3)] for step in range(4)})
    margin = (span or _DAY) * 0.03
    return Axis("", times[0] - margin, times[-1] + margin, [(time, label(time)) for time in marked])


def from_zero(subject: Subject, title: str, lines: Sequence[Line]) -> Axis:
    return linear(title, [0, *(value for line in lines for value in line.y)], subject.say.numbers.ticks)


def against_actual(subject: Subject, found: Forecast, model: ModelResult) -> Figure:
    say, course = subject.say, found.models[model.name]
    label = subject.short(model.name, 10) if subject.several else say("forecast.predicted")
    pen = replace(pen_of(subject, model), width=0.8, dashes=())
    lines = [
        Line(found.times, found.actual, _ACTUAL, say("forecast.actual")),
        Line(found.times, course.predicted, pen, label, course.bounds, band=True),
    ]
    held = [*found.actual, *course.predicted, *(end for ends in course.bounds for end in ends)]
    svg = line_chart(time_axis(subject, found), linear("", held, say.numbers.ticks), lines)
    means = [
        *([say("forecast.of_series", n=found.series)] if found.series > 1 else []),
        *([say("forecast.of_times", n=found.times_per_point)] if found.times_per_point > 1 else []),
    ]
    note = say("forecast.averaged", what=say.listed(means)) if means else say("forecast.each_row")
    mae = say.show("mae", model.metrics["mae"]).value
    return Figure(
        subject.of_model(model, say("forecast.title", mae=mae)),
        say.sentences(note, say("forecast.band") if course.bounds else ""),
        svg,
    )


def errors_over_time(subject: Subject, found: Forecast) -> Figure:
    say, stretches = subject.say, found.models[subject.focus.name].stretches
    times = [each.time for each in stretches]
    lines = [
        model_line(subject, model, times, [each.rmse for each in found.models[model.name].stretches])
        for model in subject.leading
    ]
    lines[0] = replace(lines[0], label=lines[0].label or say("forecast.predicted"))
    lines.append(Line(times, [each.baseline for each in stretches], BASELINE, say("column.baseline")))
    ahead = sum(each.rmse < each.baseline * (1 - 1e-9) for each in stretches)
    title = subject.of_model(subject.focus, say("forecast.ahead", ahead=ahead, n=len(stretches)))
    svg = line_chart(time_axis(subject, found), from_zero(subject, "", lines), lines)
    return Figure(title, say("forecast.errors_note", rival=subject.by_task("rival")), svg)


def _worst_series(subject: Subject, model: ModelResult, series: SeriesCounts, total: int) -> Table:
    say, rows = subject.say, []
    for each in series.worst:
        reduction = say.numbers.share(round(1 - each.rmse / each.baseline, 2))
        numbers = say.numbers.count(each.rows), *say.values("rmse", each.rmse, each.baseline), reduction
        rows.append([Cell(subject.name(each.name)), *cells(*numbers, style="number")])
    titles = say("column.rows"), say.metric("rmse"), say("column.baseline"), say.metric("error_reduction")
    head = [Cell(say("forecast.series")), *cells(*titles, style="number")]
    title = say("forecast.series_title", better=say.numbers.count(series.better), n=total)
    return Table(subject.of_model(model, title), head, rows, say("forecast.series_note"))


def _method(subject: Subject, found: Forecast) -> list[tuple[str, str]]:
    say, baseline = subject.say, subject.result.baseline
    assert baseline is not None
    told = [subject.by_task("baselines")]
    if not baseline.column:
        told += [say("forecast.older", n=baseline.older_rows) if baseline.older_rows else ""]
        told += [say("forecast.horizon")]
    blocks = say("forecast.blocks", n=found.blocks) if found.blocks else say("forecast.no_blocks")
    return [(say("column.baseline"), say.sentences(*told)), (say("forecast.persistence"), blocks)]
