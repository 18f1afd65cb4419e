"""`{date}` in a path."""

import datetime
import re

from reportgen.errors import InputError

_PLACEHOLDER = re.compile(r"\{\s*date(?![a-z_])([^{}]*)\}", re.IGNORECASE)
_OFFSET_AND_FORMAT = re.compile(r"\s*(?:([+-])\s*(\d{1,5})\s*(?:d|days?)?)?\s*(?::(.*%.*))?")


def with_date(path: str, date: datetime.date) -> str:
    """Fill in each `{date}`, which may have an offset in days and a strftime format.

    >>> with_date("{date:%Y}/{date-1}.csv", datetime.date(2026, 3, 1))
    '2026/2026-02-28.csv'
    """

    def spelled(placeholder: re.Match[str]) -> str:
        parts = _OFFSET_AND_FORMAT.fullmatch(placeholder[1])
        if parts is None:
            raise InputError(
                f"{placeholder[0]!r} is not a date. Write {{date}}, {{date-1}} for the day before, "
                "or {date-1:%Y%m%d} for another format."
            )
        sign, days, pattern = parts.groups()
        day = date + datetime.timedelta(days=int(sign + days) if days else 0)
        return day.strftime(pattern) if pattern else day.isoformat()

    return _PLACEHOLDER.sub(spelled, path)
