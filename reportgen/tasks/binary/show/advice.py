"""Notes and findings about the threshold."""

from reportgen.document.blocks import Note
from reportgen.document.findings import Placeholders, as_note, further_values
from reportgen.document.text.subject import Subject
from reportgen.result import ModelResult
from reportgen.tasks.binary.record import OtherAlerts, PoorThreshold, ThresholdOutsideScores
from reportgen.tasks.binary.show.thresholds import tie_sentence


@further_values.register
def _(found: ThresholdOutsideScores, subject: Subject, model: ModelResult) -> Placeholders:
    numbers = subject.say.numbers
    lowest, highest, _ = numbers.apart("quantity", [found.lowest, found.highest, found.threshold])
    return {
        "variant": "all_" if found.threshold <= found.lowest else "none_",
        "threshold": numbers.exact(found.threshold),
        "lowest": lowest,
        "highest": highest,
        "remedy": ""
        if model.advised
        else subject.say("finding.threshold_outside_scores.remedy", option=found.option),
    }


@as_note.register
def _(found: PoorThreshold, subject: Subject, model: ModelResult, level: str) -> Note:
    """Told only where the advice does not move that threshold."""
    say, count = subject.say, subject.say.numbers.count
    direction = "more" if found.then.tp > found.now.tp else "fewer"
    values = {
        "cases": subject.cases(found.then.tp, subject.result.positive),
        "caught_now": count(found.now.tp),
        "alarms": count(found.then.fp),
        "alarms_now": count(found.now.fp),
    }
    title, body = (say(f"finding.poor_threshold.{direction}_{part}", **values) for part in ("title", "body"))
    return Note(level, title, body, "thresholds")


def notes(subject: Subject, model: ModelResult) -> list[Note]:
    """How to apply the advice, where that takes more than a threshold."""
    say, priority = subject.say, subject.result.priority
    if subject.result.positive is not None and priority != "balanced" and model.score_kind is None:
        return [Note("advice", say(f"advice.{priority}_title"), say(f"advice.{priority}_body"))]
    if model.tie:
        return [Note("advice", say("advice.tie_title"), tie_sentence(subject, model.tie), "thresholds")]
    return []


@further_values.register
def _(found: OtherAlerts, subject: Subject, model: ModelResult) -> Placeholders:
    value, other = subject.say.values(found.rate, found.value, found.reference_value)
    reference = subject.quoted(found.reference)
    return {
        "gap": subject.say(
            f"finding.other_alerts.{found.rate}", value=value, other=other, reference=reference
        )
    }
