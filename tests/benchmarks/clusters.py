"""What clusters cost: python -m tests.benchmarks.clusters [REPEATS] [ROWS]"""

import subprocess
import sys

from tests.benchmarks.measuring import SCRATCH, evaluating, medians


def write(rows, path):
    """Ten scattered rows for each customer, beside columns that look telling and are not."""
    import numpy as np
    import polars as pl

    from tests.benchmarks.data import binary

    random = np.random.default_rng(0)
    number = pl.Series(random.integers(0, rows // 10, rows))
    columns = binary(random, rows) | {
        "buyer": "C" + number.cast(pl.String).str.zfill(8),
        "order_id": np.arange(rows),
        "payment_type": pl.Series(["card", "cash", "transfer"]).gather(random.integers(0, 3, rows)),
    }
    pl.DataFrame(columns).write_parquet(path, row_group_size=250_000)


def main(repeats=3, rows=10_000_000):
    path = SCRATCH / f"customers-{rows}.parquet"
    if not path.exists():
        SCRATCH.mkdir(exist_ok=True)
        code = f"from tests.benchmarks.clusters import write; write({rows}, {str(path)!r})"
        subprocess.run([sys.executable, "-c", code], check=True)
    works = {f"`--cluster {name}`": evaluating(path, "--cluster", name) for name in ("none", "buyer")}
    costs = medians(works, int(repeats))
    print(f"| {int(rows):,} rows | Cost | CPU |\n|---|---:|---:|")
    for title, cost in costs.items():
        print(f"| {title} | {cost} | {cost.cpu:.1f} s |")


if __name__ == "__main__":
    main(*sys.argv[1:])
