"""Raw cells become codes and numbers, and unusable rows are left out and counted. A pure function."""

import operator
import re
from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import reduce
from typing import Any

import numpy as np
from numpy.typing import NDArray

from reportgen.errors import InputError, named
from reportgen.loading import limits
from reportgen.loading.cells.coding import Coded, encode, hashed
from reportgen.loading.cells.decimal_marks import Where
from reportgen.loading.cells.label_sets import label_sets
from reportgen.loading.cells.labels import key, mapped, mapped_classes
from reportgen.loading.cells.marks import as_marks
from reportgen.loading.cells.numbers import NOT_AVAILABLE, MarkClue, Numbers, plain_fractions, read_numbers
from reportgen.loading.cells.probabilities import Shares, unpack
from reportgen.loading.columns.roles import Model, Probabilities, Roles
from reportgen.loading.sources.joining import shown
from reportgen.loading.sources.table import Chunk, Selection, SourceCell, as_text
from reportgen.loading.survey.unreadable import no_number
from reportgen.records.source import DropReason
from reportgen.tallies.rows import Feature, Floats, Indexes, LeftOut, Mask
from reportgen.tallies.sketch import Hashes

ROUNDING = 1e-6
"""How far outside 0..1 arithmetic may have pushed a probability."""
_LARGEST = 1e150
"""Squares of larger numbers overflow."""


@dataclass(frozen=True)
class Reading:
    """How cells are to be parsed. The survey revises it until the data agrees with it."""

    roles: Roles
    missing: tuple[str, ...] = ()
    numeric: frozenset[str] = frozenset()
    """The truth and prediction columns that hold numbers, not labels."""
    text_labels: frozenset[str] = frozenset()
    """The columns of text labels, in which NA is a label."""
    banded: frozenset[str] = frozenset()
    """The slice columns that hold many numbers."""
    unbanded: frozenset[str] = frozenset()
    """Those that seemed to at first."""
    commas: frozenset[Where] = frozenset()
    holdout: tuple[str, ...] = ()
    mapping: Mapping[str, str] = field(default_factory=dict)
    """What the models' codes mean, by their keys."""
    logits: frozenset[Probabilities] = frozenset()

    def missing_in(self, name: str) -> Sequence[str]:
        """Where both files call their column target, target=0.5 is a draw in the truth, and still a score."""
        if name == self.roles.truth or self.roles.original(name) != shown(self.roles.truth):
            return self.missing
        return [text for text in self.missing if not re.search(r"=\s*0?\.\d+$", text)]

    def holds_out(self, part: str) -> bool:
        """Whether this value of the split column leads the report."""
        return key(part) in map(key, self.holdout) if self.holdout else key(part) not in ("train", "training")


@dataclass(frozen=True)
class Parsed:
    """A chunk's usable rows, by column."""

    rows: int
    labels: dict[str, Coded]
    numbers: dict[str, Floats]
    shares: dict[Probabilities, Shares]
    """Also the columns that hold sets of labels."""
    slices: dict[str, Coded | Floats]
    keys: dict[str, Hashes]
    parts: Coded | None
    """The split column."""
    left_out: dict[LeftOut, "Parsed"] = field(default_factory=dict)
    """The held-out rows that lack only a truth, or only a prediction."""
    derived: Mapping[str, NDArray[Any]] = field(default_factory=dict)
    """By role, further columns that were worked out from all the rows."""
    features: Mapping[str, Feature] = field(default_factory=dict)
    taken: Indexes | None = None
    """Which rows of the chunk these are. None for all of them."""

    @property
    def positions(self) -> Indexes:
        return np.arange(self.rows) if self.taken is None else self.taken

    def carrying(self, features: Mapping[str, Feature]) -> "Parsed":
        """With more of the chunk's columns, also for the rows that were set aside."""
        left_out = {kind: aside.carrying(features) for kind, aside in self.left_out.items()}
        return replace(self, features=self._own(features), left_out=left_out)

    def deriving(self, columns: Mapping[str, NDArray[Any]]) -> "Parsed":
        """The same for columns that were worked out for all of the chunk's rows."""
        left_out = {kind: aside.deriving(columns) for kind, aside in self.left_out.items()}
        return replace(self, derived={**self.derived, **self._own(columns)}, left_out=left_out)

    def _own(self, columns: Mapping[str, Any]) -> Mapping[str, Any]:
        return columns if self.taken is None else {name: own[self.taken] for name, own in columns.items()}

    @property
    def size(self) -> int:
        columns = [*self.labels.values(), *self.numbers.values(), *self.slices.values(), *self.keys.values()]
        plain = sum(column.codes.nbytes if isinstance(column, Coded) else column.nbytes for column in columns)
        return (
            plain
            + sum(s.matrix.nbytes for s in self.shares.values())
            + sum(p.size for p in self.left_out.values())
        )

    def held_out(self, reading: Reading) -> Mask | None:
        """None without a split."""
        return self.parts.through([*map(reading.holds_out, self.parts.values)]) == 1 if self.parts else None

    def take(self, rows: Selection) -> "Parsed":
        return Parsed(
            int(rows.sum()) if rows.dtype == bool else len(rows),
            {name: coded.take(rows) for name, coded in self.labels.items()},
            {name: values[rows] for name, values in self.numbers.items()},
            {name: shares.take(rows) for name, shares in self.shares.items()},
            {
                name: cells.take(rows) if isinstance(cells, Coded) else cells[rows]
                for name, cells in self.slices.items()
            },
            {name: hashes[rows] for name, hashes in self.keys.items()},
            self.parts and self.parts.take(rows),
            derived={role: values[rows] for role, values in self.derived.items()},
            features={name: column[rows] for name, column in self.features.items()},
            taken=self.positions[rows].astype(np.int32),
        )


