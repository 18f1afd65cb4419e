"""Work that can multiply the time, as ratios of CPU time: python -m tests.benchmarks.cliffs [REPEATS]"""

import subprocess
import sys

from tests.benchmarks.measuring import SCRATCH, evaluating, medians
from tests.benchmarks.segments import features_file

ROWS = 20_000
SLICED = {
    "Binary, 300 slice values": ("binary", 2, 300),
    "Regression, 300 slice values": ("regression", 0, 300),
    "100 classes as labels, 100 slice values": ("labels", 100, 100),
    "100 classes with probabilities, 100 slice values": ("multiclass", 100, 100),
    "1,000 classes as labels, 100 slice values": ("labels", 1000, 100),
    "1,000 classes with probabilities, 100 slice values": ("multiclass", 1000, 100),
}


def write(title, path):
    """Ten scattered rows for each buyer, under a name that does not give the clusters away."""
    import numpy as np
    import polars as pl

    from tests.benchmarks import data

    (kind, classes, values), random = SLICED[title], np.random.default_rng(0)
    columns = getattr(data, kind)(random, ROWS, *([classes] if classes > 2 else []))
    if kind == "binary":  # enough positives for every slice to be judged
        columns["y_score"] **= 0.3
        columns["y_true"] = (random.random(ROWS) < columns["y_score"]).astype(int)
    for name, count in (("shop", values), ("buyer", ROWS // 10)):
        columns[name] = name + pl.Series(random.integers(0, count, ROWS)).cast(str)
    pl.DataFrame(columns).write_parquet(path)


def _compare(title, without, added, repeats):
    costs = list(medians({"without": evaluating(*without), "with": evaluating(*added)}, repeats).values())
    cells = " | ".join(f"{cost.cpu:.1f} s, {cost.megabytes:,.0f} MB" for cost in costs)
    print(f"| {title} | {cells} | {costs[1].cpu / costs[0].cpu:.2f} |", flush=True)


def main(repeats=3):
    SCRATCH.mkdir(exist_ok=True)
    print(f"| {ROWS:,} rows, CPU time | Plain | `--cluster` | Ratio |\n|---|---:|---:|---:|")
    for title, (kind, classes, values) in SLICED.items():
        path = SCRATCH / f"sliced-{kind}-{classes}-{values}.parquet"
        if not path.exists():
            code = f"from {__spec__.name} import write; write({title!r}, {str(path)!r})"
            subprocess.run([sys.executable, "-c", code], check=True)
        words = [path, "--slice", "shop", *(["--probabilities", "p_{class}"] if kind == "multiclass" else [])]
        _compare(title, words, [*words, "--cluster", "buyer"], repeats)
    print("\n| CPU time | Parquet | CSV | Ratio |\n|---|---:|---:|---:|")
    files = ([features_file(1_000_000, 50, suffix), "--features", "*"] for suffix in ("parquet", "csv"))
    _compare("`--features '*'`, 1 million rows by 50", *files, repeats)


if __name__ == "__main__":
    main(*map(int, sys.argv[1:]))
