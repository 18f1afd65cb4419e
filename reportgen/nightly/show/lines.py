"""An evaluation in one line, for the index and the digest."""

import datetime
from dataclasses import dataclass, replace

from reportgen.characters import printable
from reportgen.document.text.subject import Subject, subject_of
from reportgen.document.text.wording import Shown, Words
from reportgen.nightly.nights import lineages
from reportgen.nightly.run import Judged
from reportgen.nightly.show.events import Told, gaps_in
from reportgen.nightly.show.steps import Step, next_step, recent_events
from reportgen.nightly.status import Chronicle, RunStatus
from reportgen.plots.strips import Dot, sparkline
from reportgen.plots.style import ALARM, INK
from reportgen.records.measures import Metric
from reportgen.records.presentation import Presentation

SIGNS: dict[RunStatus, str] = {
    "failed": "×",
    "gate_failed": "■",
    "critical": "■",
    "overdue": "–",
    "warning": "▲",
    "recovered": "↑",
    "advice": "→",
    "waiting": "…",
    "fine": "✓",
}
"""So that colour is not all that tells them apart."""

_TREND_DAYS = 28


@dataclass(frozen=True)
class Point:
    day: datetime.date
    metric: Metric
    bad: bool


@dataclass(frozen=True)
class Number:
    """What the evaluation is judged on, and its course."""

    model: str
    metric: str
    label: str
    shown: Shown
    points: list[Point]
    trend: str = ""
    trend_alt: str = ""


@dataclass(frozen=True)
class Line:
    chronicle: Chronicle
    subject: Subject | None
    title: str
    status: RunStatus
    step: Step
    events: list[Told]
    """The recent ones, the gravest first."""
    number: Number | None


def line_of(chronicle: Chronicle, look: Presentation, say: Words) -> Line:
    runs = chronicle.runs
    subject = subject_of(runs[-1].outline(chronicle.name, look), say.language) if runs else None
    return Line(
        chronicle,
        subject,
        title=printable(look.title or chronicle.name),
        status=chronicle.status,
        step=next_step(chronicle, say, subject),
        events=recent_events(chronicle, say, subject),
        number=_number(chronicle, look, say.language),
    )


def _number(chronicle: Chronicle, look: Presentation, language: str) -> Number | None:
    run = next((run for run in reversed(chronicle.runs) if run.rows), None)
    if run is None:
        return None
    subject, first = subject_of(run.outline(chronicle.name, look), language), run.models[0]
    say = subject.say
    judged = run.judged or Judged(
        model=first.name, name=first.headline[0], metric=first.metrics[first.headline[0]]
    )
    name, points = judged.name, _points(chronicle, judged)
    label = say.metric(name)
    if judged.model != first.name:
        label = subject.of_model(subject.model(judged.model), label)
    number = Number(judged.model, name, label, say.show(name, judged.metric), points)
    if len(points) < 2:
        return number
    dots = [Dot(p.metric.defined, p.metric.low, p.metric.high, ALARM if p.bad else INK) for p in points]
    start, end = say.values(name, dots[0].value, dots[-1].value)
    alt = say("index.trend", n=len(dots), first=start, last=end)
    if bad := sum(point.bad for point in points):
        alt = say("format.aside", text=alt, aside=say("index.trend_bad", n=bad))
    last = max(chronicle.date - chronicle.nights[-1].lag, points[-1].day).toordinal()
    trend = sparkline(
        dots,
        [point.day.toordinal() for point in points],
        (min(last - chronicle.span, points[0].day.toordinal()), last),
        releases=[event.first.toordinal() for event in chronicle.events if event.kind == "release"],
        gaps=[day.toordinal() for day in gaps_in(chronicle.events)],
        shaded_from=chronicle.first_recent_day.toordinal(),
    )
    return replace(number, trend=trend, trend_alt=alt)


def _points(chronicle: Chronicle, judged: Judged) -> list[Point]:
    """Of four weeks or the whole span, and of at least eight runs if they are rarer."""
    named = (line for line in lineages(chronicle.nights) if line[-1][2].name == judged.model)
    line = max(named, key=lambda line: line[-1][0].date)
    falls = [
        event
        for event in chronicle.events
        if event.kind == "fall" and event.model in {m.name for *_, m in line}
    ]
    projected = judged.name in line[-1][2].in_production
    points = [
        Point(night.day, metric, any(fall.first <= night.day <= fall.last for fall in falls))
        for night, _, model in line
        if (metric := (model.in_production if projected else model.metrics).get(judged.name))
        and metric.value is not None
    ]
    start = chronicle.first_recent_day - datetime.timedelta(max(_TREND_DAYS - chronicle.span, 0))
    return [point for at, point in enumerate(points) if point.day >= start or at >= len(points) - 8]
