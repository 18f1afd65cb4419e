"""Rules about forecasts and prediction intervals."""

from reportgen.analyses.forecast.record import LosesAcrossSeries, LosesToBaseline, NarrowIntervals
from reportgen.engine.pairs import paired_test
from reportgen.engine.population import Population
from reportgen.engine.rules.decisions import decision_on
from reportgen.engine.rules.rule import TOO_LITTLE, Judgement, Passed, Skipped, model_rule
from reportgen.engine.rules.skill import may_be
from reportgen.records.measures import Metric
from reportgen.result import ModelResult, Result
from reportgen.statistics.distributions import binomial_p


@model_rule
def loses_to_baseline(model: ModelResult, result: Result) -> Judgement:
    """A regression's RMSE is clearly above that of the best simple rule, or of `--baseline`.

    A warning where it wins on all the rows together, but loses in clearly most of the series. It is listed as
    not made where the rows have dates and there is no `--time`.
    """
    if result.baseline and result.costs:  # `no_skill` judges it on those
        return None
    if result.baseline is None:
        if result.forecast:
            return Skipped("no_earlier_values")
        return Skipped("no_time") if result.date_column else None
    rmse, reduction = model.metrics["rmse"], model.metrics["error_reduction"]
    if rmse.value is None or rmse.baseline is None:
        return Skipped("no_skill")
    found = LosesToBaseline(rmse=rmse.value, baseline=rmse.baseline)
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
def loses_across_series(model: ModelResult, result: Result, population: Population) -> Judgement:
    """Of two forecasts, the winner is worse in at least half of the series, and clearly worse on RMSSE.

    A decision on cost or on RMSSE itself is not challenged.
    """
    decision, index = decision_on(model, result), result.models.index(model)
    series = result.forecast and result.forecast.models[model.name].series
    if not (decision and series and result.forecast) or decision.outcome not in ("better", "worse"):
        return None
    test = paired_test(population.whole, index, "rmsse")
    if test is None or decision.criterion in ("cost", "rmsse"):
        return None
    winner, loser, worse = model, result.models[0], series.behind_reference
    if decision.outcome == "worse":
        winner, loser, worse = loser, winner, series.ahead_of_reference
    value, other = (each.metrics["rmsse"].defined for each in (winner, loser))
    is_reversed = test.judged("lower", len(result.decisions)).verdict not in (
        "no_clear_difference",
        decision.outcome,
    )
    wins_by_size = winner.metrics["rmse"].defined < loser.metrics["rmse"].defined
    if not (is_reversed and wins_by_size and value > 1.01 * other and 2 * worse >= result.forecast.series):
        return Passed()
    return LosesAcrossSeries(
        winner=winner.name,
        loser=loser.name,
        worse_series=worse,
        series=result.forecast.series,
        value=value,
        other=other,
    )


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
