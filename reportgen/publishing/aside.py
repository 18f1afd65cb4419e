"""A file of the user's that stands where one of ours must go is kept under another name."""

import itertools
import os
import shutil
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path

_OUR_MARK = b'<meta name="generator" content="reportgen">'


def is_our_page(path: Path) -> bool:
    return path.is_file() and _OUR_MARK in path.read_bytes()[:1000]


@contextmanager
def keeping(paths: Iterable[Path], pattern: str = "{stem}.yours{number}{suffix}") -> Iterator[list[str]]:
    """Copy the files aside before the block replaces them, and give the sentences that say so."""
    copies: dict[Path, Path] = {}
    notices = []
    try:
        for path in paths:
            numbers = ("" if number == 1 else f"-{number}" for number in itertools.count(1))
            names = (pattern.format(stem=path.stem, number=number, suffix=path.suffix) for number in numbers)
            copy = copies[path] = next(
                free for free in map(path.with_name, names) if not os.path.lexists(free)
            )
            shutil.copy2(path, copy, follow_symlinks=False)
            notices.append(f"{path} was in the way and may be yours, so it was moved to {copy.name}.")
        yield notices
    except Exception:
        for path, copy in copies.items():
            # Whole or cut short by a full disk, the copy is needless while the file itself is still there.
            if copy.is_file() and path.is_file() and path.read_bytes().startswith(copy.read_bytes()):
                copy.unlink()
        raise
