"""Quick versions of the nightly simulations."""

from dataclasses import replace

import pytest

from tests.simulations import month
from tests.simulations.nightly import Setting, histories, share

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


def test_the_month_speaks_on_the_nights_it_should(tmp_path):
    with pytest.warns(UserWarning, match="demand-2026-06-30"):
        batches = list(month.replay(tmp_path))
    expected = {night: [("fraud", "degraded")] for night in range(month.DECLINE_NIGHT, month.NIGHTS + 1)}
    expected[month.STALE_NIGHT] = [(name, "stale_data") for name in ("fraud", "churn", "demand")]
    expected[month.NIGHTS].append(("demand", "failed"))
    assert {batch.date.day: found for batch in batches if (found := month.changes(batch))} == expected
    assert "no degraded" in (tmp_path / "fraud/report.html").read_text()
