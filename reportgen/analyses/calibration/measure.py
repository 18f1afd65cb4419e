"""Whether the probabilities are right, group by group."""

from typing import Any

import numpy as np

from reportgen.analyses.calibration.record import Calibration, Miscalibrated
from reportgen.engine.bins import tested_bins
from reportgen.engine.features import Analysis
from reportgen.engine.formulas.probabilities import ece
from reportgen.engine.measured import Measured
from reportgen.engine.ranking import Ranking
from reportgen.engine.rules.data import has_one_class
from reportgen.engine.rules.rule import TOO_LITTLE, Judgement, Passed, Skipped, model_rule
from reportgen.result import ModelResult, Result

_LEVEL = 0.025
"""The rules on slices and on protected groups also judge calibration, and take the rest of the 5%."""


def calibration(measured: Measured, ranking: Ranking) -> Calibration:
    """Bins hold equal parts of the expected variance, half mixed with equal parts of the rows.

    With 3% positives, equal widths put nearly all rows in one bin and equal counts leave most bins eventless.
    """
    scores, rarer = ranking.scores, min(ranking.positive.rows.sum(), ranking.negative.rows.sum())
    variance = ranking.weight * scores * (1 - scores)
    evidence = (ranking.weight / ranking.total + 3 * variance / (variance.sum() or 1)).cumsum()
    count = int(np.clip(rarer // 10, 3, 10))
    cuts = (evidence / evidence[-1]).round(10).searchsorted(np.arange(1, count) / count) + 1
    starts = scores if len(scores) <= count else np.unique(scores[np.r_[0, cuts[cuts < len(scores)]]])
    bins, p_values = zip(*tested_bins(measured, starts), strict=True)
    ((whole, overall_p),) = tested_bins(measured, starts[:1])
    return Calibration(
        bins=list(bins),
        ece=ece.describe(measured.estimated_one(lambda sample: ece.estimate(sample.columns[-1]))),
        mean_predicted=whole.predicted,
        mean_observed=whole.observed,
        p_value=min(1.0, min(*p_values, overall_p) * (len(bins) + 1)),
    )


@model_rule
def miscalibrated(model: ModelResult, result: Result) -> Judgement:
    """Probabilities differ from observed frequencies by more than chance explains, and by enough to matter.

    Enough is a mean gap of 0.03, or of a fifth of the rarer outcome's share if that is less.
    With a prevalence, they are judged at that rate.
    """
    if not result.classes:
        return None
    calibration = model.calibration
    if calibration is None:
        return Skipped("no_probabilities")
    if has_one_class(result):
        return Skipped("one_class_only")
    gap = calibration.mean_gap
    rarer = min(calibration.mean_observed, 1 - calibration.mean_observed)
    if calibration.p_value >= _LEVEL / len(result.models) or gap < min(0.03, max(rarer, 1 / result.rows) / 5):
        return TOO_LITTLE if _possible_gap(calibration) > min(0.15, 1.5 * rarer) else Passed()
    worst = max(calibration.bins, key=lambda b: b.share * max(b.low - b.predicted, b.predicted - b.high))
    return Miscalibrated(
        ece=calibration.ece.value,
        p_value=calibration.p_value,
        predicted=worst.predicted,
        observed=worst.observed,
        rows=worst.rows,
    )


def _possible_gap(calibration: Calibration) -> float:
    return sum(b.share * max(b.high - b.predicted, b.predicted - b.low) for b in calibration.bins)


def _of_model(measured: Measured) -> dict[str, Any]:
    return {"calibration": calibration(measured, measured.confidence)} if measured.confidence else {}


ANALYSIS = Analysis(of_model=_of_model, rules=(miscalibrated,))
