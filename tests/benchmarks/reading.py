"""Reading, checking and surveying a clean file, against a bare Polars read of it."""

import statistics
import tempfile
import time
from pathlib import Path

import numpy as np
import polars as pl

from reportgen.config import Options
from reportgen.loading import open_dataset

ROWS = 1_000_000
REPEATS = 15


def surveyed(path):
    with open_dataset(path, Options()) as dataset:
        return dataset.plan


def compare(path, bare):
    seconds = {bare: [], surveyed: []}
    for _ in range(REPEATS):
        for read, times in seconds.items():
            start = time.perf_counter()
            read(path)
            times.append(time.perf_counter() - start)
    theirs, ours = (statistics.median(times) for times in seconds.values())
    print(f"{path.name}: Polars {theirs:.3f} s, reportgen {ours:.3f} s, {ours / theirs:.1f} times")


def main():
    random = np.random.default_rng(0)
    truth = (random.random(ROWS) < 0.03).astype(int)
    frame = pl.DataFrame(
        {"y_true": truth, "y_score": 1 / (1 + np.exp(4 - 2 * truth - random.normal(size=ROWS)))}
    )
    print(f"{ROWS:,} rows, medians of {REPEATS}")
    with tempfile.TemporaryDirectory() as folder:
        frame.write_csv(Path(folder, "scores.csv"))
        frame.write_parquet(Path(folder, "scores.parquet"))
        compare(Path(folder, "scores.csv"), pl.read_csv)
        compare(Path(folder, "scores.parquet"), pl.read_parquet)


if __name__ == "__main__":
    main()
