"""A sheet for each table, with its numbers at full precision."""

from reportgen.document.format import Draft, Format, office_fault

_FILE = "report.xlsx"


def _write(draft: Draft) -> bytes:
    from reportgen.formats.xlsx.workbook import workbook

    return workbook(draft.pages)


FORMAT = Format(_FILE, _write, lambda: office_fault(_FILE, "xlsxwriter"))
