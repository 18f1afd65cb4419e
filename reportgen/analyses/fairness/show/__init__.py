"""Each protected group beside its reference group."""

from dataclasses import replace

from reportgen.analyses.fairness.record import Grouping, ProtectedGroup
from reportgen.analyses.fairness.show.findings import (
    columns_name,
    disparity_sentence,
    group_label,
    quoted_group,
)
from reportgen.document.blocks import Block, Cell, Prose, Table, cells
from reportgen.document.text.headline import metric_cells
from reportgen.document.text.subject import Subject
from reportgen.document.view import Contribution

_MOST_ROWS, _MOST_CROSSED_ROWS = 24, 12

_RATIOS = ("impact_ratio", "unflagged_impact_ratio")


def fairness(subject: Subject) -> list[Block]:
    say, subject = subject.say, subject.at_rate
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
    reading = [
        say.sentences(
            say("fairness.ratios") if flags else "",
            say("fairness.calibration") if "observed_to_expected" in names else "",
            say("fairness.errors") if "bias" in names else "",
        ),
        say.sentences(say("fairness.impossible") if flags else "", say("fairness.limits")),
    ]
    first, *tables = (_table(subject, grouping) for grouping in groupings)
    first = replace(first, note=say.sentences(first.note, say("fairness.reading"), subject.weighting))
    return [first, *tables, Prose([text for text in reading if text], say("format.how_to_read"))]


def _metric_names(grouping: Grouping) -> list[str]:
    return list(dict.fromkeys(name for g in (grouping.reference, *grouping.others) for name in g.metrics))


def _title(subject: Subject, grouping: Grouping) -> str:
    differing = [group for group in grouping.others if group.differences]
    unclear = [group for group in grouping.others if group.unclear]
    key = "differs" if differing else "unclear" if unclear else "close"
    if not any(group.gaps for group in grouping.others):
        key = "untested"
    title = subject.say(
        f"fairness.{key}_title",
        column=columns_name(subject, grouping),
        groups=subject.say.listed((quoted_group(subject, grouping, g) for g in differing or unclear), 2),
        reference=quoted_group(subject, grouping, grouping.reference),
    )
    return subject.of_model(subject.model(grouping.model), title)


def _table(subject: Subject, grouping: Grouping) -> Table:
    say, most = subject.say, _MOST_ROWS if len(grouping.columns) == 1 else _MOST_CROSSED_ROWS
    every = [grouping.reference, *grouping.others]
    kept = sorted(grouping.others, key=lambda group: (not group.differences, -group.rows))[: most - 1]
    shown = [0, *(at for at, group in enumerate(every) if group in kept)]
    columns: dict[str, list[Cell]] = {}
    for name in _metric_names(grouping):
        values = metric_cells(subject, name, [group.metrics.get(name) for group in every], rivals=False)
        columns[_heading(subject, name)] = [
            replace(cell, text=f"▲\u00a0{cell.text}", style="number worse")
            if name in group.differences
            else cell
            for cell, group in zip(values, every, strict=True)
        ]
        for ratio in _RATIOS if name == "selection_rate" else ():
            ratios = [getattr(group, ratio) for group in every]
            columns[_heading(subject, ratio)] = metric_cells(subject, ratio, ratios, rivals=False)
    rows = [
        [
            _label(subject, grouping, every[at]),
            Cell(say.numbers.count(every[at].rows), style="number"),
            *(values[at] for values in columns.values()),
        ]
        for at in shown
    ]
    note = say.sentences(
        say("fairness.omitted", shown=len(shown), n=len(every)) if len(shown) < len(every) else "",
        say("fairness.left_out", rows=subject.rows(grouping.rows_left_out)) if grouping.rows_left_out else "",
    )
    head = [Cell(say("column.slice")), *cells(say("column.rows"), *columns, style="number")]
    return Table(_title(subject, grouping), head, rows, note, "groups")


def _heading(subject: Subject, name: str) -> str:
    key = f"fairness.column.{name}"
    return subject.say(key) if subject.say.has(key) else subject.say.metric(name)


def _label(subject: Subject, grouping: Grouping, group: ProtectedGroup) -> Cell:
    say, name = subject.say, group_label(subject, grouping, group)
    if group.too_small:
        return Cell(name, say("fairness.too_small"), "quiet")
    if group is grouping.reference:
        return Cell(name, say("fairness.reference"), "strong")
    if group.differences:
        return Cell(name, style="worse")
    return Cell(name, say("fairness.cannot_tell") if group.unclear else "")


SHOW = Contribution(
    sections={"fairness": fairness}, limits=lambda subject, model: [disparity_sentence(subject, model)]
)
