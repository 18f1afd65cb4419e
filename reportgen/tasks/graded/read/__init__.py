"""Each model's marks, from columns or from a tool's logs."""

from collections.abc import Sequence
from dataclasses import replace

from reportgen.loading.plan.recipe import Planning, Recipe
from reportgen.loading.readers import Shaped, TaskReader
from reportgen.loading.shaping.sides import BY_FILE
from reportgen.loading.sources.files import File
from reportgen.loading.sources.table import InputTable
from reportgen.options import Options
from reportgen.tasks.graded.measure import Graded
from reportgen.tasks.graded.read.doubts import markers
from reportgen.tasks.graded.read.harness import read_harness
from reportgen.tasks.graded.read.logs import read_logs
from reportgen.tasks.graded.read.runs import without_lists
from reportgen.tasks.graded.read.summaries import without_summaries


def _recipe(planning: Planning) -> Recipe:
    marks, recipe = planning.survey.extremes.values(), planning.recipe
    roles, options = recipe.reading.roles, planning.options
    task = Graded(
        better=roles.better or options.better or "higher",
        pass_fail=not options.currency
        and all(own.low >= 0 and own.high <= 1 and not own.fractions for own in marks),
        grade_name=options.grade_name or dict(roles.implied).get("grade_name"),
        currency=options.currency and options.currency.upper(),
    )
    return replace(recipe, plan=replace(recipe.plan, task=task))


def _logs(files: Sequence[File], tables: Sequence[InputTable], options: Options) -> Shaped | None:
    """Options for another task, or another way to tell the models apart, make them plain tables."""
    wanted = options.task in (None, "graded") and options.models_by in (None, BY_FILE) and not options.truth
    if not files or not wanted:
        return None
    return read_harness(files, tables, options) or read_logs(files, tables, options)


READER = TaskReader(
    recipe=_recipe,
    doubts=(markers,),
    files=lambda files: without_lists(without_summaries(files)),
    exports=_logs,
)
