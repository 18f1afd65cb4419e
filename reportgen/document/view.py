"""What the pages may ask of a task, and what any feature may add to them.

A task's words are in the catalogs, under `task.NAME`.
"""

from abc import ABC, abstractmethod
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import ClassVar

from reportgen import registry
from reportgen.document.blocks import Block, Note, OwnBlock, Table
from reportgen.document.text.advice import saving_sentence
from reportgen.document.text.headline import models_table
from reportgen.document.text.subject import Subject
from reportgen.records.evidence.models import NoSkill
from reportgen.records.measures import Metric
from reportgen.result import ModelResult

# Words for the way from chance (0) to perfect (1), which is 0.95, 0.8 and 0.65 of ROC AUC. They judge the
# low end of the range, so that a small sample is not praised.
_GRADES = ((0.9, "very_well"), (0.6, "well"), (0.3, "fairly"), (0.0, "weakly"))

SectionBuilder = Callable[[Subject], Sequence[Block | OwnBlock]]


class TaskView(ABC):
    sections: ClassVar[dict[str, SectionBuilder]]
    """Those that only this task has."""
    has_baseline: ClassVar[bool] = True

    def __init__(self, subject: Subject) -> None:
        self.subject, self.say, self.result, self.model = subject, subject.say, subject.result, subject.focus

    @abstractmethod
    def fact(self) -> str:
        """About the truth, for the line under the title."""

    def alarm(self, who: str) -> str:
        """A headline that comes before any word on skill."""
        return ""

    def skill(self) -> Metric:
        """Higher is better."""
        return self.model.metrics[self.model.skill_metric]

    def answers_as_well_as_it_ranks(self) -> bool:
        """A flawless ranking can still come with useless answers."""
        balanced = self.model.metrics.get("balanced_accuracy")
        return balanced is None or (balanced.value is not None and balanced.value >= 0.9)

    def unskilled(self, who: str) -> str:
        """The headline for a model that does not clearly beat having none."""
        skill, found = self.skill(), self.subject.finding(NoSkill, self.model)
        harmful = skill.high is not None and skill.high < (skill.baseline or 0)
        key = "harmful" if harmful else "unproven" if found and found.unproven else "no_skill"
        return self.say(f"verdict.{key}", who=who, rival=self.subject.by_task("rival"))

    @abstractmethod
    def headline(self, who: str) -> str:
        """For a model that beats having none."""

    @abstractmethod
    def detail(self) -> str:
        """The counts behind the headline."""

    @abstractmethod
    def pictures(self) -> list[Block]:
        """Page 1's two. A decline or a comparison takes the place of the second."""

    def all_poor(self) -> str:
        """Said in the headline, since the better of several models may still be no good."""
        models = self.result.models
        if self.has_baseline and not any(model.beats_baseline for model in models):
            return self.say("verdict.none_skilled", rival=self.subject.by_task("rival"))
        scores = [model.metrics[model.skill_metric] for model in models]
        if self.result.classes and all(_is_weak(score) for score in scores):
            return self.say("verdict.all_weak")
        return ""

    def table(self) -> Table | None:
        """What page 1 has in place of its four numbers."""
        return models_table(self.subject, has_baseline=self.has_baseline) if self.subject.several else None

    def action(self) -> str:
        """What to do with the advised model, beyond running it, as the end of a sentence."""
        return ""

    def worth(self) -> str:
        """What following the advice saves."""
        return saving_sentence(self.subject)

    def grade(self, metric: Metric) -> str:
        chance = metric.baseline or 0
        low = max(((metric.low or 0) - chance) / (1 - chance), 0)
        return self.say("verdict.grade." + next(word for floor, word in _GRADES if low >= floor))


def _is_weak(score: Metric) -> bool:
    """Whether even the high end of its range gets the lowest grade."""
    if score.high is None or score.baseline is None:
        return False
    return score.high - score.baseline < _GRADES[-2][0] * (1 - score.baseline)


@dataclass(frozen=True)
class Verdict:
    headline: str
    detail: str


@dataclass(frozen=True)
class Scope:
    """Which cases a model answers, where that is not all of them."""

    sentence: str
    who: str
    """The model, in a sentence on how well it does."""


@dataclass(frozen=True, kw_only=True)
class Contribution:
    """What a feature's `show` adds to the documents. Each part may be left out.

    Every part is asked of every result, and gives nothing where its feature has no record.
    """

    view: Callable[[Subject], TaskView] | None = None
    """A task's."""
    sections: Mapping[str, SectionBuilder] = field(default_factory=dict)
    facts: Callable[[Subject], list[str]] = lambda subject: []
    """For the line under the title."""
    banners: Callable[[Subject], list[Note]] = lambda subject: []
    """What must be known before anything else is read. They stand above the failed gates."""
    verdict: Callable[[Subject], Verdict | None] = lambda subject: None
    """In place of the usual one."""
    alarm: Callable[[Subject, ModelResult, str], str] = lambda subject, model, who: ""
    """A headline that comes before any word on skill."""
    scope: Callable[[Subject, ModelResult, str], Scope | None] = lambda subject, model, who: None
    """It is told before how well the model does, and in the headline unless models are compared."""
    weakness: Callable[[Subject, ModelResult], str] = lambda subject, model: ""
    """Where the model fails. The first that any feature finds goes into the headline."""
    limits: Callable[[Subject, ModelResult], Iterable[str]] = lambda subject, model: ()
    """Sentences for the end of the verdict."""
    change: Callable[[Subject], str] = lambda subject: ""
    """A line under the headline numbers."""
    notes: Callable[[Subject, ModelResult], list[Note]] = lambda subject, model: []
    """For page 1, beside the findings."""
    pictures: Callable[[Subject, list[Block]], list[Block]] = lambda subject, pictures: pictures
    """Page 1's two, given those that it would have."""


def contributions() -> list[Contribution]:
    return list(registry.declared("show", Contribution).values())


def view_of(subject: Subject) -> TaskView:
    view = registry.declared("show", Contribution)[subject.result.task].view
    assert view is not None
    return view(subject)
