"""The fields that come from the training rows, the rows left out, and the columns not asked for."""

from typing import Any

from reportgen.analyses.sampling.measure import rules
from reportgen.analyses.sampling.measure.left_out import describe_labelling, describe_unscored
from reportgen.analyses.sampling.measure.selection import cut_off, describe_selection
from reportgen.analyses.sampling.measure.split import describe_split
from reportgen.analyses.sampling.measure.unanswered import unanswered_rows, with_unanswered
from reportgen.analyses.sampling.record import Giveaways
from reportgen.engine.features import Analysis
from reportgen.engine.population import Population
from reportgen.options import Options
from reportgen.result import ModelResult, Result


def _measure(population: Population, result: Result, options: Options) -> Result:
    seen, plan = population.noticed(Giveaways) or Giveaways(), population.plan
    update: dict[str, Any] = {"repeats": seen.repeats, "training_column": seen.training_column}
    if every_part := population.where("every_part"):
        split = describe_split(every_part, seen.held_out, population)
        update["split"] = split.model_copy(update={"shared": seen.shared})
    if plan.task.has_positive and (unscored := population.where("unscored")):
        update["unscored"] = describe_unscored(unscored, population)
    if seen.other_kind and any(map(_seems_wrong, result.models)):
        update["source"] = result.source.model_copy(update={"doubts": [seen.other_kind]})
    fields = zip(result.models, _selections(population, result), strict=True)
    update["models"] = [model.model_copy(update=own) for model, own in fields]
    return with_unanswered(population, result.model_copy(update=update))


def _selections(population: Population, result: Result) -> list[dict[str, Any]]:
    task, unlabelled = population.plan.task, population.where("unlabelled")
    if unlabelled is None or not (task.has_classes or task.reads == "numbers"):
        return [{"cut_off": cut_off(m) if task.has_positive else None} for m in population.whole.models]
    if task.has_positive and not result.weighted:
        return [{"labelling": own} for own in describe_labelling(unlabelled, population)]
    lines = result.rows + result.rows_dropped
    return [{"selection": own} for own in describe_selection(unlabelled, population, lines)]


def _seems_wrong(model: ModelResult) -> bool:
    """Reversed, as the risk is against the time survived, or the gain from an offer against buying anyway."""
    skill = model.metrics.get("roc_auc") or model.metrics.get("r2")
    return (
        skill is not None
        and skill.high is not None
        and skill.high < (0.5 if "roc_auc" in model.metrics else 0)
    )


ANALYSIS = Analysis(measure=_measure, rules=rules.RULES, challenges=(unanswered_rows,))
