"""The verdict: what a reader who stops after two sentences should believe."""

from reportgen.document.blocks import Note
from reportgen.document.text.advice import instruction
from reportgen.document.text.decision import (
    decision_detail,
    lead_decision,
    standing_sentence,
)
from reportgen.document.text.gates import failed_gates
from reportgen.document.text.headline import lost_headlines
from reportgen.document.text.subject import Subject
from reportgen.document.view import Verdict, contributions, view_of
from reportgen.records.decisions import Decision
from reportgen.records.evidence.data import OneClassOnly
from reportgen.records.evidence.models import SuspiciouslyPerfect, WorseThanChance
from reportgen.records.source import Period
from reportgen.result import ModelResult


def banners(subject: Subject) -> list[Note]:
    """What stands above the verdict."""
    return [
        *(note for feature in contributions() for note in feature.banners(subject)),
        *failed_gates(subject),
    ]


def verdict(subject: Subject) -> Verdict:
    """The headline says what to do or, where there is nothing to choose, how good the model is."""
    if other := next(filter(None, (feature.verdict(subject) for feature in contributions())), None):
        return other
    if misread := subject.result.undermined("reading"):
        return Verdict(subject.say(f"doubt.{misread.code}"), subject.say("verdict.as_written"))
    subject = subject.advised
    say, model, view = subject.say, subject.focus, view_of(subject)
    who = subject.quoted(model.name) if subject.several else say("verdict.the_model")
    lead, alarm = (
        None if subject.finding(OneClassOnly) else lead_decision(subject),
        _alarm(subject, model, who),
    )
    has_counts = bool(lead and lead.is_at_thresholds)
    scope = next(filter(None, (feature.scope(subject, model, who) for feature in contributions())), None)
    description = alarm or ("" if has_counts else view.headline(scope.who if scope else who))
    headline, further = _opening(subject, lead, alarm, description)
    if scope and (lead or doubt_headline(subject, model)):
        further.append(scope.sentence)
    elif scope:
        headline.insert(0 if headline[0] == description and not alarm else 1, scope.sentence)
    told = [
        view.worth(),
        *further,
        *(decision_detail(subject, lead) if lead and not doubt_headline(subject, model) else ()),
        "" if description in (*headline, *further) else description,
        view.detail(),
        _reservation(subject, model) if lead and not has_counts else "",
        *(sentence for feature in contributions() for sentence in feature.limits(subject, model)),
    ]
    return Verdict(say.sentences(*headline), say.sentences(*told))


def _opening(
    subject: Subject, lead: Decision | None, alarm: str, description: str
) -> tuple[list[str], list[str]]:
    """The headline's sentences, and those of the same rank that have to follow it."""
    model = subject.focus
    doubt, told = doubt_headline(subject, model), instruction(subject, view_of(subject).action())
    ranked = [doubt, told, standing_sentence(subject, lead)] if lead else [alarm, told]
    first, *further = list(filter(None, ranked)) or [description]
    if first == alarm:
        return [first], further
    if lead and (lead.outcome == "trade_off" or lead.outcome != lead.by_its_range):
        return [first, *further], []
    if lead and (poor := view_of(subject).all_poor()):
        return [first, poor], further
    weaknesses = (feature.weakness(subject, model) for feature in contributions())
    return [first, next(filter(None, weaknesses), "")], further


def _alarm(subject: Subject, model: ModelResult, who: str) -> str:
    """What must be said of a model before any word on how well it does."""
    say, view = subject.say, view_of(subject)
    if single := subject.finding(OneClassOnly):
        return say("verdict.one_class_only", kind=subject.kind(single.label))
    if subject.finding(WorseThanChance, model):
        return say("verdict.reversed", who=who)
    if (
        alarm := doubt_headline(subject, model)
        or view.alarm(who)
        or next(filter(None, (feature.alarm(subject, model, who) for feature in contributions())), "")
    ):
        return alarm
    if not model.beats_baseline and view.has_baseline:
        return view.unskilled(who)
    if subject.finding(SuspiciouslyPerfect, model) and view.answers_as_well_as_it_ranks():
        return say("verdict.suspicious", who=who)
    return ""


