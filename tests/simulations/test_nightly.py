"""Quick versions of the nightly simulations."""

from dataclasses import replace

import pytest

from tests.simulations.nightly import SMALL, Setting, ever, histories, share

USUAL = Setting("binary", 0.92)
POOL = 60


def test_degraded_is_quiet_on_unchanged_nights():
    replays = list(histories([(USUAL, 25)], 24, POOL))
    assert share(replays, slice(1, None)) <= 0.02
    assert share(replays, slice(1, None), "target_shift") <= 0.02


@pytest.mark.parametrize("runs", [3, 14])
def test_degraded_fires_on_a_fall_from_092_to_087(runs):
    replays = histories([(USUAL, runs), (replace(USUAL, quality=0.87), 1)], 60, POOL)
    assert share(replays, slice(runs, None)) >= 0.95


def test_a_lasting_fall_on_small_nights_is_found_within_two_weeks():
    replays = list(histories([(SMALL, 28), (replace(SMALL, quality=0.87), 14)], 8, 150))
    assert share(replays, slice(1, 28)) <= 0.02
    assert ever(replays, slice(28, None)) >= 0.85
