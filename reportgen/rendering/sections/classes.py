"""A multiclass model, class by class."""

from reportgen.plots.lines import Line, line_chart
from reportgen.plots.style import CONTEXT, series
from reportgen.rendering.blocks import Block, Cell, Figure, Pair, Prose, Table, cells, paired
from reportgen.rendering.headline import metric_cells
from reportgen.rendering.sections.charts import diagonal, dot, ruler, share_axis, strip
from reportgen.rendering.subject import Subject
from reportgen.rendering.wording import shorten
from reportgen.result.classification import ClassResult
from reportgen.result.report import ModelResult

_MOST_ROWS, _MOST_IN_CHART, _MOST_NAMED_CURVES = 30, 8, 4


def classes(subject: Subject) -> list[Block]:
    models = [model for model in subject.result.models if model.per_class]
    tables: list[Block] = [_table(subject, model) for model in models]
    curves: list[Block] = [_curves(subject, model) for model in models if any(c.roc for c in model.per_class)]
    if len(curves) == 1:
        return [
            *tables,
            Pair([*curves, Prose([subject.say("classes.reading")], subject.say("format.how_to_read"))]),
        ]
    return tables + paired(curves)


def _weakest(model: ModelResult, metric: str) -> list[ClassResult]:
    return sorted(model.per_class, key=lambda c: c.metrics[metric].value or 0)


def _chosen(model: ModelResult, metric: str, most: int) -> list[ClassResult]:
    """The most frequent classes and the weakest, in the order of frequency."""
    labels = [c.label for c in (*model.per_class[: most // 2], *_weakest(model, metric))]
    kept = set(list(dict.fromkeys(labels))[:most])
    return [c for c in model.per_class if c.label in kept]


def _omitted(subject: Subject, model: ModelResult, shown: list[ClassResult]) -> str:
    return subject.say("classes.omitted", shown=len(shown), n=len(model.per_class)) * (
        len(shown) < len(model.per_class)
    )


def _table(subject: Subject, model: ModelResult) -> Table:
    say, shown = subject.say, _chosen(model, "f1", _MOST_ROWS)
    names = list(shown[0].metrics)
    columns = [
        metric_cells(subject, name, [c.metrics.get(name) for c in shown], rivals=False) for name in names
    ]
    rows = [
        [Cell(shorten(subject.label(c.label), 32)), Cell(say.numbers.count(c.rows), style="number"), *values]
        for c, *values in zip(shown, *columns, strict=True)
    ]
    head = [Cell(say("column.class")), *cells(say("column.rows"), *map(say.metric, names), style="number")]
    weakest = _weakest(model, "f1")[0]
    title = say(
        "classes.lowest_f1",
        kind=subject.kind(weakest.label),
        value=say.show("f1", weakest.metrics["f1"]).value,
    )
    note = say.sentences(say("metrics.ranges_beside"), _omitted(subject, model, shown))
    return Table(subject.of_model(model, title), head, rows, note, "inline long")


def recall_chart(subject: Subject, model: ModelResult) -> Table:
    say, axis, shown = subject.say, share_axis(subject, "recall"), _chosen(model, "recall", _MOST_IN_CHART)
    values = metric_cells(subject, "recall", [c.metrics["recall"] for c in shown], rivals=False)
    rows = [
        [
            Cell(shorten(subject.label(c.label), 8)),
            Cell(value.text, style="number"),
            strip(subject, axis, [dot(c.metrics["recall"])], None, value.note),
        ]
        for c, value in zip(shown, values, strict=True)
    ]
    ends = [c.metrics["recall"].value or 0 for c in model.per_class]
    low, high = say.values("recall", min(ends), max(ends))
    title = (
        say("classes.found_between", low=low, high=high)
        if low != high
        else say("classes.found_alike", share=low)
    )
    head = [Cell(say("column.class")), Cell(say("column.found"), style="number"), ruler(subject, axis)]
    note = say.sentences(say("classes.chart_note"), _omitted(subject, model, shown))
    return Table(subject.of_model(model, title), head, rows, note, "picture")


def _curves(subject: Subject, model: ModelResult) -> Figure:
    say = subject.say
    ranked = [(c, c.roc) for c in _weakest(model, "roc_auc") if c.roc]
    lines = [Line(roc.x, roc.y, CONTEXT) for _, roc in ranked[_MOST_NAMED_CURVES:]]
    lines += [
        Line(roc.x, roc.y, series(index), shorten(subject.label(c.label), 9))
        for index, (c, roc) in enumerate(ranked[:_MOST_NAMED_CURVES])
    ]
    svg = line_chart(
        share_axis(subject, "fpr"), share_axis(subject, "tpr"), [*lines, diagonal(subject, "guessing")]
    )
    weakest = ranked[0][0]
    title = say(
        "classes.hardest",
        kind=subject.kind(weakest.label),
        value=say.show("roc_auc", weakest.metrics["roc_auc"]).value,
    )
    note = say.sentences(
        say("classes.curves_note"), say("classes.grey_curves") * (len(ranked) > _MOST_NAMED_CURVES)
    )
    return Figure(subject.of_model(model, title), note, svg)