def _reservation(subject: Subject, model: ModelResult) -> str:
    """A model that is better on the deciding metric can still be worse on one that page 1 shows."""
    say, reference = subject.say, subject.result.models[0]
    for name in lost_headlines(subject, model)[:1]:
        ours, theirs = say.show_all(name, [model.metrics[name], reference.metrics[name]])
        values = {"metric": say.metric_inline(name), "value": ours.value, "other": theirs.value}
        return say("verdict.reservation", reference=subject.quoted(reference.name), **values)
    return ""


def description(subject: Subject) -> list[str]:
    """The facts under the title."""
    further = [fact for feature in contributions() for fact in feature.facts(subject)]
    if not subject.result.rows:
        return further
    subject = subject.as_measured
    say, result, rows = subject.say, subject.result, subject.rows(subject.result.rows)
    if result.clusters:
        count = result.clusters if result.clusters <= 65_536 else round(float(f"{result.clusters:.2g}"))
        key = "first.clustered" if result.clusters <= 65_536 else "first.about_clustered"
        rows = say(key, rows=rows, clusters=subject.clusters(count))
    is_held_out = result.split and not result.undermined("numbers")
    facts = [dates_covered(subject), say("first.held_out", rows=rows) if is_held_out else rows]
    unlabelled = sum(result.source.dropped.get(reason, 0) for reason in ("missing_truth", "no_truth_for_id"))
    if unlabelled >= 0.01 * (everyone := result.rows + unlabelled):
        facts.append(say("first.labelled", share=subject.share(result.rows, everyone), n=everyone))
    facts.append(view_of(subject).fact())
    facts += [
        say("first.only", column=subject.column(column), values=subject.quoted_list(values))
        for column, values in result.source.where.items()
    ]
    if result.prevalence:
        facts.append(say("first.production", rate=say.numbers.share(result.prevalence)))
    if result.volume:
        facts.append(say("first.volume", volume=subject.volume))
    if subject.several:
        facts.append(say("first.models", n=len(result.models)))
    elif subject.focus.name != "model":
        facts.append(say("first.model", name=subject.quoted(subject.focus.name)))
    shown = subject.advised
    if (threshold := shown.focus.threshold) is not None and (
        shown.setting == "advised" or len({m.threshold for m in result.models}) == 1
    ):
        key = "advised_threshold" if shown.is_moved(shown.focus) else "threshold"
        facts.append(say(f"format.{key}", threshold=say.numbers.exact(threshold)))
    return facts + further


def doubt_headline(subject: Subject, model: ModelResult) -> str:
    """Takes the place of any word on the model, whose numbers do not mean what they seem to."""
    found = subject.result.undermined("numbers", model.name)
    return subject.say(f"doubt.{found.code}") if found else ""


def dates_covered(subject: Subject) -> str:
    """For the line under the title."""
    say, result = subject.say, subject.result
    if result.period in (None, Period.of(result.date)):
        return say.date(result.date)
    period = result.period or Period.of(result.date)
    date = say.date(result.date, "day_of_year" if period.last.year == result.date.year else "day")
    return say("period.of_run", period=period_in_words(subject, period), date=date)


def period_in_words(subject: Subject, period: Period) -> str:
    say = subject.say
    if period.first == period.last:
        return say.date(period.last)
    return say("period.span", first=say.date(period.first, "day"), last=say.date(period.last, "day"))


def change(subject: Subject) -> str:
    """Since the last run."""
    told = subject.say.sentences(*(feature.change(subject.as_measured) for feature in contributions()))
    return subject.say("today.of", text=told) if told and subject.advised.setting == "advised" else told
