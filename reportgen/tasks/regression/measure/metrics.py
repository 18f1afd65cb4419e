"""Metrics of a regression. A residual is truth minus prediction."""

import math
from dataclasses import dataclass, replace

import numpy as np

from reportgen.engine.formulas.losses import mean_loss, mean_square, unseen_square
from reportgen.engine.measured import Measured
from reportgen.engine.metric import Paired, metric
from reportgen.engine.ranking import Ranking
from reportgen.engine.replicates import Replicates, mean_of, root_mean_of
from reportgen.statistics.estimate import Estimate, Interval, Limits, Undefined
from reportgen.statistics.intervals import share_limits
from reportgen.statistics.means import FEWEST_PAIRS, Mean, ratio, root
from reportgen.tallies.groups import Group
from reportgen.tallies.moments import Moments
from reportgen.tallies.parts import ModelRows, loss_moments
from reportgen.tallies.rows import Floats
from reportgen.tallies.sums import Extremes
from reportgen.tasks.regression.measure.reduction import reduction_limits

_SIZE = (0, math.inf)


@dataclass(frozen=True)
class Errors:
    moments: Moments
    sizes: Ranking
    """Absolute errors; the positives are the predictions that were too high."""
    extremes: Extremes
    zero_truths: float
    is_slice: bool

    @property
    def has_baseline(self) -> bool:
        """Whether each row has a no-model prediction, which takes the place of the mean."""
        return "baseline_squared" in self.moments.names

    @property
    def baseline_squared(self) -> float:
        return self.moments.mean("baseline_squared") if self.has_baseline else self.moments.variance("truth")

    def baseline(self, loss: str, divisor: float = 1.0) -> float | None:
        """The baseline's loss. A slice's own mean was not known when it was tallied."""
        value = self.moments.mean(f"baseline_{loss}") / divisor
        return value if math.isfinite(value) and (self.has_baseline or not self.is_slice) else None

    def quantile(self, share: float) -> float:
        """Midway between two errors where the share falls exactly between them, as the usual median is."""
        reached = self.sizes.weight.cumsum() / self.sizes.total
        around = reached.searchsorted([share - 1e-12, share + 1e-12]).clip(0, len(reached) - 1)
        return float(self.sizes.scores[around].mean())


def errors_of(measured: Measured) -> Errors:
    moments, extremes, zeros = (
        measured.tally[loss_moments],
        measured.tally[residual_extremes],
        measured.tally[zero_truths],
    )
    assert moments is not None and extremes is not None and zeros is not None
    return Errors(moments, measured.columns[0], extremes, zeros, measured.is_slice)


def _errors_beside_baseline(measured: Measured) -> tuple[Errors, list[Moments]] | None:
    """And those of each bucket of clusters."""
    errors = errors_of(measured)
    if not errors.has_baseline:
        return None
    buckets = measured.buckets.tallies if measured.buckets else []
    return errors, [moments for tally in buckets if tally and (moments := tally[loss_moments])]


def _scaled(measured: Measured) -> Moments | None:
    moments = errors_of(measured).moments
    return moments if "scaled_squared" in moments.names else None


def _intervals(measured: Measured) -> Moments | None:
    moments = errors_of(measured).moments
    return moments if "covered" in moments.names else None


@metric(
    errors_of,
    "quantity",
    better="lower",
    bounds=_SIZE,
    compared=Paired("paired_t", "squared", root=True),
    replicated=root_mean_of("squared"),
)
def rmse(errors: Errors) -> Estimate:
    """The root of the mean squared residual. Baseline: always the mean of the truth.

    For every metric, the best simple rule (`--time`) or `--baseline` takes the place of that mean.
    """
    squared = mean_square(errors.moments, "squared", "residual")
    return replace(root(squared), baseline=math.sqrt(errors.baseline_squared))


@metric(
    errors_of,
    "quantity",
    better="lower",
    bounds=_SIZE,
    compared=Paired("paired_t", "absolute"),
    replicated=mean_of("absolute"),
)
def mae(errors: Errors) -> Estimate:
    """The mean absolute residual. Baseline: always the mean of the truth."""
    return replace(mean_loss(errors.moments, "absolute"), baseline=errors.baseline("absolute"))


@metric(
    _scaled,
    "index",
    better="lower",
    bounds=_SIZE,
    compared=Paired("paired_t", "scaled_squared", root=True),
    replicated=root_mean_of("scaled_squared"),
)
def rmsse(moments: Moments) -> Estimate:
    """RMSE with each residual divided by the typical step of its series. Only with several series."""
    estimate = root(mean_square(moments, "scaled_squared", "residual"))
    if "baseline_scaled_squared" not in moments.names:
        return estimate
    return replace(estimate, baseline=math.sqrt(moments.mean("baseline_scaled_squared")))


