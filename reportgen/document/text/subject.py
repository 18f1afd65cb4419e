"""A Result together with the words for it: its classes, models, rows and slices as the user calls them."""

import datetime
import os
import re
from collections.abc import Iterable
from dataclasses import dataclass
from functools import cached_property
from typing import TypeVar, get_args

from reportgen.characters import printable
from reportgen.document.text.wording import Words, shorten
from reportgen.records.decisions import Decision
from reportgen.records.findings import Evidence, Finding, Undermined
from reportgen.records.measures import Amount, Confusion, Metric
from reportgen.records.slices import Slice
from reportgen.records.thresholds import ThresholdChoice
from reportgen.result import ModelResult, Result

_CODES = frozenset({"0", "1", "-1", "true", "false", "yes", "no", "positive", "negative"})

_PERIODS = {"day": "day", "week": "day", "month": "month"}

_NUMBER = r"-?\d+(\.\d+)?"

_LONGEST_NAME = 32
"""In ems, about 65 letters. Names wrap, and only longer ones are cut."""

MOST_MODELS = 5
"""On page 1, and with charts of their own."""

Found = TypeVar("Found", bound=Evidence)


def recommended(model: ModelResult) -> ThresholdChoice | None:
    return next((choice for choice in model.thresholds if choice.recommended and choice.confusion), None)


def counts(model: ModelResult) -> Confusion:
    """The four counts of a binary model."""
    assert isinstance(model.confusion, Confusion)
    return model.confusion


