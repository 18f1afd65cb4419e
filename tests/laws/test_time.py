"""Naming the time column never gives skill to a model that had none."""

import numpy as np
import pytest

from tests.laws.worlds import World, pick

SEEDS = range(40)


def dated_world(seed):
    """Series of any shape and length, and four models that know little or nothing about them."""
    random = np.random.default_rng(seed)
    series, days = shape = pick(random, [(1, 40), (1, 400), (3, 100), (60, 10)])
    shocks = random.normal(size=shape)
    truth = pick(
        random,
        [
            shocks,
            shocks.cumsum(axis=1),
            shocks + np.roll(shocks, 1, axis=1),
            shocks + 3 * (np.arange(days) % 7 > 4),
            random.poisson(0.4, shape).astype(float),
        ],
    )
    mean, last = truth.mean(), np.roll(truth, 1, axis=1)
    models = {
        "constant": np.full(shape, mean),
        "zero": np.zeros(shape),
        "noise": mean + 0.3 * random.normal(size=shape),
        "damped": 0.9 * last + 0.1 * mean,
    }
    data = {name: values.ravel() for name, values in {"y_true": truth, **models}.items()}
    data["day"] = np.tile((np.datetime64("2020-01-01") + np.arange(days)).astype(str), series)
    data["shop"] = np.repeat(np.arange(series), days)
    # The first week only gives earlier values, so that both reports judge the same rows.
    early = np.tile(np.arange(days) < 7, series)
    data |= {name: np.where(early, np.nan, data[name]) for name in models}
    return World(data, {"task": "regression", "prediction": list(models)}), pick(random, [1, 1, 7])


@pytest.mark.parametrize("seed", SEEDS)
def test_naming_the_time_never_gives_skill(seed):
    world, lag = dated_world(seed)
    plain, timed = world.result(), world.changed(time="day", series="shop", lag=lag).result()
    assert timed.rows == plain.rows
    assert not all(model.beats_baseline for model in plain.models)
    gained = [
        new.name
        for old, new in zip(plain.models, timed.models, strict=True)
        if new.beats_baseline > old.beats_baseline
    ]
    assert gained == []
