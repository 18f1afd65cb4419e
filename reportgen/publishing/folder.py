"""A folder that shows the documents of exactly one result."""

import hashlib
import os
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path
from urllib.parse import quote, unquote

from reportgen.document.format import formats
from reportgen.publishing.aside import keeping
from reportgen.publishing.lock import remove_if_empty
from reportgen.publishing.swap import STAGE, settle, swapping
from reportgen.result import Result
from reportgen.result.stored import RESULT_FILE, refuse_newer, result_bytes

MISTAKES_FILE = "mistakes.csv"
DOCUMENTS = (*(format.file for format in formats().values()), MISTAKES_FILE)

_MANIFEST = ".reportgen"
"""The result's digest, then each document written from it, with its own digest. Only these are deleted or
replaced: a `report.md` in `--out .` may well be the user's own."""

_OWN_DIGEST = "sha256:"


@contextmanager
def publishing(
    folder: Path, result: Result, files: Mapping[str, bytes], *, adding: bool = False
) -> Iterator[list[str]]:
    """Replace the folder's documents when the block ends, so that none of an earlier run is left.

    With `adding`, the documents already there are kept. The block is told of the user's files that made way.
    """
    refuse_newer(folder / RESULT_FILE)
    settle(folder)
    written = _written(folder)
    others = [name for name in written if name not in files]
    edited = [name for name in _manifest(folder) if name in DOCUMENTS and name not in written]
    kept, removed = (others, []) if adding else ([], others)
    listed = {**files, **{name: (folder / name).read_bytes() for name in kept}}
    manifest = _manifest_of(digest_of(result), listed)
    # An edited document of an earlier run makes way too, or it would pass for one of this run's.
    theirs = [
        folder / name
        for name in DOCUMENTS
        if name not in written and (name in files or (name in edited and not adding))
        if (folder / name).is_file() and (folder / name).read_bytes() != files.get(name)
    ]
    removed += [path.name for path in theirs if path.name not in files]
    with keeping(theirs) as notices, swapping(folder, {**files, _MANIFEST: manifest}, removed):
        yield notices


def amend(folder: Path, files: Mapping[str, bytes]) -> None:
    """Change or add some of the shown result's files. One that the user has edited or put there is left."""
    settle(folder)
    ours = {name: (folder / name).read_bytes() for name in _written(folder)}
    changed = {
        name: content
        for name, content in files.items()
        if (ours[name] != content if name in ours else not os.path.lexists(folder / name))
    }
    if changed and ours:
        # Edited documents stay listed, so that the next run still moves them aside.
        edited = {name: b"" for name in _manifest(folder) if name in DOCUMENTS and name not in ours}
        manifest = _manifest_of(_manifest(folder)[0], edited | ours | changed)
        with swapping(folder, {**changed, _MANIFEST: manifest}):
            pass


def shows(folder: Path, result: Result) -> bool:
    """Whether the folder's documents were made from this very result."""
    return digest_of(result) in _manifest(folder)


def wrote(folder: Path, name: str) -> bool:
    """Whether the next run there would take this file away, even if it has been edited since."""
    return name in _manifest(folder)


def documents_in(folder: Path) -> list[Path]:
    return [folder / name for name in DOCUMENTS if (folder / name).is_file()]


def withdraw(folder: Path) -> None:
    """Delete our documents, and the folder unless someone has put other files in it."""
    settle(folder)
    for name in (*_written(folder), _MANIFEST):
        (folder / name).unlink(missing_ok=True)
    remove_if_empty(folder)


def digest_of(result: Result) -> str:
    return hashlib.sha256(result_bytes(result)).hexdigest()


def staged_digest(folder: Path) -> str | None:
    """Of the result whose documents a killed swap was about to show."""
    return next(iter(_manifest(folder / STAGE / "new")), None)


def _manifest(folder: Path) -> list[str]:
    path = folder / _MANIFEST
    return list(map(unquote, path.read_text("ascii", "replace").split())) if path.is_file() else []


def _manifest_of(digest: str, files: Mapping[str, bytes]) -> bytes:
    lines = [digest, *(f"{quote(name)} {_own_digest(content)}" for name, content in files.items())]
    return "".join(f"{line}\n" for line in lines).encode()


def _written(folder: Path) -> list[str]:
    """The documents that are still as we wrote them. The first manifests had no digests to tell by."""
    words = _manifest(folder)
    with_digests = any(word.startswith(_OWN_DIGEST) for word in words)
    names = (name for name in words if name in DOCUMENTS or (name.endswith(".pdf") and "/" not in name))
    present = (name for name in names if (folder / name).is_file())
    return [
        name for name in present if not with_digests or _own_digest((folder / name).read_bytes()) in words
    ]


def _own_digest(content: bytes) -> str:
    return _OWN_DIGEST + hashlib.sha256(content).hexdigest()
