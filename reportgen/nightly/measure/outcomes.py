"""Whether a release was better or worse than the model before it, by the nights on either side."""

from collections.abc import Sequence
from itertools import takewhile
from statistics import mean

from reportgen.engine.features import tasks
from reportgen.nightly.measure.comparable import without_overlap
from reportgen.nightly.measure.watched import Measure, least_change, perfect_value, relative
from reportgen.nightly.record import Effect, ReleaseOutcome
from reportgen.nightly.run import Run, RunModel
from reportgen.statistics.control_chart import Night, level_of, pooled_margin, spread_of
from reportgen.statistics.distributions import Z95

Side = Sequence[tuple[Run, RunModel]]

_NIGHTS = 7
_CHANCE = 0.005
"""In each direction. It is small since the question is asked again on each of the first nights."""


def outcome_of(before: Side, after: Side) -> ReleaseOutcome | None:
    """None if the two have no measure of skill in common.

    The old model counts as it was at the end, and the new one until a fall that began later than it did.
    """
    released, was_bad = after[0][0], bool(before[-1][1].degraded_since)
    before = list(takewhile(lambda night: bool(night[1].degraded_since) == was_bad, before[::-1]))[::-1]
    after = list(takewhile(lambda night: (night[1].degraded_since or released.date) <= released.date, after))
    before, after = _separate(before)[-_NIGHTS:], _separate(after)[:_NIGHTS]
    task = tasks()[released.task]
    compared = {
        name: found for name in (*task.skill_metrics, *task.watched) if (found := _gain(name, before, after))
    }
    skill = next((name for name in task.skill_metrics if name in compared), None)
    if skill is None:
        return None
    others = [
        compared[name][0] for name in task.watched if name != skill and name in compared and compared[name][1]
    ]
    effect, gain = compared[skill]
    began_a_fall = any(model.degraded_since == released.date for _, model in after) and not was_bad
    return ReleaseOutcome(
        verdict="worse" if gain < 0 or began_a_fall else "better" if gain > 0 else "no_clear_difference",
        effects=[effect, *others],
        nights=len(after),
    )


def _separate(side: Side) -> Side:
    """Without the nights that repeat another, or share dates with one."""
    fresh = [(run, model) for run, model in side if "stale_data" not in run.findings]
    return without_overlap(fresh, None, lambda night: night[0].period)


def _gain(name: str, before: Side, after: Side) -> tuple[Effect, int] | None:
    """With 1 if it is clearly better, -1 if clearly worse, and else 0.

    Errors grow and shrink with the truth, so they must also have moved against its size.
    """
    found = _moved(name, lambda metrics: metrics.get(name), before, after)
    if found and name in ("rmse", "mae") and (scaled := _moved(name, relative(name), before, after)):
        return found[0], found[1] if found[1] == scaled[1] else 0
    return found


def _moved(name: str, measure: Measure, before: Side, after: Side) -> tuple[Effect, int] | None:
    old, new = _nights(measure, before), _nights(measure, after)
    metric = measure(after[-1][1].metrics) if after else None
    if not (old and new and metric):
        return None
    least = least_change(mean(night.value for night in old), perfect_value(name, metric, after[-1][0].task))
    spread = spread_of(old, least / 2, new)
    then, now = level_of(old, spread), level_of(new, spread)
    gain = (now.value - then.value) * (1 if metric.better == "higher" else -1)
    clear = abs(gain) > max(pooled_margin(now, then, spread, _CHANCE), least)
    return Effect(metric=name, before=then.value, after=now.value), (1 if gain > 0 else -1) if clear else 0


def _nights(measure: Measure, side: Side) -> list[Night]:
    return [
        Night(metric.value, ((metric.high - metric.low) / (2 * Z95)) ** 2)
        for _, model in side
        if (metric := measure(model.metrics))
        if metric.value is not None and metric.low is not None and metric.high is not None
    ]
