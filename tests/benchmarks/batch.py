"""One batch of 20 reports against 20 commands, and --help.

python -m tests.benchmarks.batch [REPEATS]
"""

import sys
import tempfile
from pathlib import Path

from tests.benchmarks.measuring import REPORTGEN, medians
from tests.projects import write_config, write_scores


def main(repeats=3):
    with tempfile.TemporaryDirectory() as scratch:
        folder = Path(scratch)
        files = [
            write_scores(folder / f"{seed}.csv", seed, rows=10_000, prevalence=0.03) for seed in range(20)
        ]
        config = write_config(folder, *({"data": file.name} for file in files), format="html,pdf,json")
        works = {
            "20 `evaluate` commands": [
                [*REPORTGEN, "evaluate", file, "--out", folder / file.stem] for file in files
            ],
            "One `run` of the 20": [[*REPORTGEN, "run", config]],
        }
        costs = medians(works, int(repeats))
    separate, together = costs.values()
    costs |= medians({"`evaluate --help`": [[*REPORTGEN, "evaluate", "--help"]]}, 11)
    print("| Work | Seconds |\n|---|---:|")
    for title, cost in costs.items():
        print(f"| {title} | {cost.seconds:.2f} |")
    print(f"\nThe batch costs {together.seconds / separate.seconds:.0%} of the separate commands.")


if __name__ == "__main__":
    main(*sys.argv[1:])
