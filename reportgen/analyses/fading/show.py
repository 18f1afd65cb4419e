"""A model that has faded: the headline and the chart."""

import datetime
from dataclasses import replace

from reportgen.analyses.fading.record import Course, Fading
from reportgen.document.blocks import Block, Figure, paired
from reportgen.document.findings import Placeholders, further_values
from reportgen.document.sections.charts import model_line
from reportgen.document.text.subject import Subject
from reportgen.document.view import Contribution
from reportgen.plots.axis import Axis, linear
from reportgen.plots.lines import Line, line_chart
from reportgen.plots.style import BASELINE
from reportgen.result import ModelResult


@further_values.register
def _values(found: Fading, subject: Subject, model: ModelResult) -> Placeholders:
    say = subject.say
    value, earlier = say.values(found.metric, found.value, found.earlier)
    return {
        "metric": say.metric_inline(found.metric),
        "value": value,
        "earlier": earlier,
        "since": say.date(found.since),
        "model": subject.quoted(model.name),
    }


def _alarm(subject: Subject, model: ModelResult, who: str) -> str:
    if not (found := subject.finding(Fading, model)):
        return ""
    key = "fading.weaker" if found.has_skill else "fading.stopped"
    return subject.say(key, who=who, since=subject.say.date(found.since))


def _weakness(subject: Subject, model: ModelResult) -> str:
    return _alarm(subject, model, subject.quoted(model.name))


def _chart(subject: Subject, course: Course, found: Fading, model: ModelResult) -> Figure:
    say, lines = subject.say, []
    days = [float(day.toordinal()) for day in course.middles]
    for each in subject.leading if model in subject.leading else [model]:
        if each.course and each.course.metric == course.metric:
            points = [(day, m) for day, m in zip(days, each.course.values, strict=True) if m]
            ranges = [(m.low, m.high) for _, m in points if m.low is not None and m.high is not None]
            line = model_line(subject, each, [day for day, _ in points], [m.defined for _, m in points])
            lines.append(replace(line, ranges=ranges) if len(ranges) == len(points) else line)
    known = [
        (day, m.baseline) for day, m in zip(days, course.values, strict=True) if m and m.baseline is not None
    ]
    if known:
        lines.append(Line([day for day, _ in known], [v for _, v in known], BASELINE, say("column.baseline")))
    form, margin = "month" if days[-1] - days[0] > 300 else "day_of_year", 0.05 * (days[-1] - days[0])
    ticks = [
        (day, say.date(datetime.date.fromordinal(int(day)), form)) for day in days[:: (len(days) + 2) // 4]
    ]
    shown = [value for line in lines for value in (*line.y, *(end for ends in line.ranges for end in ends))]
    y = linear(say.metric(course.metric), shown, say.numbers.ticks)
    values = _values(found, subject, model)
    return Figure(
        subject.of_model(model, say("fading.title", **values)),
        say("fading.note", column=subject.quoted(subject.column(course.column))),
        line_chart(Axis("", days[0] - margin, days[-1] + margin, ticks), y, lines),
    )


def _charts(subject: Subject, models: list[ModelResult]) -> list[Block]:
    return [
        _chart(subject, model.course, found, model)
        for model in models
        if model.course and (found := subject.finding(Fading, model))
    ]


def _pictures(subject: Subject, pictures: list[Block]) -> list[Block]:
    """What the model does now matters more than any picture of the whole period."""
    own = _charts(subject, [subject.focus])
    return [*pictures[:1], *own] if own else pictures


def _section(subject: Subject) -> list[Block]:
    return paired(_charts(subject, [model for model in subject.models if model.name != subject.focus.name]))


SHOW = Contribution(sections={"fading": _section}, alarm=_alarm, weakness=_weakness, pictures=_pictures)
