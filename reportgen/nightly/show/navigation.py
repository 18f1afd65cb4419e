"""The links between the nights of one evaluation. They are put into finished pages, and changed there."""

import datetime
import re
from collections.abc import Iterable, Mapping
from dataclasses import dataclass

from markupsafe import Markup, escape

from reportgen.document.output.templating import environment, fill
from reportgen.document.text.catalog import languages
from reportgen.document.text.wording import Words

_BAR = re.compile(r'(<nav class="nights"[^>]*>).*?(</nav>)', re.DOTALL)
_DATE_LINK = re.compile(r'<a class="night" href="[^"]*">([^<]*)</a>')
_NOT_TEXT = r"<(?P<tag>svg|script|style|a|button|label|summary|textarea)\b.*?</(?P=tag)>|<[^>]*>"


@dataclass(frozen=True)
class Link:
    day: datetime.date
    href: str


@dataclass(frozen=True)
class Bar:
    index: str
    previous: Link | None
    next: Link | None
    latest: str | None
    """None on the standing report."""
    pdf: str | None


def language_of(page: str) -> str:
    found = re.search(r'<html lang="([\w-]+)">', page[:1000])
    return found[1] if found and found[1] in languages() else "en"


def with_links(page: str, bar: Bar, days: Mapping[datetime.date, str]) -> str:
    """The report with this bar, and with each of these days as a link. One without a bar stays as it is."""
    if (found := _BAR.search(page)) is None:
        return page
    say = Words(language_of(page))
    links = fill(environment(), "nights.html.j2", say=say, bar=bar)
    body, end, rest = page[found.end() :].partition("</main>")
    body = link_dates(_DATE_LINK.sub(r"\1", body), days, say, ("long", "day"))
    return "".join((page[: found.end(1)], links, found[2], body, end, rest))


def link_dates(html: str, days: Mapping[datetime.date, str], say: Words, forms: Iterable[str]) -> Markup:
    """`html` is ours, so users' text in it is escaped already. A day that leads to "" is only kept whole."""
    hrefs = {str(escape(say.date(day, form))): href for form in forms for day, href in days.items()}
    if not hrefs:
        return Markup(html)
    dates = "|".join(map(re.escape, sorted(hrefs, key=len, reverse=True)))

    def linked(found: re.Match[str]) -> str:
        if not (date := found["date"]):
            return found[0]
        href = escape(hrefs[date])
        return f'<a class="night" href="{href}">{date}</a>' if href else f'<span class="whole">{date}</span>'

    return Markup(re.sub(rf"(?s){_NOT_TEXT}|(?<![0-9年/])(?P<date>{dates})(?![0-9A-Za-z])", linked, html))
