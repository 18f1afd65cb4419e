"""What to do about an evaluation this morning. The index, the mail and the digest all say the same."""

from dataclasses import dataclass

from reportgen.document.text.checks import check_name
from reportgen.document.text.subject import Subject
from reportgen.document.text.wording import Words
from reportgen.nightly.record import UNSCORED, Event
from reportgen.nightly.record.evidence import Degraded, InputShift, TargetShift
from reportgen.nightly.run import CHANGES
from reportgen.nightly.show.events import Told, evidence_of, tell, tell_gap
from reportgen.nightly.status import Chronicle, is_trouble
from reportgen.records.advice import Advice


@dataclass(frozen=True)
class Step:
    action: str
    reason: str = ""
    is_needed: bool = True
    """False if the action is to do nothing."""
    worth: str = ""
    """The part of the reason that no event gives: what the report's advice would save."""


def recent_events(chronicle: Chronicle, say: Words, subject: Subject | None) -> list[Told]:
    """The gravest first. `subject` is None for an evaluation that has never made a report."""
    events = sorted(chronicle.recent, key=lambda event: (_gravity(event), -event.last.toordinal()))
    return [tell(subject, event) if subject else tell_gap(say, event) for event in events]


def _gravity(event: Event) -> tuple[bool, int]:
    critical = event.finding is not None and event.finding.severity == "critical"
    kinds = [
        event.kind == "fall",
        critical,
        is_trouble(event),
        event.kind == "release",
        event.kind == "finding",
        True,
    ]
    return not event.ongoing, kinds.index(True)


def next_step(chronicle: Chronicle, say: Words, subject: Subject | None) -> Step:
    told = recent_events(chronicle, say, subject)
    lasting = [each for each in told if each.event.ongoing and each.event.kind != "no_run"]

    def because(*events: Told) -> str:
        return say.sentences(*(say("format.sentence", text=each.heading(say)) for each in events))

    latest = chronicle.nights[-1]
    if latest.entry.error or subject is None:
        lost_first = sorted(lasting, key=lambda each: each.event.kind != "lost")
        trouble = [each for each in lost_first if is_trouble(each.event)]
        return Step(say(f"step.{latest.entry.failure or 'other'}"), because(*trouble[:2]))
    silence = say("index.overdue", date=say.date(latest.day, "day_of_year"))
    if chronicle.is_overdue:
        return Step(say("step.overdue"), say.sentences(silence, because(*lasting[:1])))
    advice = chronicle.advice
    if lasting and (advice is None or is_trouble(lasting[0].event)):
        gravest = lasting[0]
        missed = gravest.sentences if gravest.event.gate else []
        return Step(_remedy(subject, gravest.event, chronicle), say.sentences(because(gravest), *missed))
    over = because(*[each for each in told if is_trouble(each.event)][:1])
    if advice and not chronicle.is_silent:
        action = say(f"step.advice.{advice.obstacle or advice.action}", model=subject.quoted(advice.model))
        worth = _worth(subject, advice)
        return Step(action, say.sentences(worth, because(*lasting[:1]) or over), worth=worth)
    if warnings := [check_name(subject, code, "flagged") for code in chronicle.news if code not in CHANGES]:
        names = say("format.sentence", text=say("format.between_items").join(warnings[:2]))
        return Step(say("step.warning"), say.sentences(over, names))
    if over:
        return Step(say("step.recovered"), over, is_needed=False)
    if chronicle.is_silent:
        return Step(say("step.silent"), silence)
    released = because(*[each for each in told if each.event.kind == "release"][:1])
    return Step(say("step.nothing" if subject.result.rows else "step.waiting"), released, is_needed=False)


def _worth(subject: Subject, advice: Advice) -> str:
    say, saving = subject.say, advice.saving
    if saving is None or saving.low is None or saving.high is None or saving.low <= 0:
        return ""
    return say(
        "step.advice.saves",
        range=say.span(*map(say.numbers.money, (saving.low, saving.high))),
        per=subject.per,
    )


def _remedy(subject: Subject, event: Event, chronicle: Chronicle) -> str:
    say, found = subject.say, evidence_of(event)
    if isinstance(found, Degraded):
        return _remedy_for_fall(subject, event, found, chronicle)
    if isinstance(found, InputShift):
        return say("step.input_shift", column=subject.quoted(found.column))
    if isinstance(found, TargetShift) and found.growth:
        return say("step.growth")
    if event.finding is None:
        return say("step.gate")
    return say(key if say.has(key := f"step.finding.{event.finding.code}") else "step.critical")


def _remedy_for_fall(subject: Subject, fall: Event, found: Degraded, chronicle: Chronicle) -> str:
    """In the order in which the report weighs the causes."""
    say = subject.say
    if found.account and found.account.cause == "mix":
        return say("step.fall_mix", unit=subject.unit)
    for finding in chronicle.runs[-1].changes:
        if isinstance(shift := finding.typed, InputShift) and not shift.early:
            return say("step.fall_input", column=subject.quoted(shift.column))
    if any((event.kind, event.first) == ("release", fall.first) for event in chronicle.events):
        return say("cause.check_release")
    return say("cause.check_job" if found.dead or found.metric == UNSCORED else "cause.check_anything")
