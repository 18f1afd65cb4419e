"""The fields of the Result that come from the rows that have a truth and a prediction."""

import math
from typing import Any

import numpy as np

from reportgen.config import Options
from reportgen.config.judging import JudgingOptions
from reportgen.measuring.contest import contest
from reportgen.measuring.measurement import Measurement
from reportgen.measuring.production import in_production
from reportgen.metrics.analyses.comparison import compare_models
from reportgen.metrics.analyses.slices import compare_in_slices
from reportgen.metrics.formulas.costs import Spending
from reportgen.result.measures import implied_unit
from reportgen.result.report import Costs, SliceColumn, Truth
from reportgen.tallies.rows import Batch, Rows
from reportgen.tallies.sums import Extremes
from reportgen.tallies.views import priced, with_tame_weights

_SAFE_WEIGHTS = (1e-20, 1e20)


# Huge values may overflow. The metrics that they touch are then reported as undefined for that reason.
@np.errstate(over="ignore", invalid="ignore")
def measure(rows: Rows, options: Options) -> tuple[dict[str, Any], Measurement]:
    sample = Measurement.of(prepared(rows, options)).pooled().shown
    plan, indexes = rows.plan, range(len(rows.plan.models))
    truth = sample.truth(options)
    models = [sample.model(index, options, truth) for index in indexes]
    judged, production = sample, None
    if options.prevalence is not None:
        judged, production, models = in_production(sample, models, options)
    clusters = sample.scales.clusters
    return {
        "task": plan.task.name,
        "rows": sample.whole.models[0].rows,
        "clusters": clusters.count if clusters else None,
        "exact": sample.scales.exact,
        "weighted": plan.weighted,
        "classes": [share.label for share in truth.classes],
        "positive": plan.positive,
        "priority": options.priority,
        "appendices": list(dict.fromkeys(options.appendix)),
        "costs": _costs(sample.whole.models[0].spending, truth, options),
        "truth": truth,
        "slice_columns": [
            SliceColumn(column=s.column, kind=s.kind, folded=s.folded) for s in sample.rows.plan.slices
        ],
        "models": models,
        "comparisons": [*compare_models(sample.whole), *compare_in_slices(sample.slices)],
        "decisions": contest(sample, judged, [model.in_production for model in models], options),
        "production": production,
        **plan.task.joint_details(sample.whole),
        "units": {
            declared.name: declared.unit
            for declared in plan.task.declared.values()
            if declared.unit != implied_unit(declared.name)
            and any(declared.name in m.metrics for m in models)
        },
    }, sample


def prepared(rows: Rows, options: JudgingOptions) -> Rows:
    """With the cost of each row's mistake, and with weights that a float can square twice."""
    if rows.plan.weighted:
        heaviest = rows.fold(_weight_extremes).highest
        is_safe = _SAFE_WEIGHTS[0] < heaviest < _SAFE_WEIGHTS[1]
        rows = with_tame_weights(
            rows, 1.0 if is_safe else 10.0 ** min(-math.floor(math.log10(heaviest)), 308)
        )
    if options.cost_fp is not None and options.cost_fn is not None:
        rows = priced(rows, options.cost_fp, options.cost_fn)
    return rows


def _weight_extremes(batch: Batch) -> Extremes:
    assert batch.weight is not None
    return Extremes.of(batch.weight)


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
