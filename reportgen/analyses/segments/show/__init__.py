"""The segments that the search confirmed, what it could have missed, and the list of the worst mistakes."""

from collections.abc import Iterator

from reportgen.analyses.segments.record import Segment, SegmentSearch
from reportgen.analyses.segments.show.findings import burden, conditions_in_words, segment_limit
from reportgen.analyses.slices.record import WeakSlice
from reportgen.document.blocks import Block, Cell, Facts, Prose, Table, cells
from reportgen.document.sections.charts import dot, metric_axis, ruler, strip
from reportgen.document.text.headline import metric_cells
from reportgen.document.text.subject import Subject
from reportgen.document.text.wording import shorten
from reportgen.document.view import Contribution
from reportgen.result import ModelResult

_MOST_TABLES, _MOST_NAMES, _MOST_METRICS = 9, 12, 4


def segments(subject: Subject) -> list[Block]:
    say, search = subject.say, subject.result.segment_search
    if search is None:
        return []
    found = [(model, segment) for model in subject.models for segment in model.segments]
    blocks: list[Block] = [_table(subject, *each) for each in found[:_MOST_TABLES]]
    if omitted := len(found[_MOST_TABLES:]):
        blocks.append(Prose([say("segments.omitted", n=omitted)]))
    return [*blocks, Facts([(say(f"segments.title.{key}"), text) for key, text in _facts(subject, search)])]


def _table(subject: Subject, model: ModelResult, segment: Segment) -> Table:
    say, name, check = subject.say, segment.metric, segment.confirmation
    pair = (segment.metrics, segment.others)
    # A total, such as the cost, says nothing beside that of many more rows.
    beside = [n for n in model.headline if n != name and say.unit(n) != "money" and n in segment.others]
    columns = {
        own: metric_cells(subject, own, [metrics[own] for metrics in pair], rivals=own == name)
        for own in (*beside[: _MOST_METRICS - 1], name)
    }
    axis = metric_axis(subject, name, [metrics[name] for metrics in pair])
    if segment.reference:
        labels = [subject.name(own) for own in (model.name, segment.reference)]
    else:
        labels = [say("segments.these"), say("segments.in_none" if model.segments[1:] else "segments.others")]
    sizes = (segment.rows, segment.other_rows)
    rows = [
        [
            Cell(label, style=style),
            Cell(say.numbers.count(size), style="number"),
            *values,
            strip(subject, axis, [dot(metrics[name])], None, values[-1].text),
        ]
        for label, style, size, metrics, *values in zip(
            labels, ("worse", ""), sizes, pair, *columns.values(), strict=True
        )
    ]
    titles = cells(say("column.rows"), *map(say.metric, columns), style="number")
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
    title = say(
        "segments.loses_title" if segment.reference else "segments.weak_title",
        where=conditions_in_words(subject, segment.conditions),
        reference=subject.quoted(segment.reference or ""),
    )
    at = (
        "" if model.threshold is None else say("segments.today", threshold=say.numbers.exact(model.threshold))
    )
    note = say.sentences(burden(subject, segment), at, without, confirmed)
    head = [Cell(say("column.model" if segment.reference else "column.slice")), *titles, ruler(subject, axis)]
    return Table(subject.of_model(model, title), head, rows, note, "slices")


def _facts(subject: Subject, search: SegmentSearch) -> Iterator[tuple[str, str]]:
    say, models = subject.say, subject.result.models
    found = any(model.segments for model in models)
    if not search.searched_rows:
        yield "outcome", say("segments.too_few" if search.features else "segments.no_features")
    else:
        yield (
            "limits" if found else "outcome",
            say.sentences("" if found else say("segments.none"), _limit(subject, search)),
        )
        counts = {
            "searched": subject.rows(search.searched_rows),
            "confirming": subject.rows(search.confirming_rows),
        }
        together = say("segments.assumed_clusters") if search.assumed_clusters else ""
        against = say("segments.against_reference") if subject.several else ""
        yield (
            "method",
            say.sentences(
                say("segments.method", **counts), together, against, say("segments.caution") if found else ""
            ),
        )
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


def _limit(subject: Subject, search: SegmentSearch) -> str:
    """How large a segment could have been missed, for the model in which that is largest."""
    say, result = subject.say, subject.result
    if len(search.findable) < len(result.models):
        return say("segments.any_size")
    share = float(f"{max(search.findable.values()):.2g}")
    rows = subject.rows(round(float(f"{share * result.rows:.2g}")))
    fault = say("segments.guessing" if result.classes else "segments.worse_by_half")
    return say("segments.could_miss", share=say.numbers.share(share), rows=rows, fault=fault)


def _limits(subject: Subject, model: ModelResult) -> list[str]:
    """The verdict names one weak group, and a slice comes first."""
    return (
        [] if subject.finding(WeakSlice, model) and not subject.decisions else [segment_limit(subject, model)]
    )


SHOW = Contribution(sections={"segments": segments}, limits=_limits)
