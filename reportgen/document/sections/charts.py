"""Axes, reference lines and strips that several sections share."""

import datetime
from collections.abc import Iterable, Sequence
from dataclasses import replace

from reportgen.document.blocks import Cell
from reportgen.document.text.subject import Subject
from reportgen.plots import strips
from reportgen.plots.axis import Axis, linear, unbroken
from reportgen.plots.lines import Line, Mark, line_chart
from reportgen.plots.style import ALARM, BASELINE, INK, Pen, series
from reportgen.records.measures import Metric
from reportgen.result import ModelResult

Dated = Sequence[tuple[datetime.date, Metric]]

_MOST_WHISKERS = 10


def share_axis(subject: Subject, key: str) -> Axis:
    ticks = [0, 0.25, 0.5, 0.75, 1]
    return Axis(subject.say(f"axis.{key}"), 0, 1, [(tick, f"{tick:.0%}") for tick in ticks])


def metric_axis(subject: Subject, name: str, metrics: Iterable[Metric], *more: float | None) -> Axis:
    """An axis that holds these metrics with their ranges."""
    values = [*(value for m in metrics for value in (m.value, m.low, m.high)), *more]
    return linear("", (v for v in values if v is not None), subject.say.tick_writer(name))


def diagonal(subject: Subject, key: str, low: float = 0, high: float = 1) -> Line:
    return Line([low, high], [low, high], BASELINE, subject.say(f"line.{key}"))


def pen_of(subject: Subject, model: ModelResult) -> Pen:
    return series([other.name for other in subject.result.models].index(model.name))


def model_line(
    subject: Subject,
    model: ModelResult,
    x: Sequence[float],
    y: Sequence[float],
    ranges: Sequence[tuple[float, float]] = (),
) -> Line:
    """A line in the model's own pen, named if there are several."""
    label = subject.short(model.name, 10) if subject.several else ""
    return Line(x, y, pen_of(subject, model), label, ranges)


def range_or_point(metric: Metric) -> tuple[float, float]:
    """For drawing a metric that is defined."""
    if metric.low is None or metric.high is None:
        return metric.defined, metric.defined
    return metric.low, metric.high


def dot(metric: Metric | None, colour: str = INK, hollow: bool = False) -> strips.Dot | None:
    if metric is None or metric.value is None:
        return None
    return strips.Dot(metric.value, metric.low, metric.high, colour, hollow)


def strip(
    subject: Subject, axis: Axis, dots: Sequence[strips.Dot | None], reference: float | None, told: str
) -> Cell:
    return Cell(
        subject.say("format.strip", values=told), style="strip", svg=strips.dots(axis, dots, reference)
    )


def ruler(subject: Subject, axis: Axis) -> Cell:
    told = subject.say("format.ruler", low=axis.ticks[0][1], high=axis.ticks[-1][1])
    return Cell(told, style="strip", svg=strips.ruler(axis))


def timeline(
    subject: Subject,
    name: str,
    runs: Sequence[tuple[ModelResult, Dated]],
    height: float,
    usual: float | None = None,
    events: Sequence[tuple[datetime.date, str]] = (),
    alarms: Sequence[tuple[datetime.date, float]] = (),
    gaps: Sequence[datetime.date] = (),
) -> str:
    """One metric of each model by date, with its ranges. Events are upright lines, and alarms red dots.

    No line crosses a date among the `gaps`.
    """
    lines = []
    for model, dated in runs:
        known = [(day.toordinal(), metric) for day, metric in dated if metric.value is not None]
        stretches = unbroken(known, [day for day, _ in known], [day.toordinal() for day in gaps])
        for own in stretches:
            values, ranges = [m.defined for _, m in own], [range_or_point(m) for _, m in own]
            line = model_line(subject, model, [day for day, _ in own], values, ranges)
            label = line.label if own is max(stretches, key=len) else ""
            lines.append(replace(line, label=label, band=len(known) > _MOST_WHISKERS and len(own) > 1))
    days = sorted({day for _, dated in runs for day, _ in dated})
    first, last = days[0].toordinal(), days[-1].toordinal()
    form = "month" if last - first > 300 else "day_of_year"
    marked = sorted({days[round(step * (len(days) - 1) / 3)] for step in range(4)})
    margin = max(last - first, 1) * 0.03
    x = Axis("", first - margin, last + margin, [(d.toordinal(), subject.say.date(d, form)) for d in marked])
    y = metric_axis(subject, name, (metric for _, dated in runs for _, metric in dated), usual)
    if usual is not None:
        lines.append(Line([x.low, x.high], [usual, usual], BASELINE, subject.say("line.usual")))
    lines += [Line([day.toordinal()] * 2, [y.low, y.high], BASELINE, label) for day, label in events]
    return line_chart(x, y, lines, [Mark(day.toordinal(), v, colour=ALARM) for day, v in alarms], height)
