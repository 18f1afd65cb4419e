"""Tables whose log, and not their folder, says which files count. Iceberg and Hudi are refused."""

import glob
import json
import re
from collections.abc import Callable, Iterable
from pathlib import Path
from urllib.parse import unquote

import polars as pl

from reportgen.errors import InputError, cited
from reportgen.loading.sources.formats import PARQUET, suffix_of
from reportgen.loading.sources.frames import Frame, from_polars
from reportgen.loading.sources.streams import is_url, objects

_LOGS = {"Delta": "_delta_log/[0-9]*", "Iceberg": "metadata/*.metadata.json", "Hudi": ".hoodie/*.properties"}
_STREAM_LOG = "_spark_metadata/[0-9]*"


def is_delta(folder: str) -> bool:
    return _has_log(folder, _LOGS["Delta"])


def committed(files: list[str], folders_above: Callable[[Iterable[str]], list[str]]) -> list[str]:
    """Without what a restarted Spark stream has left beside the files that its log lists."""
    _refuse_parts_of_tables(folders_above(f for f in files if suffix_of(f) in ("", *PARQUET)))
    for sink in (folder for folder in folders_above(files) if _has_log(folder, _STREAM_LOG)):
        # The log has the paths as they were then, and the folder may have moved since.
        logged, kept = _streamed(sink), []
        for file in files:
            whole = file if is_url(file) else Path(file).absolute().as_posix()
            if not whole.startswith(f"{sink}/") or whole.removeprefix(f"{sink}/") in logged:
                kept.append(file)
        if not (files := kept):
            raise InputError(f"The _spark_metadata of {sink} lists none of these files, so none is complete.")
    return files


def _streamed(sink: str) -> set[str]:
    """Each listed file's name, with as many folders above it as could be partitions."""
    try:
        pattern = f"{sink if is_url(sink) else glob.escape(sink)}/{_STREAM_LOG}"
        lines = pl.scan_lines(pattern).collect().to_series()
        entries = [json.loads(line) for line in lines if line.strip() not in ("", "v1")]
        paths = [unquote(entry["path"]).split("/") for entry in entries if entry["action"] == "add"]
    except (OSError, ValueError, LookupError, TypeError, pl.exceptions.PolarsError) as error:
        raise InputError(f"The _spark_metadata of {sink} cannot be read: {cited(error)}") from None
    return {
        "/".join(path[at:]) for path in paths for at in range(len(path)) if all("=" in p for p in path[at:-1])
    }


def _refuse_parts_of_tables(folders: Iterable[str]) -> None:
    """Such a folder keeps the parts that were overwritten or deleted, until someone cleans it."""
    for folder in folders:
        name = folder.rstrip("/").rpartition("/")[2]
        for kind in (kind for kind, log in _LOGS.items() if _has_log(folder, log)):
            if kind == "Delta":
                raise InputError(
                    f"These files are parts of the Delta table {name}, and some may have been deleted from "
                    "it. Give the table's own folder, and pick rows with --where.",
                    "where",
                )
            raise InputError(
                f"{name} is an Apache {kind} table, which is not read: its folder also holds deleted "
                "rows. Export it as Parquet, read it with --query, or pass a Spark or Polars frame."
            )


def _has_log(folder: str, log: str) -> bool:
    if not is_url(folder):
        return any(Path(folder).glob(log))
    try:
        return bool(objects(f"{folder.rstrip('/')}/{log}"))
    except (OSError, pl.exceptions.PolarsError):
        return False  # no such object; any other fault is met again, and named, when the data is read


def open_delta(location: str, name: str) -> Frame:
    try:
        from deltalake.exceptions import DeltaError
    except ImportError:
        raise InputError(f"{name} is a Delta table. Install reportgen with its delta extra.") from None
    try:
        # The table's version is settled here, so a later commit changes nothing between passes.
        rows = pl.scan_delta(location)
        return from_polars(rows, name, rows.select(pl.len()).collect().item())
    except (OSError, DeltaError, pl.exceptions.PolarsError) as error:
        if re.search("not support|unsupported|supports up to", str(error), re.IGNORECASE):
            raise InputError(
                f"The Delta table {name} uses a feature that cannot be read here: {cited(error)}. Pass it as "
                "a Spark frame, read it with --query, or export the rows as Parquet."
            ) from None
        raise InputError(f"The Delta table {name} cannot be read: {cited(error)}") from None
