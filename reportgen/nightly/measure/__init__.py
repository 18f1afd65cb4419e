"""Rules that weigh a Result against earlier runs, and its trend."""

import datetime
from collections.abc import Sequence
from dataclasses import dataclass, field
from functools import cached_property
from typing import get_args

from reportgen.engine.advising import advise
from reportgen.engine.rules.rule import Judgement, Passed, Skipped, apply_rules, data_rule, model_rule
from reportgen.nightly.measure.comparable import (
    Earlier,
    counted_runs,
    counterpart,
    judged_runs,
    lineage,
    releases,
    without_overlap,
)
from reportgen.nightly.measure.decline import worst_decline
from reportgen.nightly.measure.shifts import Profiled, Shifts
from reportgen.nightly.measure.target import clearest_shift, growth_of
from reportgen.nightly.measure.volume import FEWEST_RUNS, shortfall, volume_of
from reportgen.nightly.measure.watched import unscored_share, watched_metrics
from reportgen.nightly.record import RUNS_TO_TELL, TREND_RUNS, UNSCORED, Trend, TrendPoint
from reportgen.nightly.record.evidence import Change, Degraded, MissingData, NotComparable, StaleData
from reportgen.nightly.record.profile import Profiles
from reportgen.nightly.run import CHANGES, Past, Run
from reportgen.records.measures import Severity
from reportgen.records.source import Period
from reportgen.result import ModelResult, Result

_SHIFT_RUNS = 28


@dataclass(frozen=True)
class Tonight:
    """What the rules know beside the Result. Each part is worked out once."""

    result: Result
    past: Past
    profiles: Profiles = field(default_factory=Profiles)
    missing: Sequence[MissingData] | None = None
    """None where only one date's files are read, and their absence stops the run."""
    truth_due: datetime.date | None = None

    @property
    def overdue(self) -> bool:
        return any(each.graded() == "critical" for each in self.missing or ())

    @cached_property
    def lineages(self) -> dict[str, list[Earlier]]:
        return {model.name: lineage(model, self.result, self.past) for model in self.result.models}

    @cached_property
    def judged_runs(self) -> list[Run]:
        return judged_runs(self.result, self.past)

    @cached_property
    def difference(self) -> NotComparable | None:
        """Why no model can be set against any earlier run, if there are such runs."""
        result = self.result
        if not (result.rows and self.judged_runs):
            return None
        for model in result.models:
            for night in self.lineages[model.name]:
                shared = set(watched_metrics(model, result)) & night.model.metrics.keys()
                if any(night.model.metrics[n].better == model.metrics[n].better for n in shared):
                    return None
        last = self.judged_runs[-1]
        changes: list[tuple[Change, str, str]] = [
            ("task", last.task, result.task),
            ("positive", last.positive or "", result.positive or ""),
            ("top", str(last.truth.top), str(result.truth.top)),
        ]
        change, before, after = next((c for c in changes if c[1] != c[2]), ("metrics", "", ""))
        since = (result.period or Period.of(result.date)).first
        for run in reversed([run for run in self.past.runs if run.rows and run.date > last.date]):
            since = run.covered.first if run.asks_the_same(result) else since
        return NotComparable(change=change, before=before, after=after, since=since)

    @cached_property
    def unjudged(self) -> Skipped | None:
        """Why the rules that need a truth and an earlier run cannot apply."""
        if not self.result.rows:
            return Skipped("no_truth" if self.overdue else "truth_not_due")
        if self.difference:
            return Skipped("not_comparable")
        return None if self.judged_runs else Skipped("no_history")

    @cached_property
    def shortfalls(self) -> dict[bool, MissingData | None]:
        """By whether the rows are early ones, whose truth is not due. Only where there are runs enough."""
        run, found = Run.of(self.result, profiles=self.profiles), {}
        runs = counted_runs(self.result, self.past)
        for early in (False, True):
            earlier = [own for each in runs if (own := volume_of(each, early=early))]
            if len(earlier) >= FEWEST_RUNS and (volume := volume_of(run, early=early)):
                found[early] = shortfall(volume, earlier)
        return found

    @cached_property
    def declines(self) -> dict[str, Degraded | Passed | Skipped]:
        def judged(model: ModelResult) -> Degraded | Passed | Skipped:
            nights = self.lineages[model.name]
            if not nights:
                return Skipped("no_history")
            found = worst_decline(model, self.result, nights, self.profiles.pairing.get(model.name))
            short = self.shortfalls.get(False) and not isinstance(found, Degraded)
            return Skipped("rows_missing") if short else found

        return {model.name: self.unjudged or judged(model) for model in self.result.models}

    @cached_property
    def judged_shifts(self) -> Shifts | None:
        if self.profiles.judged is None:
            return None
        bad = {night.run.date for nights in self.lineages.values() for night in nights if night.bad}
        found = [each.since for each in self.declines.values() if isinstance(each, Degraded)]
        earlier = [
            Profiled(run.profiles.judged, run.period)
            for run in self.judged_runs
            if run.profiles.judged and run.date not in bad and not any(run.date >= since for since in found)
        ]
        return Shifts(Profiled(self.profiles.judged, self.result.period), earlier, bad_night=bool(found))

    @cached_property
    def early_shifts(self) -> Shifts | None:
        if self.profiles.early is None:
            return None
        runs = counted_runs(self.result, self.past)
        earlier = [Profiled(run.profiles.early, None) for run in runs if run.profiles.early]
        return Shifts(Profiled(self.profiles.early, None), earlier, early=True)

    @property
    def told_shifts(self) -> list[Shifts]:
        """What moved in the judged rows was told as an early sign. It is told again to explain a fall."""
        judged, early = self.judged_shifts, self.early_shifts
        return [
            each for each in (judged if not early or (judged and judged.bad_night) else None, early) if each
        ]


