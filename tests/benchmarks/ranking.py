"""Our HTML and PDF of a run of 7 million rows, against pytrec_eval: python -m tests.benchmarks.ranking"""

import subprocess
import sys
from pathlib import Path

from tests.benchmarks.measuring import SCRATCH, evaluating, medians

PEER = Path(__file__).with_name("peers") / "with_pytrec_eval.py"
SHAPES = ((7_000, 1_000, 8_800_000), (700_000, 10, 50_000))
"""Lists, the results in each, and items: as MS MARCO's queries, and as a shop's recommendations."""


def write(stem, lists, length, items):
    import numpy as np
    import polars as pl

    random = np.random.default_rng(0)
    rank = np.tile(np.arange(1, length + 1), lists)
    query = np.arange(lists).repeat(length)
    item = (random.integers(items, size=lists)[query] + 7 * rank) % items
    rows = pl.DataFrame({"query": query, "q0": "Q0", "item": item, "rank": rank})
    score = (30 - np.log(rank + random.random(len(rank)))).round(6)
    rows.with_columns(score=score, run=pl.lit("bm25")).write_csv(
        f"{stem}.run", separator=" ", include_header=False
    )
    found = rows.filter(random.random(len(rank)) < 0.15 / rank).select("query", "item")
    missed = pl.DataFrame({"query": np.arange(lists), "item": items + random.integers(items, size=lists)})
    truth = pl.concat([found, missed]).sort("query").select("query", q0=0, item="item", relevance=1)
    truth.write_csv(f"{stem}.qrels", separator=" ", include_header=False)


def main(repeats=3):
    SCRATCH.mkdir(exist_ok=True)
    for shape in SHAPES:
        stem = SCRATCH / f"ranking-{shape[0]}"
        subprocess.run([sys.executable, "-m", __spec__.name, stem, *map(str, shape)], check=True)
        run, qrels = f"{stem}.run", f"{stem}.qrels"
        works = {
            "reportgen": evaluating(run, "--truth-file", qrels),
            "pytrec_eval": [[".venv-peers/bin/python", PEER, run, qrels]],
        }
        for tool, cost in medians(works, repeats).items():
            print(f"{shape[0]:,} lists of {shape[1]:,}, {tool}: {cost}, {cost.cpu:.1f} s of CPU", flush=True)


if __name__ == "__main__":
    write(sys.argv[1], *map(int, sys.argv[2:])) if sys.argv[2:] else main(*map(int, sys.argv[1:]))
