"""Memory must not follow the size of a column that nobody named."""

import sqlite3
import tracemalloc
from contextlib import closing

import numpy as np
import pandas as pd
import polars as pl
import pyarrow.parquet
import pytest

import reportgen
from reportgen.loading import limits
from reportgen.loading.doubts.tables import _abridged
from reportgen.loading.sources import databases, delimited, table
from reportgen.loading.sources.footers import first_row_group
from tests.loading.seen import load

RANDOM = np.random.default_rng(0)
ROWS = pl.DataFrame(
    {
        "question": [f"{at} " + "word " * 1000 for at in range(400)],
        "id": np.arange(400) // 2,
        "model": ["a", "b"] * 200,
        "y_true": RANDOM.normal(size=200).repeat(2),
        "y_pred": [None, *RANDOM.normal(size=399)],
        "answer": [f"{at} " + "word " * 1000 for at in range(400)],
    }
)


@pytest.fixture
def long_cells_read(monkeypatch):
    """The most that any chunk has held of them."""
    monkeypatch.setattr(limits, "BULKY_BYTES", 1_000_000)
    most, start = [0], table.Chunk.__init__

    def counting(chunk, columns, height, *others, **more):
        most[0] = max(most[0], height if {"question", "answer"} & set(columns) else 0)
        start(chunk, columns, height, *others, **more)

    monkeypatch.setattr(table.Chunk, "__init__", counting)
    return most


@pytest.mark.parametrize(
    "options", [{}, {"features": "*"}, {"models_by": "model", "id": "id", "features": "*"}]
)
@pytest.mark.parametrize("kind", ["parquet", "partition", "pandas", "polars", "csv"])
def test_no_pass_reads_long_unused_columns(long_cells_read, tmp_path, kind, options):
    path = tmp_path / "day=1" / f"in.{'csv' if kind == 'csv' else 'parquet'}"
    path.parent.mkdir()
    if kind == "csv":  # which is read in blocks of bytes, so only holding it would cost
        ROWS.rename({"question": "prompt"}).write_csv(path)
    else:
        ROWS.write_parquet(path)
    data = {"partition": tmp_path, "pandas": ROWS.to_pandas(), "polars": ROWS}.get(kind, path)
    result = reportgen.evaluate(data, **options, where="day=1" if kind == "partition" else None)
    assert long_cells_read[0] <= (limits.TELLING_ROWS if kind in ("csv", "polars") else 0)
    assert not options or result.segment_search.skipped["answer"] == "free_text"


def test_a_long_column_that_is_named_is_read(long_cells_read):
    frame = pd.DataFrame(
        {"y_true": [1, 0, None] * 100, "y_score": [0.8, 0.3, None] * 100, "answer": "a" * 9000}
    )
    seen = load(frame, slice="answer")
    assert (set(seen.slices()), seen.source.dropped) == ({"a" * 9000}, {"missing_truth": 100})


@pytest.mark.parametrize("kind", ["irregular", "query"])
def test_rows_that_pass_through_python_come_a_few_at_a_time(tmp_path, monkeypatch, kind):
    monkeypatch.setattr(delimited, "_SLOW_BYTES", 100_000)
    monkeypatch.setattr(databases, "_BATCH_BYTES", 100_000)
    monkeypatch.setattr("reportgen.loading.sources.streams._LARGEST_BLOCK", 50_000)
    path, query = tmp_path / "in", "select * from t" if kind == "query" else None
    if query:
        with closing(sqlite3.connect(path)) as database:
            ROWS.to_pandas().to_sql("t", database, index=False)
    else:
        path.write_text(ROWS.write_csv().replace(",a,", ', "a",'))
    tracemalloc.start()
    try:
        assert len(load(path, query=query).truth) == 199
        assert tracemalloc.get_traced_memory()[1] < ROWS.estimated_size() / 2
    finally:
        tracemalloc.stop()


def test_cells_that_turn_long_later_are_kept_as_hashes():
    cells = _abridged(pl.Series(["a", None, "b" * 999, "b" * 999, "b" * 998]))
    assert cells[:2].to_list() == ["a", None] and cells.n_unique() == 4 and cells.str.len_bytes().max() < 30


@pytest.mark.parametrize("writer", ["polars", "pyarrow"])
def test_a_footer_s_sizes_are_those_that_pyarrow_reads(tmp_path, writer):
    frame = ROWS.with_columns(both=pl.struct("id", "model"), **{f"c{at}": at / 2 for at in range(20)})
    frame.write_parquet(tmp_path / "in", row_group_size=150, use_pyarrow=writer == "pyarrow")
    group = pyarrow.parquet.read_metadata(tmp_path / "in").row_group(0)
    rows, sizes = first_row_group(str(tmp_path / "in"))
    assert (rows, list(sizes)) == (group.num_rows, frame.columns)
    assert (
        sizes["question"] == group.column(0).total_uncompressed_size
        and sizes.total() == group.total_byte_size
    )
