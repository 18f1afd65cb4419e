"""Deciles of the scores: how each turned out, and how the parts of a split fill them."""

import math
from collections.abc import Iterator
from dataclasses import replace
from functools import partial
from statistics import median

import numpy as np

from reportgen.analyses.credit.record import ScoreBand, Stability
from reportgen.engine.bins import tested_bins
from reportgen.engine.features import Analysis, wants_appendix
from reportgen.engine.formulas.labels import recall
from reportgen.engine.formulas.scores import roc_auc
from reportgen.engine.measured import Measured, MeasuredSlice
from reportgen.engine.metric import metric, plain_metric
from reportgen.engine.population import Population
from reportgen.engine.ranking import Ranking
from reportgen.errors import InputError
from reportgen.options import Options
from reportgen.records.measures import Metric
from reportgen.result import Result
from reportgen.statistics.estimate import Estimate, Undefined
from reportgen.statistics.intervals import share_limits
from reportgen.statistics.shares import stability_index
from reportgen.tallies.rows import Floats, Plan

_BANDS = 10


@metric("ranking", "index", bounds=(-1, 1))
def gini(ranking: Ranking) -> Estimate | Undefined:
    """With `--appendix credit`: 2 ROC AUC - 1. Baseline: 0."""
    auc = roc_auc.estimate(ranking)
    return auc if isinstance(auc, Undefined) else replace(auc.linear(2, -1), baseline=0.0)


def decile_starts(ranking: Ranking) -> Floats:
    """Each band's lowest score, ascending. A score's rows all go to the tenth that holds their middle."""
    if len(ranking.bins) <= _BANDS:  # rating grades
        return ranking.scores
    middles = (ranking.weight.cumsum() - ranking.weight / 2) / ranking.total
    tenths = np.floor((middles * _BANDS).round(9)).clip(max=_BANDS - 1)
    return ranking.scores.compress(np.diff(tenths, prepend=-1) > 0)


def score_bands(measured: Measured) -> list[ScoreBand]:
    """The highest scores first."""
    ranking = measured.ranking
    if ranking is None or not ranking.has_both_classes:
        return []
    starts, overall, bands = decile_starts(ranking), ranking.positive.total / ranking.total, []
    caught = measured.estimated(partial(_caught, starts))
    for index, (tested, p_value) in enumerate(tested_bins(measured, starts)):
        side = "above" if tested.observed > tested.predicted else "below"
        verdict = side if p_value < 0.05 / len(starts) else "no_clear_difference"
        test = {"expected": tested.predicted, "p_value": p_value, "verdict": verdict}
        rate = {"value": tested.observed, "low": tested.low, "high": tested.high}
        band = {
            "lowest": starts[index],
            "rows": tested.rows,
            "share": tested.share,
            "observed": rate,
            "lift": {name: number / overall for name, number in rate.items()},
            "caught": recall.describe(caught[index]) if index else Metric(value=1),
        }
        bands.append(ScoreBand.model_validate(band | test if measured.confidence else band))
    return bands[::-1]


def _caught(starts: Floats, measured: Measured) -> dict[int, Estimate]:
    positive = measured.columns[0].positive
    if not positive.total:
        return {}
    above = _by_band(starts, measured.columns[0], positive.weight)[::-1].cumsum()[::-1]
    return _estimates(above / above[0], positive.effective_rows)


def _by_band(starts: Floats, ranking: Ranking, amounts: Floats) -> Floats:
    return np.bincount(starts[1:].searchsorted(ranking.scores, "right"), amounts, len(starts)).astype(float)


def _estimates(shares: Floats, rows: float) -> dict[int, Estimate]:
    return {i: Estimate(s, share_limits(s * rows, (1 - s) * rows)) for i, s in enumerate(shares.tolist())}


def stability(parts: list[MeasuredSlice], training: MeasuredSlice) -> Iterator[Stability]:
    """For each model with scores, the training part and then the others."""
    for index, trained in enumerate(training.measured.models):
        if trained.ranking is None:
            continue
        starts = decile_starts(trained.ranking)
        usual = _spread(starts, trained)
        for part in sorted(parts, key=lambda part: part is not training):
            model = part.measured.models[index]
            psi = None if part is training else stability_index(*_spread(starts, model), *usual)
            yield Stability(
                model=model.model.name,
                part=part.value.value,
                gini=gini.describe(model.estimates_of([gini])[gini.name]),
                psi=plain_metric(psi, "lower", (0, math.inf)) if psi else None,
            )


def _spread(starts: Floats, measured: Measured) -> tuple[Floats, float]:
    """Each band's share, and the number of equal and independent rows that the shares are worth."""

    def shares(sample: Measured) -> dict[int, Estimate]:
        ranking = sample.columns[0]
        return _estimates(
            _by_band(starts, ranking, ranking.weight / ranking.total).clip(0, 1), _rows(ranking)
        )

    estimates = measured.estimated(shares).values()
    widening = median(share.widening for share in estimates if share.value)
    return np.array([share.value for share in estimates]), max(_rows(measured.columns[0]) / widening**2, 1)


def _rows(ranking: Ranking) -> float:
    return ranking.total**2 / float(
        ranking.positive.squared_weight.sum() + ranking.negative.squared_weight.sum()
    )


def _applies(plan: Plan, options: Options) -> bool:
    wanted = wants_appendix("credit", plan, options)
    if wanted and not any(model.score_kind for model in plan.models):
        raise InputError("--appendix credit needs scores. Name them with --score.", "appendix", "score")
    return wanted


def _with_stability(population: Population, result: Result, options: Options) -> Result:
    split, every = result.split, population.where("every_part")
    if split is None or every is None or split.training is None:
        return result
    training = next(part for part in every.slices if part.value.value == split.training)
    split = split.model_copy(update={"stability": list(stability(every.slices, training))})
    return result.model_copy(update={"split": split})


ANALYSIS = Analysis(
    applies=_applies,
    metrics=(gini,),
    of_model=lambda measured: {"bands": score_bands(measured)},
    measure=_with_stability,
)
