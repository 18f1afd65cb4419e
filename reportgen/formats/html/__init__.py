"""One file that makes no request, and reads without JavaScript."""

from reportgen.document.format import Format

FORMAT = Format("report.html", lambda draft: draft.pages.html())
