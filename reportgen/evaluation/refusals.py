"""Options that do not suit the task or the models that the data turned out to hold."""

from reportgen.config import Options
from reportgen.config.declaration import flag
from reportgen.errors import InputError, named, suggestion
from reportgen.metrics.analyses.objectives import GOAL_NAMES
from reportgen.tallies.rows import Plan


def refuse_impossible(plan: Plan, options: Options) -> None:
    """An option that could have no effect is refused, or the user would believe that it had one."""
    for name in (*GOAL_NAMES, "cost_fp", "prevalence"):
        if getattr(options, name) is None:
            continue
        if not plan.task.has_positive:
            raise InputError(f"{flag(name)} is for binary models, and this task is {plan.task.name}.", name)
        if name in GOAL_NAMES and not any(model.score_kind for model in plan.models):
            message = f"{flag(name)} chooses a threshold, so it needs scores. Name them with --score."
            raise InputError(message, name, "score")
    for name in options.appendix:
        if name not in plan.task.appendices:
            message = f"--appendix {name} is for binary models, and this task is {plan.task.name}."
            raise InputError(message, "appendix")
        if name == "credit" and not any(model.score_kind for model in plan.models):
            raise InputError("--appendix credit needs scores. Name them with --score.", "appendix", "score")
    for name in ("time", "baseline", "interval"):
        if getattr(options, name) and plan.task.name != "regression":
            remedy = "If the values are quantities, add --task regression."
            raise InputError(
                f"{flag(name)} is for regression, and this task is {plan.task.name}. {remedy}", name
            )
    deciding = [m.name for m in plan.task.metrics if m.better != "zero" and m.name != "max_error"]
    if options.decide_on and options.decide_on not in deciding:
        message = (
            f"--decide-on cannot be {named(options.decide_on)}. {suggestion(options.decide_on, deciding)}"
        )
        raise InputError(message, "decide_on")
    if options.decide_on == "cost" and options.cost_fp is None:
        raise InputError("--decide-on cost needs --cost-fp and --cost-fn.", "decide_on", "cost_fp", "cost_fn")
