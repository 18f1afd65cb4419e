"""The rule about protected groups. Their gaps already allow for the number of tests."""

from reportgen.analyses.fairness.record import CROSSED, Disparity, Grouping, ProtectedGroup
from reportgen.engine.rules.rule import TOO_LITTLE, Judgement, Passed, Skipped, model_rule
from reportgen.result import ModelResult, Result

_ERROR_RATES = ("recall", "false_positive_rate")


@model_rule
def disparity(model: ModelResult, result: Result) -> Judgement:
    """A protected group's selection rate, errors or calibration differ clearly and materially.

    That is from its reference group, in either direction and whatever the cause.
    """
    groupings = [grouping for grouping in result.fairness if grouping.model == model.name]
    if not groupings:
        return None
    if not any(grouping.others for grouping in groupings):
        return Skipped("one_group")
    evidence = [each for grouping in groupings for each in _disparities(grouping, groupings)]
    unseen = any(
        not g.others or g.rows_left_out or any(group.unclear for group in g.others) for g in groupings
    )
    return evidence or (TOO_LITTLE if unseen else Passed())


def _disparities(grouping: Grouping, every: list[Grouping]) -> list[Disparity]:
    """The clearest first."""
    clear = sorted(
        ((group, name) for group in grouping.others for name in group.differences),
        key=lambda pair: (pair[0].gaps[pair[1]].p_value, -abs(pair[0].gaps[pair[1]].difference)),
    )
    new = [pair for pair in clear if not _follows_its_columns(*pair, grouping, every)]
    # A reader may put more flags down to more positives, so the same group's mistakes lead where they differ.
    mistakes = [(group, name) for group, name in new if group is new[0][0] and name in _ERROR_RATES]
    lead = next(iter(mistakes or new), None)
    return [
        Disparity.model_validate(
            group.gaps[name].model_dump()
            | {
                "column": CROSSED.join(grouping.columns),
                "slice": CROSSED.join(group.values),
                "rows": group.rows,
                "metric": name,
                "value": group.metrics[name].value,
                "reference": CROSSED.join(grouping.reference.values),
                "reference_value": grouping.reference.metrics[name].value,
                "follows_base_rate": _follows_base_rate(group, name, grouping.reference),
                "leads": (group, name) == lead,
            }
        )
        for group, name in clear
    ]


def _follows_base_rate(group: ProtectedGroup, name: str, reference: ProtectedGroup) -> bool | None:
    """Right probabilities raise every rate at the threshold where positives are more common."""
    if "base_rate" not in group.metrics or name == "observed_to_expected":
        return None
    level = reference.metrics["base_rate"].defined
    gap = group.metrics["base_rate"].defined - level
    return gap * group.gaps[name].difference > 0 and abs(gap) > 0.1 * min(level, 1 - level)


def _follows_its_columns(group: ProtectedGroup, name: str, grouping: Grouping, every: list[Grouping]) -> bool:
    """Whether a crossed group only repeats what was found in one of its columns, or the two together."""
    if len(grouping.columns) == 1:
        return False
    places = set(zip(grouping.columns, group.values, strict=True))
    parents = [
        other
        for single in every
        for other in single.others
        if len(single.columns) == 1 and (single.columns[0], other.values[0]) in places
    ]
    least = min(abs(group.gaps[name].low), abs(group.gaps[name].high))
    together = sum(abs(parent.gaps[name].difference) for parent in parents if name in parent.gaps)
    return any(parent.differences for parent in parents) and least <= 1.5 * together
