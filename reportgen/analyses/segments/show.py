"""The segments that the search confirmed, what it could have missed, and a weak segment in words."""

from collections.abc import Iterator, Sequence

from reportgen.analyses.segments.record import Among, Between, Condition, Segment, SegmentSearch, WeakSegment
from reportgen.document.blocks import Block, Cell, Facts, Prose, Table
from reportgen.document.findings import Placeholders, further_values
from reportgen.document.sections.charts import dot, metric_axis, ruler, strip
from reportgen.document.sections.tables import (
    metric_column,
    rows_column,
    table_of,
)
from reportgen.document.text.headline import metric_cells
from reportgen.document.text.subject import Subject
from reportgen.document.text.wording import shorten
from reportgen.document.view import Contribution
from reportgen.result import ModelResult

_VARIANTS = {"recall": "recall_", "false_positive_rate": "alarms_", "accuracy": "wrong_"}
_MOST_TABLES, _MOST_NAMES, _MOST_METRICS = 9, 12, 4


def segments(subject: Subject) -> list[Block]:
    say, search = subject.say, subject.result.segment_search
    if search is None:
        return []
    confirmed = [(model, segment) for model in subject.models for segment in model.segments]
    blocks: list[Block] = [_table(subject, *pair) for pair in confirmed[:_MOST_TABLES]]
    if hidden := len(confirmed[_MOST_TABLES:]):
        blocks.append(Prose([say("segments.omitted", n=hidden)]))
    return [*blocks, Facts([(say(f"segments.title.{key}"), text) for key, text in _facts(subject, search)])]


def _table(subject: Subject, model: ModelResult, segment: Segment) -> Table:
    say, name, check = subject.say, segment.metric, segment.confirmation
    pair = (segment.metrics, segment.others)
    # A total, such as the cost, says nothing beside that of many more rows.
    beside = [n for n in model.headline if n != name and say.unit(n) != "money" and n in segment.others]
    axis = metric_axis(subject, name, [metrics[name] for metrics in pair])
    where = conditions_in_words(subject, segment.conditions)
    if segment.reference:
        title = say("segments.loses_title", where=where, reference=subject.quoted(segment.reference))
        heading, these, others = (
            say("column.model"),
            subject.name(model.name),
            subject.name(segment.reference),
        )
    else:
        title = say("segments.weak_title", where=where)
        heading, these = say("column.slice"), say("segments.these")
        others = say("segments.in_none" if len(model.segments) > 1 else "segments.others")
    values = metric_cells(subject, name, [metrics[name] for metrics in pair])
    strips = (strip(subject, axis, [dot(m[name])], None, v.text) for m, v in zip(pair, values, strict=True))
    columns = [
        [Cell(heading), Cell(these, style="worse"), Cell(others)],
        rows_column(subject, (segment.rows, segment.other_rows)),
        *(metric_column(subject, n, [metrics[n] for metrics in pair]) for n in beside[: _MOST_METRICS - 1]),
        [Cell(say.metric(name), style="number"), *values],
        [ruler(subject, axis), *strips],
    ]
    ours, theirs = say.show_all(name, [check.value, check.other])
    confirmed = say(
        "segments.confirmed",
        rows=subject.rows(check.rows),
        metric=say.metric_inline(name),
        value=say.with_range(ours),
        other=theirs.value,
    )
    baseline = say.show(name, segment.metrics[name]).baseline
    without = baseline and say("segments.baseline", metric=say.metric_inline(name), baseline=baseline)
    at = ""
    if model.threshold is not None:
        at = say("segments.threshold", threshold=say.numbers.exact(model.threshold))
    note = say.sentences(_burden(subject, segment), at, without, confirmed)
    return table_of(subject.of_model(model, title), columns, note, "slices")


def _facts(subject: Subject, search: SegmentSearch) -> Iterator[tuple[str, str]]:
    say, confirmed = subject.say, any(model.segments for model in subject.result.models)
    if not search.searched_rows:
        yield "outcome", say("segments.too_few" if search.features else "segments.no_features")
    else:
        if confirmed:
            yield "limits", _could_miss(subject, search)
        else:
            yield "outcome", say.sentences(say("segments.none"), _could_miss(subject, search))
        searched, confirming = subject.rows(search.searched_rows), subject.rows(search.confirming_rows)
        method = say.sentences(
            say("segments.method", searched=searched, confirming=confirming),
            say("segments.against_reference") if subject.several else "",
            say("segments.caution") if confirmed else "",
        )
        yield "method", method
        yield "features", say.listed(map(subject.column, search.features), _MOST_NAMES)
    by_reason: dict[str, list[str]] = {}
    for name, reason in search.skipped.items():
        by_reason.setdefault(reason, []).append(shorten(name, 30))
    skipped = [
        say("format.aside", text=say.listed(names, _MOST_NAMES), aside=say(f"segments.skipped.{reason}"))
        for reason, names in by_reason.items()
    ]
    if skipped:
        yield "skipped", say("format.between_items").join(skipped)


def _could_miss(subject: Subject, search: SegmentSearch) -> str:
    """How large a segment could have been missed, for the model in which that is largest."""
    say, result = subject.say, subject.result
    if len(search.findable) < len(result.models):
        return say("segments.any_size")
    share = float(f"{max(search.findable.values()):.2g}")
    rows = subject.rows(round(float(f"{share * result.rows:.2g}")))
    fault = say("segments.guessing" if result.classes else "segments.worse_by_half")
    return say("segments.could_miss", share=say.numbers.share(share), rows=rows, fault=fault)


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


def _burden(subject: Subject, segment: Segment) -> str:
    """A sentence on its share of the harm."""
    say, numbers = subject.say, subject.say.numbers
    if segment.burden is None:
        return ""
    shares = {"share": numbers.share(segment.share), "burden": numbers.share(segment.burden.share)}
    return say(f"segments.burden.{segment.burden.kind}", **shares)


@further_values.register
def _(weak: WeakSegment, subject: Subject, model: ModelResult) -> Placeholders:
    say, name, place = subject.say, weak.metric, (weak.conditions, weak.reference)
    segment = next(s for s in model.segments if (s.conditions, s.reference) == place)
    ours, theirs = say.show_all(name, [segment.metrics[name], segment.others[name]])
    # Where positives are rare, a weak segment may hold less than its share of the mistakes.
    heavy = segment.burden and segment.burden.share >= 1.25 * segment.share
    return {
        "variant": "loses_" if weak.reference else _VARIANTS.get(name, ""),
        "where": conditions_in_words(subject, weak.conditions),
        "metric": say.metric_inline(name),
        "rows": subject.rows(weak.rows),
        "value": say.with_range(ours),
        "other": theirs.value,
        "burden": _burden(subject, segment) + say("format.between_sentences") if heavy else "",
    }


def _weakness(subject: Subject, model: ModelResult) -> str:
    weak = subject.finding(WeakSegment, model)
    if weak is None:
        return ""
    key = "segments.verdict_loses" if weak.reference else "segments.verdict_weak"
    return subject.say(
        key,
        reference=subject.quoted(weak.reference or ""),
        where=conditions_in_words(subject, weak.conditions),
    )


SHOW = Contribution(sections={"segments": segments}, weakness=_weakness)
