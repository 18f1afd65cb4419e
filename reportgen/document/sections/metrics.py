"""Every metric, with its range, its baseline and what it means."""

from dataclasses import replace
from itertools import compress

from reportgen.document.blocks import Block, Cell, Table, cells, with_range_columns
from reportgen.document.sections.charts import dot, ruler, share_axis, strip
from reportgen.document.text.headline import caveat, metric_cells, shared_baseline
from reportgen.document.text.subject import Subject
from reportgen.records.evidence.models import NoSkill
from reportgen.result import ModelResult

_MODELS_PER_TABLE = 6
_MODELS_BESIDE_MEANINGS = 2


def metrics(subject: Subject) -> list[Block]:
    models, names = subject.result.models, subject.metric_names
    if not subject.several and subject.is_moved(subject.focus):
        if not subject.in_full("metrics"):
            return [_without_empty_columns(_beside_today(subject, names))]
        pair = ((subject.focus, "advice.name"), (subject.today.focus, "today.name"))
        both = [model.model_copy(update={"name": subject.say(key)}) for model, key in pair]
        return [_side_by_side(subject, both, names)]
    starts = range(0, len(models), _MODELS_PER_TABLE)
    tables = [_table(subject, models[start : start + _MODELS_PER_TABLE], names) for start in starts]
    return [_without_empty_columns(table) for table in tables]


def _beside_today(subject: Subject, names: list[str]) -> Table:
    """The advised setting, with today's values beside it."""
    say, model, today = subject.say, subject.focus, subject.today.focus
    table, rows = _one_model(subject, model, names), []
    for name, row in zip(names, table.rows, strict=True):
        advised, current = say.show_all(name, [model.metrics[name], today.metrics[name]])
        value, span = replace(row[1], text=advised.value), replace(row[2], text=advised.range)
        rows.append([row[0], value, span, Cell(current.value, style="number"), *row[3:]])
    titles = cells(say("advice.name"), say("column.range"), say("today.name"), style="number")
    head = [table.head[0], *titles, *table.head[3:]]
    return replace(table, head=head, rows=rows)


def _without_empty_columns(table: Table) -> Table:
    kept = [any(cell.text or cell.note for cell in column) for column in zip(*table.rows, strict=True)]
    head, *rows = ([*compress(row, kept)] for row in (table.head, *table.rows))
    return replace(table, head=head, rows=rows)


def chosen_metrics(subject: Subject, names: list[str]) -> list[Block]:
    """The same tables for a few metrics, without the footnote."""
    models = [model for model in subject.models if model.metrics.keys() & names][:_MODELS_PER_TABLE]
    names = [name for name in names if any(name in model.metrics for model in models)]
    return [replace(_table(subject, models, names), note="")]


def _table(subject: Subject, models: list[ModelResult], names: list[str]) -> Table:
    return _side_by_side(subject, models, names) if subject.several else _one_model(subject, models[0], names)


def _name(subject: Subject, models: list[ModelResult], name: str) -> Cell:
    warning = next(filter(None, (caveat(subject, model, name) for model in models)), "")
    return Cell(subject.say.metric(name), warning and f"▲\u00a0{warning}", warning and "caveat")


def _one_model(subject: Subject, model: ModelResult, names: list[str]) -> Table:
    say, rows = subject.say, []
    for name in names:
        shown = say.show(name, model.metrics[name])
        rows.append(
            [
                _name(subject, [model], name),
                Cell(shown.value, style="number strong"),
                Cell(shown.range, shown.remark, "number"),
                Cell(shown.baseline, style="number quiet"),
                Cell(say(f"metric.{name}.meaning"), style="meaning"),
            ]
        )
    numbers = cells(say("column.value"), say("column.range"), say("column.baseline"), style="number")
    head = [Cell(say("column.metric")), *numbers, Cell(say("column.meaning"), style="meaning")]
    return Table("", head, rows, _footnote(subject, [model]), "metrics")


def _side_by_side(subject: Subject, models: list[ModelResult], names: list[str]) -> Table:
    say, explained = subject.say, len(models) <= _MODELS_BESIDE_MEANINGS
    rows = []
    for name in names:
        values = [model.metrics.get(name) for model in models]
        baseline = shared_baseline(subject, name, models)
        row = [
            _name(subject, models, name),
            *metric_cells(subject, name, values),
            Cell(baseline, style="number quiet"),
        ]
        rows.append(row + (cells(say(f"metric.{name}.meaning"), style="meaning") if explained else []))
    head = [
        Cell(say("column.metric")),
        *cells(*(subject.name(model.name) for model in models), style="number name"),
        Cell(say("column.baseline"), style="number"),
        *(cells(say("column.meaning"), style="meaning") if explained else []),
    ]
    table = Table("", head, rows, _footnote(subject, models), "metrics")
    if explained:
        return with_range_columns(table, say("column.range"))
    return replace(table, note=say.sentences(say("metrics.ranges_beside"), table.note))


def _footnote(subject: Subject, models: list[ModelResult]) -> str:
    say = subject.say
    every = [metric for model in models for metric in model.metrics.values()]
    notes = [subject.by_task("baselines")]
    if any(metric.caveat for metric in every):
        notes.append(say("metrics.imbalance"))
    if any(metric.rough for metric in every):
        notes.append(say("metrics.rough"))
    notes += [subject.of_model(m, say("metrics.clipped", n=m.clipped_rows)) for m in models if m.clipped_rows]
    return say.sentences(*notes)


def against_baseline(subject: Subject, model: ModelResult) -> Table:
    """Page 1's picture for a model that has no curve."""
    say, axis, rows = subject.say, share_axis(subject, "recall"), []
    for name in ("recall", "precision", "specificity", "balanced_accuracy", "accuracy"):
        metric = model.metrics[name]
        shown = say.show(name, metric)
        chart = strip(subject, axis, [dot(metric)], metric.baseline, shown.range or shown.value)
        rows.append([Cell(say.metric(name)), Cell(shown.value, style="number"), chart])
    title = say("metrics.no_better" if subject.finding(NoSkill, model) else "metrics.against_baseline")
    head = [Cell(say("column.metric")), Cell(say("column.value"), style="number"), ruler(subject, axis)]
    return Table(title, head, rows, say("metrics.strips_note"), "picture")
