"""The rows that a model skipped, counted against it: unflagged, wrong, or predicted as without a model."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import partial
from typing import Any

import numpy as np
from numpy.typing import NDArray

from reportgen.analyses.sampling.record import UnansweredRows
from reportgen.engine.measured import Measured
from reportgen.engine.population import Population
from reportgen.engine.rules.rule import Judgement, Passed, Rule
from reportgen.engine.task import Reads
from reportgen.records.decisions import Decision
from reportgen.result import Result
from reportgen.statistics.distributions import binomial_p
from reportgen.tallies.rows import Batch, Floats, Indexes, Output, Plan
from reportgen.tallies.sums import Sum

_NOTABLE_SHARE = 0.01
_RANK = {"worse": -1, "undecided": 0, "equivalent": 0, "better": 1}
_COUNTED = ("marks", "numbers", "two_classes", "classes")


@dataclass(frozen=True)
class _Skips(Sum):
    """Lines of rows, and of positives among them."""

    by_model: Floats
    by_any: Floats


def _count_skips(batch: Batch) -> _Skips:
    each = np.ones(len(batch.truth)) if batch.count is None else batch.count
    lines = np.stack([each, each * (batch.truth == 1)])
    return _Skips(lines @ np.array([output.skipped for output in batch.outputs]).T, lines.sum(axis=1))


@dataclass(frozen=True)
class _StandIn:
    """What one model is taken to have said where it said nothing."""

    reads: Reads
    level: float
    """The lowest score, the worst mark, or the usual error without a model."""
    highest: float | None = None
    """If given, a skipped negative is taken for a false alarm with this score."""

    def filled(self, output: Output, batch: Batch, classes: int) -> Output:
        skipped, truth = output.skipped, batch.truth
        assert skipped is not None
        alarms = (truth == 0) & (self.highest is not None)
        wrong = alarms.astype(np.int64) if self.reads == "two_classes" else _farthest(truth, classes)
        label = None if output.label is None else np.where(skipped, wrong, output.label)
        if output.score is None:
            return Output(label)
        if self.reads == "classes":
            even = np.full(output.score.shape, 1 / classes)
            even[np.arange(len(truth)), wrong] += 1e-9
            return Output(label, np.where(skipped[:, np.newaxis], even, output.score))
        if self.reads == "numbers":
            # A row on which another model errs far is a hard one, and skipping it must not pay.
            errors = [np.abs(other.score - truth) for other in batch.outputs if other.score is not None]
            said = truth + np.fmax.reduce([np.full(len(truth), self.level), *errors])
        else:
            said = np.where(alarms, self.level if self.highest is None else self.highest, self.level)
        score = np.where(skipped, said, output.score)
        return Output(
            label,
            score,
            bounds=output.bounds and (_known(output.bounds[0], score), _known(output.bounds[1], score)),
        )


def _farthest(truth: NDArray[Any], classes: int) -> Indexes:
    return np.where(2 * truth < classes - 1, classes - 1, 0)


def _known(values: Floats, otherwise: Floats) -> Floats:
    return np.where(np.isnan(values), otherwise, values)


def _stand_in(measured: Measured, skips: Floats) -> _StandIn:
    """A binary model that skips negatives above all would gain by it, so each skip is then a mistake."""
    task = measured.plan.task
    if task.reads == "numbers":
        rmse = measured.estimate("rmse")
        return _StandIn("numbers", max(rmse.value, rmse.baseline or 0.0) if rmse else 0.0)
    if measured.ranking is None:
        lowest, highest = 0.0, 1.0
    else:
        lowest, highest = measured.ranking.grid.extremes.lowest, measured.ranking.grid.extremes.highest
    if task.reads == "marks":
        return _StandIn(
            "marks", lowest if task.declared[measured.skill_metric].better == "higher" else highest
        )
    assert measured.matrix is not None
    rows, positives = skips
    usual = measured.matrix.rows.actual[-1] / measured.rows
    skips_negatives = positives < usual * rows and binomial_p(positives, rows, usual) < 0.01
    threshold = measured.model.threshold
    below = lowest if threshold is None else min(lowest, float(np.nextafter(threshold, -np.inf)))
    return _StandIn(task.reads, below, highest if skips_negatives else None)


def _filled(stand_ins: Sequence[_StandIn], plan: Plan, batch: Batch) -> Batch:
    if batch.outputs[0].skipped is None:
        return batch
    outputs = (
        own.filled(output, batch, len(plan.labels))
        for own, output in zip(stand_ins, batch.outputs, strict=True)
    )
    return replace(batch, outputs=tuple(outputs))


def _with_skipped_rows(population: Population) -> tuple[Population, list[float]] | None:
    """All the rows that have a truth, and the share of them that each model skipped."""
    unscored = population.where("unscored")
    if unscored is None or population.plan.task.reads not in _COUNTED:
        return None
    skips, models = unscored.rows.fold(_count_skips), population.whole.models
    stand_ins = list(map(_stand_in, models, skips.by_model.T))
    every = population.with_unscored(partial(_filled, stand_ins, population.plan))
    assert every is not None
    return every, (skips.by_model[0] / (models[0].rows + skips.by_any[0])).tolist()


def with_unanswered(population: Population, result: Result) -> Result:
    """Each model that skips a notable share gets its metrics with those rows counted against it."""
    skipped = sum(rows for reason, rows in result.source.dropped.items() if "prediction" in reason)
    if skipped < _NOTABLE_SHARE * (skipped + result.rows) or not (found := _with_skipped_rows(population)):
        return result
    every, shares = found
    models = [
        model.model_copy(update={"challenged": model.challenged | {"unanswered": measured.metrics(None)}})
        if share >= _NOTABLE_SHARE
        else model
        for model, measured, share in zip(result.models, every.whole.models, shares, strict=True)
    ]
    return result.model_copy(update={"models": models})


class _OnAllRows(Rule):
    """One further comparison serves every challenger."""

    def judgements(self, result: Result, *context: Any) -> list[tuple[str | None, Judgement]]:
        (population,) = context
        found = _with_skipped_rows(population) if result.decisions else None
        if found is None or len(set(found[1])) == 1:
            return [(decision.model, Passed()) for decision in result.decisions]
        every, (theirs, *shares) = found
        counted = every.plan.task.decide(every, result, population.options).decisions
        return [
            (answered.model, self.test(answered, again, ours, theirs))
            for answered, again, ours in zip(result.decisions, counted, shares, strict=True)
        ]


@partial(_OnAllRows, per_model=True)
def unanswered_rows(answered: Decision, counted: Decision, ours: float, theirs: float) -> Judgement:
    """One of two models skips over 1% more of the rows than the other, or enough to change the outcome.

    They are compared again with [skipped rows counted against them](sampling.md#rows-without-a-prediction).
    """
    before, after = answered.by_its_range, counted.by_its_range
    # Skipping can only harm the model that skips more. Any other change is noise.
    helps_ours = _RANK[after] > _RANK[before]
    if ours == theirs or (helps_ours != (ours < theirs) and _RANK[after] != _RANK[before]):
        after = before
    if (before, after) == ("undecided", "equivalent"):
        after = before
    if after == before and abs(ours - theirs) < _NOTABLE_SHARE:
        return Passed()
    return UnansweredRows(
        reference=answered.reference, share=ours, reference_share=theirs, answered=before, counted=after
    )
