"""For a pull request or a chat."""

from reportgen.document.format import Draft, Format


def _write(draft: Draft) -> bytes:
    from reportgen.formats.md.markdown import markdown

    return markdown(draft.subject).encode()


FORMAT = Format("report.md", _write)