def _medians(replicates: Replicates) -> Floats:
    sizes = replicates.ranking
    reached = sizes.weight.cumsum(axis=1) / sizes.weight.sum(axis=1, keepdims=True)
    lower, upper = (sizes.scores[(reached >= share).argmax(axis=1)] for share in (0.5 - 1e-12, 0.5 + 1e-12))
    return np.asarray((lower + upper) / 2)


@metric(errors_of, "quantity", better="lower", bounds=_SIZE, replicated=_medians)
def median_absolute_error(errors: Errors) -> Estimate:
    """Half of the absolute residuals are at most this."""
    rows = errors.moments.effective_rows

    def limits(z: float) -> Interval:
        # Woodruff's interval: the errors at the limits of the share that lies below the median.
        reach = z / (2 * math.sqrt(rows)) + 0.5 / rows
        return errors.quantile(0.5 - reach), errors.quantile(0.5 + reach)

    # Even the whole range of five values misses their median more than once in twenty.
    return Estimate(errors.quantile(0.5), limits if rows >= 6 else "too_few_rows")


@metric(errors_of, "quantity", better="lower", bounds=_SIZE)
def max_error(errors: Errors) -> Estimate:
    """The largest absolute residual. It has no range, since more rows would bring a larger one."""
    return Estimate(max(abs(errors.extremes.lowest), abs(errors.extremes.highest)), "extreme_value")


@metric(
    errors_of,
    "quantity",
    better="zero",
    bounds=(-math.inf, math.inf),
    replicated=lambda each: each.mean("residual"),
)
def bias(errors: Errors) -> Estimate:
    """The mean residual: above 0, predictions run low. Baseline: 0, as always predicting the mean gives."""
    baseline = errors.baseline("residual") if errors.has_baseline else 0.0
    return replace(Mean.of(errors.moments, "residual").signed(), baseline=baseline)


@metric(
    errors_of,
    "index",
    bounds=(-math.inf, 1),
    replicated=lambda each: 1 - each.total("squared") / each.weight / each.variance("truth"),
)
def r2(errors: Errors) -> Estimate | Undefined:
    """1 - mean squared residual / variance of the truth. Baseline: 0."""
    moments = errors.moments
    variance = moments.variance("truth")
    if not variance:
        return Undefined("constant_truth")
    # (truth - mean)² differs from the tallied square about the centre by a multiple of the truth.
    spread = _combination(moments, truth_squared=1, truth=-2 * moments.mean("truth"))
    error = math.sqrt(max(float(spread @ moments.products @ spread), 0)) / moments.weight
    bottom = replace(Mean.of(moments, "truth_squared"), value=variance, error=error)
    shared = _correlation(moments, _combination(moments, squared=1), spread)
    unexplained = ratio(
        mean_square(moments, "squared", "residual", shared),
        bottom.positive(unseen_square(bottom, moments, "truth", shared)),
        shared,
    )
    baseline = 1 - errors.baseline_squared / variance
    skill = _skill(unexplained, _gain_over_mean(moments).linear(1 / variance), moments)
    return replace(skill, baseline=baseline if math.isfinite(baseline) else None)


@metric(
    _errors_beside_baseline,
    "percent",
    bounds=(-math.inf, 1),
    replicated=lambda each: 1 - np.sqrt(each.total("squared") / each.total("baseline_squared")),
)
def error_reduction(given: tuple[Errors, list[Moments]]) -> Estimate | Undefined:
    """1 - RMSE / that of the best simple rule or of `--baseline`; absent without them. Baseline: 0."""
    errors, by_bucket = given
    moments = errors.moments
    if not errors.baseline_squared:
        return Undefined("perfect_baseline")
    shared = _correlation(
        moments, _combination(moments, squared=1), _combination(moments, baseline_squared=1)
    )
    ours = mean_square(moments, "squared", "residual", shared)
    theirs = mean_square(moments, "baseline_squared", "baseline_residual", shared)
    # A difference of roots is the difference of their squares over their sum.
    scale = 1 / (theirs.value + math.sqrt(theirs.value) * math.sqrt(ours.value))
    gain = Mean.of(moments, "baseline_gain").signed().linear(scale)
    skill = _skill(root(ratio(ours, theirs, shared)), gain, moments)
    return replace(skill, clustered=reduction_limits(by_bucket))


