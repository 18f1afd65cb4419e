"""What the verdict and the findings say about a forecast."""

from collections.abc import Iterator

from reportgen.analyses.forecast.record import (
    Forecast,
    LosesAcrossSeries,
    LosesToBaseline,
    NarrowIntervals,
    SeriesCounts,
)
from reportgen.analyses.forecast.show import course, intervals
from reportgen.analyses.forecast.show.intervals import promise
from reportgen.document.blocks import Block
from reportgen.document.findings import Placeholders, further_values, worded_fields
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


@further_values.register
def _(found: LosesAcrossSeries, subject: Subject, model: ModelResult) -> Placeholders:
    value, other = subject.say.values("rmsse", found.value, found.other)
    return {"value": value, "other": other}


def _alarm(subject: Subject, model: ModelResult, who: str) -> str:
    found = subject.finding(LosesToBaseline, model)
    if found is None or found.series is None:
        return ""
    counts = worded_fields(subject, found)
    return subject.say("forecast.few_series", who=who, rival=subject.by_task("rival"), **counts)


def _limits(subject: Subject, model: ModelResult) -> Iterator[str]:
    if model.residuals is None:
        return
    say, forecast = subject.say, subject.result.forecast
    yield _assumption(subject, model)
    if subject.result.date_blocks:
        yield say("forecast.lasting")
    if forecast and subject.result.baseline and not subject.result.costs:
        yield _by_series(subject, forecast, model)
    if forecast and forecast.total:
        yield say("forecast.total", name=subject.quoted(forecast.total))
    yield intervals.held(subject, model)
    yield intervals.crossed(subject, model)
    if forecast and forecast.short:
        yield say("forecast.short")


def _assumption(subject: Subject, model: ModelResult) -> str:
    """Where the verdict may turn on the baseline: a month's forecast may lose to yesterday's value."""
    say, result, baseline = subject.say, subject.result, subject.result.baseline
    if baseline is None:
        is_dated = result.date_column or result.forecast
        key = "forecast.no_earlier_values" if result.forecast else "forecast.unchecked"
        return say(key) if is_dated and model.beats_baseline else ""
    if baseline.at_cutoff:
        return say("forecast.stale") if 2 * baseline.older_rows > result.rows else ""
    gain = model.metrics["error_reduction"].value
    if (
        baseline.column
        or baseline.rule != "last"
        or model.beats_baseline
        or (gain is not None and gain >= 0.05)
    ):
        return ""
    return say("forecast.assumes", age=age_of(baseline, say))


def _by_series(subject: Subject, forecast: Forecast, model: ModelResult) -> str:
    say, series = subject.say, forecast.models[model.name].series
    if series is None:
        return ""
    share = subject.share(series.better, forecast.series)
    told = [
        say("forecast.series_won", better=say.numbers.count(series.better), n=forecast.series, share=share)
    ]
    return say.sentences(*told, _worst(subject, series, forecast.series))


def _worst(subject: Subject, series: SeriesCounts, total: int) -> str:
    """A series that loses may be too short to be listed. No other is then called the worst."""
    if not series.worst:
        return ""
    say, worst = subject.say, series.worst[0]
    if not worst.baseline:
        return say("forecast.worst_flat", name=subject.quoted(worst.name))
    excess = round(worst.rmse / worst.baseline - 1, 2)
    if excess < 0 and series.better < total:
        return ""
    key = {1: "behind", 0: "level", -1: "ahead"}[(excess > 0) - (excess < 0)]
    return say(f"forecast.worst_{key}", name=subject.quoted(worst.name), share=say.numbers.share(abs(excess)))


def _pictures(subject: Subject, pictures: list[Block]) -> list[Block]:
    if (forecast := subject.result.forecast) is None:
        return pictures
    usual = pictures[1] if subject.result.costs else course.errors_over_time(subject, forecast)
    second = comparison.overview(subject) or usual
    return [course.against_actual(subject, forecast, subject.focus), second]


SHOW = Contribution(
    sections={"forecast": course.forecast, "intervals": intervals.intervals},
    alarm=_alarm,
    limits=_limits,
    pictures=_pictures,
)
