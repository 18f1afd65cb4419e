"""How a regression model is shown."""

import math

from reportgen.document.blocks import Block
from reportgen.document.view import Contribution, TaskView
from reportgen.records.measures import Metric
from reportgen.tasks.regression.record import BiasedPredictions
from reportgen.tasks.regression.show import residuals


class RegressionView(TaskView):
    sections = {"residuals": residuals.residuals}

    def fact(self) -> str:
        return self.say("first.mean", mean=self.say.numbers.quantity(self.result.truth.mean or 0))

    def skill(self) -> Metric:
        return self.model.metrics["error_reduction" if self.result.baseline else "r2"]

    def unskilled(self, who: str) -> str:
        """A gain that the charts show must be named, or they would seem to contradict the verdict."""
        skill = self.skill()
        if self.result.baseline and skill.value is not None:
            share = self.say.show("error_reduction", skill).value
            if skill.clearly_above_baseline:
                return self.say("verdict.no_better_than_constant", who=who, share=share)
            if skill.value >= 0.05:
                return self.say("verdict.unsure_gain", who=who, share=share)
        return super().unskilled(who)

    def headline(self, who: str) -> str:
        if self.result.baseline:  # its tile is on the same page
            share = self.say.show("error_reduction", self.skill()).value
        else:
            share = self.say.numbers.share(1 - math.sqrt(1 - self.skill().defined))
        return self.say("verdict.smaller_error", who=who, share=share)

    def detail(self) -> str:
        say, model, mae = self.say, self.model, self.model.metrics["mae"]
        if mae.value is None or model.residuals is None:
            return ""
        within = say.numbers.quantity(model.residuals.within_90)
        typical = say("verdict.typical_error", mae=say.show("mae", mae).value, within=within)
        biased = self.subject.finding(BiasedPredictions, model)
        slight = model.beats_baseline and self.skill().defined < (0.05 if self.result.baseline else 0.1)
        lean = residuals.lean(self.subject, model) if biased else ""
        return say.sentences(typical, say("verdict.slight_gain") if slight else "", lean)

    def pictures(self) -> list[Block]:
        return residuals.overview(self.subject, self.model)


SHOW = Contribution(view=RegressionView)
