"""`make simulate`: how often the ranges for sets of labels hold, and the verdicts and findings on them."""

import sys
from dataclasses import replace

import numpy as np
from scipy.special import expit

from docs.generate import table
from tests.arrays import codes, result_of, rows_of

METRICS = ("macro_average_precision", "macro_f1", "micro_f1", "hamming_loss")


def draw(random, rows, labels, *noises, together=1):
    """Labels come together and grow ever rarer. The rows of a cluster share their truth and most noise."""

    def shared(width):
        return np.repeat(random.normal(size=(rows // together, width)), together, axis=0)

    odds = shared(1) + 2 * shared(labels) - np.linspace(1, 3 if labels < 10 else 7, labels)
    truth = (odds + 1.7 * shared(labels) > 0).astype(np.int8)
    errors = (0.8 * shared(labels) + 0.6 * random.normal(size=odds.shape) for _ in noises)
    return truth, *(expit(odds + noise * error) for noise, error in zip(noises, errors, strict=True))


def evaluated(truth, *scores, weight=None, together=1, slices=(), **options):
    rows = rows_of("multilabel", truth, *scores, weight=weight, slices=slices)
    plan = replace(rows.plan, models=tuple(replace(model, threshold=0.5) for model in rows.plan.models))
    batches = rows.batches
    if together > 1:
        keys = (np.arange(len(truth)) // together + 1).astype(np.uint64) << np.uint64(11)
        plan, batches = replace(plan, columns={"cluster"}), [replace(batches[0], columns={"cluster": keys})]
    return result_of(replace(rows, plan=plan, batches=batches), **options)


def rates(rows, labels, together, weighted, draws):
    random = np.random.default_rng(rows + labels)
    true = evaluated(*draw(random, 2_000_000 // labels, labels, 1)).models[0].metrics

    def one(*noises, **options):
        weight = random.lognormal(0, 0.7, rows) if weighted else None
        data = draw(random, rows, labels, *noises, together=together)
        return evaluated(*data, weight=weight, together=together, **options)

    equals = [one(1, 1) for _ in range(draws)]
    on_f1 = [next(gap for gap in own.comparisons if gap.metric == "macro_f1") for own in equals]
    others = [one(1000, 1, slices=[np.arange(rows) // together % 4 // 3]) for _ in range(draws // 2)]
    return (
        *([own.models[0].metrics[name].holds(true[name].value) for own in equals] for name in METRICS),
        [own.decisions[0].outcome in ("better", "worse") for own in equals],
        [gap.low > 0 or gap.high < 0 for gap in on_f1],
        [one(1.4, 1).decisions[0].outcome == "better" for _ in range(draws // 4)],
        [own.models[0].beats_baseline for own in others],
        ["weak_slice" in codes(own) for own in others],
    )


if __name__ == "__main__":
    draws = int(sys.argv[1]) if len(sys.argv) > 1 else 100
    head = ["Rows", "Labels", "Macro AP held", "Macro F1", "Micro F1", "Hamming loss", "False verdicts"]
    head += ["On macro F1", "Better model found", "Skill in noise", "False weak group"]
    cases = {
        "400": (400, 6, 1, False),
        "400, weighted": (400, 6, 1, True),
        "1,000 in clusters of 5": (1000, 6, 5, False),
        "500": (500, 50, 1, False),
    }
    lines = [
        [name, str(case[1]), *(f"{np.mean(own):.1%}" for own in rates(*case, draws))]
        for name, case in cases.items()
    ]
    print(table(head, lines))
