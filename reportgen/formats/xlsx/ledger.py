"""How a value reaches the sheet through sections that know only text.

The sections are built again with words that write one private-use character in place of each number. Unlike
a subclass of `str`, such a token survives being joined and formatted. The ledger holds what each stands for.
"""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace

from reportgen.document.text.numbers import NumberWriter
from reportgen.document.text.subject import Subject
from reportgen.document.text.wording import Shown, Words
from reportgen.records.measures import Difference, Metric, Unit

_PRIVATE_USE = range(0xF0000, 0x110000)


@dataclass(frozen=True)
class Range:
    text: str
    low: float
    high: float
    rough: bool = False


@dataclass(frozen=True)
class Number:
    text: str
    """As the PDF prints it."""
    value: float
    unit: Unit
    range: Range | None = None


class Ledger:
    def __init__(self, users_text: str) -> None:
        """No character of the user's can be taken for a token."""
        taken = set(users_text)
        self._free = (token for token in map(chr, _PRIVATE_USE) if token not in taken)
        self._tokens: dict[Number | Range, str] = {}
        self.entries: dict[str, Number | Range] = {}

    def token(self, entry: Number | Range) -> str:
        if entry not in self._tokens:
            self._tokens[entry] = token = next(self._free)
            self.entries[token] = entry
        return self._tokens[entry]

    def numbers(self, text: str) -> list[Number]:
        return [entry for entry in map(self.entries.get, text) if isinstance(entry, Number)]

    def printed(self, text: str) -> str:
        return "".join(self.entries[letter].text if letter in self.entries else letter for letter in text)


def with_ledger(subject: Subject) -> tuple[Subject, Ledger]:
    ledger = Ledger(subject.result.model_dump_json())
    return Subject(subject.result, _TokenWords(subject, ledger)), ledger


@dataclass(frozen=True, kw_only=True)
class _TokenWriter(NumberWriter):
    """The other ways of writing a number all end in these."""

    plain: NumberWriter
    ledger: Ledger = field(compare=False)

    def write(self, unit: Unit, value: float, decimals: int) -> str:
        return self.ledger.token(Number(self.plain.write(unit, value, decimals), value, unit))

    def fixed(self, value: float, decimals: int) -> str:
        return self.ledger.token(Number(self.plain.fixed(value, decimals), value, "quantity"))

    def money(self, value: float, decimals: int | None = None) -> str:
        return self.ledger.token(Number(self.plain.money(value, decimals), value, "money"))

    def exact(self, value: float) -> str:
        return self.ledger.token(Number(self.plain.exact(value), value, "quantity"))


class _TokenWords(Words):
    """A metric's token also holds its range, which some tables only draw."""

    def __init__(self, subject: Subject, ledger: Ledger) -> None:
        super().__init__(subject.say.language, subject.result)
        self._plain, self._ledger, plain = subject.say, ledger, subject.say.numbers
        self.numbers = _TokenWriter(
            plain.locale, plain.currency, plain.money_decimals, plain.settled, plain=plain, ledger=ledger
        )

    def show_all(self, name: str, metrics: Sequence[Metric], *, rivals: bool = True) -> list[Shown]:
        printed = self._plain.show_all(name, metrics, rivals=rivals)
        return [self._in_tokens(name, metric, shown) for metric, shown in zip(metrics, printed, strict=True)]

    def difference(self, name: str, gap: Difference, between: Sequence[Metric] = ()) -> tuple[str, str]:
        value, ends = self._plain.difference(name, gap, between)
        span = _range(ends, gap)
        return self._token(name, value, gap.difference, span), self._ledger.token(span) if span else ends

    def span(self, low: str, high: str) -> str:
        return self._plain.span(self._ledger.printed(low), self._ledger.printed(high))

    def _in_tokens(self, name: str, metric: Metric, shown: Shown) -> Shown:
        span = _range(shown.range, metric, rough=metric.rough)
        return replace(
            shown,
            value=self._token(name, shown.value, metric.value, span),
            range=self._ledger.token(span) if span else shown.range,
            baseline=self._token(name, shown.baseline, metric.baseline),
        )

    def _token(self, name: str, text: str, value: float | None, span: Range | None = None) -> str:
        return text if value is None else self._ledger.token(Number(text, value, self.unit(name), span))


def _range(text: str, of: Metric | Difference, *, rough: bool = False) -> Range | None:
    return (
        Range(text, of.low, of.high, rough) if text and of.low is not None and of.high is not None else None
    )
