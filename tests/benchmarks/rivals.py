"""Our HTML and PDF against Evidently and a plain script: python -m tests.benchmarks.rivals [REPEATS]"""

import sys
from pathlib import Path

from tests.benchmarks.measuring import SCRATCH, data_file, evaluating, medians

PEERS = Path(__file__).with_name("peers")


def works(path):
    scripts = {"evidently": "with_evidently.py", "script": "with_scikit_learn.py"}
    theirs = {
        title: [[".venv-peers/bin/python", PEERS / name, path, SCRATCH]] for title, name in scripts.items()
    }
    return {"ours": evaluating(path), **theirs}


def main(repeats=3):
    medians(works(data_file("binary", 10_000, "csv")), 1)  # fills the font caches
    print("| Rows, CSV | reportgen | Evidently | Plain script | Faster than Evidently |")
    print("|---:|---:|---:|---:|---:|")
    # Evidently takes minutes over the largest file, so that gets a third of the runs.
    for rows, runs in ((10_000, repeats), (1_000_000, repeats), (10_000_000, max(1, repeats // 3))):
        ours, evidently, script = medians(works(data_file("binary", rows, "csv")), runs).values()
        ratio = evidently.seconds / ours.seconds
        print(f"| {rows:,} | {ours} | {evidently} | {script} | {ratio:.1f} times |", flush=True)


if __name__ == "__main__":
    main(*map(int, sys.argv[1:]))
