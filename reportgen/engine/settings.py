"""One Result holds the numbers of each setting as an overlay on those of the one before."""

from collections.abc import Collection
from typing import Any

from reportgen.engine.cuts import Cut
from reportgen.engine.judging import with_todays_findings
from reportgen.engine.population import Population
from reportgen.engine.rules.data import has_one_class
from reportgen.options import Options
from reportgen.records.measures import Metric, Record
from reportgen.result import Advised, AdvisedModel, JointNumbers, ModelNumbers, Production, Projection, Result

_WHATEVER_THE_THRESHOLD = ("roc", "precision_recall", "sweep", "gains", "thresholds", "calibration", "bands")
"""The larger fields that need not be stored twice."""


def in_production(sample: Population, options: Options) -> Population:
    """The sample itself, unless a production rate or a volume is given. One class alone has no other rate."""
    population, matrix = sample, sample.whole.models[0].matrix
    if options.prevalence is not None and matrix and matrix.present.all():
        population = population.at_rate(options.prevalence)
    return population.at_volume(options.traffic[0]) if options.traffic else population


def with_production(today: Result, population: Population, options: Options) -> Result:
    volume = options.traffic and dict(zip(("rows", "period"), options.traffic, strict=True))
    prevalence = None if has_one_class(today) else options.prevalence
    production = Production.model_validate({"prevalence": prevalence, "volume": volume, "truth": today.truth})
    models = list(map(population.plan.task.projected, today.models, population.whole.models))
    return today.model_copy(update={"production": production, "models": models})


def advised_cuts(result: Result) -> list[Cut | None]:
    """Empty if no threshold moves, or if the rows cannot be trusted to move one."""
    cuts = [
        Cut(there.threshold, there.tie) if (there := model.advised) and there.threshold is not None else None
        for model in result.models
    ]
    return cuts if any(cuts) and not (result.advice and result.advice.obstacle == "doubt") else []


def unmoved(today: Result) -> Result:
    return today.model_copy(update={"models": [m.model_copy(update={"advised": None}) for m in today.models]})


def moved(today: Result, there: Result) -> Result:
    """Today's result, with the numbers that were measured at the advised thresholds."""
    models = [
        model.advised.over(model.model_copy(update=_numbers(new, ModelNumbers))) if model.advised else model
        for model, new in zip(today.models, there.models, strict=True)
    ]
    return today.model_copy(update=_numbers(there, JointNumbers) | {"models": models})


def at_both_settings(today: Result, there: Result) -> Result:
    """Today's numbers, with the advised ones as overlays. The decisions are those made at the advised."""
    models = [
        model.model_copy(
            update={
                "advised": model.advised
                and AdvisedModel(**_numbers(new, ModelNumbers, but=_WHATEVER_THE_THRESHOLD))
            }
        )
        for model, new in zip(today.models, there.models, strict=True)
    ]
    advised = Advised(**_numbers(there, JointNumbers))
    return with_todays_findings(there, today).model_copy(
        update=_numbers(today, JointNumbers) | {"models": models, "advised": advised}
    )


def on_the_sample(result: Result, as_they_are: Result, sample: Population) -> Result:
    """The numbers in production become overlays on those of the rows as they are."""
    assert result.production is not None
    models = []
    for model, own, measured in zip(result.models, as_they_are.models, sample.whole.models, strict=True):
        numbers = {name: getattr(model, name) for name in ModelNumbers.model_fields}
        update = {
            "projected": Projection(prevalence=result.prevalence, **numbers),
            "thresholds": sample.plan.task.on_sample(model.thresholds, measured),
        }
        models.append(model.model_copy(update=_numbers(own, ModelNumbers) | update))
    update = {
        "models": models,
        "truth": as_they_are.truth,
        "production": result.production.model_copy(update=_numbers(result, JointNumbers)),
    }
    return result.model_copy(update=_numbers(as_they_are, JointNumbers) | update)


def without_production_rate(result: Result, options: Options) -> Result:
    """If one was given, the truth has one class only, and what it would move is undefined."""
    if options.prevalence is None:
        return result
    names = ("precision", "negative_predictive_value", "accuracy", "f1", "alerts_per_1000")
    undefined = dict.fromkeys(names, Metric(value=None, undefined="one_class_only"))
    projected = Projection(prevalence=options.prevalence, metrics=undefined)
    models = [model.model_copy(update={"projected": projected}) for model in result.models]
    return result.model_copy(update={"models": models})


def _numbers(record: Record, kind: type[Record], but: Collection[str] = ()) -> dict[str, Any]:
    """Those of its fields that belong to this kind, as far as they were measured."""
    return {
        name: getattr(record, name)
        for name in record.model_fields_set
        if name in kind.model_fields and name not in but
    }
