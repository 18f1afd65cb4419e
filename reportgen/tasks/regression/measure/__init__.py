"""What is tallied and measured, and what leads the report."""

import math
from collections.abc import Container
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from reportgen.engine.features import Analysis
from reportgen.engine.groups import Contrasts, against_the_rest
from reportgen.engine.measured import Measured
from reportgen.engine.metric import Imbalance
from reportgen.engine.population import Population
from reportgen.engine.rules.rule import TOO_LITTLE, Judgement, Passed, Skipped, model_rule
from reportgen.engine.rules.skill import may_be
from reportgen.engine.task import Task
from reportgen.errors import InputError
from reportgen.options import Options
from reportgen.options.judging import JudgingOptions, Priority
from reportgen.records.decisions import Costs
from reportgen.records.measures import BurdenKind, Metric
from reportgen.records.truth import Truth
from reportgen.result import ModelResult, Result
from reportgen.statistics.distributions import normal_p
from reportgen.statistics.estimate import Estimate
from reportgen.statistics.intervals import average
from reportgen.statistics.means import FEWEST_PAIRS, Mean
from reportgen.tallies.parts import loss_moments, paired_losses, ranked_bins
from reportgen.tallies.rows import Batch, Floats, Indexes, Mask, ModelPlan, Output, Plan
from reportgen.tallies.scales import Scales
from reportgen.tasks.regression.measure import metrics as regression
from reportgen.tasks.regression.measure.costs import (
    CheapestRule,
    Prices,
    cheapest_rule,
    cost,
    mean_cost,
    saving,
)
from reportgen.tasks.regression.measure.metrics import (
    crossed_intervals,
    errors_of,
    residual_extremes,
    zero_truths,
)
from reportgen.tasks.regression.measure.residuals import describe_residuals, residual_cells
from reportgen.tasks.regression.measure.spreads import errors_by_spread
from reportgen.tasks.regression.record import BiasedPredictions


