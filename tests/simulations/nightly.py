"""How often `degraded` and `target_shift` fire, on nights that have and have not changed.

    python -m tests.simulations.nightly

Each night is 20,000 simulated rows put through the real metrics. A pool of such nights is evaluated once for
each setting, and every history is a fresh draw from it, judged night by night as `reportgen run` would.
"""

import datetime
from dataclasses import dataclass, replace
from functools import cache

import numpy as np
from scipy.special import expit, logit, ndtri, softmax

from reportgen.findings.history import degraded, target_shift
from reportgen.findings.rule import apply_rules
from reportgen.result.run import Past, Run
from tests.arrays import codes, result_of, rows_of

ROWS = 20_000
START = datetime.date(2026, 1, 1)


@dataclass(frozen=True)
class Setting:
    task: str
    quality: float
    """ROC AUC, or RMSE for regression."""
    spread: float = 0.0
    """The standard deviation of the true quality between nights."""
    prevalence: float = 0.03
    rows: int = ROWS


def binary_scores(random, rows, auc, prevalence=0.03):
    """A model whose positives stand out less when it is worse, while its formula stays as it was."""
    truth = (random.random(rows) < prevalence).astype(int)
    signal = random.normal(size=rows) + truth * np.sqrt(2) * ndtri(auc)
    return truth, expit(logit(0.03) + 2 * signal - 2)


def evaluated(random, setting):
    quality, rows = setting.quality + setting.spread * random.normal(), setting.rows
    if setting.task == "binary":
        return result_of(
            rows_of("binary", *binary_scores(random, rows, quality, setting.prevalence), threshold=0.2)
        )
    if setting.task == "multiclass":
        truth = random.choice(4, rows, p=[0.6, 0.25, 0.12, 0.03])
        signal = random.normal(size=(rows, 4)) + np.eye(4)[truth] * 1.15 * ndtri(quality)
        return result_of(rows_of("multiclass", truth, softmax(2 * signal, axis=1)))
    truth = random.lognormal(4, 0.5, rows)
    errors = random.standard_t(5, rows) * np.sqrt(3 / 5) * quality
    return result_of(rows_of("regression", truth, truth + errors))


@cache
def pool(setting, size):
    random = np.random.default_rng(
        [size, setting.rows, *(round(1e4 * x) for x in (setting.quality, setting.spread))]
    )
    return [evaluated(random, setting) for _ in range(size)]


def replay(results):
    """The history findings' codes for each night in turn."""
    runs, found = [], []
    for day, result in enumerate(results):
        source = result.source.model_copy(update={"fingerprint": str(day)})
        dated = result.model_copy(
            update={"date": START + datetime.timedelta(day), "source": source, "findings": []}
        )
        judged = apply_rules((degraded, target_shift), dated, Past(runs=runs))
        runs.append(Run.of(judged))
        found.append(codes(judged))
    return found


def histories(stretches, count, size):
    """Replays of (setting, nights) stretches. No night of a pool occurs twice in one stretch."""
    random = np.random.default_rng(len(stretches))
    for _ in range(count):
        order = {setting: iter(random.permutation(size)) for setting, _ in stretches}
        yield replay(
            [
                pool(setting, size)[next(order[setting])]
                for setting, nights in stretches
                for _ in range(nights)
            ]
        )


def share(replays, nights, code="degraded"):
    return float(np.mean([code in night for found in replays for night in found[nights]]))


def rates(usual, fallen, count, size):
    """On unchanged nights, early and later; on a fall after 1, 3, 7 and 28 runs; through a long decline."""
    unchanged = list(histories([(usual, 40)], count // 4, size))
    long_decline = list(histories([(usual, 14), (fallen, 45)], count // 10, size))
    return {
        "Unchanged, nights 2 to 7": share(histories([(usual, 7)], count, size), slice(1, None)),
        "Unchanged, nights 8 to 40": share(unchanged, slice(7, None)),
        **{
            f"Fall after {runs}": share(
                histories([(usual, runs), (fallen, 1)], count, size), slice(runs, None)
            )
            for runs in (1, 3, 7, 28)
        },
        "Every night of a 45-night decline": share(long_decline, slice(14, None)),
        "`target_shift`, unchanged": share(unchanged, slice(1, None), "target_shift"),
    }


CASES = {
    "Binary, AUC 0.92 to 0.87": (Setting("binary", 0.92), 0.87),
    "The same, true AUC varying by 0.005": (Setting("binary", 0.92, spread=0.005), 0.87),
    "The same, true AUC varying by 0.01": (Setting("binary", 0.92, spread=0.01), 0.87),
    "The same, 1,000 rows": (Setting("binary", 0.92, rows=1000), 0.87),
    "Four classes, macro AUC 0.92 to 0.87": (Setting("multiclass", 0.92), 0.87),
    "Regression, RMSE 10 to 13": (Setting("regression", 10), 13),
    "The same, true RMSE varying by 0.5": (Setting("regression", 10, spread=0.5), 13),
}


def main():
    for index, (title, (usual, quality)) in enumerate(CASES.items()):
        found = rates(usual, replace(usual, quality=quality), count=400, size=400)
        if index == 0:
            print("| Nights | " + " | ".join(found) + " |\n|---|" + "---:|" * len(found))
        print(f"| {title} | " + " | ".join(f"{rate:.1%}" for rate in found.values()) + " |", flush=True)


if __name__ == "__main__":
    main()
