"""What a config needs of the place where it runs: environment variables, and reportgen's extras."""

import os
import re
from pathlib import Path

from reportgen.nightly.delivery import addresses
from reportgen.options.databases import is_database_url
from reportgen.options.file import Config

EXTRAS = {
    "delivery": "apprise",
    "delta": "deltalake",
    "office": "resvg_py",
    "s3": "boto3",
    "spark": "pyspark",
    "sql": "sqlalchemy",
}
"""The module that shows each to be installed. `cjk` is always wanted, since any label may need it."""

_STORAGE = {
    "AWS_": ("s3", "s3a"),
    "GOOGLE_": ("gs", "gcs"),
    "AZURE_": ("az", "azure", "adl", "abfs", "abfss"),
}
_AWS_KEYS = ("AWS_ACCESS_KEY_ID", "AWS_SECRET_ACCESS_KEY", "AWS_REGION")
_SPARK = ("JAVA_HOME", "SPARK_HOME")


def variables_of(config: Config, *, elsewhere: bool) -> tuple[str, ...]:
    """Those of the addresses and databases, and those that this shell has for the storage or for Spark.

    A job that runs `elsewhere` needs keys whatever this machine uses, and none of this machine's files.
    """
    options = [evaluation.options for evaluation in config.evaluations]
    delivered = [*(own.deliver for own in options), config.digest.deliver]
    names = [name for own in delivered for address in addresses(own) for name in address.variables]
    names += [name for source in _queried(config) for name in re.findall(r"\$\{(\w+)\}", source)]
    for prefix in _storages(config):
        present = sorted(name for name in os.environ if name.startswith(prefix))
        if elsewhere:
            present = [name for name in present if not name.endswith(("_FILE", "_PROFILE", "_SESSION_TOKEN"))]
        names += [*(_AWS_KEYS if prefix == "AWS_" and (elsewhere or not present) else ()), *present]
    if any(own.engine == "spark" for own in options) and not elsewhere:
        names += [name for name in _SPARK if name in os.environ]
    return tuple(dict.fromkeys(names))


def extras_of(config: Config, *, elsewhere: bool) -> tuple[str, ...]:
    """Storage is not asked what it holds, so a job `elsewhere` is ready for any folder there to be Delta."""
    options = [evaluation.options for evaluation in config.evaluations]
    folders = [path for path in _paths(config) if not (Path(path).suffix or is_database_url(path))]
    needed = {
        "cjk": True,
        "delivery": any(own.deliver for own in options) or bool(config.digest.deliver),
        "delta": any(Path(path, "_delta_log").is_dir() for path in _paths(config))
        or (elsewhere and any("://" in path for path in folders)),
        "office": any({"docx", "xlsx"} & set(own.format) for own in options),
        "s3": "AWS_" in _storages(config) and "AWS_PROFILE" in os.environ and not elsewhere,
        "spark": any(own.engine == "spark" for own in options),
        "sql": any(is_database_url(each) and not each.startswith("sqlite:") for each in _queried(config)),
    }
    return tuple(extra for extra, is_needed in needed.items() if is_needed)


def _paths(config: Config) -> list[str]:
    return [path for own in config.evaluations for path in (*own.data, own.options.truth_file) if path]


def _queried(config: Config) -> list[str]:
    return [source for own in config.evaluations if own.options.query for source in own.data]


def _storages(config: Config) -> list[str]:
    """By the prefix of their variables."""
    schemes = {path.partition("://")[0].lower() for path in _paths(config) if "://" in path}
    return [prefix for prefix, own in _STORAGE.items() if schemes & set(own)]
