"""What page 1 says of earlier runs, and of rows whose truth has not come."""

import datetime
from collections.abc import Sequence
from typing import NamedTuple

from reportgen.document.text.subject import Subject
from reportgen.document.verdict import dates_covered, period_in_words
from reportgen.nightly.record import RUNS_TO_TELL, UNSCORED, Effect, Release, ReleaseOutcome
from reportgen.nightly.record.evidence import Degraded, InputShift, MissingData, ShiftEvidence, StaleData
from reportgen.records.measures import Metric
from reportgen.records.source import Period
from reportgen.result import ModelResult


class DatedMetric(NamedTuple):
    date: datetime.date
    """The last date that the run's rows cover."""
    metric: Metric
    bad: bool


def history_of(subject: Subject, model: ModelResult, name: str) -> list[DatedMetric]:
    """A metric's defined values in earlier runs and in this one."""
    result, found = subject.result, subject.finding(Degraded, model)
    runs = [
        (
            (point.period or Period.of(point.date)).last,
            point.metrics.get(model.name, {}).get(name),
            model.name in point.degraded,
        )
        for point in (result.trend.points if result.trend else [])
    ]
    tonight = _fallen_metric(model, found) if found and found.metric == name else model.metrics.get(name)
    runs.append(((result.period or Period.of(result.date)).last, tonight, found is not None))
    return [
        DatedMetric(date, metric, bad) for date, metric, bad in runs if metric and metric.value is not None
    ]


def first_bad_day(subject: Subject, found: Degraded) -> datetime.date:
    """The date of the data with which a decline began."""
    result = subject.result
    periods = {point.date: point.period for point in (result.trend.points if result.trend else [])}
    periods[result.date] = result.period
    if found.since not in periods:
        return found.rows_since or found.since
    return (periods[found.since] or Period.of(found.since)).last


def _fallen_metric(model: ModelResult, found: Degraded) -> Metric:
    """Tonight's."""
    if found.metric == UNSCORED:
        return Metric(value=found.value)
    owner = next((each for each in model.per_class if each.label == found.label), None)
    return (owner or model).metrics[found.metric]


def fallen_name(subject: Subject, found: Degraded, *, inline: bool = True) -> str:
    """The metric, and the class if it is one's."""
    say = subject.say
    name = say.metric_inline(found.metric) if inline else say.metric(found.metric)
    return name if found.label is None else say("trend.of_class", metric=name, kind=subject.kind(found.label))


def fallen_values(subject: Subject, model: ModelResult, found: Degraded) -> tuple[str, str]:
    """The value and the usual one. Tonight's has the digits that it has elsewhere on the page."""
    say = subject.say
    if found.metric == UNSCORED:
        return say.numbers.share(found.value), say.numbers.share(found.usual)
    tonight = _fallen_metric(model, found)
    pair = [tonight.model_copy(update={"value": value}) for value in (found.value, found.usual)]
    value, usual = say.show_all(found.metric, pair)
    return value.value, usual.value


def decline_headline(subject: Subject, model: ModelResult, who: str) -> str:
    """Empty unless the model has degraded."""
    if (found := subject.finding(Degraded, model)) is None:
        return ""
    value, usual = fallen_values(subject, model, found)
    variants = {"_unscored": found.metric == UNSCORED, "_dead": found.dead, "_pooled": found.pooled > 1}
    variant = next((name for name, applies in variants.items() if applies), "")
    metric = fallen_name(subject, found)
    return subject.say(
        f"verdict.degraded{variant}",
        who=who,
        metric=metric,
        value=value,
        usual=usual,
        pooled=found.pooled,
        unit=subject.unit,
    )


def since_last_run(subject: Subject) -> str:
    say, trend, model = subject.say, subject.result.trend, subject.focus
    if trend is None or not subject.result.rows:
        return ""
    last = (subject.result.period or Period.of(subject.result.date)).last
    released = [each for each in trend.releases if (each.model, each.date) == (model.name, last)]
    steady = any(check.code == "degraded" and check.status == "passed" for check in subject.result.checks)
    events = (e for e in trend.events if (e.kind, e.model, e.first) == ("release", model.name, last))
    return say.sentences(
        _changes_since_last(subject),
        say("release.tonight", changes=release_changes(subject, released)) if released else "",
        *(release_outcome(subject, event.outcome) for event in events if event.outcome),
        say("trend.steady") if steady else "",
        early_signs(subject),
    )


