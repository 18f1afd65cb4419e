"""Threshold choices in counts, the sweep behind them, and their cost."""

from dataclasses import replace

from reportgen.document.blocks import Block, Cell, Figure, Pair, Prose, Table, cells
from reportgen.document.sections.charts import share_axis
from reportgen.document.text.advice import rule_name
from reportgen.document.text.subject import Subject, counts, recommended
from reportgen.plots.lines import Line, line_chart
from reportgen.plots.style import ADVICE, INK, MUTED, OUTCOMES, Pen
from reportgen.records.advice import Tie
from reportgen.records.measures import Confusion
from reportgen.records.thresholds import ThresholdChoice
from reportgen.result import ModelResult
from reportgen.tasks.binary.record import Sweep
from reportgen.tasks.binary.show.costs import cost_curves
from reportgen.tasks.binary.show.scores import scale_note, score_axis

_RULES_OF_THUMB = ("closest_to_corner", "youden", "max_f1")


def thresholds(subject: Subject) -> list[Block]:
    """For the model that page 1 describes. Another's would be rival advice."""
    model = subject.focus
    if not (model.thresholds and model.sweep and model.roc):
        return []
    say, advice, choices = subject.say, _recommendation(subject, model), _choices(subject, model)
    title = subject.of_model(model, say("thresholds.what_to_expect"))
    paragraph = Prose([say.sentences(*advice)], title)
    if not subject.in_full("thresholds"):
        if subject.is_moved(model):
            return [choices, paragraph]
        return [replace(choices, note=say.sentences(*advice, choices.note))]
    sweep = _sweep(subject, model, model.sweep)
    if cost := cost_curves(subject, [model]):
        return [Pair([sweep, cost]), choices, paragraph]
    return [Pair([sweep, Prose(advice, title)]), choices]


def _choice_row(subject: Subject, model: ModelResult, choice: ThresholdChoice, width: int) -> list[Cell]:
    say, name = subject.say, rule_name(subject, choice)
    if choice.confusion is None:
        return [
            Cell(name, say("thresholds.unreachable"), "caveat"),
            *cells(*"–" * width, style="number quiet"),
        ]
    is_advised = choice.recommended and subject.is_moved(model)
    title = Cell(name, say("thresholds.badge"), "advised") if is_advised else Cell(name)
    return _row(subject, title, choice.printed or "–", choice.confusion, choice.cost)


def _heading(subject: Subject, model: ModelResult) -> str:
    if subject.is_moved(model) and model.threshold is not None:
        return subject.say("thresholds.recommended", threshold=subject.say.numbers.exact(model.threshold))
    return subject.say("thresholds.none")


def _recommendation(subject: Subject, model: ModelResult) -> list[str]:
    say, choice = subject.say, recommended(model)
    if subject.result.undermined("advice", model.name):
        return [say("doubt.threshold")]
    if choice is None or not subject.is_moved(model):
        return [say(_why_it_stays(model, choice))]
    held_out = choice.cross_validated
    return [
        say.sentences(
            say("thresholds.chosen_for", goal=rule_name(subject, choice, "goal")),
            say("thresholds.on_this_data", **in_counts(subject, counts(model))),
            say("thresholds.assured") if model.goals == "assured" else "",
        ),
        say("thresholds.cross_validated", **in_counts(subject, held_out))
        if held_out
        else say("thresholds.not_validated"),
        say.sentences(
            say("thresholds.to_apply", threshold=choice.printed),
            tie_sentence(subject, model.tie) if model.tie else "",
        ),
    ]


def _why_it_stays(model: ModelResult, choice: ThresholdChoice | None) -> str:
    if model.goals in ("missed", "marginal"):
        return f"thresholds.goals_{model.goals}"
    if choice is None:
        return "clinical.no_threshold" if model.beats_baseline else "thresholds.no_skill"
    return "thresholds.stays" if choice.worthwhile else "thresholds.no_gain"


def tie_sentence(subject: Subject, tie: Tie) -> str:
    numbers = subject.say.numbers
    return subject.say(
        "advice.tie", share=numbers.share(tie.share), score=numbers.exact(tie.score), unit=subject.unit
    )


def in_counts(subject: Subject, at: Confusion) -> dict[str, str]:
    return {
        "caught": subject.say.numbers.count(at.tp),
        "recall": subject.share(at.tp, at.tp + at.fn),
        "alarms": subject.say("verdict.false_alarms", n=at.fp),
    }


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


def _listed(subject: Subject, model: ModelResult) -> list[ThresholdChoice]:
    """Beside an advised threshold, or the user's costs and goals, other rules would be rival advice."""
    best = recommended(model)
    if not subject.in_full("thresholds"):
        if best and subject.is_moved(model):
            return [best]
        return [
            choice for choice in model.thresholds if choice.rule not in _RULES_OF_THUMB
        ] or model.thresholds
    # The best that just meets the goals is left out where it meets them with a margin too.
    return [
        choice
        for choice in model.thresholds
        if choice.recommended
        or choice.rule != "within_goals"
        or not best
        or choice.threshold != best.threshold
    ]


def _choices(subject: Subject, model: ModelResult) -> Table:
    say = subject.say
    titles = [say(f"column.{key}") for key in ("threshold", "caught", "missed", "false_alarms")]
    titles += [
        say.metric("recall"),
        say.metric("precision"),
        *([say("column.cost")] if subject.result.costs else []),
    ]
    today = subject.today.model(model.name)
    printed = "–" if today.threshold is None else say.numbers.exact(today.threshold)
    rows = [
        _row(
            subject,
            Cell(subject.today.setting_name(model), style="strong"),
            printed,
            counts(today),
            today.cost,
        )
    ]
    rows += [_choice_row(subject, model, choice, len(titles)) for choice in _listed(subject, model)]
    head = [Cell(say("column.choice")), *cells(*titles, style="number")]
    title = subject.of_model(model, _heading(subject, model))
    return Table(title, head, rows, subject.weighting, "inline choices")


def _sweep(subject: Subject, model: ModelResult, sweep: Sweep) -> Figure:
    say, now = subject.say, counts(model)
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
    today, title = subject.today.model(model.name).threshold, say("thresholds.sweep_title")
    if today is not None and axis.low <= today <= axis.high:
        lines.append(Line([today] * 2, [0, 1], Pen(MUTED, width=0.6), subject.today.setting_name(model)))
    if subject.is_moved(model) and model.threshold is not None:
        lines.append(Line([model.threshold] * 2, [0, 1], Pen(ADVICE, width=0.9), say("advice.name")))
        title = say(
            "thresholds.sweep_at",
            threshold=say.numbers.exact(model.threshold),
            recall=say.show("recall", model.metrics["recall"]).value,
            precision=say.show("precision", model.metrics["precision"]).value,
        )
    note = say.sentences(say("thresholds.sweep_note"), scale_note(subject, model))
    return Figure(subject.of_model(model, title), note, line_chart(axis, share_axis(subject, "share"), lines))
