"""`make simulate`: how often a gate between two ways of training is decided by their seeds."""

import sys
import warnings

import numpy as np
from sklearn.exceptions import ConvergenceWarning
from sklearn.neural_network import MLPClassifier, MLPRegressor

import reportgen
from docs.generate import table

SEEDS, POOL, FEATURES = 10, 200, 8

WORLDS = [
    ("binary", 2000, False),
    ("binary", 2000, True),
    ("binary", 20_000, False),
    ("regression", 2000, False),
    ("regression", 20_000, False),
]


def rows_of(random, task, rows):
    """The truth is the same for the features in reverse order."""
    features = random.normal(size=(rows, FEATURES))
    signal = features.sum(axis=1) / 3 + (features[:, :4] * features[:, :3:-1]).sum(axis=1) / 2
    truth = signal + random.normal(size=rows)
    return features, truth if task == "regression" else (truth > 0.8).astype(int)


def pool(task, units):
    """Small networks that differ only in their seeds."""
    training = rows_of(np.random.default_rng(0), task, 1000)
    network = MLPRegressor if task == "regression" else MLPClassifier
    with warnings.catch_warnings(action="ignore", category=ConvergenceWarning):
        return [
            network(hidden_layer_sizes=units, learning_rate_init=0.01, max_iter=40, random_state=seed).fit(
                *training
            )
            for seed in range(POOL)
        ]


def outcome(task, features, truth, fits, mirrored):
    """As docs/pipelines.md does it. Mirrored, the new fits are as good as the old, but err on other rows."""
    seeds = len(fits["old"])
    seed, outputs = np.random.default_rng(0).integers(seeds, size=len(truth)), {}
    for name, own in fits.items():
        seen = features[:, ::-1] if mirrored and name == "new" else features
        every = [fit.predict(seen) if task == "regression" else fit.predict_proba(seen)[:, 1] for fit in own]
        outputs[name] = np.choose(seed, every)
    options = {"prediction" if task == "regression" else "score": outputs}
    if seeds > 1:
        options["cluster"] = seed
    return reportgen.evaluate(truth=truth, task=task, **options).decisions[0].outcome


def outcomes(task, rows, mirrored, pools, seeds, draws):
    random, found = np.random.default_rng(rows), []
    for _ in range(draws):
        chosen = random.choice(POOL, (2, seeds), replace=False)
        fits = {
            name: [own[i] for i in at] for name, own, at in zip(("old", "new"), pools, chosen, strict=True)
        }
        found.append(outcome(task, *rows_of(random, task, rows), fits, mirrored))
    return np.array(found)


if __name__ == "__main__":
    draws = int(sys.argv[1]) if len(sys.argv) > 1 else 400
    pools = {task: (pool(task, 6), pool(task, 12)) for task in ("binary", "regression")}
    lines = []
    for task, rows, mirrored in WORLDS:
        small, large = pools[task]
        one = outcomes(task, rows, mirrored, (small, small), 1, draws // 4)
        ten = outcomes(task, rows, mirrored, (small, small), SEEDS, draws)
        gain = outcomes(task, rows, mirrored, (small, large), SEEDS, draws // 4)
        rates = (one == "better", ten == "better", ten == "worse", gain == "better")
        name = ("RMSE" if task == "regression" else "ROC AUC") + (
            ", erring on other rows" if mirrored else ""
        )
        lines.append([name, f"{rows:,}", *(f"{np.mean(rate):.1%}" for rate in rates)])
    head = ["Decided on", "Rows", "False wins, one seed", "Ten seeds", "False losses, ten", "Gain found, ten"]
    print(table(head, lines))
