"""The scenarios' rows, drawn in clusters. Each row alone is distributed as before, so true values stay."""

from collections import defaultdict
from dataclasses import dataclass, replace
from functools import cache

import numpy as np
from scipy.special import ndtr

from reportgen.engine.measured import gather
from reportgen.engine.pairs import compare_models
from reportgen.tallies.tally import tally_rows
from tests.arrays import codes, result_of
from tests.tallies.clustering import with_clusters


@dataclass(frozen=True)
class Design:
    clusters: int
    uneven: bool = False
    truth: float = 1.0
    """How the draws behind the truth and the slices correlate within a cluster."""
    noise: float = 0.5
    each: int = 20

    def __str__(self):
        return f"{self.clusters:,} {'uneven' if self.uneven else 'even'}"

    def generator(self, purpose):
        return np.random.default_rng([self.clusters, self.uneven, purpose])

    def members(self, random):
        """Each row's cluster. Uneven sizes are lognormal: the largest of 100 has about ten times the mean."""
        sizes = random.lognormal(-0.5, 1, self.clusters) if self.uneven else np.ones(self.clusters)
        return np.repeat(np.arange(self.clusters), np.ceil(sizes * self.each).astype(int))

    def draw(self, scenario, random, **options):
        """The same rows twice: with their clusters named, and without."""
        members = self.members(random)
        rows = scenario.draw(Correlated(random, members, self), len(members), **options)
        return with_clusters(rows, members), rows


@dataclass(frozen=True)
class Correlated:
    """Stands in for a NumPy generator, and ties the draws of a cluster together (a Gaussian copula)."""

    source: np.random.Generator
    members: np.ndarray
    design: Design

    def _tied(self, size, correlation):
        own = self.source.normal(size=size)
        shared = self.source.normal(size=(self.design.clusters, *own.shape[1:]))[self.members]
        return shared * np.sqrt(correlation) + own * np.sqrt(1 - correlation)

    def normal(self, size):
        return self._tied(size, self.design.noise)

    def lognormal(self, mean, sigma, size):
        return np.exp(mean + sigma * self.normal(size))

    def random(self, size):
        return ndtr(self._tied(size, self.design.truth))

    def choice(self, count, size, p=None):
        return np.cumsum(p or [1 / count] * count)[:-1].searchsorted(self.random(size))


def numbers(rows):
    """The first model's metrics, and whether the two models were told apart."""
    (whole,) = gather(rows, *tally_rows(rows))
    apart = any(gap.decisive and gap.verdict != "no_clear_difference" for gap in compare_models(whole))
    return whole.models[0].metrics(None), apart


@cache
def _population(scenario, rows):
    return numbers(replace(scenario, weighted=False).draw(np.random.default_rng(0), rows, models=1))[0]


def coverage(scenario, design, draws, population=1_000_000):
    """For two equal models: how often each metric's range held, and how often one was called better."""
    truth, random = _population(scenario, population), design.generator(0)
    held, verdicts = defaultdict(list), []
    for _ in range(draws):
        metrics, apart = numbers(design.draw(scenario, random)[0])
        verdicts.append(apart)
        for name, metric in metrics.items():
            if metric.low is not None:
                held[name].append(metric.low <= truth[name].value <= metric.high)
    return {name: np.mean(outcomes) for name, outcomes in held.items()}, np.mean(verdicts)


def false_findings(scenario, design, draws):
    """How often a sound model gets a weak slice, and how often it is called miscalibrated or biased."""
    random = design.generator(1)
    drawn = (design.draw(scenario, random, models=1, sliced=True)[0] for _ in range(draws))
    raised = [codes(result_of(rows)) for rows in drawn]
    kinds = ({"weak_slice"}, {"miscalibrated", "biased_predictions"})
    return [np.mean([bool(found & kind) for found in raised]) for kind in kinds]


def width_cost(scenario, design, draws):
    """The mean ratio of a range's width with clusters that do not matter to its width without them."""
    design, random, ratios = replace(design, truth=0, noise=0), design.generator(2), []
    for _ in range(draws):
        named, plain = (numbers(rows)[0] for rows in design.draw(scenario, random, models=1))
        ratios += [
            (named[name].high - named[name].low) / (metric.high - metric.low)
            for name, metric in plain.items()
            if metric.low is not None
        ]
    return np.mean(ratios)
