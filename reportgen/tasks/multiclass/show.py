"""How a multiclass model is shown."""

from reportgen.document.blocks import Block
from reportgen.document.sections import classes, confusion
from reportgen.document.view import Contribution, TaskView


class MulticlassView(TaskView):
    sections = {"confusion": confusion.matrices, "classes": classes.classes}

    def fact(self) -> str:
        return self.say("first.classes", n=len(self.result.classes))

    def headline(self, who: str) -> str:
        subject, per_class = self.subject, self.model.per_class
        balanced = self.model.metrics["balanced_accuracy"]
        if not balanced.clearly_above_baseline:
            return self.say("verdict.answers_no_better", who=who, grade=self.grade(self.skill()))
        if missed := [subject.label(c.label) for c in per_class if c.metrics["recall"].defined < 0.5]:
            return self.say("verdict.misses_classes", who=who, classes=subject.quoted_list(missed, 2))
        grade = self.grade(balanced)
        return self.say("verdict.separates_classes", who=who, grade=grade, n=len(per_class))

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
        weakest = min(model.per_class, key=lambda c: c.metrics["recall"].defined)
        recall, weakness = weakest.metrics["recall"], ""
        if recall.value != 1 and len(model.per_class) > 1:
            caught = say.show("recall", recall).value
            weakness = say("verdict.weakest_class", kind=subject.kind(weakest.label), recall=caught)
        return say.sentences(overall, weakness, subject.weighting)

    def pictures(self) -> list[Block]:
        mistakes = confusion.commonest(self.subject, self.model, min(max(len(self.model.per_class), 5), 10))
        return [classes.recall_chart(self.subject, self.model), *mistakes]


SHOW = Contribution(view=MulticlassView)
