"""Which sections a report has."""

import re
from collections.abc import Iterable, Sequence
from dataclasses import dataclass

from reportgen.document.blocks import Block, OwnBlock, Prose
from reportgen.document.sections import comparison, gates, metrics, provenance
from reportgen.document.sections.about import about
from reportgen.document.text.subject import Subject
from reportgen.document.view import SectionBuilder, contributions, view_of
from reportgen.registry import ALL, SECTIONS, USUAL

_ONCE_ONLY_AS_MEASURED = ("scores", "gains", "slices", "segments", "sampling")


@dataclass(frozen=True)
class Section:
    name: str
    title: str
    blocks: Sequence[Block | OwnBlock]


def contents(subject: Subject) -> dict[str, Section]:
    """The sections that were asked for and have something to show."""
    builders = {**_SECTIONS, **view_of(subject).sections}
    for feature in contributions():
        builders |= feature.sections
    named = subject.result.presentation.sections or [USUAL]
    # Leaving sections out must not hide notes that were written to be read.
    asked = {*(builders if USUAL in named or ALL in named else named), "notes", "about"}
    if not subject.result.rows:  # early signs, before any truth has come
        asked &= {"notes", "about", "gates", "trend"}
    built = {name: builders[name](_setting(subject, name)) for name in _in_order(builders) if name in asked}
    return {
        name: Section(name, subject.say(f"section.{name}"), blocks)
        for name, blocks in built.items()
        if blocks
    }


def _setting(subject: Subject, section: str) -> Subject:
    """Every section is for the advised setting, which earlier releases' results lack for some."""
    lacks_it = subject.result.advice is None and section in _ONCE_ONLY_AS_MEASURED
    return subject.as_measured if lacks_it else subject.advised


def with_findings(subject: Subject, sections: dict[str, Section], blocks: list[Block]) -> dict[str, Section]:
    """With what did not fit on page 1, whichever sections were asked for."""
    if not blocks:
        return sections
    every = sections | {"findings": Section("findings", subject.say("section.findings"), blocks)}
    return {name: every[name] for name in _in_order(every)}


def _authors_notes(subject: Subject) -> list[Block]:
    notes = (subject.result.presentation.notes or "").strip()
    return [Prose(re.split(r"\n\s*\n", notes))] if notes else []


def section_names() -> list[str]:
    """All that --sections may name."""
    names = {*SECTIONS, *(name for feature in contributions() for name in feature.sections)}
    return [USUAL, ALL, *_in_order(names)]


def _in_order(names: Iterable[str]) -> list[str]:
    unlisted = SECTIONS.index("checks") - 0.5
    return sorted(names, key=lambda name: (SECTIONS.index(name) if name in SECTIONS else unlisted, name))


_SECTIONS: dict[str, SectionBuilder] = {
    "about": about,
    "notes": _authors_notes,
    "gates": gates.gates,
    "comparison": comparison.comparison,
    "metrics": metrics.metrics,
    "checks": gates.all_checks,
    "data": provenance.data,
    "methods": provenance.methods,
}
