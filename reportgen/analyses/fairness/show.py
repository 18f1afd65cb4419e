"""Each protected group beside its reference group, and a disparity in words."""

from dataclasses import replace
from typing import get_args

from reportgen.analyses.fairness.record import CROSSED, Disparity, Grouping, ProtectedGroup, Ratio
from reportgen.analyses.slices.record import WeakSlice
from reportgen.document.blocks import Block, Cell, Table
from reportgen.document.findings import Placeholders, further_values
from reportgen.document.sections.tables import (
    Column,
    how_to_read,
    metric_column,
    omitted,
    rows_column,
    table_of,
)
from reportgen.document.text.subject import Subject
from reportgen.document.view import Contribution
from reportgen.result import ModelResult

_MOST_ROWS, _MOST_CROSSED_ROWS = 24, 12


def fairness(subject: Subject) -> list[Block]:
    say = subject.say
    groupings = [
        grouping
        for model in subject.leading
        for grouping in subject.result.fairness
        if grouping.model == model.name
    ]
    if not groupings:
        return []
    names = {name for grouping in groupings for name in _metric_names(grouping)}
    flags = "selection_rate" in names
    # The first releases divided by the reference group, which then has no ratio of its own.
    of_highest = any(group.impacts for grouping in groupings for group in grouping.groups)
    ratios = say("fairness.ratios", rate=say("fairness.highest" if of_highest else "fairness.of_reference"))
    reading = [
        say.sentences(
            ratios if flags else "",
            say("fairness.calibration") if "observed_to_expected" in names else "",
            say("fairness.errors") if "bias" in names else "",
        ),
        say.sentences(say("fairness.impossible") if flags else "", say("fairness.limits")),
    ]
    first, *tables = (_table(subject, grouping) for grouping in groupings)
    first = replace(first, note=say.sentences(first.note, say("fairness.reading"), subject.weighting))
    return [first, *tables, how_to_read(subject, *reading)]


def _metric_names(grouping: Grouping) -> list[str]:
    return list(dict.fromkeys(name for g in (grouping.reference, *grouping.others) for name in g.metrics))


def _title(subject: Subject, grouping: Grouping) -> str:
    differing = [group for group in grouping.others if group.differences]
    unclear = [group for group in grouping.others if group.unclear]
    key = "unclear" if unclear else "close"
    if differing:
        key = "differs"
    elif differing := [group for group in grouping.groups if group.adverse]:
        key = "adverse"
    elif not any(group.gaps for group in grouping.others):
        key = "untested"
    title = subject.say(
        f"fairness.{key}_title",
        column=_columns_name(subject, grouping),
        groups=subject.say.listed((_quoted(subject, grouping, g) for g in differing or unclear), 2),
        reference=_quoted(subject, grouping, grouping.reference),
    )
    return subject.of_model(subject.model(grouping.model), title)


def _table(subject: Subject, grouping: Grouping) -> Table:
    say, most = subject.say, _MOST_ROWS if len(grouping.columns) == 1 else _MOST_CROSSED_ROWS
    every = [grouping.reference, *grouping.others]
    kept = sorted(grouping.others, key=lambda group: (not _differs(group), -group.rows))[: most - 1]
    columns = [
        [Cell(say("column.slice")), *(_label(subject, grouping, group) for group in every)],
        rows_column(subject, (group.rows for group in every)),
    ]
    for name in _metric_names(grouping):
        column = metric_column(subject, name, [g.metrics.get(name) for g in every], _heading(subject, name))
        for at, group in enumerate(every, 1):
            if name in group.differences:
                column[at] = _marked(column[at])
        columns.append(column)
        if name == "selection_rate":
            columns += [_ratios(subject, ratio, every) for ratio in get_args(Ratio)]
    note = say.sentences(
        omitted(subject, "fairness.omitted", 1 + len(kept), len(every)),
        say("fairness.left_out", rows=subject.rows(grouping.rows_left_out)) if grouping.rows_left_out else "",
    )
    # The digits are chosen on all the groups, so that the finding's are the table's.
    table = table_of(_title(subject, grouping), columns, note, "groups")
    rows = zip(every, table.rows, strict=True)
    return replace(table, rows=[row for group, row in rows if group in (grouping.reference, *kept)])


def _differs(group: ProtectedGroup) -> bool:
    return bool(group.differences or group.adverse)


def _marked(cell: Cell) -> Cell:
    return replace(cell, text=f"▲\u00a0{cell.text}", style="number worse")


def _ratios(subject: Subject, ratio: Ratio, groups: list[ProtectedGroup]) -> Column:
    values = [getattr(group, ratio) for group in groups]
    heading, *cells = metric_column(subject, ratio, values, _heading(subject, ratio))
    marked = (
        _marked(cell) if ratio in group.adverse else cell for cell, group in zip(cells, groups, strict=True)
    )
    return [heading, *marked]


