"""Reading, checking and surveying a clean file: against a bare Polars read, and without the checks."""

import statistics
import tempfile
import time
from collections import Counter
from contextlib import ExitStack, contextmanager, nullcontext
from pathlib import Path
from unittest.mock import patch

import numpy as np
import polars as pl

from reportgen.evaluation import evaluate_data
from reportgen.loading import open_dataset
from reportgen.options import Options
from tests.benchmarks import data

ROWS = 1_000_000
REPEATS = 15
CHECK_REPEATS = 5


def surveyed(path):
    with open_dataset(path, Options()) as dataset:
        assert not dataset.source.doubts


def evaluated(path):
    evaluate_data(path, Options())


@contextmanager
def unchecked():
    """Without the checks, and without what the survey gathers only for them."""
    stubs = {
        "reportgen.loading.dataset.examine": lambda *_: {},
        "reportgen.loading.survey.totals.scores_by_outcome": lambda *_: {},
        "reportgen.loading.survey.totals.overruled": lambda *_: Counter(),
        "reportgen.loading.survey.totals._fractions": lambda *_: 0,
        "reportgen.loading.survey.totals._outliers": lambda *_: frozenset(),
    }
    with ExitStack() as patches:
        for name, stub in stubs.items():
            patches.enter_context(patch(name, stub))
        yield


def medians(path, clock, repeats, *rivals):
    """Each rival is a work and the setting that it runs in. They take turns at going first."""
    seconds = {rival: [] for rival in rivals}
    for repeat in range(repeats):
        for work, setting in rivals[:: 1 if repeat % 2 else -1]:
            with setting():
                start = clock()
                work(path)
                seconds[work, setting].append(clock() - start)
    return map(statistics.median, seconds.values())


def shapes(random):
    binary, classes = data.binary(random, ROWS), data.multiclass(random, ROWS, 5)
    likeliest = np.argmax([classes[f"p_{label}"] for label in range(5)], axis=0)
    return {
        "scores": binary,
        "labels_and_scores": binary | {"y_pred": (binary["y_score"] >= 0.5).astype(int)},
        "labels_and_5_probabilities": classes | {"y_pred": likeliest},
        "regression": data.regression(random, ROWS),
    }


def main():
    print(f"{ROWS:,} rows, medians of {REPEATS}")
    with tempfile.TemporaryDirectory() as folder:
        for name, columns in shapes(np.random.default_rng(0)).items():
            pl.DataFrame(columns).write_csv(Path(folder, f"{name}.csv"))
            pl.DataFrame(columns).write_parquet(Path(folder, f"{name}.parquet"))
        for name, bare in (("scores.csv", pl.read_csv), ("scores.parquet", pl.read_parquet)):
            theirs, ours = medians(
                Path(folder, name), time.perf_counter, REPEATS, (bare, nullcontext), (surveyed, nullcontext)
            )
            print(f"{name}: Polars {theirs:.3f} s, reportgen {ours:.3f} s, {ours / theirs:.1f} times")
        print(f"\nWhat the checks on the reading add, in CPU time, medians of {CHECK_REPEATS}")
        for path in sorted(Path(folder).iterdir()):
            bare, checked = medians(
                path, time.process_time, CHECK_REPEATS, (surveyed, unchecked), (surveyed, nullcontext)
            )
            (whole,) = medians(path, time.process_time, 1, (evaluated, unchecked))
            print(
                f"{path.name}: {1000 * (checked - bare):+.0f} ms; {checked / bare - 1:+.0%} of reading, "
                f"{(checked - bare) / whole:+.1%} of reading and measuring ({whole:.2f} s)",
                flush=True,
            )


if __name__ == "__main__":
    main()
