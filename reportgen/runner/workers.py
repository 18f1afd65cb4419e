"""Evaluations in parallel, each core in a process of its own."""

import signal
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor, as_completed
from functools import partial
from pathlib import Path
from queue import SimpleQueue

from reportgen.options.file import Evaluation
from reportgen.runner.nightly import produce
from reportgen.runner.outcome import Outcome
from reportgen.runner.subprocesses import Ended, Subprocess, serve, usable_cores

BatchProgress = Callable[[str, str, int, int | None], None]
"""Progress, with the evaluation's name first."""

APART = True
"""Whether even a lone evaluation gets a process of its own, so that one is left to tell of a crash."""

_MOST_BY_DEFAULT = 4  # each may take a gigabyte


def produce_all(
    evaluations: Sequence[Evaluation],
    out: Path,
    jobs: int | None,
    progress: BatchProgress,
    *,
    here: bool = False,
) -> Iterator[Outcome]:
    """The outcomes, as each is ready. With `here`, one job at a time is done in this process."""
    if not evaluations:
        return
    count = min(jobs or min(usable_cores(), _MOST_BY_DEFAULT), len(evaluations))
    # Spark's session belongs to the process that spark-submit started.
    if (count == 1 and (here or not APART)) or any(
        evaluation.options.engine == "spark" for evaluation in evaluations
    ):
        for evaluation in evaluations:
            yield produce(evaluation, out, partial(progress, evaluation.name))
        return
    workers = [_Worker() for _ in range(count)]
    idle: SimpleQueue[_Worker] = SimpleQueue()
    for worker in workers:
        idle.put(worker)

    def hand_out(evaluation: Evaluation) -> Outcome:
        worker = idle.get()
        try:
            return worker.produce(evaluation, out, progress)
        finally:
            idle.put(worker)

    threads = ThreadPoolExecutor(count)
    try:
        for future in as_completed([threads.submit(hand_out, evaluation) for evaluation in evaluations]):
            yield future.result()
    finally:
        threads.shutdown(wait=False, cancel_futures=True)
        for worker in workers:
            worker.interrupt()
        threads.shutdown()
        for worker in workers:
            worker.close()


class _Worker:
    """A subprocess, started when first needed and again if the system kills it."""

    def __init__(self) -> None:
        self._process: Subprocess | None = None

    def produce(self, evaluation: Evaluation, out: Path, progress: BatchProgress) -> Outcome:
        progress(evaluation.name, "starting", 0, None)
        process = self._process = self._process or Subprocess(__name__)
        try:
            outcome: Outcome = process.ask((evaluation, out), partial(progress, evaluation.name))
        except Ended as ended:
            self._process = None
            # The system kills a process that takes too much, and Polars aborts when it is refused memory.
            starved = -ended.status in (signal.SIGKILL, signal.SIGABRT)
            end = "was killed, perhaps for want of memory" if starved else "ended early"
            return Outcome(
                evaluation.name, error=f"Its process {end} (status {ended.status}).", cause="crash"
            )
        return outcome

    def interrupt(self) -> None:
        if process := self._process:
            process.interrupt()

    def close(self) -> None:
        if process := self._process:
            process.close()


if __name__ == "__main__":
    serve(produce)
