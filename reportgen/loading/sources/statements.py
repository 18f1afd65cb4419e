"""A query's text: its parameter, and whether it only reads."""

import re

from reportgen.errors import InputError

_LITERAL = (
    r"""(?<!\w)[Ee]'(?:[^'\\]|\\.|'')*'|'[^']*'|"[^"]*"|`[^`]*`|(?<![\w$])\$(?P<tag>\w*)\$.*?\$(?P=tag)\$"""
)
_COMMENT = r"--[^\n]*|/\*.*?\*/"
_PARTS = re.compile(rf"{_LITERAL}|{_COMMENT}|::|(?P<date>:date\b)|:", re.DOTALL)
_READS = re.compile(r"[\s(]*(select|with|values|table|from|pivot|unpivot)\b[^;]*[;\s]*", re.IGNORECASE)
_WRITES = re.compile(
    r"(?<![.@:\w])((insert|truncate)\b(?!\s*\()|(update|delete|merge|into|drop|create|alter|grant|revoke|"
    r"exec|execute)\b)",
    re.IGNORECASE,
)


def refuse_writing(query: str, *, read_only: bool) -> None:
    """A second statement could end a read-only transaction, and COPY or VACUUM INTO write files in one.

    Unless the database is opened `read_only`, the words that write are refused wherever they stand.
    """
    words = _PARTS.sub(lambda part: part[0] if part[0].startswith(":") else " ", query)
    if not _READS.fullmatch(words) or (not read_only and _WRITES.search(words)):
        raise InputError(
            "--query must be one SELECT that only reads. Quote a column named like a command.", "query"
        )


def has_date(query: str) -> bool:
    return any(part["date"] for part in _PARTS.finditer(query))


def for_sqlalchemy(query: str) -> str:
    """It would take any :word for a parameter, even in a string, and miss the one in :date::text."""
    return _PARTS.sub(lambda part: "(:date)" if part["date"] else part[0].replace(":", r"\:"), query)
