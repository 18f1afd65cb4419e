"""What was evaluated, and the headline numbers."""

from dataclasses import dataclass, replace

from reportgen.rendering.blocks import Cell, Table, cells
from reportgen.rendering.subject import Subject
from reportgen.rendering.wording import Shown
from reportgen.result.measures import Metric
from reportgen.result.report import ModelResult


@dataclass(frozen=True)
class Tile:
    name: str
    gloss: str
    shown: Shown
    caveat: str


def description(subject: Subject) -> list[str]:
    """The facts under the title."""
    say, result = subject.say, subject.result
    facts = [say.date(result.date), subject.rows(result.rows)]
    if result.task == "binary":
        positives = result.truth.classes[-1]
        name = subject.quoted(subject.label(positives.label))
        share = say.numbers.share(positives.share)
        share = say("format.weighted_share", share=share) if result.weighted else share
        facts.append(say("first.positives", name=name, n=positives.rows, share=share))
    elif result.task == "multiclass":
        facts.append(say("first.classes", n=len(result.classes)))
    elif result.truth.mean is not None:
        facts.append(say("first.mean", mean=say.numbers.quantity(result.truth.mean)))
    if subject.several:
        facts.append(say("first.models", n=len(result.models)))
    elif subject.focus.name != "model":
        facts.append(say("first.model", name=subject.quoted(subject.focus.name)))
    thresholds = {model.threshold for model in result.models}
    if len(thresholds) == 1 and (threshold := thresholds.pop()) is not None:
        facts.append(say("format.threshold", threshold=say.numbers.exact(threshold)))
    return facts


def caveat(subject: Subject, model: ModelResult, name: str) -> str:
    """Accuracy is called misleading where it looks good and says nothing good."""
    metric = model.metrics.get(name)
    if metric is None or not metric.caveat or metric.value is None:
        return ""
    if name == "accuracy":
        if metric.value < 0.5:
            return ""
        if subject.finding("accuracy_paradox", model) or (metric.low or 0) <= (metric.baseline or 0):
            return subject.say("caveat.misleading")
    return subject.say(f"caveat.{metric.caveat}")


def tiles(subject: Subject) -> list[Tile]:
    say, model = subject.say, subject.focus
    return [
        Tile(
            say.metric(name),
            say(f"metric.{name}.gloss") if model.metrics[name].value is not None else "",
            say.show(name, model.metrics[name]),
            caveat(subject, model, name),
        )
        for name in model.headline
    ]


def metric_cells(
    subject: Subject, name: str, metrics: list[Metric | None], *, rivals: bool = True
) -> list[Cell]:
    """Each value above its range, or a dash where the metric's input was not given."""
    shown = iter(subject.say.show_all(name, [metric for metric in metrics if metric], rivals=rivals))
    found = [metric and next(shown) for metric in metrics]
    return [
        Cell(one.value, one.range or one.remark, "number") if one else Cell("–", style="number")
        for one in found
    ]


def shared_baseline(subject: Subject, name: str, models: list[ModelResult]) -> str:
    """Flagging as many rows at random is another baseline for each model, so those are given as a span."""
    metrics = sorted((m.metrics[name] for m in models if name in m.metrics), key=lambda m: m.baseline or 0)
    shown = [one.baseline for one in subject.say.show_all(name, metrics) if one.baseline]
    return subject.say.span(shown[0], shown[-1]) if len(set(shown)) > 1 else "".join(shown[:1])


def models_table(subject: Subject) -> Table:
    """The headline metrics of every model, and of no model."""
    say, models, names = subject.say, subject.result.models, subject.focus.headline
    verdicts = {gap.model: say(f"comparison.{gap.verdict}") for gap in subject.decisive}
    columns = [metric_cells(subject, name, [model.metrics.get(name) for model in models]) for name in names]
    rows = [
        [Cell(subject.short(model.name, 14), verdicts.get(model.name, say("comparison.reference"))), *values]
        for model, *values in zip(models, *columns, strict=True)
    ]
    if (best := models.index(subject.focus)) > 0:
        rows[best] = [replace(cell, style=f"{cell.style} advised") for cell in rows[best]]
    baselines = [shared_baseline(subject, name, models) or "–" for name in names]
    rows.append([Cell(say("column.baseline"), style="quiet"), *cells(*baselines, style="number quiet")])
    head = [
        Cell(
            tile.name,
            f"▲ {tile.caveat}" if tile.caveat else tile.gloss,
            "number caveat" if tile.caveat else "number",
        )
        for tile in tiles(subject)
    ]
    return Table("", [Cell(say("column.model"), say("first.with_ranges")), *head], rows, style="headline")


def since_last_run(subject: Subject) -> str:
    say, trend, model = subject.say, subject.result.trend, subject.focus
    if trend is None or not trend.points:
        return ""
    last, changes = trend.points[-1], []
    for name in model.headline:
        before, now = last.metrics.get(model.name, {}).get(name), model.metrics[name]
        if before:
            shown = say.show_all(name, [before, now])
            changes.append(
                say("trend.change", metric=say.metric_inline(name), before=shown[0].value, now=shown[1].value)
            )
    if not changes:
        return ""
    told = say(
        "trend.since_last", date=say.date(last.date), changes=say("format.between_items").join(changes)
    )
    steady = any(check.code == "degraded" and check.status == "passed" for check in subject.result.checks)
    return say.sentences(subject.of_model(model, told), say("trend.steady") if steady else "")
