"""How many cases a model answers, of each class, and what answering fewer would gain."""

from collections.abc import Iterator, Sequence

from reportgen.analyses.declined.record import Answers, ClassAnswers
from reportgen.document.blocks import Block, Cell, Figure, Table, paired
from reportgen.document.sections.charts import dot, model_line, pen_of, ruler, share_axis, strip
from reportgen.document.sections.tables import how_to_read, omitted
from reportgen.document.text.headline import metric_cells
from reportgen.document.text.subject import Subject
from reportgen.document.view import Contribution, Scope
from reportgen.plots.axis import linear
from reportgen.plots.lines import Line, Mark, line_chart
from reportgen.plots.style import BASELINE
from reportgen.result import ModelResult

_MANY = 0.05
"""With fewer rows lacking a prediction, the finding on rows left out says enough."""
_MOST_CLASSES = 10


def _answers(model: ModelResult) -> Answers | None:
    answers = model.answers
    return answers if answers and (model.threshold or 1 - answers.share.defined >= _MANY) else None


def _scope(subject: Subject, model: ModelResult, who: str) -> Scope | None:
    say, answers = subject.say, _answers(model)
    if answers is None:
        return None
    name = "answered_accuracy" if model.threshold else "accuracy"
    if model.metrics[name].value is None:
        return Scope(say("declined.answers_none", who=who), say("declined.on_all"))
    values = {
        "who": who,
        "share": say.show("answered", answers.share).value
        if model.threshold
        else say.numbers.share(answers.share.defined),
        "accuracy": say.show(name, model.metrics[name]).value,
        "unit": subject.unit if subject.result.presentation.unit else say("format.cases_unit"),
    }
    if model.threshold:
        return Scope(say("declined.answers_there", **values), say("declined.on_all"))
    told = say("declined.all_answer" if subject.several else "declined.answers", **values)
    # A binary model's recall counts the positives that it declined.
    return Scope(told, say("declined.on_those") if subject.result.positive is None else who)


def _shares(subject: Subject, classes: Sequence[ClassAnswers]) -> list[Cell]:
    """They are written as a class's recall is."""
    return metric_cells(subject, "recall", [each.share for each in classes], rivals=False)


def _limits(subject: Subject, model: ModelResult) -> Iterator[str]:
    if (answers := _answers(model)) and len(answers.per_class) > 1 and answers.share.value:
        least, most = answers.per_class[0], answers.per_class[-1]
        low, high = (cell.text for cell in _shares(subject, [least, most]))
        kinds = {"least": subject.kind(least.label), "most": subject.kind(most.label)}
        yield subject.say("declined.by_class", low=low, high=high, **kinds)


def _by_class(subject: Subject, model: ModelResult, answers: Answers) -> Table:
    say, axis, shown = subject.say, share_axis(subject, "answered"), answers.per_class[:_MOST_CLASSES]
    values = _shares(subject, shown)
    rows = [
        [
            Cell(subject.short(subject.label(each.label), 16)),
            Cell(value.text, style="number"),
            strip(subject, axis, [dot(each.share)], answers.share.value, value.note),
        ]
        for each, value in zip(shown, values, strict=True)
    ]
    head = [Cell(say("column.class")), Cell(say.metric("answered"), style="number"), ruler(subject, axis)]
    title = say("declined.least_answered", kind=subject.kind(shown[0].label), share=values[0].text)
    note = say.sentences(
        say("declined.chart_note"), omitted(subject, "declined.omitted", len(shown), len(answers.per_class))
    )
    return Table(subject.of_model(model, title), head, rows, note, "picture")


def _curves(subject: Subject) -> list[Figure]:
    say, focus = subject.say, subject.focus
    curves = [(model, model.answer_curve) for model in subject.leading if model.answer_curve]
    if not curves or (own := focus.answer_curve) is None:
        return []
    goals = [choice.goal for choice in focus.thresholds if choice.goal is not None]
    heights = [1, *goals, *(height for _, curve in curves for height in curve.y)]
    y = linear(say("axis.answered_accuracy"), [*heights, min(*heights, 0.95)], say.numbers.percent_ticks)
    lines = [model_line(subject, model, curve.x, curve.y) for model, curve in curves]
    lines += [Line([0, 1], [goal, goal], BASELINE, say("declined.goal")) for goal in goals]
    marks = [
        Mark(
            model.metrics["answered"].defined,
            height,
            subject.setting_name(model) if model is focus else "",
            pen_of(subject, model).colour,
        )
        for model, _ in curves
        if model.threshold and (height := model.metrics["answered_accuracy"].value) is not None
    ]
    svg = line_chart(share_axis(subject, "answered"), y, lines, marks)
    if focus.threshold and marks:
        share, accuracy = (
            say.show(name, focus.metrics[name]).value for name in ("answered", "answered_accuracy")
        )
    else:
        at = min(range(len(own.x)), key=lambda place: abs(own.x[place] - 0.5))
        share, accuracy = f"{own.x[at]:.0%}", say.numbers.share(own.y[at])
    title = subject.of_model(focus, say("declined.curve_title", share=share, accuracy=accuracy))
    return [Figure(title, say("declined.curve_note"), svg)]


def _blocks(subject: Subject) -> list[Block]:
    answers = _answers(subject.focus)
    return [*_curves(subject), *([_by_class(subject, subject.focus, answers)] if answers else [])]


def _is_on_first_page(subject: Subject) -> bool:
    return bool(subject.focus.goals or _answers(subject.focus))


def _pictures(subject: Subject, pictures: list[Block]) -> list[Block]:
    """The curve shows a comparison at a goal. Any other keeps its own picture."""
    if not _is_on_first_page(subject) or not (own := _blocks(subject)):
        return pictures
    if subject.focus.goals:
        return [*own, *pictures][:2]
    return [own[-1], pictures[-1 if subject.several else 0]]


def _section(subject: Subject) -> list[Block]:
    if not (_is_on_first_page(subject) or subject.in_full("declined")):
        return []
    blocks = _blocks(subject) if subject.focus.answer_curve else []
    if len(blocks) == 1:
        blocks.append(how_to_read(subject, subject.say("declined.reading")))
    return paired(blocks)


SHOW = Contribution(sections={"declined": _section}, scope=_scope, limits=_limits, pictures=_pictures)
