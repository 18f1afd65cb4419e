"""Where a model fails: a dot-and-interval chart per column, and a timeline for dates."""

import datetime
from dataclasses import replace

from reportgen.plots.style import series
from reportgen.rendering.blocks import Block, Cell, Figure, Pair, Prose, Table, cells, with_range_columns
from reportgen.rendering.headline import metric_cells
from reportgen.rendering.sections.charts import dot, metric_axis, ruler, strip, timeline
from reportgen.rendering.subject import Subject
from reportgen.rendering.wording import shorten
from reportgen.result.report import ModelResult, Slice, SliceColumn

_MOST_ROWS, _MOST_PERIODS, _MODELS_PER_TABLE = 24, 8, 3


def slices(subject: Subject) -> list[Block]:
    say, blocks = subject.say, list[Block]()
    for column in subject.result.slice_columns:
        for models in _alike(subject):
            dated = column.kind in ("day", "week", "month") and any(
                p.role == "value" for p in _parts(models[0], column)
            )
            if dated:
                reading = Prose([say("slices.timeline_reading")], say("format.how_to_read"))
                blocks.append(Pair([_timeline(subject, models, column), reading]))
            table = _table(subject, models, column, _MOST_PERIODS if dated else _MOST_ROWS)
            blocks.append(replace(table, title="") if dated else table)
    if blocks and isinstance(last := blocks[-1], Table):
        blocks[-1] = replace(last, note=say.sentences(last.note, say("slices.reading")))
    return blocks


def _alike(subject: Subject) -> list[list[ModelResult]]:
    """The models in groups that are judged on one metric and fit in one table."""
    groups: dict[str, list[ModelResult]] = {}
    for model in subject.result.models:
        groups.setdefault(model.skill_metric, []).append(model)
    return [
        group[i : i + _MODELS_PER_TABLE]
        for group in groups.values()
        for i in range(0, len(group), _MODELS_PER_TABLE)
    ]


def _parts(model: ModelResult, column: SliceColumn) -> list[Slice]:
    return [part for part in model.slices if part.column == column.column]


def _flags(
    subject: Subject, models: list[ModelResult], column: SliceColumn
) -> dict[tuple[str | None, str], str]:
    """The finding's code by model and slice value; a regression outranks a weakness."""
    names = [model.name for model in models]
    return {
        (finding.model, str(finding.evidence["slice"])): code
        for code in ("weak_slice", "slice_regression")
        for finding in subject.result.findings
        if finding.code == code and finding.model in names and finding.evidence["column"] == column.column
    }


def _title(subject: Subject, models: list[ModelResult], column: SliceColumn) -> str:
    say, parts, name = subject.say, _parts(models[0], column), shorten(column.column, 14)
    flagged = {value for _, value in _flags(subject, models, column)}
    if weak := [subject.slice_value(part) for part in parts if part.value in flagged]:
        return say("slices.weak_title", column=name, values=subject.quoted_list(weak))
    tested = any(part.versus_others for model in models for part in _parts(model, column))
    return say("slices.even_title" if tested else "slices.untested_title", column=name)


def _timeline(subject: Subject, models: list[ModelResult], column: SliceColumn) -> Figure:
    name = models[0].skill_metric
    runs = [
        (
            model,
            [
                (datetime.date.fromisoformat(p.value), p.metrics[name])
                for p in _parts(model, column)
                if p.role == "value"
            ],
        )
        for model in models
    ]
    note = subject.say(f"slices.timeline_{column.kind}", metric=subject.say.metric(name))
    return Figure(_title(subject, models, column), note, timeline(subject, name, runs, 125))


def _table(subject: Subject, models: list[ModelResult], column: SliceColumn, most: int) -> Table:
    say, name, flags = subject.say, models[0].skill_metric, _flags(subject, models, column)
    every = list(zip(*(_parts(model, column) for model in models), strict=True))
    flagged = {value for _, value in flags}
    kept = sorted(
        range(len(every)), key=lambda i: (every[i][0].value not in flagged, every[i][0].role == "value", -i)
    )
    shown = [every[i] for i in sorted(kept[:most])]
    overall = models[0].metrics[name].value
    judged = [parts for parts in shown if not parts[0].too_small] or shown
    values = (part.metrics[name].value for parts in shown for part in parts)
    axis = metric_axis(
        subject, name, (part.metrics[name] for parts in judged for part in parts), overall, *values
    )
    pens = [series([m.name for m in subject.result.models].index(model.name)) for model in models]
    head, columns = _columns(subject, models, shown, [pen.colour for pen in pens])
    rows = []
    for parts, *row in zip(shown, *columns, strict=True):
        first = parts[0]
        found = sorted({flags[key] for model in models if (key := (model.name, first.value)) in flags})
        remark = say(f"slices.{found[0]}") if found else say("slices.too_small") * first.too_small
        label = Cell(
            shorten(subject.slice_value(first), 26), remark, "worse" if found else "quiet" * first.too_small
        )
        dots = [
            dot(part.metrics[name], pen.colour, part.too_small) for part, pen in zip(parts, pens, strict=True)
        ]
        told = say.listed(cell.text for cell in row[-len(models) :])
        rows.append([label, *row, strip(subject, axis, dots, overall, told)])
    whole = say.show(name, models[0].metrics[name]).value
    whole = say("format.aside", text=whole, aside=shorten(models[0].name, 9)) if subject.several else whole
    omitted = say("slices.omitted", shown=len(shown), n=len(every)) * (len(shown) < len(every))
    note = say.sentences(say("slices.note", metric=say.metric_inline(name), overall=whole), omitted)
    head = [Cell(shorten(column.column, 20)), *head, ruler(subject, axis)]
    return with_range_columns(
        Table(_title(subject, models, column), head, rows, note, "inline"), say("column.range")
    )


def _columns(
    subject: Subject, models: list[ModelResult], shown: list[tuple[Slice, ...]], colours: list[str]
) -> tuple[list[Cell], list[list[Cell]]]:
    """The headers and columns of numbers, ending with each model's skill metric."""
    say, name, firsts = subject.say, models[0].skill_metric, [parts[0] for parts in shown]
    head = cells(say("column.rows"), style="number")
    columns = [cells(*(say.numbers.count(part.rows) for part in firsts), style="number")]
    if subject.result.task == "binary":
        head.append(Cell(say("column.positives"), style="number"))
        columns.append(cells(*(say.numbers.count(part.positives or 0) for part in firsts), style="number"))
    if not subject.several:
        for other in [n for n in models[0].headline if n != name and n in firsts[0].metrics][:2]:
            head.append(Cell(say.metric(other), style="number"))
            found = metric_cells(subject, other, [part.metrics.get(other) for part in firsts], rivals=False)
            columns.append(cells(*(cell.text for cell in found), style="number"))
    for index, model in enumerate(models):
        title = f"● {shorten(model.name, 9)}" if subject.several else say.metric(name)
        head.append(Cell(title, style="number", ink=colours[index]))
        columns.append(
            metric_cells(subject, name, [parts[index].metrics[name] for parts in shown], rivals=False)
        )
    return head, columns
