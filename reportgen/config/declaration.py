"""How an option is declared."""

from dataclasses import field
from typing import Any


def option(default: Any, help: str, metavar: str | None = None, **limits: float) -> Any:
    """Declare an option. `limits` are pydantic's gt, ge, lt and le. A tuple is a repeatable flag."""
    metadata = {"help": help, "metavar": metavar, **limits}
    if isinstance(default, dict):
        return field(default_factory=default.copy, metadata=metadata)
    return field(default=default, metadata=metadata)


def flag(name: str) -> str:
    """The command-line spelling of an option's name."""
    return "--" + name.replace("_", "-")
