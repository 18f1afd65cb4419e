"""The rule about protected groups. Their gaps already allow for the number of tests."""

import math
from collections.abc import Iterator
from dataclasses import dataclass

from reportgen.analyses.fairness.record import CROSSED, Disparity, GroupGap, Grouping, ProtectedGroup, Ratio
from reportgen.engine.rules.rule import TOO_LITTLE, Judgement, Passed, Skipped, model_rule
from reportgen.result import ModelResult, Result

_ERROR_RATES = ("recall", "false_positive_rate")


@dataclass(frozen=True, eq=False)
class _Difference:
    """A clear and material gap between two groups."""

    group: ProtectedGroup
    rival: ProtectedGroup
    metric: str
    gap: GroupGap
    ratio: Ratio | None = None
    """The one that it fails, if the rival has the highest rate."""

    def gap_in(self, group: ProtectedGroup) -> GroupGap | None:
        """The like one, for this group under some model."""
        return group.impacts.get(self.ratio) if self.ratio else group.gaps.get(self.metric)


@model_rule
def disparity(model: ModelResult, result: Result) -> Judgement:
    """A protected group's selection rate, errors or calibration differ clearly and materially.

    That is from its reference group, in either direction and whatever the cause; or its selection rate is
    under four fifths of the highest. A challenger that opens such a gap is a `trade_off`.
    """
    groupings = [grouping for grouping in result.fairness if grouping.model == model.name]
    if not groupings:
        return None
    if not any(grouping.others for grouping in groupings):
        return Skipped("one_group")
    todays = [grouping for grouping in result.fairness if grouping.model == result.models[0].name]
    evidence = [
        each
        for grouping, today in zip(groupings, todays, strict=True)
        for each in _disparities(grouping, groupings, today)
    ]
    unseen = any(
        not g.others or g.rows_left_out or any(group.unclear for group in g.others) for g in groupings
    )
    return evidence or (TOO_LITTLE if unseen else Passed())


def _differences(grouping: Grouping) -> Iterator[_Difference]:
    """A group's selection rate is told once: against the highest, if it fails that rule."""
    for group in grouping.groups:
        adverse = list(group.adverse.items())[:1]
        for ratio, gap in adverse:
            yield _Difference(group, grouping.group(CROSSED.join(gap.against)), "selection_rate", gap, ratio)
        for name, difference in group.differences.items():
            if not adverse or name != "selection_rate":
                yield _Difference(group, grouping.reference, name, difference)


def _disparities(grouping: Grouping, every: list[Grouping], today: Grouping) -> list[Disparity]:
    """The clearest first, and the reference group's last: they only mirror another group's."""
    clear = sorted(
        _differences(grouping),
        key=lambda each: (each.group is grouping.reference, each.gap.p_value, -abs(each.gap.difference)),
    )
    own = [each for each in clear if not _follows_its_columns(each, grouping, every)]
    # A reader may put more flags down to more positives, so the same group's mistakes lead where they differ.
    mistakes = [each for each in own if each.group is own[0].group and each.metric in _ERROR_RATES]
    lead = next(iter(mistakes or own), None)
    return [
        _evidence(each, grouping).model_copy(update={"leads": each is lead, "is_new": _is_new(each, today)})
        for each in clear
    ]


def _evidence(clear: _Difference, grouping: Grouping) -> Disparity:
    gap, sign = clear.gap, -1 if clear.ratio == "unflagged_impact_ratio" else 1
    low, high = sorted((sign * gap.low, sign * gap.high))
    return Disparity(
        column=CROSSED.join(grouping.columns),
        slice=CROSSED.join(clear.group.values),
        rows=clear.group.rows,
        metric=clear.metric,
        value=clear.group.metrics[clear.metric].defined,
        reference=CROSSED.join(clear.rival.values),
        reference_value=clear.rival.metrics[clear.metric].defined,
        difference=sign * gap.difference,
        low=low,
        high=high,
        p_value=gap.p_value,
        follows_base_rate=_follows_base_rate(clear.group, clear.metric, clear.rival),
        leads=False,
    )


def _is_new(clear: _Difference, today: Grouping) -> bool:
    """The first model's gap is close, and this one is clearly wider: not one on each side of a limit."""
    ours, theirs = clear.gap, clear.gap_in(today.group(CROSSED.join(clear.group.values)))
    if theirs is None or theirs.outcome != "close":
        return False
    if ours.difference > 0:
        arms = ours.difference - ours.low, theirs.high - theirs.difference
    else:
        arms = ours.high - ours.difference, theirs.difference - theirs.low
    return abs(ours.difference - theirs.difference) > math.hypot(*arms)


def _follows_base_rate(group: ProtectedGroup, name: str, reference: ProtectedGroup) -> bool | None:
    """Right probabilities raise every rate at the threshold where positives are more common."""
    if "base_rate" not in group.metrics or name == "observed_to_expected":
        return None
    level = reference.metrics["base_rate"].defined
    gap = group.metrics["base_rate"].defined - level
    return gap * (group.metrics[name].defined - reference.metrics[name].defined) > 0 and abs(gap) > 0.1 * min(
        level, 1 - level
    )


def _follows_its_columns(clear: _Difference, grouping: Grouping, every: list[Grouping]) -> bool:
    """Whether a crossed group only repeats what was found in one of its columns, or the two together."""
    if len(grouping.columns) == 1:
        return False
    places = set(zip(grouping.columns, clear.group.values, strict=True))
    parents = [
        other
        for single in every
        for other in single.groups
        if len(single.columns) == 1 and (single.columns[0], other.values[0]) in places
    ]
    least = min(abs(clear.gap.low), abs(clear.gap.high))
    together = sum(abs(gap.difference) for parent in parents if (gap := clear.gap_in(parent)))
    return any(parent.differences or parent.adverse for parent in parents) and least <= 1.5 * together
