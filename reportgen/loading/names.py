"""Finding a column by a name that may be written in another case or with other spaces."""

import re
import unicodedata
from collections import Counter
from collections.abc import Container, Sequence

from reportgen.errors import InputError, listed, named, suggestion

_OTHER_WIDTH = re.compile("[\uff00-\uffef]+")
_INVISIBLE = re.compile("[\u00ad\u200b\u200e\u200f\u2060\ufeff]")
_TELLING = re.compile(
    r"tru(e|th)|label|target|actual|observ|gold|outcome|class|pred|forecast|prob|score|logit|risk|model"
    r"|mark|grade|pass|correct|success|rating|(^|[\W_])(y|p|id)($|[\W_])"
)
_LISTED = 12


def tidy(text: str) -> str:
    return unicodedata.normalize("NFC", text).strip()


def plain(text: str) -> str:
    """As it looks: with letters of the usual width, single ordinary spaces and nothing invisible.

    NFKC alone would go too far, and make m² into m2.
    """
    if not text.isascii():
        text = _OTHER_WIDTH.sub(lambda run: unicodedata.normalize("NFKC", run[0]), _INVISIBLE.sub("", text))
    return " ".join(text.rstrip("\0").split())


def folded(name: str) -> str:
    """Without case, width or the choice between a space and an underscore."""
    return re.sub(r"[\s_]+", "_", unicodedata.normalize("NFKC", name).strip().casefold())


def loose(name: str) -> str:
    """Letters and digits only, so that 'Y True', 'y.true' and 'yTrue' are all 'ytrue'."""
    return re.sub(r"[\W_]+", "", folded(name)) or folded(name)


def matches(name: str, header: Sequence[str]) -> list[int]:
    """The positions of the columns that fit the name best."""
    if name.strip():
        for spelling in (tidy, folded, loose):
            wanted = spelling(name)
            if found := [index for index, column in enumerate(header) if spelling(column) == wanted]:
                return found
    return []


def likely_columns(header: Sequence[str]) -> str:
    """A few for a message: those named like a truth or an output, and last of all a run such as x1, x2, x3.

    Among equals the later ones, since outputs are usually added after the inputs.
    """
    names = list(dict.fromkeys(filter(None, header)))
    stems = {name: re.sub(r"\d+", "", name) for name in names}
    alike = Counter(stems.values())
    ranked = sorted(names, key=lambda name: (alike[stems[name]] <= 3, bool(_TELLING.search(folded(name)))))
    shown = set(ranked[-_LISTED:])
    rest = f" and {len(names) - _LISTED:,} more" if len(names) > _LISTED else ""
    return listed([name for name in names if name in shown], _LISTED) + rest


def nearest_column(name: str, header: Sequence[str]) -> str:
    near = suggestion(name, filter(None, header))
    return f"Choose from {likely_columns(header)}." if near.startswith("Choose") else near


def position(name: str, header: Sequence[str], file: str) -> int:
    found = matches(name, header)
    if not found:
        raise InputError(f"{file} has no column {named(name)}. {nearest_column(name, header)}")
    if len(found) > 1:
        places = " and ".join(str(index + 1) for index in found)
        raise InputError(
            f"{file} has a duplicate header: columns {places} are both {named(name)}. Rename one."
        )
    return found[0]


def positions(names: Sequence[str], header: Sequence[str], file: str) -> dict[str, int]:
    """As `position`, without a search per name in a table of a thousand probability columns."""
    exact: dict[str, int | None] = {}
    for index, column in enumerate(header):
        exact[column] = None if column in exact else index
    return {name: position(name, header, file) if (at := exact.get(name)) is None else at for name in names}


def unused_names(header: Sequence[str], used: Container[str]) -> list[str]:
    """The other columns that can be asked for: those with a name of their own."""
    return [name for name in header if name and name not in used and header.count(name) == 1]
