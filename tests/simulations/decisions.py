"""`make simulate`: the tables of docs/rates.md, and both rates of the rules on slices and classes."""

import sys
from concurrent.futures import ProcessPoolExecutor
from multiprocessing import get_context

import numpy as np
from scipy.special import expit, logit

from docs.generate import table
from tests.arrays import codes, result_of, rows_of
from tests.simulations.scenarios import Scenario

RARE, COSTS = Scenario("binary", "normal", 0.1), {"cost_fp": 1, "cost_fn": 10}
CRITERIA = {
    "ROC AUC": (RARE, {}),
    "Cost": (RARE, COSTS),
    "Cost at a production rate of 2%": (RARE, COSTS | {"cost_fn": 50, "prevalence": 0.02}),
    "Cost with `min_recall`": (RARE, COSTS | {"min_recall": 0.9}),
    "Recall within `capacity`": (RARE, {"capacity": 100}),
    "Recall within `max_fpr`": (RARE, {"max_fpr": 0.05}),
    "Recall within `min_precision`": (RARE, {"min_precision": 0.5}),
    "Recall within `min_accuracy`": (RARE, {"min_accuracy": 0.85}),
    "False alarms at `min_recall`": (RARE, {"min_recall": 0.8}),
    "`decide_on` F1": (RARE, {"decide_on": "f1"}),
    "`decide_on` average precision": (RARE, {"decide_on": "average_precision"}),
    "Macro ROC AUC": (Scenario("multiclass", "uneven"), {}),
    "RMSE": (Scenario("regression", "skewed"), {}),
}
TRIALS = ((1000, 0.0), (5000, 0.0), (5000, 0.2))
"""Rows, and how much weaker the challenger is."""


def outcomes(criterion, rows, handicap, draws):
    scenario, options = CRITERIA[criterion]
    random = np.random.default_rng([rows, 2])
    results = (result_of(scenario.draw(random, rows, handicap=handicap), **options) for _ in range(draws))
    return [result.decisions[0].outcome for result in results]


def _decision_line(criterion, draws):
    shares = (
        np.isin(outcomes(criterion, *trial, draws // 4), ["worse"]).mean()
        if trial[1]
        else np.isin(outcomes(criterion, *trial, draws), ["better", "worse", "trade_off"]).mean()
        for trial in TRIALS
    )
    return [criterion, *(f"{share:.1%}" for share in shares)]


def _sites(random, rows, rates, gaps=2.0, shifts=0.0):
    """Four sites, with the scores that would be best if all had a gap of 2 and no shift."""
    site = random.choice(4, rows, p=[0.4, 0.3, 0.2, 0.1])
    rate, gap, shift = (np.broadcast_to(each, 4)[site] for each in (rates, gaps, shifts))
    truth = (random.random(rows) < rate).astype(int)
    signal = random.normal(size=rows) + gap * truth + shift
    scores = expit(logit(rate) + np.max(gaps) * signal - np.max(gaps) ** 2 / 2)
    return result_of(rows_of("binary", truth, scores, slices=[site]))


def _classes(random, loss):
    truth = random.choice(4, 4000, p=[0.4, 0.3, 0.2, 0.1])
    recalls = (np.full(4, 0.8), np.array([0.8, 0.8, 0.8, 0.8 - loss]))
    answers = [np.where(random.random(4000) < each[truth], truth, (truth + 1) % 4) for each in recalls]
    return result_of(rows_of("multiclass", truth, *answers))


def _claims(random, knows=True, total=1.0):
    """One policy in twenty has a claim. `knows` gives the best possible model, and otherwise noise."""
    chance, unrelated = expit(random.normal(-3.6, 1.2, (2, 20_000)))
    claims = (random.random(20_000) < chance) * random.lognormal(-0.5, 1, 20_000)
    return result_of(rows_of("regression", claims, (chance if knows else unrelated) * total))


def _passes(result, code):
    return any(check.code == code and check.status == "passed" for check in result.checks)


UNEVEN_RATES = [0.05, 0.15, 0.3, 0.6]
RULES = {
    "`weak_slice`: base rates from 5% to 60%; scores run low on a tenth of 4,000 rows": (
        lambda random: "weak_slice" in codes(_sites(random, 4000, UNEVEN_RATES)),
        lambda random: "weak_slice" in codes(_sites(random, 4000, 0.3, shifts=[0, 0, 0, -1])),
    ),
    "`uneven_errors`: equal slices; those base rates": (
        lambda random: "uneven_errors" in codes(_sites(random, 4000, 0.3)),
        lambda random: "uneven_errors" in codes(_sites(random, 4000, UNEVEN_RATES)),
    ),
    "`skill_between_slices`: those base rates with skill; without": (
        lambda random: "skill_between_slices" in codes(_sites(random, 4000, UNEVEN_RATES, 1.0)),
        lambda random: "skill_between_slices" in codes(_sites(random, 4000, UNEVEN_RATES, 0.1)),
    ),
    "`class_regression`: equal models; a class of 400 rows loses 15 points": (
        lambda random: "class_regression" in codes(_classes(random, 0)),
        lambda random: "class_regression" in codes(_classes(random, 0.15)),
    ),
    "Skill on 20,000 policies with rare claims: noise; the best possible model": (
        lambda random: _claims(random, knows=False).models[0].beats_baseline,
        lambda random: _claims(random).models[0].beats_baseline,
    ),
    "`biased_predictions` there: the right total; 60% of it": (
        lambda random: "biased_predictions" in codes(_claims(random)),
        lambda random: "biased_predictions" in codes(_claims(random, total=0.6)),
    ),
    "“No weak slice” passes: a coin-flip slice among 300 rows; equal slices of 4,000": (
        lambda random: _passes(_sites(random, 300, 0.3, [2, 2, 2, 0]), "weak_slice"),
        lambda random: _passes(_sites(random, 4000, 0.3), "weak_slice"),
    ),
}


def _rule_line(rule, draws):
    random = np.random.default_rng(3)
    return [rule, *(f"{np.mean([fires(random) for _ in range(draws)]):.1%}" for fires in RULES[rule])]


if __name__ == "__main__":
    draws = int(sys.argv[1]) if len(sys.argv) > 1 else 1000
    with ProcessPoolExecutor(mp_context=get_context("spawn")) as pool:
        head = ["Criterion", "Equal, 1,000 rows", "Equal, 5,000 rows", "A fifth weaker, 5,000 rows"]
        print(table(head, list(pool.map(_decision_line, CRITERIA, [draws] * len(CRITERIA)))), flush=True)
        lines = list(pool.map(_rule_line, RULES, [draws // 5] * len(RULES)))
        print(table(["Rule: when it should not fire; when it should", "Should not", "Should"], lines))
