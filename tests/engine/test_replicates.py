"""The quick ways to the jackknife, and to a slice's others, give what the plain ways give."""

from dataclasses import replace

import numpy as np
import polars as pl
import pytest

import reportgen
from reportgen.engine.measured import Measured
from reportgen.loading import limits
from reportgen.runner.single import evaluate_once
from reportgen.statistics.estimate import Estimate
from reportgen.statistics.intervals import average, share_limits
from reportgen.statistics.jackknife import Jackknife
from reportgen.statistics.strata import Strata
from reportgen.tallies.buckets import Bucketed
from reportgen.tallies.groups import Group
from reportgen.tallies.moments import Moments
from reportgen.tallies.sums import Counts
from tests.benchmarks import data

ROWS = 240


def _priced(random):
    columns = data.regression(random, ROWS)
    guess, said = columns["y_true"] * random.lognormal(0, 0.4, ROWS), columns["y_pred"]
    return columns | {"guess": guess, "low": said * 0.8, "high": said * 1.2}


# Positives and classes are rare enough that some leave with one bucket.
TASKS = {
    "scores": (lambda random: {"y_true": random.integers(0, 2, ROWS), "y_score": random.random(ROWS)}, {}),
    "binary": (lambda random: data.binary(random, ROWS), {"cost_fp": 1, "cost_fn": 20}),
    "labels": (lambda random: data.labels(random, ROWS, 30), {}),
    "probabilities": (lambda random: data.multiclass(random, ROWS, 20), {"probabilities": "p_{class}"}),
    "regression": (_priced, {"baseline": "guess", "interval": "low,high", "cost_over": 1, "cost_under": 2}),
    "marks": (lambda random: {"mark": random.integers(1, 6, ROWS)}, {"grade": "mark"}),
}


def _rows(task):
    random = np.random.default_rng(0)
    further = {
        "shop": random.choice(["a", "b", "c"], ROWS),
        "buyer": random.integers(0, 12, ROWS),
        "w": random.lognormal(0, 1, ROWS),
    }
    options = {"slice": "shop", "cluster": "buyer", "weight": "w"}
    return pl.DataFrame(TASKS[task][0](random) | further), TASKS[task][1] | options


@pytest.mark.parametrize("task", TASKS)
def test_all_buckets_at_once_give_what_each_gives_in_turn(task, monkeypatch):
    clustered, compared = Measured._clustered, []

    def both_ways(measured, found, statistics, replicated):
        quick = clustered(measured, dict(found), statistics, replicated)
        if replicated and measured.buckets:
            for key, slow in clustered(measured, dict(found), statistics, None).items():
                if isinstance(slow, Estimate) and slow.jackknife:
                    expected = pytest.approx(slow.jackknife.shifts, 1e-7, 1e-10, nan_ok=True)
                    assert quick[key].jackknife.shifts == expected, key
                    if slow.gaps:
                        assert quick[key].withheld == slow.withheld
                        assert quick[key].interval() == pytest.approx(slow.interval())
                    compared.append(key)
        return quick

    monkeypatch.setattr(Measured, "_clustered", both_ways)
    rows, options = _rows(task)
    model = reportgen.evaluate(rows, **options).models[0]
    assert {name for name, metric in model.metrics.items() if metric.low is not None} <= set(compared)


@pytest.mark.parametrize("task", ["binary", "regression"])
def test_the_sums_of_buckets_add_over_batches(task, monkeypatch):
    rows, options = _rows(task)

    def ends():
        model = reportgen.evaluate(rows, **options).models[0]
        metrics = (metric for part in (model, *model.slices) for metric in part.metrics.values())
        return [(metric.low, metric.high) for metric in metrics if metric.low is not None]

    whole = ends()
    monkeypatch.setattr(limits, "BATCH_ROWS", 70)
    assert np.array(ends()) == pytest.approx(np.array(whole), rel=1e-7)


@pytest.mark.parametrize("weighted", [False, True])
def test_each_bucket_has_the_sums_of_its_own_rows(weighted):
    random = np.random.default_rng(0)
    codes, keys = random.choice([0, 2, 3], 40), random.integers(0, 6, 40)
    values, weight = 1e6 + random.lognormal(size=(2, 40)), random.lognormal(size=40)
    amounts = np.stack([np.ones(40), weight, weight**2]) if weighted else None
    group = Bucketed.of_group(Group(None, amounts, (), 0), codes, 5, 0, ())
    moments = group.moments({"a": group.of(values[0]), "b": group.of(values[1])}).each()
    counts = group.counts(group.of(keys), 6, group.amounts).each()
    for bucket in (0, 2, 3):
        inside = codes == bucket
        own = amounts[:, inside] if weighted else None
        for name, expected in vars(Moments.of(("a", "b"), values[:, inside], own)).items():
            assert getattr(moments[bucket], name) == pytest.approx(expected, abs=1e-8), name
        for found, expected in zip(
            counts[bucket].used(), Counts.of(keys[inside], 6, own).used(), strict=True
        ):
            assert found == pytest.approx(expected)


def test_strata_average_the_other_groups_that_have_a_range():
    random = np.random.default_rng(0)

    def share(unit):
        hits, misses = random.integers(1, 30, 2).tolist()
        jackknife = Jackknife(random.normal(0, 0.05, 8), 3.0, random.integers(1, 9, 8) * 1.0)
        estimate = Estimate(hits / (hits + misses), share_limits(hits, misses, 1, unit), jackknife=jackknife)
        return estimate, hits + misses

    groups = [
        {0: share(1), 1: share(2)},
        {0: share(3)},
        {0: share(1), 1: share(1), 2: share(1)},
        {0: share(1)},
    ]
    groups[3][0] = replace(groups[3][0][0], jackknife=Jackknife(np.full(8, np.nan), 3.0)), 9
    found = Strata(groups).averages([0, 1, 2], without=2)
    assert list(found) == [0, 1]
    for label, others in ((0, groups[:2]), (1, groups[:1])):
        expected = average(*zip(*(group[label] for group in others), strict=True))
        assert found[label].interval(2.5) == pytest.approx(expected.interval(2.5))


def test_progress_moves_through_the_slices():
    steps = []
    evaluate_once(*_rows("labels"), lambda *step: steps.append(step))
    told = {(done, total) for stage, done, total in steps if stage == "measuring the slices"}
    assert len(told) == 3
    assert max(told) == (ROWS, ROWS)
