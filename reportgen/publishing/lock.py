"""One writer at a time in a folder."""

import fcntl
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
    try:
        existed = folder.exists()
        descriptor = _acquire(folder / _LOCK, progress)
        try:
            yield
        finally:
            (folder / _LOCK).unlink(missing_ok=True)
            os.close(descriptor)
            if not existed:
                remove_if_empty(folder)
    except OSError as error:
        cause = "it is a file, not a folder" if folder.is_file() else error.strerror or str(error)
        raise InputError(f"Cannot write in {folder}: {cause}.") from error


def remove_if_empty(folder: Path) -> None:
    with suppress(OSError):
        folder.rmdir()


def _acquire(path: Path, progress: Progress) -> int:
    while True:
        path.parent.mkdir(parents=True, exist_ok=True)
        try:
            descriptor = os.open(path, os.O_RDWR | os.O_CREAT, 0o666)
        except FileNotFoundError:
            if path.parent.exists():
                raise
            continue  # a run that failed has just removed its empty folder
        try:
            fcntl.flock(descriptor, fcntl.LOCK_EX | fcntl.LOCK_NB)
        except BlockingIOError:
            progress("waiting for another run", 0, None)
            fcntl.flock(descriptor, fcntl.LOCK_EX)
        # The holder before us deletes the file on leaving, and a lock on a deleted file excludes nobody.
        with suppress(FileNotFoundError):
            if os.path.samestat(os.fstat(descriptor), path.stat()):
                return descriptor
        os.close(descriptor)
