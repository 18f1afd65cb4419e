"""With a goal for accuracy: each model's threshold, and which model can answer more."""

import math
from collections.abc import Sequence
from dataclasses import replace
from functools import partial
from typing import Any

from reportgen.engine.deciding import decision
from reportgen.engine.measured import Measured, MeasuredGroup
from reportgen.engine.population import Population
from reportgen.engine.printing import threshold_at
from reportgen.options import Options
from reportgen.records.decisions import Decision, Standing
from reportgen.records.thresholds import ThresholdChoice
from reportgen.result import AdvisedModel, ModelResult, Result
from reportgen.statistics.estimate import Estimate
from reportgen.statistics.intervals import difference
from reportgen.statistics.means import FEWEST_PAIRS, Mean
from reportgen.statistics.significance import Test
from reportgen.tallies.parts import loss_moments, paired_losses
from reportgen.tallies.rows import Batch, ModelPlan, Output, Plan
from reportgen.tallies.scales import Scales
from reportgen.tasks.multiclass.measure.answering import Steps, answered

_LEAST_GAIN = 0.01


def for_accuracy(population: Population, usual: Result, goal: float, options: Options) -> Result:
    """The usual decisions stand where every model can answer all cases, or every model none."""
    steps = [Steps.of(measured, goal) for measured in population.whole.models]
    models = list(map(_advised, usual.models, steps))
    places = {own.advised for own in steps}
    if len(steps) == 1 or options.decide_on not in (None, answered.name) or places in ({0}, {None}):
        return usual.model_copy(update={"models": models})
    compared = _as_compared(population, steps).whole
    decisions = [
        _decision(population.whole, index, _test(compared, index, steps), steps, models, options)
        for index in range(1, len(steps))
    ]
    return usual.model_copy(update={"models": models, "decisions": decisions})


def _advised(model: ModelResult, steps: Steps) -> ModelResult:
    assert model.threshold is not None
    today, place = steps.place_of(model.threshold), steps.advised
    choice = ThresholdChoice(
        rule="min_accuracy", goal=steps.goal, threshold=None, meets_goals=False, met_today=False
    )
    update: dict[str, Any] = {"goals": steps.status}
    if place is not None:
        threshold, printed = threshold_at(steps.ranking, place) if place else (0.0, "0")
        pays = not steps.is_assured(today) or steps.share(place) - steps.share(today) >= _LEAST_GAIN
        choice = ThresholdChoice(
            rule="min_accuracy",
            goal=steps.goal,
            threshold=threshold,
            printed=printed,
            recommended=True,
            worthwhile=pays,
            met_today=steps.is_assured(today),
        )
        update["advised"] = AdvisedModel(threshold=float(printed)) if pays else None
    return model.model_copy(update=update | {"thresholds": [choice]})


def _decision(
    group: MeasuredGroup,
    index: int,
    test: Test,
    steps: Sequence[Steps],
    models: Sequence[ModelResult],
    options: Options,
) -> Decision:
    def standing(at: int) -> Standing:
        (choice,) = models[at].thresholds
        return Standing(
            judged=answered.describe(steps[at].most_answered()),
            today=models[at].metrics[answered.name],
            printed=choice.printed if models[at].advised else None,
            meets_goals=choice.meets_goals,
            meets_goals_today=bool(choice.met_today),
        )

    made = decision(group, index, answered.name, test, options, stated=True, by_class=False)
    return made.model_copy(update={"ours": standing(index), "theirs": standing(0), "goals": ["min_accuracy"]})


def _as_compared(population: Population, steps: Sequence[Steps]) -> Population:
    """Without the scores, which makes a pass quick."""
    settings = [
        (math.inf if own.advised is None else float(own.ranking.scores[own.advised]), own.trading_rate())
        for own in steps
    ]
    plan, scales = population.plan, Scales((None,) * len(steps), clusters=population.scales.clusters)
    change = partial(_with_criterion, plan, steps[0].goal, settings)
    labelling = tuple(ModelPlan(model.name) for model in plan.models)
    return population.unsliced().changed(change, models=labelling).with_scales(scales)


def _with_criterion(plan: Plan, goal: float, settings: Sequence[tuple[float, float]], batch: Batch) -> Batch:
    """A row counts for being answered, and for the further rows that its being right lets be answered."""
    outputs = []
    for model, output, (threshold, rate) in zip(plan.models, batch.outputs, settings, strict=True):
        label = plan.task.predicted(model, output)
        assert output.score is not None
        is_answered = output.score.max(axis=1) >= threshold
        outputs.append(Output(label, criterion=is_answered * (1 + rate * ((label == batch.truth) - goal))))
    return replace(batch, outputs=tuple(outputs))


def _test(compared: MeasuredGroup, index: int, steps: Sequence[Steps]) -> Test:
    pair, gaps = (compared.models[index], compared.models[0]), compared.models[index].tally[paired_losses]
    assert gaps is not None
    ours, theirs = (_criterion(measured).error for measured in pair)
    shared = (ours**2 + theirs**2 - Mean.of(gaps, "criterion").error ** 2) / 2
    correlation = shared / (ours * theirs) if ours and theirs else 0.0
    gap = difference(steps[index].most_answered(), steps[0].most_answered(), correlation)
    means = [own.estimated_one(lambda part: Estimate(_criterion(part).value, "too_few_rows")) for own in pair]
    gap = replace(gap, jackknife=difference(means[0], means[1]).jackknife)
    return Test.from_range(gap if pair[0].rows >= FEWEST_PAIRS else replace(gap, limits="too_few_rows"))


def _criterion(measured: Measured) -> Mean:
    moments = measured.tally[loss_moments]
    assert moments is not None
    return Mean.of(moments, "criterion")