@model_rule
def degraded(model: ModelResult, result: Result, tonight: Tonight) -> Judgement:
    """The model is clearly worse than on its earlier good nights, or far more rows lack a prediction.

    The fall, tonight's or that of the last 3, 7 or 14 runs together, must exceed sampling noise and the usual
    spread between nights. One class that loses half its recall counts too. A release does not reset the
    comparison. Bad nights never become the norm, so the finding stays until the model recovers or
    `baseline_since` accepts the new level.
    """
    return tonight.declines[model.name]


@data_rule
def not_comparable(result: Result, tonight: Tonight) -> Judgement:
    """There is a history, but tonight cannot be set against it: the task or the positive class changed.

    It stays, and `no degraded` fails, until `baseline_since` accepts the change.
    """
    return tonight.difference or tonight.unjudged or Passed()


@model_rule
def score_shift(model: ModelResult, result: Result, tonight: Tonight) -> Judgement:
    """The model's scores or predictions moved clearly more than they do between usual nights."""
    told = tonight.told_shifts
    if found := [shift for each in told if (shift := each.score_shift(model.name))]:
        return found
    if any(part.runs >= RUNS_TO_TELL for each in told for part in each.scores.get(model.name, {}).values()):
        return Passed()
    return Skipped("few_usual_nights") if told else None


@data_rule
def input_shift(result: Result, tonight: Tonight) -> Judgement:
    """One of the `features` moved clearly more than it does between usual nights.

    That is its distribution, its share of missing values or its categories; or the column is gone.
    """
    told = [each for each in tonight.told_shifts if each.profile.features or each.profile.skipped]
    if found := [shift for each in told for shift in each.input_shifts()]:
        return found
    if any(column.runs >= RUNS_TO_TELL for each in told for column in each.inputs.values()):
        return Passed()
    if any(each.profile.features for each in told):
        return Skipped("few_usual_nights")
    return Skipped("no_features") if told else None


@data_rule
def target_shift(result: Result, tonight: Tonight) -> Judgement:
    """A class's share of the rows, or the mean truth of a regression, has clearly moved from recent runs.

    Precision, accuracy and the errors move with it, even if the model has not changed. The new mix becomes
    the usual one after 14 runs.
    """
    if result.grades:
        return None
    if tonight.unjudged:
        return tonight.unjudged
    runs = [run for run in tonight.judged_runs if run.asks_the_same(result)]
    if not (runs and (result.truth.classes or result.truth.mean is not None)):
        return None
    apart = without_overlap(runs[-_SHIFT_RUNS:], result.period, lambda run: run.period) or runs[:1]
    if (shift := clearest_shift(result, [run.truth for run in apart])) is None:
        return Passed()
    running = result.models[0]
    if isinstance(tonight.declines[running.name], Degraded):
        return shift
    usual = [own for run in apart if (own := counterpart(running, result, run))]
    return shift.model_copy(update={"growth": growth_of(running, usual)})


