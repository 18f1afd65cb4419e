"""What `reportgen history` does: print a row for each run and model, or forget a run."""

import csv
import io
import json
import shutil
import sys
from collections.abc import Sequence
from itertools import groupby
from pathlib import Path
from typing import Any

from reportgen.characters import printable
from reportgen.cli.messages import say, show_warnings
from reportgen.errors import InputError, suggestion
from reportgen.nightly.history import Entry, History
from reportgen.options.dates import today
from reportgen.options.file import read_config
from reportgen.options.validation import parse_options
from reportgen.records.measures import Metric


def past_runs(config: Path, out: Path | None, only: Sequence[str], last: int | None) -> list[Entry]:
    """Everything in the output folder, even of evaluations that the config has since dropped."""
    history, names = _opened(config, out, only)
    return [entry for name in names for entry in history.entries(name, last)]


def forget(config: Path, out: Path | None, only: Sequence[str], text: str) -> None:
    """The index is written again: from the config if there is one, and else from the folder alone."""
    from reportgen.runner.forgetting import forget_runs
    from reportgen.runner.index import language_of_index, write_index, write_index_of

    try:
        date = parse_options({"as_of": text}).as_of or today()
    except InputError:
        raise InputError(f"--forget cannot be {text!r}. Give the run's date, as in 2026-01-31.") from None
    history, names = _opened(config, out, only)
    for line in forget_runs(history, names, date):
        say(line)
    if out or config.is_dir():
        _, notices = write_index_of(history.out, history.names(), today(), language_of_index(history.out))
    else:
        _, notices = write_index(read_config(config))
    show_warnings(notices)


def _opened(config: Path, out: Path | None, only: Sequence[str]) -> tuple[History, list[str]]:
    history = History(out or (config if config.is_dir() else read_config(config).out))
    if not history.path.exists():
        raise InputError(f"There is no history in {history.out}. 'reportgen run' starts one.")
    names = history.names()
    for name in set(only) - set(names):
        raise InputError(f"The history has no evaluation {name!r}. {suggestion(name, names)}")
    return history, list(dict.fromkeys(only or names))


def as_json(entries: Sequence[Entry]) -> str:
    runs = [
        {"name": entry.name, "date": entry.date.isoformat(), "status": _status(entry), "error": entry.error}
        | (entry.run.model_dump(mode="json", exclude={"profiles"}) if entry.run else {})
        for entry in entries
    ]
    return json.dumps(runs, indent=2)


def as_csv(entries: Sequence[Entry]) -> str:
    rows = [row for entry in entries for row in _csv_rows(entry)]
    first = (
        "name",
        "date",
        "status",
        "model",
        "rows",
        "findings",
        "failed_gates",
        "error",
        "first_date",
        "last_date",
    )
    text = io.StringIO()
    writer = csv.DictWriter(
        text, dict.fromkeys([*first, *(key for row in rows for key in row)]), lineterminator="\n"
    )
    writer.writeheader()
    writer.writerows({key: _as_text(value) for key, value in row.items()} for row in rows)
    return text.getvalue()


def as_table(entries: Sequence[Entry]) -> str:
    from rich import box
    from rich.console import Console
    from rich.table import Column, Table
    from rich.text import Text

    text = io.StringIO()
    console = Console(
        file=text,
        color_system=None,
        width=shutil.get_terminal_size().columns if sys.stdout.isatty() else 1000,
    )
    for name, group in groupby(entries, lambda entry: entry.name):
        nights = list(group)
        models = [model for entry in nights if entry.run for model in entry.run.models]
        metrics = models[-1].headline if models else []
        table = Table(
            *(Column(heading, overflow="fold") for heading in ("date", "status", "model")),
            *(Column(heading, justify="right", overflow="fold") for heading in ("rows", *metrics)),
            Column("findings", overflow="fold"),
            box=box.SIMPLE_HEAD,
            show_edge=False,
            pad_edge=False,
            collapse_padding=True,
        )
        for entry in nights:
            for cells in _table_rows(entry, metrics):
                table.add_row(*(Text(printable(cell)) for cell in cells))
        console.print(Text(printable(name)), table, "")
    return "\n".join(line.rstrip() for line in text.getvalue().splitlines())


def _status(entry: Entry) -> str:
    if entry.error or entry.run is None:
        return "failed"
    if entry.run.failed_gates:
        return "gate_failed"
    return "done" if entry.delivered is None else "undelivered"


def _csv_rows(entry: Entry) -> list[dict[str, Any]]:
    row: dict[str, Any] = {
        "name": entry.name,
        "date": entry.date,
        "status": _status(entry),
        "error": entry.error,
    }
    if (run := entry.run) is None:
        return [row]
    row |= {"rows": run.rows, "findings": " ".join(run.findings), "failed_gates": "; ".join(run.failed_gates)}
    if run.period:
        row |= {"first_date": run.period.first, "last_date": run.period.last}
    return [
        row
        | {"model": model.name}
        | {
            name + suffix: number
            for name, metric in model.metrics.items()
            for suffix, number in metric.by_suffix.items()
        }
        for model in run.models
    ]


def _as_text(value: Any) -> Any:
    """A spreadsheet would run text that starts like a formula."""
    if not isinstance(value, str):
        return value
    return ("'" if value.lstrip().startswith(("=", "+", "-", "@")) else "") + printable(value)


def _table_rows(entry: Entry, metrics: Sequence[str]) -> list[list[str]]:
    start = [entry.date.isoformat(), _status(entry)]
    if (run := entry.run) is None:
        return [[*start, "", "", *([""] * len(metrics)), entry.error or ""]]
    rows = [
        ["", "", model.name, "", *(_number(model.metrics.get(name)) for name in metrics), ""]
        for model in run.models
    ]
    rows[0][:2], rows[0][3], rows[0][-1] = start, f"{run.rows:,}", entry.error or " ".join(run.findings)
    return rows


def _number(metric: Metric | None) -> str:
    if metric is None or metric.value is None:
        return "undefined" if metric else ""
    if abs(metric.value) >= 1000:
        return f"{metric.value:,.0f}"
    short = f"{metric.value:#.4g}"
    return f"{metric.value:.10g}" if float(short) == 1 != metric.value else short
