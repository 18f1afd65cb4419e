from reportgen.document.sections import classes
from reportgen.document.view import Contribution, TaskView


class AgreementView(TaskView):
    sections = {"classes": classes.classes}

    def fact(self):
        return self.say("first.classes", n=len(self.result.classes))

    def headline(self, who):
        return self.say("agreement.headline", who=who, grade=self.grade(self.skill()))

    def detail(self):
        return ""

    def pictures(self):
        return [classes.recall_chart(self.subject, self.model)]


SHOW = Contribution(view=AgreementView)
