"""Progress on standard error: live bars on a terminal, and a plain line now and then in a log."""

import sys
import threading
import time
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Self

from reportgen.characters import printable
from reportgen.cli.messages import say

FIRST_LINE_SECONDS = 5.0
LINE_SECONDS = 15.0


def _rows(done: int, total: int | None) -> str:
    if total:
        return f"{done:,} of {total:,} rows"
    return f"{done:,} rows" if done else ""


def _label(name: str, stage: str) -> str:
    return f"{name}: {stage}" if name else stage


class LogMeter:
    """Says where each evaluation is, from its own clock, so that a step that hangs still shows."""

    def __init__(self) -> None:
        self._steps: dict[str, str] = {}
        self._stopped = threading.Event()
        self._printing = threading.Lock()
        self._thread = threading.Thread(target=self._tick, args=[time.monotonic()], daemon=True)

    def __enter__(self) -> Self:
        self._thread.start()
        return self

    def __exit__(self, *_: object) -> None:
        self._stopped.set()
        self._thread.join()

    def update(self, name: str, stage: str, done: int, total: int | None) -> None:
        self._steps[name] = ", ".join(filter(None, (_label(name, stage), _rows(done, total))))

    @contextmanager
    def finishing(self, name: str) -> Iterator[None]:
        """Forget an evaluation, and keep out of the way while its outcome is printed."""
        self._steps.pop(name, None)
        with self._printing:
            yield

    def _tick(self, start: float) -> None:
        wait = FIRST_LINE_SECONDS
        while not self._stopped.wait(wait):
            wait = LINE_SECONDS
            with self._printing:
                for step in list(self._steps.values()):
                    say(f"[{time.monotonic() - start:.0f} s] {step}", problem=True)


class TerminalMeter:
    """A bar for each evaluation under way, which leaves nothing behind."""

    def __init__(self) -> None:
        from rich import progress
        from rich.console import Console

        self._tasks: dict[str, tuple[str, progress.TaskID]] = {}
        self._changing = threading.RLock()
        self._bars = progress.Progress(
            progress.SpinnerColumn(),
            progress.TextColumn("{task.description}", markup=False),
            progress.BarColumn(),
            progress.TextColumn("{task.fields[rows]}"),
            progress.TimeElapsedColumn(),
            console=Console(stderr=True),
            transient=True,
            redirect_stdout=False,
            redirect_stderr=False,
        )

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self._bars.stop()

    def update(self, name: str, stage: str, done: int, total: int | None) -> None:
        with self._changing:
            if name not in self._tasks or self._tasks[name][0] != stage:
                # A new task for each stage, since Rich cannot make a known total unknown again.
                self._forget(name)
                task = self._bars.add_task(printable(_label(name, stage)), total=total, rows="")
                self._tasks[name] = stage, task
            self._bars.update(self._tasks[name][1], completed=done, total=total, rows=_rows(done, total))
            self._bars.start()

    @contextmanager
    def finishing(self, name: str) -> Iterator[None]:
        """Forget an evaluation, and keep out of the way while its outcome is printed."""
        with self._changing:
            self._forget(name)
            self._bars.stop()
            yield
            if self._tasks:
                self._bars.start()

    def _forget(self, name: str) -> None:
        if name in self._tasks:
            self._bars.remove_task(self._tasks.pop(name)[1])


def open_meter() -> LogMeter | TerminalMeter:
    return TerminalMeter() if sys.stderr.isatty() else LogMeter()
