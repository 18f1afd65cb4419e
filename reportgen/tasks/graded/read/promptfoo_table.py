"""promptfoo's CSV becomes the records of its JSON.

A row is a test. After its variables, each provider and prompt has a column "[provider] prompt", followed by
Status, Score and more. Earlier versions have no Status, and start the cell with "[PASS] (1.00)".
"""

import itertools
import re
from collections.abc import Iterator, Sequence
from dataclasses import replace

from reportgen.errors import InputError
from reportgen.loading import limits
from reportgen.loading.sources.delimited import Delimited
from reportgen.loading.sources.frames import Frame
from reportgen.loading.sources.records import JsonObject
from reportgen.loading.sources.table import Column, InputTable, as_text

_HEADING = re.compile(r"\[(?P<provider>[^\n]*?)\]\s(?P<prompt>.*)", re.DOTALL)
_MARKED = re.compile(r"\s*\[(?P<status>PASS|FAIL|ERROR)\](?: \((?P<score>-?[\d.]+))?")
_REASONS = {"PASS": 0, "FAIL": 1, "ERROR": 2}
_METRIC = re.compile("(?i)metric: (.+)")


def table_records(table: InputTable) -> list[JsonObject]:
    """None of them if it is no such table."""
    header = table.header
    starts = [at for at, name in enumerate(header) if _HEADING.match(name)]
    if not starts or not isinstance(table, Delimited | Frame):
        return []
    numbers = tuple(map(str, range(len(header))))  # since its names repeat
    records: list[JsonObject] = []
    tests = itertools.count()
    for chunk in replace(table, header=numbers).chunks(numbers, limits.PREVIEW_ROWS):
        columns = [
            Column(own.cells.alias(name), own.origin)
            for name, own in zip(header, chunk.columns.values(), strict=True)
        ]
        if any(column.cells.dtype.is_nested() for column in columns):
            return []
        starts = starts if records else [at for at in starts if _is_prompt(at, header, columns[at])]
        if not starts:
            return []
        for row, cells in enumerate(zip(*(as_text(column.cells) for column in columns), strict=True)):
            given = {
                name: cell for name, cell in zip(header[: starts[0]], cells, strict=False) if name and cell
            }
            test = {"testIdx": next(tests), "description": given.pop("Description", None), "vars": given}
            records += (test | answer for answer in _answers(header, starts, cells, columns, row))
    return records


def _is_prompt(at: int, header: Sequence[str], column: Column) -> bool:
    first = as_text(column.cells).drop_nulls().head(1)
    return _has_status(at, header) or any(map(_MARKED.match, first))


def _has_status(at: int, header: Sequence[str]) -> bool:
    return [name.casefold() for name in header[at + 1 : at + 2]] == ["status"]


def _answers(
    header: Sequence[str],
    starts: Sequence[int],
    cells: Sequence[str | None],
    columns: Sequence[Column],
    row: int,
) -> Iterator[JsonObject]:
    for number, (start, end) in enumerate(itertools.pairwise([*starts, len(header)])):
        own = dict(zip(header[start:end], cells[start:end], strict=True))
        metrics = {found[1]: cell for name, cell in own.items() if (found := _METRIC.fullmatch(name))}
        own = {name.casefold(): cell for name, cell in own.items()}
        at = start + _has_status(start, header)
        if not (text := (cells[at] or "").strip()):  # this prompt was not given this test
            continue
        marked, heading = (
            _MARKED.match(text if at == start else f"[{text.upper()}]"),
            _HEADING.match(header[start]),
        )
        if marked is None:
            raise InputError(columns[at].cell(row).fault("is not PASS, FAIL or ERROR, as promptfoo writes."))
        assert heading is not None
        yield {
            "promptIdx": number,
            "provider": {"id": heading["provider"]},
            "prompt": {"label": heading["prompt"]},
            "success": marked["status"] == "PASS",
            "failureReason": _REASONS[marked["status"]],
            "score": own.get("score") or marked["score"],
            "namedScores": metrics,
        }
