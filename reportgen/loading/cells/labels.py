"""Which spellings are one class, and what that class is called."""

import re
from collections import Counter, defaultdict
from collections.abc import Callable, Collection, Iterable, Mapping, Sequence
from dataclasses import dataclass

from reportgen.errors import InputError
from reportgen.loading.names import folded, loose, plain, tidy
from reportgen.records.source import LabelVariants

OPPOSITES = {"1": "0", "yes": "no", "positive": "negative", "t": "f"}
_BOOLEANS = {"true": "1", "false": "0"}
_ANSWERS = {"yes": "1", "no": "0", "t": "1", "f": "0"}
# 2,000 is left alone: it may be two thousand.
_WHOLE = re.compile(r"\+?(-?(?:0|[1-9][0-9]*))(?:\.0+|,(?:0|00|0000+))?|([01]),000")
_EXPONENTIAL = re.compile(r"-?[0-9](\.[0-9]+[eE][+-]?|[eE][+-])[0-9]{1,2}")
_NUMERAL = re.compile(r"-?[0-9]+(\.[0-9]+)?")


def canonical(label: str) -> str:
    """1, 1.0 and True are all 1, but 01 is not."""
    if whole := _WHOLE.fullmatch(label):
        return "0" if whole[1] == "-0" else whole[1] or whole[2]
    if _EXPONENTIAL.fullmatch(label) and float(label).is_integer():  # as numpy.savetxt writes class codes
        return str(int(float(label)))
    return _BOOLEANS.get(label.casefold(), label)


def key(label: str) -> str:
    return canonical(plain(label)).casefold()


def is_boolean(label: str) -> bool:
    """Not t and f, which may also be two letters among many."""
    return key(label) in ("0", "1", "yes", "no")


def in_order(labels: Iterable[str]) -> list[str]:
    """Numbers by value, then words."""
    return sorted(
        labels, key=lambda label: (0, float(label), label) if _NUMERAL.fullmatch(label) else (1, 0, label)
    )


@dataclass(frozen=True)
class Classes:
    of: dict[str, str]
    """The class of each spelling in the data."""
    true_rows: dict[str, float]
    predicted: frozenset[str]
    similar: list[LabelVariants]
    identify: Callable[[str], str]

    @property
    def labels(self) -> list[str]:
        return in_order(set(self.of.values()))

    def find(self, text: str) -> str | None:
        """The class that an option or a column's name means."""
        text = tidy(text)
        if text in self.of:
            return self.of[text]
        for spelling in (self.identify, lambda label: folded(_ANSWERS.get(key(label), key(label)))):
            found = {label for label in self.of.values() if spelling(label) == spelling(text)}
            if len(found) == 1:
                return found.pop()
        return None


def identifier(spellings: Collection[str], class_names: Mapping[str, str]) -> Callable[[str], str]:
    """What spellings of one class have in common: their letters, or the code that --class-names gives."""
    codes = {key(tidy(code)) for code in class_names}
    aliases = {key(tidy(name)): key(tidy(code)) for code, name in class_names.items()}
    if len(aliases) < len(codes):
        raise InputError("--class-names gives two classes the same name.", "class_names")
    aliases = {name: code for name, code in aliases.items() if name not in codes}
    keys = set(map(key, spellings))
    if keys <= {"0", "1", *_ANSWERS} and keys & {"0", "1"}:
        aliases = _ANSWERS | aliases
    return lambda label: aliases.get(key(label), key(label))


def classes_of(
    truth: Mapping[str, float],
    predicted: Mapping[str, float],
    columns: Collection[str],
    class_names: Mapping[str, str],
) -> Classes:
    """From the rows per true and predicted spelling, and the classes that have probabilities."""
    identify = identifier([*truth, *predicted, *columns], class_names)
    groups: dict[str, list[str]] = defaultdict(list)
    for text in sorted({*truth, *predicted}, key=lambda t: (-truth.get(t, 0), -predicted.get(t, 0), t)):
        groups[identify(text)].append(text)
    numerals = all(_NUMERAL.fullmatch(identity) for identity in groups)
    of: dict[str, str] = {}
    similar = []
    for spellings in groups.values():
        cased = [text for text in spellings if key(text) == key(spellings[0]) and canonical(text) == text]
        apart = sum(text in truth and (text in predicted or text in columns) for text in cased) > 1
        name = _name(spellings, numerals)
        of |= {text: text if apart and text in cased else name for text in spellings}
        if len(cased) > 1:
            similar.append(LabelVariants(labels=sorted(cased), merged=not apart))
    of |= _classes_of_columns(columns, of, identify)
    rows: dict[str, float] = defaultdict(float)
    for text, amount in truth.items():
        rows[of[text]] += amount
    similar.sort(key=lambda group: group.labels)
    return Classes(of, dict(rows), frozenset(of[text] for text in predicted), similar, identify)


def _name(spellings: Sequence[str], numerals: bool) -> str:
    """The truth's commonest spelling. True and Yes become 1 only where all classes have numbers."""
    commonest = spellings[0]
    if numerals:
        return _ANSWERS.get(key(commonest), canonical(commonest))
    return commonest if commonest.casefold() in _BOOLEANS else canonical(commonest)


def _classes_of_columns(
    columns: Collection[str], of: Mapping[str, str], identify: Callable[[str], str]
) -> dict[str, str]:
    """A header may have been made safe, as R turns 'New York' into New.York, so punctuation may differ."""
    exact = {identify(text): label for text, label in of.items()}
    claimed = {identify(text) for text in columns}
    letters = Counter(map(_lettered, {*exact, *claimed}))
    near = {
        _lettered(identity): label
        for identity, label in exact.items()
        if identity not in claimed and letters[_lettered(identity)] == 2
    }
    found = {}
    for text in sorted(set(columns) - set(of)):
        identity = identify(text)
        found[text] = exact.setdefault(identity, near.pop(_lettered(identity), canonical(text)))
    return found


def _lettered(identity: str) -> str:
    return identity if _NUMERAL.fullmatch(identity) else loose(identity)


def known_among(
    columns: Iterable[str], spellings: Collection[str], class_names: Mapping[str, str]
) -> set[str]:
    """The class columns that are named after a label in the data or in --class-names."""
    identify = identifier(spellings, class_names)
    known = {_lettered(identify(tidy(text))) for text in (*spellings, *class_names)}
    return {text for text in columns if _lettered(identify(text)) in known}


def mapped(labels: Sequence[str], mapping: Mapping[str, str]) -> tuple[str, ...]:
    """A model's labels in the truth's terms. `mapping` is by key."""
    return tuple(mapping.get(key(label), label) for label in labels)


def mapped_classes(classes: Sequence[str], mapping: Mapping[str, str]) -> tuple[str, ...]:
    """The classes of its probabilities likewise. If two would become one, they are in those terms already."""
    renamed = mapped(classes, mapping)
    return renamed if len(set(map(key, renamed))) == len(set(map(key, classes))) else tuple(classes)


def whole_number(label: str) -> int | None:
    text = key(label)
    return int(text) if re.fullmatch(r"-?(0|[1-9][0-9]{0,17})", text) else None
