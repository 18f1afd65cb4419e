"""The summary that lm-evaluation-harness writes for each run, which says which way each metric points.

It is MODEL/results_TIME.json or, with `--output_path x/old.json`, x/old_TIME.json. The run's logs lie
beside it, and have the same TIME.
"""

import re
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any

from reportgen.errors import InputError, listed, named
from reportgen.loading.sources.files import File
from reportgen.loading.sources.paths import value_at
from reportgen.loading.sources.records import check_size, parsed
from reportgen.records.measures import Direction

_TIME = r"(?P<time>\d{4}-\d\d-\d\dT[-\d.]+?)"
SAMPLES = re.compile(rf"samples_(?P<task>.+)_{_TIME}\.jsonl(\.gz)?")
_SUMMARY = re.compile(rf"(?P<name>.+)_{_TIME}\.json")
LOG_LIKELIHOOD = "perplexity"
"""Under this name a row holds its log-likelihood, which is higher where the perplexity is lower."""
_MAY_POINT_DOWN = re.compile(r"stereotyp|bias|toxic|error|loss|_diff$|preferred|^[wct]er$")


def without_summaries(files: list[File]) -> list[File]:
    """They hold no rows. One that is given without its run's logs stands for them."""
    times = {found["time"] for file in files if (found := SAMPLES.fullmatch(Path(file.location).name))}
    kept = []
    for file in files:
        path = Path(file.location)
        found = _SUMMARY.fullmatch(path.name)
        if not found:
            kept.append(file)
        elif found["time"] not in times:
            logs = sorted(path.parent.glob(f"samples_*_{found['time']}.jsonl*"))
            kept += [replace(file, location=str(log), name=log.name, link=None) for log in logs]
            if not logs and not times:
                kept.append(file)
    return kept


def summary_of(folder: Path, time: str) -> Path | None:
    return next(iter(sorted(folder.glob(f"*_{time}.json"))), None) if time else None


def run_name(summary: Path | None) -> str | None:
    """What --output_path called it."""
    found = _SUMMARY.fullmatch(summary.name) if summary else None
    return found["name"] if found and found["name"] != "results" else None


def direction(
    metrics: Sequence[str], runs: Sequence[tuple[Path | None, str]], given: Direction | None
) -> Direction:
    """`runs` are the summaries, each with a task. Lower perplexity is a higher log-likelihood."""
    if set(metrics) == {LOG_LIKELIHOOD}:
        return "higher"
    if given:
        return given
    stated = {summary: _higher_is_better(summary) for summary in {summary for summary, _ in runs} if summary}
    upwards = set()
    for metric in metrics:
        values = (value_at(stated[summary], f"{task}.{metric}") for summary, task in runs if summary)
        said = {value for value in values if isinstance(value, bool)}
        if metric != LOG_LIKELIHOOD and not said and _MAY_POINT_DOWN.search(metric):
            raise InputError(
                f"No summary beside these logs says which way {named(metric)} points. Add --better lower or "
                "--better higher.",
                "better",
            )
        upwards |= said if said and metric != LOG_LIKELIHOOD else {True}
    if len(upwards) > 1:
        raise InputError(
            f"In these logs {listed(metrics)} do not all point one way. Choose one metric with --grade, "
            "or one task with --where task=NAME.",
            "grade",
            "where",
        )
    return "higher" if upwards.pop() else "lower"


def _higher_is_better(summary: Path) -> Any:
    try:
        check_size(summary.name, summary.stat().st_size)
        return value_at(parsed(summary.read_bytes(), 1, summary.name), "higher_is_better")
    except OSError as error:
        raise InputError(f"{summary.name} cannot be read: {error.strerror}.") from None
