"""How graded answers are shown."""

from reportgen.document.blocks import Block
from reportgen.document.view import Contribution, TaskView
from reportgen.tasks.graded.show import marks
from reportgen.tasks.graded.show.ranks import contenders, grades_of, matchup_of, ranks


class GradedView(TaskView):
    sections = {"marks": marks.marks}
    has_baseline = False

    def fact(self) -> str:
        """Which way is better is an assumption unless it was given, so page 1 always says."""
        direction = self.say(f"marks.{self.skill().better}_is_better")
        columns = {s.value for s in self.result.source.settings if s.option == "grade"}
        if len(columns) > 1:
            return direction
        return self.say(
            "marks.marked_by", column=self.subject.quoted(self.subject.column(*columns)), text=direction
        )

    def headline(self, who: str) -> str:
        """Among several models the decision has given the means, so this gives the wins and losses."""
        say, subject = self.say, self.subject
        if not subject.several:
            return say(
                "marks.headline", who=who, value=say.show("mean_grade", self.skill()).value, unit=subject.unit
            )
        pair = matchup_of(subject, subject.decisions[0].model)
        counts = {name: say.numbers.count(getattr(pair, name)) for name in ("wins", "ties", "losses")}
        names = {"model": subject.quoted(pair.model), "rival": subject.quoted(pair.rival)}
        rows = subject.rows(pair.wins + pair.ties + pair.losses)
        return say.sentences(say("marks.head_to_head", rows=rows, **names, **counts), subject.weighting)

    def all_poor(self) -> str:
        means = [model.metrics["mean_grade"] for model in self.result.models]
        if self.result.circumstance != "right" or any(
            mean.high is None or mean.high >= 0.5 for mean in means
        ):
            return ""
        best = max(means, key=lambda mean: mean.defined)
        return self.say("verdict.all_mostly_wrong", value=self.say.show("mean_grade", best).value)

    def detail(self) -> str:
        if not self.subject.several:
            return self.say.sentences(self._marks(), self._range(), self.say("marks.no_yardstick"))
        return self._lead() if len(self.result.models) > 2 else self._against_the_count()

    def _marks(self) -> str:
        spread = grades_of(self.subject).distributions[self.model.name]
        values = {name: marks.mark(self.subject, value) for name, value in spread if name != "amounts"}
        counts = {
            "ones": self.say.numbers.count(spread.amounts[-1]),
            "rows": self.subject.rows(sum(spread.amounts)),
        }
        return self.say.sentences(self.say("marks.detail", **values, **counts), self.subject.weighting)

    def _range(self) -> str:
        span = self.say.show("mean_grade", self.skill()).range
        return span and self.say("marks.range", range=span)

    def _lead(self) -> str:
        ranked = ranks(self.subject)
        first, others = self.subject.quoted(ranked[0].name), contenders(ranked)
        if not others:
            return self.say("marks.leads", model=first)
        return self.say("marks.leads_unclearly", model=first, others=self.subject.quoted_list(others))

    def _against_the_count(self) -> str:
        """The better mean may belong to the model that loses more often."""
        (pair,), outcome = grades_of(self.subject).matchups, self.subject.decisions[0].outcome
        lead = {"better": 1, "trade_off": 1, "worse": -1}.get(outcome, 0)
        if lead * (pair.wins - pair.losses) >= 0:
            return ""
        return self.say(
            "marks.fewer_but_larger", model=self.subject.quoted(pair.model if lead > 0 else pair.rival)
        )

    def pictures(self) -> list[Block]:
        models = self.result.models
        if len(models) > 2:
            return [marks.ranking(self.subject)]
        wins: list[Block] = [marks.wins_and_losses(self.subject)] if self.subject.several else []
        return [*wins, marks.distribution(self.subject, models)]


SHOW = Contribution(view=GradedView)
