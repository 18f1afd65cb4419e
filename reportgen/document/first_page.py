"""Page 1, which stands alone."""

import math
from collections.abc import Iterator
from dataclasses import dataclass, replace
from typing import Self

from reportgen.document import story
from reportgen.document.blocks import Block, Note, Notes, Pair, Table
from reportgen.document.sections import comparison
from reportgen.document.text import headline
from reportgen.document.text.checks import checks
from reportgen.document.text.subject import Subject
from reportgen.document.verdict import banners, change, description, verdict
from reportgen.document.view import Verdict, contributions, view_of
from reportgen.plots.style import ems

_MOST_NOTES, _MOST_GATES = 5, 3

_EMS_PER_LINE = 45

_LINES_FOR_NOTES = 19

_LINES_LOST_ON_LETTER = 4

_SIZES_BY_SPARE_LINES = ((11, 10.6), (6, 10.1), (0, 9.6))

_SMALLEST_SIZE = 9.0

_LESS_FOR_FULL_WIDTH_LETTERS = 0.6


@dataclass(frozen=True)
class FirstPage:
    type_size: float
    """The points at which it should fill a printed page."""
    description: list[str]
    gates: list[Note]
    more_gates: int
    verdict: Verdict
    tiles: list[headline.Tile]
    models: Table | None
    since_last_run: str
    notes: list[Note]
    later_notes: list[Note]
    """Those for which there is no room."""
    pictures: Pair
    checks: dict[str, list[str]]
    later_pictures: Pair | None = None

    @property
    def overflow(self) -> list[Block]:
        """What follows on page 2."""
        notes: list[Block] = [Notes(self.later_notes)] if self.later_notes else []
        return [*notes, self.later_pictures] if self.later_pictures else notes

    @property
    def long_glosses(self) -> bool:
        """Whether some tile's gloss takes two lines, so that all must."""
        return any(ems(tile.gloss) > 12 for tile in self.tiles)

    def shorter(self) -> Iterator[Self]:
        """Versions for when the page runs over, from the fullest down. All that leaves it is further back."""
        page = replace(self, type_size=_SMALLEST_SIZE)
        if page != self:
            yield page
        yield from map(page._with_notes, range(len(self.notes) - 1, _fewest(self.notes) - 1, -1))
        page = replace(
            page, pictures=Pair([]), later_pictures=self.pictures if self.pictures.halves else None
        )
        yield from map(page._with_notes, range(len(self.notes), -1, -1))
        page = replace(
            page._with_notes(0), gates=self.gates[:1], more_gates=self.more_gates + len(self.gates[1:])
        )
        yield page
        yield replace(page, models=None)

    def _with_notes(self, count: int) -> Self:
        return replace(self, notes=self.notes[:count], later_notes=self.notes[count:] + self.later_notes)


def first_page(subject: Subject) -> FirstPage:
    since, subject = change(subject), subject.advised
    gates, notes = banners(subject), story.story(subject)
    told, table = verdict(subject), view_of(subject).table() if subject.result.rows else None
    room = _LINES_FOR_NOTES - 2.2 * (
        len(gates[:_MOST_GATES]) + bool(gates) + bool(since) + max(len(table.rows) - 2 if table else 0, 0)
    )
    room -= 1.6 * (ems(told.headline) // 29) + 1.25 * (ems(told.detail) // 41)
    room -= _LINES_LOST_ON_LETTER * (subject.result.presentation.paper == "letter")
    shown = _fitting(notes, room)
    room -= 1.7 * (shown != notes)
    size = next((size for spare, size in _SIZES_BY_SPARE_LINES if room - _lines(shown) >= spare), 0)
    size -= _LESS_FOR_FULL_WIDTH_LETTERS * (subject.say.language == "ja")
    return FirstPage(
        type_size=max(round(size, 1), _SMALLEST_SIZE),
        description=description(subject),
        gates=gates[:_MOST_GATES],
        more_gates=len(gates[_MOST_GATES:]),
        verdict=told,
        tiles=headline.tiles(subject),
        models=table,
        since_last_run=since,
        notes=shown,
        later_notes=notes[len(shown) :],
        pictures=Pair(_pictures(subject) if subject.result.rows else []),
        checks=checks(subject, brief=True),
    )


def _lines(notes: list[Note]) -> float:
    return sum(
        math.ceil((ems(note.title + note.body) + 12 * bool(note.section)) / _EMS_PER_LINE) + 0.7
        for note in notes
    )


def _fewest(notes: list[Note]) -> int:
    """The two worst, and all that are critical, matter more than the pictures."""
    return max(2, sum(note.level == "critical" for note in notes))


def _fitting(notes: list[Note], room: float) -> list[Note]:
    shown = notes[:_MOST_NOTES]
    while len(shown) > _fewest(shown) and _lines(shown) > room:
        shown.pop()
    return shown


def _pictures(subject: Subject) -> list[Block]:
    pictures, overview = view_of(subject).pictures(), comparison.overview(subject)
    if overview:
        pictures = [*pictures[:1], overview]
    for feature in contributions():
        pictures = feature.pictures(subject, pictures)
    return pictures
