"""How often each 95% interval holds the population's value."""

from collections import defaultdict
from dataclasses import replace
from functools import cache

import numpy as np

from reportgen.engine.measured import gather
from reportgen.engine.pairs import compare_models
from reportgen.tallies.tally import tally_rows

HANDICAP = 0.15
FAMILIES = {
    "Shares": "accuracy precision recall specificity negative_predictive_value top_3_accuracy",
    "F1": "f1",
    "Averages over classes": "balanced_accuracy macro_precision macro_f1 weighted_f1",
    "MCC, kappa": "mcc kappa",
    "ROC AUC": "roc_auc macro_roc_auc",
    "Average precision": "average_precision",
    "KS": "ks",
    "Log loss, Brier": "log_loss brier",
    "ECE": "ece",
    "RMSE, R²": "rmse r2",
    "MAE, MAPE, WAPE": "mae mape wape",
    "Median error": "median_absolute_error",
    "Bias": "bias",
    "Differences in AUC": "-roc_auc -macro_roc_auc",
    "Differences in counts": "-accuracy -balanced_accuracy -recall -precision -f1 -macro_precision -macro_f1",
    "Differences in losses and errors": "-log_loss -brier -rmse -mae",
}
"""Metrics that share a method. A minus marks the difference between two models."""


def _numbers(rows):
    """By name, the value and its limits."""
    (whole,) = gather(rows, *tally_rows(rows))
    numbers = {name: (m.value, m.low, m.high) for name, m in whole.models[0].metrics(None).items()}
    return numbers | {f"-{gap.metric}": (gap.difference, gap.low, gap.high) for gap in compare_models(whole)}


@cache
def _population(scenario, rows):
    numbers = _numbers(scenario.draw(np.random.default_rng(0), rows, handicap=HANDICAP))
    return {name: value for name, (value, *_) in numbers.items()}


def family_coverage(scenario, rows, draws, population=1_000_000):
    """By family, the share of its intervals that held the value found on a very large draw."""
    truth = _population(replace(scenario, weighted=False), population)
    random, held = np.random.default_rng([rows, scenario.weighted]), defaultdict(list)
    family_of = {name: family for family, names in FAMILIES.items() for name in names.split()}
    for _ in range(draws):
        for name, (_, low, high) in _numbers(scenario.draw(random, rows, handicap=HANDICAP)).items():
            if low is not None and name in family_of:
                held[family_of[name]].append(low <= truth[name] <= high)
    return {family: float(np.mean(outcomes)) for family, outcomes in held.items()}
