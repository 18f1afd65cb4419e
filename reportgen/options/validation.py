"""Loose values from flags, TOML or Python become checked Options, or one clear error."""

import contextlib
import datetime
import math
import os
import re
import typing
from collections.abc import Mapping
from dataclasses import Field, replace
from typing import Annotated, Any

import pydantic

from reportgen.errors import InputError, nearest_option, suggestion
from reportgen.options import Options, every_option
from reportgen.options.declaration import choices, flag
from reportgen.options.models import KINDS
from reportgen.registry import FormatName

_STRICTNESS = pydantic.ConfigDict(coerce_numbers_to_str=True, allow_inf_nan=False)


def parse_options(values: Mapping[str, Any]) -> Options:
    """Check each value against its declaration. None means "not given"."""
    declared, values = every_option(), dict(values)
    written = tuple(name for name in values.pop("written", None) or values if name in KINDS)
    for name in values.keys() - declared.keys():
        raise InputError(f"Unknown option {name!r}. {nearest_option(name.replace('-', '_'), declared)}")
    checked = {name: _checked(declared[name], value) for name, value in values.items() if value is not None}
    options = Options(**checked, written=tuple(name for name in written if name in checked))
    for first, second in (
        ("cost_fp", "cost_fn"),
        ("cost_fn", "cost_fp"),
        ("holdout", "split"),
        ("cost_over", "cost_under"),
        ("cost_under", "cost_over"),
    ):
        if getattr(options, first) not in (None, ()) and getattr(options, second) in (None, ()):
            raise InputError(f"{flag(first)} needs {flag(second)} as well.", first, second)
    if options.cost_over and not options.decide_on:
        options = replace(options, decide_on="cost")
    if options.lag and options.baseline:
        raise InputError("--lag does not go with --baseline, which takes the last value's place.", "lag")
    if options.cost_fp == options.cost_fn == 0:
        raise InputError("--cost-fp and --cost-fn cannot both be 0.", "cost_fp", "cost_fn")
    for name in ("cost_fp", "cost_fn"):
        if isinstance(cost := getattr(options, name), float) and cost < 0:
            raise InputError(f"{flag(name)} cannot be {cost:g}. A cost is at least 0.", name)
    for given in options.threshold:
        if isinstance(given, str) and not isinstance(_number_if_any(given.rpartition("=")[2]), float):
            raise InputError(f"--threshold cannot be {given!r}. Give a number, or NAME=NUMBER.", "threshold")
    if options.currency and not re.fullmatch("[A-Za-z]{3}", options.currency):
        raise InputError(f"--currency cannot be {options.currency!r}. Give a code such as USD.", "currency")
    if options.reference_group and not options.protected:
        raise InputError("--reference-group needs --protected as well.", "reference_group", "protected")
    if "clinical" in options.appendix and options.decide_on == "f1":
        message = "--appendix clinical chooses no threshold by F1. Give costs or a goal such as --min-recall."
        raise InputError(message, "decide_on", "appendix")
    _ = options.traffic  # it refuses a volume that cannot be read
    if not options.format:
        raise InputError(f"--format needs at least one of {', '.join(choices(FormatName))}.", "format")
    return options


def _checked(field: Field[Any], value: Any) -> Any:
    allowed = choices(field.type)
    limits = {key: field.metadata[key] for key in ("gt", "ge", "lt", "le") if key in field.metadata}
    kind: Any = Annotated[field.type, pydantic.Field(**limits)]
    try:
        return pydantic.TypeAdapter(kind, config=_STRICTNESS).validate_python(_shaped(field, value))
    except pydantic.ValidationError as error:
        fault = error.errors()[0]
        remedy = suggestion(str(fault["input"]), allowed) if allowed else fault["msg"] + "."
        raise InputError(f"{flag(field.name)} cannot be {fault['input']!r}. {remedy}", field.name) from None


def _shaped(field: Field[Any], value: Any) -> Any:
    """Accept what people naturally write: one item for a list, a Path or a bool for text."""
    container = typing.get_origin(field.type)
    if isinstance(value, str) and datetime.date in typing.get_args(field.type):
        return _date(field, value)
    items = list(value) if isinstance(value, list | tuple) else [value]
    if container is dict:
        if isinstance(value, Mapping):
            return {_plain(field, key): _plain(field, name) for key, name in value.items()}
        pairs = [str(item).partition("=") for item in items]
        return {key: name for key, _, name in pairs} if all(pair[1] for pair in pairs) else value
    if container is not tuple:
        return _plain(field, value)
    if isinstance(value, Mapping):
        items = [f"{name}={item}" for name, item in value.items()]
    if field.metadata["metavar"] in ("LIST", "A,B,C") or field.name == "sections":
        items = [part.strip() for item in items for part in str(item).split(",")]
    return [_plain(field, item) for item in items]


def _date(field: Field[Any], text: str) -> datetime.date:
    """Only with the year first: 01/05/2026 is January to some and May to others."""
    for spelling in ("%Y-%m-%d", "%Y/%m/%d", "%Y.%m.%d", "%Y%m%d"):
        with contextlib.suppress(ValueError):
            return datetime.datetime.strptime(text.strip(), spelling).date()
    raise InputError(
        f"{flag(field.name)} cannot be {text!r}. Write the year first, as in 2026-01-31.", field.name
    )


def _plain(field: Field[Any], value: Any) -> Any:
    if isinstance(value, os.PathLike):
        return os.fspath(value)
    if isinstance(value, str) and re.search("[\ud800-\udfff]", value):  # how Python passes on bad bytes
        raise InputError(f"{flag(field.name)} is not valid UTF-8: {value!r}.", field.name)
    if type(value).__module__ == "numpy" and not value.shape:
        value = value.item()
    if "float | str" in str(field.type) and not isinstance(value, bool):
        return _number_if_any(value)
    if isinstance(value, datetime.date) and typing.get_origin(field.type) is dict:
        return str(value)
    if isinstance(value, bool) and field.type is not bool:
        return str(value)
    return value.strip().lower() if isinstance(value, str) and choices(field.type) else value


def _number_if_any(value: Any) -> Any:
    """For the options that take a number or a name."""
    with contextlib.suppress(ValueError, TypeError):
        return float(value) if math.isfinite(float(value)) else str(value)
    return value
