"""The advice in words: what to do, and what that saves against today."""

from reportgen.document.text.subject import Subject
from reportgen.records.thresholds import ThresholdChoice
from reportgen.result import ModelResult


def no_model(subject: Subject) -> str:
    """The cheaper way of doing without a model."""
    if subject.result.positive is None:
        return subject.say("priced.rival")
    return subject.say("decision.flag_all" if flags_all_without_a_model(subject) else "decision.flag_none")


def goal_names(subject: Subject) -> str:
    choices = (
        choice for model in subject.result.models for choice in model.thresholds if choice.goal is not None
    )
    return subject.say.listed(dict.fromkeys(rule_name(subject, choice, "goal") for choice in choices), 5)


def rule_name(subject: Subject, choice: ThresholdChoice, form: str = "rule") -> str:
    """As a heading or, with the form "goal", within a sentence."""
    numbers, goal = subject.say.numbers, choice.goal or 0
    written = numbers.count(goal) if choice.rule == "capacity" else f"{goal * 100:.10g}%"
    return subject.say(f"{form}.{choice.rule}", goal=written)


def instruction(subject: Subject, action: str) -> str:
    """Nothing where there is no choice to make, or where another sentence says what stands in the way."""
    say, advice = subject.say, subject.result.advice
    if advice is None or advice.obstacle in ("doubt", "no_skill", "fault", "trade_off"):
        return ""
    if advice.obstacle == "no_saving" or (advice.action == "retune" and subject.focus.is_worthless):
        return say(
            "advice.no_saving" if subject.several else "advice.no_saving_alone", instead=no_model(subject)
        )
    if advice.obstacle:
        return say(f"advice.{advice.obstacle}", goals=goal_names(subject))
    values = {"model": subject.quoted(advice.model), "action": action}
    if subject.several:
        return say(
            f"advice.{advice.action}" + ("_and" if action and advice.action == "switch" else ""), **values
        )
    if advice.action == "retune":
        return say("advice.retune_alone", **values)
    return (
        say("advice.keep_alone")
        if subject.focus.thresholds and (subject.result.costs or subject.focus.goals)
        else ""
    )


def expected_cost(subject: Subject, model: ModelResult, here: float) -> float:
    """On rows that did not choose its threshold, as it is printed. `here` is on those that did."""
    today = subject.today.result.models[0].metrics["cost"].defined
    has_optimism = (
        model.saving and model.thresholds and (model.advised or model.name == subject.result.models[0].name)
    )
    expected = max(today - model.saving.value, here) if model.saving and has_optimism else here
    return round(expected, subject.say.numbers.money_decimals)


def saving_sentence(subject: Subject) -> str:
    """The one saving, and the part of it that needs no new model."""
    say, advice, money = subject.say, subject.result.advice, subject.say.numbers.money
    if advice is None or advice.saving is None or advice.action == "keep" or subject.focus.is_worthless:
        return ""
    saved, low, high = _printed_saving(subject, subject.focus), advice.saving.low, advice.saving.high
    values = {"per": subject.per, "today": say("today.against"), "amount": money(abs(saved))}
    if low is None or high is None:
        return ""
    if low <= 0 <= high:
        return say("advice.level", loss=money(-low), gain=money(high), **values)
    span = say.span(*map(money, sorted((abs(low), abs(high)))))
    told = say("advice.saves" if low > 0 else "advice.costs", range=span, **values)
    reference = subject.result.models[0]
    if (
        advice.action == "switch"
        and subject.is_moved(reference)
        and 0 < (part := _printed_saving(subject, reference)) < saved
    ):
        return say.sentences(told, say("advice.without_new_model", amount=money(part)))
    return told


def _printed_saving(subject: Subject, model: ModelResult) -> float:
    today = round(subject.today.result.models[0].metrics["cost"].defined, subject.say.numbers.money_decimals)
    return today - expected_cost(subject, model, model.metrics["cost"].defined)


def flags_all_without_a_model(subject: Subject) -> bool:
    """Whether that is cheaper than flagging none."""
    costs, (negatives, positives) = subject.result.costs, subject.result.truth.classes
    return costs is not None and costs.fp * negatives.amount < costs.fn * positives.amount
