"""The slices in which predictions or probabilities run high or low."""

from collections.abc import Sequence

import numpy as np

from reportgen.engine.bias import Level, levels
from reportgen.engine.measured import Measured
from reportgen.records.slices import BiasOutcome, SliceBias
from reportgen.tallies.parts import loss_moments

_SHARE_OF_ALARMS = 4
"""Three other rules also judge bias, and all four together may raise a false alarm in 5% of reports."""

_LARGE = 3
"""Times the least bias that matters. A range that reaches this settles nothing."""


def slice_biases(slices: list[Measured], centre: float, tests: int) -> list[SliceBias | None]:
    """For each slice of one column, its gravest bias."""
    by_label = levels(slices, centre) if len(slices) > 1 else {}
    tests *= _SHARE_OF_ALARMS * len(by_label)
    biases: list[SliceBias | None] = []
    for at, is_judged in enumerate(_judged(slices)):
        candidates = (
            _bias(label, level, [other for other in in_slices if other and other is not level], tests)
            for label, in_slices in by_label.items()
            if is_judged and (level := in_slices[at])
        )
        biases.append(min(filter(None, candidates), key=_gravest_first, default=None))
    return biases


def _judged(slices: list[Measured]) -> list[bool]:
    """Rows that were grouped by their outcome, such as by the kind of attack, make any model look biased."""
    weights = np.array([part.weight for part in slices])
    if slices[0].matrix:
        rows = np.array([part.matrix.rows.actual for part in slices if part.matrix])
        rarer = np.delete(rows, rows.sum(axis=0).argmax(), axis=1)
        by_outcome = rarer.max(axis=1, initial=0) >= 0.95 * rows.sum(axis=1)
        is_telling = rarer[by_outcome].sum() >= 0.1 * rarer.sum()
    else:
        by_outcome = np.zeros(len(slices), bool)
        is_telling = weights[list(map(_has_one_truth, slices))].sum() >= 0.5 * weights.sum()
    return [
        not (is_telling or is_by_outcome or part.has_few_rows)
        for part, is_by_outcome in zip(slices, by_outcome, strict=True)
    ]


def _has_one_truth(part: Measured) -> bool:
    moments = part.tally[loss_moments]
    return moments is not None and "truth" in moments.names and moments.variance("truth") == 0


def _gravest_first(bias: SliceBias) -> tuple[bool, bool, float]:
    return bias.outcome != "biased", bias.outcome != "unclear", bias.p_value


def _bias(label: str | None, level: Level, others: Sequence[Level], tests: int) -> SliceBias | None:
    gap, least = level.test(level.predicted).judged("higher", tests), level.least(level.predicted)
    if gap.low is None or gap.high is None or gap.p_value is None or not others:
        return None
    outcome: BiasOutcome = "unclear" if max(-gap.low, gap.high) > _LARGE * least else "close"
    if gap.verdict != "no_clear_difference" and abs(level.bias.value) >= least > 0:
        shared, test = level.test_beside(others)
        is_its_own = test.judged("higher", tests).verdict == gap.verdict
        outcome = (
            "biased" if is_its_own and abs(level.actual - shared) >= level.least(shared) / 2 else "shared"
        )
    return SliceBias(
        label=label,
        share=level.measured.weight / sum(each.measured.weight for each in (level, *others)),
        predicted=level.predicted,
        actual=level.actual,
        low=level.predicted + gap.low,
        high=level.predicted + gap.high,
        p_value=gap.p_value,
        outcome=outcome,
    )
