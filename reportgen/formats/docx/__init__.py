"""The whole report, to be edited in Word or LibreOffice."""

from reportgen.document.format import Draft, Format, office_fault

_FILE = "report.docx"


def _write(draft: Draft) -> bytes:
    from reportgen.formats.docx.report import report

    return report(draft)


FORMAT = Format(_FILE, _write, lambda: office_fault(_FILE, "docx", "resvg_py"))
