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


class PricedView(RegressionView):
    """With a cost for each unit too high and too low."""

    def unskilled(self, who: str) -> str:
        cost = self.model.metrics["cost"]
        key = "priced.dearer" if cost.clearly_above_baseline else "priced.unsure"
        return self.say(key, who=who, rival=self.say("priced.rival"))

    def headline(self, who: str) -> str:
        cost = self.model.metrics["cost"]
        assert cost.baseline
        share = self.say.numbers.share(round(1 - cost.defined / cost.baseline, 2))
        return self.say("priced.cheaper", who=who, share=share, rival=self.say("priced.rival"))

    def detail(self) -> str:
        costs, errors, numbers = self.result.costs, self.model.residuals, self.say.numbers
        assert costs and errors
        shares = (errors.too_high, costs.fn / (costs.fp + costs.fn))
        high, ideal = (numbers.share(round(share, 3)) for share in shares)
        over, under = map(numbers.exact, (costs.fp, costs.fn))
        return self.say(
            "priced.sides", over=over, under=under, high=high, ideal=ideal, unit=self.subject.unit
        )


SHOW = Contribution(view=lambda subject: (PricedView if subject.result.costs else RegressionView)(subject))
