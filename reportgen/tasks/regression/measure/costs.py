"""What errors cost where too high and too low have their own prices, and what they cost without a model."""

import math
from dataclasses import dataclass, replace
from functools import partial

import numpy as np

from reportgen.engine.formulas.losses import mean_loss
from reportgen.engine.measured import Measured
from reportgen.engine.metric import Paired, metric
from reportgen.engine.population import Population
from reportgen.engine.replicates import mean_of, total_of
from reportgen.statistics.estimate import Estimate
from reportgen.statistics.means import Mean
from reportgen.tallies.moments import Moments
from reportgen.tallies.parts import loss_moments
from reportgen.tallies.rows import Batch, Floats
from reportgen.tallies.sums import Counts, Extremes

_BINS, _ZOOMS = 1 << 16, 2


@dataclass(frozen=True)
class Prices:
    over: float
    under: float

    def of(self, residuals: Floats) -> Floats:
        return np.maximum(self.under * residuals, -self.over * residuals)


@dataclass(frozen=True)
class CheapestRule:
    """A constant or, if it `follows` the baseline, that plus a margin in each series' own scale."""

    follows: bool
    margin: float = 0.0

    def units(self, batch: Batch) -> Floats:
        ones = np.ones(len(batch.truth))
        return batch.columns.get("scale", ones) if self.follows else ones

    def residuals(self, batch: Batch) -> Floats:
        start = batch.columns["baseline"] if self.follows else 0.0
        return np.asarray(batch.truth - start - self.margin * self.units(batch), np.float64)


def cheapest_rule(population: Population, prices: Prices) -> CheapestRule:
    """A baseline of the user's is taken as it is."""
    columns = population.plan.columns
    if "baseline" in columns and "rule" not in columns:
        return CheapestRule(follows=True)
    rules = [CheapestRule(follows=False), *([CheapestRule(follows=True)] if "rule" in columns else [])]
    rules = [replace(rule, margin=_best_margin(population, rule, prices)) for rule in rules]
    if len(rules) == 1:
        return rules[0]
    return min(rules, key=lambda rule: population.fold(partial(_total_cost, rule, prices)))


def _best_margin(population: Population, rule: CheapestRule, prices: Prices) -> float:
    """The quantile at which the two prices balance. Each pass counts within the last one's bin."""
    extremes = population.fold(partial(_extremes, rule))
    low, high = extremes.lowest, extremes.highest
    for _ in range(_ZOOMS):
        if not (width := (high - low) / _BINS):
            break
        bins, (weight,) = population.fold(partial(_weight_by_bin, rule, low, width)).used()
        wanted = weight.sum() * prices.under / (prices.over + prices.under)
        low += width * bins[min(weight.cumsum().searchsorted(wanted), len(bins) - 1)]
        high = low + width
    return float(low)


def _weight(batch: Batch) -> Floats:
    return math.prod(
        (each for each in (batch.count, batch.weight) if each is not None), start=np.ones(len(batch.truth))
    )


def _extremes(rule: CheapestRule, batch: Batch) -> Extremes:
    return Extremes.of(rule.residuals(batch) / rule.units(batch))


def _weight_by_bin(rule: CheapestRule, low: float, width: float, batch: Batch) -> Counts:
    units = rule.units(batch)
    bins = ((rule.residuals(batch) / units - low) / width).clip(0, _BINS - 1).astype(np.int64)
    return Counts.of(bins, _BINS, (_weight(batch) * units)[np.newaxis])


def _total_cost(rule: CheapestRule, prices: Prices, batch: Batch) -> float:
    return float(_weight(batch) @ prices.of(rule.residuals(batch)))


def _priced(measured: Measured) -> Moments | None:
    moments = measured.tally[loss_moments]
    return moments if moments and "spent" in moments.names else None


@metric(
    _priced,
    "quantity",
    better="lower",
    bounds=(0, math.inf),
    compared=Paired("paired_t", "spent"),
    replicated=mean_of("spent"),
)
def mean_cost(moments: Moments) -> Estimate:
    """The cost of a row, with `--cost-over` and `--cost-under`. Baseline: the cheapest constant or rule."""
    return replace(mean_loss(moments, "spent"), baseline=moments.mean("baseline_spent"))


@metric(
    _priced,
    "money",
    better="lower",
    bounds=(0, math.inf),
    compared=Paired("paired_t", "spent", total=True, same_as="mean_cost", place=0),
    replicated=total_of("spent"),
)
def cost(moments: Moments) -> Estimate:
    """The total of the same."""
    total = mean_loss(moments, "spent").linear(moments.weight)
    return replace(total, baseline=moments.mean("baseline_spent") * moments.weight)


def saving(measured: Measured) -> Estimate | None:
    """On a row, against having no model."""
    moments = _priced(measured)
    return Mean.of(moments, "saved").signed() if moments else None
