"""`make simulate`: the rates of the ordinal task."""

import sys

import numpy as np

from docs.generate import table
from tests.arrays import codes, result_of, rows_of


def near(random, truth, spread):
    return np.clip(np.round(truth + random.normal(0, spread, len(truth))), 0, 4).astype(int)


def wild(random, truth, exact):
    return np.where(random.random(len(truth)) < exact, truth, random.integers(0, 5, len(truth)))


def rates(rows, draws):
    random = np.random.default_rng(rows)

    def truths(count=rows):
        return random.choice(5, count, p=[0.1, 0.1, 0.2, 0.3, 0.3])

    def result(task, *models, count=rows):
        truth = truths(count)
        return result_of(rows_of(task, truth, *(model(random, truth, size) for model, size in models)))

    def held(model):
        right = result("ordinal", model, count=2_000_000).models[0].metrics["weighted_kappa"].value
        return [
            result("ordinal", model).models[0].metrics["weighted_kappa"].holds(right) for _ in range(draws)
        ]

    def outcomes(*models):
        return [result("ordinal", *models).decisions[0].outcome for _ in range(draws)]

    def challenged(*models):
        return ["loses_on_order" in codes(result("multiclass", *models)) for _ in range(draws)]

    return (
        held((near, 0.75)),
        held((wild, 0.68)),
        [outcome in ("better", "worse") for outcome in outcomes((near, 0.75), (near, 0.75))],
        [outcome == "better" for outcome in outcomes((wild, 0.68), (near, 0.75))],
        challenged((near, 0.75), (near, 0.5)),
        challenged((near, 0.75), (wild, 0.68)),
    )


if __name__ == "__main__":
    draws = int(sys.argv[1]) if len(sys.argv) > 1 else 400
    head = [
        "Rows",
        "Kappa held, near misses",
        "Kappa held, wild misses",
        "False verdicts",
        "Wild model beaten",
    ]
    head += ["`loses_on_order`, wrongly", "`loses_on_order`, rightly"]
    print(
        table(
            head,
            [[f"{rows:,}", *(f"{np.mean(own):.1%}" for own in rates(rows, draws))] for rows in (100, 1000)],
        )
    )
