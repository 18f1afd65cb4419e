"""How an option is declared."""

import typing
from dataclasses import MISSING, Field, field
from typing import Any, Literal


def option(default: Any, help: str, metavar: str | None = None, **limits: float) -> Any:
    """Declare an option. `limits` are pydantic's gt, ge, lt and le. A tuple is a repeatable flag."""
    metadata = {"help": help, "metavar": metavar, **limits}
    if isinstance(default, dict):
        return field(default_factory=default.copy, metadata=metadata)
    return field(default=default, metadata=metadata)


def flag(name: str) -> str:
    """The command-line spelling of an option's name."""
    return "--" + name.replace("_", "-")


def choices(kind: Any) -> list[str]:
    """The words that an option of this type may take; none if it takes anything."""
    if typing.get_origin(kind) is Literal:
        return list(typing.get_args(kind))
    return [choice for part in typing.get_args(kind) for choice in choices(part)]


def names_columns(option: Field[Any]) -> bool:
    """Whether the option takes columns of the data, for which Python may give the values themselves."""
    return (option.metadata["metavar"] or "").endswith(("COL", "PATTERN"))


def help_of(option: Field[Any]) -> str:
    text, repeats = str(option.metadata["help"]), typing.get_origin(option.type) in (tuple, dict)
    if option.default not in (None, (), MISSING, False):
        return f"{text} Default: {','.join(option.default) if repeats else option.default}."
    return f"{text} Repeatable." if repeats else text
