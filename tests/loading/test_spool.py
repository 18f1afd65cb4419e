"""Large text whose features are read is parsed once."""

import numpy as np
import polars as pl
import pytest

import reportgen
from reportgen.loading import limits
from reportgen.loading.sources.delimited import Delimited
from tests.simulations.segments import binary

ROWS = 3000


@pytest.mark.parametrize("has_room", [True, False])
def test_a_spool_saves_passes_and_changes_nothing(tmp_path, monkeypatch, has_room):
    """The list of mistakes quotes cells as they are written, and so needs a pass over the text."""
    random, path = np.random.default_rng(0), tmp_path / "in.csv"
    columns = {"kind": random.choice(["007", "b"], ROWS), "x": random.normal(size=ROWS).round(1)}
    scored = binary(random, ROWS, np.where(columns["x"] > 0.3, 0, 2.5))
    pl.DataFrame(columns | scored).write_csv(path, float_precision=4)
    monkeypatch.setattr("reportgen.loading.sources.streams._LARGEST_BLOCK", 12_000)

    def report(name):
        result = reportgen.evaluate(path, features="*", mistakes=5, format="json", out=tmp_path / name)
        return result, (tmp_path / name / "mistakes.csv").read_text()

    plain, blocks, finished = report("plain"), Delimited._blocks, []

    def counted(table, size):
        yield from blocks(table, size)
        finished.append(size)

    monkeypatch.setattr(Delimited, "_blocks", counted)
    monkeypatch.setattr(limits, "SPOOLED_FROM_BYTES", 0)
    monkeypatch.setattr(limits, "SPOOLED_BYTES", 10_000_000 if has_room else 100_000)
    assert report("spooled") == plain
    assert plain[0].models[0].segments
    assert len(finished) == 2 if has_room else len(finished) > 3
