"""`make simulate`: how often each challenge changes a sound conclusion, and how often an unsound one."""

import sys
from concurrent.futures import ProcessPoolExecutor
from multiprocessing import get_context

import numpy as np
from scipy.special import expit, logit

from docs.generate import table
from reportgen import evaluate
from tests.simulations.advice import World

BOTH = {"score": ["old", "new"]}


def scores(random, old, new, rows=5000, tilt=0):
    return World(0.1, {"old": old, "new": new}, {"old": 0, "new": tilt}).rows(random, rows)


def skipping(random, share, **options):
    data = scores(random, 1.5, 2)
    data["new"][random.random(5000) < share] = np.nan
    return evaluate(data, **BOTH, **options).decisions[0].outcome != "better"


def timing_out(random, share):
    hard = random.normal(size=1000)
    old, new = ((random.random(1000) < expit(level - 1.5 * hard)) * 1.0 for level in (1, 2))
    new[random.random(1000) < share] = np.nan
    return evaluate({"old": old, "new": new}, grade=["old", "new"]).decisions[0].outcome != "better"


def shifted(random, tilt, gain):
    data = scores(random, 1.5, 1.5 + gain, tilt=tilt)
    if not gain:
        data["new"] = expit(logit(data["old"]) + tilt + random.normal(0, 0.03, 5000))
    return evaluate(data, **BOTH, threshold=0.2).decisions[0].outcome == "trade_off"


def unsafe(random, old, new):
    data = {"old": (random.random(40_000) > old) * 1, "new": (random.random(40_000) > new) * 1}
    return evaluate(data, grade=["old", "new"]).decisions[0].outcome in ("better", "worse")


def premium(random, kept):
    """Each model keeps this much of the true risk, beside a little noise."""
    risk = 0.044 * random.lognormal(0, 0.5, 100_000)
    data = {"y_true": random.poisson(risk) * random.gamma(1, 2000, len(risk))}
    for name, part in (("old", 1), ("new", kept)):
        data[name] = 2000 * (part * risk + (1 - part) * risk.mean()) * random.lognormal(0, 0.05, len(risk))
    return evaluate(data, prediction=["old", "new"], task="regression").decisions[0].outcome in (
        "better",
        "worse",
    )


def against_rules(random, gap):
    data = scores(random, 1.5, gap)
    data["old"] = (data["old"] > 0.2) * 1
    return evaluate(data, prediction={"old": "old"}, score={"new": "new"}).decisions[0].outcome in (
        "better",
        "worse",
    )


def called_useless(random, gap, rows):
    result = evaluate(World(0.3, {"m": gap}, {"m": 0}).rows(random, rows), score="m")
    return any((finding.code, finding.severity) == ("no_skill", "critical") for finding in result.findings)


COSTS = {"cost_fp": 1, "cost_fn": 9}
RULES = {
    "A win on ROC AUC is stopped: it skips 1%; 30%": (skipping, [0.01], [0.3], {}),
    "A win on cost is stopped: it skips 1%; 40%": (skipping, [0.01], [0.4], COSTS),
    "A win on marks is stopped: it skips 1%; 22%": (timing_out, [0.01], [0.22], {}),
    "A tie becomes a trade-off at a given threshold: like scores; shifted ones": (
        shifted,
        [0, 0],
        [2, 0],
        {},
    ),
    "A win does: a better model; one whose scores run far higher": (shifted, [0, 0.5], [2, 0.5], {}),
    "A difference in 40,000 answers: 0.1% unsafe in both; 0.4% in one": (
        unsafe,
        [0.001, 0.001],
        [0.001, 0.004],
        {},
    ),
    "A difference in 100,000 premiums: both the true risk; one flat": (premium, [1], [0], {}),
    "Scores differ from labels: an equal model; a better one": (against_rules, [1.5], [1.9], {}),
    "`no_skill` is critical: ROC AUC 0.64 on 60 rows; 0.5 on 2,000": (
        called_useless,
        [0.5, 60],
        [0.001, 2000],
        {},
    ),
}


def line(rule, draws):
    fires, *cases, options = RULES[rule]
    random = np.random.default_rng(6)
    return [
        rule,
        *(f"{np.mean([fires(random, *case, **options) for _ in range(draws)]):.1%}" for case in cases),
    ]


if __name__ == "__main__":
    draws = int(sys.argv[1]) if len(sys.argv) > 1 else 200
    with ProcessPoolExecutor(mp_context=get_context("spawn")) as pool:
        lines = list(pool.map(line, RULES, [draws] * len(RULES)))
    print(table(["Challenge: when it should not fire; when it should", "Should not", "Should"], lines))
