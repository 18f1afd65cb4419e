"""Each model's marks, from columns or from a harness's logs."""

from dataclasses import replace

from reportgen.loading.plan.recipe import Planning, Recipe
from reportgen.loading.readers import TaskReader
from reportgen.tasks.graded.measure import Graded
from reportgen.tasks.graded.read.harness import read_logs, without_summaries


def _recipe(planning: Planning) -> Recipe:
    marks, recipe = planning.survey.extremes.values(), planning.recipe
    pass_fail = all(own.low >= 0 and own.high <= 1 and not own.fractions for own in marks)
    return replace(
        recipe, plan=replace(recipe.plan, task=Graded(planning.options.better or "higher", pass_fail))
    )


READER = TaskReader(recipe=_recipe, files=without_summaries, exports=read_logs)
