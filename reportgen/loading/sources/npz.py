"""NumPy's .npz: each array is a column. Only those in use are loaded, and none is ever unpickled."""

import zipfile
import zlib
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

import numpy as np

from reportgen.errors import InputError, cited, named
from reportgen.loading import limits
from reportgen.loading.names import positions, tidy
from reportgen.loading.sources.frames import from_columns
from reportgen.loading.sources.table import Chunk


@dataclass(frozen=True)
class Arrays:
    location: str
    name: str
    members: tuple[str, ...]
    height: None = None

    @property
    def header(self) -> tuple[str, ...]:
        return tuple(tidy(member.removesuffix(".npy")) for member in self.members)

    def chunks(self, names: Sequence[str], rows: int) -> Iterator[Chunk]:
        wanted = positions(names, self.header, self.name)
        arrays = [(name, self._array(name, self.members[index])) for name, index in wanted.items()]
        return from_columns(arrays, self.name).chunks(names, rows)

    def _array(self, name: str, member: str) -> np.ndarray:
        try:
            with zipfile.ZipFile(self.location) as archive, archive.open(member) as stream:
                if archive.getinfo(member).file_size > limits.UNPACKED_BYTES:
                    raise InputError(
                        f"{self.name}: the array {named(name)} is over {limits.UNPACKED_BYTES / 1e6:,g} "
                        "MB, the limit. Save it as Parquet."
                    )
                return np.lib.format.read_array(stream, allow_pickle=False)
        except (OSError, ValueError, MemoryError, zipfile.BadZipFile, zlib.error) as error:
            pickled = "It holds Python objects; save it after .astype(str)."
            cause = pickled if "allow_pickle" in str(error) else cited(error)
            raise InputError(f"{self.name}: the array {named(name)} cannot be read. {cause}") from None
