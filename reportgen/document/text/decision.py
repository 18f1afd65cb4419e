"""A decision in words: how a challenger stands against the reference, and by how much."""

from reportgen.document.findings import further_values, worded_fields
from reportgen.document.text.subject import Subject
from reportgen.records.decisions import Decision
from reportgen.records.evidence.decisions import ClassRegression
from reportgen.records.measures import Difference, Metric


def lead_decision(subject: Subject) -> Decision | None:
    """On the advised challenger, or else on the best."""
    advised = (decision for decision in subject.decisions if decision.model == subject.focus.name)
    return next(advised, next(iter(subject.decisions), None))


def names_of(subject: Subject, decision: Decision) -> dict[str, str]:
    return {"model": subject.quoted(decision.model), "reference": subject.quoted(decision.reference)}


def standing_sentence(subject: Subject, lead: Decision) -> str:
    """Nothing where the instruction and the numbers that follow say it."""
    if (
        len(subject.decisions) > 1
        and lead.outcome == lead.by_its_range
        and lead.outcome not in ("better", "trade_off")
    ):
        return subject.say("decision.none_better", **names_of(subject, lead))
    advice = subject.result.advice
    is_implied = (
        advice and advice.action != "withheld" and lead.outcome == lead.by_its_range in ("better", "worse")
    )
    return (
        ""
        if is_implied and (_is_switch(subject) or lead.criterion == "cost")
        else outcome_sentence(subject, lead)
    )


def _is_switch(subject: Subject) -> bool:
    return subject.result.advice is not None and subject.result.advice.action == "switch"


def outcome_sentence(subject: Subject, decision: Decision) -> str:
    """What is so, without advice. Where no goal was stated, a higher AUC means only a better ranking."""
    say, names, where = subject.say, names_of(subject, decision), _where_it_loses(subject, decision)
    for objection in subject.objections(subject.model(decision.model)):
        changes_it = objection.overturned(decision.by_its_range) != decision.by_its_range
        if changes_it and say.has(key := f"finding.{objection.code}.outcome"):
            return say(
                key,
                **names
                | worded_fields(subject, objection)
                | further_values(objection, subject, subject.model(decision.model)),
            )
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


def decision_detail(subject: Subject, decision: Decision) -> list[str]:
    """After "switch", the one saving is that against today."""
    say, names = subject.say, names_of(subject, decision)
    told = []
    if decision.criterion != "cost":
        told.append(_gap(subject, decision))
    elif not _is_switch(subject):
        told.append(_cost_gap(subject, decision))
    if decision.outcome == decision.by_its_range == "undecided":
        told.append(_what_would_settle(subject, decision))
    sides = ((decision.ours, names["model"]), (decision.theirs, names["reference"]))
    missing = [name for standing, name in sides if not standing.meets_goals]
    if len(missing) == 1:
        told.append(say("decision.goal_missed", who=missing[0]))
    return told


def _lacks_rows(subject: Subject, decision: Decision) -> bool:
    return decision.outcome == "undecided" and not subject.result.withheld(decision)


def _what_would_settle(subject: Subject, decision: Decision) -> str:
    """More rows are worth gathering only while the challenger could be better by enough to matter."""
    if decision.low is not None and _loss_and_gain(decision)[1] <= decision.min_difference:
        return subject.say("decision.not_worth_settling")
    if (rows := decision.rows_to_settle) is None:
        return subject.say("decision.no_range")
    return subject.say("decision.settle", rows=subject.rows(rows), more=subject.more_than_now(rows))


def _gap(subject: Subject, decision: Decision) -> str:
    say, name, pair = subject.say, decision.criterion, [decision.ours.judged, decision.theirs.judged]
    ours, theirs = say.show_all(name, pair)
    gap = Difference(difference=decision.difference, low=decision.low, high=decision.high)
    difference, span = say.difference(name, gap, pair)
    values = {"metric": say.metric_inline(name), "value": ours.value, "other": theirs.value}
    told = say("decision.gap", **names_of(subject, decision), **values)
    if (
        name == "recall"
        and (decision.goals or decision.same_alerts)
        and decision.ours.confusion
        and decision.theirs.confusion
    ):
        at, rival = decision.ours.confusion, decision.theirs.confusion
        caught = {"caught": say.numbers.count(at.tp), "other": say.numbers.count(rival.tp)}
        cases = subject.cases(at.tp + at.fn, subject.result.positive)
        told = say("decision.catches", cases=cases, **names_of(subject, decision), **caught)
    if decision.same_alerts:
        told = say("decision.same_alerts", text=told)
    if decision.low is None or decision.high is None:
        return told
    if decision.by_its_range == "undecided":
        loss, gain = (_size(subject, name, end) for end in _loss_and_gain(decision))
        return say.sentences(
            told, say("decision.either_way", **names_of(subject, decision), loss=loss, gain=gain)
        )
    if decision.by_its_range == "equivalent":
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
    values = {"per": subject.per, **names_of(subject, decision)}
    if decision.low is None or decision.high is None:
        return _gap(subject, decision)
    loss, gain = _loss_and_gain(decision)
    if decision.by_its_range == "undecided":
        return say("decision.cost.undecided", loss=money(-loss), gain=money(gain), **values)
    if decision.by_its_range == "equivalent":
        return say("decision.cost.equivalent", amount=money(max(-loss, gain)), **values)
    amount, span = (
        printed_saving(subject, decision.ours.judged, decision.theirs.judged),
        sorted((abs(loss), abs(gain))),
    )
    key = "decision.cost.worse" if decision.by_its_range == "worse" else "decision.cost.better"
    return say(key, amount=amount, range=say.span(*map(money, span)), **values)


def printed_saving(subject: Subject, first: Metric, second: Metric) -> str:
    """The gap between two costs as they are printed."""
    numbers = subject.say.numbers
    ours, theirs = (round(cost.value or 0, numbers.money_decimals) for cost in (first, second))
    return numbers.money(abs(ours - theirs))
