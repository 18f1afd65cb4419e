"""The verdict: what a reader who stops after two sentences should believe."""

from reportgen.document.text.decision import decision_detail, decision_headline
from reportgen.document.text.headline import lost_headlines
from reportgen.document.text.subject import Subject
from reportgen.document.view import Verdict, contributions, view_of
from reportgen.records.evidence.data import OneClassOnly
from reportgen.records.evidence.models import SuspiciouslyPerfect, WorseThanChance
from reportgen.records.source import Period
from reportgen.result import ModelResult


def verdict(subject: Subject) -> Verdict:
    if other := next(filter(None, (feature.verdict(subject) for feature in contributions())), None):
        return other
    if misread := subject.undermined("reading"):
        return Verdict(subject.say(f"doubt.{misread.code}"), subject.say("verdict.as_written"))
    subject = subject.at_rate
    say, model = subject.say, subject.focus
    who = subject.quoted(model.name) if subject.several else say("verdict.the_model")
    view, alarm = view_of(subject), _alarm(subject, model, who)
    limits = [sentence for feature in contributions() for sentence in feature.limits(subject, model)]
    if not subject.decisions or subject.finding(OneClassOnly):
        return Verdict(alarm or view.headline(who), say.sentences(view.detail(), *limits))
    lead = subject.decisions[0]
    headline = decision_headline(subject, doubtful=bool(alarm or subject.undermined("advice", model)))
    told = decision_detail(subject, lead)
    if lead.stated and lead.ours.confusion:
        told += [alarm, subject.weighting]
    else:
        told += [alarm or view.headline(who), view.detail(), _reservation(subject, model)]
    if doubt := doubt_headline(subject, model):
        headline, told = doubt, [headline, *(text for text in told if text != doubt)]
    return Verdict(headline, say.sentences(*told, *limits))


def _alarm(subject: Subject, model: ModelResult, who: str) -> str:
    """What must be said of a model before any word on how well it does."""
    say, view = subject.say, view_of(subject)
    if single := subject.finding(OneClassOnly):
        return say("verdict.one_class_only", kind=subject.kind(single.label))
    if subject.finding(WorseThanChance, model):
        return say("verdict.reversed", who=who)
    retuned = any(d.ours.printed or d.theirs.printed for d in subject.decisions)
    if (
        alarm := doubt_headline(subject, model)
        or ("" if retuned else view.alarm(who))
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
    for name in lost_headlines(subject, model, clearly=True)[:1]:
        ours, theirs = say.show_all(name, [model.metrics[name], reference.metrics[name]])
        values = {"metric": say.metric_inline(name), "value": ours.value, "other": theirs.value}
        return say("verdict.reservation", reference=subject.quoted(reference.name), **values)
    return ""


def description(subject: Subject) -> list[str]:
    """The facts under the title."""
    further = [fact for feature in contributions() for fact in feature.facts(subject)]
    if not subject.result.rows:
        return further
    subject = subject.measured
    say, result, rows = subject.say, subject.result, subject.rows(subject.result.rows)
    if result.clusters:
        count = result.clusters if result.clusters <= 65_536 else round(float(f"{result.clusters:.2g}"))
        key = "first.clustered" if result.clusters <= 65_536 else "first.about_clustered"
        rows = say(key, rows=rows, clusters=subject.clusters(count))
    facts = [dates_covered(subject), say("first.held_out", rows=rows) if result.split else rows]
    unlabelled = sum(result.source.dropped.get(reason, 0) for reason in ("missing_truth", "no_truth_for_id"))
    if unlabelled >= 0.01 * (everyone := result.rows + unlabelled):
        facts.append(say("first.labelled", share=subject.share(result.rows, everyone), n=everyone))
    facts.append(view_of(subject).fact())
    facts += [
        say("first.only", column=subject.column(column), values=subject.quoted_list(values))
        for column, values in result.source.where.items()
    ]
    if result.production:
        facts.append(say("first.production", rate=say.numbers.share(result.production.prevalence)))
    if subject.several:
        facts.append(say("first.models", n=len(result.models)))
    elif subject.focus.name != "model":
        facts.append(say("first.model", name=subject.quoted(subject.focus.name)))
    thresholds = {model.threshold for model in result.models}
    if len(thresholds) == 1 and (threshold := thresholds.pop()) is not None:
        facts.append(say("format.threshold", threshold=say.numbers.exact(threshold)))
    return facts + further


def doubt_headline(subject: Subject, model: ModelResult) -> str:
    """Takes the place of any word on the model, whose numbers do not mean what they seem to."""
    found = subject.undermined("numbers", model)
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
    return subject.say.sentences(*(feature.change(subject) for feature in contributions()))
