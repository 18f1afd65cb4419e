"""What was evaluated, and the headline numbers."""

from dataclasses import dataclass, replace

from reportgen.document.blocks import Cell, Table
from reportgen.document.text.subject import MOST_MODELS, Subject
from reportgen.document.text.wording import Shown
from reportgen.records.evidence.models import AccuracyParadox
from reportgen.records.measures import Metric
from reportgen.result import ModelResult


@dataclass(frozen=True)
class Tile:
    name: str
    gloss: str
    shown: Shown
    caveat: str
    without: str
    """How one gets its baseline."""


def caveat(subject: Subject, model: ModelResult, name: str) -> str:
    """Accuracy is called misleading where it looks good and says nothing good."""
    metric = model.metrics.get(name)
    if metric is None or not metric.caveat or metric.value is None:
        return ""
    if name == "accuracy":
        if metric.value < 0.5:
            return ""
        if subject.finding(AccuracyParadox, model) or (metric.low or 0) <= (metric.baseline or 0):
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
            way_without(subject, name),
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
    """Flagging as many rows at random is another baseline for each model, so those are given in turn."""
    metrics = [model.metrics[name] for model in models if name in model.metrics]
    shown = list(dict.fromkeys(one.baseline for one in subject.say.show_all(name, metrics) if one.baseline))
    return " / ".join(shown) if len(shown) <= 2 else subject.say("format.varies")


def lost_headlines(subject: Subject, model: ModelResult) -> list[str]:
    """Page 1's metrics on which the model is clearly behind the reference. Flattered ones do not count."""
    return [
        gap.metric
        for gap in subject.result.comparisons
        if (gap.model, gap.slice_column, gap.verdict) == (model.name, None, "worse")
        and gap.metric in model.headline
        and not model.metrics[gap.metric].caveat
    ]


def more_models(subject: Subject) -> str:
    hidden = len(subject.result.models) - MOST_MODELS
    return subject.say("first.more_models", n=hidden) if hidden > 0 else ""


def models_table(subject: Subject, *, has_baseline: bool) -> Table:
    """The headline metrics of the reference, of the best challengers, and of no model."""
    say, names = subject.say, subject.focus.headline
    outcomes = {subject.result.models[0].name: say("comparison.reference")}
    for each in subject.decisions[: MOST_MODELS - 1]:
        ranks = each.criterion.endswith("roc_auc") and each.outcome in ("better", "worse")
        outcomes[each.model] = say(f"decision.outcome.{'ranks_' * ranks}{each.outcome}")
    models = [subject.model(name) for name in outcomes]
    columns = [metric_cells(subject, name, [model.metrics.get(name) for model in models]) for name in names]
    rows = [
        [Cell(subject.name(model.name), outcomes[model.name]), *values]
        for model, *values in zip(models, *columns, strict=True)
    ]
    if (advice := subject.result.advice) and advice.action == "switch" and advice.model in outcomes:
        rows[list(outcomes).index(advice.model)] = advised(rows[list(outcomes).index(advice.model)])
    baselines = [
        Cell(shared_baseline(subject, name, models) or "–", way_without(subject, name), "number quiet")
        for name in names
    ]
    if has_baseline:
        rows.append([Cell(say("column.baseline"), style="quiet"), *baselines])
    head = [
        Cell(
            tile.name,
            f"▲ {tile.caveat}" if tile.caveat else tile.gloss,
            "number caveat" if tile.caveat else "number",
        )
        for tile in tiles(subject)
    ]
    corner = Cell(say("column.model"), say("first.with_ranges"))
    return Table("", [corner, *head], rows, more_models(subject), "headline")


def way_without(subject: Subject, name: str) -> str:
    """How one gets a metric's baseline without a model."""
    key = f"metric.{name}.without"
    return subject.say(key) if subject.say.has(key) else ""


def advised(row: list[Cell]) -> list[Cell]:
    return [replace(cell, style=f"{cell.style} advised") for cell in row]
