"""--missing: further spellings of a missing value, for every column or, as COL=TEXT, for one."""

from collections.abc import Sequence

from reportgen.errors import InputError, named
from reportgen.loading.names import matches, nearest_column


def spellings_in(column: str, missing: Sequence[str]) -> list[str]:
    spellings = []
    for text in missing:
        own = (value for name, value in _splits(text) if matches(name, [column]))
        spellings.append(next(own, text))
    return spellings


def check_columns(missing: Sequence[str], header: Sequence[str]) -> None:
    """A misspelt column would leave its markers in, without a word."""
    for text in missing:
        names = [name for name, _ in _splits(text)]
        if names and not any(matches(name, header) for name in names):
            raise InputError(
                f"--missing: there is no column {named(names[0])}. {nearest_column(names[0], header)}",
                "missing",
            )


def _splits(text: str) -> list[tuple[str, str]]:
    """Each way to read it as COL=TEXT, since both may hold an equals sign."""
    return [(text[:at], text[at + 1 :].strip()) for at, sign in enumerate(text) if at and sign == "="]
