"""What a task's or an analysis's `measure` declares, and all of those that the registry lists."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

from reportgen import registry
from reportgen.engine.measured import Measured
from reportgen.engine.metric import MetricDeclaration
from reportgen.engine.population import Population
from reportgen.engine.rules.rule import Rule
from reportgen.engine.task import Reads, Task
from reportgen.errors import InputError
from reportgen.options import Options
from reportgen.result import Result
from reportgen.tallies.rows import Plan


@dataclass(frozen=True, kw_only=True)
class Analysis:
    """Each part may be left out."""

    applies: Callable[[Plan, Options], bool] = lambda plan, options: True
    """It raises InputError for an option that these rows cannot serve."""
    metrics: tuple[MetricDeclaration[Any], ...] = ()
    """Added to every model's, for an appendix."""
    of_model: Callable[[Measured], dict[str, Any]] = lambda measured: {}
    """Its fields of a ModelResult that come from that model's tally alone."""
    measure: Callable[[Population, Result, Options], Result] = lambda population, result, options: result
    """The result with its other fields."""
    only_in_production: bool = False
    """Whether to spare it on the rows as they are, where a production rate or a volume is given."""
    rules: tuple[Rule, ...] = ()
    """They are applied to every result, and give None where they have nothing to judge."""
    challenges: tuple[Rule, ...] = ()
    """Rules that are also given the Population, to try a conclusion in another way."""


def tasks() -> dict[str, Task]:
    return registry.declared("measure", Task)  # type: ignore[type-abstract]


def analyses() -> dict[str, Analysis]:
    return registry.declared("measure", Analysis)


def asked_task(options: Options) -> Task | None:
    """As --task says, or as another option implies."""
    if options.task:
        return tasks()[options.task]
    return next(
        (task for task in tasks().values() if any(getattr(options, name) for name in task.implied_by)), None
    )


def usual_task(reads: Reads) -> Task:
    return next(task for task in tasks().values() if task.reads == reads)


def wants_appendix(name: str, plan: Plan, options: Options) -> bool:
    if name in options.appendix and not plan.task.has_positive:
        raise InputError(
            f"--appendix {name} is for binary models, and this task is {plan.task.name}.", "appendix"
        )
    return name in options.appendix


def asked_reads(options: Options) -> Reads | None:
    """What the truth is, if the options say."""
    task = asked_task(options)
    return task.reads if task else None
