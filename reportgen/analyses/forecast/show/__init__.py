"""What the verdict and the findings say about a forecast."""

from collections.abc import Iterator

from reportgen.analyses.forecast.record import Forecast, LosesToBaseline, NarrowIntervals
from reportgen.analyses.forecast.show import course, intervals
from reportgen.analyses.forecast.show.intervals import promise
from reportgen.document.blocks import Block
from reportgen.document.findings import Placeholders, further_values
from reportgen.document.sections import comparison
from reportgen.document.text.baseline import age_of
from reportgen.document.text.subject import Subject
from reportgen.document.view import Contribution
from reportgen.result import ModelResult


@further_values.register
def _(found: LosesToBaseline, subject: Subject, model: ModelResult) -> Placeholders:
    shown = subject.say.show("rmse", model.metrics["rmse"])
    return {
        "variant": "series_" if found.series else "",
        "rival": subject.by_task("rival"),
        "rmse": shown.value,
        "baseline": shown.baseline,
    }


@further_values.register
def _(found: NarrowIntervals, subject: Subject, model: ModelResult) -> Placeholders:
    own = next((p for p in model.slices if (p.column, p.value) == (found.column, found.slice)), model)
    shown = subject.say.show("interval_coverage", own.metrics["interval_coverage"])
    return {
        "variant": "slice_" if found.column else "",
        "slice": subject.slice_name(found.column, found.slice or "") if found.column else "",
        "level": promise(subject),
        "coverage": shown.value,
        "range": shown.range,
    }


def _limits(subject: Subject, model: ModelResult) -> Iterator[str]:
    if model.residuals is None:
        return
    forecast = subject.result.forecast
    yield _assumption(subject, model)
    if forecast:
        yield _by_series(subject, forecast, model)
    yield intervals.held(subject, model)
    if forecast and forecast.short:
        yield subject.say("forecast.short")


def _assumption(subject: Subject, model: ModelResult) -> str:
    """Where the verdict may turn on the baseline: a month's forecast may lose to yesterday's value."""
    baseline = subject.result.baseline
    if baseline is None:
        return (
            subject.say("forecast.unchecked") if subject.result.date_column and model.beats_baseline else ""
        )
    gain = model.metrics["error_reduction"].value
    if baseline.column or model.beats_baseline or (gain is not None and gain >= 0.05):
        return ""
    return subject.say("forecast.assumes", age=age_of(baseline, subject.say))


def _by_series(subject: Subject, forecast: Forecast, model: ModelResult) -> str:
    say, series = subject.say, forecast.models[model.name].series
    if series is None:
        return ""
    share = subject.share(series.better, forecast.series)
    told = [
        say("forecast.series_won", better=say.numbers.count(series.better), n=forecast.series, share=share)
    ]
    if series.worst:
        worst = series.worst[0]
        excess = round(worst.rmse / worst.baseline - 1, 2)
        key = "behind" if excess > 0 else "ahead" if excess else "level"
        told.append(
            say(
                f"forecast.worst_{key}", name=subject.quoted(worst.name), share=say.numbers.share(abs(excess))
            )
        )
    return say.sentences(*told)


def _pictures(subject: Subject, pictures: list[Block]) -> list[Block]:
    if (forecast := subject.result.forecast) is None:
        return pictures
    second = comparison.overview(subject) or course.errors_over_time(subject, forecast)
    return [course.against_actual(subject, forecast, subject.focus), second]


SHOW = Contribution(
    sections={"forecast": course.forecast, "intervals": intervals.intervals},
    limits=_limits,
    pictures=_pictures,
)
