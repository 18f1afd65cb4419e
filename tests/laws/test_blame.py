"""A model with the true probabilities is seldom called biased or miscalibrated, whatever the options."""

import numpy as np
import pytest
from scipy.stats import binom

from tests.simulations.truthful import blames, truthful_world

pytestmark = pytest.mark.filterwarnings("ignore:.*no effect")
DRAWS = 24


def test_the_truth_is_blamed_in_at_most_one_report_in_twenty():
    """The limit allows for so few draws. `make simulate` gives the rate."""
    worlds = [truthful_world(np.random.default_rng(seed), sizes=(300, 600)) for seed in range(DRAWS)]
    blamed = [(codes, world.options) for world in worlds if (codes := blames(world.result()))]
    assert len(blamed) <= binom.ppf(0.95, DRAWS, 0.05), blamed
    used = {option for world in worlds for option in world.options}
    assert {"slice", "protected", "cluster", "weight", "split", "prevalence", "features", "cost_fp"} <= used
