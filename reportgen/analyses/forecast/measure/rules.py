"""Rules about forecasts and prediction intervals."""

from reportgen.analyses.forecast.record import LosesToBaseline, NarrowIntervals
from reportgen.engine.rules.rule import TOO_LITTLE, Judgement, Passed, Skipped, model_rule
from reportgen.engine.rules.skill import may_be
from reportgen.records.measures import Metric
from reportgen.result import ModelResult, Result
from reportgen.statistics.distributions import binomial_p


@model_rule
def loses_to_baseline(model: ModelResult, result: Result) -> Judgement:
    """A regression's RMSE is clearly above that of the last known value, or of `--baseline`.

    A warning where it wins on all the rows together, but loses in clearly most of the series. It is listed as
    not made where the rows have dates and there is no `--time`.
    """
    if result.baseline is None:
        return Skipped("no_time") if result.date_column else None
    rmse, reduction = model.metrics["rmse"], model.metrics["error_reduction"]
    found = LosesToBaseline(rmse=rmse.value or 0, baseline=rmse.baseline or 0)
    if reduction.high is not None and reduction.high < 0:
        return found
    if not model.beats_baseline:
        return Skipped("no_skill")
    if result.forecast and (series := result.forecast.models[model.name].series):
        is_clear = binomial_p(series.worse, series.worse + series.better, 0.5) < 0.05
        if is_clear and 2 * series.worse > result.forecast.series:
            return found.model_copy(update={"worse_series": series.worse, "series": result.forecast.series})
    return Passed()


@model_rule
def narrow_intervals(model: ModelResult, result: Result) -> Judgement:
    """Prediction intervals clearly hold less often than `--level` promises, on all the rows or in a slice.

    The shortfall must be two points, or a fifth of the promised misses if that is less. In a slice it must be
    two and a half times that.
    """
    overall, level = model.metrics.get("interval_coverage"), result.interval_level
    if overall is None:
        return None
    if level is None:
        return Skipped("no_level")
    least = min(0.02, (1 - level) / 5)
    if found := _shortfall(overall, level, least, len(result.models)):
        return found
    parts = [part for part in model.slices if not part.too_small]
    tests = len(parts) * len(result.models)
    in_slices = [
        found.model_copy(update={"column": part.column, "slice": part.value})
        for part in parts
        if (found := _shortfall(part.metrics["interval_coverage"], level, 2.5 * least, tests))
    ]
    unseen = overall.low is None or overall.low < level - 0.1
    return sorted(in_slices, key=lambda each: each.coverage) or (TOO_LITTLE if unseen else Passed())


def _shortfall(coverage: Metric, level: float, least: float, tests: int) -> NarrowIntervals | None:
    if coverage.value is None or coverage.low is None or coverage.high is None:
        return None
    if coverage.value > level - least or may_be(level, coverage, tests):
        return None
    return NarrowIntervals(level=level, coverage=coverage.value, low=coverage.low, high=coverage.high)