@dataclass
class Remarks:
    """What parsing noticed on the way, for the survey."""

    usable: Mask | None = None
    dropped: Counter[DropReason] = field(default_factory=Counter)
    clues: dict[Where, dict[MarkClue, SourceCell]] = field(default_factory=dict)
    misfits: dict[str, dict[str, float]] = field(default_factory=dict)
    """The cells of a banded slice column that are no plain numbers."""
    faults: list[InputError] = field(default_factory=list)
    """Held back, because they may vanish once the reading is revised."""
    improper: set[Probabilities] = field(default_factory=set)
    codes: dict[str, frozenset[str]] = field(default_factory=dict)
    """The keys of each model's labels before they were mapped."""


def parse(chunk: Chunk, reading: Reading) -> tuple[Parsed, Remarks]:
    roles, remarks = reading.roles, Remarks()
    outcomes = [] if roles.label_sets else [*filter(None, [roles.truth]), *roles.predictions]
    sets = {
        Probabilities(name): label_sets(chunk.columns[name], reading.missing_in(name))
        for name in roles.set_columns
    }
    scores = [model.score for model in roles.models if model.score]
    numeric = (
        [name for name in outcomes if name in reading.numeric]
        + scores
        + [*filter(None, (roles.count, roles.weight))]
        + [each.column for each in roles.further if each.kind != "key"]
        + [name for model in roles.models for name in model.bounds]
    )
    parsed = Parsed(
        chunk.height,
        {name: _labels(chunk, name, reading, remarks) for name in outcomes if name not in reading.numeric},
        {name: _numbers(chunk, name, reading, remarks) for name in numeric},
        sets
        | {
            own: _shares(chunk, own, reading, remarks)
            for model in roles.models
            if (own := model.probabilities)
        },
        {name: _slice(chunk, name, reading, remarks) for name in roles.slices},
        {each.column: hashed(chunk.columns[each.column]) for each in roles.further if each.kind == "key"},
        encode(chunk.columns[roles.split]) if roles.split else None,
        derived=chunk.derived,
    )
    _check_amounts(chunk, parsed, roles, remarks)
    left_out = _account(chunk, parsed, reading, remarks)
    for name, hashes in parsed.keys.items():
        blank = hashes == 0 if remarks.usable is None else (hashes == 0) & remarks.usable
        chunk.columns[name].refuse(blank, "is empty, so its row belongs to no cluster. Give it an id.")
    if remarks.usable is None:
        return parsed, remarks
    aside = {kind: parsed.take(rows) for kind, rows in left_out.items() if rows.any()}
    return replace(parsed.take(remarks.usable), left_out=aside), remarks


def is_missing(label: str, text_labels: bool) -> bool:
    return not label or (not text_labels and label.casefold() in NOT_AVAILABLE)


