"""Page 1's table where a cost or a goal decides: today, retuned, each challenger, and no model."""

from collections.abc import Iterator
from dataclasses import dataclass, replace

from reportgen.document.blocks import Cell, Table, cells
from reportgen.document.sections.tables import Column, number_column, table_of
from reportgen.document.text.advice import expected_cost, flags_all_without_a_model, goal_names
from reportgen.document.text.decision import lead_decision
from reportgen.document.text.headline import advised, more_models
from reportgen.document.text.subject import MOST_MODELS, Subject, counts
from reportgen.records.decisions import Decision
from reportgen.records.measures import Confusion, Metric
from reportgen.result import ModelResult


@dataclass(frozen=True)
class _Option:
    name: Cell
    model: ModelResult | None
    """None for today's setting."""
    at: Confusion
    value: Metric
    meets_goals: bool


def options_table(subject: Subject) -> Table | None:
    say, lead = subject.say, lead_decision(subject)
    if lead and lead.is_at_thresholds:
        criterion, options = lead.criterion, list(_rivals(subject, lead))
    elif not lead and subject.result.costs and subject.is_moved(subject.focus):
        criterion, options = "cost", list(_alone(subject))
    else:
        return None
    shown = say.show_all(criterion, [option.value for option in options], rivals=False)
    missed = say("decision.misses_goal")
    columns = [
        [
            Cell(say("options.corner", per=subject.per), say("first.with_ranges")),
            *(option.name for option in options),
        ],
        number_column(say("options.flagged"), (_flagged(subject, option.at) for option in options)),
        number_column(say("column.caught"), (say.numbers.count(option.at.tp) for option in options)),
        number_column(say("column.missed"), (say.numbers.count(option.at.fn) for option in options)),
        number_column(say("column.false_alarms"), (say.numbers.count(option.at.fp) for option in options)),
        [
            Cell(say.metric(criterion), style="number"),
            *(
                Cell(one.value, one.range if option.meets_goals else missed, "number")
                for option, one in zip(options, shown, strict=True)
            ),
        ],
    ]
    expected = _expected(subject, options) if criterion == "cost" else None
    table = table_of("", [*columns, expected] if expected else columns, "", "headline")
    plain = [
        [row[0], *(replace(cell, style="number plain") for cell in row[1:5]), *row[5:]] for row in table.rows
    ]
    rows = [
        advised(row) if _is_advised(subject, option) else row
        for option, row in zip(options, plain, strict=True)
    ]
    if criterion == "cost":
        rows.append(_without_a_model(subject, options[0], len(table.head)))
    has_unsaid_goals = subject.focus.goals != "assured" and goal_names(subject)
    goals = say("decision.goals", goals=goal_names(subject)) if has_unsaid_goals else ""
    note = say.sentences(goals, say("options.expected_note") if expected else "", more_models(subject))
    return replace(table, rows=rows, note=note)


def _alone(subject: Subject) -> Iterator[_Option]:
    today, model = subject.today.focus, subject.focus
    yield _Option(
        Cell(subject.say("today.name")), None, counts(today), today.metrics["cost"], _meets_goals_today(today)
    )
    yield _Option(Cell(subject.say("advice.name")), model, counts(model), model.metrics["cost"], True)


def _meets_goals_today(model: ModelResult) -> bool:
    return all(choice.met_today is not False for choice in model.thresholds)


def _rivals(subject: Subject, lead: Decision) -> Iterator[_Option]:
    say, today, theirs = subject.say, subject.today.result.models[0], lead.theirs
    name = subject.name(today.name)
    yield _Option(
        Cell(name, say("today.row")),
        None,
        counts(today),
        today.metrics[lead.criterion],
        theirs.meets_goals_today,
    )
    reference = subject.result.models[0]
    if lead.same_alerts and subject.is_moved(reference):
        yield _Option(
            Cell(name, say("options.retuned")),
            reference,
            counts(reference),
            reference.metrics["recall"],
            True,
        )
    if theirs.printed and theirs.confusion and theirs.confusion != counts(today):
        remark = say("options.same_alerts" if lead.same_alerts else "options.retuned")
        yield _Option(Cell(name, remark), reference, theirs.confusion, theirs.judged, theirs.meets_goals)
    for decision in subject.decisions[: MOST_MODELS - 1]:
        if (ours := decision.ours).confusion and decision.criterion == lead.criterion:
            title = Cell(subject.name(decision.model), say(f"decision.outcome.{decision.outcome}"))
            yield _Option(title, subject.model(decision.model), ours.confusion, ours.judged, ours.meets_goals)


def _is_advised(subject: Subject, option: _Option) -> bool:
    advice = subject.result.advice
    if advice is None or advice.action == "withheld":
        return False
    if advice.action == "keep":
        return option.model is None
    return option.model is subject.focus and option.at == counts(subject.focus)


def _flagged(subject: Subject, at: Confusion) -> str:
    return subject.share(at.tp + at.fp, at.tp + at.fp + at.tn + at.fn)


def _expected(subject: Subject, options: list[_Option]) -> Column | None:
    """None if it would only repeat the costs."""
    money, here = subject.say.numbers.money, [option.value.defined for option in options]
    costs = [
        expected_cost(subject, option.model, cost) if option.model else cost
        for option, cost in zip(options, here, strict=True)
    ]
    if list(map(money, costs)) == list(map(money, here)):
        return None
    return number_column(subject.say("options.expected"), map(money, costs))


def _without_a_model(subject: Subject, today: _Option, width: int) -> list[Cell]:
    say, at = subject.say, today.at
    positives, negatives = at.tp + at.fn, at.fp + at.tn
    amounts = (positives, 0, negatives) if flags_all_without_a_model(subject) else (0, positives, 0)
    texts = [subject.share(amounts[0], positives), *map(say.numbers.count, amounts)]
    costs = [say.show("cost", today.value).baseline] * (width - 1 - len(texts))
    return [Cell(say("column.baseline"), style="quiet"), *cells(*texts, *costs, style="number quiet")]
