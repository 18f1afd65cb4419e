"""Model-evaluation reports that cannot mislead their reader.

Importing this package is cheap: each function loads what it needs when it is called.
"""

from typing import TYPE_CHECKING

from reportgen.api import evaluate, render, run
from reportgen.errors import InputError

if TYPE_CHECKING:
    from reportgen.result import Result

__all__ = ["InputError", "Result", "evaluate", "render", "run"]

if not TYPE_CHECKING:

    def __getattr__(name: str) -> type:
        if name != "Result":
            raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
        from reportgen.result import Result

        return Result
