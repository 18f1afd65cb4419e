"""`make bench`: every benchmark in turn, or those named, as in `make bench ARGS=rivals`."""

import subprocess
import sys

for name in sys.argv[1:] or (
    "rivals",
    "scale",
    "reading",
    "query",
    "clusters",
    "cliffs",
    "segments",
    "graded",
    "ranking",
    "forecasts",
    "batch",
    "history",
    "languages",
):
    print(f"\n## {name}\n", flush=True)
    subprocess.run([sys.executable, "-m", f"tests.benchmarks.{name}"], check=True)
