"""What 1,000 earlier runs add to a report, and what fifty features add at a million rows.

python -m tests.benchmarks.history [REPEATS]
"""

import datetime
import subprocess
import sys
import tempfile
from pathlib import Path

from tests.benchmarks.measuring import REPORTGEN, SCRATCH, medians

DATE = datetime.date(2026, 1, 1)
FEATURES = 50


def write_features(path, rows):
    """Thirty measurements, ten counts and ten categories beside the truth and the score."""
    import numpy as np
    import polars as pl

    from tests.simulations.nightly import binary_scores

    random = np.random.default_rng(0)
    columns = dict(zip(("y_true", "y_score"), binary_scores(random, rows, 0.92), strict=True))
    words = pl.Series([f"kind {number}" for number in range(20)])
    for place in range(FEATURES):
        if place % 5 < 3:
            columns[f"x{place}"] = random.lognormal(place % 5, 1, rows).round(4)
        else:
            whole = random.poisson(6, rows).clip(0, 19)
            columns[f"x{place}"] = whole if place % 5 == 3 else words.gather(whole)
    frame = pl.DataFrame(columns)
    frame.write_csv(path) if path.suffix == ".csv" else frame.write_parquet(path)


def prepare(folder, data, earlier_runs, **options):
    """Each earlier run has its row in the history and its dated folder."""
    import reportgen
    from reportgen.nightly.history import History
    from tests.projects import write_config

    config = write_config(folder, {"name": "fraud", "data": str(data)}, **options)
    reportgen.run(config, as_of=DATE, format="json", jobs=1)
    history = History(folder / "reports")
    (tonight,) = history.past("fraud", datetime.date.max).runs
    for age in range(1, earlier_runs + 1):
        date = DATE - datetime.timedelta(age)
        (folder / f"reports/fraud/{date}").mkdir()
        run = tonight.model_dump() | {"date": date, "fingerprint": str(age)}
        run["profiles"]["judged"]["date"] = date
        history.record("fraud", type(tonight).model_validate(run))


def prepare_all(scratch):
    from tests.projects import write_scores

    small = write_scores(scratch / "in.csv", rows=10_000, prevalence=0.03)
    for runs in (0, 3, 1000):
        prepare(scratch / str(runs), small, runs, keep_days=2000)
    for suffix in ("parquet", "csv"):
        data = (SCRATCH / f"features-1000000.{suffix}").absolute()
        if not data.exists():
            SCRATCH.mkdir(exist_ok=True)
            write_features(data, 1_000_000)
        prepare(scratch / f"{suffix}-0", data, 56)
        prepare(scratch / f"{suffix}-{FEATURES}", data, 56, features="*")


def running(folder, formats="html,pdf,json"):
    return [[*REPORTGEN, "run", folder / "reportgen.toml", f"--as-of={DATE}", f"--format={formats}"]]


def time_earlier_runs(scratch, repeats):
    costs = medians({runs: running(scratch / str(runs)) for runs in (0, 3, 1000)}, repeats)
    print("| Earlier runs | Seconds | CPU seconds | CPU against none |\n|---:|---:|---:|---:|")
    for runs, cost in costs.items():
        print(f"| {runs:,} | {cost.seconds:.2f} | {cost.cpu:.2f} | {cost.cpu / costs[0].cpu - 1:+.1%} |")


def time_features(scratch, repeats):
    print("\n| File | Writes | CPU, no features | CPU, 50 features | CPU ratio | Wall-clock ratio |")
    print("|---|---|---:|---:|---:|---:|")
    for suffix in ("parquet", "csv"):
        for formats in ("html,pdf,json", "json"):
            works = {count: running(scratch / f"{suffix}-{count}", formats) for count in (0, FEATURES)}
            none, some = medians(works, repeats).values()
            costs = " | ".join(f"{cost.cpu:.1f} s, {cost.megabytes:,.0f} MB" for cost in (none, some))
            ratios = f"{some.cpu / none.cpu:.2f} | {some.seconds / none.seconds:.2f}"
            print(f"| {suffix} | {formats} | {costs} | {ratios} |", flush=True)


def main(repeats=9):
    with tempfile.TemporaryDirectory() as scratch:
        subprocess.run([sys.executable, "-m", __spec__.name, "prepare", scratch], check=True)
        time_earlier_runs(Path(scratch), int(repeats))
        time_features(Path(scratch), int(repeats))


if __name__ == "__main__":
    prepare_all(Path(sys.argv[2])) if sys.argv[1:2] == ["prepare"] else main(*sys.argv[1:])
