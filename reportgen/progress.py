"""How long work tells whoever started it that it is moving."""

from collections.abc import Callable

Progress = Callable[[str, int, int | None], None]
"""Called with a stage ("reading", "counting" ...), the rows done, and the rows in all if known."""


def silent(stage: str, done: int, total: int | None) -> None:
    """Tell nobody."""
