"""What 1,000 earlier runs add to a report.

python -m tests.benchmarks.history [REPEATS]
"""

import datetime
import sys
import tempfile
from pathlib import Path

import reportgen
from reportgen.publishing.history import History
from reportgen.result.run import Run
from tests.benchmarks.measuring import REPORTGEN, medians
from tests.projects import write_config, write_scores


def project(folder, earlier_runs):
    """Each earlier run has its row in the history and its dated folder."""
    config = write_config(folder, {"name": "fraud", "data": "in.csv"}, format="html,pdf,json", keep_days=2000)
    samples = [
        Run.of(reportgen.evaluate(write_scores(folder / "in.csv", seed, rows=10_000, prevalence=0.03)))
        for seed in range(1, min(earlier_runs, 60) + 1)
    ]
    for age in range(1, earlier_runs + 1):
        date = datetime.date.today() - datetime.timedelta(age)
        (folder / f"reports/fraud/{date}").mkdir(parents=True)
        run = samples[age % len(samples)].model_copy(update={"date": date})
        History(folder / "reports").record("fraud", run)
    write_scores(folder / "in.csv", rows=10_000, prevalence=0.03)
    return config


def main(repeats=9):
    with tempfile.TemporaryDirectory() as scratch:
        works = {
            runs: [[*REPORTGEN, "run", project(Path(scratch, str(runs)), runs)]] for runs in (0, 3, 1000)
        }
        seconds = {runs: cost.seconds for runs, cost in medians(works, int(repeats)).items()}
    print("| Earlier runs | Seconds | Against none |\n|---:|---:|---:|")
    for runs, taken in seconds.items():
        print(f"| {runs:,} | {taken:.2f} | {taken / seconds[0] - 1:+.1%} |")


if __name__ == "__main__":
    main(*sys.argv[1:])
