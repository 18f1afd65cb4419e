"""Which files are a tool's logs, which of them count, and in what order."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import PurePath

from reportgen.loading.sources.files import File
from reportgen.loading.sources.records import JsonLines, JsonObject, Records
from reportgen.loading.sources.table import InputTable
from reportgen.tasks.graded.read.answers import field
from reportgen.tasks.graded.read.layouts import LOGS, Log
from reportgen.tasks.graded.read.promptfoo_table import table_records

_LISTS_OF_LOGS = ("logs.json", "eval-set.json", "listing.json")


@dataclass(frozen=True)
class Run:
    """One file."""

    name: str
    source: str
    log: Log
    about: JsonObject
    records: list[JsonObject]


def without_lists(files: list[File]) -> list[File]:
    """Inspect's eval sets keep these beside their logs."""
    rows = [file for file in files if not (file.gathered and PurePath(file.name).name in _LISTS_OF_LOGS)]
    has_sign = any(file.name.endswith((".eval", "eval-set.json")) for file in files)
    return rows if rows and has_sign else files


def runs_in(files: Sequence[File], tables: Sequence[InputTable]) -> list[Run]:
    """None of them unless all are one tool's."""
    runs: list[Run] = []
    for file, table in zip(files, tables, strict=True):
        about = table.about if isinstance(table, Records) else {}
        records = table.records() if isinstance(table, Records | JsonLines) else iter(table_records(table))
        first = next(records, {})
        fitting = (
            own
            for own in LOGS
            if all(field(own.completed(first, about), path) is not None for path in own.needs)
        )
        log = next(fitting, None)
        if log is None or (runs and runs[0].log is not log):
            return []
        kept = [record for record in (first, *records) if not log.cancelled(record)]
        runs.append(Run(table.name, file.source, log, about, kept))
    return _in_lasting_order(_last_attempts(runs))


def _last_attempts(runs: Sequence[Run]) -> list[Run]:
    """Without a run that stopped, if another attempt at it came later or finished."""

    def is_replaced(at: int, run: Run) -> bool:
        attempt = field(run.about, run.log.attempt)
        if not attempt or run.log.is_finished(run.about, 0):
            return False
        again = (
            (other_at, own)
            for other_at, own in enumerate(runs)
            if field(own.about, own.log.attempt) == attempt
        )
        return any(other_at > at or own.log.is_finished(own.about, 0) for other_at, own in again)

    return [run for at, run in enumerate(runs) if not is_replaced(at, run)]


def _in_lasting_order(runs: Sequence[Run]) -> list[Run]:
    """A folder's runs that were started together go by their models, so that the reference is not random."""
    groups = [(run.source, field(run.about, run.log.launch) or run.name) for run in runs]
    keys = [
        (groups.index(group), [str(field(run.about, path)) for path in (*run.log.model, *run.log.variants)])
        for group, run in zip(groups, runs, strict=True)
    ]
    return [runs[at] for at in sorted(range(len(runs)), key=keys.__getitem__)]
