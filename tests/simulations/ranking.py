"""`make simulate`: the rates of the ranking task."""

import sys

import numpy as np

from docs.generate import table
from reportgen import evaluate
from reportgen.tasks.ranking.measure.sums import METRICS
from tests.arrays import codes


def searches(random, lists, *skills, length=20, rarity=1.5, popularity=0.0):
    """Lists of the same items, some easier than others. The models know nothing of popularity."""
    ease, merit = random.normal(-rarity, 1, (lists, 1)), random.normal(size=(lists, length))
    appeal = ease + merit + popularity * np.linspace(-1, 1, length) + random.normal(0, 0.7, merit.shape)
    scores = {
        f"m{at}": ease + skill * merit + random.normal(size=merit.shape) for at, skill in enumerate(skills)
    }
    return {
        "query_id": np.arange(lists).repeat(length),
        "item_id": np.tile(np.arange(length), lists),
        "y_true": np.digitize(appeal, [0, 1]).ravel().astype(float),
    } | {name: own.ravel() for name, own in scores.items()}


def models_of(data):
    return [name for name in data if name[0] == "m"]


def result_of(data, **options):
    return evaluate(data, score=models_of(data), **{"top": 5} | options)


def judged_where(data, is_judged):
    return data | {"y_true": np.where(is_judged, data["y_true"], np.nan)}


def judged_for_the_reference(data, top=5, length=20):
    """As when only what today's system shows has ever been seen by anyone."""
    places = (-data["m0"].reshape(-1, length)).argsort().argsort()
    return judged_where(data, places.ravel() < top)


def rates(lists, draws):
    random = np.random.default_rng(lists)

    def results(*skills, change=lambda data: data, **shape):
        return [result_of(change(searches(random, lists, *skills, **shape))) for _ in range(draws)]

    def with_outcome(found, *outcomes):
        return np.mean([result.decisions[0].outcome in outcomes for result in found])

    def with_code(found, code):
        return np.mean([code in codes(result) for result in found])

    for title, skill, shape in (("dense", 1, {}), ("sparse", 0.3, {"length": 100, "rarity": 3})):
        right = result_of(searches(random, 40_000, skill, **shape)).models[0].metrics
        equal = results(skill, skill, **shape)
        models = [model for result in equal for model in result.models]
        held = {
            name: np.mean([own.metrics[name].holds(right[name].value) for own in models]) for name in METRICS
        }
        yield f"NDCG's range holds, {title}", held["ndcg"]
        yield f"The worst of the six ranges holds, {title}", min(held.values())
        yield f"Equal models get `better` or `worse`, {title}", with_outcome(equal, "better", "worse")
    yield "A random order escapes `no_skill`", 1 - with_code(results(0), "no_skill")
    unequal = results(0.6, 1.2)
    yield "A model with twice the signal is `better`", with_outcome(unequal, "better")
    yield "`popular_as_good`, where popularity means nothing", with_code(unequal, "popular_as_good")
    yield (
        "`popular_as_good`, where it beats the model",
        with_code(results(0.6, popularity=1.5), "popular_as_good"),
    )
    few = results(0.6, 1.2, change=lambda data: judged_where(data, random.random(20 * lists) > 0.02))
    yield "`unjudged_results`, with 2% unjudged at random", with_code(few, "unjudged_results")
    pooled = results(0.6, 1.2, change=judged_for_the_reference)
    yield "`unjudged_results`, with only the reference's top judged", with_code(pooled, "unjudged_results")
    yield "The better model is then called `worse`", with_outcome(pooled, "worse")


if __name__ == "__main__":
    draws = int(sys.argv[1]) if len(sys.argv) > 1 else 200
    few, many = (dict(rates(lists, draws)) for lists in (30, 300))
    print(
        table(["How often", "30 lists", "300 lists"], [[n, f"{few[n]:.1%}", f"{many[n]:.1%}"] for n in few])
    )
