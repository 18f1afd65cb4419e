"""Doubts about what a table's rows are, and whether they are all there."""

import csv
import math
import re
import shlex
from collections.abc import Iterator, Sequence
from contextlib import suppress

import numpy as np
import polars as pl

from reportgen.errors import InputError, listed
from reportgen.loading import limits
from reportgen.loading.cells.labels import key
from reportgen.loading.cells.numbers import read_numbers
from reportgen.loading.columns.layouts import INDEXED_LABELS, PREDICTIONS, resampling_of
from reportgen.loading.doubts.surveyed import Surveyed
from reportgen.loading.names import folded, loose, unused_names
from reportgen.loading.plan.confidence import could_be_confidence
from reportgen.loading.shaping.keys import LIKE_AN_ID
from reportgen.loading.sources.delimited import SPACES, Delimited, single_spaced
from reportgen.loading.sources.files import Partition
from reportgen.loading.sources.joining import Unpredicted
from reportgen.loading.sources.table import Column, Origin, as_text
from reportgen.records.source import Doubt

_SEARCHED_ROWS = 2_000_000
_LONGEST_CELL = 100
_LONGEST_SUMMARY = 20_000
_LONGEST_UNNAMED_SUMMARY = 2_000
_COUNT = re.compile(
    r"n|num|number|cnt|counts?|freq|frequency|total|size|rows|cases|len|f0|件数|度数|anzahl"
    r"|(n|num|numberof)(rows|cases|obs|samples|records)|(row|case|record|sample)count|count(star|1)"
)
_COUNT_OF = re.compile(r"(n|num|number_of|count_of)_\w+|\w+_count")


def _texts(data: Surveyed, names: Sequence[str], most: int) -> pl.DataFrame:
    """These columns' first rows."""
    frames, rows = [], 0
    tables = (table for table in data.input.engine.tables if not isinstance(table, Unpredicted))
    with suppress(InputError):  # an unused column need not be in every file, or readable
        for chunk in (c for table in tables for c in table.chunks(names, min(most, limits.BATCH_ROWS))):
            single = (name for name in names if not chunk.columns[name].cells.dtype.is_nested())
            frames.append(
                pl.DataFrame({name: _abridged(as_text(chunk.columns[name].cells)) for name in single})
            )
            if (rows := rows + chunk.height) >= most:
                break
    return pl.concat(frames, how="diagonal") if frames else pl.DataFrame()


def _abridged(cells: pl.Series) -> pl.Series:
    """A long cell becomes its hash, which tells it from the others as well."""
    long = (cells.str.len_bytes() > _LONGEST_CELL).fill_null(False)
    # Adding text makes a copy, without which the long cells' memory would stay in use.
    return ("#" + cells.hash().cast(pl.String)).zip_with(long, cells) + "" if long.any() else cells


def _unused(data: Surveyed) -> list[str]:
    header, used = data.input.engine.tables[0].header, {*data.roles.names, *data.options.id}
    return unused_names(header, used)


