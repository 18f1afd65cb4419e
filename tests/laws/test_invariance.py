"""What must not change a result: the order of the rows, the kind of file, and counting equal rows."""

import numpy as np
import polars as pl
import pytest

from reportgen import render
from tests.laws.worlds import differences, result_in, world_of

pytestmark = pytest.mark.xdist_group("laws")
SEEDS = range(60)
COUNTABLE = [seed for seed in range(80) if not {"time", "features"} & world_of(seed).options.keys()]


def test_the_draws_hold_every_task_and_option():
    for seeds, lacking in ((SEEDS, set()), (COUNTABLE, {"time", "features"})):
        assert {result_in(seed).task for seed in seeds} >= {
            "binary",
            "multiclass",
            "ordinal",
            "regression",
            "graded",
        }
        for option in {
            "slice",
            "protected",
            "weight",
            "cluster",
            "split",
            "features",
            "time",
            "cost_fp",
        } - lacking:
            assert sum(option in world_of(seed).options for seed in seeds) >= 4, option


@pytest.mark.parametrize("seed", SEEDS)
def test_neither_the_order_of_the_rows_nor_the_kind_of_file_matters(seed, tmp_path):
    world = world_of(seed)
    shuffled = pl.DataFrame(world.taking(np.random.default_rng(seed).permutation(world.rows)).data)
    kind = ("csv", "parquet", "ndjson")[seed % 3]
    getattr(shuffled, f"write_{kind}")(path := tmp_path / f"rows.{kind}")
    assert differences(result_in(seed), world.result(path), "/source/file", "/source/fingerprint") == []


@pytest.mark.parametrize("seed", COUNTABLE)
def test_a_count_equals_so_many_rows(seed):
    world = world_of(seed).taking(slice(300))
    times = np.random.default_rng(seed).choice(3, world.rows, p=[0.9, 0.05, 0.05]) + 1
    counted = world.changed({"n": times}, count="n").result()
    written_out = world.taking(np.repeat(np.arange(world.rows), times)).result()
    assert differences(counted, written_out, "/source/") == []


@pytest.mark.parametrize("seed", SEEDS[:24])
def test_every_section_can_be_written(seed, tmp_path):
    html, markdown = render(result_in(seed), tmp_path, format="html,md", language=("en", "ja")[seed % 2])
    assert 'id="metrics"' in html.read_text() and "**" in markdown.read_text()