class Regression(Task):
    name = "regression"
    reads = "numbers"
    implied_by = ("cost_over",)
    parts = (
        ranked_bins,
        loss_moments,
        paired_losses,
        residual_cells,
        residual_extremes,
        zero_truths,
        crossed_intervals,
    )
    metrics = (
        *(
            regression.rmse,
            regression.mae,
            regression.rmsse,
            regression.median_absolute_error,
            regression.max_error,
        ),
        *(regression.bias, regression.r2, regression.mape, regression.wape),
        *(regression.error_reduction, regression.interval_coverage, regression.interval_width),
        *(cost, mean_cost),
    )
    skill_metrics = ("rmse",)
    second_opinion = "wape"
    watched = ("mae",)
    example_gate = "r2>=0.5"
    by_group = (regression.bias, regression.mae)

    def prepared(self, population: Population, options: Options) -> Population:
        if options.cost_over is None or options.cost_under is None:
            return population
        prices = Prices(options.cost_over, options.cost_under)
        task = PricedRegression(prices, cheapest_rule(population, prices))
        return replace(population, plan=replace(population.plan, task=task))

    def ranked_values(self, truth: Indexes | Floats, score: Floats) -> Floats:
        return np.abs(truth - score)[np.newaxis]

    def ranked_outcomes(self, truth: Indexes | Floats, score: Floats) -> Mask:
        return np.atleast_2d(truth < score)

    def losses(self, model: ModelPlan, batch: Batch, output: Output, scales: Scales) -> dict[str, Floats]:
        """The baseline predicts the mean of all the truths, unless the batch carries one."""
        assert output.score is not None
        truth = np.asarray(batch.truth, np.float64)
        residual = truth - output.score
        absolute, size, deviation = np.abs(residual), np.abs(truth), truth - scales.centre
        divisor = np.where(size > 0, size, np.inf)
        missed = truth - batch.columns.get("baseline", scales.centre)
        losses = {
            "residual": residual,
            "squared": residual * residual,
            "absolute": absolute,
            "relative": absolute / divisor,
            "truth": deviation,
            "truth_squared": deviation * deviation,
            "baseline_absolute": np.abs(missed),
            "baseline_relative": np.abs(missed) / divisor,
            "truth_size": size,
            "gain": deviation * deviation - residual * residual,
        }
        if "baseline" in batch.columns:
            losses["baseline_residual"], losses["baseline_squared"] = missed, missed * missed
            losses["baseline_gain"] = losses["baseline_squared"] - losses["squared"]
        if (scale := batch.columns.get("scale")) is not None:
            losses["scaled_squared"] = (residual / scale) ** 2
            if "baseline" in batch.columns:
                losses["baseline_scaled_squared"] = (missed / scale) ** 2
        if output.bounds:
            low, high = output.bounds
            losses["covered"] = 1.0 * ((low <= truth) & (truth <= high))
            losses["width"] = np.maximum(high - low, 0)
        return losses

    def mistakes(self, model: ModelPlan, batch: Batch, output: Output) -> dict[str, Mask]:
        assert output.score is not None
        return {"too low": output.score < batch.truth, "too high": output.score > batch.truth}

    def claims(self, model: ModelPlan, output: Output) -> Floats | None:
        return output.score

    def burden(self, measured: Measured) -> tuple[BurdenKind, float]:
        return "error", errors_of(measured).moments.mean("absolute") * errors_of(measured).moments.weight

    def truth(self, measured: Measured, scales: Scales, options: JudgingOptions) -> Truth:
        moments = errors_of(measured).moments
        mean, spread = scales.centre + moments.mean("truth"), moments.variance("truth") ** 0.5
        return Truth(mean=mean, standard_deviation=spread, effective_rows=moments.effective_rows)

    def skill_score(self, skill_metric: str, metrics: Container[str] = ()) -> str:
        """It sets the RMSE against its baseline on the same rows, so its range allows for both's noise."""
        return "error_reduction" if "error_reduction" in metrics else "r2"

    def beats_baseline(self, measured: Measured, metrics: dict[str, Metric]) -> bool:
        """Simple rules are a further hurdle: a model that cannot beat one constant gains nothing by them."""
        columns = measured.plan.columns
        hurdles = ["error_reduction"] if "baseline" in columns else []
        if "baseline" not in columns or "rule" in columns:
            hurdles.append("r2")
        return all(_is_above_zero(measured.estimate(name)) for name in hurdles)

    def headline(
        self, metrics: dict[str, Metric], priority: Priority, imbalance: Imbalance | None
    ) -> list[str]:
        relative = "mape" if metrics["wape"].value is None else "wape"
        fourth = relative if metrics[relative].value is not None else "bias"
        fourth = "interval_coverage" if "interval_coverage" in metrics else fourth
        return ["rmse", "mae", self.skill_score("rmse", metrics), fourth]

    def details(self, measured: Measured) -> dict[str, Any]:
        errors, scale, cells = errors_of(measured), measured.scale, measured.tally[residual_cells]
        assert scale and scale.axes and cells
        residuals = describe_residuals(errors, scale.axes, cells, measured.plan.weighted)
        if crossed := measured.tally[crossed_intervals]:
            residuals = residuals.model_copy(update={"crossed_intervals": round(crossed)})
        return {"residuals": residuals}

    def error_bounds(self, measured: Measured) -> dict[str, float]:
        edges = errors_of(measured).sizes.grid.edges
        at = int(edges.searchsorted(errors_of(measured).quantile(0.5)))
        return {"median_absolute_error": float(np.diff(edges[max(at - 1, 0) : at + 2]).max())}

    def contrasts(self, slices: list[Measured]) -> list[Contrasts]:
        return against_the_rest(slices, (self.skill_metrics[0], "wape"), _pooled_p)

    def explained_skills(self, groups: list[Measured]) -> list[float | None]:
        return errors_by_spread(groups)

    def skill_within(self, slices: list[Measured]) -> Estimate | None:
        """Only the mean of all the rows is beaten by merely telling slices apart."""
        return None if errors_of(slices[0]).has_baseline else _skill_within(slices)

    def truth_levels(self, measured: Measured) -> dict[str | None, Estimate]:
        return {None: Mean.of(errors_of(measured).moments, "truth").signed()}

    def output_levels(self, measured: Measured) -> dict[str | None, Estimate]:
        return {None: regression.mean_prediction(errors_of(measured).moments)}


@dataclass(frozen=True)
class PricedRegression(Regression):
    """It is judged on its cost, wherever a regression is judged on its RMSE."""

    prices: Prices
    rule: CheapestRule

    skill_metrics = ("mean_cost",)

    def losses(self, model: ModelPlan, batch: Batch, output: Output, scales: Scales) -> dict[str, Floats]:
        losses = super().losses(model, batch, output, scales)
        spent, without = self.prices.of(losses["residual"]), self.prices.of(self.rule.residuals(batch))
        return losses | {"spent": spent, "baseline_spent": without, "saved": without - spent}

    def burden(self, measured: Measured) -> tuple[BurdenKind, float]:
        return "cost", errors_of(measured).moments.mean("spent") * errors_of(measured).moments.weight

    def beats_baseline(self, measured: Measured, metrics: dict[str, Metric]) -> bool:
        return measured.rows >= FEWEST_PAIRS and _is_above_zero(measured.estimated_one(saving), 0)

    def headline(
        self, metrics: dict[str, Metric], priority: Priority, imbalance: Imbalance | None
    ) -> list[str]:
        return [name for name in ("cost", "mean_cost", "bias", "interval_coverage") if name in metrics]

    def skill_within(self, slices: list[Measured]) -> Estimate | None:
        return None


