"""Whether what a model says of a group runs high or low, and whether it does so more than elsewhere."""

import math
from abc import ABC, abstractmethod
from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property, partial
from typing import Self

import numpy as np

from reportgen.engine.formulas.probabilities import binned
from reportgen.engine.measured import Measured
from reportgen.engine.ranking import Ranking, dot
from reportgen.statistics.distributions import binomial_p, normal_p
from reportgen.statistics.estimate import Estimate
from reportgen.statistics.intervals import share_limits
from reportgen.statistics.significance import Test
from reportgen.tallies.parts import loss_moments
from reportgen.tallies.rows import Floats

_OF_THE_LEVEL, _OF_THE_ERROR = 0.15, 0.4
"""A bias matters from this share of the mean or of the rarer outcome, or from this share of the RMSE."""

_BANDS = np.r_[0, 1 / (1 + np.exp(-np.arange(-9, 9.1, 0.5)))]
"""Probabilities count as alike within half a step of the log odds."""

_MOST_CLASSES = 10


@dataclass(frozen=True)
class Level(ABC):
    """The mean of what a model says of one group, and the mean that came true."""

    measured: Measured
    predicted: float
    bias: Estimate
    """Actual minus predicted."""
    least_widening: float
    """That of a typical group. One whose few clusters happen to agree would look independent."""

    @property
    def actual(self) -> float:
        return self.predicted + self.bias.value

    def test(self, mean: float) -> Test:
        """Of "this is the true mean". The gap is the actual one minus it."""
        widening = max(self.bias.widening, self.least_widening)
        return Test(self.bias.linear(offset=self.predicted - mean), self._p_value(mean, widening))

    def test_beside(self, others: Sequence[Self]) -> tuple[float, Test]:
        """The mean that the others' bias leads one to expect here, and the test of that."""
        shared, noise = self._shared(others)
        return shared, self.test(self.actual + (shared - self.actual) / math.sqrt(1 + noise))

    @abstractmethod
    def least(self, mean: float) -> float:
        """The smallest gap between the actual mean and this one that matters."""

    @abstractmethod
    def _p_value(self, mean: float, widening: float) -> float: ...

    @abstractmethod
    def _shared(self, others: Sequence[Self]) -> tuple[float, float]:
        """That mean, and its variance as a multiple of the actual one's."""


@dataclass(frozen=True)
class _Probability(Level):
    column: int
    trials: float
    binning: float
    """The most by which binned scores fall short of the exact ones, on average."""

    def least(self, mean: float) -> float:
        return _OF_THE_LEVEL * max(min(share, 1 - share) for share in (mean, self.actual)) + self.binning

    def _p_value(self, mean: float, widening: float) -> float:
        """Rows with unequal probabilities vary less than the binomial says, so the test errs safely."""
        trials, nearest = self.trials / widening**2, min(max(self.actual, mean), mean + self.binning)
        return binomial_p(self.actual * trials, trials, nearest)

    @cached_property
    def _bands(self) -> Floats:
        """Lines of weight, of expected positives and of positives."""
        ranking = self.measured.columns[self.column]
        bands = _BANDS.searchsorted(ranking.scores, "right") - 1
        lines = (ranking.weight, ranking.weight * ranking.scores, ranking.positive.weight)
        ranking.release()
        return np.array([np.bincount(bands, line, len(_BANDS)) for line in lines])

    def _shared(self, others: Sequence[Self]) -> tuple[float, float]:
        """As other rows with like probabilities fare. Where there are few, by a line through the others.

        So no fault that depends on the probability alone, such as overconfidence, is held against a group.
        """
        weight, expected, _ = self._bands
        their_weight, their_expected, their_positives = np.sum([other._bands for other in others], axis=0)
        odds, their_odds = _log_odds(weight, expected), _log_odds(their_weight, their_expected)
        per_weight = sum(other.trials for other in others) / their_weight.sum()
        line = _fitted_line(their_odds, per_weight * their_weight, per_weight * their_positives)
        rates, their_rates = _on_line(line, odds), _on_line(line, their_odds)
        borrowed = _quotient(weight, their_weight + 0.1 * weight)
        positives = weight @ rates + borrowed @ (their_positives - their_weight * their_rates)
        variance, their_variance = (
            weight * rates * (1 - rates),
            their_weight * their_rates * (1 - their_rates),
        )
        noise = max(variance.sum() / their_variance.sum(), borrowed**2 @ their_variance / variance.sum())
        return float(np.clip(positives / weight.sum(), 0, 1)), float(noise)