@data_rule
def stale_data(result: Result, tonight: Tonight) -> Judgement:
    """The input has the same content as on an earlier date: whatever writes it has probably stopped."""
    past = tonight.past
    same = next((run for run in past.runs if run.date == past.same_content), None)
    if past.same_content and not (same and same.period and same.period == result.period):
        return StaleData(same_as=same.covered.last if same else past.same_content)
    for earlier in (run.profiles.early for run in past.runs):
        if earlier and tonight.profiles.early and tonight.profiles.early.repeats(earlier):
            return StaleData(same_as=earlier.date, early=True)
    if not result.rows:
        return tonight.unjudged
    return Passed() if any(run.rows for run in past.runs) else Skipped("no_history")


@data_rule
def missing_data(result: Result, tonight: Tonight) -> Judgement:
    """A night has under a quarter of its usual rows, or a date's predictions or truth are overdue.

    Critical, and exit 2, unless no truth has ever come or only earlier dates of a window are missing. With so
    few rows, `no degraded` fails.
    """
    if tonight.missing is None and not tonight.shortfalls:
        return Skipped("few_usual_nights")
    return [*(tonight.missing or ()), *filter(None, tonight.shortfalls.values())]


RULES = (missing_data, not_comparable, degraded, stale_data, input_shift, score_shift, target_shift)

NEED_NO_TRUTH = (missing_data, input_shift, score_shift)


def apply_history(tonight: Tonight) -> Result:
    """The result with the history's findings and its trend."""
    result = apply_rules(RULES, tonight.result, tonight)
    result = advise(result) if result.advice else result
    recent = [run for run in tonight.past.runs if run.rows][-TREND_RUNS:] if result.rows else []
    points = [point for run in recent if (point := _trend_point(run, result, tonight)).metrics]
    trend = Trend(
        points=points,
        not_comparable=len(recent) - len(points),
        releases=[release for model in result.models for release in releases(model, result, recent)],
        watch=tonight.judged_shifts.watch() if tonight.judged_shifts else None,
        early=tonight.early_shifts.watch() if tonight.early_shifts else None,
        truth_due=tonight.truth_due,
        baseline_since=tonight.past.baseline_since,
    )
    units = (
        {UNSCORED: "percent"} if any(f.evidence.get("metric") == UNSCORED for f in result.findings) else {}
    )
    # Within a severity, what is new tonight comes before what the report says every night.
    findings = sorted(
        result.findings, key=lambda f: (get_args(Severity).index(f.severity), f.code not in CHANGES)
    )
    return result.model_copy(update={"trend": trend, "units": result.units | units, "findings": findings})


def run_of(result: Result, tonight: Tonight, criterion: str | None = None) -> Run:
    """What to remember of the judged result."""
    judged, early = (
        each.marked() if each else None for each in (tonight.judged_shifts, tonight.early_shifts)
    )
    watched = {name for model in result.models for name in watched_metrics(model, result)}
    profiles = Profiles(judged=judged, early=early, pairing=tonight.profiles.pairing)
    return Run.of(result, watched, profiles, criterion)


def _trend_point(run: Run, result: Result, tonight: Tonight) -> TrendPoint:
    declines = {name: found for name, found in tonight.declines.items() if isinstance(found, Degraded)}
    metrics, bad = {}, []
    for model in result.models:
        if record := counterpart(model, result, run):
            shown = (*model.headline, model.skill_metric, *(found.metric for found in declines.values()))
            metrics[model.name] = {name: metric for name, metric in record.metrics.items() if name in shown}
            if UNSCORED in shown and (share := unscored_share(run)):
                metrics[model.name][UNSCORED] = share
            own = declines.get(model.name)
            if own and own.label is not None and (recall := record.recall_of(own.label)):
                metrics[model.name][own.metric] = recall
            if record.degraded_since or (model.name in declines and run.date >= declines[model.name].since):
                bad.append(model.name)
    return TrendPoint(date=run.date, rows=run.rows, metrics=metrics, period=run.period, degraded=bad)
