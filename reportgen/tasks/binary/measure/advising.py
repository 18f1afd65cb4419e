"""Which binary models should run at another threshold, and what each would save."""

from typing import Any

from reportgen.engine.cuts import Cut
from reportgen.engine.deciding import savings
from reportgen.engine.formulas.costs import cost
from reportgen.engine.population import Population
from reportgen.options import Options
from reportgen.records.advice import Saving
from reportgen.records.measures import Confusion
from reportgen.records.thresholds import ThresholdChoice
from reportgen.result import AdvisedModel, ModelResult, Result
from reportgen.tasks.binary.measure.objectives import asked_objectives
from reportgen.tasks.binary.measure.thresholds import Best
from reportgen.tasks.binary.measure.tuning import as_labels, optimism

_FAR_BETTER, _FAR_CHEAPER = 0.1, 0.2


def with_advised_thresholds(
    today: Result, population: Population, bests: list[Best], options: Options
) -> Result:
    """The reference moves only if that pays. A challenger moves to where it was compared."""
    pinned = [index > 0 and model.name in options.thresholds for index, model in enumerate(today.models)]
    choices = [None if is_pinned else best.choice for best, is_pinned in zip(bests, pinned, strict=True)]
    saved = _savings(population, choices) if today.costs else [None] * len(bests)
    is_asked = bool(asked_objectives(options, population.whole.models[0].weight))
    models: list[ModelResult] = []
    for model, best, choice, saving in zip(today.models, bests, choices, saved, strict=True):
        pays = _pays(best, model, None if models else saving, is_asked or options.priority != "balanced")
        is_compared = bool(models and choice) and (is_asked or bool(models[0].advised) or _is_matched(choice))
        update: dict[str, Any] = {
            "thresholds": [
                own.model_copy(update={"worthwhile": pays}) if own.recommended else own
                for own in best.choices
            ],
            "goals": best.goals if choice and best.goals_today != "assured" else best.goals_today,
            "saving": saving,
        }
        if choice and choice.printed and (pays or is_compared):
            update |= {
                "advised": AdvisedModel(threshold=float(choice.printed), tie=choice.tie),
                "goals": best.goals,
            }
        models.append(model.model_copy(update=update))
    return today.model_copy(update={"models": models})


def _is_matched(choice: ThresholdChoice | None) -> bool:
    return choice is not None and choice.rule == "same_alerts"


def _pays(best: Best, model: ModelResult, saving: Saving | None, is_asked: bool) -> bool:
    """Where the user has not said what a good threshold is, only a far better one is advised."""
    choice = best.choice
    if choice is None or best.objective is None or best.goals not in (None, "assured"):
        return False
    if best.goals_today != best.goals:
        return True
    if best.objective.of_cost and saving and (saving.low is None or saving.low <= 0):
        return False
    return choice.worthwhile if is_asked else far_better(choice, model)


def far_better(choice: ThresholdChoice, model: ModelResult) -> bool:
    """Than today's threshold, on rows that did not choose it."""
    now, then, gain = model.confusion, choice.cross_validated, choice.gain
    if not isinstance(now, Confusion) or then is None or gain is None:
        return False
    if choice.cost is not None and choice.rule != "best_metric":
        return gain >= _FAR_CHEAPER
    # F1 is flat near its peak: a threshold can give up little of it and still let most positives through.
    more_caught = (then.tp - now.tp) / (now.tp + now.fn)
    return gain >= _FAR_BETTER or (
        choice.rule == "max_f1" and gain > 0 and now.tp < now.fn and more_caught >= _FAR_BETTER
    )


def _savings(population: Population, choices: list[ThresholdChoice | None]) -> list[Saving | None]:
    """Paired on all the rows, less what each threshold gains from having been chosen on them."""
    cuts = [
        Cut(float(choice.printed), choice.tie) if choice and choice.printed else None for choice in choices
    ]
    if not any(cuts):
        return savings(population)
    beside_today = population.of_models([0, *range(len(cuts))]).unsliced()
    here = savings(as_labels(beside_today, [None, *cuts]))[1:]
    return [
        saving and saving.less(optimism(choice, cost)) if choice else saving
        for saving, choice in zip(here, choices, strict=True)
    ]
