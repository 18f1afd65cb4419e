"""Replay a simulated month of nightly runs, with a decline in it.

python -m tests.simulations.month [FOLDER]
"""

import datetime
import sys
import warnings
from pathlib import Path

import numpy as np
import polars as pl

import reportgen
from tests.simulations.nightly import ROWS, binary_scores

NIGHTS = 30
STALE_NIGHT, DECLINE_NIGHT = 12, 24
LAST = datetime.date(2026, 6, 30)
CONFIG = """\
# Simulated: fraud's ROC AUC falls from 0.92 to 0.87 on 24 June, and the last forecast never arrives.
out = "."

[[evaluation]]
name = "fraud"
title = "Simulated: card fraud"
data = "predictions/fraud-{date}.parquet"
threshold = 0.2
unit = "transactions"
class_names = { 1 = "fraud", 0 = "genuine" }
gate = ["rows>=10000", "no degraded"]

[[evaluation]]
name = "churn"
title = "Simulated: customer churn"
data = "predictions/churn-{date}.parquet"
unit = "customers"
class_names = { 1 = "leaves", 0 = "stays" }
gate = ["no degraded"]

[[evaluation]]
name = "demand"
title = "Simulated: demand forecast"
data = "predictions/demand-{date}.parquet"
unit = "orders"
"""


def predictions(night):
    """The night's columns, by evaluation."""
    random = np.random.default_rng([LAST.year, night])
    names = ("y_true", "y_score")
    fraud = binary_scores(random, ROWS, 0.92 if night < DECLINE_NIGHT else 0.87)
    risk = random.beta(0.4, 0.9, 5000)
    churn = (random.random(5000) < risk).astype(int), risk
    tables = {"fraud": dict(zip(names, fraud, strict=True)), "churn": dict(zip(names, churn, strict=True))}
    if night < NIGHTS:
        demand = random.lognormal(4, 0.4, 5000)
        tables["demand"] = {"y_true": demand, "y_pred": demand + random.normal(0, 8, 5000)}
    return tables


def replay(folder):
    """Each night's batch. Only the last two make documents; the history needs none."""
    (folder / "predictions").mkdir(parents=True, exist_ok=True)
    (folder / "reportgen.toml").write_text(CONFIG)
    for night in range(1, NIGHTS + 1):
        date = LAST - datetime.timedelta(NIGHTS - night)
        for name, columns in predictions(night - (night == STALE_NIGHT)).items():
            pl.DataFrame(columns).write_parquet(folder / f"predictions/{name}-{date}.parquet")
        formats = "html,pdf,json" if night >= NIGHTS - 1 else "json"
        yield reportgen.run(folder / "reportgen.toml", as_of=date, format=formats, jobs=1)


def changes(batch):
    watched = ("degraded", "stale_data", "target_shift")
    found = [
        (name, f.code) for name, result in batch.results.items() for f in result.findings if f.code in watched
    ]
    return [*found, *((name, "failed") for name in batch.errors)]


def main(folder="reports/month"):
    for batch in replay(Path(folder)):
        print(batch.date, f"exit {batch.status:d} ", ", ".join(map(": ".join, changes(batch))))
    print(batch.outcomes[0].paths[0], batch.index, sep="\n")


if __name__ == "__main__":
    warnings.filterwarnings("ignore", "demand: ")  # its missing file is part of the story, and is printed
    main(*sys.argv[1:])
