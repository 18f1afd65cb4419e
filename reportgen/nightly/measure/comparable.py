"""Which earlier runs tonight may be set against, and which of their models stands for each of tonight's."""

import datetime
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from itertools import pairwise
from typing import TypeVar

from reportgen.nightly.nights import predecessor
from reportgen.nightly.record import Release
from reportgen.nightly.record.evidence import Change
from reportgen.nightly.run import Past, Run, RunModel
from reportgen.records.source import Period
from reportgen.result import ModelResult, Result

Nightly = TypeVar("Nightly")


@dataclass(frozen=True)
class Earlier:
    """One model on one earlier night."""

    run: Run
    model: RunModel
    since: datetime.date | None = None
    """If it was found degraded, and that has not been accepted: the date of the decline's first run."""
    bad: bool = False
    """It was part of a decline, though that may have shown only later."""


def counted_runs(result: Result, past: Past) -> list[Run]:
    """Those since the baseline's date."""
    since = past.baseline_since
    if since is None or since > result.date:
        return past.runs
    return [run for run in past.runs if run.covered.first >= since]


def judged_runs(result: Result, past: Past) -> list[Run]:
    """The counted runs that had a truth, less those that only repeat the one before or were not accepted.

    Stale data would pass for a night without noise. A run that could not be compared must not make the next
    one comparable: it counts only once `baseline_since` has put everything before it aside.
    """
    runs = [run for run in counted_runs(result, past) if run.rows]
    first = next((place for place, run in enumerate(runs) if "not_comparable" not in run.findings), len(runs))
    accepted = [run for run in runs[:first] if (run.task, run.positive) == (runs[0].task, runs[0].positive)]
    runs = accepted + [run for run in runs[first:] if "not_comparable" not in run.findings]
    return [run for before, run in zip([None, *runs], runs, strict=False) if not _repeats(run, before)]


def _repeats(run: Run, before: Run | None) -> bool:
    if before is None or run.fingerprint != before.fingerprint:
        return False
    return [model.metrics for model in run.models] == [model.metrics for model in before.models]


def counterpart(model: ModelResult, result: Result, run: Run) -> RunModel | None:
    if not (run.rows and run.asks_the_same(result)):
        return None
    records = {own.name: own for own in run.models}
    return records.get(predecessor(model.name, [own.name for own in result.models], list(records)) or "")


def lineage(model: ModelResult, result: Result, past: Past) -> list[Earlier]:
    """The model's earlier nights, oldest first."""
    pairs = [(run, own) for run in judged_runs(result, past) if (own := counterpart(model, result, run))]
    nights: list[Earlier] = []
    began = datetime.date.max
    for run, own in reversed(pairs):
        # A decline that began before every run that counts has been accepted, and its nights are good ones.
        since = own.degraded_since if own.degraded_since and own.degraded_since > pairs[0][0].date else None
        began = min(began, since or began)
        nights.append(Earlier(run, own, since, bad=run.date >= began))
    return nights[::-1]


def without_overlap(
    nights: Sequence[Nightly], tonight: Period | None, period_of: Callable[[Nightly], Period | None]
) -> list[Nightly]:
    """The latest nights that share no date with tonight or with each other, as windows would."""
    apart, free_before = [], tonight.first if tonight else datetime.date.max
    for night in reversed(nights):
        period = period_of(night)
        if period is None or period.last < free_before:
            apart.append(night)
            free_before = period.first if period else free_before
    return apart[::-1]


def releases(model: ModelResult, result: Result, runs: Sequence[Run]) -> list[Release]:
    """The changes to the model over these runs and tonight's."""
    states: list[tuple[datetime.date, RunModel | ModelResult]] = [
        (run.covered.last, own) for run in runs if (own := counterpart(model, result, run))
    ]
    states.append((result.period.last if result.period else result.date, model))
    return [
        Release(date=date, model=model.name, change=change, before=before, after=after)
        for (_, old), (date, new) in pairwise(states)
        for change, before, after in changes_between(old, new)
    ]


def changes_between(
    old: RunModel | ModelResult, new: RunModel | ModelResult
) -> Iterator[tuple[Change, str, str]]:
    if old.name != new.name:
        yield "name", old.name, new.name
    if old.score_kind and new.score_kind and old.score_kind != new.score_kind:
        yield "score_kind", old.score_kind, new.score_kind
    if old.threshold != new.threshold:
        before, after = (
            "" if t is None else repr(t).removesuffix(".0") for t in (old.threshold, new.threshold)
        )
        yield "threshold", before, after