def _changes_since_last(subject: Subject) -> str:
    say, trend, model = subject.say, subject.result.trend, subject.focus
    if trend is None or not trend.points:
        return ""
    last, changes = trend.points[-1], []
    for name in model.headline:
        before, now = last.metrics.get(model.name, {}).get(name), model.metrics.get(name)
        if before and now:
            shown = say.show_all(name, [before, now], rivals=False)
            changes.append(
                say("trend.change", metric=say.metric_inline(name), before=shown[0].value, now=shown[1].value)
            )
    dates = period_in_words(subject, last.period or Period.of(last.date))
    key = "trend.since_last" if last.period in (None, Period.of(last.date)) else "trend.since_data"
    told = say(key, date=dates, changes=say("format.between_items").join(changes))
    caution = say("trend.as_measured") if subject.result.prevalence else ""
    return say.sentences(subject.of_model(model, told), caution) if changes else ""


def release_changes(subject: Subject, releases: Sequence[Release]) -> str:
    say = subject.say

    def worded(release: Release, text: str) -> str:
        if release.change == "name":
            return subject.quoted(text)
        return (
            say(f"release.{text}") if release.change == "score_kind" else text or say("release.no_threshold")
        )

    return say("format.between_items").join(
        say(f"release.{each.change}", before=worded(each, each.before), after=worded(each, each.after))
        for each in releases
    )


def release_outcome(subject: Subject, outcome: ReleaseOutcome) -> str:
    say = subject.say

    def worded(effect: Effect) -> str:
        before, now = side_by_side(subject, effect.metric, effect.before, effect.after)
        return say("trend.change", metric=say.metric_inline(effect.metric), before=before, now=now)

    skill, *others = map(worded, outcome.effects)
    early = outcome.verdict == "no_clear_difference" and outcome.nights < RUNS_TO_TELL
    return say.sentences(
        say("release.too_soon" if early else f"release.{outcome.verdict}", effect=skill),
        say("release.also", effects=say("format.between_items").join(others)) if others else "",
    )


def side_by_side(subject: Subject, name: str, first: float, second: float) -> tuple[str, str]:
    """Two values of a metric, with the digits that tonight's range supports."""
    say, tonight = subject.say, subject.focus.metrics.get(name, Metric(value=None))
    if name == UNSCORED:
        return say.numbers.share(first), say.numbers.share(second)
    shown = say.show_all(
        name, [tonight.model_copy(update={"value": v}) for v in (first, second)], rivals=False
    )
    return shown[0].value, shown[1].value


def early_signs(subject: Subject) -> str:
    """Empty without `truth_after`, and for a copy of an earlier night, which would only look as usual."""
    say, trend, stale = subject.say, subject.result.trend, subject.finding(StaleData)
    if trend is None or (early := trend.early) is None or (stale and stale.early):
        return ""
    state = "moved" if early.moved else "as_usual" if early.runs >= RUNS_TO_TELL else "too_soon"
    moved = [each for _, each in subject.evidence if isinstance(each, ShiftEvidence) and each.early]
    what = [
        subject.quoted(each.column) if isinstance(each, InputShift) else say("early.output") for each in moved
    ]
    values = {"rows": subject.rows(early.rows), "date": say.date(early.date)}
    return say(f"early.{state}", what=say.listed(dict.fromkeys(what), 3), **values)


def verdict_without_truth(subject: Subject) -> tuple[str, str]:
    """The headline and the detail of a report that has only early signs."""
    say, trend = subject.say, subject.result.trend
    assert trend and trend.early and trend.truth_due
    overdue = any(isinstance(e, MissingData) and f.severity == "critical" for f, e in subject.evidence)
    key = "overdue_headline" if overdue else "moved_headline" if trend.early.moved else "headline"
    signs, due = early_signs(subject), say("early.due", date=say.date(trend.truth_due))
    return say(f"early.{key}"), say.sentences(signs, due) if signs else ""


def description_without_truth(subject: Subject) -> list[str]:
    return [dates_covered(subject), subject.say("early.fact")]
