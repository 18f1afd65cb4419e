"""Whether a model is worse tonight, or over the last nights together, than on its good nights."""

import datetime
import math
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from statistics import mean, median

from reportgen.engine.features import tasks
from reportgen.engine.rules.data import has_one_class
from reportgen.engine.rules.rule import Passed, Skipped
from reportgen.nightly.measure.accounts import account_for
from reportgen.nightly.measure.comparable import Earlier, without_overlap
from reportgen.nightly.measure.pairing import Dates
from reportgen.nightly.measure.watched import (
    Measure,
    Series,
    has_range,
    metrics_of,
    perfect_value,
    relative,
    series_of,
    thresholds_effect,
    unscored_share,
    watched_metrics,
)
from reportgen.nightly.record import UNSCORED
from reportgen.nightly.record.evidence import Degraded
from reportgen.nightly.record.profile import SignedMeans
from reportgen.nightly.run import Run, RunModel
from reportgen.records.measures import Metric
from reportgen.result import ModelResult, Result
from reportgen.statistics.control_chart import Spread, has_recovered, level_of, margin, pooled_margin

# Chances of a false alarm on an unchanged night, each shared among the watched metrics.
_CHANCE = 0.004

_CHANCE_POOLED = 0.006

_CHANCE_WHILE_DEGRADED = 0.02
"""Last night's decline is thought to last on less evidence, so that it does not flicker."""

_POOLED_RUNS = (3, 7, 14)

_LONGEST_STRETCH = 28

_LEVEL_RUNS, _POOLED_LEVEL_RUNS = (7, 180), (28, 180)
"""The short memory notices the loss of a recent improvement, and the long one a slow slide."""

_LEAST_UNSCORED, _SURE_UNSCORED = 0.02, 0.2
"""The least rise in the share of rows without a prediction; and a rise over the worst good night that counts
however the share has varied."""

_SKILL_LEFT_WHEN_DEAD = 0.25

_CHANCE_OF_CLASSES = 0.001

_LEFT_OF_A_CLASS = 0.5
"""A class counts by itself once it has less than this of its usual recall."""

_KEPT_BY_THE_OTHERS = 0.85
"""It is told first while the middle class keeps this much of its own."""

_LEFT_BY_A_TRADE = 1 / 3

_TRADED = {"recall": "recall", "false_positive_rate": "precision"}
"""By watched metric: what a moved threshold gives up. With less than that share left, it is a slip."""


@dataclass(frozen=True)
class _Fall:
    metric: str
    value: float
    usual: float
    stretch: Dates
    """The runs that `value` is the mean of."""
    baseline: Dates
    excess: float
    """The fall as a multiple of what chance allows."""
    dead: bool = False
    label: str | None = None
    paired: bool = False


def worst_decline(
    model: ModelResult, result: Result, nights: Sequence[Earlier], signed_means: SignedMeans | None = None
) -> Degraded | Passed | Skipped:
    """Judge the model against its earlier nights, which are oldest first."""
    judge = _Judge(model, result, nights, signed_means)
    if fall := next(judge.falls(), None):
        return judge.evidence(fall)
    if not _can_be_judged(model.metrics.get(model.skill_metric)):
        return Skipped("one_class_only" if has_one_class(result) else "too_few_rows")
    return Passed() if any(judge.watched.values()) else Skipped("too_few_runs")


def _can_be_judged(skill: Metric | None) -> bool:
    """Where one error has cost it its range, the other watched metrics still have theirs."""
    return has_range(skill) or (skill is not None and skill.no_interval == "one_large_error")


