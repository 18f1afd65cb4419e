"""A Result becomes documents. Matplotlib and WeasyPrint are imported only for those that need them."""

import contextlib
import gc
import threading
from collections.abc import Collection, Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path

from reportgen.document.format import Draft, formats
from reportgen.document.text.catalog import known_language
from reportgen.errors import InputError, suggestion
from reportgen.options import Options
from reportgen.records.presentation import presentation
from reportgen.result import Result

# Matplotlib's settings, WeasyPrint's log and the garbage collector belong to the whole process.
_ONE_AT_A_TIME = threading.Lock()


@dataclass(frozen=True)
class Documents:
    files: dict[str, bytes]
    warnings: list[str]


@dataclass(frozen=True)
class Summary:
    """Page 1 as plain text."""

    title: str
    verdict: str
    findings: list[str]
    """Failed gates first."""


def check_options(options: Options) -> None:
    """Refuse what would fail later, before any data is read."""
    known_language(options.language)
    presentation(options, {})
    for name in options.sections:
        from reportgen.document.contents import section_names

        if name not in (known := section_names()):
            raise InputError(f"--sections cannot hold {name!r}. {suggestion(name, known)}", "sections")
    if options.templates:
        from reportgen.document.output.templating import check_folder

        check_folder(Path(options.templates))


def documents(
    result: Result,
    names: Collection[str],
    *,
    language: str | None = None,
    templates: Path | None = None,
    indexed: bool = False,
    sections: Sequence[str] = (),
) -> Documents:
    """The same Result always gives the same bytes. `indexed` says that the folder above has an index."""
    wanted = [format for name, format in formats().items() if name in names]
    with _ONE_AT_A_TIME, _collector_paused():
        faults = {format.file: format.unavailable() for format in wanted}
        possible = [file for file, fault in faults.items() if not fault]
        draft = Draft(result, possible, language, templates, indexed, sections)
        files = {format.file: format.write(draft) for format in wanted if format.file in draft.files}
    return Documents(files, [*dict.fromkeys(filter(None, faults.values())), *draft.warnings])


def first_page_html(result: Result) -> str:
    from reportgen.document.output.pages import first_page_alone
    from reportgen.document.text.subject import subject_of

    with _ONE_AT_A_TIME:
        return first_page_alone(subject_of(result))


@contextlib.contextmanager
def _collector_paused() -> Iterator[None]:
    """Importing and laying out make a great many objects that all stay alive, so searching them is wasted."""
    was_enabled = gc.isenabled()
    gc.disable()
    try:
        yield
    finally:
        if was_enabled:
            gc.enable()


def summary(result: Result, language: str | None = None) -> Summary:
    from reportgen.document.story import story
    from reportgen.document.text.gates import failed_gates
    from reportgen.document.text.subject import subject_of
    from reportgen.document.verdict import verdict

    subject = subject_of(result, language)
    say, told = subject.say, verdict(subject)
    findings = [
        say("format.note", level=say(f"level.{note.level}"), text=say.sentences(note.title, note.body))
        for note in (*failed_gates(subject), *story(subject))
    ]
    return Summary(subject.title, say.sentences(told.headline, told.detail), findings)
