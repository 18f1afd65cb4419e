"""What a night reads beside its report's rows."""

from contextlib import ExitStack

from reportgen.errors import InputError
from reportgen.loading.sources.files import find_files, open_table
from reportgen.loading.sources.streams import is_url
from reportgen.options import Options


def is_there(path: str, options: Options) -> bool:
    """Whether a path, folder or pattern names any file. An object in storage shows that only when opened."""
    try:
        with ExitStack() as cleanup:
            first, *_ = find_files([path], cleanup)
            if is_url(path):
                open_table(first, options, lambda _: False)
    except InputError:
        return False
    return True
