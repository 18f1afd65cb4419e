"""Where in a config file an error lies. tomllib keeps no positions, so keys are found in the text."""

import re
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, fields

from reportgen.errors import InputError, named
from reportgen.options import Options
from reportgen.options.declaration import flag

_KEY = re.compile(r"""\s*["']?([\w-]+)["']?\s*[=.]""")

_TABLE = re.compile(r"\s*\[\[?\s*evaluation\s*\]")
_DIGEST = re.compile(r"\s*\[\s*digest\s*\]")


def key_lines(text: str) -> list[dict[str, int]]:
    """The line of each key: at the top level, and then in each evaluation's table."""
    keys: dict[str, int] = {}
    tables = [keys]
    for number, line in enumerate(text.split("\n"), 1):
        if _TABLE.match(line):
            tables.append(keys := {})
        elif _DIGEST.match(line):
            tables[0]["digest"], keys = number, {}
        elif key := _KEY.match(line):
            keys.setdefault(key[1], number)
    return tables


@dataclass(frozen=True)
class ConfigLocation:
    file: str
    lines: dict[str, int]
    evaluation: object = None

    @contextmanager
    def faults(self) -> Iterator[None]:
        """Spell flags as the config does, and add the line of the error's first option that it sets."""
        try:
            yield
        except InputError as error:
            keys = {flag(field.name): field.name for field in fields(Options)}
            message = re.sub(r"(?<![\w'])--[a-z-]+", lambda match: keys.get(match[0], match[0]), error.marked)
            line = next((f", line {self.lines[name]}" for name in error.options if name in self.lines), "")
            which = named(self.evaluation) if isinstance(self.evaluation, str) else repr(self.evaluation)
            evaluation = "" if self.evaluation is None else f", evaluation {which}"
            raise InputError(f"{self.file}{line}{evaluation}: {message}", *error.options) from None
