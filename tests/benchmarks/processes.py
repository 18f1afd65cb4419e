"""Timing whole commands."""

import statistics
import subprocess
import time

from tests.projects import COMMAND


def medians(works, repeats):
    """By title, the median seconds of each list of command lines. They take turns, after one warm-up."""
    seconds = {title: [] for title in works}
    for lines in works.values():
        _seconds(lines[:1])
    for _ in range(repeats):
        for title, lines in works.items():
            seconds[title].append(_seconds(lines))
    return {title: statistics.median(times) for title, times in seconds.items()}


def _seconds(lines):
    start = time.perf_counter()
    for words in lines:
        subprocess.run([*COMMAND, *map(str, words)], check=True, stdout=subprocess.DEVNULL)
    return time.perf_counter() - start