def _heading(subject: Subject, name: str) -> str:
    key = f"fairness.column.{name}"
    return subject.say(key) if subject.say.has(key) else subject.say.metric(name)


def _label(subject: Subject, grouping: Grouping, group: ProtectedGroup) -> Cell:
    say, name = subject.say, _group_name(subject, grouping, group)
    if group.too_small:
        return Cell(name, say("fairness.too_small"), "quiet")
    if group is grouping.reference:
        return Cell(name, say("fairness.reference"), "strong")
    if _differs(group):
        return Cell(name, style="worse")
    return Cell(name, say("fairness.cannot_tell") if group.unclear else "")


def _group_name(subject: Subject, grouping: Grouping, group: ProtectedGroup) -> str:
    """ "single × < 27"."""
    parts = (subject.slice(*place) for place in zip(grouping.columns, group.values, strict=True))
    return CROSSED.join(subject.name(subject.slice_value(part)) for part in parts)


def _quoted(subject: Subject, grouping: Grouping, group: ProtectedGroup) -> str:
    return subject.say("format.quoted", text=_group_name(subject, grouping, group))


def _columns_name(subject: Subject, grouping: Grouping) -> str:
    return subject.say.listed(map(subject.column, grouping.columns))


def _grouping_of(subject: Subject, model: ModelResult, disparity: Disparity) -> Grouping:
    place = model.name, disparity.column
    return next(each for each in subject.result.fairness if (each.model, CROSSED.join(each.columns)) == place)


@further_values.register
def _(disparity: Disparity, subject: Subject, model: ModelResult) -> Placeholders:
    say, grouping = subject.say, _grouping_of(subject, model, disparity)
    group, rival = grouping.group(disparity.slice), grouping.group(disparity.reference)
    value, other = _both(subject, disparity.metric, grouping, disparity)
    metrics = group.differences if rival is grouping.reference else {}
    topics = [_topic(subject, name) for name in metrics if name != disparity.metric]
    others = [
        _quoted(subject, grouping, g) for g in grouping.others if _differs(g) and g not in (group, rival)
    ]
    quoted = _quoted(subject, grouping, group)
    is_adverse = disparity.metric == "selection_rate" and group.adverse
    return {
        "variant": f"{disparity.metric}_" if say.has(f"finding.disparity.{disparity.metric}_title") else "",
        "slice": say("format.slice", column=_columns_name(subject, grouping), value=quoted),
        "reference": _quoted(subject, grouping, rival),
        "metric": say.metric_inline(disparity.metric),
        "first_model": subject.quoted(subject.result.models[0].name),
        "topic": _topic(subject, disparity.metric),
        "kind": subject.positive,
        "negative": subject.negative if subject.result.positive is not None else "",
        "value": value,
        "other": other,
        "more": say.sentences(
            say(f"finding.disparity.{next(iter(group.adverse))}") if is_adverse else "",
            _cause(subject, model, disparity, grouping),
            say("finding.disparity.also_metrics", topics=say.listed(topics)) if topics else "",
            say("finding.disparity.also_groups", groups=say.listed(others, 2)) if others else "",
            say("finding.disparity.action"),
        ),
    }


def _both(subject: Subject, name: str, grouping: Grouping, disparity: Disparity) -> list[str]:
    """The two groups' values, as the section's table prints them."""
    groups = [each for each in grouping.groups if name in each.metrics]
    shown = subject.say.show_all(name, [each.metrics[name] for each in groups], rivals=False)
    pair = [grouping.group(disparity.slice), grouping.group(disparity.reference)]
    ours, theirs = (shown[groups.index(group)].value for group in pair)
    if ours != theirs:
        return [ours, theirs]
    return subject.say.values(name, *(group.metrics[name].defined for group in pair))


def _topic(subject: Subject, name: str) -> str:
    key = f"fairness.topic.{name}"
    return subject.say(key) if subject.say.has(key) else subject.say.metric_inline(name)


def _cause(subject: Subject, model: ModelResult, disparity: Disparity, grouping: Grouping) -> str:
    if disparity.follows_base_rate is None:
        return ""
    beyond = any(
        isinstance(weak, WeakSlice) and finding.model == model.name and disparity.explains(weak, model)
        for finding, weak in subject.evidence
    )
    key = "unexplained"
    if disparity.follows_base_rate:
        key = "not_wholly" if beyond else "partly"
    value, other = _both(subject, "base_rate", grouping, disparity)
    return subject.say(f"finding.disparity.{key}", kind=subject.positive, value=value, other=other)


def _weakness(subject: Subject, model: ModelResult) -> str:
    columns = dict.fromkeys(
        subject.column(column)
        for finding, disparity in subject.evidence
        if isinstance(disparity, Disparity) and disparity.leads and finding.model == model.name
        for column in _grouping_of(subject, model, disparity).columns
    )
    return subject.say("fairness.verdict", columns=subject.say.listed(columns)) if columns else ""


SHOW = Contribution(sections={"fairness": fairness}, weakness=_weakness)
