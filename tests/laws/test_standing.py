"""What can never improve a model's standing, for any task and option."""

import numpy as np
import pytest
from scipy.special import expit, logit

from tests.laws.worlds import result_in, world_of

pytestmark = pytest.mark.xdist_group("laws")
PAIRS = [
    seed
    for seed in range(220)
    if len(world_of(seed).options[world_of(seed).models]) == 2 and world_of(seed).rows > 4
][:45]
MIRROR = {"better": "worse", "worse": "better"}


def columns_of(world, model):
    return [name for name in world.data if name.partition("_")[0] == model]


def test_the_draws_hold_every_task_and_outcome():
    assert {result_in(seed).task for seed in PAIRS} >= {
        "binary",
        "multiclass",
        "ordinal",
        "regression",
        "graded",
    }
    assert {result_in(seed).decisions[0].outcome for seed in PAIRS} >= {"better", "worse", "undecided"}


@pytest.mark.parametrize("seed", PAIRS)
def test_blanking_predictions_never_makes_a_model_win(seed):
    world = world_of(seed)
    skips = np.random.default_rng(seed).random(world.rows) < 0.25
    skips[:4] = False
    blank = {name: np.where(skips, np.nan, world.data[name]) for name in columns_of(world, "m1")}
    after = world.changed(blank).result().decisions[0]
    assert after.outcome != "better" or result_in(seed).decisions[0].by_its_range == "better"


@pytest.mark.parametrize("seed", PAIRS)
def test_a_model_with_noise_added_never_beats_itself(seed):
    world, random = world_of(seed), np.random.default_rng(seed)
    hit = random.random(world.rows) < 0.3
    order = np.where(hit, random.integers(0, world.rows, world.rows), np.arange(world.rows))
    noisy = {name.replace("m0", "m1"): world.data[name][order] for name in columns_of(world, "m0")}
    if world.models == "score":
        noisy = {"m1": expit(logit(world.data["m0"]) + random.normal(size=world.rows))}
    assert world.changed(noisy).result().advice.action != "switch"


@pytest.mark.parametrize("seed", PAIRS)
def test_swapping_two_models_mirrors_the_decision(seed):
    world = world_of(seed)
    first = result_in(seed).decisions[0]
    (second,) = world.changed(**{world.models: world.options[world.models][::-1]}).result().decisions
    assert second.by_its_range == MIRROR.get(first.by_its_range, first.by_its_range)
    assert second.min_difference == pytest.approx(first.min_difference)
    assert first.difference is None or second.difference == pytest.approx(-first.difference, abs=1e-9)
    assert {first.outcome, second.outcome} != {"better"}
