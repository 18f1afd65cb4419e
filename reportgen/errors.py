"""The error that users can act on, and help in wording it."""

import difflib
from collections.abc import Iterable


class InputError(Exception):
    """The data, an option or a config is wrong. The message names the cause and the remedy."""


def suggestion(name: str, known: Iterable[str]) -> str:
    """A sentence offering the known name nearest to a wrong one, or listing them if none is near."""
    names = list(known)
    folded = {candidate.casefold(): candidate for candidate in names}
    if nearest := difflib.get_close_matches(name.casefold(), folded, n=1):
        return f"Did you mean {folded[nearest[0]]!r}?"
    listed = ", ".join(map(repr, names[:12])) + (", ..." if len(names) > 12 else "")
    return f"Choose from {listed}." if names else ""
