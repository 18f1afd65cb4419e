"""Threshold choices in counts, the sweep behind them, and their cost."""

import math
from collections.abc import Iterator

from reportgen.document.blocks import Block, Cell, Figure, Pair, Prose, Table, cells
from reportgen.document.sections.charts import model_line, pen_of, share_axis
from reportgen.document.text.decision import rule_name
from reportgen.document.text.subject import Subject, counts, recommended
from reportgen.plots.axis import linear
from reportgen.plots.lines import Line, Mark, line_chart
from reportgen.plots.style import ADVICE, BASELINE, INK, MUTED, OUTCOMES, Pen
from reportgen.records.measures import Confusion
from reportgen.records.thresholds import ThresholdChoice
from reportgen.result import ModelResult
from reportgen.tasks.binary.record import Sweep
from reportgen.tasks.binary.show.advice import assurance, expected, in_counts, saving
from reportgen.tasks.binary.show.scores import scale_note, score_axis


def thresholds(subject: Subject) -> list[Block]:
    blocks: list[Block] = []
    for model in subject.leading:
        if not (model.thresholds and model.sweep and model.roc):
            continue
        sweep, advice = _sweep(subject, model, model.sweep), _recommendation(subject, model)
        title, cost = (
            subject.of_model(model, subject.say("thresholds.what_to_expect")),
            cost_curves(subject, [model]),
        )
        if model is not subject.focus:
            blocks += [_choices(subject, model), Prose([subject.say.sentences(*advice)])]
        elif cost:
            blocks += [
                Pair([sweep, cost]),
                _choices(subject, model),
                Prose([subject.say.sentences(*advice)], title),
            ]
        else:
            blocks += [Pair([sweep, Prose(advice, title)]), _choices(subject, model)]
    return blocks


def _choice_rows(subject: Subject, choice: ThresholdChoice, width: int) -> Iterator[list[Cell]]:
    say, name, sure = subject.say, rule_name(subject, choice), choice.assured
    if choice.confusion is None:
        yield [
            Cell(name, say("thresholds.unreachable"), "caveat"),
            *cells(*"–" * width, style="number quiet"),
        ]
        return
    title = Cell(name, _badge(subject, choice), "advised") if choice.recommended else Cell(name)
    yield _row(subject, title, choice.printed or "–", choice.confusion, choice.cost)
    if sure and sure.confusion != choice.confusion:
        yield _row(
            subject,
            Cell(say("thresholds.assured"), style="quiet under"),
            sure.printed,
            sure.confusion,
            sure.cost,
        )


def _badge(subject: Subject, choice: ThresholdChoice) -> str:
    return subject.say("thresholds.badge" if choice.worthwhile else "thresholds.best")


def _heading(subject: Subject, model: ModelResult) -> str:
    if (choice := recommended(model)) is None:
        return subject.say("thresholds.none")
    key = "thresholds.recommended" if choice.worthwhile else "thresholds.as_good"
    return subject.say(key, threshold=choice.printed)


def _recommendation(subject: Subject, model: ModelResult) -> list[str]:
    say, choice = subject.say, recommended(model)
    asked = any(each.goal is not None for each in model.thresholds)
    if choice is None and model.beats_baseline and not asked:
        return [say("clinical.no_threshold")]
    if choice is None or choice.confusion is None:
        return [say("advice.unreachable_body" if model.beats_baseline else "thresholds.no_skill")]
    chosen = say.sentences(
        say("advice.chosen_for", goal=rule_name(subject, choice, "goal")),
        expected(subject, model),
        saving(subject, model),
    )
    if subject.undermined("numbers", model):
        return [chosen, say("doubt.threshold", section=say("section.sampling"))]
    held_out = choice.cross_validated
    honest = (
        say("thresholds.cross_validated", **in_counts(subject, held_out))
        if held_out
        else say("thresholds.not_validated")
    )
    sure = assurance(subject, model, choice)
    return [
        chosen,
        say.sentences(honest, *([sure.title, sure.body] if sure else [])),
        say("thresholds.to_apply", threshold=choice.printed)
        if choice.worthwhile
        else say("thresholds.no_gain"),
    ]


def _row(subject: Subject, name: Cell, printed: str, at: Confusion, cost: float | None) -> list[Cell]:
    count = subject.say.numbers.count
    precision = subject.share(at.tp, at.tp + at.fp) if at.tp + at.fp else subject.say("format.undefined")
    texts = [
        printed,
        count(at.tp),
        count(at.fn),
        count(at.fp),
        subject.share(at.tp, at.tp + at.fn),
        precision,
    ]
    if subject.result.costs:
        texts.append("–" if cost is None else subject.say.numbers.money(cost))
    return [name, *cells(*texts, style=f"number {name.style}")]


