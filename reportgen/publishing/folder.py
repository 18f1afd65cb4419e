"""A folder that shows the documents of exactly one result."""

import hashlib
from collections.abc import Mapping
from contextlib import AbstractContextManager
from pathlib import Path

from reportgen.publishing.lock import remove_if_empty
from reportgen.publishing.swap import settle, swapping
from reportgen.result.report import Result
from reportgen.result.stored import RESULT_FILE, refuse_newer, result_bytes

DOCUMENTS = ("report.html", "report.pdf", "summary.pdf", "report.md", RESULT_FILE)

_MANIFEST = ".reportgen"
"""The result's digest, then the documents written from it. Only these are ever deleted: a `report.md` in
`--out .` may well be the user's own."""


def publishing(
    folder: Path, result: Result, files: Mapping[str, bytes], *, adding: bool = False
) -> AbstractContextManager[None]:
    """Replace the folder's documents when the block ends, so that none of an earlier run is left.

    With `adding`, the documents already there are kept.
    """
    refuse_newer(folder / RESULT_FILE)
    others = [name for name in _written(folder) if name not in files]
    kept, removed = (others, []) if adding else ([], others)
    manifest = "".join(f"{line}\n" for line in (_digest(result), *files, *kept))
    return swapping(folder, {**files, _MANIFEST: manifest.encode()}, removed)


def shows(folder: Path, result: Result) -> bool:
    """Whether the folder's documents were made from this very result."""
    return _digest(result) in _manifest(folder)


def documents_in(folder: Path) -> list[Path]:
    return [folder / name for name in DOCUMENTS if (folder / name).is_file()]


def withdraw(folder: Path) -> None:
    """Delete our documents, and the folder unless someone has put other files in it."""
    settle(folder)
    for name in (*_written(folder), _MANIFEST):
        (folder / name).unlink(missing_ok=True)
    remove_if_empty(folder)


def _digest(result: Result) -> str:
    return hashlib.sha256(result_bytes(result)).hexdigest()


def _manifest(folder: Path) -> list[str]:
    path = folder / _MANIFEST
    return path.read_text("ascii", "replace").split() if path.is_file() else []


def _written(folder: Path) -> list[str]:
    return [name for name in _manifest(folder) if name in DOCUMENTS]
