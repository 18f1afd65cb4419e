"""A test case for each gate, for a CI server's list of tests."""

from reportgen.document.format import Draft, Format


def _write(draft: Draft) -> bytes:
    from reportgen.formats.junit.suite import suite

    return suite(draft.subject)


FORMAT = Format("report.junit.xml", _write)