def _quotient(top: Floats, bottom: Floats) -> Floats:
    return top / np.where(bottom > 0, bottom, 1)


def _log_odds(weight: Floats, expected: Floats) -> Floats:
    """Of each band's mean probability."""
    rates = _quotient(expected, weight).clip(1e-9, 1 - 1e-9)
    return np.asarray(np.log(rates / (1 - rates)))


def _on_line(line: Floats, odds: Floats) -> Floats:
    return np.asarray(1 / (1 + np.exp(-(line[0] + line[1] * odds).clip(-30, 30))))


def _fitted_line(odds: Floats, rows: Floats, positives: Floats) -> Floats:
    """The intercept and slope of a logistic fit. The slope stays near 1 unless the rows show otherwise."""
    design, right, ridge = np.array([np.ones(len(odds)), odds]), np.array([0.0, 1.0]), np.diag([0.01, 10])
    line = right
    for _ in range(40):
        rates = _on_line(line, odds)
        gradient = design @ (positives - rows * rates) - ridge @ (line - right)
        step = np.linalg.solve((design * rows * rates * (1 - rates)) @ design.T + ridge, gradient)
        reach = float(np.abs(step @ design)[rows > 0].max())
        line = line + step / max(reach / 2, 1)  # a full step from far off overshoots
        if reach < 1e-6:
            break
    return line


@dataclass(frozen=True)
class _Amount(Level):
    rmse: float
    size: float
    """The mean absolute truth."""
    rows: float
    """Effective rows."""
    least_variance: float = 0.0
    """Of a residual, going by all the groups. One that lacks the few largest values looks calm and high."""

    @property
    def has_one_sign(self) -> bool:
        return abs(self.actual) >= 0.999 * self.size and self.actual * self.predicted >= 0

    @property
    def variance(self) -> float:
        return max(self.rmse * self.rmse - self.bias.value * self.bias.value, 0)

    def least(self, mean: float) -> float:
        return min(_OF_THE_LEVEL * max(self.size, abs(mean)), _OF_THE_ERROR * self.rmse)

    @property
    def _error(self) -> float:
        return math.sqrt(max(self.variance, self.least_variance) / self.rows)

    def _p_value(self, mean: float, widening: float) -> float:
        return normal_p((self.actual - mean) / (self._error * widening)) if self._error else 0.0

    def _shared(self, others: Sequence[Self]) -> tuple[float, float]:
        """Off by the same amount or by the same factor, whichever comes nearer."""
        shares = np.array([other.measured.weight for other in others])
        shares /= shares.sum()
        bias, predicted = shares @ [(other.bias.value, other.predicted) for other in others]
        error = float(np.linalg.norm(shares * [other._error for other in others]))
        factors = [1.0]
        if predicted and all(level.has_one_sign for level in (self, *others)):
            factors.append(self.predicted / predicted)
        nearest = float(np.clip(self.bias.value / bias, min(factors), max(factors))) if bias else 1.0
        noise = (nearest * error / self._error) ** 2 if self._error else 0.0
        return float(self.predicted + nearest * bias), noise


