"""Replace several files in a folder as one step.

A rename swaps one file atomically, but a report is several, and the folder may hold the user's own files.
So for a moment every name becomes a link through one pointer, and renaming the pointer swaps them all:

    report.pdf -> .reportgen-swap/current/report.pdf        current -> old, then current -> new

The links then become plain files again. Killed at any point, the folder shows one whole set, and the next
swap tidies up. The caller holds the folder's lock.
"""

import errno
import os
import shutil
from collections.abc import Collection, Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path

STAGE = ".reportgen-swap"
_POINTER = Path(STAGE, "current")
_NO_LINKS = (errno.EPERM, errno.EOPNOTSUPP, errno.ENOSYS, errno.EINVAL)  # the last is Windows' refusal


@contextmanager
def swapping(folder: Path, files: Mapping[str, bytes], remove: Collection[str] = ()) -> Iterator[None]:
    """Do all that needs disk space on entering, and show the new files if the block ends without error."""
    settle(folder)
    stage = folder / STAGE
    try:
        (stage / "new").mkdir(parents=True)
        for name, content in files.items():
            _write(stage / "new" / name, content)
        linked = _link(folder, [*files, *remove])
        yield
        if linked:
            (stage / "next").replace(folder / _POINTER)
        else:
            _replace_one_by_one(folder, files, remove)
    finally:
        settle(folder)


def complete(folder: Path) -> None:
    """Show the new files of a swap that was killed after it had entered its block."""
    stage = folder / STAGE
    if (stage / "next").is_symlink():
        (stage / "next").replace(folder / _POINTER)
    # Hidden files come last, since the caller knows the swap by one of them.
    _replace_one_by_one(folder, sorted((path.name for path in (stage / "new").iterdir()), reverse=True), ())
    settle(folder)


def settle(folder: Path) -> None:
    """Turn the links back into plain files, of whichever set the pointer shows."""
    if not (folder / STAGE).exists():
        return
    for link in list(folder.iterdir()):
        if link.is_symlink() and link.readlink() == _POINTER / link.name:
            if link.exists():
                (folder / _POINTER / link.name).replace(link)
            else:
                link.unlink()
    shutil.rmtree(folder / STAGE)


def replace_file(path: Path, content: bytes) -> None:
    """Replace a file that stands alone."""
    draft = path.with_name(f"{STAGE}-{path.name}")
    try:
        _write(draft, content)
        draft.replace(path)
    finally:
        draft.unlink(missing_ok=True)


def _write(path: Path, content: bytes) -> None:
    with path.open("wb") as file:
        file.write(content)
        file.flush()
        os.fsync(file.fileno())


def _link(folder: Path, names: Collection[str]) -> bool:
    """Route each name through the pointer to a copy of what it holds now. False where links do not exist."""
    stage = folder / STAGE
    (stage / "old").mkdir()
    try:
        (folder / _POINTER).symlink_to("old")
    except OSError as error:
        if error.errno in _NO_LINKS:
            return False
        raise
    (stage / "next").symlink_to("new")
    for name in names:
        if (folder / name).exists():
            shutil.copy2(folder / name, stage / "old" / name)
        (stage / "link").symlink_to(_POINTER / name)
        (stage / "link").replace(folder / name)
    return True


def _replace_one_by_one(folder: Path, files: Collection[str], remove: Collection[str]) -> None:
    """For FAT and some network shares: each file stays whole, but a kill can split the set."""
    for name in remove:
        (folder / name).unlink(missing_ok=True)
    for name in files:
        (folder / STAGE / "new" / name).replace(folder / name)
