"""`make simulate`: the tables of docs/rates.md."""

import sys
import zlib
from dataclasses import dataclass, replace

import numpy as np
from scipy.special import expit, logit
from scipy.stats import norm

from docs.generate import table
from reportgen.analyses.fairness.record import Protected
from reportgen.statistics.shares import stability_index
from reportgen.tallies.rows import InMemory
from tests.arrays import result_of, rows_of

SHARES = [0.5, 0.25, 0.15, 0.08, 0.02]
SEPARATION, THRESHOLD = 1.5, 0.3


@dataclass(frozen=True)
class Population:
    """Five groups, and with `crossed` a second protected column. A fault is planted in the group of 15%."""

    name: str
    rows: int
    rate: float | None = 0.2
    """Of positives. None for a regression with skewed errors."""
    weighted: bool = False
    crossed: bool = False
    rows_each: int = 1
    """Per person. A person's rows share their group, their truth and most of their score."""

    def draw(self, random, fault):
        people = self.rows // self.rows_each
        person = np.arange(self.rows) // self.rows_each
        group, other = random.choice(5, people, p=SHARES)[person], random.choice(2, people)[person]
        noise = 0.9 * random.normal(size=people)[person] + np.sqrt(0.19) * random.normal(size=self.rows)
        shift = fault * (group == 2)
        shared = {
            "slices": (group, other)[: 1 + self.crossed],
            "weight": random.lognormal(0, 0.83, self.rows) if self.weighted else None,
        }
        if self.rate is None:
            predicted = random.normal(20, 5, self.rows)
            return rows_of("regression", predicted + np.exp(noise) + 2 * shift, predicted, **shared)
        truth = (random.random(people) < self.rate).astype(int)[person]
        score = probability(noise + SEPARATION * truth - shift, self.rate)
        rows = rows_of("binary", truth, score, threshold=1.5 * self.rate, **shared)
        keys = random.integers(0, 2**63, people).astype(np.uint64)[person]
        if self.rows_each == 1:
            return rows
        batch = replace(rows.batches[0], columns={"cluster": keys})
        return InMemory(replace(rows.plan, columns=frozenset({"cluster"})), [batch])


POPULATIONS = (
    Population("10,000 rows, 20% positives", 10_000),
    Population("1,000 rows", 1000),
    Population("10,000 rows, 2% positives", 10_000, rate=0.02),
    Population("10,000 rows, weighted", 10_000, weighted=True),
    Population("10,000 rows, crossed with a second column", 10_000, crossed=True),
    Population("2,000 people with 5 rows each, named as clusters", 10_000, rows_each=5),
    Population("10,000 rows of a regression with skewed errors", 10_000, rate=None),
)


def probability(signal, rate):
    return expit(SEPARATION * signal - SEPARATION**2 / 2 + logit(rate))


def disparities(rows):
    columns = [column.column for column in rows.plan.slices]
    result = result_of(rows, (Protected(references=dict.fromkeys(columns)),), protected=columns)
    return {finding.evidence["slice"] for finding in result.findings if finding.code == "disparity"}


def rates(population, draws):
    """The share of reports with a false disparity, and of those that name the group with the fault."""
    random = np.random.default_rng(zlib.crc32(population.name.encode()))
    draws //= 3 if population.rows_each > 1 else 1
    false = [bool(disparities(population.draw(random, 0))) for _ in range(draws)]
    found = ["2" in disparities(population.draw(random, 0.5)) for _ in range(draws // 3)]
    return [population.name, *(f"{np.mean(each):.1%} of {len(each)}" for each in (false, found))]


def coverage(rows, draws, rate=0.2):
    """How often each range holds the truth, for a model whose probabilities are right."""
    cut = (logit(THRESHOLD) - logit(rate)) / SEPARATION + SEPARATION / 2
    recall, alarms = norm.sf(cut - SEPARATION), norm.sf(cut)
    truths = {
        "gini": 2 * norm.cdf(SEPARATION / np.sqrt(2)) - 1,
        "calibration_slope": 1,
        "calibration_intercept": 0,
        "observed_to_expected": 1,
        "positive_likelihood_ratio": recall / alarms,
        "negative_likelihood_ratio": (1 - recall) / (1 - alarms),
        "net_benefit": rate * recall - (1 - rate) * alarms * THRESHOLD / (1 - THRESHOLD),
    }
    random, held = np.random.default_rng(rows), {name: [] for name in truths}
    options = {"appendix": ["credit", "clinical"]}
    for _ in range(draws):
        truth = (random.random(rows) < rate).astype(int)
        score = probability(random.normal(size=rows) + SEPARATION * truth, rate)
        metrics = result_of(rows_of("binary", truth, score, threshold=THRESHOLD), **options).models[0].metrics
        for name, value in truths.items():
            held[name].append(metrics[name].holds(value))
    shares = {f"`{name}`": np.mean(each) for name, each in held.items()}
    return shares | {f"PSI, scores moved by {shift} SD": _psi_held(random, rows, shift) for shift in (0, 0.5)}


def _psi_held(random, rows, shift, draws=1000):
    usual, moved = np.full(10, 0.1), np.diff(norm.cdf(norm.ppf(np.linspace(0, 1, 11)) - shift))
    truth, held = (moved - usual) @ np.log(moved / usual), 0
    for _ in range(draws):
        edges = np.quantile(random.normal(size=rows), np.arange(1, 10) / 10)
        shares = np.bincount(edges.searchsorted(random.normal(shift, size=rows)), minlength=10) / rows
        low, high = stability_index(shares, rows, usual, rows).interval()
        held += low - 1e-12 <= truth <= high
    return held / draws


if __name__ == "__main__":
    draws = int(sys.argv[1]) if len(sys.argv) > 1 else 300
    lines = [rates(population, draws) for population in POPULATIONS]
    print(table(["Five groups", "False `disparity`", "Fault found"], lines), flush=True)
    small, large = coverage(200, draws), coverage(2000, draws)
    lines = [[name, f"{small[name]:.1%}", f"{large[name]:.1%}"] for name in small]
    print(table(["Range holds the truth", "200 rows", "2,000 rows"], lines))
