"""An evaluation's folder: its newest documents, and a dated folder for each run."""

import datetime
from collections.abc import Iterator, Mapping
from contextlib import ExitStack, contextmanager
from pathlib import Path

from reportgen.publishing.folder import publishing, withdraw
from reportgen.publishing.lock import remove_if_empty
from reportgen.result.report import Result
from reportgen.result.stored import RESULT_FILE, result_bytes

_ISO_DATE = "[0-9][0-9][0-9][0-9]-[0-9][0-9]-[0-9][0-9]"


def dated_folder(folder: Path, date: datetime.date) -> Path:
    return folder / date.isoformat()


@contextmanager
def archiving(folder: Path, result: Result, files: Mapping[str, bytes], *, newest: bool) -> Iterator[None]:
    """Publish when the block ends. All is on disk before it starts, so the block can record the run.

    The dated folder always gets the result, from which the rest can be rendered or sent again.
    """
    dated = dated_folder(folder, result.date)
    with ExitStack() as stack:
        stack.callback(remove_if_empty, dated)
        if newest:
            stack.enter_context(publishing(folder, result, files))
        stack.enter_context(publishing(dated, result, {**files, RESULT_FILE: result_bytes(result)}))
        yield


def prune(folder: Path, date: datetime.date, keep_days: int) -> None:
    """Delete the dated documents that were `keep_days` old on the run's date."""
    # A mistyped --as-of far in the future must not age everything at once.
    day = min(date, datetime.date.today()).toordinal()
    last = datetime.date.fromordinal(max(1, day - keep_days)).isoformat()
    for dated in folder.glob(_ISO_DATE):
        if dated.name <= last and dated.is_dir() and not dated.is_symlink():
            withdraw(dated)