def _labels(chunk: Chunk, name: str, reading: Reading, remarks: Remarks) -> Coded:
    coded = encode(chunk.columns[name], reading.missing_in(name))
    if not reading.mapping or name == reading.roles.truth:
        return coded
    remarks.codes[name] = frozenset(map(key, coded.values[: limits.SPELLINGS]))
    return Coded(coded.codes, mapped(coded.values, reading.mapping))


def _read(chunk: Chunk, name: str, reading: Reading, remarks: Remarks) -> Numbers:
    column = chunk.columns[name]
    if not reading.roles.truth and name in reading.roles.predictions:
        column = as_marks(column)
    where = Where(column.origin.file, column.origin.separator, name)
    numbers = read_numbers(column, reading.missing_in(name), where in reading.commas)
    if numbers.clues:
        remarks.clues[where] = numbers.clues
    return numbers


def _numbers(chunk: Chunk, name: str, reading: Reading, remarks: Remarks) -> Floats:
    column, numbers = chunk.columns[name], _read(chunk, name, reading, remarks)
    if numbers.unreadable is not None:
        raise no_number(column, numbers, name, reading.roles)
    values = numbers.values
    if not -_LARGEST < values.min() <= values.max() < _LARGEST:
        column.refuse(np.isinf(values), "is infinite; only finite numbers can be evaluated.")
        column.refuse(abs(values) >= _LARGEST, f"is too large; numbers must stay below {_LARGEST:g}.")
    return values


def _shares(chunk: Chunk, source: Probabilities, reading: Reading, remarks: Remarks) -> Shares:
    if source.columns is None:
        shares = unpack(chunk.columns[source.pattern])
        shares = replace(shares, classes=mapped_classes(shares.classes, reading.mapping))
    else:
        matrix = plain_fractions([chunk.columns[name].cells for name in source.names])
        if matrix is None:
            matrix = np.array([_numbers(chunk, name, reading, remarks) for name in source.names])
        shares = Shares(tuple(label for label, _ in source.columns), matrix.T)
    if shares.classes and source in reading.logits:
        return shares if reading.roles.label_sets else shares.softmax()
    if shares.classes and (faults := _improper(chunk, source, shares.matrix, reading.roles)):
        remarks.faults += faults
        remarks.improper.add(source)
    return shares


def _improper(chunk: Chunk, source: Probabilities, matrix: Floats, roles: Roles) -> list[InputError]:
    names, classes = source.names, matrix.shape[1]
    if not -ROUNDING <= matrix.min() <= matrix.max() <= 1 + ROUNDING:
        for row, index in np.argwhere((matrix < -ROUNDING) | (matrix > 1 + ROUNDING))[:1].tolist():
            cell = chunk.columns[names[index if source.columns else 0]].cell(row)
            complaint = (
                "is not within 0 and 1, as probabilities must be. For logits, add --score-kind margin."
            )
            return [InputError(cell.fault(complaint), "score_kind")]
    if classes == 1 or roles.label_sets:
        return []
    sums = matrix.sum(axis=1)
    # Each probability may have been rounded to two decimals.
    far = abs(sums - 1) > np.clip(0.005 * classes, 0.02, 0.1) + ROUNDING
    if not far.any():
        return []
    row = int(far.argmax())
    cell = chunk.columns[names[0]].cell(row)
    columns = named(*names[:6]) + (", ..." if len(names) > 6 else "")
    message = (
        f"{cell.file}, {cell.place}: the probabilities in {columns} sum to {sums[row]:.6g}, not 1. "
        "Check that --probabilities takes one column for every class, and no other."
    )
    return [InputError(message, "probabilities")]


def _slice(chunk: Chunk, name: str, reading: Reading, remarks: Remarks) -> Coded | Floats:
    column = chunk.columns[name]
    if name not in reading.banded:
        return encode(column, reading.missing, dates=True)
    numbers = _read(chunk, name, reading, remarks)
    misfit = (
        np.isinf(numbers.values)
        if numbers.unreadable is None
        else numbers.unreadable | np.isinf(numbers.values)
    )
    if not column.cells.dtype.is_numeric():
        misfit |= as_text(column.cells).str.contains(r"^\s*0\d").fill_null(False).to_numpy()
    if misfit.any():
        texts = as_text(column.cells.filter(misfit)).str.strip_chars().unique(maintain_order=True).head(100)
        remarks.misfits[name] = dict.fromkeys(texts, 1.0)
        return np.where(misfit, np.nan, numbers.values)
    return numbers.values


