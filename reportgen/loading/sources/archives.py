"""Inspect's .eval: a zip of header.json and samples/ID_epoch_N.json, packed with Zstandard or Deflate."""

import sys
import zlib

from reportgen.errors import InputError, cited
from reportgen.loading import limits
from reportgen.loading.sources.records import JsonObject, Records, check_size, parsed, records_table

_HEADERS = ("header.json", "_journal/start.json")
"""A run that was killed has only the second."""
_TRANSCRIPT = ("events", "events_data", "messages", "attachments", "store", "timelines")
"""Nearly all of a sample's bytes, which are not kept."""


def is_eval_log(members: tuple[str, ...]) -> bool:
    return any(name in members for name in _HEADERS)


def open_eval_log(location: str, name: str) -> Records:
    if sys.version_info >= (3, 14):
        import zipfile

        from compression.zstd import ZstdError
    else:
        from backports.zstd import ZstdError, zipfile

    def read(member: str) -> JsonObject:
        check_size(f"{name} ({member})", archive.getinfo(member).file_size)
        content = parsed(archive.read(member), 1, f"{name} ({member})")
        if not isinstance(content, dict):
            raise InputError(f"{name} ({member}) is no JSON object, as Inspect writes.")
        return {key: value for key, value in content.items() if key not in _TRANSCRIPT}

    try:
        with zipfile.ZipFile(location) as archive:
            # A sample that was tried again is in the archive twice, and its name leads to the later one.
            members = dict.fromkeys(archive.namelist())
            samples = [own for own in members if own.startswith("samples/") and own.endswith(".json")]
            if sum(archive.getinfo(own).file_size for own in samples) > limits.UNPACKED_BYTES:
                raise InputError(
                    f"{name} unpacks to over {limits.UNPACKED_BYTES / 1e9:g} GB, the limit. Save Inspect's "
                    "samples_df as Parquet, and give that."
                )
            about = read(next(own for own in _HEADERS if own in members))
            return records_table(name, list(map(read, samples)), about, "samples")
    except (OSError, EOFError, RuntimeError, zipfile.BadZipFile, zlib.error, ZstdError) as error:
        raise InputError(f"{name} cannot be read: {cited(error)}") from None
