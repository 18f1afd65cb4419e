"""The decision curve: whether acting on a model does more good than treating all or none."""

from collections.abc import Callable
from functools import partial

from reportgen.analyses.clinical.measure.metrics import (
    Treatment,
    calibration_intercept,
    calibration_slope,
    negative_likelihood_ratio,
    net_benefit,
    positive_likelihood_ratio,
    treatment_of,
)
from reportgen.analyses.clinical.record import Benefit, DecisionCurve
from reportgen.engine.features import Analysis, wants_appendix
from reportgen.engine.formulas.probabilities import observed_to_expected
from reportgen.engine.measured import Measured
from reportgen.engine.ranking import matrix_at
from reportgen.records.measures import GapVerdict
from reportgen.statistics.distributions import critical_z
from reportgen.statistics.estimate import Estimate

_STEPS = 25

_ENDS = (0.005, 0.025, 0.05, 0.125, 0.25, 0.5, 1.0)


def decision_curve(measured: Measured) -> DecisionCurve | None:
    ranking = measured.confidence
    if ranking is None or not ranking.has_both_classes:
        return None
    # With a rare outcome, nobody waits for a risk of 90%. All models get the same thresholds.
    in_use = max(model.threshold or 0 for model in measured.plan.models if model.score_kind == "probability")
    reach = max(5 * ranking.positive.total / ranking.total, in_use)
    end = next((end for end in _ENDS if end >= reach), 1.0)
    thresholds = [round(end * step / _STEPS, 9) for step in range(1, _STEPS + (end < 1))]

    def along(own: Measured) -> list[Treatment]:
        return [Treatment(matrix_at(own.columns[0], threshold), threshold) for threshold in thresholds]

    def today(own: Measured) -> list[Treatment]:
        return [treatment] if (treatment := treatment_of(own)) else []

    return DecisionCurve(
        points=_benefits(measured, along), today=next(iter(_benefits(measured, today)), None)
    )


def _benefits(measured: Measured, treatments: Callable[[Measured], list[Treatment]]) -> list[Benefit]:
    def gains(own: Measured) -> dict[tuple[float, str], Estimate]:
        return {
            (each.threshold, rival): gain
            for each in treatments(own)
            for rival, gain in (("none", net_benefit.estimate(each)), ("all", each.over_all()))
            if isinstance(gain, Estimate)
        }

    found, points = measured.estimated(gains), treatments(measured)
    return [
        Benefit(
            threshold=each.threshold,
            net_benefit=net_benefit.describe(found[each.threshold, "none"]),
            treat_all=each.of_all,
            verdict=_verdict([found[each.threshold, rival] for rival in ("none", "all")], len(points)),
        )
        for each in points
    ]


def _verdict(gains: list[Estimate], tests: int) -> GapVerdict:
    ranges = [gain.interval(critical_z(tests)) or (0, 0) for gain in gains]
    if all(low > 0 for low, _ in ranges):
        return "better"
    return "worse" if any(high < 0 for _, high in ranges) else "no_clear_difference"


ANALYSIS = Analysis(
    applies=partial(wants_appendix, "clinical"),
    metrics=(
        *(calibration_slope, calibration_intercept, observed_to_expected),
        *(positive_likelihood_ratio, negative_likelihood_ratio, net_benefit),
    ),
    of_model=lambda measured: {"decision_curve": decision_curve(measured)},
)
