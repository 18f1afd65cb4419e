"""A model's evidence becomes its part of the Result."""

from typing import Any

import numpy as np

from reportgen.config.judging import JudgingOptions
from reportgen.metrics import curves
from reportgen.metrics.evidence import Evidence
from reportgen.metrics.matrix import Matrix
from reportgen.metrics.multiclass import class_results, confusion_matrix
from reportgen.metrics.probabilities import calibration
from reportgen.metrics.projection import project
from reportgen.metrics.residuals import describe_residuals
from reportgen.metrics.scores import binning_bounds
from reportgen.metrics.thresholds import cost, threshold_choices
from reportgen.result.measures import Confusion, Metric
from reportgen.result.report import ClassShare, ModelResult, Truth
from reportgen.tallies.grid import histogram_edges
from reportgen.tallies.residuals import ResidualTally


def describe_truth(evidence: Evidence, centre: float, rare_share: float) -> Truth:
    matrix, plan = evidence.matrix, evidence.plan
    if matrix is None:
        assert evidence.errors is not None
        moments = evidence.errors.moments
        return Truth(
            mean=centre + moments.mean("truth"),
            standard_deviation=moments.variance("truth") ** 0.5,
            effective_rows=moments.effective_rows,
        )
    lines = zip(plan.labels, matrix.rows.actual, matrix.weight.actual, matrix.shares, strict=True)
    present = matrix.shares[matrix.present]
    return Truth(
        classes=[
            ClassShare(
                label=label, rows=round(rows), amount=curves.amount(weight, plan.weighted), share=share
            )
            for label, rows, weight, share in lines
            if rows or plan.task == "binary"
        ],
        # Relative to an even split, or every 50-class dataset would be flagged.
        imbalanced=bool(len(present) > 1 and present.min() * len(present) < rare_share * (1 - 1e-12)),
        effective_rows=matrix.weight.actual.sum() ** 2 / matrix.squared.actual.sum(),
    )


def kind_of_imbalance(truth: Truth, is_binary: bool) -> str | None:
    """Which metrics it flatters. One class alone is the extreme of it."""
    if not (truth.imbalanced or sum(share.rows > 0 for share in truth.classes) == 1):
        return None
    if not is_binary:
        return "always"
    return "by_rare_positives" if truth.classes[1].share < 0.5 else "by_rare_negatives"


def describe_model(
    evidence: Evidence, options: JudgingOptions, imbalance: str | None, residuals: ResidualTally | None
) -> ModelResult:
    plan, matrix, metrics = evidence.plan, evidence.matrix, evidence.metrics(imbalance)
    skilled = _beats_baseline(metrics, evidence.skill_metric)
    details: dict[str, Any] = {}
    if matrix is None:
        assert evidence.errors and evidence.scale and evidence.scale.axes and residuals
        details["residuals"] = describe_residuals(
            evidence.errors, evidence.scale.axes, residuals, plan.weighted
        )
    elif plan.task == "binary":
        details = _binary_details(evidence, matrix, options, imbalance, skilled)
    else:
        details = {"confusion": confusion_matrix(matrix, plan), "per_class": class_results(evidence, matrix)}
    return ModelResult(
        name=evidence.model.name,
        threshold=evidence.model.threshold,
        score_kind=evidence.model.score_kind,
        skill_metric=evidence.skill_metric,
        beats_baseline=skilled,
        headline=_headline(plan.task, metrics, options.priority, imbalance),
        metrics=metrics,
        clipped_rows=round(evidence.tally.oddities) if matrix else 0,
        error_bounds=_error_bounds(evidence),
        calibration=calibration(evidence.confidence) if evidence.confidence else None,
        **details,
    )


def _beats_baseline(metrics: dict[str, Metric], skill_metric: str) -> bool:
    # R² sets the RMSE against its baseline on the same rows, so its range allows for the noise in both.
    skill = metrics["r2" if skill_metric == "rmse" else skill_metric]
    return skill.low is not None and skill.baseline is not None and skill.low > skill.baseline + 1e-9