def _check_amounts(chunk: Chunk, parsed: Parsed, roles: Roles, remarks: Remarks) -> None:
    for name in (each.column for each in roles.further if each.kind == "cost"):
        chunk.columns[name].refuse(parsed.numbers[name] < 0, "is negative, and a cost cannot be.")
    if roles.weight:
        chunk.columns[roles.weight].refuse(
            parsed.numbers[roles.weight] < 0, "is negative, and a weight cannot be."
        )
    if roles.count:
        column, counts = chunk.columns[roles.count], parsed.numbers[roles.count]
        column.refuse(counts < 0, "is negative, and a count cannot be.")
        column.refuse(counts > 1e15, "is too large for a count.")
        for row in np.flatnonzero(counts > np.floor(counts))[:1].tolist():
            message = column.cell(row).fault("is not a whole number of rows. For weights, use --weight.")
            remarks.faults.append(InputError(message, "count", "weight"))


def _account(chunk: Chunk, parsed: Parsed, reading: Reading, remarks: Remarks) -> dict[LeftOut, Mask]:
    """A row is left out for the first reason that applies, and counts as the rows that it stands for.

    Training rows are not counted: the report does not rest on them.
    """
    roles = reading.roles
    amounts = [parsed.numbers[name] for name in (roles.count, roles.weight) if name]
    no_truth = _any(parsed, [chunk.unmatched, _absent(parsed, roles.truth, reading) if roles.truth else None])
    no_output = lacks_output(parsed, roles.models, reading)
    no_amount, zero = _any(parsed, map(np.isnan, amounts)), _any(parsed, (a == 0 for a in amounts))
    reasons: dict[DropReason, Mask | None] = {
        "no_prediction_for_id": np.ones(parsed.rows, bool) if chunk.unpredicted else None,
        "no_truth_for_id": chunk.unmatched,
        "missing_truth": no_truth,
        "missing_prediction": no_output,
        "missing_interval": _any(
            parsed, (np.isnan(parsed.numbers[n]) for m in roles.models for n in m.bounds)
        ),
        "missing_baseline": _any(
            parsed, (np.isnan(parsed.numbers[f.column]) for f in roles.further if f.role == "baseline")
        ),
        "missing_weight": no_amount,
        "zero_weight": zero,
    }
    dropping = {reason: rows for reason, rows in reasons.items() if rows is not None and rows.any()}
    if not dropping:
        return {}
    held_out, usable = parsed.held_out(reading), np.ones(parsed.rows, bool)
    counted = usable.copy() if held_out is None else held_out
    count = np.nan_to_num(parsed.numbers[roles.count], nan=1) if roles.count else np.ones(parsed.rows)
    for reason, rows in dropping.items():
        remarks.dropped[reason] += int(count[rows & usable & counted].sum())
        usable &= ~rows
    remarks.usable, counted = usable, counted & ~no_amount & ~zero
    return {"unlabelled": counted & no_truth & ~no_output, "unscored": counted & no_output & ~no_truth}


def lacks_output(parsed: Parsed, models: Sequence[Model], reading: Reading) -> Mask:
    """The rows for which any of these models has said nothing."""
    columns = [name for model in models for name in (model.score, model.prediction) if name]
    matrices = [parsed.shares[own] for model in models if (own := model.probabilities) and own.names]
    return _any(
        parsed,
        [_absent(parsed, name, reading) for name in columns]
        + [np.isnan(shares.matrix.sum(axis=1)) | (not shares.classes) for shares in matrices],
    )


def _any(parsed: Parsed, masks: Iterable[Mask | None]) -> Mask:
    return reduce(operator.or_, (mask for mask in masks if mask is not None), np.zeros(parsed.rows, bool))


def _absent(parsed: Parsed, name: str, reading: Reading) -> Mask | None:
    if name in reading.roles.set_columns:
        return np.isnan(parsed.shares[Probabilities(name)].matrix[:, 0])
    if name not in parsed.labels:
        return np.isnan(parsed.numbers[name])
    coded = parsed.labels[name]
    missing = np.array([is_missing(value, name in reading.text_labels) for value in coded.values])
    return missing[coded.codes] if missing.any() else None
