"""How much of each class is answered, and how accuracy rises as fewer cases are."""

from dataclasses import dataclass, replace
from functools import partial
from typing import Any

import numpy as np

from reportgen.analyses.declined.record import Answers, ClassAnswers
from reportgen.engine.curves import thinned
from reportgen.engine.features import Analysis
from reportgen.engine.measured import Buckets, Measured
from reportgen.engine.metric import plain_metric
from reportgen.engine.population import Population
from reportgen.options import Options
from reportgen.records.measures import Curve, Metric
from reportgen.result import Result
from reportgen.statistics.estimate import Estimate
from reportgen.statistics.intervals import share_limits
from reportgen.tallies.clusters import BUCKETS, Clusters
from reportgen.tallies.rows import Batch, Floats, Mask, ModelPlan, Rows
from reportgen.tallies.sums import Sum, row_amounts

_FEWEST_ON_THE_CURVE = 20
_CURVE_POINTS = 120


@dataclass(frozen=True)
class DeclinedClasses:
    """The rows without a prediction, whose truth is an index into these labels."""

    rows: Rows
    labels: tuple[str, ...]


@dataclass(frozen=True)
class _Amounts(Sum):
    by_model: tuple[Floats, ...]
    """Rows, weight and squared weight; by class; declined and answered; by bucket."""


def _tally(models: tuple[ModelPlan, ...], classes: int, clusters: Clusters | None, batch: Batch) -> _Amounts:
    amounts, rows = row_amounts(batch), len(batch.truth)
    lines = np.broadcast_to(1.0 if amounts is None else amounts, (3, rows))
    shape = (classes, 2, BUCKETS if clusters else 1)
    buckets = clusters.numbers(batch) % clusters.buckets if clusters else 0

    def is_answered(place: int, model: ModelPlan) -> Mask | bool:
        if batch.outputs[place].skipped is not None:  # some model has no prediction for these rows
            return False
        if not model.threshold:
            return True
        return np.asarray(np.max(np.asarray(batch.outputs[place].score), axis=1) >= model.threshold)

    def tally(place: int, model: ModelPlan) -> Floats:
        keys = (batch.truth.astype(np.intp) * 2 + is_answered(place, model)) * shape[2] + buckets
        return np.stack([np.bincount(keys, line, np.prod(shape)).reshape(shape) for line in lines])

    return _Amounts(tuple(tally(place, model) for place, model in enumerate(models)))


def _share(amounts: Floats, buckets: Buckets | None) -> Metric:
    """A model may decline whole clusters, so each bucket is left out together with what it declined."""
    _, weight, squared = amounts
    (declined, answered), unit = weight.sum(axis=1).tolist(), float(squared.sum() / weight.sum())
    share = Estimate(answered / (answered + declined), share_limits(answered, declined, unit, unit))
    if buckets:
        with np.errstate(invalid="ignore", divide="ignore"):
            shifts = (answered - weight[1]) / (answered + declined - weight.sum(axis=0)) - share.value
        shifts[np.abs(shifts) < 1e-13] = 0
        share = replace(share, jackknife=buckets.jackknife(shifts[: len(buckets.tallies)]))
    return plain_metric(share, "higher", (0, 1))


def _answers(amounts: Floats, labels: tuple[str, ...], buckets: Buckets | None) -> Answers:
    per_class = [
        ClassAnswers(label=label, rows=round(rows), share=_share(amounts[:, place], buckets))
        for place, label in enumerate(labels)
        if (rows := float(amounts[0, place].sum()))
    ]
    per_class.sort(key=lambda each: round(each.share.defined, 12))
    return Answers(share=_share(amounts.sum(axis=1), buckets), per_class=per_class)


def _measure(population: Population, result: Result, options: Options) -> Result:
    """A binary model's scores that are missing are told as misses, by the analysis of sampling."""
    plan, unscored = population.plan, population.where("unscored")
    if plan.task.has_positive and any(model.score_kind for model in plan.models):
        return result
    if unscored is None and not any(model.threshold for model in plan.models):
        return result
    labels = plan.labels
    if unscored and (noticed := population.noticed(DeclinedClasses)):
        unscored, labels = replace(unscored, rows=noticed.rows), noticed.labels
    tally = partial(_tally, plan.models, len(labels), population.scales.clusters)
    amounts = population.fold(tally) + unscored.fold(tally) if unscored else population.fold(tally)
    models = [
        model.model_copy(update={"answers": _answers(own, labels, measured.buckets)})
        for model, own, measured in zip(result.models, amounts.by_model, population.whole.models, strict=True)
    ]
    return result.model_copy(update={"models": models})


def _curve(measured: Measured) -> dict[str, Any]:
    ranking = measured.confidence
    if ranking is None or measured.plan.task.name != "multiclass":
        return {}
    right, weight = ranking.positive.flagged[::-1], ranking.weight[::-1].cumsum()
    enough = (ranking.positive.rows + ranking.negative.rows)[::-1].cumsum() >= _FEWEST_ON_THE_CURVE
    share, accuracy = (weight / weight[-1])[enough], (right / weight)[enough].clip(0, 1)
    if len(share) < 2:
        return {}
    kept = thinned(share, points=_CURVE_POINTS)
    return {"answer_curve": Curve(x=share[kept].tolist(), y=accuracy[kept].tolist())}


ANALYSIS = Analysis(applies=lambda plan, options: plan.task.has_classes, of_model=_curve, measure=_measure)