def _binary_details(
    evidence: Evidence, matrix: Matrix, options: JudgingOptions, imbalance: str | None, skilled: bool
) -> dict[str, Any]:
    ranking, model, weighted = evidence.ranking, evidence.model, evidence.plan.weighted
    today = Confusion(
        **{cell: curves.amount(getattr(matrix.weight, cell), weighted) for cell in Confusion.model_fields}
    )
    details: dict[str, Any] = {"confusion": today, "cost": cost(today, options)}
    if options.prevalence is not None:
        details["projected"] = project(matrix, options.prevalence)
    if ranking is None:
        return details
    extremes = ranking.grid.extremes
    edges = histogram_edges(extremes, model.score_kind == "probability", model.threshold)
    details["score_range"] = (extremes.lowest, extremes.highest)
    details["histogram"] = curves.score_histogram(ranking, edges, weighted)
    if not ranking.has_both_classes:
        return details
    rare = imbalance == "by_rare_positives"
    return details | {
        "roc": curves.roc_curve(ranking),
        "precision_recall": curves.precision_recall_curve(ranking),
        "sweep": curves.sweep(ranking, weighted),
        "gains": curves.gains(ranking, weighted),
        "thresholds": threshold_choices(
            ranking, today, options, weighted=weighted, rare=rare, skilled=skilled
        ),
    }


def _headline(task: str, metrics: dict[str, Metric], priority: str, imbalance: str | None) -> list[str]:
    """Under imbalance accuracy always keeps a place, to be shown for what it is: readers will ask for it."""
    if task == "regression":
        relative = "mape" if metrics["wape"].value is None else "wape"
        return ["rmse", "mae", "r2", relative if metrics[relative].value is not None else "bias"]
    if task == "multiclass":
        first = {"balanced": "macro_f1", "recall": "macro_recall", "precision": "macro_precision"}[priority]
        second = "balanced_accuracy" if priority == "balanced" else "macro_f1"
        return [first, second, "macro_roc_auc" if "macro_roc_auc" in metrics else "mcc", "accuracy"]
    wanted = {
        "balanced": ["recall", "precision", "roc_auc", "f1"],
        "recall": ["recall", "specificity", "roc_auc", "precision", "negative_predictive_value"],
        "precision": ["precision", "false_positive_rate", "recall", "average_precision", "f1"],
    }[priority]
    if imbalance == "by_rare_negatives" and priority == "balanced":
        wanted = ["specificity", "negative_predictive_value", "roc_auc", "balanced_accuracy"]
    if imbalance == "by_rare_positives" and priority != "balanced":
        # Specificity and its complement would be flattered too.
        wanted = [priority, "precision" if priority == "recall" else "recall"]
        wanted += ["roc_auc", "balanced_accuracy"] if priority == "recall" else ["average_precision", "f1"]
    names = [name for name in wanted if name in metrics]
    return [*names[:3], "accuracy"] if imbalance or priority == "balanced" else names[:4]


def _error_bounds(evidence: Evidence) -> dict[str, float]:
    if all(column.grid.pure.all() for column in evidence.columns):
        return {}
    if evidence.errors:
        edges = evidence.errors.sizes.grid.edges
        at = int(edges.searchsorted(evidence.errors.quantile(0.5)))
        return {"median_absolute_error": float(np.diff(edges[max(at - 1, 0) : at + 2]).max())}
    if evidence.ranking:
        return {
            name: bound
            for name, bound in binning_bounds(evidence.ranking).items()
            if name in evidence.estimates
        }
    bounds = [binning_bounds(column)["roc_auc"] for column in evidence.by_class.values()]
    return {"macro_roc_auc": sum(bounds) / len(bounds), "roc_auc": max(bounds)} if bounds else {}
