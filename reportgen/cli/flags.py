"""Flags, generated from the options' declarations."""

import inspect
import typing
from collections.abc import Callable
from dataclasses import MISSING, Field, fields
from typing import Annotated, Any, Literal

import typer
from typer.core import TyperCommand

from reportgen.config import Options
from reportgen.config.declaration import flag
from reportgen.config.operating import NightlyOptions

Command = Callable[..., None]


class GroupedCommand(TyperCommand):
    """Help in groups, as plain text: Rich's panels take as long to import as the rest of --help."""

    def format_options(self, ctx: Any, formatter: Any) -> None:
        groups: dict[str, list[tuple[str, str]]] = {}
        for parameter in self.get_params(ctx):
            if record := parameter.get_help_record(ctx):
                heading = getattr(parameter, "rich_help_panel", None) or "Options"
                is_argument = parameter.param_type_name == "argument"
                groups.setdefault("Arguments" if is_argument else heading, []).append(record)
        for heading, records in groups.items():
            with formatter.section(heading):
                formatter.write_dl(records)


def with_flags(*names: str, **helps: str) -> Callable[[Command], Command]:
    """Give a command's `**values` a flag for each named option, or for all, with other help where given.

    Values arrive as text or None, so that flags, TOML and Python are all checked by `parse_options`.
    """

    def declare(command: Command) -> Command:
        signature = inspect.signature(command)
        own = [p for p in signature.parameters.values() if p.kind is not p.VAR_KEYWORD]
        flags = [
            _parameter(field, helps.get(field.name), None if names else _heading(field))
            for field in fields(Options)
            if (field.name in names if names else field not in fields(NightlyOptions))
        ]
        command.__signature__ = signature.replace(parameters=own + flags)  # type: ignore[attr-defined]
        return command

    return declare


def _heading(field: Field[Any]) -> str | None:
    """The docstring of the class that declares the option."""
    return next(group.__doc__ for group in Options.__mro__ if field.name in inspect.get_annotations(group))


def _parameter(field: Field[Any], help: str | None, heading: str | None) -> inspect.Parameter:
    repeats = typing.get_origin(field.type) in (tuple, dict)
    kind: Any = list[str] if repeats else bool if field.type is bool else str
    if help is None:
        help = field.metadata["help"]
        if field.default not in (None, (), MISSING, False):
            help += f" Default: {','.join(field.default) if repeats else field.default}."
        elif repeats:
            help += " Repeatable."
    metavar = field.metadata["metavar"] or "|".join(_choices(field.type)) or None
    option = typer.Option(flag(field.name), help=help, metavar=metavar, rich_help_panel=heading)
    return inspect.Parameter(
        field.name, inspect.Parameter.KEYWORD_ONLY, default=None, annotation=Annotated[kind | None, option]
    )


def _choices(kind: Any) -> list[str]:
    if typing.get_origin(kind) is Literal:
        return list(typing.get_args(kind))
    return [choice for part in typing.get_args(kind) for choice in _choices(part)]
