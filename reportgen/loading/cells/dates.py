"""Dates in their usual spellings, and the days, weeks or months that they fall into."""

import datetime
import re
import unicodedata
from collections.abc import Collection

from reportgen.loading.cells.faults import ValueFault
from reportgen.records.slices import SliceKind

PERIODS = 36

_MONTHS = "january february march april may june july august september october november december".split()  # noqa: SIM905
_YEAR, _DAY, _NAME = r"(?P<year>\d{4}|\d\d)", r"(?P<day>\d\d?)(?:st|nd|rd|th)?", r"(?P<month>[a-z]{3,9})\.?"
_WEEKDAY = r"(?:(?:mon|tue|wed|thu|fri|sat|sun)[a-z]*,? )?"
_UNAMBIGUOUS = tuple(
    re.compile(pattern)
    for pattern in (
        r"(?P<year>\d{4})([-/.])(?P<month>\d\d?)\2(?P<day>\d\d?)",
        r"(?P<year>(?:19|20)\d\d)(?P<month>\d\d)(?P<day>\d\d)",
        r"(?P<year>(?:19|20)\d\d)[-/](?P<month>\d\d)",
        r"(?P<year>\d{4})年 ?(?P<month>\d\d?)月 ?(?:(?P<day>\d\d?)日)?",
        rf"{_WEEKDAY}{_DAY}\.?[ /-]?{_NAME},?[ /-]?{_YEAR}",
        rf"{_WEEKDAY}{_NAME} {_DAY},? {_YEAR}",
        rf"{_NAME}[ -](?P<year>\d{{4}})",
    )
)
# With points, only the full form is a date: 1.2.10 is a version.
_EITHER_ORDER = re.compile(
    r"(\d\d?)([-/])(\d\d?)\2(\d{4}|\d\d)|(\d\d?)(\.) ?(\d\d?)\. ?(\d{4})|(\d\d)(\.)(\d\d)\.(\d\d)"
)


def is_date(text: str) -> bool:
    return any(_date(text, order) for order in ("dmy", "mdy"))


def read_dates(texts: Collection[str], order: str | None, column: str) -> dict[str, datetime.date]:
    """One order of day and month must fit the whole column, and only one."""
    orders = [order] if order else ["dmy", "mdy"]
    readings = [{text: date for text in sorted(texts) if (date := _date(text, each))} for each in orders]
    complete = [reading for reading in readings if len(reading) == len(texts)]
    if not complete:
        best = max(readings, key=len)
        odd = min(text for text in texts if text not in best)
        remedy = (
            f"is no date in the order {order}"
            if order
            else "has its day and month in another order than other dates"
        )
        raise ValueFault(column, odd, f"{remedy}. Correct it, or check --date-order.", "date_order")
    for text, date in complete[0].items():
        if date != complete[-1][text] and "." not in text:  # nobody writes the month first with points
            raise ValueFault(
                column,
                text,
                "is ambiguous: the day or the month may come first. Add --date-order dmy or mdy.",
                "date_order",
            )
    return complete[0]


def period_of(dates: Collection[datetime.date]) -> SliceKind:
    """The shortest period that gives a readable timeline."""
    if len(set(dates)) > 1 and all(date.day == 1 for date in dates):
        return "month"
    if len(set(dates)) <= PERIODS:
        return "day"
    return "week" if len({period_start(date, "week") for date in dates}) <= PERIODS else "month"


def period_start(date: datetime.date, period: SliceKind) -> datetime.date:
    if period == "week":
        return date - datetime.timedelta(days=date.weekday())
    return date.replace(day=1) if period == "month" else date


def _date(text: str, order: str) -> datetime.date | None:
    text = unicodedata.normalize("NFKC", text).lower()
    if found := _EITHER_ORDER.fullmatch(text):
        first, _, second, year = (part for part in found.groups() if part)
        return _built(year, *((second, first) if order == "dmy" else (first, second)))
    for pattern in _UNAMBIGUOUS:
        if found := pattern.fullmatch(text):
            return _built(found["year"], found["month"], found.groupdict().get("day") or "1")
    return None


def _built(year: str, month: str, day: str) -> datetime.date | None:
    number = (
        int(month)
        if month.isdigit()
        else next((i for i, name in enumerate(_MONTHS, 1) if name.startswith(month)), 0)
    )
    century = 0 if len(year) == 4 else 2000 if int(year) < 69 else 1900  # as POSIX strptime does
    try:
        return datetime.date(century + int(year), number, int(day))
    except ValueError:
        return None
