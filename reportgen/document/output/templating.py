"""Jinja: our templates, the user's overrides, and their faults as messages with a file and a line."""

import re
import traceback
from functools import cache
from pathlib import Path
from typing import Any

import jinja2
from markupsafe import Markup, escape

from reportgen.characters import printable
from reportgen.document.text.catalog import TEMPLATES
from reportgen.errors import InputError, cited

CUSTOM_STYLE = "custom.css"
_OUTSIDE_STYLE = re.compile(r"""url\(\s*["']?(?!["']|#|data:)|@import|</style""", re.IGNORECASE)

# A file that a template asks for, unless an expression names it.
_OUTSIDE_FILE = re.compile(r"""(?:\ssrc|<link\b[^>]*\shref)\s*=\s*["']?(?!["'{]|data:)""", re.IGNORECASE)

_NUMBER = r"[−+]?[$¢-¥₠-⃀]?\d(?:[\d,.]{0,14}\d)?%?"
_BREAKABLE_NUMBER = re.compile(
    rf"≈?{_NUMBER}[–～〜]{_NUMBER}|[−+][$¢-¥₠-⃀]\d|\d{{4}}-\d\d-\d\d|(?:&[lg]t;|[≥≤]) {_NUMBER}"
)


def environment(folder: Path | None = None) -> jinja2.Environment:
    """The user's folder comes first; ours is also there as `reportgen/NAME`, for theirs to extend."""
    return _environment(folder) if folder else _built_in()


@cache
def _built_in() -> jinja2.Environment:
    """Compiled once, since our own templates do not change between reports."""
    return _environment(None)


def _environment(folder: Path | None) -> jinja2.Environment:
    ours = jinja2.FileSystemLoader(TEMPLATES)
    loaders = [jinja2.PrefixLoader({"reportgen": ours}), ours]
    templates = jinja2.Environment(
        loader=jinja2.ChoiceLoader([jinja2.FileSystemLoader(folder), *loaders] if folder else loaders),
        autoescape=True,
        undefined=jinja2.StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
        auto_reload=False,
    )
    templates.policies["json.dumps_kwargs"] = {"ensure_ascii": False, "separators": (",", ":")}
    templates.filters["unbroken"] = _unbroken
    return templates


def _unbroken(text: str) -> Markup:
    """A line would otherwise end between the hyphens of --threshold, or within −$5, 71–74% or 2026-01-31."""
    text = re.sub(r"(?<![A-Za-z0-9-])--[a-z][a-z-]*", r"<code>\g<0></code>", str(escape(text)))
    return Markup(_BREAKABLE_NUMBER.sub(r'<span class="whole">\g<0></span>', text))


def verbatim(*names: str) -> Markup:
    return Markup("\n".join((TEMPLATES / name).read_text("utf-8") for name in names))


def fill(templates: jinja2.Environment, name: str, folder: Path | None = None, /, **context: Any) -> str:
    try:
        return printable(templates.get_template(name).render(context).replace("\r\n", "\n"))
    except Exception as error:
        # A template can raise anything. It is the user's fault only if it passed through their file.
        frames = reversed(traceback.extract_tb(error.__traceback__))
        theirs = (f for f in frames if folder and Path(f.filename).resolve().is_relative_to(folder.resolve()))
        if frame := next(theirs, None):
            raise InputError(
                f"{frame.filename}, line {frame.lineno}: {type(error).__name__}: {cited(error)}"
            ) from None
        raise


def check_folder(folder: Path) -> None:
    if not folder.is_dir():
        raise InputError(f"--templates {folder} is not a folder.", "templates")
    paths = sorted(folder.rglob("*.j2"))
    if not paths and not (folder / CUSTOM_STYLE).is_file():
        raise InputError(
            f"--templates {folder} holds neither report.html.j2 nor {CUSTOM_STYLE}.", "templates"
        )
    for path in paths:
        try:
            environment(folder).compile(_self_contained(path, _OUTSIDE_FILE))
        except jinja2.TemplateSyntaxError as error:
            raise InputError(f"{path}, line {error.lineno}: {error.message}") from None
    custom_style(folder)


def custom_style(folder: Path | None) -> Markup:
    if folder is None or not (path := folder / CUSTOM_STYLE).is_file():
        return Markup()
    import tinycss2  # type: ignore[import-untyped]

    text = _self_contained(path, _OUTSIDE_STYLE)
    for rule in tinycss2.parse_stylesheet(text):
        inside = tinycss2.parse_blocks_contents(rule.content) if rule.type == "qualified-rule" else []
        for node in (rule, *inside):
            if node.type == "error":
                raise InputError(f"{path}, line {node.source_line}: {node.message}")
    return Markup(text)


def _self_contained(path: Path, outside: re.Pattern[str]) -> str:
    """The file's text, if it refers to no other."""
    try:
        text = path.read_text("utf-8-sig")
    except (OSError, UnicodeDecodeError) as error:
        raise InputError(f"{path} cannot be read as UTF-8 text: {cited(error)}") from None
    if link := outside.search(text):
        line = text.count("\n", 0, link.start()) + 1
        raise InputError(f"{path}, line {line}: a report loads no other file. Use a data: URL.")
    return text
