"""What a Result holds about protected groups, and their finding."""

from typing import TYPE_CHECKING, Literal

from reportgen.analyses.slices.record import BiasedSlice, UnevenErrors, WeakSlice
from reportgen.records.decisions import DecisionOutcome
from reportgen.records.findings import Evidence
from reportgen.records.measures import Metric, Record

if TYPE_CHECKING:
    from reportgen.result import ModelResult


GapOutcome = Literal["differs", "close", "unclear"]


class GroupGap(Record):
    """A group minus its reference group, with a 95% range."""

    difference: float
    low: float
    high: float
    p_value: float
    """Unadjusted."""
    outcome: GapOutcome
    """`differs` is clear, allowing for the number of tests, and material. `unclear` is material but
    may be chance, or leaves room for a large gap. `close` is neither."""


Ratio = Literal["impact_ratio", "unflagged_impact_ratio"]


class ImpactGap(GroupGap):
    """A group's share flagged, or not flagged, minus the highest of the others'."""

    against: list[str]
    """That group's values."""


class ProtectedGroup(Record):
    values: list[str]
    """A slice of each of the grouping's columns."""
    rows: int
    too_small: bool
    """Then it has no metrics."""
    metrics: dict[str, Metric] = {}
    gaps: dict[str, GroupGap] = {}
    """By metric. Empty for the reference."""
    impact_ratio: Metric | None = None
    """Its share flagged over the highest group's."""
    unflagged_impact_ratio: Metric | None = None
    """The same for the share not flagged, which counts where a flag is the unwelcome outcome."""
    impacts: dict[Ratio, ImpactGap] = {}
    """The test of each of these against four fifths."""

    @property
    def differences(self) -> dict[str, GroupGap]:
        """The clear and material gaps, the clearest first."""
        clear = [(name, gap) for name, gap in self.gaps.items() if gap.outcome == "differs"]
        return dict(sorted(clear, key=lambda pair: pair[1].p_value))

    @property
    def adverse(self) -> dict[Ratio, ImpactGap]:
        """The impact ratios that are under four fifths, by a clear gap."""
        return {name: gap for name, gap in self.impacts.items() if gap.outcome == "differs"}

    @property
    def unclear(self) -> bool:
        """Whether a large gap could have gone unseen."""
        untested = self.metrics.keys() - self.gaps.keys() - {"base_rate"}
        gaps = (*self.gaps.values(), *self.impacts.values())
        return self.too_small or bool(untested) or any(gap.outcome == "unclear" for gap in gaps)


class Grouping(Record):
    """One model on the groups of a protected column, or of the crossing of two."""

    model: str
    columns: list[str]
    reference: ProtectedGroup
    others: list[ProtectedGroup]
    rows_left_out: int = 0
    """A crossing takes only each column's largest groups."""

    @property
    def groups(self) -> list[ProtectedGroup]:
        return [self.reference, *self.others]

    def group(self, name: str) -> ProtectedGroup:
        """By its name in a finding."""
        return next(group for group in self.groups if CROSSED.join(group.values) == name)


CROSSED = " × "
"""Joins the two columns of a crossing, and their values."""


class Disparity(Evidence):
    topic = "groups"
    section = "fairness"
    column: str
    slice: str
    rows: int
    metric: str
    value: float
    reference: str
    """The reference group or, under the rule of four fifths, the one with the highest rate."""
    reference_value: float
    difference: float
    low: float
    high: float
    p_value: float
    follows_base_rate: bool | None
    """For a rate at the threshold: whether the group's share of positives differs in the same direction."""
    leads: bool
    """Whether it is told for its column. It then speaks for the other groups and metrics."""
    is_new: bool = False
    """Whether the first model clearly has no such gap, so that switching to this one would open it."""

    def overturned(self, outcome: DecisionOutcome) -> DecisionOutcome:
        return "trade_off" if self.is_new and outcome == "better" else outcome

    def case(self) -> object:
        return self.column, self.slice, self.metric

    def explains(self, other: Evidence, model: "ModelResult") -> bool:
        if not self.leads:
            return False
        if isinstance(other, Disparity):
            return not other.leads
        if isinstance(other, BiasedSlice):
            same_cause = self.metric not in ("mae", "accuracy")
            return same_cause and other.column == self.column and other.slice in (self.slice, self.reference)
        if isinstance(other, WeakSlice):
            # A worse ranking is another matter than where the threshold falls.
            same_cause = other.metric != model.skill_metric or self.metric in ("mae", "accuracy")
            return same_cause and other.column == self.column and other.slice in (self.slice, self.reference)
        return isinstance(other, UnevenErrors) and other.column == self.column


class Protected(Record):
    """What reading tells measuring."""

    references: dict[str, str | None]
    """Each protected column as the plan names it, and the reference group that the user chose."""
