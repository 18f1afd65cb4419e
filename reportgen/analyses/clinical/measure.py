"""The clinical metrics, and whether acting on a model does more good than treating all or none."""

import math
from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import partial

import numpy as np

from reportgen.analyses.clinical.record import Benefit, DecisionCurve
from reportgen.engine.features import Analysis, wants_appendix
from reportgen.engine.formulas import labels
from reportgen.engine.formulas.probabilities import observed_to_expected
from reportgen.engine.matrix import Matrix
from reportgen.engine.measured import Measured
from reportgen.engine.metric import metric
from reportgen.engine.ranking import Ranking, matrix_at
from reportgen.records.measures import GapVerdict, UndefinedReason
from reportgen.statistics.distributions import critical_z
from reportgen.statistics.estimate import Estimate, Undefined
from reportgen.statistics.logistic import last_coefficient
from reportgen.statistics.shares import share_ratio
from reportgen.tallies.rows import Floats

_ANY, _RATIO = (-math.inf, math.inf), (0, math.inf)
_NO_FIT = Undefined("no_fit")
_STEPS = 25
_ENDS = (0.005, 0.025, 0.05, 0.125, 0.25, 0.5, 1.0)


@metric("confidence", "index", better="one", bounds=_ANY)
def calibration_slope(ranking: Ranking) -> Estimate | Undefined:
    """With `--appendix clinical`: the slope of a logistic regression of the truth on the log odds given."""
    if not ranking.has_both_classes:
        return Undefined("one_class_only")
    logits = _logits(ranking.scores)
    negative, positive = (logits[side.rows > 0] for side in (ranking.negative, ranking.positive))
    overlap = negative[0] < positive[-1] and positive[0] < negative[-1]
    return _fitted(np.stack([np.ones_like(logits), logits]), 0 * logits, ranking) if overlap else _NO_FIT


@metric("confidence", "index", better="zero", bounds=_ANY)
def calibration_intercept(ranking: Ranking) -> Estimate | Undefined:
    """With `--appendix clinical`: the intercept of that regression, with the slope held at 1."""
    if not ranking.has_both_classes:
        return Undefined("one_class_only")
    logits = _logits(ranking.scores)
    return _fitted(np.ones((1, len(logits))), logits, ranking)


def _fitted(design: Floats, offset: Floats, ranking: Ranking) -> Estimate | Undefined:
    return last_coefficient(design, offset, ranking.negative, ranking.positive) or _NO_FIT


def _logits(scores: Floats) -> Floats:
    """0 and 1 have no log odds, so they are taken as half as far from their end as any other score."""
    distances = np.minimum(scores, 1 - scores)
    nearest = distances[distances > 0].min(initial=0.5) / 2
    return np.asarray(np.log(np.maximum(scores, nearest)) - np.log(np.maximum(1 - scores, nearest)))


@metric("matrix", "index", bounds=_RATIO)
def positive_likelihood_ratio(matrix: Matrix) -> Estimate | Undefined:
    """With `--appendix clinical`: recall over the false positive rate. Baseline: 1."""
    rates = labels.recall.estimate(matrix), labels.false_positive_rate.estimate(matrix)
    return _likelihood_ratio(*rates, "no_false_positives")


@metric("matrix", "index", better="lower", bounds=_RATIO)
def negative_likelihood_ratio(matrix: Matrix) -> Estimate | Undefined:
    """With `--appendix clinical`: the false negative rate over specificity. Baseline: 1."""
    rates = labels.false_negative_rate.estimate(matrix), labels.specificity.estimate(matrix)
    return _likelihood_ratio(*rates, "no_true_negatives")


def _likelihood_ratio(
    top: Estimate | Undefined, bottom: Estimate | Undefined, if_zero: UndefinedReason
) -> Estimate | Undefined:
    if isinstance(top, Undefined) or isinstance(bottom, Undefined):
        return Undefined("one_class_only")
    return replace(share_ratio(top, bottom), baseline=1.0) if bottom.value else Undefined(if_zero)


@dataclass(frozen=True)
class Treatment:
    """Treating all whose risk reaches a threshold, which also says how much a needless treatment harms."""

    matrix: Matrix
    threshold: float

    @property
    def harm(self) -> float:
        """Of treating a negative, where treating a positive does a good of 1."""
        return self.threshold / (1 - self.threshold)

    @property
    def of_all(self) -> float:
        """The net benefit of treating everyone."""
        return float(self.matrix.shares[1] - self.harm * self.matrix.shares[0])

    def over_none(self) -> Estimate:
        return self.matrix.smooth(lambda m: (m.tp - self.harm * m.fp) / m.sum(m.actual))

    def over_all(self) -> Estimate:
        return self.matrix.smooth(lambda m: (self.harm * m.tn - m.fn) / m.sum(m.actual))


def treatment_of(measured: Measured) -> Treatment | None:
    """Where the threshold is a risk."""
    threshold = measured.model.threshold
    if measured.matrix and measured.confidence and threshold is not None and 0 < threshold < 1:
        return Treatment(measured.matrix, threshold)
    return None


@metric(treatment_of, "index", bounds=(-math.inf, 1))
def net_benefit(treatment: Treatment) -> Estimate:
    """With `--appendix clinical`: (TP - FP t / (1 - t)) / rows at the threshold t (Vickers and Elkin, 2006).

    Baseline: the better of treating all and treating none.
    """
    return replace(treatment.over_none(), baseline=max(treatment.of_all, 0.0))


def decision_curve(measured: Measured) -> DecisionCurve | None:
    ranking = measured.confidence
    if ranking is None or not ranking.has_both_classes:
        return None
    # With a rare outcome, nobody waits for a risk of 90%. All models get the same thresholds.
    in_use = (model.threshold for model in measured.plan.models if model.score_kind == "probability")
    reach = max([5 * ranking.positive.total / ranking.total, *(t for t in in_use if t is not None)])
    end = next((end for end in _ENDS if end >= reach), 1.0)
    last = _STEPS if end < 1 else _STEPS - 1  # at a risk of 1, the harm has no bound
    thresholds = [round(end * step / _STEPS, 9) for step in range(1, last + 1)]

    def along(sample: Measured) -> list[Treatment]:
        return [Treatment(matrix_at(sample.columns[0], threshold), threshold) for threshold in thresholds]

    def today(sample: Measured) -> list[Treatment]:
        return [treatment] if (treatment := treatment_of(sample)) else []

    return DecisionCurve(
        points=_benefits(measured, along), today=next(iter(_benefits(measured, today)), None)
    )


def _benefits(measured: Measured, treatments: Callable[[Measured], list[Treatment]]) -> list[Benefit]:
    def gains(sample: Measured) -> dict[tuple[float, str], Estimate]:
        return {
            (treatment.threshold, rival): gain
            for treatment in treatments(sample)
            for rival, gain in (("none", net_benefit.estimate(treatment)), ("all", treatment.over_all()))
            if isinstance(gain, Estimate)
        }

    gained, points = measured.estimated(gains), treatments(measured)
    return [
        Benefit(
            threshold=point.threshold,
            net_benefit=net_benefit.describe(gained[point.threshold, "none"]),
            treat_all=point.of_all,
            verdict=_verdict([gained[point.threshold, rival] for rival in ("none", "all")], len(points)),
        )
        for point in points
    ]


def _verdict(gains: list[Estimate], tests: int) -> GapVerdict:
    ranges = [interval for gain in gains if (interval := gain.interval(critical_z(tests)))]
    if len(ranges) == len(gains) and all(low > 0 for low, _ in ranges):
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
