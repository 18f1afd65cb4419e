"""One line of a batch's index page."""

from reportgen.result.measures import Record
from reportgen.result.report import Result


class IndexEntry(Record):
    name: str
    documents: list[str]
    """The files that exist for it, as paths relative to the index; not yet quoted for a link."""
    result: Result | None
    """The newest result there is. Beside an `error`, it is an old one."""
    error: str | None = None
    """Why the latest run made no report."""
    old: bool = False
    """The documents date from before the latest run."""
    delivery_error: str | None = None
