"""`make simulate`: the tables of docs/rates.md."""

import sys
from functools import cache

import numpy as np
from scipy.special import expit

from docs.generate import table
from reportgen.document.text.subject import subject_of
from reportgen.tallies.rows import Batch, InMemory, ModelPlan, Output, Plan, SlicePlan, SliceValue
from reportgen.tasks.graded.measure import Graded
from reportgen.tasks.graded.show.ranks import ranks
from tests.arrays import codes, result_of

HALF, STARS, LATENCY = "Right or wrong, 50%", "Judge, 1 to 5", "Latency, log-normal"
SHAPES = {
    HALF: lambda x, random: random.random(len(x)) < expit(2 * x),
    "Right or wrong, 95%": lambda x, random: random.random(len(x)) < expit(2 * x + 4.9),
    STARS: lambda x, random: np.clip(np.round(3.5 + x + random.normal(0, 0.5, len(x))), 1, 5),
    "Judge, nearly all 5": lambda x, random: np.where(x + random.normal(0, 0.5, len(x)) > -2, 5, 1),
    LATENCY: lambda x, random: np.exp(0.8 * x + random.normal(0, 0.5, len(x))),
}
"""A mark, from how easy the model finds the question."""
TRIALS = (
    *((shape, questions, 1) for shape in SHAPES for questions in (30, 200, 2000)),
    *((shape, 100, 10) for shape in (HALF, LATENCY)),
)
"""Marks, questions, and tries at each."""
GAIN = 0.3


def draw(random, shape, questions, gains, tries=1):
    """A column of marks for each gain. Each model finds some questions easier than the others do."""
    ease = random.normal(size=questions)
    own = (np.repeat(ease + gain + random.normal(0, 0.5, questions), tries) for gain in gains)
    return [SHAPES[shape](each, random).astype(float) for each in own]


def evaluated(marks, tries=1, topics=None):
    rows, columns = len(marks[0]), {}
    if tries > 1:  # keys as a hash would spread them
        columns["cluster"] = (np.arange(rows) // tries).astype(np.uint64) * np.uint64(0x9E3779B97F4A7C15)
    sliced = () if topics is None else (SlicePlan("topic", "category", tuple(map(SliceValue, "abcd"))),)
    models = tuple(ModelPlan(f"m{index}") for index in range(len(marks)))
    task = Graded(pass_fail=bool(np.isin(marks, (0, 1)).all()))
    outputs = tuple(Output(score=own) for own in marks)
    batch = Batch(np.zeros(rows), outputs, () if topics is None else (topics,), columns=columns)
    return result_of(InMemory(Plan(task, models, slices=sliced, columns=frozenset(columns)), [batch]))


@cache
def true_mean(shape, gain):
    return draw(np.random.default_rng(0), shape, 4_000_000, [gain])[0].mean()


def rates(shape, questions, tries, draws):
    """How often the mean's range and the difference's hold; false verdicts; and real gains found."""
    random = np.random.default_rng([questions, tries])
    equal, unequal = (
        [evaluated(draw(random, shape, questions, [0, gain], tries), tries) for _ in range(count)]
        for gain, count in ((0, draws), (GAIN, draws // 2))
    )
    means = [result.models[0].metrics["mean_grade"] for result in (*equal, *unequal)]
    gap, decisions = true_mean(shape, GAIN) - true_mean(shape, 0), [r.decisions[0] for r in unequal]
    return (
        np.mean([mean.holds(true_mean(shape, 0)) for mean in means if mean.low is not None]),
        np.mean([each.low <= gap <= each.high for each in decisions]),
        np.mean([result.decisions[0].outcome in ("better", "worse") for result in equal]),
        np.mean([each.outcome == "better" for each in decisions]),
    )


def settled(shape, draws):
    """Of undecided trials of 200 questions, those that are decided with as many more as they asked for."""
    random, gains, outcomes = np.random.default_rng(1), [0, GAIN / 3], []
    while len(outcomes) < draws:
        first = draw(random, shape, 200, gains)
        if wanted := evaluated(first).decisions[0].rows_to_settle:
            pairs = zip(first, draw(random, shape, wanted - 200, gains), strict=True)
            outcomes.append(evaluated([np.concatenate(pair) for pair in pairs]).decisions[0].outcome)
    return np.mean(np.array(outcomes) != "undecided")


def rankings(shape, gains, draws):
    random = np.random.default_rng(2)
    return [ranks(subject_of(evaluated(draw(random, shape, 500, gains)))) for _ in range(draws)]


def weak_topics(shape, loss, draws):
    """Of four topics of 200 questions, the first is harder by `loss`."""
    random, topics = np.random.default_rng(3), np.arange(800) % 4
    found = (
        evaluated(draw(random, shape, 800, [-loss * (topics == 0)]), topics=topics) for _ in range(draws)
    )
    return np.mean(["weak_slice" in codes(result) for result in found])


def further_rates(shape, draws):
    return (
        np.mean([any(each.behind for each in ranked) for ranked in rankings(shape, [0] * 5, draws)]),
        np.mean([len(ranked[0].ahead_of) == 4 for ranked in rankings(shape, [0, 0, 0, 0, 0.4], draws // 4)]),
        weak_topics(shape, 0, draws),
        weak_topics(shape, 0.5, draws // 4),
        settled(shape, draws // 4),
    )


def _shares(values):
    return [f"{value:.1%}" for value in values]


if __name__ == "__main__":
    draws = int(sys.argv[1]) if len(sys.argv) > 1 else 400
    head = ["Marks", "Questions × tries", "Mean held", "Difference held", "False verdicts", "Gain found"]
    lines = [
        [shape, f"{questions:,} × {tries}", *_shares(rates(shape, questions, tries, draws // min(tries, 2)))]
        for shape, questions, tries in TRIALS
    ]
    print(table(head, lines), flush=True)
    head = ["Marks", "False order", "Leader found", "False weak group", "Weak group found", "Settled"]
    print(table(head, [[shape, *_shares(further_rates(shape, draws))] for shape in (HALF, STARS, LATENCY)]))
