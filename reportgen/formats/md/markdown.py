"""The verdict, the findings and the headline table, for a pull request or a chat."""

import re
from collections.abc import Sequence

from reportgen.characters import one_line
from reportgen.document import story
from reportgen.document.blocks import Cell, Note, Table, cells
from reportgen.document.sections.about import about_lines
from reportgen.document.text import headline
from reportgen.document.text.checks import checks
from reportgen.document.text.subject import Subject
from reportgen.document.verdict import banners, change, description, verdict
from reportgen.document.view import view_of

_MARKUP = re.compile(r"[\\`*_\[\]<>|~$&!#{}]")

# Sites make mentions, issue links and web links even of escaped text. A word joiner breaks them unseen.
_AUTOLINK = re.compile(r"(@(?=\w)|#(?=\d)|:(?=//)|\bwww(?=\.))", re.IGNORECASE)


def escaped(text: str) -> str:
    return _MARKUP.sub(r"\\\g<0>", _AUTOLINK.sub("\\1\u2060", one_line(text)))


def markdown(subject: Subject) -> str:
    say, told, since, subject = subject.say, verdict(subject), change(subject), subject.advised
    notes = "\n".join(_note(subject, note) for note in story.story(subject))
    about = "\n".join(f"- **{escaped(term)}** {escaped(text)}" for term, text in about_lines(subject))
    parts = [
        f"## {escaped(subject.title)}",
        escaped(" · ".join(description(subject))),
        *(f"> **{escaped(gate.title)}** {escaped(gate.body)}" for gate in banners(subject)),
        f"**{escaped(told.headline)}** {escaped(told.detail)}",
        _table(_numbers(subject)) if subject.result.rows else "",
        escaped(since),
        notes and f"### {say('first.what_to_know')}\n\n{notes}",
        f"### {say('first.checks')}\n\n{_checks(subject)}",
        about and f"### {say('section.about')}\n\n{about}",
    ]
    return "\n\n".join(filter(None, parts)) + "\n"


def _note(subject: Subject, note: Note) -> str:
    title = subject.say("format.note", level=subject.say(f"level.{note.level}"), text=note.title)
    return f"- **{escaped(title)}** {escaped(note.body)}"


def _checks(subject: Subject) -> str:
    say, between = subject.say, subject.say("format.between_items")
    listed = checks(subject, brief=True).items()
    return "\n".join(
        f"- {say(f'status.{status}')}: {escaped(between.join(texts))}" for status, texts in listed
    )


def _numbers(subject: Subject) -> Table:
    if table := view_of(subject).table():
        return table
    head = cells(*(subject.say(f"column.{key}") for key in ("metric", "value", "range", "baseline")))
    rows = [
        [
            Cell(tile.name, tile.caveat),
            *cells(tile.shown.value, tile.shown.range or tile.shown.remark, tile.shown.baseline),
        ]
        for tile in headline.tiles(subject)
    ]
    shown = slice(None if view_of(subject).has_baseline else -1)
    return Table("", head[shown], [row[shown] for row in rows])


def _table(table: Table) -> str:
    def line(row: Sequence[Cell]) -> str:
        return "| " + " | ".join(escaped(f"{c.text} ({c.note})" if c.note else c.text) for c in row) + " |"

    rule = "|:--" + "|--:" * (len(table.head) - 1) + "|"
    return "\n".join([line(table.head), rule, *map(line, table.rows)])