@dataclass(frozen=True)
class Subject:
    result: Result
    say: Words
    sample: Result | None = None
    """The result as it was measured, where `result` is its view at the production rate."""

    @property
    def title(self) -> str:
        return printable(self.result.presentation.title or self.result.name)

    @property
    def several(self) -> bool:
        return len(self.result.models) > 1

    @property
    def unit(self) -> str:
        return shorten(self.result.presentation.unit or self.say("format.unit"), _LONGEST_NAME)

    @cached_property
    def focus(self) -> ModelResult:
        """The model that page 1 describes: the best that clearly beats the reference, else the reference."""
        return self.model(
            next((d.model for d in self.decisions if d.outcome in ("better", "trade_off")), None)
        )

    @property
    def models(self) -> list[ModelResult]:
        """The one that page 1 describes first."""
        return sorted(self.result.models, key=lambda model: model is not self.focus)

    @property
    def leading(self) -> list[ModelResult]:
        """The reference and the best challengers, the one that page 1 describes first."""
        shown = [self.result.models[0].name, *(each.model for each in self.decisions[: MOST_MODELS - 1])]
        return [model for model in self.models if model.name in shown]

    @property
    def metric_names(self) -> list[str]:
        """Every model's metrics. With three classes the top three are always right, which says nothing."""
        names = dict.fromkeys(name for model in self.result.models for name in model.metrics)
        return [name for name in names if name != "top_3_accuracy" or len(self.result.classes) > 3]

    def model(self, name: str | None) -> ModelResult:
        return next((model for model in self.result.models if model.name == name), self.result.models[0])

    def finding(self, kind: type[Found], model: ModelResult | None = None) -> Found | None:
        """The first of this kind, about the model or the data."""
        owners = (None, model and model.name)
        return next((e for f, e in self.evidence if isinstance(e, kind) and f.model in owners), None)

    def undermined(self, what: Undermined, model: ModelResult | None = None) -> Evidence | None:
        """The first finding, about the model or the data, that undermines this much or more.

        One about the reading counts whichever model it is about, and only if it is critical.
        """
        levels, owners = get_args(Undermined), (None, model and model.name)
        for level in levels[: levels.index(what) + 1]:
            for finding, found in self.evidence:
                counts = finding.severity == "critical" if level == "reading" else finding.model in owners
                if found.undermines == level and counts:
                    return found
        return None

    def objections(self, model: ModelResult) -> list[Evidence]:
        """The findings that can overturn the decision on this model, those about slices first."""
        losses = [
            found for finding, found in self.evidence if found.overturns and finding.model == model.name
        ]
        return sorted(losses, key=lambda found: found.of_slice() is None)

    @cached_property
    def evidence(self) -> list[tuple[Finding, Evidence]]:
        return [(finding, typed) for finding in self.result.findings if (typed := finding.typed)]

    def by_task(self, key: str) -> str:
        """A message that each task has in its own words."""
        return self.say(f"task.{self.result.task}.{key}")

    @cached_property
    def _names(self) -> set[str]:
        models = self.result.models
        classes = map(self.label, self.result.classes)
        return {*(model.name for model in models), *classes, *(part.value for part in models[0].slices)}

    def short(self, name: str, most: float) -> str:
        """At most `most` ems of a name. If others would look the same, from where it differs from them."""
        shortened = shorten(name, most)
        head, cut, tail = shortened.removesuffix("\u200e").rpartition("…")
        alike = [
            other for other in self._names - {name} if cut and other.startswith(head) and other.endswith(tail)
        ]
        if not alike or name not in self._names:
            return shortened
        shared = max(len(os.path.commonprefix([name, other])) for other in alike)  # noqa: RUF071
        return "…" + shorten(name[max(shared - 3, 0) :], most - 0.5)

    def name(self, text: str) -> str:
        """For a sentence or a table."""
        return self.short(text, _LONGEST_NAME)

    def quoted(self, text: str) -> str:
        return self.say("format.quoted", text=self.name(text))

    def quoted_list(self, texts: Iterable[str], most: int = 3, total: int | None = None) -> str:
        return self.say.listed(map(self.quoted, texts), most, total)

    def of_model(self, model: ModelResult, text: str) -> str:
        """A title, led by the model's name when there are several."""
        if not self.several:
            return text
        return self.say("format.of_model", model=self.name(model.name), text=text)

    def label(self, label: str) -> str:
        return self.result.presentation.class_names.get(label, label)

    def in_order(self, labels: list[str]) -> list[str]:
        """Classes by frequency or, if they are numbers or about equally frequent, in their natural order."""
        rows = {share.label: share.rows for share in self.result.truth.classes}
        sizes = [rows[label] for label in labels]
        if self.result.truth.ordered:
            return sorted(labels, key=self.result.classes.index)
        if all(re.fullmatch(_NUMBER, label) for label in labels):
            return sorted(labels, key=float)
        if max(sizes) > 1.5 * min(sizes):
            return sorted(labels, key=lambda label: -rows[label])
        return sorted(labels, key=lambda label: re.sub(r"\d+", lambda n: n[0].zfill(20), label.casefold()))

    def kind(self, label: str | None) -> str:
        """A class as an adjective: “fraud”, or "positive" where the label is a bare code such as 1."""
        name = self.label(label or "")
        if self.result.positive is not None and (not name or name.casefold() in _CODES):
            return self.say("format.positive" if label == self.result.positive else "format.negative")
        return self.quoted(name)

    def answer(self, label: str) -> str:
        """A class as something a model says: always in quotation marks."""
        kind = self.kind(label)
        return kind if kind == self.quoted(self.label(label)) else self.quoted(kind)

    @property
    def positive(self) -> str:
        return self.kind(self.result.positive)

    @property
    def negative(self) -> str:
        return self.kind(self.result.classes[0])

    def rows(self, amount: Amount) -> str:
        return self.say("format.rows", n=amount, unit=self.unit)

    def more_than_now(self, rows: int) -> str:
        """What it takes to reach so many rows. Further rows in the same clusters would not do."""
        more = float(f"{(rows / self.result.rows - 1) * (self.result.clusters or self.result.rows):.2g}")
        return (self.clusters if self.result.clusters else self.rows)(max(round(more), 2))

    def cases(self, amount: Amount, label: str | None) -> str:
        """ "579 “fraud” transactions"."""
        unit = self.unit if self.result.presentation.unit else self.say("format.cases_unit")
        return self.say("format.cases", n=amount, kind=self.kind(label), unit=unit)

    def share(self, part: float, whole: float) -> str:
        return self.say.numbers.share(part / whole) if whole else "–"

    def slice_value(self, part: Slice) -> str:
        column = next(column for column in self.result.slice_columns if column.column == part.column)
        if part.role != "value":
            return self.say(f"slice_role.{part.role}", n=column.folded)
        if column.kind not in _PERIODS:
            return part.value
        day = self.say.date(datetime.date.fromisoformat(part.value), _PERIODS[column.kind])
        return self.say("slices.week_of", date=day) if column.kind == "week" else day

    def slice_name(self, column: str, value: str) -> str:
        """ "region “APAC”"."""
        name = self.quoted(self.slice_value(self.slice(column, value)))
        return self.say("format.slice", column=self.column(column), value=name)

    def slice(self, column: str, value: str) -> Slice:
        return next(p for p in self.result.models[0].slices if (p.column, p.value) == (column, value))

    @property
    def weighting(self) -> str:
        """The sentences that go with counts, if they are weighted or at the production rate."""
        weighted = self.say("format.weighted_counts") if self.result.weighted else ""
        rate = self.say.numbers.share(self.result.truth.classes[-1].share) if self.sample else ""
        return self.say.sentences(weighted, rate and self.say("format.at_rate", rate=rate))

    @property
    def all_rows(self) -> str:
        """ "9,857 loans": what a cost is the total of."""
        return self.rows(
            round(sum(share.amount for share in self.result.truth.classes), 6) or self.result.rows
        )

    def column(self, name: str) -> str:
        """A column as the reader knows it."""
        given = self.result.presentation.column_names.get(name)
        return shorten(given or name.replace("_", " ").strip() or name, _LONGEST_NAME)

    def clusters(self, count: int) -> str:
        """ "100 patients" if the column's name says what they are, and otherwise "100 groups"."""
        name = next((s.value for s in self.result.source.settings if s.option == "cluster"), "")
        key = "cluster_word." + re.sub(r"(?i)[\W_]*(id|no|number|key)$", "", name).lower()
        word = self.result.presentation.column_names.get(name) or self.say(
            key if self.say.has(key) else "cluster_word.other"
        )
        return self.say("format.clusters", n=count, word=word)

    @cached_property
    def at_rate(self) -> "Subject":
        """What page 1 and the advice describe: the rows at the production rate, if one was given."""
        if self.sample or self.result.production is None:
            return self
        return Subject(self.result.in_production, self.say, self.result)

    @cached_property
    def measured(self) -> "Subject":
        """The rows as they are."""
        return Subject(self.sample, self.say) if self.sample else self

    @cached_property
    def decisions(self) -> list[Decision]:
        """The best challenger first."""
        order = ("better", "trade_off", "equivalent", "undecided", "worse")
        return sorted(
            self.result.decisions,
            key=lambda each: (order.index(each.outcome), -(each.difference or 0) * each.sign),
        )


def subject_of(result: Result, language: str | None = None) -> Subject:
    return Subject(result, Words(language or result.presentation.language, result))


_MATERIAL_RECALL = 0.02


def real_recall(subject: Subject, model: ModelResult) -> Metric | None:
    """The recall with the unscored positives as misses, if that is materially less."""
    recall = subject.result.unscored.recalls.get(model.name) if subject.result.unscored else None
    if recall is None or recall.value is None:
        return None
    drop = (model.metrics["recall"].value or 0) - recall.value
    return (
        recall
        if drop >= _MATERIAL_RECALL or any(f.code == "unscored_positives" for f in subject.result.findings)
        else None
    )
