"""How a multiclass model is shown."""

from reportgen.document.blocks import Block
from reportgen.document.sections import classes, confusion
from reportgen.document.text.advice import goal_names
from reportgen.document.view import Contribution, TaskView


class MulticlassView(TaskView):
    sections = {"confusion": confusion.matrices, "classes": classes.classes}

    def fact(self) -> str:
        return self.say("first.classes", n=len(self.result.classes))

    def headline(self, who: str) -> str:
        """The weakest class is always named, so that two samples of one model read alike."""
        subject, say, per_class = self.subject, self.say, self.model.per_class
        balanced = self.model.metrics["balanced_accuracy"]
        if not balanced.clearly_above_baseline:
            return self.say("verdict.answers_no_better", who=who, grade=self.grade(self.skill()))
        values = {"who": who, "grade": self.grade(balanced), "n": len(per_class)}
        weakest = min(per_class, key=lambda c: c.metrics["recall"].defined)
        if weakest.metrics["recall"].value == 1:
            return say("verdict.separates_classes", **values)
        recall = say.show("recall", weakest.metrics["recall"]).value
        return say("verdict.separates_and_finds", kind=subject.kind(weakest.label), recall=recall, **values)

    def action(self) -> str:
        if not self.subject.is_moved(self.model):
            return ""
        left = 1 - self.model.metrics["answered"].defined
        return self.say("declined.leave_the_rest" if left else "declined.answer_all")

    def worth(self) -> str:
        if self.model.goals != "assured" or not self.result.advice or self.result.advice.action == "withheld":
            return ""
        return self.say("advice.gives_goals", goals=goal_names(self.subject))

    def detail(self) -> str:
        subject, say, model, accuracy = self.subject, self.say, self.model, self.model.metrics["accuracy"]
        total = sum(share.amount for share in self.result.truth.classes)
        right, shown = accuracy.defined * total, say.show("accuracy", accuracy)
        overall = say(
            "verdict.gets_right",
            right=say.numbers.count(right if self.result.weighted else round(right)),
            rows=subject.rows(total),
            accuracy=shown.value,
            baseline=shown.baseline,
            majority=subject.kind(model.per_class[0].label),
        )
        return say.sentences(overall, subject.weighting)

    def pictures(self) -> list[Block]:
        mistakes = confusion.commonest(self.subject, self.model, min(max(len(self.model.per_class), 5), 10))
        return [classes.recall_chart(self.subject, self.model), *mistakes]


SHOW = Contribution(view=MulticlassView)
