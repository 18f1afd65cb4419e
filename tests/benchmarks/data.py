"""Write one of the benchmarks' files: python -m tests.benchmarks.data KIND ROWS PATH"""

import sys
from pathlib import Path

import numpy as np
import polars as pl
import pyarrow.parquet as pq
from scipy.special import expit, logit, softmax

_PART = 1_000_000


def binary(random, rows):
    """3% positives and unrounded scores, with a ROC AUC of 0.92."""
    truth = random.random(rows) < 0.03
    odds = logit(0.03) + 2 * (random.normal(size=rows) + 2 * truth) - 2
    return {"y_true": truth.astype(np.int64), "y_score": expit(odds)}


def compared(random, rows):
    columns = binary(random, rows)
    return columns | {
        "challenger": expit(logit(columns["y_score"]) + random.normal(0, 0.5, rows)),
        "region": pl.Series(["Africa", "Americas", "Asia", "Europe", "Oceania"]).gather(
            random.integers(0, 5, rows)
        ),
        "amount": random.lognormal(4, 1, rows).round(2),
        "day": np.datetime64("2026-01-01") + random.integers(0, 180, rows),
    }


def regression(random, rows):
    truth = random.lognormal(3, 0.5, rows)
    return {"y_true": truth, "y_pred": truth * random.lognormal(0, 0.2, rows)}


def multiclass(random, rows, classes):
    truth, odds = random.integers(0, classes, rows), random.normal(size=(rows, classes))
    odds[np.arange(rows), truth] += 3
    probabilities = softmax(3 * odds, axis=1)
    return {"y_true": truth} | {f"p_{label}": probabilities[:, label] for label in range(classes)}


def labels(random, rows, classes):
    truth = random.integers(0, classes, rows)
    predicted = np.where(random.random(rows) < 0.7, truth, random.integers(0, classes, rows))
    return {"y_true": "c" + pl.Series(truth).cast(str), "y_pred": "c" + pl.Series(predicted).cast(str)}


def parts(kind, rows):
    random, classes = np.random.default_rng(0), int(kind.removeprefix("classes")) if "classes" in kind else 0
    step = 10 * _PART // classes if classes else _PART
    for start in range(0, rows, step):
        size = min(step, rows - start)
        make = {"binary": binary, "compared": compared, "regression": regression}.get(kind)
        yield pl.DataFrame(make(random, size) if make else multiclass(random, size, classes))


def write(kind, rows, path):
    unfinished = path.with_suffix(".part")
    if path.suffix == ".csv":
        with unfinished.open("wb") as file:
            for index, part in enumerate(parts(kind, rows)):
                part.write_csv(file, include_header=not index)
    else:
        with pq.ParquetWriter(unfinished, next(parts(kind, 1)).to_arrow().schema) as writer:
            for part in parts(kind, rows):
                writer.write_table(part.to_arrow(), row_group_size=min(len(part), 250_000))
    unfinished.rename(path)


if __name__ == "__main__":
    write(sys.argv[1], int(sys.argv[2]), Path(sys.argv[3]))
