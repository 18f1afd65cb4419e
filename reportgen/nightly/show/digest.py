"""The digest: what happened to all of a config's evaluations over some days, for a manager."""

import datetime
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import Any, Literal, get_args
from urllib.parse import quote

from reportgen.document.blocks import Figure
from reportgen.document.output import pdf
from reportgen.document.output.assets import Assets, Inline, Referenced
from reportgen.document.output.fonts import fonts_for, missing_glyphs_warning
from reportgen.document.output.pages import ACCENT
from reportgen.document.output.templating import custom_style, environment, fill, verbatim
from reportgen.document.sections.charts import timeline
from reportgen.document.text.wording import Words, shorten
from reportgen.nightly.show.events import Told, gaps_in
from reportgen.nightly.show.lines import Line
from reportgen.nightly.show.navigation import link_dates
from reportgen.nightly.status import STATUSES, is_trouble
from reportgen.plots.canvas import own_settings
from reportgen.plots.style import legible
from reportgen.records.presentation import Presentation

Group = Literal["decide", "unchecked", "recovered", "improve", "changed", "waiting", "steady"]
"""In the order in which they are told."""

Reports = Mapping[str, Mapping[datetime.date, str]]
"""By evaluation and run, the documents that dates lead to."""

MODELS_ON_PAGE_ONE = 20

_UNCHECKED = ("missing_data", "stale_data", "not_comparable")


@dataclass(frozen=True)
class Room:
    """How much page 1 says of each evaluation."""

    events: int
    sentences: int
    """Of each event."""
    size: float
    tight: bool = False
    """Whether what is said of an evaluation runs on in one paragraph, and long names are cut."""
    single: bool = False
    """Whether it gets one line, in which an event takes the place of what to do."""


_ROOMS = (
    Room(4, 2, 10.6),
    Room(4, 1, 9.8),
    Room(3, 1, 9),
    Room(3, 0, 9, tight=True),
    Room(1, 0, 9, tight=True, single=True),
)
"""From the fullest down. What leaves page 1 is on the pages after it."""


@dataclass(frozen=True)
class Story:
    """An evaluation that has something to tell, and so gets more space."""

    line: Line
    chart: Figure | None
    events: list[Told]


@dataclass(frozen=True)
class Digest:
    lines: Sequence[Line]
    date: datetime.date
    days: int
    look: Presentation
    say: Words

    @property
    def groups(self) -> dict[Group, list[Line]]:
        ranked = sorted(self.lines, key=lambda line: STATUSES.index(line.status))
        groups = {group: [line for line in ranked if _group(line) == group] for group in get_args(Group)}
        return {group: lines for group, lines in groups.items() if lines}

    @property
    def period(self) -> str:
        say, first = self.say, self.date - datetime.timedelta(self.days - 1)
        if first == self.date:
            return say.date(first)
        start, end = ("period_start", "period_end") if first.year == self.date.year else ("long", "long")
        return say("event.span", first=say.date(first, start), last=say.date(self.date, end))

    @property
    def headlines(self) -> list[str]:
        """The two gravest things that are so."""
        calm = "digest.headline.waiting" if "waiting" in self.groups else "digest.headline.calm"
        return self._counts[:2] or [self.say(calm)]

    @property
    def detail(self) -> str:
        say, steady = self.say, len(self.groups.get("steady", ()))
        released = sum(any(told.event.kind == "release" for told in line.events) for line in self.lines)
        return say.sentences(
            *self._counts[2:],
            say("digest.released", n=released) if released else "",
            say("digest.steady", n=steady, total=len(self.lines)) if steady else "",
        )

    @property
    def _counts(self) -> list[str]:
        """A model that stands alone in its group is named."""
        return [
            self.say(f"digest.headline.{group}", n=len(lines))
            if lines[1:]
            else self.say(
                f"digest.named.{group}", model=self.say("format.quoted", text=shorten(lines[0].title, 16))
            )
            for group, lines in self.groups.items()
            if group in ("decide", "unchecked", "recovered", "improve")
        ]

    @property
    def message(self) -> str:
        """Page 1 as plain text."""
        say, parts = self.say, [self.say.sentences(*self.headlines, self.detail)]
        for group, lines in self.groups.items():
            items = [
                say(
                    "format.of_model",
                    model=line.title,
                    text=say.sentences(line.step.action, line.step.reason),
                )
                for line in lines
            ]
            if group not in ("waiting", "steady"):
                parts.append("\n".join([say(f"digest.group.{group}"), *(f"• {item}" for item in items)]))
        return "\n\n".join(parts)


