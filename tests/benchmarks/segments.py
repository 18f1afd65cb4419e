"""What the search for weak segments, and the list of mistakes, add to a report."""

import subprocess
import sys

from tests.benchmarks.measuring import SCRATCH, evaluating, medians

CASES = ((20_000, 10, "csv", 3), (1_000_000, 50, "parquet", 1), (1_000_000, 50, "csv", 1))
"""Rows, features, format and repeats."""


def write(rows, features, path):
    """A fifth of the features are categories. The score is noise on 6% of the rows."""
    import numpy as np
    import polars as pl

    from tests.simulations.segments import binary

    random, names = np.random.default_rng(0), pl.Series([f"kind {letter}" for letter in "abcde"])
    columns = {f"c{k}": names.gather(random.integers(0, 5, rows)) for k in range(features // 5)}
    columns |= {f"x{k}": random.normal(size=rows).round(4) for k in range(features - len(columns))}
    weak = (columns["c0"] == "kind c").to_numpy() & (columns["x3"] > 0.5)
    frame = pl.DataFrame(columns | binary(random, rows, np.where(weak, 0, 1.8)))
    frame.write_csv(path) if path.endswith("csv") else frame.write_parquet(path)


def features_file(rows, features, suffix):
    path = SCRATCH / f"features{features}-{rows}.{suffix}"
    if not path.exists():
        SCRATCH.mkdir(exist_ok=True)
        subprocess.run([sys.executable, "-m", __spec__.name, str(rows), str(features), path], check=True)
    return path


def main():
    for rows, features, suffix, repeats in CASES:
        path = features_file(rows, features, suffix)
        works = {
            "plain": evaluating(path),
            "--features": evaluating(path, "--features", "*"),
            "and --mistakes": evaluating(path, "--features", "*", "--mistakes", 100),
        }
        for title, cost in medians(works, repeats).items():
            print(
                f"{rows:,} rows by {features}, {suffix}, {title}: {cost}, {cost.cpu:.1f} s of CPU", flush=True
            )


if __name__ == "__main__":
    write(int(sys.argv[1]), int(sys.argv[2]), sys.argv[3]) if sys.argv[1:] else main()