def _choices(subject: Subject, model: ModelResult) -> Table:
    say = subject.say
    titles = [say(f"column.{key}") for key in ("threshold", "caught", "missed", "false_alarms")]
    titles += [
        say.metric("recall"),
        say.metric("precision"),
        *([say("column.cost")] if subject.result.costs else []),
    ]
    today = "–" if model.threshold is None else say.numbers.exact(model.threshold)
    rows = [_row(subject, Cell(say("thresholds.today"), style="strong"), today, counts(model), model.cost)]
    rows += [row for choice in model.thresholds for row in _choice_rows(subject, choice, len(titles))]
    head = [Cell(say("column.choice")), *cells(*titles, style="number")]
    title = subject.of_model(model, _heading(subject, model))
    return Table(title, head, rows, subject.weighting, "inline choices")


def _sweep(subject: Subject, model: ModelResult, sweep: Sweep) -> Figure:
    say, now, choice = subject.say, counts(model), recommended(model)
    axis, stops = score_axis(subject, model, say("column.threshold")), (sweep.threshold, sweep.tp, sweep.fp)
    points = [(t, tp, tp + fp) for t, tp, fp in zip(*stops, strict=True) if tp + fp and t >= axis.low]
    x, total = [t for t, _, _ in points], now.tp + now.fn + now.fp + now.tn
    lines = [
        Line(x, [tp / (now.tp + now.fn) for _, tp, _ in points], Pen(OUTCOMES["tp"]), say.metric("recall")),
        Line(
            x, [tp / alerts for _, tp, alerts in points], Pen(INK, (3.5, 1.2), 1.2), say.metric("precision")
        ),
        Line(x, [alerts / total for _, _, alerts in points], Pen(MUTED, (1, 1.2), 1.2), say("line.alerts")),
    ]
    if model.threshold is not None and axis.low <= model.threshold <= axis.high:
        lines.append(Line([model.threshold] * 2, [0, 1], Pen(MUTED, width=0.6), say("line.now_labels")))
    title = say("thresholds.sweep_title")
    if choice and choice.threshold is not None and (at := choice.confusion):
        lines.append(Line([choice.threshold] * 2, [0, 1], Pen(ADVICE, width=0.9), _badge(subject, choice)))
        title = say(
            "thresholds.sweep_at",
            threshold=choice.printed,
            recall=subject.share(at.tp, at.tp + at.fn),
            precision=subject.share(at.tp, at.tp + at.fp),
        )
    note = say.sentences(say("thresholds.sweep_note"), scale_note(subject, model))
    return Figure(subject.of_model(model, title), note, line_chart(axis, share_axis(subject, "share"), lines))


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
    say, costs, money = subject.say, subject.result.costs, subject.say.numbers.money
    swept = [(model, model.sweep) for model in models if model.sweep]
    if costs is None or len(swept) < len(models):
        return None
    total = sum(counts(models[0]).model_dump().values())
    curves, marks = [], []
    for model, sweep in swept:
        now, choice, colour = counts(model), recommended(model), pen_of(subject, model).colour
        spent = costs_along(subject, model, sweep)
        curves.append(([(tp + fp) / total for tp, fp in zip(sweep.tp, sweep.fp, strict=True)], spent))
        named = len(models) == 1
        marks.append(
            Mark(
                (now.tp + now.fp) / total,
                model.cost or 0,
                say("line.cost_today", cost=money(model.cost or 0)) * named,
                colour,
                hollow=True,
            )
        )
        if choice and choice.confusion and choice.cost is not None:
            label = say("line.cost_at", threshold=choice.printed, cost=money(choice.cost)) * named
            marks.append(
                Mark((choice.confusion.tp + choice.confusion.fp) / total, choice.cost, label, colour)
            )
    baseline = next((m.metrics["cost"].baseline for m in models if "cost" in m.metrics), None) or 0
    # Flagging everything can cost so much that the dip would vanish.
    lowest, highest = min(min(spent) for _, spent in curves), max(baseline, *(mark.y for mark in marks))
    y = linear(
        say("column.cost"),
        [max(lowest - (highest - lowest) / 2, 0), highest + (highest - lowest) / 3],
        say.numbers.ticks,
    )
    kept = [[point for point in zip(*curve, strict=True) if point[1] <= y.high] for curve in curves]
    widest = max([share for points in kept for share, _ in points] + [mark.x for mark in marks])
    x = linear(say("axis.flagged"), [0, widest], say.numbers.percent_ticks)
    lines = [
        model_line(subject, model, [p[0] for p in own], [p[1] for p in own])
        for model, own in zip(models, kept, strict=True)
    ]
    lines += [Line([x.low, x.high], [baseline, baseline], BASELINE, say("line.no_model"))] if baseline else []
    prices = {
        kind: say("thresholds.by_column", column=subject.column(column)) if column else money(price, 6)
        for kind, price, column in (("fp", costs.fp, costs.fp_column), ("fn", costs.fn, costs.fn_column))
    }
    cheapest = min(zip(models, curves, strict=True), key=lambda pair: min(pair[1][1]))
    share = say.numbers.share(min(zip(*cheapest[1], strict=True), key=lambda point: point[1])[0])
    title = (
        say("thresholds.cost_title", share=share)
        if lowest < (baseline or math.inf)
        else say("thresholds.cost_flat")
    )
    return Figure(
        subject.of_model(cheapest[0], title),
        say("thresholds.cost_note", **prices),
        line_chart(x, y, lines, marks),
    )
