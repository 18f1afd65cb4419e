"""The slices in which a challenger falls behind, at the thresholds at which it is compared."""

from collections.abc import Iterator
from statistics import NormalDist

from reportgen.engine.groups import RATES, rate_contrasts, slice_gap, sole_classes, sole_rate
from reportgen.engine.measured import Measured, MeasuredGroup, MeasuredSlice, by_column
from reportgen.engine.pairs import paired_test
from reportgen.records.decisions import RateLoss
from reportgen.statistics.significance import Test


def rate_losses(whole: MeasuredGroup, slices: list[MeasuredSlice], index: int) -> Iterator[RateLoss]:
    """A slice's rate must be worse than the reference's, beyond the change on all the rows."""
    judged = sum(not part.measured.models[0].has_few_rows for part in slices)
    tests = len(RATES) * (len(whole.models) - 1) * judged
    for column, parts in by_column(slices).items():
        for part, name in _suspects(parts, index, tests):
            ours, theirs = (part.measured.models[at].estimate(name) for at in (index, 0))
            test, better = (
                paired_test(part.measured, index, name),
                whole.models[0].plan.task.declared[name].better,
            )
            assert ours and theirs and test
            shared = _shared_loss(whole, part.measured.models[0], index, name)
            if Test.from_range(test.gap.linear(offset=-shared)).judged(better, tests).verdict == "worse":
                yield RateLoss(
                    column=column,
                    slice=part.value.value,
                    rows=part.measured.models[0].rows,
                    metric=name,
                    value=ours.value,
                    reference_value=theirs.value,
                    **test.judged(better, tests).model_dump(),
                )


def _suspects(parts: list[MeasuredSlice], index: int, tests: int) -> Iterator[tuple[MeasuredSlice, str]]:
    """Where a slice has both classes, its rate must also be worse than its base rate explains.

    Otherwise a model that mends a slice's recall would be blamed for bringing its false alarms up to par.
    """
    models = [part.measured.models[index] for part in parts]
    for part, model, rates, sole in zip(
        parts, models, rate_contrasts(models), sole_classes(models), strict=True
    ):
        if sole is not None:
            yield part, sole_rate(model)
        elif not model.has_few_rows:
            for name, rate in rates.items():
                has_rows = not model.too_small or name == sole_rate(model)
                if (
                    has_rows
                    and slice_gap(rate, model.plan.task.declared[name].better, tests).beyond_base_rate
                ):
                    yield part, name


def _shared_loss(whole: MeasuredGroup, reference: Measured, index: int, name: str) -> float:
    """What the loss on all the rows explains in a slice: as many points, or as far a move of normal scores.

    A move of the threshold costs most where the rate is nearest a half.
    """
    normal, after, before = NormalDist(), whole.models[index], whole.models[0]
    ours, theirs, here = (_padded_rate(model, name) for model in (after, before, reference))
    moved = normal.cdf(normal.inv_cdf(here) + normal.inv_cdf(ours) - normal.inv_cdf(theirs))
    return (min if name == "recall" else max)(0.0, ours - theirs, moved - here)


def _padded_rate(model: Measured, name: str) -> float:
    """Never 0 or 1."""
    assert model.matrix is not None
    cells = model.matrix.padded[0]
    flagged, unflagged = (cells.tp, cells.fn) if name == "recall" else (cells.fp, cells.tn)
    return min(max(float(flagged / (flagged + unflagged)), 1e-12), 1 - 1e-12)
