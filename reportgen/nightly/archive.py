"""An evaluation's folder: its newest documents, and a dated folder for each run."""

import datetime
import uuid
from collections.abc import Iterable, Iterator, Mapping
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path

from reportgen.errors import InputError
from reportgen.nightly.history import History
from reportgen.options.dates import today
from reportgen.publishing.folder import documents_in, publishing, staged_digest, withdraw
from reportgen.publishing.lock import holding, remove_if_abandoned, remove_if_empty
from reportgen.publishing.swap import STAGE, complete, settle
from reportgen.result import Result
from reportgen.result.stored import RESULT_FILE, result_bytes

_ISO_DATE = "[0-9][0-9][0-9][0-9]-[0-9][0-9]-[0-9][0-9]"

_UNDER_WAY = ".reportgen-under-way-"

_ALIVE = ".reportgen-alive"


def dated_folder(folder: Path, date: datetime.date) -> Path:
    return folder / date.isoformat()


def dated_folders(folder: Path) -> dict[datetime.date, Path]:
    """Oldest first."""
    found = {}
    for dated in sorted(folder.glob(_ISO_DATE)):
        with suppress(ValueError):
            found[datetime.date.fromisoformat(dated.name)] = dated
    return found


@contextmanager
def archiving(
    folder: Path, result: Result, files: Mapping[str, bytes], *, newest: bool
) -> Iterator[list[str]]:
    """The block records the run. All is on disk before it starts, and no old document goes until it ends.

    The dated folder always gets the result, from which the rest can be rendered or sent again.
    """
    dated = dated_folder(folder, result.date)
    with ExitStack() as stack:
        stack.callback(remove_if_empty, dated)
        notices = stack.enter_context(publishing(folder, result, files)) if newest else []
        own = publishing(dated, result, {**files, RESULT_FILE: result_bytes(result)})
        if documents_in(dated):
            yield notices + stack.enter_context(own)
            return
        with own:  # they replace nothing, so they can be in place before the run is recorded
            pass
        try:
            yield notices
        except InputError:
            withdraw(dated)
            raise


def killed_swaps(folder: Path) -> list[Path]:
    """The folders that hold a swap. Without the lock, it may merely be under way."""
    return [place for place in (folder, *dated_folders(folder).values()) if (place / STAGE).exists()]


def end_killed_swaps(folder: Path, history: History) -> None:
    """Complete those whose run was recorded, and undo the others. The caller holds the lock."""
    for place in killed_swaps(folder):
        if (digest := staged_digest(place)) and history.has_result(folder.name, digest):
            complete(place)
        settle(place)
        remove_if_empty(place)


def nightly_folder_of(folder: Path) -> Path | None:
    """An evaluation's folder in a config's output folder, if this is that or one of its dated ones."""
    folder = folder.resolve()
    own = folder.parent if folder.match(_ISO_DATE) else folder
    try:
        is_nightly = own.name in History(own.parent).names()
    except InputError:  # a damaged history must not stop other work, and dated folders tell nearly as well
        is_nightly = any(own.glob(_ISO_DATE))
    return own if is_nightly else None


@contextmanager
def under_way(out: Path, names: Iterable[str], date: datetime.date) -> Iterator[None]:
    """Mark each evaluation's folder, even while it waits for its turn. Only a kill leaves the marks there.

    A mark ends in the name of its run's sign of life, which tells it from the mark of a run that overlaps.
    """
    run = f".{uuid.uuid4().hex}"
    with ExitStack() as stack:
        with suppress(OSError):  # a folder that cannot be written fails its evaluation, which then says so
            stack.enter_context(holding(out / f"{_ALIVE}{run}"))
        for name in names:
            with suppress(OSError):
                (out / name).mkdir(exist_ok=True)
                stack.callback(remove_if_empty, out / name)
                (mark := out / name / f"{_UNDER_WAY}{date}{run}").touch()
                stack.callback(mark.unlink, missing_ok=True)
        for sign in out.glob(f"{_ALIVE}.*"):
            if sign.suffix != run:
                remove_if_abandoned(sign)
        yield


def killed_runs(folder: Path) -> dict[datetime.date, Path]:
    """The marks that were left, by date, as seen from a run that is `under_way`."""
    return {
        datetime.date.fromisoformat(mark.stem.removeprefix(_UNDER_WAY)): mark
        for mark in sorted(folder.glob(f"{_UNDER_WAY}{_ISO_DATE}*"))
        if not (folder.parent / f"{_ALIVE}{mark.suffix}").exists()
    }


def prune(folder: Path, date: datetime.date, keep_days: int) -> list[datetime.date]:
    """Delete the dated documents that were `keep_days` old on the run's date, and give their dates."""
    # A mistyped --as-of far in the future must not age everything at once.
    day = min(date, today()).toordinal()
    old = {
        own: dated
        for own, dated in dated_folders(folder).items()
        if own.toordinal() <= day - keep_days and dated.is_dir() and not dated.is_symlink()
    }
    gone = [own for own, dated in old.items() if documents_in(dated)]
    for dated in old.values():
        withdraw(dated)
    return gone
