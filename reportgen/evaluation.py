"""Data becomes a Result."""

import datetime
from typing import Any

import numpy as np

from reportgen.config import Options
from reportgen.config.declaration import flag
from reportgen.errors import InputError
from reportgen.findings import RULES
from reportgen.findings.rule import apply_rules
from reportgen.loading import open_dataset
from reportgen.metrics.comparison import compare_models
from reportgen.metrics.evidence import gather
from reportgen.metrics.slices import compare_in_slices, describe_slices, slice_parts
from reportgen.metrics.summary import describe_model, describe_truth, kind_of_imbalance
from reportgen.progress import Progress, silent
from reportgen.result.presentation import presentation
from reportgen.result.report import Costs, Result, SliceColumn
from reportgen.tallies.rows import Plan, Rows
from reportgen.tallies.tally import tally_rows

_THRESHOLD_GOALS = ("min_recall", "min_precision", "max_fpr", "min_accuracy", "capacity")


def evaluate_data(data: Any, options: Options, progress: Progress = silent) -> Result:
    """The numbers and the findings. Gates and history are the batch's business."""
    with open_dataset(data, options, progress) as dataset:
        _refuse_impossible(dataset.plan, options)
        numbers = measure(dataset, options)
        source = dataset.source
        result = Result(
            name=options.name or "evaluation",
            date=options.as_of or datetime.date.today(),
            rows_dropped=sum(source.dropped.values()),
            source=source,
            presentation=presentation(options, dataset.class_names),
            **numbers,
        )
    return apply_rules(RULES, result)


def _refuse_impossible(plan: Plan, options: Options) -> None:
    """An option that could have no effect is refused, or the user would believe that it had one."""
    for name in (*_THRESHOLD_GOALS, "cost_fp", "prevalence"):
        if getattr(options, name) is None:
            continue
        if plan.task != "binary":
            raise InputError(f"{flag(name)} is for binary models, and this task is {plan.task}.")
        if name in _THRESHOLD_GOALS and not any(model.score_kind for model in plan.models):
            raise InputError(f"{flag(name)} chooses a threshold, so it needs scores. Name them with --score.")


# Huge values may overflow. The metrics that they touch are then reported as undefined for that reason.
@np.errstate(over="ignore", invalid="ignore")
def measure(rows: Rows, options: Options) -> dict[str, Any]:
    """The fields of the Result that come from the rows."""
    plan = rows.plan
    scales, tally = tally_rows(rows)
    whole, *groups = gather(rows, scales, tally)
    assert whole is not None
    truth = describe_truth(whole.models[0], scales.centre, options.rare_share)
    imbalance = kind_of_imbalance(truth, plan.task == "binary")
    parts = slice_parts(plan, groups)
    models = [
        describe_model(
            evidence, options, imbalance, tally.residuals[index] if tally.residuals else None
        ).model_copy(update={"slices": describe_slices(parts, index, imbalance)})
        for index, evidence in enumerate(whole.models)
    ]
    has_costs = options.cost_fp is not None and options.cost_fn is not None
    return {
        "task": plan.task,
        "rows": whole.models[0].rows,
        "exact": scales.exact,
        "weighted": plan.weighted,
        "classes": [share.label for share in truth.classes],
        "positive": plan.labels[1] if plan.task == "binary" else None,
        "priority": options.priority,
        "costs": Costs(fp=options.cost_fp or 0, fn=options.cost_fn or 0) if has_costs else None,
        "truth": truth,
        "slice_columns": [SliceColumn(column=s.column, kind=s.kind, folded=s.folded) for s in plan.slices],
        "models": models,
        "comparisons": [*compare_models(whole), *compare_in_slices(parts)],
    }
