"""What must be known about all the rows before any is counted. Surveys add, so batches can be taken apart."""

import operator
from collections import Counter
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from typing import TypeVar

import numpy as np

from reportgen.loading import limits
from reportgen.loading.bands import Histogram, histogram
from reportgen.loading.coding import Coded
from reportgen.loading.decimal_marks import Where
from reportgen.loading.fingerprints import Fingerprint, fingerprint
from reportgen.loading.numbers import Sign
from reportgen.loading.parsing import Notes, Parsed, Reading, parse
from reportgen.loading.roles import Probabilities
from reportgen.loading.tables.table import Cell, Chunk
from reportgen.result.source import DropReason

K = TypeVar("K")
V = TypeVar("V")

Totals = dict[str, float]
"""Usable rows by value. A value that only unusable rows have is there with 0."""


@dataclass(frozen=True)
class Extremes:
    low: float
    high: float
    lowest: Cell
    highest: Cell

    def __add__(self, other: "Extremes") -> "Extremes":
        lower = min(self, other, key=lambda extremes: extremes.low)
        higher = max(self, other, key=lambda extremes: extremes.high)
        return Extremes(lower.low, higher.high, lower.lowest, higher.highest)


@dataclass(frozen=True)
class Survey:
    lines: int = 0
    """Rows read, used or not, whatever their count."""
    rows: int = 0
    dropped: Counter[DropReason] = field(default_factory=Counter)
    labels: dict[str, Totals] = field(default_factory=dict)
    extremes: dict[str, Extremes] = field(default_factory=dict)
    classes: dict[Probabilities, frozenset[str]] = field(default_factory=dict)
    categories: dict[str, Totals] = field(default_factory=dict)
    spreads: dict[str, Histogram] = field(default_factory=dict)
    strays: dict[str, Totals] = field(default_factory=dict)
    signs: dict[Where, dict[Sign, Cell]] = field(default_factory=dict)
    fault: str | None = None
    fingerprint: Fingerprint = field(default_factory=Fingerprint)

    @property
    def overflowing(self) -> bool:
        """A column has more distinct values than is allowed, so there is no use in reading on."""
        return any(len(totals) > limits.SPELLINGS for totals in self.labels.values()) or any(
            len(totals) > limits.SLICE_VALUES for totals in self.categories.values()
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
                self.strays, other.strays, lambda ours, theirs: ours if len(ours) > 100 else ours | theirs
            ),
            _merged(self.signs, other.signs, lambda ours, theirs: theirs | ours),
            self.fault or other.fault,
            self.fingerprint + other.fingerprint,
        )


def summed(first: Totals, second: Totals) -> Totals:
    return _merged(first, second, operator.add)


def _merged(first: Mapping[K, V], second: Mapping[K, V], add: Callable[[V, V], V]) -> dict[K, V]:
    return {
        **first,
        **{key: add(first[key], value) if key in first else value for key, value in second.items()},
    }


def survey_chunk(reading: Reading, chunk: Chunk) -> tuple[Survey, Parsed]:
    parsed, notes = parse(chunk, reading)
    roles = reading.roles
    count = parsed.numbers[roles.count] if roles.count else None
    outputs = {name for model in roles.models for name in (model.score, model.prediction)}
    scores = [] if roles.truth in reading.numeric else [name for name in parsed.numbers if name in outputs]
    survey = Survey(
        lines=chunk.height,
        rows=parsed.rows if count is None else int(count.sum()),
        dropped=+notes.dropped,
        labels={name: coded.totals(count) for name, coded in parsed.labels.items()},
        extremes={name: _extremes(chunk, parsed, notes, name) for name in scores if parsed.rows},
        classes={source: frozenset(shares.classes) for source, shares in parsed.shares.items()},
        categories={
            name: cells.totals(count) for name, cells in parsed.slices.items() if isinstance(cells, Coded)
        },
        spreads={
            name: histogram(cells, count)
            for name, cells in parsed.slices.items()
            if not isinstance(cells, Coded)
        },
        strays=notes.strays,
        signs=notes.signs,
        fault=next(iter(notes.faults), None),
    )
    return survey if survey.overflowing else survey + Survey(fingerprint=fingerprint(parsed, roles)), parsed


def _extremes(chunk: Chunk, parsed: Parsed, notes: Notes, name: str) -> Extremes:
    values = parsed.numbers[name]
    ends = np.array([values.argmin(), values.argmax()])
    rows = ends if notes.usable is None else np.flatnonzero(notes.usable)[ends]
    low, high = values[ends].tolist()
    return Extremes(low, high, *(chunk.columns[name].cell(row) for row in rows.tolist()))
