"""A Result's documents: making them, and making them again from the result alone."""

import os
from collections.abc import Mapping
from dataclasses import dataclass, field
from pathlib import Path
from typing import TYPE_CHECKING, Any

from reportgen import document
from reportgen.errors import InputError, suggestion
from reportgen.nightly.archive import nightly_folder_of
from reportgen.options import Options
from reportgen.options.dates import today
from reportgen.options.names import typed_path
from reportgen.options.validation import parse_options
from reportgen.progress import Progress, silent
from reportgen.publishing.folder import MISTAKES_FILE, publishing, shows
from reportgen.publishing.lock import writing_in
from reportgen.result import Result
from reportgen.result.stored import RESULT_FILE, read_result, result_from_dict
from reportgen.runner.drawing import Draw, draw_here
from reportgen.runner.outcome import Outcome
from reportgen.runner.site import as_standing, link_nights

if TYPE_CHECKING:
    from reportgen.loading.dataset import Dataset

_RENDER_OPTIONS = ("out", "format", "language", "sections", "templates")


@dataclass(frozen=True)
class RowFiles:
    """The files that hold rows. A Result has none, so these are made while the data is open."""

    options: Options
    files: dict[str, bytes] = field(default_factory=dict)

    def make(self, dataset: "Dataset") -> None:
        from reportgen.analyses.mistakes.read import mistakes_csv

        if self.options.mistakes:
            self.files[MISTAKES_FILE] = mistakes_csv(dataset, self.options)


def make_documents(
    result: Result,
    options: Options,
    progress: Progress,
    language: str | None = None,
    *,
    indexed: bool = False,
    draw: Draw = draw_here,
) -> tuple[dict[str, bytes], tuple[str, ...]]:
    """The files by name, and any warnings. `indexed` says that they belong to a config's index."""
    progress("writing the documents", 0, None)
    templates = Path(options.templates) if options.templates else None
    made = draw(
        result,
        options.format,
        language=language,
        templates=templates,
        indexed=indexed,
        sections=options.sections,
    )
    if not made.files:
        raise InputError(" ".join(["No document could be made for this --format.", *made.warnings]), "format")
    return dict(made.files), tuple(made.warnings)


def render_again(source: Any, values: Mapping[str, Any], progress: Progress = silent) -> Outcome:
    """Write the documents of a Result, its dict, or the path of its file or folder."""
    for name in values.keys() - set(_RENDER_OPTIONS):
        raise InputError(f"render takes no option {name!r}. {suggestion(name, _RENDER_OPTIONS)}")
    options = parse_options(values)
    document.check_options(options)
    result, path = _opened(source)
    folder = typed_path(options.out) if options.out else _beside(path)
    language = options.language if values.get("language") else None
    own_folder = path is not None and path.resolve() == (folder / RESULT_FILE).resolve()
    nightly = nightly_folder_of(folder)
    shown = (
        as_standing(result, nightly, today())
        if own_folder and nightly and nightly == folder.resolve()
        else result
    )
    files, warnings = make_documents(shown, options, progress, language, indexed=nightly is not None)
    paths = tuple(folder / name for name in files)
    with writing_in(folder, progress):
        if own_folder:
            if read_result(folder / RESULT_FILE) != result:
                raise InputError(f"Another run replaced {path} meanwhile. Render it again.")
            files.pop(RESULT_FILE, None)
        adding = own_folder or shows(folder, result)
        if not adding:
            refuse_nightly_folder(folder)
        with publishing(folder, result, files, adding=adding) as notices:
            outcome = Outcome(result.name, result, paths, (*warnings, *notices))
    if nightly:
        with writing_in(nightly, progress):
            link_nights(nightly, result.date)
    return outcome


def refuse_nightly_folder(folder: Path) -> None:
    if nightly_folder_of(folder):
        raise InputError(f"{folder} holds the reports of a nightly evaluation. Choose another --out.", "out")


def _opened(source: Any) -> tuple[Result, Path | None]:
    if isinstance(source, Result):
        return source, None
    if not isinstance(source, str | os.PathLike):
        return result_from_dict(source), None
    path = typed_path(source)
    path = path / RESULT_FILE if path.is_dir() else path
    return read_result(path), path


def _beside(path: Path | None) -> Path:
    if path is None:
        raise InputError("render needs `out`, the folder to write into.")
    # Beside a renamed copy there may be a later report, which must not be replaced.
    return path.parent if path.name == RESULT_FILE else path.with_suffix("")
