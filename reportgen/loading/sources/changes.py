"""Data that changes between two passes would give one report of two versions, so it is refused."""

from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field
from pathlib import Path

import numpy as np

from reportgen.errors import InputError
from reportgen.loading.sources.table import Chunk, Wrapped


def changed(name: str) -> InputError:
    return InputError(f"{name} changed while it was being read. Run again when it is complete.")


@contextmanager
def unchanged(names: Mapping[str, str]) -> Iterator[None]:
    """Around all the reading of these local files. A change also explains whatever error it caused."""
    before = {location: _stamp(location) for location in names}

    def check() -> None:
        for location in (location for location in names if _stamp(location) != before[location]):
            raise changed(names[location]) from None

    try:
        yield
    except Exception:
        check()
        raise
    check()


def _stamp(location: str) -> tuple[int, int, int] | None:
    """A copy may keep the size and the time of writing, but not the time of the last change."""
    try:
        status = Path(location).stat()
    except OSError:
        return None
    return status.st_size, status.st_mtime_ns, status.st_ctime_ns


@dataclass(frozen=True)
class Digested(Wrapped):
    """An object in storage has no stamp to look at, so each column must read as it did the last time."""

    digests: dict[str, int] = field(default_factory=dict)

    def chunks(self, names: Sequence[str], rows: int) -> Iterator[Chunk]:
        sums, start = dict.fromkeys(names, 0), 0
        for chunk in self.table.chunks(names, rows):
            places = 2 * np.arange(start, start + chunk.height, dtype=np.uint64) + np.uint64(1)
            for name in sums:
                digest = int(chunk.columns[name].cells.hash().to_numpy() @ places)
                sums[name] = (sums[name] + digest) % 2**64
            start += chunk.height
            yield chunk
        if any(self.digests.setdefault(name, digest) != digest for name, digest in sums.items()):
            raise changed(self.name)
