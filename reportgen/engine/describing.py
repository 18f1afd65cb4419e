"""A population becomes a Result: the task's own numbers, then each analysis's, then the findings."""

from typing import Any

import numpy as np

from reportgen.engine.features import Analysis, analyses
from reportgen.engine.formulas.costs import Spending
from reportgen.engine.judging import judge
from reportgen.engine.measured import Measured
from reportgen.engine.metric import units_of
from reportgen.engine.pairs import compare_models
from reportgen.engine.population import Population
from reportgen.errors import InputError, named, suggestion
from reportgen.options import Options
from reportgen.options.judging import JudgingOptions
from reportgen.records.decisions import Costs
from reportgen.records.measures import Metric
from reportgen.records.slices import SliceColumn
from reportgen.records.truth import Truth
from reportgen.result import ModelResult, Production, Projection, Result
from reportgen.tallies.parts import clipped_rows
from reportgen.tallies.rows import Plan


# Huge values may overflow. The metrics that they touch are then reported as undefined for that reason.
@np.errstate(over="ignore", invalid="ignore")
def describe(sample: Population, options: Options, **known: Any) -> Result:
    """`known` are the fields that do not come from the rows, such as the name."""
    applied, sample = applicable(sample.plan, options), sample.pooled()
    plan = sample.plan
    truth, models = _described(sample, options, applied)
    for model in (model for model in models if options.decide_on and options.decide_on not in model.metrics):
        message = (
            f"--decide-on {options.decide_on} needs what {named(model.name)} does not give, such as scores."
        )
        raise InputError(message, "decide_on")
    judged, production = sample, None
    if options.prevalence is not None:
        judged, production, models = _in_production(sample, models, options, applied)
    declared = [
        *plan.task.declared.values(),
        *(metric for analysis in applied for metric in analysis.metrics),
    ]
    result = Result(
        **known,
        task=plan.task.name,
        rows=sample.whole.models[0].rows,
        clusters=sample.scales.clusters.count if sample.scales.clusters else None,
        exact=sample.scales.exact,
        weighted=plan.weighted,
        classes=[share.label for share in truth.classes],
        positive=plan.positive,
        priority=options.priority,
        appendices=list(dict.fromkeys(options.appendix)),
        costs=_costs(sample.whole.models[0].spending, truth, options),
        truth=truth,
        slice_columns=[SliceColumn(column=s.column, kind=s.kind, folded=s.folded) for s in plan.slices],
        models=models,
        comparisons=list(compare_models(sample.whole)),
        decisions=plan.task.decisions(judged, [model.in_production for model in models], options),
        production=production,
        units=units_of(
            metric for metric in declared if any(metric.name in model.metrics for model in models)
        ),
        **plan.task.joint_details(sample.whole),
    )
    for analysis in applied:
        result = analysis.measure(sample, result, options)
    return judge(result, judged)


def applicable(plan: Plan, options: Options) -> list[Analysis]:
    """An option that the task or the models cannot serve is refused, or it would seem to have worked."""
    deciding = [m.name for m in plan.task.metrics if m.better != "zero" and m.name != "max_error"]
    applied = [analysis for analysis in analyses().values() if analysis.applies(plan, options)]
    if options.decide_on and options.decide_on not in deciding:
        message = (
            f"--decide-on cannot be {named(options.decide_on)}. {suggestion(options.decide_on, deciding)}"
        )
        raise InputError(message, "decide_on")
    return applied


def _described(
    population: Population, options: Options, applied: list[Analysis]
) -> tuple[Truth, list[ModelResult]]:
    truth = population.truth(options)
    return truth, [_model(measured, truth, options, applied) for measured in population.whole.models]


def _model(measured: Measured, truth: Truth, options: Options, applied: list[Analysis]) -> ModelResult:
    task = measured.plan.task
    imbalance = task.imbalance(truth)
    metrics = measured.metrics(imbalance, [metric for analysis in applied for metric in analysis.metrics])
    skill = metrics[task.skill_score(measured.skill_metric, metrics)]
    skilled = skill.low is not None and skill.baseline is not None and skill.low > skill.baseline + 1e-9
    exact = all(column.grid.pure.all() for column in measured.columns)
    fields = task.details(measured, options, truth, skilled)
    for analysis in applied:
        fields |= analysis.of_model(measured)
    described = ModelResult(
        name=measured.model.name,
        threshold=measured.model.threshold,
        score_kind=measured.model.score_kind,
        skill_metric=measured.skill_metric,
        beats_baseline=skilled,
        headline=_led_by(options, task.headline(metrics, options.priority, imbalance), metrics),
        metrics=metrics,
        clipped_rows=round(measured.tally[clipped_rows] or 0),
        error_bounds={} if exact else task.error_bounds(measured),
        **fields,
    )
    measured.release()
    return described


def _led_by(options: Options, usual: list[str], metrics: dict[str, Metric]) -> list[str]:
    """What the user asked about takes the first place, from the third of the usual four."""
    asked = options.decide_on or "cost"
    if asked not in metrics or asked in usual:
        return usual
    return [asked, *usual[:2], *usual[2:][-1:]]


def _in_production(
    sample: Population, models: list[ModelResult], options: Options, applied: list[Analysis]
) -> tuple[Population, Production | None, list[ModelResult]]:
    """The rows at the production rate, and the models with what they would do there."""
    matrix, prevalence = sample.whole.models[0].matrix, options.prevalence
    assert matrix is not None and prevalence is not None
    if not matrix.present.all():
        undefined = Metric(value=None, undefined="one_class_only")
        names = ("precision", "negative_predictive_value", "accuracy", "f1", "alerts_per_1000")
        projected = Projection(prevalence=prevalence, metrics=dict.fromkeys(names, undefined))
        return sample, None, [model.model_copy(update={"projected": projected}) for model in models]
    there = sample.at_rate(prevalence)
    truth, described = _described(there, options, applied)
    production = Production(prevalence=prevalence, truth=truth, comparisons=list(compare_models(there.whole)))
    pairs = zip(models, described, sample.whole.models, there.whole.models, strict=True)
    return there, production, [sample.plan.task.projected(*pair, prevalence) for pair in pairs]


def _costs(spending: Spending | None, truth: Truth, options: JudgingOptions) -> Costs | None:
    if spending is None:
        return None
    found: dict[str, Any] = {"currency": options.currency and options.currency.upper()}
    sides = (("fp", options.cost_fp, "cost_of_all"), ("fn", options.cost_fn, "cost_of_none"))
    for (kind, given, loss), share in zip(sides, truth.classes, strict=True):
        found[kind] = given
        if isinstance(given, str):
            found |= {kind: spending.total(loss) / (share.amount or 1), f"{kind}_column": given}
    return Costs(**found)
