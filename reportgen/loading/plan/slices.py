"""How a slice column's values become a few slices: categories, bands of numbers, or periods."""

from collections import defaultdict
from collections.abc import Collection, Mapping
from dataclasses import dataclass, field

import numpy as np

from reportgen.errors import InputError, named
from reportgen.loading import limits
from reportgen.loading.cells.coding import Coded
from reportgen.loading.cells.dates import is_date, period_of, period_start, read_dates
from reportgen.loading.cells.faults import ValueFault
from reportgen.loading.cells.labels import canonical, in_order, key
from reportgen.loading.cells.numbers import NOT_AVAILABLE, numbers_in
from reportgen.loading.sources.joining import shown
from reportgen.loading.sources.table import AS_MISSING
from reportgen.loading.survey.bands import ValueCounts, band_edges, band_names
from reportgen.loading.survey.totals import Survey
from reportgen.records.slices import SliceKind
from reportgen.tallies.rows import SMALLEST_SLICE, Floats, Indexes, SlicePlan, SliceValue, special_slice

CATEGORIES = 12
"""Up to this many values are all slices. Of more, numbers become bands and the rare ones are folded."""
_WHOLE_CODES = 30
"""Up to this many whole numbers are taken for codes, whose order may mean nothing."""
MOST_SLICES = 300
_MISFITS = 3
"""With more kinds of text than this among its numbers or dates, a column is one of categories."""
_NO_DATE = (*NOT_AVAILABLE, "nat")


@dataclass(frozen=True)
class Slicer:
    plan: SlicePlan
    slices: dict[str, int] = field(default_factory=dict)
    edges: tuple[float, ...] = ()

    def indexes(self, cells: Coded | Floats) -> Indexes:
        if isinstance(cells, Coded):
            return cells.through([self.slices.get(value, 0) for value in cells.values])
        bands = np.zeros(len(cells), np.uint8)
        for edge in self.edges:
            bands += cells >= edge
        return np.where(np.isnan(cells), len(self.edges) + 1, bands.astype(np.intp))


def suits_bands(values: Collection[str]) -> bool:
    """Many numbers, and not codes such as 01234 or dates such as 20240131."""
    present = [value for value in values if value and value.casefold() not in NOT_AVAILABLE]
    if len(present) <= CATEGORIES:
        return False
    if np.isnan(numbers_in(present[: _MISFITS + 1])).all():
        return False
    numbers = numbers_in(present)
    misfits = [
        text
        for text, number in zip(present, numbers, strict=True)
        if not np.isfinite(number) or _is_code(text)
    ]
    numerals, distinct = set(present) - set(misfits), np.unique(numbers[np.isfinite(numbers)])
    return (
        not rules_out_bands(misfits)
        and len(distinct) > (_WHOLE_CODES if (distinct == distinct.round()).all() else CATEGORIES)
        and not all(map(is_date, numerals))
    )


def rules_out_bands(misfits: Collection[str]) -> bool:
    return len(misfits) > _MISFITS or any(map(_is_code, misfits))


def _is_code(text: str) -> bool:
    return text[:1] == "0" and text[1:2].isdigit()


def slicer(column: str, survey: Survey, date_order: str | None) -> Slicer:
    if column in survey.spreads:
        _refuse_misfits(column, survey.misfits.get(column, ()), "number")
        return _bands(column, survey.spreads[column])
    totals = {value: rows for value, rows in survey.categories[column].items() if rows}
    present = [value for value in totals if value and value.casefold() not in _NO_DATE]
    misfits: list[str] = []
    for value in present:
        if len(misfits) <= _MISFITS and not is_date(value):
            misfits.append(value)
    if len(misfits) <= _MISFITS and len(present) > 3 * len(misfits):
        _refuse_misfits(column, misfits, "date")
        return _periods(column, totals, present, date_order)
    return category_slicer(column, totals)


def check_slice_sizes(survey: Survey, file: str) -> None:
    for column, totals in survey.categories.items():
        if len(totals) > limits.SLICE_VALUES:
            raise InputError(
                f"{file}: --slice {named(shown(column))} has over {limits.SLICE_VALUES:,} different values, "
                "the limit. Is it an id?",
                "slice",
            )


def _refuse_misfits(column: str, misfits: Collection[str], kind: str) -> None:
    if misfits:
        remedy = f"Correct it or, if it means that there is none, add {AS_MISSING}."
        raise ValueFault(
            column, min(misfits), f"is not a {kind}, as the column's other cells are. {remedy}", "missing"
        )


def _bands(column: str, spread: ValueCounts) -> Slicer:
    edges = band_edges(spread)
    values = [SliceValue(name) for name in band_names(edges, spread.whole)]
    missing = [special_slice("missing", ())] if spread.missing else []
    return Slicer(SlicePlan(shown(column), "band", (*values, *missing)), edges=edges)


def _periods(column: str, totals: Mapping[str, float], present: Collection[str], order: str | None) -> Slicer:
    dates = read_dates(present, order, column)
    period = period_of(dates.values())
    names = {text: period_start(date, period).isoformat() for text, date in dates.items()}
    starts = sorted(set(names.values()))
    return _grouped(column, period, {text: names.get(text) for text in totals}, starts[-MOST_SLICES:])


def category_slicer(column: str, totals: Mapping[str, float]) -> Slicer:
    """Spellings that differ only in case are one slice, named by the commonest."""
    present = [value for value in totals if value and value.casefold() not in NOT_AVAILABLE]
    numeric = bool(present) and not np.isnan(numbers_in([canonical(value) for value in present])).any()
    keys = {text: key(text) for text in totals if text and not (numeric and text.casefold() in NOT_AVAILABLE)}
    pointed = numeric and not any(map(str.isdigit, keys)) and not all(map(str.isdigit, keys.values()))
    name_of: dict[str, str] = {}
    rows: dict[str, float] = defaultdict(float)
    for text in sorted(keys, key=lambda text: (-totals[text], text)):
        spelled = text if pointed else canonical(text)
        if text.isalpha():
            spelled = text.lower() if numeric else text
        rows[name_of.setdefault(keys[text], spelled)] += totals[text]
    commonest = sorted(rows, key=lambda name: (-rows[name], name))
    testable = sum(amount >= SMALLEST_SLICE for amount in rows.values())
    kept = commonest[: max(min(testable, MOST_SLICES), CATEGORIES - (len(commonest) > CATEGORIES))]
    return _grouped(
        column, "category", {text: name_of.get(keys.get(text, "")) for text in totals}, in_order(kept)
    )


def _grouped(column: str, kind: SliceKind, names: Mapping[str, str | None], kept: list[str]) -> Slicer:
    """`names` gives each text's slice, or None if it is missing. Slices that are not kept are folded."""
    folded = set(names.values()) - {*kept, None}
    values = [SliceValue(name) for name in kept]
    index: dict[str | None, int] = {name: at for at, name in enumerate(kept)}
    if folded:
        index |= dict.fromkeys(folded, len(values))
        values.append(special_slice("others", kept))
    if None in names.values():
        index[None] = len(values)
        values.append(special_slice("missing", kept))
    plan = SlicePlan(shown(column), kind, tuple(values), len(folded))
    return Slicer(plan, {text: index[name] for text, name in names.items()})
