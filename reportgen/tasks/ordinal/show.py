"""How an ordinal model is shown."""

from reportgen.document.blocks import Block
from reportgen.document.findings import Placeholders, further_values
from reportgen.document.sections import classes, confusion
from reportgen.document.text.subject import Subject
from reportgen.document.text.wording import Shown
from reportgen.document.view import Contribution, TaskView
from reportgen.records.measures import Metric
from reportgen.result import ModelResult
from reportgen.tasks.ordinal.record import LosesOnOrder


class OrdinalView(TaskView):
    sections = {"confusion": confusion.matrices, "classes": classes.classes}

    def fact(self) -> str:
        low, high = (self.subject.quoted(self.subject.label(self.result.classes[at])) for at in (0, -1))
        return self.say("ordinal.fact", n=len(self.result.classes), low=low, high=high)

    def headline(self, who: str) -> str:
        exact, near = (self._shown(name) for name in ("accuracy", "within_one"))
        return self.say("ordinal.headline", who=who, exact=exact.value, near=near.value)

    def detail(self) -> str:
        say, (high, low) = self.say, (self.model.metrics[name] for name in ("too_high", "too_low"))
        steps, near = self._shown("mae"), self._shown("within_one")
        if not self.model.metrics["mae"].value:
            return self.subject.weighting
        lean = "high" if _is_clearly_above(high, low) else "low" if _is_clearly_above(low, high) else "even"
        shares = {"high": self._shown("too_high").value, "low": self._shown("too_low").value}
        return say.sentences(
            say(f"ordinal.errs_{lean}", **shares),
            say("ordinal.steps", steps=steps.value, baseline=steps.baseline, near=near.baseline),
            self.subject.weighting,
        )

    def _shown(self, name: str) -> Shown:
        return self.say.show(name, self.model.metrics[name])

    def pictures(self) -> list[Block]:
        mistakes = confusion.commonest(self.subject, self.model, min(max(len(self.model.per_class), 5), 10))
        return [classes.recall_chart(self.subject, self.model), *mistakes]


def _is_clearly_above(first: Metric, second: Metric) -> bool:
    return first.low is not None and second.high is not None and first.low > second.high


@further_values.register
def _(found: LosesOnOrder, subject: Subject, model: ModelResult) -> Placeholders:
    value, other = subject.say.values("weighted_kappa", found.value, found.other)
    return {"value": value, "other": other}


SHOW = Contribution(view=OrdinalView)
