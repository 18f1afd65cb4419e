"""A forecast over time and by series."""

import datetime
from collections.abc import Iterator, Sequence
from dataclasses import replace

from reportgen.analyses.forecast.record import Backtest, Forecast, SeriesCounts, Stretch
from reportgen.document.blocks import Block, Cell, Facts, Figure, Prose, Table, cells, paired
from reportgen.document.sections.charts import model_line, pen_of
from reportgen.document.text.subject import Subject
from reportgen.document.text.wording import shorten
from reportgen.nightly.record.evidence import Degraded
from reportgen.plots.axis import Axis, linear
from reportgen.plots.lines import Line, line_chart
from reportgen.plots.style import BASELINE, GUIDE, Pen
from reportgen.records.truth import Baseline
from reportgen.result import ModelResult

_ACTUAL = Pen(GUIDE, (), 1.9)

_DAY = 86_400


def forecast(subject: Subject) -> list[Block]:
    """The errors over time are on page 1 already, unless a comparison or a decline takes their place."""
    say, result, found = subject.say, subject.result, subject.result.forecast
    if found is None:
        return _unnamed_dates(subject, result.date_column) if result.date_column else []
    figures: list[Block] = []
    by_rmse = result.costs is None  # a model that rightly runs high would seem to lose everywhere
    if by_rmse and (subject.several or subject.finding(Degraded, subject.focus)):
        figures.append(errors_over_time(subject, found))
    if found.backtest and len(found.backtest.horizons) > 1:
        figures.append(_errors_by_horizon(subject, found, found.backtest))
    if len(figures) == 1:
        figures.append(Prose([say("forecast.errors_reading")]))
    blocks = paired(figures)
    for model in subject.leading if result.baseline and by_rmse else []:
        if (series := found.models[model.name].series) and series.worst:
            blocks.append(_worst_series(subject, model, series, found.series))
    return [*blocks, Facts(_method(subject, found))]


def _unnamed_dates(subject: Subject, column: str) -> list[Block]:
    say, blocks = subject.say, subject.result.date_blocks
    told = [say("forecast.not_named", column=shorten(column, 30))]
    if blocks:
        told.append(say.sentences(say("forecast.blocks", n=blocks), say("forecast.refuse_blocks")))
    return [Prose(told)]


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
    counts = {"forecast.of_series": found.series, "forecast.of_times": found.times_per_point}
    means = [say(key, n=count) for key, count in counts.items() if count > 1]
    if found.backtest and found.backtest.overlapping:
        means.append(say("forecast.of_cutoffs"))
    note = say("forecast.averaged", what=say.listed(means)) if means else say("forecast.each_row")
    mae = say.show("mae", model.metrics["mae"]).value
    return Figure(
        subject.of_model(model, say("forecast.title", mae=mae)),
        say.sentences(note, say("forecast.band") if course.bounds else ""),
        svg,
    )


def _error_lines(subject: Subject, by_model: dict[str, list[Stretch]]) -> list[Line]:
    say, stretches = subject.say, by_model[subject.focus.name]
    times = [each.time for each in stretches]
    lines = [
        model_line(subject, model, times, [each.rmse for each in by_model[model.name]])
        for model in subject.leading
    ]
    lines[0] = replace(lines[0], label=lines[0].label or say("forecast.predicted"))
    return [*lines, Line(times, [each.baseline for each in stretches], BASELINE, say("column.baseline"))]


def errors_over_time(subject: Subject, found: Forecast) -> Figure:
    say, stretches = subject.say, found.models[subject.focus.name].stretches
    lines = _error_lines(subject, {name: course.stretches for name, course in found.models.items()})
    ahead = sum(each.rmse < each.baseline * (1 - 1e-9) for each in stretches)
    title = subject.of_model(subject.focus, say("forecast.ahead", ahead=ahead, n=len(stretches)))
    svg = line_chart(time_axis(subject, found), from_zero(subject, "", lines), lines)
    return Figure(title, say("forecast.errors_note", rival=subject.by_task("rival")), svg)


def _errors_by_horizon(subject: Subject, found: Forecast, backtest: Backtest) -> Figure:
    say, (first, *_, last) = subject.say, found.models[subject.focus.name].by_horizon
    lines = _error_lines(subject, {name: course.by_horizon for name, course in found.models.items()})
    near, far = (say(f"baseline.age.{backtest.unit}", n=round(each.time)) for each in (first, last))
    errors = dict(zip(("near_error", "far_error"), say.values("rmse", first.rmse, last.rmse), strict=True))
    x = linear(say(f"forecast.ahead_in.{backtest.unit}"), backtest.horizons, say.numbers.ticks, rounded=False)
    return Figure(
        subject.of_model(subject.focus, say("forecast.horizon_title", near=near, far=far, **errors)),
        say("forecast.horizon_note", n=backtest.cutoffs, rival=subject.by_task("rival")),
        line_chart(x, from_zero(subject, "", lines), lines),
    )


def _worst_series(subject: Subject, model: ModelResult, series: SeriesCounts, total: int) -> Table:
    say, rows = subject.say, []
    for each in series.worst:
        reduction = say.numbers.share(round(1 - each.rmse / each.baseline, 2)) if each.baseline else "–"
        numbers = say.numbers.count(each.rows), *say.values("rmse", each.rmse, each.baseline), reduction
        rows.append([Cell(subject.name(each.name)), *cells(*numbers, style="number")])
    titles = say("column.rows"), say.metric("rmse"), say("column.baseline"), say.metric("error_reduction")
    head = [Cell(say("forecast.series")), *cells(*titles, style="number")]
    key = "forecast.series_title" if series.better == total else "forecast.worst_series_title"
    title = say(key, better=say.numbers.count(series.better), n=total)
    return Table(subject.of_model(model, title), head, rows, say("forecast.series_note"))


def _method(subject: Subject, found: Forecast) -> list[tuple[str, str]]:
    say, baseline = subject.say, subject.result.baseline
    told = [subject.by_task("baselines")]
    if baseline is None:
        told.append(say("forecast.add_earlier_values"))
    elif not baseline.column:
        told += _choice_of_rule(subject, baseline)
    return [
        (say("column.baseline"), say.sentences(*told)),
        (say("forecast.persistence"), _blocks(subject, found)),
    ]


def _choice_of_rule(subject: Subject, baseline: Baseline) -> Iterator[str]:
    say = subject.say
    yield say("forecast.rules_at_cutoff" if baseline.at_cutoff else "forecast.rules")
    if baseline.series_by_rule:
        counts = baseline.series_by_rule.items()
        rules = (
            say("forecast.rule_in", rule=say(f"baseline.kind.{rule}"), n=count) for rule, count in counts
        )
        yield say("forecast.by_series", rules=say.listed(rules))
    if baseline.older_rows:
        yield say("forecast.older", n=baseline.older_rows)
    if baseline.lag == 1 and not baseline.at_cutoff:
        yield say("forecast.horizon")


def _blocks(subject: Subject, found: Forecast) -> str:
    if found.blocks is None:
        return subject.say("forecast.no_blocks")
    if found.blocks == 1:
        return subject.say("forecast.one_block")
    return subject.say(
        "forecast.series_blocks" if found.blocks_are_series else "forecast.blocks", n=found.blocks
    )
