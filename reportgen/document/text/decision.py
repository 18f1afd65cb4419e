"""A decision in words: what to do, what it is worth, and what the threshold alone is worth."""

from dataclasses import replace

from reportgen.document.blocks import Cell, Table, cells
from reportgen.document.findings import worded_fields
from reportgen.document.text.headline import more_models
from reportgen.document.text.subject import MOST_MODELS, Subject, recommended
from reportgen.records.decisions import Decision
from reportgen.records.evidence.decisions import ClassRegression
from reportgen.records.measures import Difference, Metric
from reportgen.records.thresholds import ThresholdChoice

_WORTHLESS = 0.99
"""A cost of this share of having no model, or more."""


def names_of(subject: Subject, decision: Decision) -> dict[str, str]:
    return {"model": subject.quoted(decision.model), "reference": subject.quoted(decision.reference)}


def outcome_sentence(subject: Subject, decision: Decision) -> str:
    """What is so, without advice. Where no goal was stated, a higher AUC means only a better ranking."""
    say, names, where = subject.say, names_of(subject, decision), _where_it_loses(subject, decision)
    for objection in subject.objections(subject.model(decision.model)):
        if say.has(key := f"finding.{objection.code}.outcome"):
            return say(key, **names | worded_fields(subject, objection))
    kind = "ranks" if decision.criterion.endswith("roc_auc") else "plain"
    if where and decision.outcome != "worse":
        return say(
            f"decision.but.{kind if decision.outcome == 'trade_off' else 'level'}", where=where, **names
        )
    if decision.outcome == "trade_off":
        return say("decision.but.goal", **names)
    if decision.outcome in ("better", "worse"):
        return say(f"decision.{kind}.{decision.outcome}", **names)
    return say(f"decision.{decision.outcome}", **names)


def _where_it_loses(subject: Subject, decision: Decision) -> str:
    lost = next(iter(subject.objections(subject.model(decision.model))), None)
    if lost and (place := lost.of_slice()):
        return subject.slice_name(*place)
    return (
        subject.say("decision.class", kind=subject.kind(lost.label))
        if isinstance(lost, ClassRegression)
        else ""
    )


def decision_headline(subject: Subject, *, doubtful: bool) -> str:
    """It advises only on a stated goal, and only while nothing casts doubt on the numbers."""
    say, lead, decisions = subject.say, subject.decisions[0], subject.decisions
    names, advises = names_of(subject, lead), lead.stated and not doubtful
    if _saves_nothing(subject):
        setting = "as_set" if not lead.ours.printed else "for_goals" if lead.goals else "at_best"
        return say.sentences(
            say(f"decision.worthless.{setting}", instead=no_model(subject)),
            outcome_sentence(subject, lead) if _where_it_loses(subject, lead) else "",
        )
    if lead.outcome == "better" and advises and lead.ours.meets_goals:
        return say(
            "decision.switch_at" if lead.ours.printed else "decision.switch",
            threshold=lead.ours.printed,
            **names,
        )
    if len(decisions) > 1 and lead.outcome not in ("better", "trade_off"):
        return say("decision.none_better", **names)
    told = outcome_sentence(subject, lead)
    keeps = advises and lead.outcome in ("worse", "equivalent") and lead.theirs.meets_goals
    return say.sentences(say("decision.keep", **names) if keeps else "", told)


def _saves_nothing(subject: Subject) -> bool:
    """Whether every model, as it is compared, costs about as much as having none, or more."""
    costs = [side.judged for d in subject.decisions if d.criterion == "cost" for side in (d.ours, d.theirs)]
    return bool(costs) and all(c.baseline and (c.value or 0) >= _WORTHLESS * c.baseline for c in costs)


def no_model(subject: Subject) -> str:
    """The cheaper way of doing without a model."""
    costs, (negatives, positives) = subject.result.costs, subject.result.truth.classes
    flag_all = costs is not None and costs.fp * negatives.amount < costs.fn * positives.amount
    return subject.say("decision.flag_all" if flag_all else "decision.flag_none")


