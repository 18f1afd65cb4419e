"""Models that give the true probabilities, or the true mean, with the options in any combination."""

import numpy as np
from scipy.special import expit, ndtri, softmax

from tests.laws.worlds import AIMS, World, pick

_BLAME = {"miscalibrated", "biased_predictions", "biased_slice"}


def blames(result):
    """The codes of the findings that call a model biased or miscalibrated."""
    return {
        finding.code
        for finding in result.findings
        if finding.code in _BLAME or finding.evidence.get("metric") in ("observed_to_expected", "bias")
    }


def _binary(random, signal, chance):
    score = expit(pick(random, [-3.5, -2, 0]) + signal)
    aims = {
        name: pick(random, AIMS[name]) for name in AIMS if name != "prevalence" and random.random() < 0.15
    }
    costs = {"cost_fp": 1, "cost_fn": 10} if random.random() < 0.3 else {}
    return World({"y_true": (chance < score).astype(int), "y_score": score}, aims | costs)


def _multiclass(random, signal, chance):
    odds = np.column_stack([signal, -signal, random.normal(pick(random, [0, -2]), 1, len(signal))])
    shares = softmax(odds, axis=1)
    truth = (chance[:, None] > shares.cumsum(axis=1)[:, :-1]).sum(axis=1)
    columns = {f"p_{label}": shares[:, label] for label in range(3)}
    options = {"probabilities": "p_{class}", "task": pick(random, ["multiclass", "ordinal"])}
    return World({"y_true": truth, **columns}, options)


def _regression(random, signal, chance):
    mean = np.exp(3 + 0.4 * signal)
    truth = pick(random, [mean + 10 * ndtri(chance), -mean * np.log(chance), mean * (chance < 0.1) * 10])
    return World({"y_true": truth, "y_pred": mean}, {"task": "regression"})


def truthful_world(random, sizes=(300, 2000, 10_000)):
    """Groups differ in their risks, and the model knows it. A person's rows share their luck."""
    rows, each = pick(random, sizes), pick(random, [1, 1, 1, 4])
    person = np.arange(rows) // each
    region, sex = (
        random.choice(5, rows, p=[0.5, 0.25, 0.15, 0.08, 0.02])[person],
        random.choice(2, rows)[person],
    )
    strong, weak = random.normal(size=(2, rows))
    signal = pick(random, [0.5, 1.5]) * strong[person] + 0.5 * weak + 0.3 * region - 0.5 * sex
    task = pick(random, [_binary, _binary, _binary, _multiclass, _regression])
    world = task(random, signal, random.random(rows)[person])
    world = world.changed(
        {
            "region": np.array(list("abcde"))[region],
            "sex": np.array(["f", "m"])[sex],
            "strong": strong[person],
            "person": person,
            "w": random.lognormal(0, 0.8, rows),
        },
        slice=pick(random, [None, "region", "strong", ["region", "strong"]]),
        protected=pick(random, [None, "sex", ["sex", "region"]]),
        cluster="person" if each > 1 else None,
        weight=pick(random, [None, None, "w"]),
        features=pick(random, [None, None, None, ["strong", "region"]]),
    )
    if random.random() < 0.25:
        world = world.changed({"part": np.where(person % 3, "test", "train")}, split="part")
    return _with_fewer_negatives(random, world) if task is _binary and random.random() < 0.3 else world


def _with_fewer_negatives(random, world):
    """The probabilities stay true in production, at the rate that the option gives."""
    kept = (world.data["y_true"] == 1) | (random.random(world.rows) < 0.3)
    return world.taking(kept).changed(prevalence=float(world.data["y_score"].mean()))
