"""Names of evaluations, which are also their folders', and paths as users type them."""

import os
import re
import unicodedata
from collections.abc import Sequence
from pathlib import Path, PurePosixPath
from typing import Any

from reportgen.characters import printable
from reportgen.errors import InputError
from reportgen.options.databases import database_name, is_database_url

_LONGEST = 200  # bytes; file systems allow 255

_TAKEN = re.compile(r"index\.html|digest\.(html|pdf)|nightly\.log|history\.sqlite(-\w+)?", re.IGNORECASE)


def check_folder_name(name: str) -> None:
    """Refuse a name that would lead outside the output folder, or onto one of its own files."""
    if not name.strip():
        fault = "is empty"
    elif "/" in name or "\\" in name:
        fault = "has a slash"
    elif name.startswith("."):
        fault = "starts with a dot"
    elif any(unicodedata.category(character) in ("Cc", "Cs") for character in name):
        fault = "has a control character"
    elif len(name.encode()) > _LONGEST:
        fault = f"is longer than {_LONGEST} bytes"
    elif _TAKEN.fullmatch(name):
        fault = "belongs to a file in the output folder"
    else:
        return
    raise InputError(
        f"The name {name!r} {fault}, so it cannot name a folder. A title may be any text.", "name"
    )


def typed_path(path: str | os.PathLike[str]) -> Path:
    """With ~ expanded, as a shell would."""
    return Path(os.path.expanduser(path))  # noqa: PTH111 - Path.expanduser raises on "~draft.csv"


def name_for(path: str) -> str:
    """The stem of a file, or of the nearest part of a pattern that has one.

    >>> [name_for(path) for path in ("in/fraud.csv.gz", "fraud-{date}.csv", "fraud/*.parquet", "-")]
    ['fraud', 'fraud', 'fraud', 'evaluation']
    """
    path = printable(database_name(path) if is_database_url(path) else path)
    if "://" in path:
        path = path.partition("?")[0]  # a signed address keeps its secret there
    for part in reversed(PurePosixPath(re.sub(r"\{date[^{}]*\}|[*?]", "", path)).parts):
        stem = re.sub(r"\.\w+$", "", re.sub(r"(?i)\.gz$", "", part)).strip("-_./ ")
        if stem:
            return stem
    return "evaluation"


def paths_in(data: object) -> list[str]:
    """Empty for data in memory."""
    items: Sequence[Any] = data if isinstance(data, list | tuple) else [data]
    return list(map(os.fspath, items)) if all(isinstance(item, str | os.PathLike) for item in items) else []
