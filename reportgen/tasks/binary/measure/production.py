"""A binary model at another share of positives: the classes are reweighted, and all else is done as usual."""

from dataclasses import replace
from typing import Any

import numpy as np

from reportgen.engine.measured import Measured
from reportgen.engine.metric import plain_metric
from reportgen.records.thresholds import ThresholdChoice
from reportgen.result import ModelResult
from reportgen.statistics.estimate import Estimate
from reportgen.tasks.binary.measure.ladder import alerts_today, ladder_of


def on_sample(measured: Measured, choice: ThresholdChoice) -> ThresholdChoice:
    """The same choice, with the counts and costs of the rows as they are."""
    weighted = measured.plan.weighted

    def counted(threshold: float) -> dict[str, Any]:
        alerts = ladder_of(measured, np.array([threshold])).alerts.at(0)
        return {"confusion": alerts.confusion(weighted), "cost": alerts.cost}

    if choice.threshold is None:
        return choice
    update = counted(choice.threshold) | {"cross_validated_cost": None, "tie": None}
    if choice.assured:
        update["assured"] = choice.assured.model_copy(update=counted(choice.assured.threshold))
    if unseen := choice.cross_validated:
        now = alerts_today(measured)
        tp, fp = (
            unseen.tp / (unseen.tp + unseen.fn) * now.positives,
            unseen.fp / (unseen.fp + unseen.tn) * now.negatives,
        )
        update["cross_validated"] = replace(now, tp=tp, fp=fp).confusion(weighted)
    return choice.model_copy(update=update)


def with_alerts(model: ModelResult, measured: Measured) -> ModelResult:
    def flagged(own: Measured) -> Estimate:
        assert own.matrix is not None
        return own.matrix.share(lambda m: m.tp + m.fp, lambda m: m.tn + m.fn).linear(1000)

    alerts = plain_metric(measured.estimated_one(flagged), "lower", (0, 1000))
    return model.model_copy(update={"metrics": model.metrics | {"alerts_per_1000": alerts}})
