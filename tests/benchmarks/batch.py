"""One batch of 20 reports against 20 commands, and --help.

python -m tests.benchmarks.batch [REPEATS]
"""

import sys
import tempfile
from pathlib import Path

from tests.benchmarks.processes import medians
from tests.projects import write_config, write_scores


def main(repeats=3):
    with tempfile.TemporaryDirectory() as scratch:
        folder = Path(scratch)
        files = [
            write_scores(folder / f"{seed}.csv", seed, rows=10_000, prevalence=0.03) for seed in range(20)
        ]
        config = write_config(folder, *({"data": file.name} for file in files), format="html,pdf,json")
        works = {
            "20 `evaluate` commands": [["evaluate", file, "--out", folder / file.stem] for file in files],
            "One `run` of the 20": [["run", config]],
        }
        seconds = medians(works, int(repeats))
    separate, together = seconds.values()
    seconds |= medians({"`evaluate --help`": [["evaluate", "--help"]]}, 11)
    print("| Work | Seconds |\n|---|---:|")
    for title, taken in seconds.items():
        print(f"| {title} | {taken:.2f} |")
    print(f"\nThe batch costs {together / separate:.0%} of the separate commands.")


if __name__ == "__main__":
    main(*sys.argv[1:])