@dataclass(frozen=True)
class _Judge:
    model: ModelResult
    result: Result
    lineage: Sequence[Earlier]
    signed_means: SignedMeans | None

    @cached_property
    def tonight(self) -> Run:
        return Run.of(self.result, watched_metrics(self.model, self.result))

    @cached_property
    def record(self) -> RunModel:
        return next(own for own in self.tonight.models if own.name == self.model.name)

    @cached_property
    def nights(self) -> list[Earlier]:
        """Those that are separate evidence. While every good window overlaps tonight's, the first stands in:
        shared rows only bring the two closer."""
        apart = without_overlap(self.lineage, self.result.period, lambda night: night.run.period)
        return apart if any(not night.bad for night in apart) else [self.lineage[0], *apart]

    @cached_property
    def since(self) -> datetime.date | None:
        """The start of a decline that still lasts. A night that could not be judged does not end it."""
        for night in reversed(self.lineage):
            if night.since or _can_be_judged(night.model.metrics.get(self.model.skill_metric)):
                return night.since
        return None

    @cached_property
    def usual_model(self) -> RunModel:
        return next(night.model for night in reversed(self.nights) if not night.bad)

    @cached_property
    def watched(self) -> dict[str, Series | None]:
        return {name: self._series(name) for name in watched_metrics(self.model, self.result)}

    @cached_property
    def usual_recalls(self) -> dict[str, float]:
        """By class."""
        good = [night.model.recalls for night in self.nights if not night.bad][-_LONGEST_STRETCH:]
        seen = {label: [own[label][0] for own in good if label in own] for label in self.record.recalls}
        return {label: median(values) for label, values in seen.items() if values}

    def falls(self) -> Iterator[_Fall]:
        """The clear ones, in the order in which they would be told."""
        yield from self._death()
        yield from self._unscored()
        classes = sorted(self._fallen_classes(), key=lambda fall: -fall.excess)
        kept = [self.record.recalls[label][0] / usual for label, usual in self.usual_recalls.items() if usual]
        if classes and median(kept) > _KEPT_BY_THE_OTHERS:
            yield from classes
        for pooled in (False, True):
            for name, series in self.watched.items():
                if series:
                    yield from self._clear_falls(name, series, pooled)
        yield from classes

    def evidence(self, fall: _Fall) -> Degraded:
        since = min(fall.stretch[0], self.since or self.result.date)
        first = next((night.run for night in self.lineage if night.run.date == since), self.tonight)
        records = {night.run.date: night.model for night in self.nights}
        records[self.result.date] = self.record
        now, usual = ([records[date] for date in dates] for dates in (fall.stretch, fall.baseline))
        return Degraded(
            metric=fall.metric,
            value=fall.value,
            usual=fall.usual,
            runs=len(fall.baseline),
            since=since,
            rows_since=first.covered.first if first.date == since else since,
            pooled=len(fall.stretch),
            dead=fall.dead,
            account=account_for(fall.metric, fall.value, fall.usual, now, usual),
            label=fall.label,
            paired=fall.paired,
        )

    def _series(self, name: str, measure: Measure | None = None) -> Series | None:
        """Of a metric, or of another measure on the nights on which that metric is comparable."""
        measure = measure or (lambda metrics: metrics.get(name))
        metric = measure(self.model.metrics)
        if metric is None or not has_range(metric) or self._allowance(name) is None:
            return None
        any_threshold = not self._needs_threshold(name)
        earlier = [
            (night, own)
            for night in self.nights
            if (own := measure(night.model.metrics)) and has_range(own) and own.better == metric.better
            if any_threshold
            or night.model.threshold == (self.model if night.bad else self.usual_model).threshold
        ]
        series = series_of(metric, self.tonight, earlier, perfect_value(name, metric, self.result.task))
        if not (series and self.signed_means):
            return series
        means = {n.run.date: n.run.profiles.pairing.get(n.model.name, {}) for n in self.nights}
        return series.paired(means | {self.result.date: self.signed_means})

    def _needs_threshold(self, name: str) -> bool:
        return tasks()[self.result.task].declared[name].takes == "matrix"

    def _allowance(self, name: str) -> float | None:
        """How much of a fall a moved threshold excuses: twice its own effect. None if that is not known."""
        now, before = self.model.threshold, self.usual_model.threshold
        if now == before or not self._needs_threshold(name) or self._is_a_slip(name):
            return 0.0
        if now is None or before is None:  # where one side has only labels, they are all there is to compare
            skill = self.model.skill_metric
            return None if skill in self.usual_model.metrics and not self._needs_threshold(skill) else 0.0
        if (self.usual_model.score_kind, self.model.score_kind) == (
            "probability",
            "margin",
        ) and 0 < before < 1:
            before = math.log(before / (1 - before))
        effect = thresholds_effect(name, self.model, before)
        return None if effect is None else 2 * effect

    def _is_a_slip(self, name: str) -> bool:
        """Whether the threshold has moved so far that little is left of what it trades."""
        traded = _TRADED.get(name, "")
        usual = [
            own.value
            for night in self.nights
            if not night.bad and night.model.threshold == self.usual_model.threshold
            if (own := night.model.metrics.get(traded)) and own.value is not None
        ]
        now = self.model.metrics.get(traded)
        if not usual or now is None or now.value is None:
            return False
        return now.value < _LEFT_BY_A_TRADE * mean(usual[-_LONGEST_STRETCH:])

    def _fallen_classes(self) -> Iterator[_Fall]:
        """One class among many can die and hardly move a mean over all of them."""
        shared = _CHANCE_WHILE_DEGRADED if self.since else _CHANCE_OF_CLASSES
        for label, usual in self.usual_recalls.items():
            recall = self.record.recall_of(label)
            if recall is None or self.record.recalls[label][0] >= _LEFT_OF_A_CLASS * usual:
                continue
            earlier = [(night, own) for night in self.nights if (own := night.model.recall_of(label))]
            if series := series_of(recall, self.tonight, earlier, 0.0):
                series = replace(series, least=(1 - _LEFT_OF_A_CLASS) * usual)
                if self.record.recalls[label][2] < _SKILL_LEFT_WHEN_DEAD * usual:
                    series = replace(series, spread=Spread(0.0, 0))  # no spread excuses a dead class
                chance = shared / len(self.usual_recalls)
                for stretch in ([self.result.date], *(dates for dates, _ in self._stretches(series))):
                    baseline = [date for date in series.good if date < stretch[0]][-_LONGEST_STRETCH:]
                    if baseline and (fall := _fall("recall", series, stretch, baseline, chance)).excess > 1:
                        yield replace(fall, label=label)
                        break

    def _clear_falls(self, name: str, series: Series, pooled: bool) -> list[_Fall]:
        """The clearest first."""
        series = replace(series, least=max(series.least, 1e-300))
        falls = [
            fall
            for stretch, chance in (self._stretches(series) if pooled else [self._alone()])
            for runs in (_POOLED_LEVEL_RUNS if pooled else _LEVEL_RUNS)
            if (baseline := [date for date in series.good if date < stretch[0]][-runs:])
            if (fall := _fall(name, series, stretch, baseline, chance, self._allowance(name) or 0)).excess > 1
            if self._is_confirmed(fall, chance)
        ]
        return sorted(falls, key=lambda fall: -fall.excess)

    def _alone(self) -> tuple[Dates, float]:
        """Until there are runs enough to pool, tonight's test also has the pools' chance to spend."""
        can_pool = _can_pool(_POOLED_RUNS[0], len(self.nights) + 1)
        chance = _CHANCE if can_pool else _CHANCE + _CHANCE_POOLED
        return [self.result.date], (_CHANCE_WHILE_DEGRADED if self.since else chance) / len(self.watched)

    def _stretches(self, series: Series) -> Iterator[tuple[Dates, float]]:
        """The runs to pool, and each pool's chance. A decline that has ended is no evidence of another."""
        tonight, shared = self.tonight, len(self.watched)
        fresh = [
            night
            for night in self.nights
            if night.run.date in series.nights and night.run.fingerprint != tonight.fingerprint
        ]
        if self.since:
            lasting = [night.run.date for night in fresh if night.run.date >= self.since]
            if lasting:
                yield [*lasting, tonight.date][-_LONGEST_STRETCH:], _CHANCE_POOLED / shared
            return
        good = [*(night.run.date for night in fresh if not night.bad), tonight.date]
        for runs in _POOLED_RUNS:
            if _can_pool(runs, len(good)):
                yield good[-runs:], _CHANCE_POOLED / shared / len(_POOLED_RUNS)

    def _is_confirmed(self, fall: _Fall, chance: float) -> bool:
        """Two metrics can get worse while the model is as good as ever, so each needs a second opinion.

        A better model may raise more false alarms, and they are a flood only if precision falls. Errors grow
        with the truth in a busy season, and count only if they also grow against its size.
        """
        if fall.metric == "false_positive_rate":
            if other := self._series(fall.metric, lambda metrics: metrics.get("precision")):
                other, chance = replace(other, spread=Spread(0.0, 0), least=1e-300), 0.05
        elif fall.metric in ("rmse", "mae", "mean_cost"):
            other = self._series(fall.metric, relative(fall.metric))
        else:
            return True
        if other is None or not other.on(fall.baseline):
            return True
        return _fall(fall.metric, other, fall.stretch, fall.baseline, chance).excess > 1

    def _death(self) -> Iterator[_Fall]:
        """No spread between nights excuses a model that has stopped working, so only sampling noise does."""
        skill, task = self.model.skill_metric, tasks()[self.result.task]
        score = task.skill_score(skill, self.model.metrics)
        if self._has_lost_its_skill(score) and (fall := self._beyond_noise(skill)):
            yield replace(fall, dead=True)
        for name, series in self.watched.items():
            at_its_worst = (
                series and self.model.metrics[name].value == task.declared[name].bounds[series.sign > 0]
            )
            if at_its_worst and (fall := self._beyond_noise(name)) and fall.excess > 1:
                yield fall

    def _has_lost_its_skill(self, name: str) -> bool:
        metric, fall = self.model.metrics.get(name), self._beyond_noise(name)
        if metric is None or metric.baseline is None or fall is None or self.model.beats_baseline:
            return False
        usual_skill = fall.usual - metric.baseline
        sign = 1 if metric.better == "higher" else -1
        if sign * usual_skill <= 0 or (fall.value - metric.baseline) / usual_skill > _SKILL_LEFT_WHEN_DEAD:
            return False
        scores = self.model.score_range
        return fall.excess > 1 or (scores is not None and scores[0] == scores[1])

    def _beyond_noise(self, name: str) -> _Fall | None:
        if (series := self.watched.get(name) or self._series(name)) is None:
            return None
        calm = replace(series, spread=Spread(0.0, 0), least=1e-300)
        baseline = series.good[-_LONGEST_STRETCH:]
        return _fall(name, calm, [self.result.date], baseline, _CHANCE, self._allowance(name) or 0)

    def _unscored(self) -> Iterator[_Fall]:
        share = unscored_share(self.tonight)
        if share is None or (share.value or 0) < _LEAST_UNSCORED:
            return
        earlier: list[tuple[Earlier, Metric]] = [
            (night, own) for night in self.nights if (own := metrics_of(night).get(UNSCORED))
        ]
        if series := series_of(share, self.tonight, earlier, 0.0):
            baseline = series.good[-_LONGEST_STRETCH:]
            fall = _fall(
                UNSCORED, replace(series, least=_LEAST_UNSCORED), [self.result.date], baseline, 0.001
            )
            worst = max(night.value for night in series.on(baseline))
            if fall.excess > 1 or (share.low or 0) > worst + _SURE_UNSCORED:
                yield fall


def _can_pool(runs: int, available: int) -> bool:
    """The pool needs earlier runs to be set against."""
    return available >= runs + min(runs, 7)


def _fall(
    name: str, series: Series, stretch: Dates, baseline: Dates, chance: float, excused: float = 0
) -> _Fall:
    spread, nights = series.spread, series.on(stretch)
    level = level_of(series.on(baseline), spread)
    if len(stretch) == 1:
        now, allowed = series.alone, margin(series.alone, level, spread, chance)
    else:
        now = level_of(nights, spread)
        allowed = pooled_margin(now, level, spread, chance)
    fallen = now.value - level.value - excused
    paired = False
    if series.pairing and fallen > series.least:
        narrower = series.pairing.margin(stretch, baseline, chance)
        if narrower < allowed:
            paired, allowed = fallen <= allowed, narrower
            nights, spread = series.pairing.on(stretch), series.pairing.spread
    excess = fallen / max(allowed, series.least)
    if excess > 1 and has_recovered(nights, level.value, spread):
        excess = 0.0
    value, usual = series.sign * now.value, series.sign * level.value
    return _Fall(name, value, usual, stretch, baseline, excess, paired=paired)
