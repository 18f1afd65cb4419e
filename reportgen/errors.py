"""The error that users can act on, help in wording it, and what may be shared of it.

Whatever a message quotes stays out of the index, the history and the mail, unless it was written with
`named`. So a value goes in with `!r`, `listed` or `suggestion`, and a library's words with `cited`.
"""

import copyreg
import difflib
import re
from collections.abc import Iterable, Sequence
from typing import Any

_MARK = "\x1e"
"""Stands on both sides of a name. No value can forge it, since repr escapes it."""
_QUOTED = re.compile(r"""“[^”]*”|(?<!\w)(['"])(?:[^\\]|\\.)*?\1(?![^\s.,:;?)\]])""", re.DOTALL)
_COMMAND = re.compile(r"'reportgen [\w -]+'")
_WITHHELD = "[withheld]"
_MORE_WITHHELD = re.compile(r"(?<=\[withheld])(, (\[withheld]|\.\.\.))+( and [\d,]+ more)?")
_NO_HELP = re.compile(r" (Did you mean|Choose from) \[withheld][.?]")
_ADDRESS = re.compile(r"\b[\w+]+://(\S*@)?[^\s/]*")
_URL_QUERY = re.compile(r"\?\S+=\S*[^\s.,:)]")


class InputError(Exception):
    """The data, an option or a config is wrong. The message names the cause and the remedy."""

    def __init__(self, message: str = "", *options: str) -> None:
        super().__init__(message.replace(_MARK, ""))
        self.marked = message
        self.options = options
        """The options that the message speaks of, as Python spells them. One that is at fault comes first."""

    def __reduce__(self) -> tuple[Any, ...]:
        """Without calling __init__, whose arguments a subclass may change."""
        return copyreg.__newobj__, (type(self), *self.args), vars(self)  # type: ignore[attr-defined]


class NoTruthError(InputError):
    """No row has a truth. A nightly run that expects late truth goes on without it."""


def named(*names: str) -> str:
    """Quoted, and yet shared: for a column in use, or what the config itself says. Never for a cell."""
    return _MARK + ", ".join(map(repr, names)) + _MARK


def cited(complaint: object) -> str:
    """A library's complaint, without the pages of advice that follow it."""
    return "“" + re.sub(f"[”{_MARK}]", '"', str(complaint).strip().partition("\n")[0][:400]) + "”"


def shared(message: str) -> str:
    """Without what it quotes, and without the hosts, users and signatures of its URLs."""
    parts = message.split(_MARK)
    for at in range(0, len(parts), 2):
        text = _QUOTED.sub(lambda found: found[0] if _COMMAND.fullmatch(found[0]) else _WITHHELD, parts[at])
        parts[at] = _URL_QUERY.sub("", _ADDRESS.sub("…", _NO_HELP.sub("", _MORE_WITHHELD.sub("", text))))
    return "".join(parts)


def suggestion(name: str, known: Iterable[str]) -> str:
    """A sentence offering the known name nearest to a wrong one or, if none is near, listing a few."""
    names = list(known)
    folded = {candidate.casefold(): candidate for candidate in names}
    if nearest := difflib.get_close_matches(name.casefold(), folded, n=1):
        return f"Did you mean {folded[nearest[0]]!r}?"
    return f"Choose from {listed(names, 12)}." if names else ""


def nearest_option(name: str, known: Iterable[str]) -> str:
    """There are too many options to list, so the nearest is named however far it is."""
    return f"Did you mean {difflib.get_close_matches(name.casefold(), list(known), n=1, cutoff=0)[0]!r}?"


def listed(names: Sequence[str], most: int = 6) -> str:
    return ", ".join(repr(name[:60]) for name in names[:most]) + (", ..." if len(names) > most else "")