def refuse_candidates(data: Surveyed) -> None:
    """An export of tuning holds every candidate."""
    known = resampling_of(data.input.engine.tables[0].header)
    if known is None:
        return
    case = [*filter(None, [known.row]), *known.folds]
    rows = _texts(data, [*case, *known.candidates], _SEARCHED_ROWS)
    if rows.is_empty():
        return
    varying = [name for name in known.candidates if rows[name].n_unique() > 1]
    if not data.options.models_by and (rows.select(case).is_duplicated().any() if known.row else varying):
        skipped = {*case, *data.input.bulky(_unused(data))}
        others = _texts(data, [name for name in _unused(data) if name not in skipped], _SEARCHED_ROWS // 10)
        varying = varying or [cells.name for cells in others if 1 < cells.n_unique() <= len(cells) / 2]
        if varying:
            raise InputError(
                f"{data.input.name} holds several tuning candidates, told apart by {listed(varying)}, and "
                f"together they are no model. Compare them with --models-by {shlex.quote(varying[-1])}, "
                f"or pick one with --where {shlex.quote(varying[-1] + '=VALUE')}.",
                "models_by",
                "where",
            )


def in_opening(data: Surveyed) -> Sequence[Doubt]:
    return data.roles.doubts


def counts(data: Surveyed) -> Iterator[Doubt]:
    """Each combination of the other columns occurs once, beside a whole number: a summary, not cases."""
    roles, lines, unused = data.roles, data.survey.lines, _unused(data)
    if roles.count or not 2 <= lines <= _LONGEST_SUMMARY or len(unused) > 12:
        return
    only_labels = set(roles.names) - set(roles.slices) <= set(data.survey.labels)
    full_grid = only_labels and 4 <= lines == math.prod(len(data.labels(name)) for name in data.survey.labels)
    counted = [name for name in unused if _COUNT.fullmatch(loose(name))]
    others = [
        name for name in unused if not LIKE_AN_ID.search(loose(name)) and lines <= _LONGEST_UNNAMED_SUMMARY
    ]
    if not (candidates := counted or others) or data.input.bulky(unused):
        return
    rows = _texts(data, [*roles.names, *unused], lines)
    # Shares and other figures beside the counts do not tell the rows apart.
    rows = rows.select(own.name for own in rows if own.name in roles.names or not _has_fractions(own))
    for name in (name for name in candidates if name in rows.columns):
        keys = rows.drop(name)
        sizes = [column.n_unique() for column in keys]
        filled = lines / math.prod(sizes) if sizes and max(sizes) <= 0.75 * lines else 0
        just_labels = only_labels and set(keys.columns) <= set(roles.names)
        # Without a name to go by, the rows must fill a grid as cases hardly ever would.
        crowded = (just_labels and full_grid) or (filled >= 0.7 and lines >= limits.TELLING_ROWS)
        is_summary = (just_labels or filled >= 0.25) if counted else crowded
        says_so = bool(counted or _COUNT_OF.fullmatch(folded(name)))
        if is_summary and not keys.is_duplicated().any() and _could_be_counts(rows[name], says_so):
            yield data.doubt("counts", "count", name)
            return


def _numbers(cells: pl.Series) -> np.ndarray:
    return read_numbers(Column(cells, Origin("", range(len(cells))))).values


def _has_fractions(cells: pl.Series) -> bool:
    values = _numbers(cells)
    return bool((values > np.floor(values)).any())


def _could_be_counts(cells: pl.Series, has_name: bool) -> bool:
    """Without a name to go by, they must be larger, and differ more than row numbers do."""
    values = _numbers(cells)
    whole = bool(((values >= 0) & (values == np.floor(values))).all())
    return whole and values.max() > (1 if has_name else max(20, values.min() + 2 * len(values)))


def unindexed_truth(data: Surveyed) -> Iterator[Doubt]:
    """--truth names Spark's label, though the model was trained on the codes beside it."""
    indexed = [name for name in _unused(data) if loose(name) in map(loose, INDEXED_LABELS)]
    tied = data.options.class_names or data.options.map_prediction
    if indexed and not tied and loose(data.roles.truth) == "label" and "prediction" in data.roles.predictions:
        pairs = _texts(data, [data.roles.truth, indexed[0]], limits.PREVIEW_ROWS).drop_nulls().unique()
        if pairs.width == 2 and any(key(label) != key(code) for label, code in pairs.rows()):
            yield data.doubt("unindexed_truth", "truth", data.roles.truth, value=indexed[0])


def unused_label(data: Surveyed) -> Iterator[Doubt]:
    """--score names what may be confidence in a predicted label, and no option names that label."""
    labels = [name for name in _unused(data) if loose(name) in PREDICTIONS]
    for model, column in data.guessed_scores:
        if not labels or model.prediction or not could_be_confidence(data.survey.extremes[column]):
            continue
        rows = _texts(data, [labels[0], column], _LONGEST_SUMMARY).drop_nulls()
        if rows.width < 2 or rows.height < limits.TELLING_ROWS or rows[labels[0]].n_unique() != 2:
            continue
        ours, theirs = (_numbers(part[column]) for part in rows.partition_by(labels[0]))
        if ours.max() > theirs.min() and theirs.max() > ours.min():  # so no threshold gives the labels
            yield data.doubt("unused_label", "prediction", column, model, labels[0])


def cut_off(data: Surveyed) -> Iterator[Doubt]:
    """The last line has no end, and is shorter than any line before it could explain."""
    for _, opened in data.input.opened:
        table = opened.table if isinstance(opened, Partition) else opened
        if isinstance(table, Delimited) and _is_cut(_last_rows(table)):
            yield Doubt(kind="cut_off", value=table.name.rpartition("/")[2])
            return


def _last_rows(table: Delimited) -> list[list[str]]:
    lines = table.text.unended_lines(table.first_line)
    if table.separator == SPACES:
        lines = [single_spaced(f"{line}\n".encode()).decode() for line in lines]
    return [next(csv.reader([line], delimiter=table.separator, skipinitialspace=True), []) for line in lines]


def _is_cut(rows: Sequence[Sequence[str]]) -> bool:
    before = [row for row in rows[:-1] if row]
    if len(before) < limits.TELLING_ROWS or not "".join(rows[-1]).strip():
        return False
    width = min(map(len, before))
    if len(rows[-1]) != width:
        return len(rows[-1]) < width and (len(rows[-1]) > 1 or _could_open_row(rows[-1][0], before))
    last, cells = rows[-1][-1].strip(), [row[width - 1].strip() for row in before]
    if last in cells or not last:
        return last not in cells
    if not re.fullmatch(r"[-+.,\deE]+", last):  # a label that is only the start of others
        return 4 * len(set(cells)) <= len(cells) and any(cell.startswith(last) for cell in cells)
    lengths = [len(cell.lstrip("-")) for cell in cells if any(map(str.isdigit, cell))]
    if not lengths or not last[-1].isdigit():
        return bool(lengths) and not any(cell.endswith(last[-1]) for cell in cells)
    marked = sum("." in cell or "," in cell for cell in cells) == len(lengths) >= 30
    lost_its_mark = marked and not re.search("[.,]", last) and last not in ("0", "1")
    # Rounded numbers lose their last zeros, so a few characters less is no sign in a few rows.
    leeway = 0 if len(lengths) >= 200 and len(set(lengths)) == 1 else 2
    return lost_its_mark or len(last.lstrip("-")) < min(lengths) - leeway


def _could_open_row(cell: str, rows: Sequence[Sequence[str]]) -> bool:
    """As opposed to a note under the table."""
    return len(cell) <= max(len(row[0]) for row in rows) + 1 and (
        " " not in cell or any(" " in row[0] for row in rows)
    )
