"""Numbers as a reader sees them: only the digits that their range supports, and never a false tie."""

import math
import re
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from itertools import combinations

from babel import Locale
from babel.numbers import format_compact_decimal, format_currency, get_decimal_symbol, get_group_symbol

from reportgen.records.measures import Amount, Unit

_EXTRA_DIGITS = 9


@dataclass(frozen=True)
class NumberWriter:
    locale: Locale
    currency: str | None = None
    money_decimals: int = 0
    settled: dict[tuple[Unit, float], int] = field(default_factory=dict)
    """The decimals of the report's main numbers, which keep them wherever they appear."""

    @cached_property
    def _symbols(self) -> dict[int, str]:
        return {
            ord("."): get_decimal_symbol(self.locale),
            ord(","): get_group_symbol(self.locale),
            ord("-"): "−",
        }

    def count(self, amount: Amount) -> str:
        """Rows are whole; small weighted amounts keep two digits."""
        if amount == round(amount) or abs(amount) >= 10:
            return self.fixed(amount, 0)
        return self.fixed(amount, 1 - _magnitude(amount))

    def share(self, value: float) -> str:
        return self.apart("percent", [value])[0]

    def quantity(self, value: float) -> str:
        return self.apart("quantity", [value])[0]

    def money(self, value: float, decimals: int | None = None) -> str:
        """Every cost in a report is rounded alike, so that they can be subtracted."""
        rounded = round(value, self.money_decimals if decimals is None else decimals) + 0
        if self.currency is None or abs(rounded) >= 1e15:
            return self.fixed(rounded, 0 if rounded == round(rounded) else decimals or self.money_decimals)
        pattern = "¤#,##0" if rounded == round(rounded) else "¤#,##0.00####"
        text = format_currency(rounded, self.currency, pattern, self.locale, currency_digits=False)
        return re.sub(r"(?<=[A-Z]{3})(?=\d)", "\u00a0", text).replace("-", "−")

    def settle(self, unit: Unit, values: Iterable[float], decimals: int) -> None:
        """None and all are no one quantity."""
        for value in (value for value in values if value not in (0, 0.5, 1)):
            self.settled.setdefault(_key(unit, value), decimals)

    def exact(self, value: float) -> str:
        """A number that the user gave, or may type back in."""
        return repr(float(value)).removesuffix(".0")

    def apart(self, unit: Unit, values: Sequence[float], width: float | None = None) -> list[str]:
        """Values that are read side by side, given the width of their 95% range if it is known."""
        decimals = self.decimals(unit, values, width, combinations(values, 2))
        return [self.write(unit, value, decimals) for value in values]

    def decimals(
        self,
        unit: Unit,
        values: Sequence[float],
        width: float | None,
        rivals: Iterable[tuple[float, float]] = (),
    ) -> int:
        """The decimals that the range supports, or more if a pair of `rivals` would otherwise look equal."""
        if unit == "money":
            return self.money_decimals
        scale = 100 if unit == "percent" else 1
        known = [self.settled[key] for value in values if (key := _key(unit, value)) in self.settled]
        decimals = (
            max(known) if known else _supported(unit, [v * scale for v in values], width and width * scale)
        )
        pairs = [(a * scale, b * scale) for a, b in rivals if not math.isclose(a, b, rel_tol=1e-11)]
        for _ in range(_EXTRA_DIGITS):
            if all(round(a, decimals) != round(b, decimals) for a, b in pairs):
                break
            decimals += 1
        return decimals

    def write(self, unit: Unit, value: float, decimals: int) -> str:
        """With more decimals if the value would otherwise pass for none or for all."""
        if unit == "money":
            return self.money(value)
        scaled, whole = (value * 100, 100) if unit == "percent" else (value, 1)
        ends = (0,) if unit == "quantity" else (0, whole)
        if unit == "percent" and scaled in ends:
            decimals = 0
        noise = 10.0 ** -(decimals + _EXTRA_DIGITS)
        while round(scaled, decimals) in ends and abs(scaled - round(scaled, decimals)) > noise:
            decimals += 1
        if unit == "quantity":
            return self._measure(value, decimals)
        return self.fixed(scaled, decimals) + ("%" if unit == "percent" else "")

    def _measure(self, value: float, decimals: int) -> str:
        """Rounded millions and billions in the language's own short form: 536M, 5.36億."""
        rounded = round(value, decimals)
        if decimals > -3 or not 1e6 <= abs(rounded) < 1e15:
            return self.fixed(value, decimals)
        return format_compact_decimal(rounded, locale=self.locale, fraction_digits=9).replace("-", "−")

    def ends(self, unit: Unit, low: float, high: float, decimals: int) -> tuple[str, str]:
        """A range may be widened to none or all, which spares it ends such as 0.999998."""
        if unit in ("percent", "index"):
            hair = 0.05 * 10.0**-decimals / (100 if unit == "percent" else 1)
            low, high = 0 if 0 < low < hair else low, 1 if 0 < 1 - high < hair else high
        return self.write(unit, low, decimals), self.write(unit, high, decimals)

    def fixed(self, value: float, decimals: int) -> str:
        rounded = round(value, decimals) + 0
        if rounded and not 1e-6 <= abs(rounded) < 1e12:
            digits, _, power = f"{value:.{min(max(decimals + _magnitude(value), 1), 12)}e}".partition("e")
            text = f"{digits}e{int(power)}"
        else:
            text = f"{rounded:,.{max(decimals, 0) if rounded or decimals < 5 else 0}f}"
        return text.translate(self._symbols)

    def ticks(self, values: Sequence[float]) -> list[str]:
        step = abs(values[1] - values[0]) if len(values) > 1 else abs(values[0]) or 1
        return [self._measure(value, -_magnitude(step * 1.001)) for value in values]

    def percent_ticks(self, values: Sequence[float]) -> list[str]:
        return [text + "%" for text in self.ticks([value * 100 for value in values])]


def _magnitude(value: float) -> int:
    return math.floor(math.log10(abs(value))) if value else 0


def _supported(unit: Unit, values: Sequence[float], width: float | None) -> int:
    largest = max(map(abs, values), default=0)
    known = width if width and math.isfinite(width) else None
    if unit == "quantity" or largest >= 1000:
        if known is None:
            return 2 - _magnitude(largest)
        usual = 2 - _magnitude(max(largest, known / 10))  # a bias may be tiny beside its range
        return min(max(1 - _magnitude(known), usual - 1), usual + 2)
    if unit == "percent":
        if known is None:
            return int(any(not 9.95 <= value <= 99 and round(value, 9) % 1 for value in values))
        return min(max(-_magnitude(known / 2), 0), 2)
    return 2 if known is None else min(max(-_magnitude(known / 2), 2), 4)


def _key(unit: Unit, value: float) -> tuple[Unit, float]:
    return unit, float(f"{value:.10g}")


def money_decimals(largest: float) -> int:
    """Four digits of the largest cost, and cents only below 100."""
    return min(3 - _magnitude(largest), 0) if largest >= 100 else max(2 - _magnitude(largest), 2)