def _applies(plan: Plan, options: Options) -> bool:
    if options.cost_over and plan.task.reads != "numbers":
        message = f"--cost-over is for regression, and this task is {plan.task.name}."
        raise InputError(message, "cost_over", "task")
    return True


def _with_costs(population: Population, result: Result, options: Options) -> Result:
    if options.cost_over is None or options.cost_under is None:
        return result
    costs = Costs(
        fp=options.cost_over, fn=options.cost_under, currency=options.currency and options.currency.upper()
    )
    models = [model.model_copy(update={"cost": model.metrics["cost"].value}) for model in result.models]
    return result.model_copy(update={"costs": costs, "models": models})


def _leans_as_it_should(model: ModelResult, costs: Costs | None) -> bool:
    """The cheapest predictions are too high in fn / (fp + fn) of the rows, whatever their mean is."""
    if costs is None or model.residuals is None:
        return False
    if model.metrics["bias"].defined < 0:
        return model.residuals.too_high <= costs.fn / (costs.fp + costs.fn) + 0.1
    return model.residuals.too_low <= costs.fp / (costs.fp + costs.fn) + 0.1


@model_rule
def biased_predictions(model: ModelResult, result: Result) -> Judgement:
    """The mean residual is clearly not 0, and at least a tenth of the RMSE or 5% of the truths' mean size.

    With costs, it must also be wrong on that side in 10 points more of the rows than they call for.
    """
    if "bias" not in model.metrics:
        return None
    bias, (rmse, mae, wape) = (
        model.metrics["bias"],
        (model.metrics[name].value for name in ("rmse", "mae", "wape")),
    )
    if bias.value is None or bias.low is None or bias.high is None or rmse is None:
        return Skipped("too_few_rows")
    if _leans_as_it_should(model, result.costs):
        return Passed()
    size, mean = mae / wape if mae and wape else math.inf, result.truth.mean
    # Tested at half the usual level, since with skewed errors a mean's range is a little too narrow.
    if may_be(0, bias, tests=2 * len(result.models)) or abs(bias.value) < min(0.1 * rmse, 0.05 * size):
        return TOO_LITTLE if max(-bias.low, bias.high) > min(0.5 * rmse, 0.2 * size) else Passed()
    is_a_share = mean is not None and mean > 0.999 * size and bias.value <= mean
    total = 1 - bias.value / mean if mean and is_a_share else None
    return BiasedPredictions(bias=bias.value, low=bias.low, high=bias.high, rmse=rmse, total=total)


def _is_above_zero(skill: Estimate | None, rounding: float = 1e-9) -> bool:
    interval = skill.interval() if skill else None
    return interval is not None and interval[0] > rounding


def _pooled_p(own: Measured, rest: Measured) -> float:
    """Heavy tails leave some slice with the few largest errors by chance, and the others looking calm.

    So a gap must also stand out against the variance of all the rows together.
    """
    ours, theirs = errors_of(own).moments, errors_of(rest).moments
    loss = "spent" if "spent" in ours.names else "squared"
    together = Mean.of(ours + theirs, loss)
    error = together.error * math.sqrt(together.rows * (1 / ours.effective_rows + 1 / theirs.effective_rows))
    return normal_p((ours.mean(loss) - theirs.mean(loss)) / error) if 0 < error < math.inf else 1.0


def _skill_within(slices: list[Measured]) -> Estimate | None:
    """R² against each slice's own mean."""
    parts = [
        (r2, moments.variance("truth") * moments.weight)
        for measured in slices
        if not measured.too_small and (r2 := measured.estimate("r2")) and r2.interval()
        for moments in [errors_of(measured).moments]
    ]
    return average([r2 for r2, _ in parts], [weight for _, weight in parts]) if parts else None


TASK = Regression()


ANALYSIS = Analysis(applies=_applies, measure=_with_costs, rules=(biased_predictions,))
