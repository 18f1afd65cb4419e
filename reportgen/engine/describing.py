"""A population becomes a Result.

It is measured in up to three settings: as it is; at the production rate and volume; and there at the advised
thresholds. The task and the analyses do the same in each, so none of them can forget one.
"""

from functools import partial
from typing import Any

import numpy as np

from reportgen.engine.advising import advise
from reportgen.engine.features import Analysis, analyses
from reportgen.engine.formulas.costs import Spending
from reportgen.engine.judging import challenged, judge
from reportgen.engine.measured import Measured
from reportgen.engine.metric import units_of
from reportgen.engine.pairs import compare_models
from reportgen.engine.population import Population
from reportgen.engine.settings import (
    advised_cuts,
    at_both_settings,
    in_production,
    moved,
    on_the_sample,
    unmoved,
    with_production,
    without_production_rate,
)
from reportgen.errors import InputError, named, suggestion
from reportgen.options import Options
from reportgen.options.judging import JudgingOptions
from reportgen.records.decisions import Costs
from reportgen.records.measures import Metric
from reportgen.records.slices import SliceColumn
from reportgen.records.truth import Truth
from reportgen.result import ModelResult, Result
from reportgen.tallies.parts import clipped_rows
from reportgen.tallies.rows import Plan


# Huge values may overflow. The metrics that they touch are then reported as undefined for that reason.
@np.errstate(over="ignore", invalid="ignore")
def describe(sample: Population, options: Options, **known: Any) -> Result:
    """`known` are the fields that do not come from the rows, such as the name."""
    applied, sample = applicable(sample.plan, options), sample.pooled()
    measure = partial(_measured, options=options, known=known | {"weighted": sample.plan.weighted})
    production = in_production(sample, options)
    decided = sample.plan.task.decide(production, measure(production, applied), options)
    if production is not sample:
        decided = with_production(decided, production, options)
    decided = challenged(decided, production)
    today = judge(decided)
    if cuts := advised_cuts(advise(today)):
        there = judge(moved(decided, measure(production.at(cuts), applied)))
        result = advise(at_both_settings(today, there))
    else:
        result = advise(unmoved(today))
    if production is sample:
        return without_production_rate(result, options)
    as_they_are = measure(sample, [analysis for analysis in applied if not analysis.only_in_production])
    return on_the_sample(result, as_they_are, sample)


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


def _measured(
    population: Population, applied: list[Analysis], options: Options, known: dict[str, Any]
) -> Result:
    """The task's own numbers, and then each analysis's."""
    plan, whole, truth = population.plan, population.whole, population.truth(options)
    models = [_model(measured, truth, options, applied) for measured in whole.models]
    for model in models:
        if options.decide_on and options.decide_on not in model.metrics:
            message = f"--decide-on {options.decide_on} needs what {named(model.name)} lacks, such as scores."
            raise InputError(message, "decide_on")
    declared = [
        *plan.task.declared.values(),
        *(metric for analysis in applied for metric in analysis.metrics),
    ]
    result = Result(
        **known,
        task=plan.task.name,
        rows=whole.models[0].rows,
        clusters=population.scales.clusters.count if population.scales.clusters else None,
        exact=population.scales.exact,
        classes=[share.label for share in truth.classes],
        positive=plan.positive,
        priority=options.priority,
        appendices=list(dict.fromkeys(options.appendix)),
        costs=_costs(whole.models[0].spending, truth, options),
        truth=truth,
        slice_columns=[SliceColumn(column=s.column, kind=s.kind, folded=s.folded) for s in plan.slices],
        models=models,
        comparisons=list(compare_models(whole)),
        units=units_of(
            metric for metric in declared if any(metric.name in model.metrics for model in models)
        ),
        **plan.task.joint_details(whole),
    )
    for analysis in applied:
        result = analysis.measure(population, result, options)
    return result


def _model(measured: Measured, truth: Truth, options: Options, applied: list[Analysis]) -> ModelResult:
    task = measured.plan.task
    imbalance = task.imbalance(truth)
    metrics = measured.metrics(imbalance, [metric for analysis in applied for metric in analysis.metrics])
    skilled = task.beats_baseline(measured, metrics)
    exact = all(column.grid.pure.all() for column in measured.columns)
    fields = task.details(measured)
    for analysis in applied:
        fields |= analysis.of_model(measured)
    described = ModelResult(
        name=measured.model.name,
        threshold=measured.model.threshold,
        threshold_assumed=measured.model.threshold is not None
        and not options.thresholds.keys() & {None, measured.model.name},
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
    if asked not in metrics:
        return usual
    if asked in usual:
        return [asked, *(name for name in usual if name != asked)]
    return [asked, *usual[:2], *usual[2:][-1:]]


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
