"""The least that counting a Parquet file can cost: bare_scan.py SCORES.parquet"""

import sys

import numpy as np
import polars as pl

counts = np.zeros(2 << 16)
for batch in pl.scan_parquet(sys.argv[1]).collect_batches():
    bins = (batch["y_score"].to_numpy() * 65535).astype(np.int64)
    counts += np.bincount(bins * 2 + batch["y_true"].to_numpy(), minlength=len(counts))
print(counts.sum())
