"""A process of our own that answers requests.

`multiprocessing` will not do. A fork deadlocks once Polars has started its threads, and a spawn runs the
caller's script again unless that has a `__main__` guard. So this is a plain subprocess, which takes pickled
requests on one pipe and sends pickled messages back on another.
"""

import gc
import os
import pickle
import signal
import subprocess
import sys
from collections.abc import Callable
from contextlib import suppress
from typing import IO, Any


class Ended(Exception):
    """The process ended before it had answered."""

    def __init__(self, status: int) -> None:
        self.status = status


class Subprocess:
    def __init__(self, module: str) -> None:
        """The module must call `serve` when it is run."""
        self._process = subprocess.Popen(
            [sys.executable, "-P", "-m", module],
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            env={**os.environ, "PYTHONPATH": os.pathsep.join(str(folder) for folder in sys.path if folder)},
        )

    def ask(self, request: tuple[Any, ...], progress: Callable[..., None] = lambda *_: None) -> Any:
        requests, messages = self._process.stdin, self._process.stdout
        assert requests and messages
        try:
            _put(requests, request)
            while True:
                is_answer, content = pickle.load(messages)
                if is_answer:
                    return content
                progress(*content)
        except (EOFError, BrokenPipeError, pickle.UnpicklingError):
            self.close()
            raise Ended(self._process.returncode) from None

    def interrupt(self) -> None:
        self._process.terminate()

    def close(self) -> None:
        with suppress(BrokenPipeError), self._process:
            pass  # leaving closes the pipes and waits


def serve(answer: Callable[..., Any], prepare: Callable[[], None] = lambda: None) -> None:
    """`answer` gets a request's items, and then a function that tells of progress."""
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # Ctrl-C is for the process that asks, which then ends us
    messages = os.fdopen(os.dup(1), "wb")
    os.dup2(2, 1)  # whatever a library prints must not land among the messages
    collect_seldom()
    prepare()
    with suppress(EOFError, BrokenPipeError):  # the other process has finished, or been killed
        while True:
            request = pickle.load(sys.stdin.buffer)
            _put(messages, (True, answer(*request, lambda *step: _put(messages, (False, step)))))
            gc.collect()
            gc.freeze()  # what survives a report is the libraries' own, and need not be searched again


def collect_seldom() -> None:
    """For a process of our own. A search of all its objects, which nearly all stay alive, takes 0.2 s."""
    gc.set_threshold(*gc.get_threshold()[:2], 1000)


def usable_cores() -> int:
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1


def _put(pipe: IO[bytes], message: Any) -> None:
    pickle.dump(message, pipe)
    pipe.flush()
