"""What a format declares, and what it is given to write from."""

from collections.abc import Callable, Collection, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from importlib import import_module
from importlib.util import find_spec
from pathlib import Path
from typing import TYPE_CHECKING, get_args

from reportgen.registry import FormatName

if TYPE_CHECKING:
    from reportgen.document.output.pages import Pages
    from reportgen.document.text.subject import Subject
    from reportgen.result import Result


@dataclass
class Draft:
    """A result on its way into documents. Each part is made when a format first asks for it."""

    result: "Result"
    files: Collection[str]
    """The names of all that will be written, for links between them."""
    language: str | None = None
    templates: Path | None = None
    indexed: bool = False
    """Whether the folder above has an index."""
    sections: Sequence[str] = ()
    """In place of those that the result names."""
    remarks: list[str] = field(default_factory=list)
    """Warnings that a format adds while it writes."""

    @cached_property
    def subject(self) -> "Subject":
        from reportgen.document.text.subject import subject_of

        result = self.result
        if self.sections:
            look = result.presentation.model_copy(update={"sections": list(self.sections)})
            result = result.model_copy(update={"presentation": look})
        return subject_of(result, self.language)

    @cached_property
    def pages(self) -> "Pages":
        from reportgen.document.output.pages import Pages

        return Pages(self.subject, self.templates, {"pdf": "report.pdf" in self.files, "index": self.indexed})

    @property
    def warnings(self) -> list[str]:
        of_pages = self.pages.warnings if "pages" in vars(self) else []
        return list(dict.fromkeys([*of_pages, *self.remarks]))


@dataclass(frozen=True)
class Format:
    """Every run imports every format for its file's name, so a heavy library is imported inside `write`."""

    file: str
    write: Callable[[Draft], bytes]
    unavailable: Callable[[], str | None] = lambda: None
    """Why this machine cannot write it. The other formats are then written, with a warning."""


def formats() -> dict[str, Format]:
    return {name: import_module(f"reportgen.formats.{name}").FORMAT for name in get_args(FormatName)}


def printing_fault() -> str | None:
    from reportgen.document.output.pdf import why_unavailable

    return why_unavailable()


def office_fault(file: str, *modules: str) -> str | None:
    if all(map(find_spec, modules)):
        return None
    return (
        f"No {file} was written, because the office extra is missing. "
        "Install it with: pip install 'reportgen[office]'"
    )
