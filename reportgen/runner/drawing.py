"""Documents drawn on a second core, which loads Matplotlib and WeasyPrint while the first reads the rows."""

import gc
import sys
from collections.abc import Callable, Collection, Iterator
from contextlib import contextmanager, suppress
from typing import TYPE_CHECKING, Any

from reportgen.runner.subprocesses import Ended, Subprocess, serve, usable_cores

if TYPE_CHECKING:
    from reportgen.document import Documents

Draw = Callable[..., "Documents"]
"""As `document.documents`."""


def draw_here(*arguments: Any, **keywords: Any) -> "Documents":
    from reportgen.document import documents

    return documents(*arguments, **keywords)


@contextmanager
def drawing_ahead(formats: Collection[str]) -> Iterator[Draw]:
    if usable_cores() < 2 or not {"pdf", "summary"} & set(formats):
        yield draw_here
        return
    process = Subprocess(__name__)

    def draw(*arguments: Any, **keywords: Any) -> "Documents":
        documents: Documents | None = None
        with suppress(Ended):
            documents = process.ask((arguments, keywords))
        # Whatever went wrong there goes wrong here too, and is then told in the usual way.
        return documents or draw_here(*arguments, **keywords)

    try:
        yield draw
    finally:
        process.interrupt()
        process.close()


def _prepare() -> None:
    import ctypes.util

    gc.disable()
    if sys.platform == "linux":
        # WeasyPrint tries other systems' names for each library first, and this would run gcc for each.
        ctypes.util.find_library = lambda name: None
    from reportgen.document.output.pages import warm_up

    warm_up()


def _answer(arguments: tuple[Any, ...], keywords: dict[str, Any], _progress: object) -> "Documents | None":
    with suppress(Exception):
        return draw_here(*arguments, **keywords)
    return None


if __name__ == "__main__":
    serve(_answer, _prepare)
