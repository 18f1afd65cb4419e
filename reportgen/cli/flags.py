"""Flags, generated from the options' declarations.

Values arrive as text or None, so that flags, TOML and Python are all checked by `parse_options`.
"""

import typing
from argparse import Action, ArgumentParser, Namespace
from dataclasses import Field
from typing import Any

from reportgen.options import every_option, option_groups
from reportgen.options.declaration import choices, flag, help_of
from reportgen.options.models import KINDS

_COMMON = (
    *("truth", "score", "prediction", "probabilities", "grade", "task", "positive", "threshold", "slice"),
    *("min_recall", "capacity", "cost_fp", "cost_fn", "cluster", "time", "format", "language", "out", "gate"),
)
"""What --help lists. It must fit in 60 lines."""


class _InOrder(Action):
    """Appends, and notes where the flag stood among the others that name models."""

    def __call__(self, parser: ArgumentParser, given: Namespace, value: Any, flag: str | None = None) -> None:
        for name, item in ((self.dest, value), ("written", self.dest)):
            setattr(given, name, [*(getattr(given, name, None) or ()), item])


def add_every_option(parser: ArgumentParser, **helps: str) -> None:
    """A group for each job, with other help where given."""
    for group in option_groups():
        section = parser.add_argument_group(group.title, f"$ {group.example}")
        for field in () if group.in_config_only else group.options:
            section.add_argument(flag(field.name), **_settings(field, helps.get(field.name)))


def add_common_options(parser: ArgumentParser, **helps: str) -> None:
    add_options(parser, **dict.fromkeys(_COMMON) | helps)


def add_options(parser: ArgumentParser, **helps: str | None) -> None:
    """Just the named options, with their own help where None is given."""
    declared = every_option()
    for name, text in helps.items():
        parser.add_argument(flag(name), **_settings(declared[name], text))


def _settings(field: Field[Any], text: str | None) -> dict[str, Any]:
    repeats = typing.get_origin(field.type) in (tuple, dict)
    text = (text or help_of(field)).replace("%", "%%")
    if field.type is bool:
        return {"help": text, "action": "store_true", "default": None}
    metavar = field.metadata["metavar"] or "|".join(choices(field.type)) or None
    if field.name in KINDS:
        return {"help": text, "metavar": metavar, "action": _InOrder}
    return {"help": text, "metavar": metavar, "action": "append" if repeats else "store"}
