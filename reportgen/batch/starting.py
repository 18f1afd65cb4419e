"""A first config for some files."""

from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

from reportgen.config.validation import parse_options
from reportgen.errors import InputError
from reportgen.findings.gates import parse_gates
from reportgen.loading.starter import UNFINISHED, starter_config
from reportgen.publishing.lock import writing_in


def write_starter(files: Sequence[str], values: Mapping[str, Any], path: Path) -> bool:
    """Returns whether the config can run as it is."""
    if path.exists() or path.is_symlink():
        raise InputError(f"{path} exists, and init never overwrites. Name another file with --config.")
    options = parse_options(values)
    parse_gates(options.gate, options.task, remembered=True)
    text = starter_config(files, options, path.parent)
    with writing_in(path.parent):
        file = path.open("x", encoding="utf-8")
        try:
            with file:
                file.write(text)
        except OSError:
            path.unlink()  # half a config would block the next try
            raise
    return UNFINISHED not in text.splitlines()
