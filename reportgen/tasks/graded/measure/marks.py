"""Graded answers beyond their means: how the marks are spread, and every model against every other."""

from collections.abc import Iterable, Iterator
from itertools import combinations, pairwise

import numpy as np

from reportgen.engine.curves import amount
from reportgen.engine.measured import Measured, MeasuredGroup
from reportgen.engine.pairs import paired_test
from reportgen.engine.ranking import Ranking
from reportgen.records.measures import Amount, Direction
from reportgen.tallies.grid import round_edges
from reportgen.tasks.graded.measure.metrics import marks_of
from reportgen.tasks.graded.record import Distribution, Grades, MarkKind, Matchup

_MOST_BANDS = 11
"""Enough for a band each on a scale of 0 to 10."""


def describe_grades(group: MeasuredGroup, kind: MarkKind, better: Direction) -> Grades:
    bands = _bands([m.columns[0] for m in group.models]) if kind == "number" else [(0.0, 0.0), (1.0, 1.0)]
    distributions = {m.model.name: _distribution(m, bands, better) for m in group.models}
    return Grades(kind=kind, bands=bands, distributions=distributions, matchups=[*_matchups(group, better)])


def _bands(rankings: list[Ranking]) -> list[tuple[float, float]]:
    """Round steps over the bulk of the marks. The outer bands stretch to take in the rest."""
    marks = np.unique(np.concatenate([ranking.scores for ranking in rankings])).tolist()
    if len(marks) <= _MOST_BANDS:
        return [(mark, mark) for mark in marks]
    bulk = [_quantile(ranking, share) for ranking in rankings for share in (0.02, 0.98)]
    low, high = (min(bulk), max(bulk)) if min(bulk) < max(bulk) else (marks[0], marks[-1])
    first, *inner, last = round_edges(low, high, _MOST_BANDS - 2).tolist()
    return list(pairwise([min(first, marks[0]), *inner, max(last, marks[-1])]))


def _quantile(ranking: Ranking, share: float) -> float:
    """The lowest mark that, with those below it, makes up this share."""
    return float(ranking.scores[(ranking.weight.cumsum() / ranking.total).searchsorted(share - 1e-12)])


def _as_rows(weights: Iterable[float], measured: Measured) -> list[Amount]:
    """Weights are scaled to add up to the rows, since they are told as so many of the questions."""
    scale = measured.rows / measured.columns[0].total
    return [amount(weight * scale, measured.plan.weighted) for weight in weights]


def _distribution(measured: Measured, bands: list[tuple[float, float]], better: Direction) -> Distribution:
    ranking = measured.columns[0]
    places = np.searchsorted([low for low, _ in bands], ranking.scores, side="right") - 1
    return Distribution(
        amounts=_as_rows(np.bincount(places, ranking.weight, len(bands)), measured),
        lowest=ranking.grid.extremes.lowest,
        median=_quantile(ranking, 0.5),
        highest=ranking.grid.extremes.highest,
        worst_tenth=_quantile(ranking, 0.1 if better == "higher" else 0.9),
    )


def _matchups(group: MeasuredGroup, better: Direction) -> Iterator[Matchup]:
    """Pairs with the reference are judged as their decisions are, so that the two cannot disagree."""
    pairs = list(combinations(range(len(group.models)), 2))
    for rival, index in pairs:
        ours, tests = group.models[index], len(pairs) if rival else len(group.models) - 1
        test = paired_test(group, index, "mean_grade", rival)
        assert test
        paired, (low, high) = marks_of(ours).paired[rival], test.strict_range(tests) or (None, None)
        below, ties, above = _as_rows((paired.below, paired.level, paired.above), ours)
        gap = test.judged(better, tests).model_copy(update={"low": low, "high": high})
        yield Matchup(
            model=ours.model.name,
            rival=group.models[rival].model.name,
            wins=above if better == "higher" else below,
            ties=ties,
            losses=below if better == "higher" else above,
            **gap.model_dump(),
        )
