"""`make simulate`: how often a confidence threshold meets its goal on new rows, and the verdicts at one."""

import sys
from dataclasses import replace

import numpy as np
from scipy.special import softmax

from docs.generate import table
from tests.arrays import result_of, rows_of

GOAL = 0.95


def draw(random, rows, *skills, together=1):
    """Four classes. The models share some noise, and so do the rows of a cluster."""
    cases = rows // together
    truth = np.repeat(random.integers(0, 4, cases), together)
    shared = np.repeat(random.normal(size=(cases, 4)), together, axis=0)
    noises = (0.8 * shared + 0.6 * random.normal(size=shared.shape) for _ in skills)
    return truth, *(
        softmax(s * (s * np.eye(4)[truth] + n), axis=1) for s, n in zip(skills, noises, strict=True)
    )


def uninformed(random, rows, accuracy):
    """Its confidence says nothing."""
    truth = random.integers(0, 4, rows)
    said = np.where(random.random(rows) < accuracy, truth, (truth + 1) % 4)
    return truth, softmax(np.eye(4)[said] * random.uniform(1, 6, (rows, 1)), axis=1)


def advised(truth, *scores, weight=None, together=1):
    rows = rows_of("multiclass", truth, *scores, weight=weight)
    plan = replace(rows.plan, models=tuple(replace(model, threshold=0.0) for model in rows.plan.models))
    batches = rows.batches
    if together > 1:
        keys = (np.arange(len(truth)) // together + 1).astype(np.uint64) << np.uint64(11)
        plan, batches = replace(plan, columns={"cluster"}), [replace(batches[0], columns={"cluster": keys})]
    return result_of(replace(rows, plan=plan, batches=batches), min_accuracy=GOAL)


def rates(rows, draws):
    random = np.random.default_rng(rows)
    truth, new = draw(random, 1_000_000, 2)
    sure, right = new.max(axis=1), new.argmax(axis=1) == truth

    def held(weighted=False, together=1):
        """Of the draws in which a threshold is advised."""
        weights = (random.lognormal(0, 0.7, rows) if weighted else None for _ in range(draws))
        advice = (
            advised(*draw(random, rows, 2, together=together), weight=weight, together=together).advice
            for weight in weights
        )
        return [right[sure >= own.threshold].mean() >= GOAL for own in advice if own.action != "withheld"]

    def outcomes(*skills, together=1):
        results = (
            advised(*draw(random, rows, *skills, together=together), together=together) for _ in range(draws)
        )
        return np.array([result.decisions[0].outcome for result in results])

    return (
        held(),
        held(weighted=True),
        held(together=5),
        [advised(*uninformed(random, rows, 0.94)).advice.action != "withheld" for _ in range(draws)],
        np.isin(outcomes(2, 2), ("better", "worse")),
        np.isin(outcomes(2, 2, together=5), ("better", "worse")),
        outcomes(2, 2.3) == "better",
    )


if __name__ == "__main__":
    draws = int(sys.argv[1]) if len(sys.argv) > 1 else 60
    head = ["Rows", "Goal held", "With weights", "In clusters of 5", "Promised at a true 94%"]
    head += ["False verdicts", "In clusters of 5", "A better model is found"]
    lines = [[f"{rows:,}", *(f"{np.mean(own):.1%}" for own in rates(rows, draws))] for rows in (2000,)]
    print(table(head, lines))
