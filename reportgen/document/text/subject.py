"""A Result together with the words for it: its classes, models, rows and slices as the user calls them."""

import datetime
import os
import re
from collections.abc import Iterable
from dataclasses import dataclass
from functools import cached_property
from typing import Literal, TypeVar

from reportgen.characters import printable
from reportgen.document.text.counts import with_whole_counts
from reportgen.document.text.wording import Words, shorten
from reportgen.records.decisions import Decision, best_first
from reportgen.records.findings import Evidence, Finding
from reportgen.records.measures import Amount, Confusion, Metric
from reportgen.records.slices import Slice
from reportgen.records.thresholds import ThresholdChoice
from reportgen.registry import ALL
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
    stored: Result | None = None
    """The whole result, where `result` is its view in production."""
    setting: Literal["today", "advised"] = "today"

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
        """The model that page 1 describes: the advised one, else the best challenger that wins."""
        if (advice := self.result.advice) and advice.action != "withheld":
            return self.model(advice.model)
        return self.model(
            next((d.model for d in self.decisions if d.outcome in ("better", "trade_off")), None)
        )

    def in_full(self, section: str) -> bool:
        """Whether the section was asked for. If not, it leaves out what page 1 has or few readers need."""
        return not {section, ALL}.isdisjoint(self.result.presentation.sections)

    def is_moved(self, model: ModelResult) -> bool:
        """Whether it is shown at another threshold than today's."""
        return self.setting == "advised" and model.advised is not None

    def setting_name(self, model: ModelResult) -> str:
        """Of the threshold at which it is shown. Only the reference runs today."""
        if self.is_moved(model):
            advice = self.result.advice
            is_advised = advice and advice.action in ("switch", "retune") and advice.model == model.name
            return self.say("advice.name" if is_advised else "thresholds.compared")
        if model.name == self.result.models[0].name:
            return self.say("today.name")
        return self.say("thresholds.default" if model.threshold_assumed else "thresholds.given")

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
        idle = {"alerts_per_1000", "top_3_accuracy" if len(self.result.classes) <= 3 else ""}
        return [name for name in names if name not in idle]

    def model(self, name: str | None) -> ModelResult:
        return next((model for model in self.result.models if model.name == name), self.result.models[0])

    def finding(self, kind: type[Found], model: ModelResult | None = None) -> Found | None:
        """The first of this kind, about the model or the data."""
        owners = (None, model and model.name)
        return next((e for f, e in self.evidence if isinstance(e, kind) and f.model in owners), None)

    def objections(self, model: ModelResult) -> list[Evidence]:
        """The findings that can overturn the decision on this model, those about slices first."""
        losses = [found for finding, found in self.evidence if found.objects and finding.model == model.name]
        return sorted(losses, key=lambda found: found.of_slice() is None)

    @cached_property
    def evidence(self) -> list[tuple[Finding, Evidence]]:
        """The findings that hold at this setting."""
        return [pair for pair in self.every_evidence if pair[0].setting in (None, self.setting)]

    @cached_property
    def every_evidence(self) -> list[tuple[Finding, Evidence]]:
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
        """The sentences that go with counts, if they are weighted or for production."""
        say, result = self.say, self.result
        weighted = say("format.weighted_counts") if result.weighted else ""
        if self.stored is None or result.production is None:
            return weighted
        rate = result.prevalence and say.numbers.share(result.prevalence)
        key = "at_rate" if not result.volume else "at_volume_and_rate" if rate else "at_volume"
        return say.sentences(weighted, say(f"format.{key}", rate=rate, volume=self.volume))

    @property
    def volume(self) -> str:
        """ "200,000 loans a year", if that was given."""
        volume = self.result.volume
        return self.say("format.volume", rows=self.rows(volume.rows), per=self.per) if volume else ""

    @property
    def per(self) -> str:
        """What a cost is the total of: "a year", or "per 9,857 loans"."""
        if volume := self.result.volume:
            return self.say(f"format.period.{volume.period}")
        total = round(sum(share.amount for share in self.result.truth.classes), 6)
        return self.say("format.per", rows=self.rows(total or self.result.rows))

    def column(self, name: str) -> str:
        """A column as the reader knows it."""
        given = self.result.presentation.column_names.get(name)
        return shorten(given or name.replace("_", " ").strip() or name, _LONGEST_NAME)

    def clusters(self, count: int) -> str:
        """ "100 patients" if the column's name says what they are, and otherwise "100 groups"."""
        name = self.result.source.setting("cluster")
        key = "cluster_word." + re.sub(r"(?i)[\W_]*(id|no|number|key)$", "", name).lower()
        word = self.result.presentation.column_names.get(name) or self.say(
            key if self.say.has(key) else "cluster_word.other"
        )
        return self.say("format.clusters", n=count, word=word)

    @cached_property
    def as_measured(self) -> "Subject":
        """The rows as they are, at today's thresholds."""
        return Subject(self.stored, self.say) if self.stored else self

    @cached_property
    def today(self) -> "Subject":
        """At the production rate and volume, and at today's thresholds."""
        stored = self.stored or self.result
        return Subject(with_whole_counts(stored.in_production), self.say, stored)

    @cached_property
    def moved(self) -> "Subject":
        """The same at the advised thresholds."""
        stored = self.stored or self.result
        return Subject(with_whole_counts(stored.as_advised), self.say, stored, "advised")

    @property
    def advised(self) -> "Subject":
        """What the pages show. No threshold is moved on rows that are in doubt."""
        is_trusted = self.result.advice is not None and self.result.advice.obstacle != "doubt"
        wanted = "advised" if self.result.advised and is_trusted else "today"
        return (
            self
            if self.stored and self.setting == wanted
            else self.moved
            if wanted == "advised"
            else self.today
        )

    @cached_property
    def decisions(self) -> list[Decision]:
        return best_first(self.result.decisions)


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