def _group(line: Line) -> Group:
    """A model that was doing badly when it was last seen still needs its decision."""
    lasting = [told.event for told in line.events if told.event.ongoing and is_trouble(told.event)]
    gaps = [
        e for e in lasting if e.kind in ("lost", "no_run") or (e.finding and e.finding.code in _UNCHECKED)
    ]
    if len(gaps) < len(lasting):
        return "decide"
    if gaps or line.status in ("failed", "overdue") or line.chronicle.is_silent:
        return "unchecked"
    advice = line.chronicle.advice
    if advice and (advice.action != "retune" or advice.saving):
        return "decide"
    if any(is_trouble(told.event) for told in line.events):
        return "recovered"
    if advice:
        return "improve"
    if line.events or line.status == "warning":
        return "changed"
    return "waiting" if line.status == "waiting" else "steady"


def _story(line: Line) -> Story | None:
    """None where page 1 has said it all, as it has of one night without a report."""
    events = sorted(line.events, key=lambda told: told.event.first)
    if len(events) < 2 and all(told.event.kind in ("lost", "no_run") for told in events):
        return None
    subject, number = line.subject, line.number
    if subject is None or number is None or len(number.points) < 2:
        return Story(line, None, events)
    say, points = subject.say, number.points
    released = [e.first for e in line.chronicle.events if e.kind == "release" and e.first > points[0].day]
    chart = timeline(
        subject,
        number.metric,
        [(subject.model(number.model), [(point.day, point.metric) for point in points])],
        92,
        events=[(day, say("release.line") if day == released[-1] else "") for day in released],
        alarms=[(point.day, point.metric.defined) for point in points if point.bad],
        gaps=gaps_in(line.chronicle.events),
    )
    first, last = say.show_all(number.metric, [points[0].metric, points[-1].metric], rivals=False)
    date = say.date(points[0].day, "day_of_year")
    title = say("trend.title", metric=number.label, first=first.value, last=last.value, date=date)
    return Story(line, Figure(title, say("trend.note", n=len(points)), chart), events)


def _in_order(events: Sequence[Told], most: int) -> list[Told]:
    """The gravest, as they happened. Of several releases only the latest counts among them."""
    releases = [told for told in events if told.event.kind == "release"]
    kept = [told for told in events if told not in releases[1:]][:most]
    return sorted(kept, key=lambda told: told.event.first)


class DigestPages:
    """As HTML and as PDF, from one template and charts that are drawn once."""

    def __init__(self, digest: Digest, templates: Path | None) -> None:
        self.digest, self.warnings = digest, list[str]()
        self._customised = bool(templates or digest.look.logo)
        with own_settings():
            stories = [_story(line) for lines in digest.groups.values() for line in lines]
        self._stories = list(filter(None, stories))
        accent = digest.look.accent or ACCENT
        self._page = partial(
            fill,
            environment(),
            "digest.html.j2",
            digest=digest,
            say=digest.say,
            look=digest.look,
            accent=accent,
            accent_text=legible(accent),
            custom_style=custom_style(templates),
            on_page_one=MODELS_ON_PAGE_ONE,
            in_order=_in_order,
            shorten=shorten,
            verbatim=verbatim,
        )

    def html(self, reports: Reports, pdf_digest: str | None) -> str:
        linked = partial(self._linked, reports)
        assets = Inline()
        page = self._filled(
            assets, _ROOMS[1], self._stories, medium="screen", linked=linked, pdf_digest=pdf_digest
        )
        return fonts_for(page).added_to(page, assets)

    def pdf(self) -> bytes:
        fonts = fonts_for(
            "".join(self._filled(Inline(), room, self._stories) for room in (_ROOMS[0], _ROOMS[-1]))
        )

        def laid_out(room: Room, stories: Sequence[Story]) -> Any:
            assets = Referenced()
            return pdf.lay_out(fonts.added_to(self._filled(assets, room, stories), assets), assets.files)

        missing: set[str] = set()
        with pdf.watched(missing, customised=self._customised):
            fitting = (room for room in _ROOMS[:-1] if pdf.first_page_fits(laid_out(room, [])))
            content = pdf.write(laid_out(next(fitting, _ROOMS[-1]), self._stories))
        self.warnings += [missing_glyphs_warning(missing)] if missing else []
        return content

    def _filled(self, assets: Assets, room: Room, stories: Sequence[Story], **context: Any) -> str:
        printed = {"medium": "print", "linked": partial(self._linked, {})}
        return self._page(assets=assets, room=room, stories=stories, **printed | context)

    def _linked(self, reports: Reports, html: str, line: Line) -> str:
        own = reports.get(line.chronicle.name, {})
        days = {night.day: quote(own.get(night.date, "")) for night in line.chronicle.nights}
        return link_dates(html, days, self.digest.say, ("day", "day_of_year"))
