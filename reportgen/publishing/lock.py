"""One writer at a time in a folder."""

import os
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from reportgen.errors import InputError
from reportgen.progress import Progress, silent

_LOCK = ".reportgen-lock"


@contextmanager
def writing_in(folder: Path, progress: Progress = silent) -> Iterator[None]:
    """Create the folder and hold its lock, which the system releases if the process is killed.

    A full disk or a missing permission inside the block becomes an InputError.
    """
    import filelock

    lock, existed = filelock.FileLock(folder / _LOCK), os.path.exists(folder)  # noqa: PTH110 - never raises
    try:
        folder.mkdir(parents=True, exist_ok=True)
        try:
            lock.acquire(blocking=False)
        except filelock.Timeout:
            progress("waiting for another run", 0, None)
            lock.acquire()
        try:
            yield
        finally:
            # Deleted while it is held: filelock sees that a lock on a deleted file is none, and tries again.
            with suppress(OSError):
                (folder / _LOCK).unlink()
            lock.release()
            if not existed:
                remove_if_empty(folder)
    except OSError as error:
        cause = "it is a file, not a folder" if folder.is_file() else error.strerror or str(error)
        raise InputError(f"Cannot write in {folder}: {cause}.") from error


@contextmanager
def holding(path: Path) -> Iterator[None]:
    """Keep this file in being and locked, as a sign that the process lives."""
    import filelock

    with filelock.FileLock(path):
        try:
            yield
        finally:
            path.unlink(missing_ok=True)


def remove_if_abandoned(path: Path) -> None:
    """Delete a file that a killed process was `holding`."""
    import filelock

    with suppress(OSError), filelock.FileLock(path, blocking=False):  # its Timeout is an OSError
        path.unlink()


def remove_if_empty(folder: Path) -> None:
    with suppress(OSError):
        folder.rmdir()