def _skill(left: Estimate, paired: Estimate, moments: Moments) -> Estimate:
    """1 - the share of the baseline's loss that is `left`. `paired` is the same, from the rows' gains."""
    if isinstance(left.limits, str):
        return Estimate(1 - left.value, left.limits, 0.0)
    limits: Limits = left.limits

    def agreed(z: float) -> Interval:
        """On which side of 0 an end lies is for the paired test to say: it compares row by row."""
        low, high = (1 - end for end in reversed(limits(z)))
        test = paired.independent_interval(z) or (low, high)
        if (test[0] > 0) != (low > 0):
            # The paired range lacks the allowance for unseen rows, so it only lifts the end just past 0.
            low = test[0] / 100 if test[0] > 0 else test[0]
        if (test[1] < 0) != (high < 0):
            high = test[1]
        return low, high

    enough = moments.effective_rows >= FEWEST_PAIRS
    return Estimate(1 - left.value, agreed if enough else "too_few_rows", 0.0, withheld=left.withheld)


def _gain_over_mean(moments: Moments) -> Estimate:
    """The squared error of always predicting these rows' mean, minus the model's."""
    value = moments.variance("truth") - moments.mean("squared")
    error = _error_of(moments, gain=1, truth=-2 * moments.mean("truth"))
    return replace(Mean.of(moments, "gain"), value=value, error=error).signed()


def mean_prediction(moments: Moments) -> Estimate:
    """Less the scales' centre, as the truth is."""
    value, error = moments.mean("truth") - moments.mean("residual"), _error_of(moments, truth=1, residual=-1)
    return replace(Mean.of(moments, "truth"), value=value, error=error).signed()


def prediction_spread(moments: Moments) -> float:
    """Their standard deviation."""
    return _error_of(moments, truth=1, residual=-1) * math.sqrt(moments.effective_rows)


def _error_of(moments: Moments, **factors: float) -> float:
    """The standard error of a combination of means."""
    line, products = _combination(moments, **factors), np.nan_to_num(moments.products, posinf=0, neginf=0)
    return math.sqrt(max(float(line @ products @ line), 0)) / moments.weight


@metric(errors_of, "percent", better="lower", bounds=_SIZE, replicated=mean_of("relative"))
def mape(errors: Errors) -> Estimate | Undefined:
    """The mean of |residual| / |truth|, as a fraction. Baseline: always the mean of the truth."""
    if errors.zero_truths:
        return Undefined("zero_truth")
    return replace(mean_loss(errors.moments, "relative"), baseline=errors.baseline("relative"))


@metric(
    errors_of,
    "percent",
    better="lower",
    bounds=_SIZE,
    replicated=lambda each: each.total("absolute") / each.total("truth_size"),
)
def wape(errors: Errors) -> Estimate | Undefined:
    """The sum of absolute residuals over the sum of absolute truths. Baseline: always the mean."""
    moments = errors.moments
    if errors.zero_truths == moments.rows:
        return Undefined("zero_truth")
    correlation = _correlation(
        moments, _combination(moments, absolute=1), _combination(moments, truth_size=1)
    )
    size = Mean.of(moments, "truth_size").positive()
    estimate = ratio(mean_loss(moments, "absolute"), size, correlation)
    return replace(estimate, baseline=errors.baseline("absolute", size.value))


@metric(_intervals, "percent", replicated=mean_of("covered"))
def interval_coverage(moments: Moments) -> Estimate:
    """The share of the truths within their prediction intervals, ends included. Only with `--interval`.

    An interval whose ends cross holds nothing, and has no width.
    """
    share, rows = min(max(round(moments.mean("covered"), 14), 0), 1), moments.effective_rows
    return Estimate(share, share_limits(share * rows, (1 - share) * rows))


@metric(_intervals, "quantity", better="lower", bounds=_SIZE, replicated=mean_of("width"))
def interval_width(moments: Moments) -> Estimate:
    """The mean of the high end minus the low end. Only with `--interval`."""
    return Mean.of(moments, "width").signed()


def _combination(moments: Moments, **factors: float) -> Floats:
    return np.array([factors.get(name, 0.0) for name in moments.names])


def _correlation(moments: Moments, first: Floats, second: Floats) -> float:
    products = np.nan_to_num(moments.products, nan=0, posinf=0, neginf=0)
    spreads = [math.sqrt(max(float(line @ products @ line), 0)) for line in (first, second)]
    return float(np.clip(first @ products @ second / spreads[0] / spreads[1], -1, 1)) if all(spreads) else 0.0


def residual_extremes(model: ModelRows, group: Group) -> Extremes:
    return Extremes.of(group.of(model.losses["residual"]))


def zero_truths(model: ModelRows, group: Group) -> float:
    return group.rows_where(model.batch.truth == 0)


def crossed_intervals(model: ModelRows, group: Group) -> float | None:
    bounds = model.batch.outputs[model.index].bounds
    return group.rows_where(bounds[0] > bounds[1]) if bounds else None
