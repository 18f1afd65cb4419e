"""`make simulate`: follow the advice on fresh rows of random worlds, for the tables of docs/rates.md."""

import sys
from concurrent.futures import ProcessPoolExecutor
from dataclasses import dataclass
from multiprocessing import get_context

import numpy as np
from scipy.special import expit, logit

from docs.generate import table
from reportgen import evaluate

FRESH = 400_000
GOALS = {
    "min_recall": (0.5, 0.9),
    "min_precision": (0.4, 0.7),
    "max_fpr": (0.01, 0.2),
    "capacity": (0.02, 0.2),
}


@dataclass(frozen=True)
class World:
    rate: float
    gaps: dict
    """By model, how far apart it puts the classes."""
    tilts: dict
    """By model, how far its log odds are from the true ones."""

    @classmethod
    def drawn(cls, random):
        old = random.uniform(1, 2)
        gaps = {"old": old, "new": old + random.choice([-0.4, 0, 0.5])}
        return cls(
            random.choice([0.04, 0.1, 0.3]), gaps, {name: random.choice([0, 0, -1, 1]) for name in gaps}
        )

    def rows(self, random, count, rate=None):
        truth = (random.random(count) < (rate or self.rate)).astype(int)
        shared, data = random.normal(size=count), {"y_true": truth}
        for name, gap in self.gaps.items():
            signal = (shared + random.normal(size=count)) / 2**0.5 + gap * truth
            data[name] = expit(gap * signal - gap**2 / 2 + logit(self.rate) + self.tilts[name])
        return data

    def cheapest(self, name, miss):
        return float(expit(self.tilts[name] - np.log(miss)))

    def advice(self, random, rows, models=("old", "new"), **options):
        """A third of the files are balanced, and say what the production rate is."""
        is_balanced = random.random() < 1 / 3
        data = self.rows(random, rows // 2 if is_balanced else rows, 0.5 if is_balanced else None)
        rate = {"prevalence": self.rate} if is_balanced else {}
        return evaluate(
            data, score={name: name for name in models}, volume=f"{FRESH}/year", **rate, **options
        ).advice


def cost(fresh, name, threshold, miss):
    flagged, positive = fresh[name] >= threshold, fresh["y_true"] == 1
    return np.sum(flagged & ~positive) + miss * np.sum(positive & ~flagged)


def with_costs(seed, rows):
    random = np.random.default_rng([seed, rows])
    world, miss = World.drawn(random), int(random.choice([3, 8, 20]))
    today = float(random.choice([0.5, world.cheapest("old", miss), 0.02]))
    advice = world.advice(random, rows, threshold=f"old={today}", cost_fp=1, cost_fn=miss)
    fresh = world.rows(random, FRESH)
    now, then = cost(fresh, "old", today, miss), cost(fresh, advice.model, advice.threshold, miss)
    best = min(cost(fresh, name, world.cheapest(name, miss), miss) for name in world.gaps)
    moves, wins = advice.action in ("switch", "retune"), world.gaps["new"] > world.gaps["old"]
    return {
        "Mean regret": then / best - 1,
        "Today's regret": now / best - 1,
        "Over 1% dearer than today": then > 1.01 * now,
        "Needless switch": np.nan if wins else advice.action == "switch",
        "Better model taken": advice.action == "switch" if wins else np.nan,
        "Best threshold moved": advice.action == "retune" if today == world.cheapest("old", miss) else np.nan,
        "Saving's range holds": advice.saving.low <= now - then <= advice.saving.high if moves else np.nan,
    }


def with_goal(seed, rows, goal):
    """Whether advice is given, and whether it meets the goal on fresh rows."""
    random = np.random.default_rng([seed, rows])
    world, target = World.drawn(random), random.uniform(*GOALS[goal])
    given = round(target * FRESH) if goal == "capacity" else target
    advice = world.advice(random, rows, ("old", "new")[: 1 + seed % 2], **{goal: given})
    if advice.action == "withheld":
        return 0, np.nan
    fresh = world.rows(random, FRESH)
    flagged, positive = fresh[advice.model] >= advice.threshold, fresh["y_true"] == 1
    met = {
        "min_recall": lambda: flagged[positive].mean() >= target,
        "min_precision": lambda: positive[flagged].mean() >= target,
        "max_fpr": lambda: flagged[~positive].mean() <= target,
        "capacity": lambda: flagged.mean() <= target,
    }
    return 1, met[goal]()


if __name__ == "__main__":
    draws, sizes = int(sys.argv[1]) if len(sys.argv) > 1 else 400, (2000, 20_000)
    head = [f"{rows:,} rows" for rows in sizes]
    with ProcessPoolExecutor(mp_context=get_context("spawn")) as pool:
        runs = [list(pool.map(with_costs, range(draws), [rows] * draws, chunksize=20)) for rows in sizes]
        lines = [
            [name, *(f"{np.nanmean([one[name] for one in run]):.1%}" for run in runs)] for name in runs[0][0]
        ]
        print(table(["With costs", *head], lines), flush=True)
        lines = []
        for goal in GOALS:
            runs = [
                list(pool.map(with_goal, range(draws), [rows] * draws, [goal] * draws, chunksize=20))
                for rows in sizes
            ]
            lines.append(
                [f"`{goal}`", *("{1:.0%} ({0:.0%})".format(*np.nanmean(run, axis=0)) for run in runs)]
            )
        print(table(["Goal met on fresh rows (advice given)", *head], lines))