def decision_detail(subject: Subject, decision: Decision) -> list[str]:
    say, names = subject.say, names_of(subject, decision)
    told = [_cost_gap(subject, decision) if decision.criterion == "cost" else _gap(subject, decision)]
    if decision.outcome == "undecided":
        rows = decision.rows_to_settle
        sizes = {"rows": subject.rows(rows), "more": subject.more_than_now(rows)} if rows else {}
        told.append(say("decision.settle" if rows else "decision.no_range", **sizes))
    sides = ((decision.ours, names["model"]), (decision.theirs, names["reference"]))
    if missing := [name for standing, name in sides if not standing.meets_goals]:
        told.append(
            say("decision.goal_missed", who=say.listed(missing))
            if len(missing) == 1
            else say("decision.goals_unmet")
        )
    return [*told, _today(subject, decision), _threshold_alone(subject, decision)]


def _gap(subject: Subject, decision: Decision) -> str:
    say, name, pair = subject.say, decision.criterion, [decision.ours.judged, decision.theirs.judged]
    ours, theirs = say.show_all(name, pair)
    gap = Difference(difference=decision.difference, low=decision.low, high=decision.high)
    (difference, span), tuned = (
        say.difference(name, gap, pair),
        decision.ours.printed or decision.theirs.printed,
    )
    values = {"metric": say.metric_inline(name), "value": ours.value, "other": theirs.value}
    told = say("decision.gap", **names_of(subject, decision), **values)
    if name == "recall" and decision.goals and decision.ours.confusion and decision.theirs.confusion:
        at, rival = decision.ours.confusion, decision.theirs.confusion
        caught = {"caught": say.numbers.count(at.tp), "other": say.numbers.count(rival.tp)}
        cases = subject.cases(at.tp + at.fn, subject.result.positive)
        told = say("decision.catches", cases=cases, **names_of(subject, decision), **caught)
    if decision.goals and tuned:
        told = say("decision.within", goals=goal_names(subject), text=told)
    if decision.low is None or decision.high is None:
        return told
    if decision.outcome == "undecided":
        loss, gain = (_size(subject, name, end) for end in _loss_and_gain(decision))
        return say.sentences(told, say("decision.either_way", metric=values["metric"], loss=loss, gain=gain))
    if decision.outcome == "equivalent":
        return say.sentences(
            told, say("decision.within_least", least=_size(subject, name, decision.min_difference))
        )
    return say.sentences(told, say("decision.range", difference=difference, range=span))


def _loss_and_gain(decision: Decision) -> list[float]:
    return sorted((end or 0) * decision.sign for end in (decision.low, decision.high))


def _size(subject: Subject, name: str, value: float) -> str:
    return subject.say.difference(name, Difference(difference=abs(value)))[0].removeprefix("+")


def _cost_gap(subject: Subject, decision: Decision) -> str:
    say, money = subject.say, subject.say.numbers.money
    values = {"rows": subject.all_rows, **names_of(subject, decision)}
    if decision.low is None or decision.high is None:
        return _gap(subject, decision)
    loss, gain = _loss_and_gain(decision)
    if decision.outcome == "undecided":
        return say("decision.cost.undecided", loss=money(-loss), gain=money(gain), **values)
    if decision.outcome == "equivalent":
        return say("decision.cost.equivalent", amount=money(max(-loss, gain)), **values)
    amount, span = (
        printed_saving(subject, decision.ours.judged, decision.theirs.judged),
        sorted((abs(loss), abs(gain))),
    )
    key = "decision.cost.worse" if decision.outcome == "worse" else "decision.cost.better"
    return say(key, amount=amount, range=say.span(*map(money, span)), **values)


def printed_saving(subject: Subject, first: Metric, second: Metric) -> str:
    """The gap between two costs as they are printed."""
    numbers = subject.say.numbers
    ours, theirs = (round(cost.value or 0, numbers.money_decimals) for cost in (first, second))
    return numbers.money(abs(ours - theirs))


def _today(subject: Subject, decision: Decision) -> str:
    """Said only if today's thresholds point the other way."""
    today, gap = decision.today, decision.difference or 0
    if (
        today is None
        or (today.difference or 0) * gap >= 0
        or abs(today.difference or 0) < decision.min_difference
    ):
        return ""
    if decision.outcome in ("undecided", "equivalent") and today.verdict == "no_clear_difference":
        return ""
    say, name, pair = subject.say, decision.criterion, [decision.ours.today, decision.theirs.today]
    if name == "cost":
        key = "decision.today_dearer" if gap < 0 else "decision.today_cheaper"
        return say(key, amount=printed_saving(subject, *pair), **names_of(subject, decision))
    ours, theirs = say.show_all(name, pair)
    return say(
        "decision.today_reversed", metric=say.metric_inline(name), value=ours.value, other=theirs.value
    )


