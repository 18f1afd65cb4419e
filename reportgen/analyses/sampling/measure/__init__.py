"""The fields that come from the training rows, the rows left out, and the columns not asked for."""

from typing import Any

from reportgen.analyses.sampling.measure import rules
from reportgen.analyses.sampling.measure.left_out import describe_labelling, describe_unscored
from reportgen.analyses.sampling.measure.split import describe_split
from reportgen.analyses.sampling.measure.unanswered import unanswered_rows, with_unanswered
from reportgen.analyses.sampling.record import Giveaways
from reportgen.engine.features import Analysis
from reportgen.engine.population import Population
from reportgen.options import Options
from reportgen.result import Result


def _measure(population: Population, result: Result, options: Options) -> Result:
    seen, plan = population.noticed(Giveaways) or Giveaways(), population.plan
    update: dict[str, Any] = {"repeats": seen.repeats, "training_column": seen.training_column}
    if every_part := population.where("every_part"):
        update["split"] = describe_split(every_part, seen.held_out, population)
    if plan.task.has_positive and (unscored := population.where("unscored")):
        update["unscored"] = describe_unscored(unscored, population)
    # Weights may allow for the labelling already.
    if plan.task.has_positive and not result.weighted and (unlabelled := population.where("unlabelled")):
        labellings = zip(result.models, describe_labelling(unlabelled, population), strict=True)
        update["models"] = [model.model_copy(update={"labelling": own}) for model, own in labellings]
    return with_unanswered(population, result.model_copy(update=update))


ANALYSIS = Analysis(measure=_measure, rules=rules.RULES, challenges=(unanswered_rows,))
