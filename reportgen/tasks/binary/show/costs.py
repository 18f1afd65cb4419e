"""What the mistakes cost, at each share of the rows that is flagged."""

from collections.abc import Iterator

from reportgen.document.blocks import Figure
from reportgen.document.sections.charts import model_line, pen_of
from reportgen.document.text.subject import Subject, counts, recommended
from reportgen.plots.axis import linear
from reportgen.plots.lines import Line, Mark, line_chart
from reportgen.plots.style import BASELINE
from reportgen.records.measures import Confusion
from reportgen.result import ModelResult
from reportgen.tasks.binary.record import Sweep


def costs_along(subject: Subject, model: ModelResult, sweep: Sweep) -> list[float]:
    """Empty without costs. A result of format 1 may lack them in its sweep."""
    costs, now = subject.result.costs, counts(model)
    if sweep.cost or costs is None:
        return sweep.cost
    return [
        (now.tp + now.fn - tp) * costs.fn + fp * costs.fp for tp, fp in zip(sweep.tp, sweep.fp, strict=True)
    ]


def cost_curves(subject: Subject, models: list[ModelResult]) -> Figure | None:
    """Against the share of rows flagged, on which rival models can be laid over each other."""
    say = subject.say
    if subject.result.costs is None or not all(model.sweep for model in models):
        return None
    curves = [_curve(subject, model, model.sweep) for model in models if model.sweep]
    marks, baseline = (
        list(_marks(subject, models)),
        models[0].metrics["cost"].baseline if "cost" in models[0].metrics else None,
    )
    # Flagging everything can cost so much that the dip would vanish.
    lowest = min(cost for curve in curves for _, cost in curve)
    highest = max([mark.y for mark in marks] + ([baseline] if baseline else []))
    reach = [max(lowest - (highest - lowest) / 2, 0), highest + (highest - lowest) / 3]
    y = linear(say("column.cost"), reach, say.numbers.ticks)
    kept = [[point for point in curve if point[1] <= y.high] for curve in curves]
    widest = max([share for points in kept for share, _ in points] + [mark.x for mark in marks])
    x = linear(say("axis.flagged"), [0, widest], say.numbers.percent_ticks)
    lines = [
        model_line(subject, model, [p[0] for p in own], [p[1] for p in own])
        for model, own in zip(models, kept, strict=True)
    ]
    lines += [Line([x.low, x.high], [baseline, baseline], BASELINE, say("line.no_model"))] if baseline else []
    title = say("thresholds.cost_flat") if baseline and lowest >= baseline else _title(subject)
    return Figure(title, prices_sentence(subject), line_chart(x, y, lines, marks))


def prices_sentence(subject: Subject) -> str:
    say, costs, money = subject.say, subject.result.costs, subject.say.numbers.money
    if costs is None:
        return ""
    prices = {
        kind: say("thresholds.by_column", column=subject.column(column)) if column else money(price, 6)
        for kind, price, column in (("fp", costs.fp, costs.fp_column), ("fn", costs.fn, costs.fn_column))
    }
    return say("thresholds.cost_note", **prices)


def _flagged(at: Confusion) -> float:
    return (at.tp + at.fp) / (at.tp + at.fp + at.tn + at.fn)


def _curve(subject: Subject, model: ModelResult, sweep: Sweep) -> list[tuple[float, float]]:
    total = sum(counts(model).model_dump().values())
    shares = [(tp + fp) / total for tp, fp in zip(sweep.tp, sweep.fp, strict=True)]
    return list(zip(shares, costs_along(subject, model, sweep), strict=True))


def _marks(subject: Subject, models: list[ModelResult]) -> Iterator[Mark]:
    """A dot for the setting at which each model is shown, and a square for today's if that is another."""
    say, today = subject.say, subject.today.result.models[0]
    for model in models:
        colour, is_moved = pen_of(subject, model).colour, subject.is_moved(model)
        if model.name == today.name and today.cost is not None:
            yield Mark(_flagged(counts(today)), today.cost, say("today.name"), colour, square=is_moved)
        if model.cost is not None and (is_moved or model.name != today.name):
            label = subject.setting_name(model) if is_moved and model is subject.focus else ""
            yield Mark(_flagged(counts(model)), model.cost, label, colour)


def _title(subject: Subject) -> str:
    """It names no cheapest point but the advised one."""
    model, choice = subject.focus, recommended(subject.focus)
    if choice is None or not subject.is_moved(model) or subject.result.advice is None:
        return subject.say("thresholds.cost_dip")
    share = subject.say.numbers.share(_flagged(counts(model)))
    key = "cost_title" if choice.rule == "min_cost" else "cost_within_goals" if model.goals else "cost_dip"
    return subject.of_model(model, subject.say(f"thresholds.{key}", share=share))
