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
    for rows in (10_000, 1_000_000, 10_000_000):
        ours, evidently, script = medians(works(data_file("binary", rows, "csv")), int(repeats)).values()
        ratio = evidently.seconds / ours.seconds
        print(f"| {rows:,} | {ours} | {evidently} | {script} | {ratio:.1f} times |", flush=True)


if __name__ == "__main__":
    main(*sys.argv[1:])
