"""WeasyPrint's one home: tagged PDF from a page that can fetch nothing."""

import contextlib
import io
import logging
import os
import sys
import warnings
from collections.abc import Iterator, Mapping
from typing import Any

from reportgen.errors import InputError, cited

_PANGO_COMMANDS = {
    # A Python that is not Homebrew's does not look in Homebrew's folder.
    "darwin": 'brew install pango && export DYLD_FALLBACK_LIBRARY_PATH="$(brew --prefix)/lib"',
    "win32": "pacman -S mingw-w64-x86_64-pango (in MSYS2)",
}

_DEBIAN_COMMAND = "sudo apt-get install libpango-1.0-0 libpangoft2-1.0-0 libharfbuzz-subset0"


def why_unavailable() -> str | None:
    """A warning if PDFs cannot be made on this machine."""
    try:
        # Without Pango, WeasyPrint prints a banner before it raises.
        with contextlib.redirect_stdout(io.StringIO()), warnings.catch_warnings():
            warnings.filterwarnings("ignore", "HarfBuzz-Subset will be required")
            import weasyprint  # noqa: F401
    except OSError:
        command = _PANGO_COMMANDS.get(sys.platform, _DEBIAN_COMMAND)
        return f"No PDF was written, because the Pango library is missing. Install it with: {command}"
    return None


def lay_out(page: str, assets: Mapping[str, tuple[str, bytes]]) -> Any:
    """The page as a WeasyPrint Document."""
    from weasyprint import HTML
    from weasyprint.text.fonts import FontConfiguration
    from weasyprint.urls import FatalURLFetchingError, URLFetcher, URLFetcherResponse

    class Fetcher(URLFetcher):  # type: ignore[misc]
        def fetch(self, url: str, headers: Any = None) -> Any:
            if url in assets:
                kind, content = assets[url]
                return URLFetcherResponse(url, content, {"Content-Type": kind})
            return super().fetch(url, headers)

    fetcher = Fetcher(allowed_protocols={"data"}, fail_on_errors=True)
    try:
        return HTML(string=page, url_fetcher=fetcher, base_url="file:///").render(
            FontConfiguration(), pdf_variant="pdf/ua-1"
        )
    except FatalURLFetchingError as error:
        raise InputError(
            f"A report loads no other file, but a template asks for one: {cited(error)}"
        ) from None


def first_page_fits(document: Any) -> bool:
    return "end-of-first-page" in document.pages[0].anchors


def write(document: Any) -> bytes:
    # Where libharfbuzz-subset is missing, fontTools stamps each font with the time unless this is set.
    theirs = os.environ.get("SOURCE_DATE_EPOCH")
    os.environ.setdefault("SOURCE_DATE_EPOCH", "0")
    try:
        return bytes(document.write_pdf(pdf_variant="pdf/ua-1"))
    finally:
        if theirs is None:
            del os.environ["SOURCE_DATE_EPOCH"]


class _Log(logging.Handler):
    def __init__(self) -> None:
        super().__init__(logging.WARNING)
        self.records: list[logging.LogRecord] = []

    def emit(self, record: logging.LogRecord) -> None:
        self.records.append(record)


@contextlib.contextmanager
def watched(missing: set[str], *, customised: bool) -> Iterator[None]:
    """Add the characters that WeasyPrint could not draw to `missing`, and fail if it dropped anything.

    It reports both only in its log.
    """
    log, logger = _Log(), logging.getLogger("weasyprint")
    logger.addHandler(log)
    try:
        yield
    finally:
        logger.removeHandler(log)
    for record in log.records:
        if record.levelno >= logging.ERROR:
            raise (InputError if customised else RuntimeError)(
                f"The PDF would be incomplete: {record.getMessage()}"
            )
        if str(record.msg).startswith(".notdef glyph") and isinstance(record.args, tuple):
            missing.add(str(record.args[0]))
