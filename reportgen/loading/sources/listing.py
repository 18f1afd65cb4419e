"""The files that a folder, a glob or a prefix in object storage stands for."""

import glob
import os
import re
from collections.abc import Iterable
from fnmatch import fnmatchcase
from pathlib import Path

import polars as pl

from reportgen.characters import printable
from reportgen.errors import InputError, cited, suggestion
from reportgen.loading.sources import formats
from reportgen.loading.sources.formats import mark_of, suffix_of
from reportgen.loading.sources.lakes import committed, is_delta
from reportgen.loading.sources.streams import is_url, objects
from reportgen.options.names import typed_path

_DATA = formats.DELIMITED - {".txt"} | formats.JSON | formats.PARQUET | formats.WORKBOOKS | {formats.EVAL_LOG}
_MOST_LOOKS = 10
_HIDDEN = ("_", ".", "~$")


def expanded(source: str) -> list[str]:
    """A Delta table stays one location, which ends in a slash."""
    if source == "-":
        return [source]
    if is_url(source):
        return _remote(source)
    path = typed_path(source)
    if os.path.exists(path):  # noqa: PTH110 (Path.exists raises on a name that is too long)
        return committed(_parts(path), _folders_above) if path.is_dir() else [str(path)]
    if glob.has_magic(source):
        matches = sorted(glob.glob(str(path), recursive=True))  # noqa: PTH207
        found = [Path(match) for match in matches if not _is_scaffolding(match, str(path))]
        files = [str(match) for match in found if match.is_file()]
        if files := files or [part for match in found if match.is_dir() for part in _parts(match)]:
            return committed(files, _folders_above)
        raise InputError(f"No file matches {source}.")
    # Beside other nights' files, tonight's name is no misspelling.
    others = sorted(other.name for other in path.parent.glob("*.*"))
    near = "" if _undated(path.name) in map(_undated, others) else suggestion(path.name, others)
    raise InputError(f"The file {source} does not exist. {near if near.startswith('Did') else ''}".strip())


def _undated(name: str) -> str:
    return re.sub(r"\d+", "0", name)


def _is_scaffolding(match: str, pattern: str) -> bool:
    """Spark's _SUCCESS, its uncommitted _temporary folder and the like, unless the pattern asks for them."""
    typed = pattern.replace(os.sep, "/").split("/")
    *folders, name = match.replace(os.sep, "/").split("/")
    hidden = [folder for folder in folders if folder.startswith(_HIDDEN) and "=" not in folder]
    if name.startswith(("~$", ".")) or (name.startswith("_") and suffix_of(name) not in _DATA):
        hidden.append(name)
    asked = [part for part in typed if part.startswith(_HIDDEN)]
    return any(not any(part == own or fnmatchcase(part, own) for own in asked) for part in hidden)


def _parts(folder: Path) -> list[str]:
    """The data files in a folder, without the markers and checksums that Spark leaves beside them."""
    if is_delta(str(folder)):
        return [f"{folder.resolve()}/"]
    parts = [
        str(path)
        for path in sorted(folder.rglob("*"))
        if not any(part.startswith(_HIDDEN) for part in path.relative_to(folder).parts)
        and path.is_file()
        and path.stat().st_size
        and (suffix_of(path.name) in _DATA or _is_parquet_part(str(path)))
    ]
    if not parts:
        raise InputError(f"The folder {folder.name or folder} holds no CSV, Parquet, JSON or xlsx file.")
    return parts


def _folders_above(files: Iterable[str]) -> list[str]:
    folders = {Path(file).absolute().parent for file in files if not file.endswith("/")}
    return sorted({above.as_posix() for own in folders for above in (own, *own.parents)})


def _remote(url: str) -> list[str]:
    _check_aws_profile(url)
    if url.startswith("http") and not glob.has_magic(url.partition("?")[0]) and not url.endswith("/"):
        return [url]
    if not glob.has_magic(url) and (url.endswith("/") or not suffix_of(url)) and is_delta(url):
        return [url.rstrip("/") + "/"]
    if not glob.has_magic(url) and not url.endswith("/"):
        return [url]
    pattern = url + "**/*" if url.endswith("/") else url
    try:
        found = [each for each in objects(pattern) if not _is_scaffolding(each, pattern)]
        found = list(filter(_is_parquet_part, found)) if url.endswith("/") else found
    except (OSError, pl.exceptions.PolarsError) as error:
        raise InputError(f"{url} cannot be listed: {cited(error)}") from None
    if not found:
        raise InputError(f"No {'Parquet ' if url.endswith('/') else ''}file matches {url}.")
    return committed(found, _possible_tables)


def _is_parquet_part(location: str) -> bool:
    """Hive, Athena and Redshift give theirs no suffix."""
    suffix = suffix_of(location)
    return suffix in formats.PARQUET or (
        not suffix and mark_of(location, printable(location)).startswith(formats.PAR1)
    )


def _possible_tables(files: Iterable[str]) -> list[str]:
    """Each look costs a request, so only the uppermost folders, and no partition."""
    paths = {tuple(each.split("/")[:-1]) for each in files}
    folders = {path[:end] for path in paths for end in range(3, len(path) + 1) if "=" not in path[end - 1]}
    return ["/".join(folder) for folder in sorted(folders, key=lambda own: (len(own), own))[:_MOST_LOOKS]]


def _check_aws_profile(url: str) -> None:
    """Polars reads profiles through boto3. If that fails it silently goes on under another identity."""
    profile = os.environ.get("AWS_PROFILE") or os.environ.get("AWS_DEFAULT_PROFILE")
    if not profile or not url.startswith(("s3://", "s3a://")):
        return
    try:
        import boto3
        from botocore.exceptions import BotoCoreError, ClientError
    except ImportError:
        if "AWS_ACCESS_KEY_ID" in os.environ:  # which outranks a profile anyway
            return
        raise InputError(
            f"The AWS profile {profile!r} can be used only with boto3. Install reportgen with its s3 extra."
        ) from None
    try:
        credentials = boto3.Session().get_credentials()
        if credentials is None:
            raise InputError(f"The AWS profile {profile!r} has no credentials.")
        credentials.get_frozen_credentials()  # an expired single sign-on shows only now
    except (BotoCoreError, ClientError) as error:
        raise InputError(f"The AWS profile {profile!r} cannot be used: {cited(error)}") from None
