"""What reviewing the highest scores would catch, and what another prevalence would change."""

from reportgen.document.blocks import Block, Cell, Figure, Pair, Table, cells, with_range_columns
from reportgen.document.sections.charts import diagonal, model_line, share_axis
from reportgen.document.text.headline import metric_cells
from reportgen.document.text.subject import Subject, counts
from reportgen.plots.lines import line_chart
from reportgen.result import ModelResult
from reportgen.tasks.binary.record import Gain

_MODELS_BESIDE_CURVE = 3

_FEWEST_REVIEWED = 30
"""Of the rows at hand. A share that holds fewer says little."""

_MOVED_BY_PREVALENCE = ("precision", "negative_predictive_value", "accuracy", "f1", "alerts_per_1000")


def gains(subject: Subject) -> list[Block]:
    models = [model for model in subject.leading if model.gains and model.roc]
    if not subject.in_full("gains"):
        models = _worth_showing(subject, models)
    if not models:
        return []
    curve = _curve(subject, models)
    if len(models) == 1:
        return [Pair([curve, _table(subject, models[0])])]
    table = _side_by_side(subject, models)
    return [Pair([curve, table])] if len(models) <= _MODELS_BESIDE_CURVE else [Pair([curve]), table]


def _worth_showing(subject: Subject, models: list[ModelResult]) -> list[ModelResult]:
    """Unasked, the gains appear only where a review is limited."""
    if not any(choice.rule == "capacity" for choice in subject.focus.thresholds):
        return []
    least = _FEWEST_REVIEWED / subject.result.rows
    trimmed = (m.model_copy(update={"gains": [g for g in m.gains if g.share >= least]}) for m in models)
    return [model for model in trimmed if model.gains]


def _top(subject: Subject, gain: Gain) -> str:
    return subject.say("gains.top", share=f"{gain.share * 100:g}%")


def _curve(subject: Subject, models: list[ModelResult]) -> Figure:
    say, lines = subject.say, []
    for model in models:
        now, sweep = counts(model), model.sweep
        assert sweep
        total = now.tp + now.fn + now.fp + now.tn
        reviewed = [(tp + fp) / total for tp, fp in zip(sweep.tp, sweep.fp, strict=True)]
        lines.append(
            model_line(
                subject, model, [1, *reviewed, 0], [1, *(tp / (now.tp + now.fn) for tp in sweep.tp), 0]
            )
        )
    model = models[0]
    last = model.gains[-1]
    title = say("gains.title", share=f"{last.share * 100:g}%", recall=say.show("recall", last.recall).value)
    svg = line_chart(
        share_axis(subject, "reviewed"),
        share_axis(subject, "caught"),
        [*lines, diagonal(subject, "guessing")],
    )
    return Figure(subject.of_model(model, title), say("gains.curve_note"), svg)


def _note(subject: Subject) -> str:
    return subject.say.sentences(subject.say("gains.note"), subject.weighting)


def _table(subject: Subject, model: ModelResult) -> Table:
    say, count = subject.say, subject.say.numbers.count
    recalls = metric_cells(subject, "recall", [gain.recall for gain in model.gains], rivals=False)
    rows = [
        [
            Cell(_top(subject, gain), subject.rows(gain.reviewed)),
            Cell(count(gain.caught), style="number"),
            recall,
            *cells(say.numbers.share(gain.precision), f"{say.numbers.fixed(gain.lift, 1)}×", style="number"),
        ]
        for gain, recall in zip(model.gains, recalls, strict=True)
    ]
    titles = cells(
        say("column.caught"),
        say.metric("recall"),
        say.metric("precision"),
        say("column.lift"),
        style="number",
    )
    note = say.sentences(say("gains.lift_note"), _note(subject))
    return Table(say("gains.table_title"), [Cell(say("column.reviewed")), *titles], rows, note)


def _side_by_side(subject: Subject, models: list[ModelResult]) -> Table:
    say, rows = subject.say, []
    for found in zip(*(model.gains for model in models), strict=True):
        recalls = metric_cells(subject, "recall", [gain.recall for gain in found])
        caught = [
            Cell(
                say("format.aside", text=say.numbers.count(gain.caught), aside=recall.text),
                recall.note,
                "number",
            )
            for gain, recall in zip(found, recalls, strict=True)
        ]
        rows.append([Cell(_top(subject, found[0]), subject.rows(found[0].reviewed)), *caught])
    head = [
        Cell(say("column.reviewed")),
        *cells(*(subject.short(model.name, 9) for model in models), style="number"),
    ]
    return Table(say("gains.table_title"), head, rows, _note(subject))


def prevalence(subject: Subject) -> list[Block]:
    say, tables = subject.say, []
    for model in subject.result.models[:1] if subject.result.advised else subject.leading:
        if model.projected is None or model.projected.prevalence is None:
            continue
        now, measured = counts(model), subject.result.truth.classes[-1].share
        alerts = say.numbers.quantity(1000 * (now.tp + now.fp) / (now.tp + now.fp + now.tn + now.fn))
        rows = []
        for name, metric in ((name, model.projected.metrics.get(name)) for name in _MOVED_BY_PREVALENCE):
            if metric is None:
                continue
            here, there = metric_cells(subject, name, [model.metrics.get(name), metric])
            rows.append(
                [
                    Cell(say.metric(name)),
                    Cell(alerts, style="number") if name == "alerts_per_1000" else here,
                    there,
                ]
            )
        shares = map(say.numbers.share, (measured, model.projected.prevalence))
        titles = (
            say(f"prevalence.{key}", share=share)
            for key, share in zip(("here", "there"), shares, strict=True)
        )
        before, after = say.show_all(
            "precision", [model.metrics["precision"], model.projected.metrics["precision"]]
        )
        title = subject.of_model(model, say("prevalence.title", before=before.value, after=after.value))
        title = say("today.of", text=title) if subject.result.advised else title
        head = [Cell(say("column.metric")), *cells(*titles, style="number")]
        tables.append(
            with_range_columns(Table(title, head, rows, say("prevalence.note")), say("column.range"))
        )
    return [*tables]
