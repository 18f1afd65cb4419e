"""`report.json`: writing it, and opening one whatever version wrote it."""

import json
from collections.abc import Mapping
from pathlib import Path
from typing import Any

import pydantic

from reportgen.errors import InputError
from reportgen.result import FORMAT, Result
from reportgen.result.upgrade import upgraded

RESULT_FILE = "report.json"


class NewerFormatError(InputError):
    """A later reportgen wrote this file, so it must be neither trusted nor replaced."""


def check_format(found: int, known: int, what: str) -> None:
    if found > known:
        raise NewerFormatError(
            f"{what} has format {found}, and this reportgen reads formats up to {known}. "
            "It was left as it is. Upgrade reportgen to use it."
        )


def result_bytes(result: Result) -> bytes:
    return result.model_dump_json().encode() + b"\n"


def result_from_dict(content: Any, what: str = "The result") -> Result:
    if not isinstance(content, Mapping) or not isinstance(content.get("format"), int):
        raise InputError(f"{what} is not a reportgen result: it has no format number.")
    check_format(content["format"], FORMAT, what)
    try:
        return upgraded(Result.model_validate(content))
    except pydantic.ValidationError as error:
        fault = error.errors()[0]
        place = ".".join(map(str, fault["loc"]))
        raise InputError(f"{what} is not a whole reportgen result. At {place}: {fault['msg']}.") from None


def read_result(path: Path) -> Result:
    try:
        content = json.loads(path.read_bytes())
    except OSError as error:
        raise InputError(f"Cannot read {path}: {error.strerror}.") from None
    except (ValueError, RecursionError) as error:
        raise InputError(f"{path} is not a reportgen result ({RESULT_FILE}): {error}.") from None
    return result_from_dict(content, str(path))


def refuse_newer(path: Path) -> None:
    """Stop a result of a newer format from being replaced. A missing or broken one may be."""
    try:
        content = json.loads(path.read_bytes())
    except (OSError, ValueError, RecursionError):
        return
    if isinstance(content, dict) and isinstance(content.get("format"), int):
        check_format(content["format"], FORMAT, str(path))
