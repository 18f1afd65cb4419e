"""What must be known about all the rows before any is counted. Surveys add, so batches can be taken apart."""

import operator
from collections import Counter
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from typing import TypeVar

import numpy as np

from reportgen.errors import InputError
from reportgen.loading import limits
from reportgen.loading.cells.coding import Coded
from reportgen.loading.cells.decimal_marks import Where
from reportgen.loading.cells.numbers import MarkClue
from reportgen.loading.columns.roles import Probabilities
from reportgen.loading.sources.table import Chunk, SourceCell
from reportgen.loading.survey.agreement import Outcomes, Overruled, overruled, scores_by_outcome
from reportgen.loading.survey.amounts import SAMPLED_PAIRS, Pairs, sampled_pairs
from reportgen.loading.survey.bands import ValueCounts, histogram
from reportgen.loading.survey.fingerprints import Fingerprint, fingerprint
from reportgen.loading.survey.parsing import ROUNDING, Parsed, Reading, Remarks, parse
from reportgen.records.source import DropReason
from reportgen.tallies.rows import Floats, LeftOut

K = TypeVar("K")
V = TypeVar("V")

FEW_OUTLIERS = 3

Totals = dict[str, float]
"""Usable rows by value. A value that only unusable rows have is there with 0."""


@dataclass(frozen=True)
class ExtremeCells:
    low: float
    high: float
    lowest: SourceCell
    highest: SourceCell
    rows: int
    """Whatever their count."""
    fractions: int
    """The rows that lie between 0 and 1, and are neither."""
    outliers: frozenset[float]
    """The values outside 0 to 1, until there are more than a few."""

    def __add__(self, other: "ExtremeCells") -> "ExtremeCells":
        lower = min(self, other, key=lambda extremes: extremes.low)
        higher = max(self, other, key=lambda extremes: extremes.high)
        return ExtremeCells(
            lower.low,
            higher.high,
            lower.lowest,
            higher.highest,
            self.rows + other.rows,
            self.fractions + other.fractions,
            frozenset(sorted(self.outliers | other.outliers)[: FEW_OUTLIERS + 1]),
        )


@dataclass(frozen=True)
class Survey:
    lines: int = 0
    """Rows read, used or not, whatever their count."""
    rows: int = 0
    dropped: Counter[DropReason] = field(default_factory=Counter)
    labels: dict[str, Totals] = field(default_factory=dict)
    extremes: dict[str, ExtremeCells] = field(default_factory=dict)
    classes: dict[Probabilities, frozenset[str]] = field(default_factory=dict)
    categories: dict[str, Totals] = field(default_factory=dict)
    spreads: dict[str, ValueCounts] = field(default_factory=dict)
    misfits: dict[str, Totals] = field(default_factory=dict)
    clues: dict[Where, dict[MarkClue, SourceCell]] = field(default_factory=dict)
    fault: InputError | None = None
    fingerprint: Fingerprint = field(default_factory=Fingerprint)
    parts: Totals = field(default_factory=dict)
    left_out: frozenset[LeftOut] = frozenset()
    improper: frozenset[Probabilities] = frozenset()
    """Those that are no probabilities, and so may be logits."""
    codes: dict[str, frozenset[str]] = field(default_factory=dict)
    scores: dict[Outcomes, ValueCounts] = field(default_factory=dict)
    overruled: Counter[Overruled] = field(default_factory=Counter)
    pairs: dict[str, Pairs] = field(default_factory=dict)
    """By the column of predictions, a sample of the first chunks."""

    @property
    def overflowing(self) -> bool:
        """A column has more distinct values than is allowed, so there is no use in reading on."""
        return any(len(totals) > limits.SPELLINGS for totals in self.labels.values()) or any(
            len(totals) > limits.SLICE_VALUES for totals in (*self.categories.values(), self.parts)
        )

    def __add__(self, other: "Survey") -> "Survey":
        if self.overflowing:
            return self
        return Survey(
            self.lines + other.lines,
            self.rows + other.rows,
            self.dropped + other.dropped,
            _merged(self.labels, other.labels, summed),
            _merged(self.extremes, other.extremes, operator.add),
            _merged(self.classes, other.classes, operator.or_),
            _merged(self.categories, other.categories, summed),
            _merged(self.spreads, other.spreads, operator.add),
            _merged(
                self.misfits, other.misfits, lambda ours, theirs: ours if len(ours) > 100 else ours | theirs
            ),
            _merged(self.clues, other.clues, lambda ours, theirs: theirs | ours),
            self.fault or other.fault,
            self.fingerprint + other.fingerprint,
            summed(self.parts, other.parts),
            self.left_out | other.left_out,
            self.improper | other.improper,
            _merged(self.codes, other.codes, operator.or_),
            _merged(self.scores, other.scores, operator.add),
            self.overruled + other.overruled,
            _merged(self.pairs, other.pairs, lambda ours, theirs: (ours + theirs)[: 5 * SAMPLED_PAIRS]),
        )


