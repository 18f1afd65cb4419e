"""Sentences in one language: messages, lists, dates, and metrics with their ranges."""

import datetime
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from itertools import combinations
from typing import Any

from babel import Locale
from babel.dates import format_date
from babel.lists import format_list

from reportgen.characters import one_line
from reportgen.document.text.baseline import with_baseline
from reportgen.document.text.catalog import known_language, messages, under
from reportgen.document.text.numbers import NumberWriter, money_decimals
from reportgen.plots.axis import TickWriter
from reportgen.plots.style import ems, is_right_to_left
from reportgen.records.measures import Difference, Metric, Unit, implied_unit
from reportgen.result import Result


def shorten(text: str, most: float) -> str:
    """One line of at most `most` ems. The end is kept, since long labels often differ only there."""
    text = one_line(text)
    keep = min(len(text), int(most * 2.2))
    shortened = text
    while ems(shortened) > most and keep > 2:
        keep -= 1
        shortened = text[: keep - keep // 3].rstrip() + "…" + text[len(text) - keep // 3 :].lstrip()
    # Without a left-to-right mark, right-to-left text would swallow the number that follows it.
    return shortened + ("\u200e" if is_right_to_left(shortened) else "")


@dataclass(frozen=True)
class Shown:
    """A metric in words. `range` and `baseline` are empty where there is none."""

    value: str
    range: str
    baseline: str
    remark: str
    """Why it is undefined, or has no range."""


def _circumstances(result: Result) -> list[str]:
    """The tables of the catalog in which a task may put any message in its own words. The last wins."""
    if result.grades and (result.grades.name or result.grades.currency):
        return []  # its rows need not be questions; see _name_marks
    has_threshold = result.models and result.models[0].threshold is not None
    tables = ["always", result.clusters and "clustered", has_threshold and "cut", result.circumstance]
    return [f"task.{result.task}.{table}." for table in tables if table]


class Words:
    def __init__(self, language: str, result: Result | None = None) -> None:
        """With a result, its costs are money and each of its metrics has one rounding."""
        self._units = result.units if result else {}
        self._top = (result and result.truth.top) or "K"
        self.language = known_language(language)
        self._messages = messages(self.language)
        if result:
            self._messages = {**self._messages, **under(self._messages, *_circumstances(result))}
        self._locale = Locale.parse(self.language)
        self.numbers = NumberWriter(self._locale)
        if result and result.baseline:
            column = result.baseline.column or ""
            column = shorten(result.presentation.column_names.get(column, column), 17)
            self._messages = with_baseline(self._messages, result.baseline, self, column)
        if result and result.costs:
            costs = (model.metrics.get("cost") for model in result.in_production.models)
            largest = max((cost.value for cost in costs if cost and cost.value is not None), default=0)
            self.numbers = NumberWriter(self._locale, result.costs.currency, money_decimals(largest))
        if result and result.grades and (result.grades.name or result.grades.currency):
            self._name_marks(result, result.grades.name, result.grades.currency)
        if result:
            for setting in (result.as_advised, result.in_production, result):
                self._settle(setting)

    def _name_marks(self, result: Result, name: str | None, currency: str | None) -> None:
        """Money keeps the digits that its ranges support."""
        name = shorten(name or self("marks.amount"), 17).replace("{", "{{").replace("}", "}}")
        own = under(self._messages, f"task.{result.task}.named.")
        self._messages = {
            **self._messages,
            **{key: text.replace("{grade}", name) for key, text in own.items()},
        }
        if currency:
            (metric,) = result.models[0].metrics
            decimals = self._decimals(metric, [model.metrics[metric] for model in result.models], rivals=True)
            self.numbers = NumberWriter(self._locale, currency, 2 if decimals == 1 else decimals)
            self._units = {**self._units, metric: "money"}

    def _settle(self, result: Result) -> None:
        for name in dict.fromkeys(name for model in result.models for name in model.metrics):
            metrics = [model.metrics[name] for model in result.models if name in model.metrics]
            values = [metric.value for metric in metrics if metric.value is not None]
            decimals = self._decimals(name, metrics, rivals=len(metrics) <= 4)
            self.numbers.settle(self.unit(name), values, decimals)

    def __call__(self, key: str, /, **values: Any) -> str:
        """The message, filled in. Where it has plural forms, the number `n` picks one. Any may hold {top}."""
        if "n" in values:
            if key not in self._messages:
                form = f"{key}.{self._locale.plural_form(values['n'])}"
                key = form if form in self._messages else f"{key}.other"
            values["n"] = self.numbers.count(values["n"])
        return self._messages[key].format(**values, top=self._top)

    def has(self, key: str) -> bool:
        return key in self._messages

    def sentences(self, *parts: str) -> str:
        return self("format.between_sentences").join(part for part in parts if part)

    def listed(self, items: Iterable[str], most: int = 4, total: int | None = None) -> str:
        """ "a, b and c", or "a, b and 5 more". One more is as quickly named as counted."""
        named = list(items)
        total = total or len(named)
        if total == most + 1:
            most = total
        hidden = total - len(named[:most])
        more = [self("format.more", n=hidden)] if hidden else []
        return format_list([*named[:most], *more], locale=self._locale)

    def date(self, day: datetime.date, form: str = "long") -> str:
        return format_date(day, self(f"date.{form}"), locale=self._locale)

    def unit(self, metric: str) -> Unit:
        return self._units.get(metric) or implied_unit(metric)

    def metric(self, name: str) -> str:
        return self(f"metric.{name}.name")

    def metric_inline(self, name: str) -> str:
        """The name within a sentence: "recall", but "ROC AUC" and "Brier score"."""
        return self(f"metric.{name}.inline")

    def values(self, name: str, *values: float) -> list[str]:
        """Bare values of one metric that are read side by side."""
        return self.numbers.apart(self.unit(name), values)

    def tick_writer(self, name: str) -> TickWriter:
        return self.numbers.percent_ticks if self.unit(name) == "percent" else self.numbers.ticks

    def show(self, name: str, metric: Metric) -> Shown:
        return self.show_all(name, [metric])[0]

    def show_all(self, name: str, metrics: Sequence[Metric], *, rivals: bool = True) -> list[Shown]:
        """Metrics of one name with the same digits. Those of `rivals` never tie falsely."""
        decimals = self._decimals(name, metrics, rivals=rivals)
        return [self._shown(name, metric, decimals) for metric in metrics]

    def _decimals(self, name: str, metrics: Sequence[Metric], *, rivals: bool) -> int:
        widths = sorted(m.high - m.low for m in metrics if m.high is not None and m.low is not None)
        width = widths[len(widths) // 2] if widths else None
        values = [m.value for m in metrics if m.value is not None]
        pairs = [*combinations(values, 2)]
        # A value whose range holds its baseline may look equal to it: for all we know, it is.
        pairs += [
            (m.value, m.baseline)
            for m in metrics
            if m.value is not None and m.baseline is not None and not m.holds(m.baseline)
        ]
        return self.numbers.decimals(self.unit(name), values, width, pairs if rivals else [])

    def _shown(self, name: str, metric: Metric, decimals: int) -> Shown:
        unit, write = self.unit(name), self.numbers.write
        baseline = ""
        if metric.baseline is not None:
            # A baseline is known well, so a small one keeps the digit that it has elsewhere in the report.
            usual = self.numbers.decimals(unit, [metric.baseline], None) if unit == "percent" else decimals
            tied = metric.baseline == metric.value
            baseline = write(unit, metric.baseline, decimals if tied else max(decimals, usual))
        if metric.value is None:
            reason = self(f"undefined.{metric.undefined}") if metric.undefined else ""
            return Shown(self("format.undefined"), "", baseline, reason)
        value = write(unit, metric.value, decimals)
        if metric.low is None or metric.high is None:
            return Shown(
                value, "", baseline, self(f"no_interval.{metric.no_interval}") if metric.no_interval else ""
            )
        span = self.span(*self.numbers.ends(unit, metric.low, metric.high, decimals))
        return Shown(value, self("format.rough", range=span) if metric.rough else span, baseline, "")

    def with_range(self, shown: Shown) -> str:
        return self("format.with_range", value=shown.value, range=shown.range) if shown.range else shown.value

    def span(self, low: str, high: str) -> str:
        signed = not low[:1].isdigit() or any(sign in low + high for sign in "−+")
        return self("format.signed_range" if signed else "format.range", low=low.removesuffix("%"), high=high)

    def difference(self, name: str, gap: Difference, between: Sequence[Metric] = ()) -> tuple[str, str]:
        """A signed difference and its range. Shares differ by points.

        Given the model's and the reference's metrics, it is the difference of the two as they are printed.
        """
        if gap.difference is None:
            return self("format.undefined"), ""
        unit, difference = self.unit(name), gap.difference
        size = gap.width if difference == 0 and gap.width else difference
        decimals = printed = self.numbers.decimals(unit, [size], gap.width)
        if between and all(metric.value is not None for metric in between):
            printed = self._decimals(name, between, rivals=True)
            places = printed + 2 if unit == "percent" else printed
            ours, theirs = (round(metric.defined, places) for metric in between)
            difference = round(ours - theirs, printed + 2)

        def signed(value: float, digits: int) -> str:
            return ("+" if value > 0 else "") + self.numbers.write(unit, value, digits).removesuffix("%")

        value = signed(difference, printed)
        if unit == "percent":
            value = self("format.points", value=value)
        if gap.low is None or gap.high is None:
            return value, ""
        # Rounding can put the printed difference just outside a narrow range, which then reaches out to it.
        ends = min(gap.low, difference), max(gap.high, difference)
        return value, self.span(*(signed(end, max(decimals, printed)) for end in ends))
