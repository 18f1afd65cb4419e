"""What loading hands over: a frozen plan, and clean batches of rows to fold into tallies."""

import operator
from collections.abc import Callable, Collection, Mapping
from dataclasses import dataclass, field
from typing import TYPE_CHECKING, Any, Literal, Protocol, Self, TypeVar

import numpy as np
from numpy.typing import NDArray

from reportgen.records.slices import SliceKind, SliceRole

if TYPE_CHECKING:
    from reportgen.engine.task import Task

from collections.abc import Sequence
from functools import reduce

SMALLEST_SLICE = 30
"""With fewer rows, a slice is too small to judge."""

LeftOut = Literal["unlabelled", "unscored"]
"""Rows without a truth, and rows without a prediction. What they lack is meaningless in their batches."""
Mask = NDArray[np.bool_]
Floats = NDArray[np.float64]
Indexes = NDArray[np.integer]


@dataclass(frozen=True)
class ModelPlan:
    name: str
    score_kind: Literal["probability", "margin"] | None = None
    """None without scores, and for regression."""
    threshold: float | None = None
    """Binary only. None when the model's own predicted label fills the confusion matrix."""


@dataclass(frozen=True)
class SliceValue:
    value: str
    """Unique within its column, also for the roles "missing" and "others"."""
    role: SliceRole = "value"


def special_slice(role: SliceRole, taken: Collection[str]) -> SliceValue:
    name = f"({role})"
    while name in taken:
        name = f"({name})"
    return SliceValue(name, role)


@dataclass(frozen=True)
class SlicePlan:
    column: str
    kind: SliceKind
    values: tuple[SliceValue, ...]
    """In the order they are shown. A value that no usable row has is left out of the report."""
    folded: int = 0


@dataclass(frozen=True)
class Plan:
    """How every batch of one evaluation is to be understood, whatever the order of its rows."""

    task: "Task"
    models: tuple[ModelPlan, ...]
    labels: tuple[str, ...] = ()
    """Binary: (negative, positive), even if one never occurs. Multiclass: every label that is true,
    predicted or has a probability, sorted. Regression: none."""
    slices: tuple[SlicePlan, ...] = ()
    weighted: bool = False
    columns: frozenset[str] = frozenset()
    """The roles of the further columns that every batch carries."""

    @property
    def positive(self) -> str | None:
        return self.labels[1] if self.task.has_positive else None


@dataclass(frozen=True)
class Output:
    """What one model said about a batch's rows."""

    label: Indexes | None = None
    """The predicted class, as an index into the plan's labels. None where the scores decide: a binary
    model with a threshold, or a multiclass model that has only probabilities. Sets are as the truth's."""
    score: Floats | None = None
    """Binary: the score for the positive class, within 0..1 if a probability. Multiclass: probabilities,
    rows by labels, 0 for a label that has no column. Regression: the predicted number."""
    criterion: Floats | None = None
    """When models are compared at chosen thresholds: what each row adds to the number that decides."""
    bounds: tuple[Floats, Floats] | None = None
    """The low and the high ends of a regression's prediction intervals."""
    skipped: Mask | None = None
    """Only among the unscored rows: those for which it said nothing, and all else here is meaningless."""


@dataclass(frozen=True)
class Categories:
    """The codes are the batch's own, so tallies add by name. A name may occur twice, and "" is missing."""

    codes: Indexes
    names: tuple[str, ...]

    def __getitem__(self, rows: Indexes | Mask) -> "Categories":
        return Categories(self.codes[rows], self.names)

    @classmethod
    def joined(cls, parts: Sequence["Categories"]) -> "Categories":
        """With the names that occur, each once and in order."""
        names = sorted({name for part in parts for name in part.totals()})
        places = {name: place for place, name in enumerate(names)}
        codes = [np.array([places.get(name, 0) for name in part.names])[part.codes] for part in parts]
        return cls(np.concatenate(codes), tuple(names))

    def totals(self, weight: Floats | None = None) -> dict[str, float]:
        """Rows, or their weight, for each name that occurs."""
        totals: dict[str, float] = {}
        amounts = np.bincount(self.codes, weight, len(self.names)).tolist()
        for name, amount in zip(self.names, amounts, strict=True):
            if amount:
                totals[name] = totals.get(name, 0) + amount
        return totals


Feature = Floats | Categories
"""Numbers are finite, or NaN where they are missing or unreadable."""


@dataclass(frozen=True)
class Batch:
    """At least one usable row, all values finite. At most about four million values, to bound memory."""

    truth: Indexes | Floats
    """An index into the plan's labels, or the true number. Sets of labels are rows by labels, 1 or 0."""
    outputs: tuple[Output, ...]
    slices: tuple[Indexes, ...] = ()
    """For each of the plan's slice columns, an index into its values."""
    count: Floats | None = None
    """Above 0, and whole unless a tie was filled."""
    weight: Floats | None = None
    """Above 0."""
    columns: Mapping[str, NDArray[Any]] = field(default_factory=dict)
    """Further columns, by their role."""
    features: Mapping[str, Feature] = field(default_factory=dict)
    """The model's inputs, where they were asked for."""


class Additive(Protocol):
    def __add__(self, other: Self) -> Self: ...


T = TypeVar("T", bound=Additive)


RowKind = Literal["every_part", "unlabelled", "unscored", "with_unscored"]
"""Other rows than the report rests on: with the training part, those left out, or with the unscored."""


class Rows(Protocol):
    """Rows that can be passed over more than once, wherever they live."""

    @property
    def plan(self) -> Plan: ...

    def fold(self, tally: Callable[[Batch], T]) -> T:
        """The sum of `tally` over every batch. The function and its results can be pickled."""

    def where(self, kind: RowKind) -> "Rows | None":
        """None if there are none. With every part, the parts are the only slices."""

    def with_features(self) -> "Rows": ...


@dataclass(frozen=True)
class InMemory:
    plan: Plan
    batches: list[Batch]

    def fold(self, tally: Callable[[Batch], T]) -> T:
        return reduce(operator.add, map(tally, self.batches))

    def where(self, kind: RowKind) -> None:
        return None

    def with_features(self) -> Self:
        return self