def _threshold_alone(subject: Subject, decision: Decision) -> str:
    say, own, name = subject.say, decision.theirs, decision.criterion
    choice = recommended(subject.model(decision.reference))
    if own.printed is None or choice is None:
        return ""
    values = {"reference": subject.quoted(decision.reference), "threshold": own.printed}
    if not choice.worthwhile:
        return say("decision.threshold.nothing", **values)
    if name == "cost":
        key = "saves" if (own.judged.value or 0) <= (own.today.value or 0) else "costs"
        effect = say(f"decision.threshold.{key}", amount=printed_saving(subject, own.judged, own.today))
    else:
        before, after = (shown.value for shown in say.show_all(name, [own.today, own.judged]))
        effect = say("decision.threshold.moves", metric=say.metric_inline(name), before=before, after=after)
    key = "meets_goals" if own.meets_goals and not own.meets_goals_today else "alone"
    return say(f"decision.threshold.{key}", effect=effect, **values)


def goal_names(subject: Subject) -> str:
    choices = (
        choice for model in subject.result.models for choice in model.thresholds if choice.goal is not None
    )
    return subject.say.listed(dict.fromkeys(rule_name(subject, choice, "goal") for choice in choices), 5)


def criterion_table(subject: Subject) -> Table | None:
    """Page 1's table where a stated goal decides between binary models: today, and as they are compared."""
    say, lead = subject.say, subject.decisions[0]
    if not lead.stated or lead.ours.confusion is None:
        return None
    shown = subject.decisions[: MOST_MODELS - 1]
    entries = [(lead.reference, say("comparison.reference"), lead.theirs)]
    entries += [(each.model, say(f"decision.outcome.{each.outcome}"), each.ours) for each in shown]
    name, tuned = lead.criterion, any(standing.printed for _, _, standing in entries)
    values = iter(say.show_all(name, [m for _, _, s in entries for m in (s.today, s.judged)], rivals=False))
    rows = []
    for model, outcome, standing in entries:
        today, judged, at = next(values), next(values), standing.confusion
        assert at is not None
        threshold = subject.model(model).threshold
        now = "" if threshold is None else say.numbers.exact(threshold)
        remark = "" if standing.meets_goals_today else say("decision.misses_goal")
        row = [
            Cell(subject.name(model), outcome),
            *([Cell(today.value, remark or today.range, "number")] if tuned else []),
            Cell(
                judged.value, judged.range if standing.meets_goals else say("decision.misses_goal"), "number"
            ),
            *cells(
                standing.printed or now or "–",
                say.numbers.count(at.tp),
                say.numbers.count(at.fp),
                style="number plain",
            ),
        ]
        wins = model == lead.model and lead.outcome == "better" and not _saves_nothing(subject)
        rows.append([replace(cell, style=f"{cell.style} advised") for cell in row] if wins else row)
    if name == "cost":
        baseline = say.numbers.money(lead.theirs.today.baseline or 0)
        label = say("format.aside", text=say("column.baseline"), aside=no_model(subject))
        rows.append(
            [Cell(label, style="quiet"), *cells(*[baseline] * (1 + tuned), "", "", "", style="number quiet")]
        )
    best = say("decision.within_goals" if lead.goals else "decision.at_best")
    titles = [
        *[say("thresholds.today"), best][: 1 + tuned],
        *(say(f"column.{key}") for key in ("threshold", "caught", "false_alarms")),
    ]
    corner = say("decision.cost_per", rows=subject.all_rows) if name == "cost" else say.metric(name)
    head = [Cell(corner, say("first.with_ranges")), *cells(*titles, style="number")]
    goals = say("decision.goals", goals=goal_names(subject)) if lead.goals else ""
    return Table("", head, rows, say.sentences(goals, more_models(subject)), "headline")


def rule_name(subject: Subject, choice: ThresholdChoice, form: str = "rule") -> str:
    """As a heading or, with the form "goal", within a sentence."""
    numbers, goal = subject.say.numbers, choice.goal or 0
    written = numbers.count(goal) if choice.rule == "capacity" else f"{goal * 100:.10g}%"
    return subject.say(f"{form}.{choice.rule}", goal=written)
