"""How large a segment could have been missed."""

import math

from reportgen.analyses.segments.measure.halves import Halves
from reportgen.analyses.segments.measure.judging import FEWEST_ROWS
from reportgen.analyses.segments.measure.search import SMALLEST_SHARE
from reportgen.engine.measured import SMALLEST_CLASS, Measured
from reportgen.records.truth import Truth
from reportgen.statistics.distributions import Z95
from reportgen.tallies.clusters import Clusters

_FOUND_AT = 5.0
"""Standard errors on the searched rows. The simulations measure how often a segment is then found."""


def findable_share(model: Measured, truth: Truth, halves: Halves, clusters: Clusters | None) -> float | None:
    """Of the rows: where guessing on them, or being worse by half, stands out far enough. None above half."""
    skill = model.estimate(model.skill_metric)
    if skill is None or (interval := skill.interval()) is None:
        return None
    if model.matrix:
        if skill.baseline is None:  # nothing says how guessing would score
            return None
        searched = (model.matrix.rows.actual * halves.searched)[model.matrix.present]
        searched *= truth.effective_rows / model.rows
        # Guessing places a row evenly among the other classes' rows, with a variance of 1/12.
        error = 2 * math.sqrt((1 / searched).sum() / 12) / len(searched)
        gap = skill.value - skill.baseline
    else:
        error = 1.5 * (interval[1] - interval[0]) / (2 * Z95) / math.sqrt(halves.searched[0])
        gap = abs(skill.value) / 2
    if not gap > _FOUND_AT * error:
        return None
    smallest_searched = max(SMALLEST_SHARE, FEWEST_ROWS / (model.rows * halves.searched.min()))
    fewest_clusters = SMALLEST_CLASS / (clusters.count * (1 - halves.reserved)) if clusters else 0
    share = float(max((_FOUND_AT * error / gap) ** 2, 2 * smallest_searched, 2 * fewest_clusters))
    return share if share <= 0.5 else None
