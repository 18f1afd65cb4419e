"""Where the templates are, and the message catalogs among them."""

import tomllib
from collections.abc import Iterator, Mapping
from functools import cache
from pathlib import Path
from types import MappingProxyType
from typing import Any

from reportgen.errors import InputError, suggestion

_PACKAGE = Path(__file__).parents[2]

# A wheel carries the folder inside the package; in a checkout it lies beside it.
TEMPLATES = _PACKAGE / "templates" if (_PACKAGE / "templates").is_dir() else _PACKAGE.parent / "templates"


def languages() -> list[str]:
    return sorted(path.name for path in (TEMPLATES / "messages").iterdir() if path.is_dir())


def known_language(language: str) -> str:
    """The catalog's name for a language, however its tag is spelt: JA, ja-JP, ja_JP."""
    code = language.strip().lower().replace("_", "-").partition("-")[0]
    if code not in languages():
        raise InputError(
            f"--language cannot be {language!r}. {suggestion(language, languages())}", "language"
        )
    return code


@cache
def messages(language: str) -> Mapping[str, str]:
    """Every message by its dotted key."""
    texts = (path.read_text("utf-8") for path in (TEMPLATES / "messages" / language).glob("*.toml"))
    return MappingProxyType(dict(pair for text in texts for pair in _flattened(tomllib.loads(text), "")))


def under(every: Mapping[str, str], *prefixes: str) -> dict[str, str]:
    """The messages under these prefixes, by the keys of those whose place they take. The last prefix wins."""
    return {key.removeprefix(p): text for p in prefixes for key, text in every.items() if key.startswith(p)}


def _flattened(table: dict[str, Any], prefix: str) -> Iterator[tuple[str, str]]:
    for key, value in table.items():
        if isinstance(value, dict):
            yield from _flattened(value, f"{prefix}{key}.")
        else:
            yield prefix + key, value
