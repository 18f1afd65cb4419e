"""A multiclass model, class by class."""

from bisect import bisect_left, bisect_right
from collections.abc import Sequence

from reportgen.document.blocks import Block, Cell, Figure, Table, cells, paired, with_range_columns
from reportgen.document.sections.charts import diagonal, dot, ruler, share_axis, strip
from reportgen.document.sections.tables import (
    how_to_read,
    metric_column,
    omitted,
    rows_column,
    table_of,
)
from reportgen.document.text.headline import metric_cells
from reportgen.document.text.subject import Subject
from reportgen.plots.axis import Axis, linear
from reportgen.plots.lines import Line, line_chart
from reportgen.plots.style import CONTEXT, Pen, series
from reportgen.records.classification import ClassResult
from reportgen.records.measures import Curve
from reportgen.result import ModelResult

_MOST_ROWS, _MOST_IN_CHART, _MOST_NAMED_CURVES = 30, 10, 4

_ZOOM_ABOVE = 0.96
"""With a higher AUC, all the curves would lie on top of each other in the corner."""


def classes(subject: Subject) -> list[Block]:
    """The charts stand above the tables, which can run on over a page break."""
    models = [model for model in subject.leading if model.per_class]
    tables: list[Block] = [_table(subject, model) for model in models]
    if len(subject.result.classes) > _MOST_NAMED_CURVES and not subject.in_full("classes"):
        return tables
    curves: list[Block] = [_curves(subject, model) for model in models if any(c.roc for c in model.per_class)]
    if len(curves) == 1:
        curves.append(how_to_read(subject, subject.say("classes.reading")))
    return paired(curves) + tables


def _weakest(model: ModelResult, metric: str) -> list[ClassResult]:
    """The weakest first, without those on which the metric is undefined."""
    judged = (c for c in model.per_class if c.metrics[metric].value is not None)
    return sorted(judged, key=lambda c: c.metrics[metric].defined)


def _chosen(subject: Subject, model: ModelResult, metric: str, most: int) -> list[ClassResult]:
    """The most frequent classes and the weakest."""
    ranked = {c.label: c for c in (*model.per_class[: most // 2], *_weakest(model, metric))}
    return [ranked[label] for label in subject.in_order(list(ranked)[:most])]


def _about_class(subject: Subject, model: ModelResult, key: str, weakest: ClassResult, metric: str) -> str:
    value = subject.say.show(metric, weakest.metrics[metric]).value
    return subject.of_model(model, subject.say(key, kind=subject.kind(weakest.label), value=value))


def _table(subject: Subject, model: ModelResult) -> Table:
    say = subject.say
    shown = _chosen(subject, model, "f1", _MOST_ROWS if subject.in_full("classes") else _MOST_IN_CHART)
    columns = [
        cells(say("column.class"), *(subject.name(subject.label(c.label)) for c in shown)),
        rows_column(subject, (c.rows for c in shown)),
        *(metric_column(subject, name, [c.metrics.get(name) for c in shown]) for name in shown[0].metrics),
    ]
    title = _about_class(subject, model, "classes.lowest_f1", _weakest(model, "f1")[0], "f1")
    note = omitted(subject, "classes.omitted", len(shown), len(model.per_class))
    return with_range_columns(table_of(title, columns, note), say("column.range"))


def recall_rows(subject: Subject, axis: Axis, shown: Sequence[ClassResult], width: int) -> list[list[Cell]]:
    """Each one's name, shortened to `width`, and its recall as a number and as a dot."""
    values = metric_cells(subject, "recall", [own.metrics["recall"] for own in shown], rivals=False)
    return [
        [
            Cell(subject.short(subject.label(own.label), width)),
            Cell(value.text, style="number"),
            strip(subject, axis, [dot(own.metrics["recall"])], None, value.note),
        ]
        for own, value in zip(shown, values, strict=True)
    ]


def recall_chart(subject: Subject, model: ModelResult) -> Table:
    say, axis = subject.say, share_axis(subject, "recall")
    shown = _chosen(subject, model, "recall", _MOST_IN_CHART)
    rows = recall_rows(subject, axis, shown, 16)
    ends = [c.metrics["recall"].defined for c in model.per_class]
    low, high = say.values("recall", min(ends), max(ends))
    title = say(
        "classes.found_alike" if low == high else "classes.found_between", low=low, high=high, share=low
    )
    head = [Cell(say("column.class")), Cell(say("column.found"), style="number"), ruler(subject, axis)]
    note = say.sentences(
        say("classes.chart_note"), omitted(subject, "classes.omitted", len(shown), len(model.per_class))
    )
    return Table(subject.of_model(model, title), head, rows, note, "picture")


def _within(curve: Curve, x: Axis, y: Axis, pen: Pen, label: str = "") -> Line:
    """The part of a ROC curve that the axes hold, with one point more at each end."""
    first = max(bisect_left(sorted(curve.y), y.low) - 1, 0)
    last = bisect_right(sorted(curve.x), x.high) + 1
    return Line(sorted(curve.x)[first:last], sorted(curve.y)[first:last], pen, label)


def _curves(subject: Subject, model: ModelResult) -> Figure:
    say = subject.say
    ranked = [(c, c.roc) for c in _weakest(model, "roc_auc") if c.roc]
    weakest = ranked[0][0]
    zoomed = weakest.metrics["roc_auc"].defined > _ZOOM_ABOVE
    x, y = share_axis(subject, "fpr"), share_axis(subject, "tpr")
    if zoomed:
        x, y = (
            linear(a.title, ends, say.numbers.percent_ticks) for a, ends in ((x, (0, 0.25)), (y, (0.5, 1)))
        )
    lines = [_within(roc, x, y, CONTEXT) for _, roc in ranked[_MOST_NAMED_CURVES:]]
    lines += [
        _within(roc, x, y, series(index), subject.short(subject.label(c.label), 9))
        for index, (c, roc) in enumerate(ranked[:_MOST_NAMED_CURVES])
    ]
    svg = line_chart(x, y, lines if zoomed else [*lines, diagonal(subject, "guessing")])
    note = say.sentences(
        say("classes.curves_note"),
        say("classes.zoomed") if zoomed else "",
        say("classes.grey_curves") if len(ranked) > _MOST_NAMED_CURVES else "",
    )
    return Figure(_about_class(subject, model, "classes.hardest", weakest, "roc_auc"), note, svg)
