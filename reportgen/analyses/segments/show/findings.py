"""Segments in words."""

from collections.abc import Sequence

from reportgen.analyses.segments.record import Among, Between, Condition, Segment, WeakSegment
from reportgen.document.findings import Placeholders, further_values
from reportgen.document.text.subject import Subject
from reportgen.result import ModelResult


def conditions_in_words(subject: Subject, conditions: Sequence[Condition]) -> str:
    """ "region is “east” and age is 65 or more"."""
    return subject.say("segments.and").join(_condition(subject, condition) for condition in conditions)


def _condition(subject: Subject, condition: Condition) -> str:
    say, column = subject.say, subject.column(condition.column)
    if isinstance(condition, Among):
        values = say("segments.or").join(map(subject.quoted, condition.values))
        return say("segments.among", column=column, values=values)
    if not isinstance(condition, Between):
        return say("segments.missing", column=column)
    ends = {
        name: _edge(subject, end) for name in ("low", "high") if (end := getattr(condition, name)) is not None
    }
    return say(f"segments.{'_'.join(ends)}", column=column, **ends)


def _edge(subject: Subject, value: float) -> str:
    """With all its digits, since a reader may filter by it. A year has no separator."""
    numbers = subject.say.numbers
    exact = numbers.exact(value)
    if "e" in exact or abs(value) < 10_000:
        return exact.replace("-", "−")
    return numbers.fixed(value, len(exact.partition(".")[2]))


def segment_of(model: ModelResult, found: WeakSegment) -> Segment:
    return next(
        s for s in model.segments if (s.conditions, s.reference) == (found.conditions, found.reference)
    )


def burden(subject: Subject, segment: Segment) -> str:
    """A sentence on its share of the harm."""
    say, numbers = subject.say, subject.say.numbers
    if segment.burden is None:
        return ""
    shares = {"share": numbers.share(segment.share), "burden": numbers.share(segment.burden.share)}
    return say(f"segments.burden.{segment.burden.kind}", **shares)


def segment_limit(subject: Subject, model: ModelResult) -> str:
    """For the verdict, which must not praise a model, or advise it, without this."""
    found = subject.finding(WeakSegment, model)
    if found is None:
        return ""
    where, who = conditions_in_words(subject, found.conditions), subject.quoted(model.name)
    if found.reference:
        return subject.say(
            "segments.verdict_loses", who=who, reference=subject.quoted(found.reference), where=where
        )
    return subject.say(f"segments.verdict_{'named' if subject.several else 'weak'}", who=who, where=where)


_VARIANTS = {"recall": "recall_", "false_positive_rate": "alarms_", "accuracy": "wrong_"}


@further_values.register
def _(found: WeakSegment, subject: Subject, model: ModelResult) -> Placeholders:
    say, segment, name = subject.say, segment_of(model, found), found.metric
    ours, theirs = say.show_all(name, [segment.metrics[name], segment.others[name]])
    # Where positives are rare, a weak segment may hold less than its share of the mistakes.
    heavy = segment.burden and segment.burden.share >= 1.25 * segment.share
    return {
        "variant": "loses_" if found.reference else _VARIANTS.get(name, ""),
        "where": conditions_in_words(subject, found.conditions),
        "metric": say.metric_inline(name),
        "rows": subject.rows(found.rows),
        "value": say.with_range(ours),
        "other": theirs.value,
        "burden": burden(subject, segment) + say("format.between_sentences") if heavy else "",
    }
