"""The model's record, in its author's words."""

import re

from reportgen.characters import one_line
from reportgen.document.blocks import Block, Facts
from reportgen.document.text.subject import Subject


def about(subject: Subject) -> list[Block]:
    return [Facts(lines)] if (lines := about_lines(subject)) else []


def about_lines(subject: Subject) -> list[tuple[str, str]]:
    given = subject.result.presentation.about
    return [(_term(subject, key), one_line(text)) for key, text in given.items() if text.strip()]


def _term(subject: Subject, key: str) -> str:
    """The usual keys are translated."""
    usual = "about." + re.sub(r"[\s_-]+", "_", key.strip().lower())
    given = one_line(key.replace("_", " "))
    return subject.say(usual) if subject.say.has(usual) else given[:1].upper() + given[1:]