def levels(groups: Sequence[Measured], centre: float) -> dict[str | None, list[Level | None]]:
    """One model on groups that share no row, which are in order. `centre` is the scales'.

    By class for the commonest of many classes. Under None: the positive class, the most probable class,
    or the predicted number. Empty if the model gives neither probabilities nor numbers.
    """
    plan, by_label = groups[0].plan, dict[str | None, list[Level | None]]()
    if plan.task.reads == "numbers":
        by_label[None] = _with_least_variances([_amount(group, centre) for group in groups])
    elif plan.task.has_classes and groups[0].confidence:
        columns: dict[int, str | None] = {len(groups[0].columns) - 1: None}
        if not plan.task.has_positive:
            rows = np.sum([group.matrix.rows.actual for group in groups if group.matrix], axis=0)
            commonest = (-rows).argsort(kind="stable")[:_MOST_CLASSES].tolist()
            columns |= {at: plan.labels[at] for at in commonest if rows[at]}
        by_group = [_probabilities(group, list(columns)) for group in groups]
        by_label = {label: [own[at] for own in by_group] for at, label in columns.items()}
    return {label: _with_least_widening(in_groups) for label, in_groups in by_label.items()}


def _with_least_widening(in_groups: list[Level | None]) -> list[Level | None]:
    squares = [level.bias.widening**2 for level in in_groups if level and level.bias.interval()]
    typical = math.sqrt(sum(squares) / len(squares)) if squares else 1.0
    return [level and replace(level, least_widening=typical) for level in in_groups]


def _probabilities(measured: Measured, columns: list[int]) -> dict[int, Level]:
    described = {at: _described(measured.columns[at]) for at in columns}
    biases = measured.estimated(
        partial(_biases, columns), lambda each: {at: each.rankings(at).surplus.sum(axis=1) for at in columns}
    )
    return {
        at: _Probability(measured, predicted, biases[at].remembered(), 1.0, at, trials, binning)
        for at, (predicted, trials, binning) in described.items()
    }


def _described(ranking: Ranking) -> tuple[float, float, float]:
    """The mean probability, the effective rows, and what binning may have taken off that mean."""
    whole, grid, bins = binned(ranking, np.zeros(1, np.intp)), ranking.grid, ranking.bins
    tops = np.where(bins + 1 < len(grid.edges), grid.edges.take(bins + 1, mode="clip"), grid.extremes.highest)
    binning = dot(ranking.weight * ~grid.pure[bins], tops - ranking.scores) / ranking.total
    return float(whole.predicted[0]), float(whole.effective_rows[0]), binning


def _biases(columns: list[int], measured: Measured) -> dict[int, Estimate]:
    biases = {}
    for at in columns:
        whole = binned(measured.columns[at], np.zeros(1, np.intp))
        share, rows = float(whole.observed[0]), float(whole.effective_rows[0])
        actual = Estimate(share, share_limits(share * rows, (1 - share) * rows))
        biases[at] = actual.linear(offset=-float(whole.predicted[0]))
    return biases


def _amount(measured: Measured, centre: float) -> _Amount | None:
    bias, rmse, moments = measured.estimate("bias"), measured.estimate("rmse"), measured.tally[loss_moments]
    if bias is None or rmse is None or moments is None:
        return None
    predicted, size = centre + moments.mean("truth") - bias.value, moments.mean("truth_size")
    return _Amount(measured, predicted, bias.remembered(), 1.0, rmse.value, size, moments.effective_rows)


def _with_least_variances(amounts: list[_Amount | None]) -> list[Level | None]:
    """Amounts of one sign vary less where they are smaller, though no faster than counts do."""
    known = [amount for amount in amounts if amount]
    if not known:
        return [None] * len(amounts)
    weights = [amount.measured.weight for amount in known]
    variance, size = np.average([(a.variance, abs(a.predicted)) for a in known], axis=0, weights=weights)
    scales = size > 0 and all(amount.has_one_sign for amount in known)
    return [
        amount
        and replace(amount, least_variance=float(variance * (abs(amount.predicted) / size if scales else 1)))
        for amount in amounts
    ]
