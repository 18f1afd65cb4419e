"""The verdict as plain text."""

from reportgen.document.format import Format


def _write(draft):
    from reportgen.document.verdict import verdict

    return verdict(draft.subject).headline.encode()


FORMAT = Format("report.txt", _write)