def summed(first: Totals, second: Totals) -> Totals:
    return _merged(first, second, operator.add)


def _merged(first: Mapping[K, V], second: Mapping[K, V], add: Callable[[V, V], V]) -> dict[K, V]:
    return {
        **first,
        **{key: add(first[key], value) if key in first else value for key, value in second.items()},
    }


def survey_chunk(reading: Reading, chunk: Chunk) -> tuple[Survey, Parsed]:
    parsed, remarks = parse(chunk, reading)
    roles = reading.roles
    count = parsed.numbers[roles.count] if roles.count else None
    outcomes = {roles.truth, *(name for model in roles.models for name in (model.score, model.prediction))}
    numeric = [name for name in parsed.numbers if name in outcomes and parsed.rows]
    models = roles.models if parsed.rows else ()
    survey = Survey(
        lines=chunk.height,
        rows=parsed.rows if count is None else int(count.sum()),
        dropped=+remarks.dropped,
        labels={name: coded.totals(count) for name, coded in parsed.labels.items()},
        extremes={name: _extremes(chunk, parsed, remarks, name) for name in numeric},
        classes={source: frozenset(shares.classes) for source, shares in parsed.shares.items()},
        categories={
            name: cells.totals(count) for name, cells in parsed.slices.items() if isinstance(cells, Coded)
        },
        spreads={
            name: histogram(cells, count)
            for name, cells in parsed.slices.items()
            if not isinstance(cells, Coded)
        },
        misfits=remarks.misfits,
        clues=remarks.clues,
        fault=next(iter(remarks.faults), None),
        parts=parsed.parts.totals(count) if parsed.parts else {},
        left_out=frozenset(parsed.left_out),
        improper=frozenset(remarks.improper),
        codes=remarks.codes,
        scores=dict(
            pair for m in models for pair in scores_by_outcome(m, parsed, roles.truth, count).items()
        ),
        overruled=sum((overruled(model, parsed, count) for model in models), Counter()),
        pairs={
            name: sampled_pairs(parsed.labels[roles.truth], coded)
            for name, coded in parsed.labels.items()
            if name != roles.truth and roles.truth in parsed.labels
        },
    )
    return survey if survey.overflowing else survey + Survey(fingerprint=fingerprint(parsed, roles)), parsed


def _extremes(chunk: Chunk, parsed: Parsed, remarks: Remarks, name: str) -> ExtremeCells:
    values = parsed.numbers[name]
    ends = np.array([values.argmin(), values.argmax()])
    rows = ends if remarks.usable is None else np.flatnonzero(remarks.usable)[ends]
    low, high = values[ends].tolist()
    lowest, highest = (chunk.columns[name].cell(row) for row in rows.tolist())
    fractions = len(values) if 0 < low <= high < 1 else _fractions(values)
    outliers = _outliers(values) if low < -ROUNDING or high > 1 + ROUNDING else frozenset()
    return ExtremeCells(low, high, lowest, highest, len(values), fractions, outliers)


def _fractions(values: Floats) -> int:
    return int(np.count_nonzero((values > 0) & (values < 1)))


def _outliers(values: Floats) -> frozenset[float]:
    """Among margins and quantities, the first rows already show that there are many."""
    for part in (values[:256], values):
        found = np.unique(part[(part < -ROUNDING) | (part > 1 + ROUNDING)])[: FEW_OUTLIERS + 1]
        if len(found) > FEW_OUTLIERS:
            break
    return frozenset(found.tolist())
