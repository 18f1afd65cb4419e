"""`{date}` in a path, and which dates can be real."""

import datetime
import re
from collections.abc import Iterable

from reportgen.errors import InputError

WEEKDAYS = ("Monday", "Tuesday", "Wednesday", "Thursday", "Friday", "Saturday", "Sunday")

_PLACEHOLDER = re.compile(r"\{\s*date(?![a-z_])([^{}]*)\}", re.IGNORECASE)

_OFFSET_AND_FORMAT = re.compile(r"\s*(?:([+-])\s*(\d{1,5})\s*(?:d|days?)?)?\s*(?::(.*%.*))?")


def with_date(path: str, date: datetime.date) -> str:
    """Fill in each `{date}`, which may have an offset in days and a strftime format.

    >>> with_date("{date:%Y}/{date-1}.csv", datetime.date(2026, 3, 1))
    '2026/2026-02-28.csv'
    """
    return _PLACEHOLDER.sub(lambda placeholder: _spelled(placeholder, date), path)


def dates_named(paths: Iterable[str], date: datetime.date) -> list[datetime.date]:
    """The single days that these paths stand for on this date, in order. A month's folder stands for none.

    >>> dates_named(["{date:%Y}/{date-1}.csv"], datetime.date(2026, 3, 1))
    [datetime.date(2026, 2, 28)]
    """
    placeholders = (_read(placeholder) for path in paths for placeholder in _PLACEHOLDER.finditer(path))
    midweek = (datetime.date(2026, 1, 13), datetime.date(2026, 1, 14))
    return sorted(
        {
            date + offset
            for offset, pattern in placeholders
            if len({day.strftime(pattern) for day in midweek}) > 1
        }
    )


def parse_weekday(text: str, option: str) -> int:
    """Monday is 0."""
    start = text.strip().lower()
    days = [place for place, name in enumerate(WEEKDAYS) if name.lower().startswith(start)]
    if len(start) < 2 or len(days) != 1:
        raise InputError(f"{option} cannot be {text!r}. Give a day of the week, such as monday.", option)
    return days[0]


def today() -> datetime.date:
    return datetime.date.today()


def latest_real(date: datetime.date) -> datetime.date:
    """The last date whose run may be an evaluation's newest, seen from a run for `date`.

    That is today, so that a mistyped year outranks nothing. A run may be for tomorrow, which it is somewhere.
    """
    return date if (date - today()).days == 1 else today()


def _read(placeholder: re.Match[str]) -> tuple[datetime.timedelta, str]:
    parts = _OFFSET_AND_FORMAT.fullmatch(placeholder[1])
    if parts is None:
        raise InputError(
            f"{placeholder[0]!r} is not a date. Write {{date}}, {{date-1}} for the day before, "
            "or {date-1:%Y%m%d} for another format."
        )
    sign, days, pattern = parts.groups()
    return datetime.timedelta(days=int(sign + days) if days else 0), pattern or "%Y-%m-%d"


def _spelled(placeholder: re.Match[str], date: datetime.date) -> str:
    offset, pattern = _read(placeholder)
    return (date + offset).strftime(pattern)
