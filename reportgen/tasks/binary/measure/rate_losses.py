"""The slices in which a challenger falls behind, at the thresholds at which it is compared."""

from collections.abc import Iterator

from reportgen.engine.groups import rate_contrasts, slice_gap
from reportgen.engine.measured import MeasuredGroup, MeasuredSlice, by_column
from reportgen.engine.pairs import paired_test
from reportgen.records.decisions import RateLoss
from reportgen.statistics.significance import Test

_RATES = ("recall", "false_positive_rate")


def rate_losses(whole: MeasuredGroup, slices: list[MeasuredSlice], index: int) -> Iterator[RateLoss]:
    """A slice's rate must be worse than the reference's, beyond the change on all rows and its base rate.

    Otherwise a model that mends a slice's recall would be blamed for bringing its false alarms up to par.
    """
    tests = len(_RATES) * (len(whole.models) - 1) * sum(not part.too_small for part in slices)
    for column, parts in by_column(slices).items():
        contrasts = rate_contrasts([part.measured.models[index] for part in parts])
        for part, own in zip(parts, contrasts, strict=True):
            for name, found in () if part.too_small else own.items():
                ours, theirs = (part.measured.models[at].estimate(name) for at in (index, 0))
                better = whole.models[0].plan.task.declared[name].better
                if not (ours and theirs and slice_gap(found, better, tests).beyond_base_rate):
                    continue
                test, overall = paired_test(part.measured, index, name), paired_test(whole, index, name)
                assert test and overall
                shared = min(overall.gap.value, 0) if better == "higher" else max(overall.gap.value, 0)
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
