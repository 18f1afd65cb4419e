"""Further values for the findings against earlier runs."""

from reportgen.document.findings import Placeholders, further_values
from reportgen.document.text.subject import Subject
from reportgen.nightly.record.evidence import (
    Degraded,
    InputShift,
    MissingData,
    NotComparable,
    ScoreShift,
    StaleData,
    TargetShift,
)
from reportgen.nightly.show.causes import (
    causes,
    how_errors_grew,
    how_inputs_moved,
    how_it_moved,
    moved_inputs,
    what_moved,
)
from reportgen.nightly.show.change import fallen_name, fallen_values, first_bad_day
from reportgen.result import ModelResult


@further_values.register
def _(found: Degraded, subject: Subject, model: ModelResult) -> Placeholders:
    say = subject.say
    value, usual = fallen_values(subject, model, found)
    numbers = say(
        "finding.degraded.pooled" if found.pooled > 1 else "finding.degraded.numbers",
        metric=fallen_name(subject, found),
        value=value,
        usual=usual,
        pooled=found.pooled,
        n=found.runs,
    )
    since = say.date(first_bad_day(subject, found))
    paired = say("finding.degraded.paired", unit=subject.unit) if found.paired else ""
    return {"since": since, "what": say.sentences(numbers, paired, *causes(subject, model, found))}


@further_values.register
def _(found: NotComparable, subject: Subject, model: ModelResult) -> Placeholders:
    say = subject.say
    before, after = (
        say(f"predicts.{name}")
        if found.change == "task" and say.has(f"predicts.{name}")
        else subject.quoted(name)
        for name in (found.before, found.after)
    )
    return {"what": say(f"finding.not_comparable.{found.change}", before=before, after=after)}


@further_values.register
def _(found: ScoreShift, subject: Subject, model: ModelResult) -> Placeholders:
    return {
        "variant": "early_" if found.early else "",
        "what": what_moved(subject, found),
        "how": how_it_moved(subject, found),
    }


@further_values.register
def _(found: InputShift, subject: Subject, model: ModelResult) -> Placeholders:
    is_the_cause = found.early and found.column in (
        each.column for each in moved_inputs(subject, early=False)
    )
    variant = "early_" if found.early else ""
    return {
        "variant": "still_" if is_the_cause else variant,
        "how": how_inputs_moved(subject, early=found.early),
    }


@further_values.register
def _(found: MissingData, subject: Subject, model: ModelResult) -> Placeholders:
    dates = subject.say.listed((subject.say.date(date, "day") for date in found.dates), 3)
    counted = {} if found.rows is None else {"rows": subject.rows(found.rows)}
    return {"variant": f"{found.lacking}_", "dates": dates, **counted}


@further_values.register
def _(found: StaleData, subject: Subject, model: ModelResult) -> Placeholders:
    return {"variant": "early_" if found.early else ""}


@further_values.register
def _(found: TargetShift, subject: Subject, model: ModelResult) -> Placeholders:
    is_mean = found.label is None
    value, usual = subject.say.numbers.apart("quantity" if is_mean else "percent", [found.value, found.usual])
    variant, kind = "mean_" if is_mean else "", subject.kind(found.label)
    values = {"variant": variant, "kind": kind, "value": value, "usual": usual}
    return (
        values | {"variant": "growth_", "how": how_errors_grew(subject, found.growth)}
        if found.growth
        else values
    )
