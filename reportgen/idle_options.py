"""Options that can have no effect on an evaluation. They are dropped, with a warning."""

from collections.abc import Collection
from dataclasses import replace

from reportgen.engine.features import tasks
from reportgen.loading.dataset import Dataset
from reportgen.options import Options


def idle_options(dataset: Dataset, options: Options) -> dict[str, str]:
    """Of those that were given, each with the reason."""
    plan, files = dataset.plan, [file for file, _ in dataset.input.opened]
    task = plan.task
    others = [name for other in tasks().values() if other.name != task.name for name in other.implied_by]
    reasons = dict.fromkeys([*task.ignores, *others], f"this task is {task.name}")
    if not task.has_classes and options.cost_over is None:
        reasons["volume"] = "there are no counts or costs to scale"
    if task.has_truth and options.cost_fp is None and options.cost_over is None:
        reasons["currency"] = "there are no costs"
    if len(plan.models) == 1:
        reasons["min_difference"] = "there is only one model"
    if task.has_classes and not any(model.score_kind for model in plan.models):
        reasons["score_kind"] = "no model has scores"
    if not any(file.kind == "workbook" for file in files):
        reasons["sheet"] = "no file is a workbook"
    if not any(file.kind == "text" for file in files):
        reasons["encoding"] = "no file is text"
    usual = Options()
    return {
        name: reason for name, reason in reasons.items() if getattr(options, name) != getattr(usual, name)
    }


def without_idle(idle: Collection[str], dataset: Dataset, options: Options) -> tuple[Dataset, Options]:
    settings = [setting for setting in dataset.source.settings if setting.option not in idle]
    source = dataset.source.model_copy(update={"settings": settings})
    return replace(dataset, source=source), replace(
        options, **{name: getattr(Options(), name) for name in idle}
    )
