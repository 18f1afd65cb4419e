"""Advice on the threshold, and what changes at another prevalence."""

from reportgen.document.blocks import Note
from reportgen.document.findings import Placeholders, as_note, further_values
from reportgen.document.text.decision import rule_name
from reportgen.document.text.subject import Subject, counts, recommended
from reportgen.records.measures import Confusion
from reportgen.records.thresholds import ThresholdChoice
from reportgen.result import ModelResult
from reportgen.tasks.binary.record import PoorThreshold, ThresholdOutsideScores


def switch_note(subject: Subject, model: ModelResult, level: str) -> Note:
    """What the recommended threshold would change, led by the mistake that it reduces."""
    say, count, now, choice = subject.say, subject.say.numbers.count, counts(model), recommended(model)
    assert choice and choice.confusion
    then = choice.confusion
    same = not choice.worthwhile or (then.tp, then.fp) == (now.tp, now.fp)
    direction = "same" if same else "more" if then.tp > now.tp else "fewer"
    values = {
        "threshold": choice.printed,
        "cases": subject.cases(then.tp, subject.result.positive),
        "caught_now": count(now.tp),
        "alarms": count(then.fp),
        "alarms_now": count(now.fp),
    }
    reason = say("advice.chosen_for", goal=rule_name(subject, choice, "goal"))
    body = say.sentences(
        say(f"advice.{direction}_body", **values), reason, "" if same else saving(subject, model)
    )
    return Note(level, say(f"advice.{direction}_title", **values), body, "thresholds")


def in_counts(subject: Subject, at: Confusion) -> dict[str, str]:
    return {
        "caught": subject.say.numbers.count(at.tp),
        "recall": subject.share(at.tp, at.tp + at.fn),
        "alarms": subject.say("verdict.false_alarms", n=at.fp),
    }


def expected(subject: Subject, model: ModelResult) -> str:
    """What the recommended threshold does on this data."""
    choice = recommended(model)
    assert choice and choice.confusion
    return subject.say("thresholds.on_this_data", **in_counts(subject, choice.confusion))


def saving(subject: Subject, model: ModelResult) -> str:
    """The best threshold on these rows flatters itself, so the cross-validated cost goes with it."""
    say, choice, numbers = subject.say, recommended(model), subject.say.numbers
    if choice is None or choice.cost is None or model.cost is None:
        return ""
    now, then = (round(cost, numbers.money_decimals) for cost in (model.cost, choice.cost))
    amounts = {
        "now": numbers.money(now),
        "then": numbers.money(then),
        "amount": numbers.money(abs(now - then)),
    }
    told = say("advice.saving" if then < now else "advice.dearer", **amounts) if then != now else ""
    unseen = choice.cross_validated_cost
    flattered = unseen is not None and unseen - then > 0.1 * abs(now - then)
    return say.sentences(
        told, say("advice.unseen_cost", cost=numbers.money(unseen or 0)) if flattered else ""
    )


def assurance(subject: Subject, model: ModelResult, choice: ThresholdChoice) -> Note | None:
    """What to expect of a threshold that only just meets its goal, and the one that meets it surely."""
    say, sure, expected = subject.say, choice.assured, choice.expected
    if expected is None or choice.confusion is None or (sure and sure.confusion == choice.confusion):
        return None
    span = say.show("recall", expected).range
    goal = next((other for other in model.thresholds if other.rule == choice.held_by), choice)
    if goal.rule == "capacity":
        total = sum(choice.confusion.model_dump().values())
        span = say.span(
            *(say.numbers.count(round((end or 0) * total)) for end in (expected.low, expected.high))
        )
    title = say("advice.just_meets", threshold=choice.printed, goal=rule_name(subject, goal, "goal"))
    offer = (
        say("advice.assured", threshold=sure.printed, **in_counts(subject, sure.confusion)) if sure else ""
    )
    body = say.sentences(say("advice.expect", range=span), offer or say("advice.not_assured"))
    return Note("advice", title, body, "thresholds")


def advice(subject: Subject, model: ModelResult) -> list[Note]:
    """Answers to what the user asked, unless the verdict or a finding has the threshold."""
    say, result = subject.say, subject.result
    told = subject.finding(PoorThreshold, model) or any(
        d.ours.printed or d.theirs.printed for d in subject.decisions
    )
    notes = [
        Note(
            "warning",
            say("advice.unreachable_title", rule=rule_name(subject, choice)),
            say("advice.unreachable_body"),
            "thresholds",
        )
        for choice in model.thresholds
        if choice.threshold is None and choice.goal is not None
    ]
    choice = recommended(model)
    if choice and not choice.meets_goals and not notes:
        notes.append(Note("warning", say("advice.conflict_title"), say("advice.conflict_body"), "thresholds"))
    asked = choice and (
        choice.rule in ("best_metric", "within_goals")
        or choice.goal is not None
        or result.costs
        or result.priority != "balanced"
    )
    if (
        choice
        and asked
        and not told
        and (choice.worthwhile or not any(f.code == "poor_threshold" for f in result.findings))
    ):
        notes.append(switch_note(subject, model, "advice"))
    elif result.positive is not None and result.priority != "balanced" and model.score_kind is None:
        title, body = (say(f"advice.{result.priority}_{part}") for part in ("title", "body"))
        notes.append(Note("advice", title, body))
    if choice and choice.worthwhile and (note := assurance(subject, model, choice)):
        notes.append(note)
    return notes


@further_values.register
def _(found: ThresholdOutsideScores, subject: Subject, model: ModelResult) -> Placeholders:
    numbers, choice = subject.say.numbers, recommended(model)
    lowest, highest, _ = numbers.apart("quantity", [found.lowest, found.highest, found.threshold])
    return {
        "variant": "all_" if found.threshold <= found.lowest else "none_",
        "threshold": numbers.exact(found.threshold),
        "lowest": lowest,
        "highest": highest,
        "option": f"{found.option} {choice.printed}" if choice else found.option,
    }


@as_note.register
def _(found: PoorThreshold, subject: Subject, model: ModelResult, level: str) -> Note:
    return switch_note(subject, model, level)


@as_note.register
def _(found: ThresholdOutsideScores, subject: Subject, model: ModelResult, level: str) -> Note:
    note = as_note.dispatch(object)(found, subject, model, level)
    if not subject.finding(PoorThreshold, model):
        return note
    return Note(level, note.title, subject.say.sentences(note.body, expected(subject, model)), "thresholds")
